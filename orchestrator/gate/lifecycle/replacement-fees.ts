import { zeroAddress } from 'viem'
import { type Fees, feesAt, PLAIN_GAS, readRollupFee, readTip } from '../../chain/index.ts'
import type { StoredAttempt } from '../../ledger/index.ts'
import type { Claim, Terms } from '../../model/index.ts'
import { checkFees } from '../../policy/index.ts'
import { type Gate, policyInForce, type Standing } from '../wallet/index.ts'

/** Room for a delegate's receive function. */
const DELEGATED_GAS = 60_000n

/** The least fees at which nodes take a replacement for an attempt. */
export async function replacementFees(gate: Gate, attempt: StoredAttempt): Promise<Fees> {
  const { maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } =
    (await gate.account.executor.unwrap(attempt)).signed?.terms ?? {}
  const raise = (fee: bigint): bigint => fee + fee / 8n + 1n
  return { maxFeePerGas: raise(maxFeePerGas), maxPriorityFeePerGas: raise(maxPriorityFeePerGas) }
}

/** The terms of an empty transfer to the wallet itself, and what it claims. Refuses above the fee cap. */
export async function priceEmptyTransfer(
  gate: Gate,
  standing: Standing,
  least?: Fees,
): Promise<{ terms: Terms; claim: Claim }> {
  const { head, authority, digest } = standing.snapshot
  const { names, limits } = await policyInForce(gate, digest)
  const gas = authority === zeroAddress ? PLAIN_GAS : DELEGATED_GAS
  const terms = { ...feesAt(head, await readTip(gate.rpc), least), gas }
  const rollupFee = await readRollupFee(
    gate.rpc,
    head.number,
    { to: gate.sender, value: 0n, data: '0x' },
    gas,
  )
  const fee = gas * terms.maxFeePerGas + rollupFee
  // Like a revoke, it only takes something back, and does not count as an action.
  const claim = { outflows: [], approvals: [], fee, rules: [], isRevoke: true }
  checkFees(names, limits, [claim])
  return { terms, claim }
}
