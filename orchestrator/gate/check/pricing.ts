import { max } from '../../base/index.ts'
import {
  createTracer,
  estimateGas,
  feesAt,
  type Head,
  RpcError,
  readTip,
  withHeadroom,
} from '../../chain/index.ts'
import { type Forecast, forecastCalls, forecastWithin, hasReverted } from '../../effects/index.ts'
import { type Call, type Intent, isPlainTransfer } from '../../model/index.ts'
import { TRANSFER } from '../../protocols/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import type { Request } from './request.ts'

/** How long a suggested tip serves new actions. A transaction that it leaves waiting is priced again. */
const TIP_MS = 10_000
/** One transfer's gas differs from the next one's by this much through its calldata alone. */
const CALLDATA_GAS = 1_000n
const MOST_USUAL_LIMITS = 1_000

const tracerOf = perGate(({ rpc }) => createTracer(rpc))

/** The gas limit of the last transfer of ETH or a token, by its target. */
const usualLimits = perGate(() => new Map<string, bigint>())

/** Whether a call only sends ETH or a token. */
export function isEtherOrTokenTransfer(call: Call): boolean {
  return isPlainTransfer(call) || call.data.startsWith(TRANSFER.selector)
}

/** Whether a lone transfer ran within its limit, with the headroom that an estimate would have given it. */
function hasHeadroom({ steps: [step], trace }: Forecast): boolean {
  const used = trace && !hasReverted(trace) ? trace.steps[0]?.gasUsed : undefined
  if (!step || used === undefined) return false
  return (
    withHeadroom(max(0n, used - CALLDATA_GAS)) <= step.terms.gas && step.terms.gas <= 2n * withHeadroom(used)
  )
}

/** Chooses the terms of some calls, and traces them with those. A transfer like the last needs no gas estimate. */
export async function priceAndTrace(
  gate: Gate,
  { from, calls }: Intent,
  knownHead: Promise<Head>,
  { resumes }: Request,
): Promise<Forecast> {
  const { rpc } = gate
  const [only] = calls.length === 1 ? calls : []
  const estimate = async (): Promise<bigint | undefined> =>
    only &&
    estimateGas(rpc, from, only).catch((error) => {
      // The trace finds out why.
      if (error instanceof RpcError && error.kind === 'rejected') return undefined
      throw error
    })
  const limits = usualLimits(gate)
  const target = only && isEtherOrTokenTransfer(only) ? `${only.to} ${only.data.length}` : undefined
  const usual = target ? limits.get(target) : undefined
  const [head, tip, early] = await Promise.all([
    knownHead,
    readTip(rpc, resumes ? 0 : TIP_MS),
    usual ? undefined : estimate(),
  ])
  const fees = feesAt(head, tip, resumes?.leastFees)
  const request = {
    from,
    calls,
    head,
    fees,
    maySponsor: gate.account.gas.mayBeSponsored,
    paysNoGas: from !== gate.sender,
  }
  const asUsual = usual ? await forecastWithin(rpc, tracerOf(gate), request, [usual]) : undefined
  if (asUsual && hasHeadroom(asUsual)) return asUsual
  const forecast = await forecastCalls(rpc, tracerOf(gate), request, usual ? await estimate() : early)
  if (limits.size >= MOST_USUAL_LIMITS) limits.clear()
  if (target && forecast.steps[0] && hasHeadroom(forecast)) limits.set(target, forecast.steps[0].terms.gas)
  return forecast
}
