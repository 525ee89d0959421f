import { type Gate, newestBlock } from '../gate/index.ts'
import { actionsWithStatus, findWalletState, MAX_HELD, openActions } from '../ledger/index.ts'
import type { Decision } from '../model/index.ts'

const BUCKET_SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, Number.POSITIVE_INFINITY]

/** One wallet's figures for Prometheus. */
export type Metrics = {
  count(decision: Decision, seconds: number): void
  /** The text exposition format. It reads the store, and never the node. */
  render(): Promise<string>
}

/** Starts the counters at zero. */
export function createMetrics(gate: Gate): Metrics {
  const own = `chain_id="${gate.chainId}",wallet="${gate.wallet}"`
  const decisions = new Map<string, number>()
  const buckets = BUCKET_SECONDS.map((bound) => ({ bound, count: 0 }))
  let totalSeconds = 0

  function family(name: string, type: string, help: string, samples: [string, string, unknown][]): string {
    const lines = samples.map(
      ([suffix, labels, value]) => `interlock_${name}${suffix}{${own}${labels}} ${Number(value)}`,
    )
    return [`# HELP interlock_${name} ${help}`, `# TYPE interlock_${name} ${type}`, ...lines, ''].join('\n')
  }
  const gauge = (name: string, help: string, value: unknown): string =>
    family(name, 'gauge', help, [['', '', value]])

  return {
    count({ status, stage = '', code = '' }, seconds) {
      // A write policy chooses its own codes.
      const labels = `,status="${status}",stage="${stage}",code="${code.replace(/\W/g, '_')}"`
      decisions.set(labels, (decisions.get(labels) ?? 0) + 1)
      for (const bucket of buckets) if (seconds <= bucket.bound) bucket.count++
      totalSeconds += seconds
    },
    render: () =>
      gate.ledger.read(async (db) =>
        [
          family(
            'decisions_total',
            'counter',
            'Answers that this process has given to sends.',
            [...decisions].map(([labels, count]) => ['', labels, count]),
          ),
          family('decision_seconds', 'histogram', 'The time from a send to its answer.', [
            ...buckets.map(({ bound, count }): [string, string, number] => [
              '_bucket',
              `,le="${Number.isFinite(bound) ? bound : '+Inf'}"`,
              count,
            ]),
            ['_sum', '', totalSeconds],
            ['_count', '', buckets.at(-1)?.count],
          ]),
          gauge('frozen', 'Whether the store holds a freeze.', Boolean((await findWalletState(db))?.freeze)),
          gauge('open_actions', 'Actions that wait for the chain.', (await openActions(db)).length),
          gauge(
            'held_actions',
            'Actions that wait for a person.',
            (await actionsWithStatus(db, 'held', MAX_HELD)).length,
          ),
          gauge('newest_block', 'The newest block that this process has seen.', newestBlock(gate).number),
        ].join(''),
      ),
  }
}
