import { type Address, getAddress, type Hex, toFunctionSelector, toHex, zeroAddress } from 'viem'
import { z } from 'zod'
import { type Envelope, guardGasAllowance, guardRuntimeCode, wrapGuarded } from '../../accounts/index.ts'
import { min, sum, wireAddress, wireBytes } from '../../base/index.ts'
import {
  type Head,
  isReleasedGuard,
  MAX_GAS,
  readAll,
  readRollupFee,
  timeAt,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import type { PricedCall } from '../../effects/index.ts'
import { type Db, defineNote, type Tx } from '../../ledger/index.ts'
import { Refusal } from '../../model/index.ts'
import { addressIn } from '../../protocols/index.ts'
import type { DelegateKind, Gate } from './gate.ts'

/** How long a guarded transaction may take to land, in seconds. After that the chain reverts it. */
const DEADLINE_SECONDS = 120

const GETTERS = ['freezeSwitch()', 'policyRegistry()'].map((getter) => toFunctionSelector(getter))

/** The guard that `guard install` last chose, which may still wait for its affirmation, and those before it. */
const newestGuard = defineNote('guard', wireAddress)
const earlierGuards = defineNote('earlier-guards', z.array(wireAddress))

/** Every guard that this store has installed or begun to install, newest first. */
export async function recordedGuards(db: Db): Promise<Address[]> {
  const newest = await newestGuard.read(db)
  return newest ? [newest, ...((await earlierGuards.read(db)) ?? [])] : []
}

/** Records that an address is meant as the wallet's guard. */
export async function recordGuard(tx: Tx, guard: Address): Promise<void> {
  const recorded = await recordedGuards(tx)
  await earlierGuards.save(
    tx,
    recorded.filter((earlier) => earlier !== guard),
  )
  await newestGuard.save(tx, guard)
}

/**
 * Whether the wallet's calls go through this delegate. Throws a `Refusal` for a guard that is not recognised,
 * since "no" would send them around it.
 */
export async function isGuard(gate: Gate, delegate: Address | undefined, block: bigint): Promise<boolean> {
  const kind = await kindOfDelegate(gate, delegate, block)
  if (kind !== 'unrecognised') return kind === 'guard'
  throw new Refusal(
    'GUARD_UNRECOGNISED',
    `the guard at ${getAddress(delegate as Address)} has code that this release does not know, or serves other registries, so no transaction is sent`,
    {
      hint: 'If a newer Interlock installed it, use that release. Otherwise the owner runs `interlock guard install` to replace it, or `interlock guard remove`.',
    },
  )
}

/** Only its code makes a delegate a guard. The store's record, or its own word, makes any other an unrecognised one. */
export async function kindOfDelegate(
  gate: Gate,
  delegate: Address | undefined,
  block: bigint,
): Promise<DelegateKind> {
  if (!delegate || delegate === zeroAddress || !gate.executor.ownsNonces) return 'other'
  let kind = gate.delegates.get(delegate)
  if (!kind) {
    const code = await gate.rpc.request('eth_getCode', [delegate, toHex(block)], wireBytes)
    kind = await kindOfCode(gate, delegate, code, block)
    if (code !== '0x') gate.delegates.set(delegate, kind)
  }
  return kind === 'other' && (await gate.ledger.read(recordedGuards)).includes(delegate)
    ? 'unrecognised'
    : kind
}

/** The getters tell a guard from another delegate even when the store has lost its record. */
async function kindOfCode(gate: Gate, delegate: Address, code: Hex, block: bigint): Promise<DelegateKind> {
  const { registries } = gate
  if (isReleasedGuard(code, registries) || code === guardRuntimeCode(registries)) return 'guard'
  const queries = GETTERS.map((selector) => wordQuery(delegate, selector))
  const [freezeSwitch, policyRegistry] = (await readAll(viewAt(gate.rpc, block), queries)).map((answer) =>
    addressIn(toHex(wordOf(answer) ?? 0n, { size: 32 })),
  )
  if (!freezeSwitch || !policyRegistry) return 'other'
  const named = { freezeSwitch, policyRegistry }
  const namesOurs = freezeSwitch === registries.freezeSwitch && policyRegistry === registries.policyRegistry
  return namesOurs || isReleasedGuard(code, named) || code === guardRuntimeCode(named)
    ? 'unrecognised'
    : 'other'
}

/** Wraps priced calls into the one transaction that runs them under the guard. */
export async function wrapSteps(
  gate: Gate,
  head: Head,
  steps: readonly PricedCall[],
  terms: Pick<Envelope, 'digest' | 'bounds'>,
): Promise<PricedCall> {
  const deadline = BigInt(timeAt(head.timestamp) + DEADLINE_SECONDS)
  const envelope: Envelope = { ...terms, calls: steps.map(({ call }) => call), deadline }
  const call = wrapGuarded(gate.wallet, envelope)
  // The calls run one level deeper, where the EVM holds back a 64th of the gas.
  const gas = min(
    MAX_GAS,
    (sum(steps.map((step) => step.terms.gas)) * 64n) / 63n + guardGasAllowance(envelope),
  )
  const fees = (steps[0] as PricedCall).terms
  const rollupFee = await readRollupFee(gate.rpc, head.number, call, gas)
  return { call, terms: { ...fees, gas }, rollupFee, fee: gas * fees.maxFeePerGas + rollupFee }
}
