import { type Address, type Hex, zeroAddress } from 'viem'
import { policyRegistryAbi, safeModuleAbi } from '../../../generated/contracts.ts'
import { lowerAddress, min, printable } from '../../base/index.ts'
import {
  getterRefusing,
  type Query,
  type Registries,
  type Rpc,
  type TypedRead,
  together,
} from '../../chain/index.ts'
import { addressIn, SAFE_ABI, SAFE_SLOTS } from '../../protocols/index.ts'
import type { ModuleBudget } from './budgets.ts'

/** The head of a Safe's list of modules. */
export const SENTINEL: Address = '0x0000000000000000000000000000000000000001'

const MAX_MODULES = 200n

/** Where a module serves: the chain, the key that is its operator, and the registries that govern both. */
export type Site = { rpc: Rpc; chainId: number; sender: Address; registries: Registries }

/** A Safe, the module that is installed for it, and that module's operator and registry. */
export type Installation = { safe: Address; module: Address; operator: Address; policyRegistry: Address }

/** All that decides who can move a Safe's funds. The zero address stands for none. */
export type SafeControls = {
  version: string
  owners: Address[]
  threshold: number
  modules: Address[]
} & Record<keyof typeof SAFE_SLOTS, Address>

/** A budget's cap as it stands on chain, and its meter. */
export type Gauged = { cap: bigint; meter: readonly { amount: bigint; chargedAt: number }[] }

const getter = getterRefusing(
  'SAFE_UNREADABLE',
  'Check that it is the address of a Safe, or of its module, on this chain.',
)

/** A Safe's modules, in the order of its list. */
export function modulesOf(safe: Address): TypedRead<Address[]> {
  return together([getter(safe, SAFE_ABI, 'getModulesPaginated', SENTINEL, MAX_MODULES)], ([[modules]]) =>
    modules.map(lowerAddress),
  )
}

/** Asks how many transactions a Safe's owners have made. */
export function ownersCountOf(safe: Address): Query {
  return getter(safe, SAFE_ABI, 'nonce').queries[0] as Query
}

/** A Safe's owners, modules and guards. */
export function controlsOf(safe: Address): TypedRead<SafeControls> {
  const slots = together(
    Object.values(SAFE_SLOTS).map((slot) => getter(safe, SAFE_ABI, 'getStorageAt', slot, 1n)),
    (words) =>
      Object.fromEntries(Object.keys(SAFE_SLOTS).map((name, index) => [name, addressIn(words[index] ?? '')])),
  )
  return together(
    [
      getter(safe, SAFE_ABI, 'VERSION'),
      getter(safe, SAFE_ABI, 'getOwners'),
      getter(safe, SAFE_ABI, 'getThreshold'),
      modulesOf(safe),
      slots,
    ],
    ([version, owners, threshold, modules, addresses]) => ({
      ...(addresses as Record<keyof typeof SAFE_SLOTS, Address>),
      version: printable(version, 20),
      owners: owners.map(lowerAddress),
      threshold: Number(threshold),
      modules,
    }),
  )
}

/** Who owns either registry, or can by accepting it. They set the module's rules and end its freezes. */
export function rulersOf(
  registries: Record<'freezeSwitch' | 'policyRegistry', Address>,
): TypedRead<Address[]> {
  return together(
    [registries.freezeSwitch, registries.policyRegistry].flatMap((registry) =>
      (['owner', 'pendingOwner'] as const).map((role) => getter(registry, policyRegistryAbi, role)),
    ),
    (rulers) => rulers.map(lowerAddress),
  )
}

/** The digest under the module's address in PolicyRegistry, and how often its caps have been lowered. */
export function anchorOf({
  module,
  policyRegistry,
}: Installation): TypedRead<{ digest: Hex; lowerings: bigint }> {
  return together(
    [getter(policyRegistry, policyRegistryAbi, 'policyOf', module)],
    ([[digest, , lowerings]]) => ({
      digest,
      lowerings,
    }),
  )
}

/** The module's caps as they stand, by key. */
export function capsOf({ module, policyRegistry }: Installation): TypedRead<Map<Address, bigint>> {
  return together(
    [getter(policyRegistry, policyRegistryAbi, 'capsOf', module)],
    ([caps]) =>
      new Map(
        caps.map(({ token, perSpender, aggregate }) => [lowerAddress(token), min(perSpender, aggregate)]),
      ),
  )
}

/** The budgets that the module shows to a block explorer: each one's window, by key. */
export function listedOf({ module }: Installation): TypedRead<Map<Address, number>> {
  return together(
    [getter(module, safeModuleAbi, 'listed')],
    ([listed]) => new Map(listed.map(({ key, window }) => [lowerAddress(key), window])),
  )
}

/** Some budgets as they stand, each for one party. */
export function gaugesOf(
  { module }: Installation,
  wanted: readonly { budget: ModuleBudget; party?: Address }[],
): TypedRead<Gauged[]> {
  return together(
    wanted.map(({ budget, party = zeroAddress }) =>
      getter(module, safeModuleAbi, 'standingOf', budget, party),
    ),
    (standings) =>
      standings.map(({ cap, meter }) => ({
        cap,
        meter: ([0, 1, 2, 3] as const).map((turn) => ({
          amount: meter[`amount${turn}`],
          chargedAt: meter[`chargedAt${turn}`],
        })),
      })),
  )
}
