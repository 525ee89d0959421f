import type { Address } from 'viem'
import { max } from '../base/index.ts'
import {
  type Fees,
  type Head,
  PLAIN_GAS,
  type Rpc,
  RpcError,
  readRollupFee,
  type Trace,
  type Tracer,
  withHeadroom,
  withinBlock,
} from '../chain/index.ts'
import type { Call, Terms } from '../model/index.ts'

/** A call with the terms to sign. `fee` is the most that it can cost, `rollupFee` included. */
export type PricedCall = { call: Call; terms: Terms; rollupFee: bigint; fee: bigint }

/** Calls priced and traced on one block. There is no trace if the wallet cannot pay for them. */
export type Forecast = { head: Head; fees: Fees; steps: PricedCall[]; trace: Trace | undefined }

/** What `forecastCalls` needs. */
export type ForecastRequest = {
  from: Address
  calls: readonly Call[]
  head: Head
  fees: Fees
  /** Someone else may pay for gas, so the wallet need not be able to. */
  maySponsor: boolean
  /** The calls will go inside someone else's transaction, so they are traced with no fee. */
  paysNoGas?: boolean
}

const NO_FEES: Fees = { maxFeePerGas: 0n, maxPriorityFeePerGas: 0n }

/** Whether a trace ended in a revert. */
export function hasReverted(trace: Trace): boolean {
  return trace.steps.at(-1)?.revert !== undefined
}

/** Gives a call its terms, with as much of the `wanted` gas as a block has room for. */
export async function priceCall(
  rpc: Rpc,
  { head, fees }: Pick<Forecast, 'head' | 'fees'>,
  call: Call,
  wanted: bigint,
): Promise<PricedCall> {
  const gas = withinBlock(head, wanted)
  const rollupFee = await readRollupFee(rpc, head, call, gas)
  return { call, terms: { ...fees, gas }, rollupFee, fee: gas * fees.maxFeePerGas + rollupFee }
}

function traceWithin(
  tracer: Tracer,
  { from, calls, head }: ForecastRequest,
  limits: bigint[],
  fees: Fees,
): Promise<Trace | undefined> {
  const steps = calls.map((call, index) => ({
    call,
    terms: { ...fees, gas: withinBlock(head, limits[index]) },
  }))
  return tracer({ from, head, steps }).then(
    (trace) => (couldNotPay(trace) ? undefined : trace),
    (error) => {
      if (isShortOfFunds(error)) return undefined
      throw error
    },
  )
}

function price(rpc: Rpc, request: ForecastRequest, limits: bigint[]): Promise<PricedCall[]> {
  return Promise.all(
    request.calls.map((call, index) => {
      const gas = withinBlock(request.head, limits[index] ?? PLAIN_GAS)
      return request.paysNoGas
        ? { call, terms: { ...NO_FEES, gas }, rollupFee: 0n, fee: 0n }
        : priceCall(rpc, request, call, gas)
    }),
  )
}

/** Prices and traces the calls with these gas limits. */
export async function forecastWithin(
  rpc: Rpc,
  tracer: Tracer,
  request: ForecastRequest,
  limits: bigint[],
): Promise<Forecast> {
  const trace = (fees: Fees): Promise<Trace | undefined> => traceWithin(tracer, request, limits, fees)
  const [steps, traced] = await Promise.all([
    price(rpc, request, limits),
    trace(request.paysNoGas ? NO_FEES : request.fees),
  ])
  return {
    head: request.head,
    fees: request.fees,
    steps,
    trace: traced ?? (request.maySponsor ? await trace(NO_FEES) : undefined),
  }
}

/**
 * Chooses gas limits, and traces the calls with exactly the terms that would be signed. `estimate` is the node's
 * for a lone call, unless it said that the call fails.
 */
export async function forecastCalls(
  rpc: Rpc,
  tracer: Tracer,
  request: ForecastRequest,
  estimate?: bigint,
): Promise<Forecast> {
  const { head } = request
  const attempt = (limits: bigint[]): Promise<Forecast> => forecastWithin(rpc, tracer, request, limits)
  let limits = estimate === undefined ? [] : [withHeadroom(estimate)]
  if (estimate === undefined) {
    const rough = await traceWithin(tracer, request, [], NO_FEES)
    // Gas used is net of refunds, which reach a fifth of what the call needs on the way.
    limits = (rough?.steps ?? []).map(({ gasUsed }) =>
      withHeadroom(gasUsed > PLAIN_GAS ? (gasUsed * 5n) / 4n : gasUsed),
    )
    if (!rough || hasReverted(rough))
      return { head, fees: request.fees, steps: await price(rpc, request, []), trace: rough }
  }
  const first = await attempt(limits)
  if (!first.trace || !hasReverted(first.trace)) return first
  // An estimate is made with no gas price, and a contract may do more once it sees one.
  const second = await attempt(limits.map((gas) => max(gas * 3n, 300_000n)))
  return second.trace ? second : first
}

/** reth traces a call that sends more than the wallet has, where others refuse to. A contract's own words never stand alone here. */
function couldNotPay(trace: Trace): boolean {
  return trace.steps.at(-1)?.revert?.error === 'insufficient balance for transfer'
}

function isShortOfFunds(error: unknown): boolean {
  const pattern = /insufficient (funds|balance)|out ?of ?funds|lack ?of ?fund/i
  return (
    error instanceof RpcError &&
    error.kind === 'rejected' &&
    (error.rpcCode === -38014 || pattern.test(error.nodeMessage))
  )
}
