import { type Address, encodeFunctionData, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { readerAbi } from '../../generated/contracts.ts'
import { sha256, wireAddress, wireWord } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import {
  type Answer,
  READER,
  readAll,
  type StateOverrides,
  viewAt,
  withReader,
  wordOf,
  wordQuery,
} from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'
import { addressIn } from './token-events.ts'

/** Where ERC-1967 proxies, and older ones such as USDC, keep their code and their admin. */
export const PROXY_SLOTS = {
  implementation: '0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc',
  admin: '0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103',
  beacon: '0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50',
  zeppelinosImplementation: '0x7050c9e0f4ca769c69bd3a8ef740bc37934f8e2c036e5a723fd8ee048ed3f8c3',
  zeppelinosAdmin: '0x10d6a54a4754c8869d6886b5f5d7fbfa5b4522237ea5c60d11bc4e7a1ff9390b',
} as const satisfies Record<string, Hex>

const OWNER = '0x8da5cb5b'
const IMPLEMENTATION = '0x5c60da1b'
/** Each spender carries a copy of the Reader in the request. */
const SPENDERS_PER_READ = 100

const found = wireAddress.optional()

/** What code a spender runs, and who can replace it. What is unset, or has no getter, is left out. */
export const controlRecord = z.object({
  /** A digest of its own code's length and opening, which holds any EIP-7702 delegate. */
  code: wireWord,
  implementation: found,
  beacon: found,
  beaconImplementation: found,
  zeppelinosImplementation: found,
  admin: found,
  zeppelinosAdmin: found,
  adminOwner: found,
  beaconOwner: found,
  owner: found,
})

/** See `controlRecord`. */
export type Control = z.output<typeof controlRecord>

/** Reads spenders' code and control at a block, in two calls for each hundred of them. */
export async function readControls(
  rpc: Rpc,
  spenders: readonly Address[],
  block: bigint,
): Promise<Map<Address, Control>> {
  const groups = Array.from({ length: Math.ceil(spenders.length / SPENDERS_PER_READ) }, (_, index) =>
    readGroup(rpc, spenders.slice(index * SPENDERS_PER_READ, (index + 1) * SPENDERS_PER_READ), block),
  )
  return new Map((await Promise.all(groups)).flat())
}

function addressOf(answer: Answer | undefined): Address | undefined {
  const word = BigInt.asUintN(160, wordOf(answer) ?? 0n)
  return word === 0n ? undefined : addressIn(toHex(word, { size: 20 }))
}

async function readGroup(rpc: Rpc, spenders: Address[], block: bigint): Promise<[Address, Control][]> {
  const slots = await readSlots(rpc, spenders, block)
  const queries = spenders.flatMap((spender, index) => {
    // The Reader has none of these getters, so it stands in for a contract that is not there.
    const { beacon = READER, zeppelinosAdmin, admin = zeppelinosAdmin ?? READER } = slots[index] ?? {}
    return [
      {
        target: READER,
        data: encodeFunctionData({ abi: readerAbi, functionName: 'codeOf', args: [spender] }),
      },
      wordQuery(beacon, IMPLEMENTATION),
      ...[admin, beacon, spender].map((target) => wordQuery(target, OWNER)),
    ]
  })
  const answers = await readAll(viewAt(rpc, block), queries)
  return spenders.map((spender, index) => {
    const [code, ...getters] = answers.splice(0, queries.length / spenders.length)
    const [beaconImplementation, adminOwner, beaconOwner, owner] = getters.map(addressOf)
    const asked = { beaconImplementation, adminOwner, beaconOwner, owner }
    return [spender, { code: sha256(code?.data ?? ''), ...slots[index], ...asked }]
  })
}

async function readSlots(rpc: Rpc, spenders: Address[], block: bigint): Promise<Partial<Control>[]> {
  const readers = spenders.reduce<StateOverrides>((all, spender) => withReader(spender, all), {})
  const calls = Object.values(PROXY_SLOTS).map((slot) =>
    encodeFunctionData({ abi: readerAbi, functionName: 'slot', args: [slot] }),
  )
  const queries = spenders.flatMap((target) => calls.map((data) => ({ target, data })))
  const answers = await readAll(viewAt(rpc, block, readers), queries)
  if (answers.some((answer) => wordOf(answer) === undefined))
    throw new Refusal('NODE_MALFORMED', "the node did not read a spender's storage")
  return spenders.map(() =>
    Object.fromEntries(Object.keys(PROXY_SLOTS).map((name) => [name, addressOf(answers.shift())])),
  )
}
