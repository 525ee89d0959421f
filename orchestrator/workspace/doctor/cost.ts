import { liveAllowances } from '../../ledger/index.ts'
import { callsPerDay, READING_CALLS_PER_DAY } from '../../monitor/index.ts'
import type { Workspace } from '../workspace.ts'
import { ok, type Result } from './finding.ts'

/** From the check to the receipt, on a hosted node. */
const CALLS_PER_PAYMENT = 13

const roughly = (calls: number): string => Number(calls.toPrecision(2)).toLocaleString('en-US')

/** What the workspace will ask of its node in a day, to hold against a plan's quota. */
export async function estimateCost({ gate, config }: Workspace): Promise<Result> {
  const hasSpenders = (await gate.ledger.read(liveAllowances)).length > 0
  const daily = (withSpenders: boolean): string =>
    roughly(callsPerDay({ hasSpenders: withSpenders, pollSeconds: config.watch?.pollSeconds }))
  const otherwise = hasSpenders
    ? `${daily(false)} once no allowance stands`
    : `${daily(true)} while an allowance stands`
  return ok(
    `a day of watching takes about ${daily(hasSpenders)} calls (${otherwise}), and each payment about ${CALLS_PER_PAYMENT}; alerts or metrics add up to ${roughly(READING_CALLS_PER_DAY)} a day for each process`,
  )
}
