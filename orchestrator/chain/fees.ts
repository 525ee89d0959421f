import { type Address, type Hex, toHex } from 'viem'
import { max, min, wireQuantity } from '../base/index.ts'
import { type Call, Refusal, type Terms } from '../model/index.ts'
import { FEE_GETTERS, GAS_PRICE_ORACLE } from '../protocols/index.ts'
import { readAll } from './bulk-read.ts'
import type { Head } from './head.ts'
import { isSilent, viewAt, wordOf, wordQuery } from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** Base's cap on one transaction's gas. */
const MAX_GAS = 16_777_216n
/** The gas of a transfer that runs no code. */
export const PLAIN_GAS = 21_000n

/** An unsigned transaction's bytes besides its calldata, at most. */
const ENVELOPE_BYTES = 120

/** The fee fields of a transaction. */
export type Fees = Omit<Terms, 'gas'>

const lastTips = new WeakMap<Rpc, { tip: bigint; at: number }>()

/** The tip that the node suggests, or did within `maxAgeMs`. */
export async function readTip(rpc: Rpc, maxAgeMs = 0): Promise<bigint> {
  const last = lastTips.get(rpc)
  if (last && performance.now() - last.at < maxAgeMs) return last.tip
  const tip = await rpc.request('eth_maxPriorityFeePerGas', [], wireQuantity)
  lastTips.set(rpc, { tip, at: performance.now() })
  return tip
}

/** Fee fields that still hold if the base fee doubles, and are no lower than `least`. */
export function feesAt(head: Head, tip: bigint, least?: Fees): Fees {
  const maxPriorityFeePerGas = max(tip, least?.maxPriorityFeePerGas ?? 0n)
  const maxFeePerGas = max(head.baseFeePerGas * 2n + maxPriorityFeePerGas, least?.maxFeePerGas ?? 0n)
  return { maxFeePerGas, maxPriorityFeePerGas }
}

/** A gas limit with room for state to change before the transaction lands. */
export function withHeadroom(gas: bigint): bigint {
  return gas <= PLAIN_GAS ? PLAIN_GAS : min(MAX_GAS, (gas * 5n) / 4n + 25_000n)
}

/** A call as the node takes it. Terms with no fee leave the fee fields out. */
export function toRpcCall(
  from: Address,
  call: Partial<Call>,
  terms?: Terms,
): Record<string, Hex | undefined> {
  const fees = terms && terms.maxFeePerGas > 0n ? terms : undefined
  return {
    from,
    to: call.to,
    value: toHex(call.value ?? 0n),
    data: call.data,
    gas: terms && toHex(terms.gas),
    maxFeePerGas: fees && toHex(fees.maxFeePerGas),
    maxPriorityFeePerGas: fees && toHex(fees.maxPriorityFeePerGas),
  }
}

/** The node's gas estimate, on its latest state. */
export function estimateGas(rpc: Rpc, from: Address, call: Call): Promise<bigint> {
  return rpc.request('eth_estimateGas', [toRpcCall(from, call), 'latest'], wireQuantity)
}

/** What an OP-stack chain may charge besides gas, which no fee field bounds. Zero on other chains. */
export async function readRollupFee(
  rpc: Rpc,
  block: bigint | Head,
  call: Call,
  gas: bigint,
): Promise<bigint> {
  const size = BigInt((call.data.length - 2) / 2 + ENVELOPE_BYTES)
  const [l1, operator] = await readAll(viewAt(rpc, block), [
    wordQuery(GAS_PRICE_ORACLE, FEE_GETTERS.l1FeeUpperBound, size),
    wordQuery(GAS_PRICE_ORACLE, FEE_GETTERS.operatorFee, gas),
  ])
  const l1Fee = isSilent(l1) ? 0n : wordOf(l1)
  if (l1Fee === undefined)
    throw new Refusal(
      'FEE_UNKNOWN',
      "the chain's GasPriceOracle gave no L1 fee, so the fee cannot be bounded",
      {
        retryable: true,
      },
    )
  // An oracle from before the operator fee has no getter for it.
  return l1Fee + (wordOf(operator) ?? 0n)
}

/** A gas limit, cut to the most that a transaction can have. A node takes none with more. */
export function withinBlock(head: Head, gas = MAX_GAS): bigint {
  return min(gas, MAX_GAS, head.gasLimit)
}
