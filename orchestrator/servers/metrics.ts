import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import { formatEther, formatUnits } from 'viem'
import { max, within } from '../base/index.ts'
import { type Gate, newestBlock, waitingInLine } from '../gate/index.ts'
import { actionsWithStatus, findWalletState, MAX_HELD, openActions } from '../ledger/index.ts'
import { type Decision, ignoreRefusal, type Names, nameOf, UNLIMITED } from '../model/index.ts'
import {
  type Destination,
  lastReading,
  readDestinations,
  readStoredBudgets,
  takeReading,
} from '../monitor/index.ts'
import type { BudgetStanding } from '../policy/index.ts'

const BUCKET_SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30]
/** A write policy makes up its own codes. Past this many, they are counted together. */
const MOST_CODES = 200
/** How long a scrape waits for the node before it gives the last reading. */
const READING_WAIT_MS = 2_000
const USD_DECIMALS = 18

type Labels = Record<string, string>
type Sample = [labels: Labels, value: number]
type Family = [name: string, help: string, samples: Sample[]]

/** One wallet's figures for Prometheus. */
export type Metrics = {
  count(decision: Decision, seconds: number): void
  /** The text exposition format. However often it is called, the node is read once a minute at most. */
  render(): Promise<string>
}

const alone = (value: number | bigint | boolean): Sample[] => [[{}, Number(value)]]

async function actionFamilies(gate: Gate): Promise<Family[]> {
  return gate.ledger.read(async (db) => [
    ['frozen', 'Whether the store holds a freeze.', alone(Boolean((await findWalletState(db))?.freeze))],
    ['open_actions', 'Actions that wait for the chain.', alone((await openActions(db)).length)],
    [
      'held_actions',
      'Actions that wait for a person.',
      alone((await actionsWithStatus(db, 'held', MAX_HELD)).length),
    ],
  ])
}

/** An amount in whole tokens, dollars or actions. */
function inUnits(names: Names, { kind, token }: BudgetStanding, amount: bigint): number {
  const decimals = { losses: USD_DECIMALS, actions: 0 }[kind as string] ?? names.tokens.get(token)?.decimals
  return Number(formatUnits(amount, decimals ?? 0))
}

/** Every label comes from the policy. A cap on each recipient is one series: the least that any of them has left. */
async function budgetFamilies(gate: Gate): Promise<Family[]> {
  const stored = await readStoredBudgets(gate)
  if (!stored) return []
  const { names, budgets } = stored
  const series = new Map<string, { labels: Labels; left: number; cap: number }>()
  for (const budget of budgets.filter((one) => one.max < UNLIMITED)) {
    const { kind, token, window, agent = '', rule = '', to, perRecipient, used, promised } = budget
    const labels = {
      kind,
      asset: { losses: 'USD', actions: '' }[kind as string] ?? nameOf(names, token),
      window: window?.text ?? '',
      agent,
      rule,
      recipient: perRecipient ? 'each' : to ? nameOf(names, to) : '',
    }
    const key = JSON.stringify(labels)
    const left = inUnits(names, budget, max(0n, budget.max - used - promised))
    if (left < (series.get(key)?.left ?? Number.POSITIVE_INFINITY))
      series.set(key, { labels, left, cap: inUnits(names, budget, budget.max) })
  }
  const all = [...series.values()]
  return [
    [
      'budget_left',
      'What is not spent, reserved or promised.',
      all.map(({ labels, left }) => [labels, left]),
    ],
    ['budget_max', "A budget's cap.", all.map(({ labels, cap }) => [labels, cap])],
  ]
}

function gasFamilies(gate: Gate): Family[] {
  const reading = lastReading(gate)
  if (!reading) return []
  const { at, purses } = reading
  return [
    [
      'gas_balance_eth',
      'The ether of each key that pays for gas.',
      purses.map(({ payer, balance }) => [{ payer }, Number(formatEther(balance))]),
    ],
    [
      'gas_transactions_left',
      'About how many transactions that pays for, at the present fees.',
      purses.map(({ payer, balance, perTransaction }) => [
        { payer },
        Number(balance / max(1n, perTransaction)),
      ]),
    ],
    ['gas_read_timestamp_seconds', 'When the node last gave those figures.', alone(at / 1000)],
  ]
}

function nodeFamilies(gate: Gate): Family[] {
  const { rpc } = gate
  return [
    ['newest_block', 'The newest block that this process has seen.', alone(newestBlock(gate).number)],
    [
      'node_queue_calls',
      "Calls that wait in this process's queue for the node.",
      Object.entries(rpc.queued()).map(([priority, calls]) => [{ priority }, calls]),
    ],
    [
      'node_limit_per_second',
      'The calls a second that the node is kept to.',
      alone(rpc.perSecond() ?? Number.POSITIVE_INFINITY),
    ],
    [
      'waiting_requests',
      "Callers' requests that wait for their turn to be checked.",
      waitingInLine(gate).map(({ work, agent = '', requests }) => [{ work, agent }, requests]),
    ],
  ]
}

async function alertFamilies(gate: Gate, destinations: readonly Destination[]): Promise<Family[]> {
  const statuses = await readDestinations(gate, destinations)
  return [
    [
      'alerts_undelivered',
      'Alerts that wait for a destination.',
      statuses.map(({ destination, undelivered }) => [{ destination }, undelivered]),
    ],
    [
      'alerts_failing',
      'Whether the last request to a destination failed.',
      statuses.map(({ destination, problem }) => [{ destination }, problem ? 1 : 0]),
    ],
  ]
}

/** Starts the counters at zero. */
export function createMetrics(gate: Gate, destinations: readonly Destination[]): Metrics {
  const own = { chain_id: String(gate.chainId), wallet: gate.wallet }
  const decisions = new Counter<string>({
    name: 'interlock_decisions_total',
    help: 'Answers that this process has given to sends.',
    labelNames: [...Object.keys(own), 'status', 'stage', 'code', 'agent'],
    registers: [],
  })
  const durations = new Histogram<string>({
    name: 'interlock_decision_seconds',
    help: 'The time from a send to its answer.',
    labelNames: Object.keys(own),
    buckets: BUCKET_SECONDS,
    registers: [],
  })
  durations.zero(own)
  const codes = new Set<string>()

  return {
    count({ status, stage = '', code: given = '', agent }, seconds) {
      if (codes.size < MOST_CODES) codes.add(given)
      const code = codes.has(given) ? given.replace(/\W/g, '_') : 'other'
      decisions.inc({ ...own, status, stage, code, ...(agent && { agent }) })
      durations.observe(own, seconds)
    },
    async render() {
      // The other figures matter most when the node is down, and the reading's time shows that it is.
      await within(READING_WAIT_MS, takeReading(gate).catch(ignoreRefusal), () => undefined)
      const families = [
        ...(await actionFamilies(gate)),
        ...(await budgetFamilies(gate)),
        ...gasFamilies(gate),
        ...nodeFamilies(gate),
        ...(await alertFamilies(gate, destinations)),
      ]
      // Each scrape has gauges of its own, so that a budget which is gone leaves no series behind.
      const registry = new Registry()
      registry.registerMetric(decisions)
      registry.registerMetric(durations)
      for (const [name, help, samples] of families) {
        const labelNames = Object.keys({ ...own, ...samples[0]?.[0] })
        const gauge = new Gauge({ name: `interlock_${name}`, help, labelNames, registers: [registry] })
        for (const [labels, value] of samples) gauge.set({ ...own, ...labels }, value)
      }
      return registry.metrics()
    },
  }
}
