import type { Address, Hex } from 'viem'
import {
  type EventLog,
  type KnownFunction,
  NATIVE,
  type Names,
  type Token,
  type Venue,
} from '../model/index.ts'
import { aaveProtocol } from './aave.ts'
import { cowProtocol } from './cow.ts'
import { morphoProtocol } from './morpho.ts'
import { permit2Protocol } from './permit2.ts'
import type { Preset } from './preset.ts'
import type { Protocol } from './protocol.ts'
import { tokenProtocol } from './tokens.ts'
import { uniswapProtocol } from './uniswap/uniswap.ts'
import { vaultProtocol } from './vaults.ts'
import { OP_STACK_WETH, wethProtocol } from './weth.ts'

/** Every protocol that Interlock reads. A new one is a file in this folder, and an entry here. */
export const PROTOCOLS: readonly Protocol[] = [
  tokenProtocol,
  wethProtocol,
  vaultProtocol,
  permit2Protocol,
  uniswapProtocol,
  aaveProtocol,
  morphoProtocol,
  cowProtocol,
]

/** Every version of every preset, oldest first. */
export const PRESETS: readonly Preset[] = PROTOCOLS.flatMap(({ presets = [] }) => presets)

/** The venues that a trace's events point to. Any contract can emit them. */
export function venuesIn(logs: readonly EventLog[], wallet: Address): Venue[] {
  return PROTOCOLS.flatMap((protocol) => protocol.venuesIn?.(logs, wallet) ?? [])
}

/** Builds a wallet's vocabulary. `self`, `ETH` and the protocols' own addresses are always in it. */
export function createNames(
  wallet: Address,
  tokens: Token[] = [],
  addresses: [string, Address][] = [],
  unnamed: Address[] = [],
  protocols: readonly Protocol[] = PROTOCOLS,
): Names {
  const wrapped =
    tokens.find(({ name }) => name === 'WETH') ?? tokens.find(({ address }) => address === OP_STACK_WETH)
  const price = wrapped?.price && ({ kind: 'as', token: wrapped.address } as const)
  const ether: Token = {
    name: 'ETH',
    address: NATIVE,
    standard: 'native',
    decimals: 18,
    tolerance: 0n,
    price,
  }
  const entries: [string, Address][] = [
    ...protocols.flatMap((protocol) => Object.entries(protocol.addresses ?? {})),
    ...addresses,
    ...tokens.map(({ name, address }): [string, Address] => [name, address]),
    ['self', wallet],
  ]
  return {
    wallet,
    tokens: new Map([ether, ...tokens].map((token) => [token.address, token])),
    addresses: new Map(entries),
    labels: new Map(entries.map(([name, address]) => [address, name])),
    mentioned: new Set([...entries.map(([, address]) => address), ...unnamed]),
    functions: bySelector(protocols),
    rights: new Map(tokens.filter(({ debtOf }) => debtOf).map(({ address }) => [address, 'delegation'])),
  }
}

function bySelector(protocols: readonly Protocol[]): Map<Hex, KnownFunction> {
  const table = new Map<Hex, KnownFunction>()
  for (const fn of protocols.flatMap(({ functions }) => functions)) {
    if (table.has(fn.selector)) throw new Error(`two protocols define ${fn.abi.name} (${fn.selector})`)
    table.set(fn.selector, fn)
  }
  return table
}
