import { formatEther, getAddress } from 'viem'
import { z } from 'zod'
import { count, max } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { defineNote, type Ledger } from '../../ledger/index.ts'
import { UNLIMITED } from '../../model/index.ts'
import { budgetAmount, budgetName } from '../../policy/index.ts'
import { recordEvents, type WatchEvent } from '../watch/events.ts'
import { lastReading, type Purse, type Reading, readStoredBudgets } from './levels.ts'

// A shortage ends well short of where it starts, so that a figure which hovers is one alert.

/** The share of a budget, in percent, that is spent, reserved or promised. */
const BUDGET = { low: 80n, restored: 60n }
/** How many transactions a purse can pay for. */
const GAS = { low: 50n, restored: 100n }
/** A reservation is a worst case, and gives much of itself back at once. That must not raise an alert each time. */
const SHORTEST_BUDGET_SECONDS = 3_600

/** Something that can run short. `key` names it from one reading to the next. */
type Level = {
  key: string
  isLow: boolean
  isRestored: boolean
  message: string
  details: WatchEvent['details']
}

const marksSchema = z.record(z.string(), z.object({ at: z.number(), message: z.string() }))
type Marks = z.output<typeof marksSchema>

/** Records each shortage as it starts and ends, once whatever the number of processes. */
async function mark(
  ledger: Ledger,
  kind: 'budget' | 'gas',
  levels: readonly Level[],
  { now, shortestSeconds = 0 }: { now: number; shortestSeconds?: number },
): Promise<WatchEvent[]> {
  const note = defineNote(`${kind}-shortages`, marksSchema)
  function change(marks: Marks = {}): { marks: Marks; events: WatchEvent[] } {
    const events: WatchEvent[] = []
    for (const [key, { at, message: was }] of Object.entries(marks)) {
      // A level is gone once its cap is changed, or its recipient has left the window.
      const { isRestored = true, message = `no longer so: ${was}` } =
        levels.find((one) => one.key === key) ?? {}
      if (!isRestored || Math.abs(now - at) < shortestSeconds) continue
      delete marks[key]
      events.push({ event: `${kind}-restored`, level: 'info', message, details: { key } })
    }
    for (const { key, isLow, message, details } of levels) {
      if (!isLow || marks[key]) continue
      marks[key] = { at: now, message }
      events.push({ event: `${kind}-low`, level: 'alert', message, details: { ...details, key } })
    }
    return { marks, events }
  }
  if (change(await ledger.read(note.read)).events.length === 0) return []
  return ledger.write(async (tx) => {
    const { marks, events } = change(await note.read(tx))
    await note.save(tx, marks)
    await recordEvents(tx, events)
    return events
  })
}

/** Raises `budget-low` for each budget that has come to 80%. It needs no node. */
export async function raiseBudgets(gate: Gate): Promise<WatchEvent[]> {
  const stored = await readStoredBudgets(gate)
  if (!stored) return []
  const { names, budgets, now } = stored
  const bounded = budgets.filter(({ max: cap }) => cap > 0n && cap < UNLIMITED)
  const levels = bounded.map((budget): Level => {
    const { meter, window, max: cap, used, promised, agent } = budget
    const show = (amount: bigint): string => budgetAmount(names, budget, amount)
    const [percent, left] = [((used + promised) * 100n) / cap, max(0n, cap - used - promised)]
    const besides = promised > 0n ? `, and ${show(promised)} promised to spenders` : ''
    return {
      key: `${meter} ${window?.seconds ?? 'ever'} ${cap}`,
      isLow: percent >= BUDGET.low,
      // Without prices, what spenders drew is missing from the losses.
      isRestored: percent < BUDGET.restored && (budget.kind !== 'losses' || lastReading(gate) !== undefined),
      message: `${budgetName(names, budget)}: ${show(used)} of ${show(cap)} used${besides}, ${show(left)} left`,
      details: { agent, used: String(used), promised: String(promised), max: String(cap) },
    }
  })
  return mark(gate.ledger, 'budget', levels, { now, shortestSeconds: SHORTEST_BUDGET_SECONDS })
}

/** Whether a purse is low enough for an alert. */
export function isLowOnGas({ balance, perTransaction }: Purse): boolean {
  return balance < GAS.low * perTransaction
}

/** Raises `gas-low` for each key that can pay for fewer than 50 transactions. */
export function raiseGas(gate: Gate, { at, purses, needsGas }: Reading): Promise<WatchEvent[]> {
  const paying = purses.filter(({ payer }) => needsGas || payer === 'guardian')
  const levels = paying.map((purse): Level => {
    const { payer, address, balance, perTransaction } = purse
    const enough = count(balance / max(1n, perTransaction), 'transaction')
    return {
      key: address,
      isLow: isLowOnGas(purse),
      isRestored: balance >= GAS.restored * perTransaction,
      message: `the ${payer} ${getAddress(address)} holds ${formatEther(balance)} ETH, enough for about ${enough}`,
      details: { payer, address, balance: String(balance) },
    }
  })
  return mark(gate.ledger, 'gas', levels, { now: at / 1000 })
}
