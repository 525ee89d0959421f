import { type Address, toHex, zeroAddress } from 'viem'
import { min, sum } from '../base/math.ts'
import { wireBytes } from '../base/wire.ts'
import { MAX_GAS, readRollupFee } from '../chain/fees.ts'
import { type Head, timeAt } from '../chain/head.ts'
import type { PricedCall } from '../effects/forecast.ts'
import { type Envelope, guardGasAllowance, guardRuntimeCode, wrapGuarded } from '../executors/guard.ts'
import type { Gate } from './gate.ts'

/** How long a guarded transaction may take to land, in seconds. After that the chain reverts it. */
const DEADLINE_SECONDS = 120

/** Whether an address holds GuardedAccount for this gate's registries, by its code and not by anyone's word. */
export async function isGuard(gate: Gate, delegate: Address | undefined, block: bigint): Promise<boolean> {
  if (!delegate || delegate === zeroAddress || !gate.executor.ownsNonces) return false
  const known = gate.guards.get(delegate)
  if (known !== undefined) return known
  const code = await gate.rpc.request('eth_getCode', [delegate, toHex(block)], wireBytes)
  const matches = code === guardRuntimeCode(gate.registries)
  if (code !== '0x') gate.guards.set(delegate, matches)
  return matches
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
