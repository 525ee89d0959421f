/** One line of the table: what was measured, beside its baseline from the same run. */
export type Figure = { work: string; measured: string; baseline: string; target: string; holds: boolean }

/** A figure whose target is at most `limit` times its baseline. Both are in milliseconds. */
export function ratioFigure(
  work: string,
  subject: number,
  [base, name]: [number, string],
  limit: number,
): Figure {
  return {
    work,
    measured: `${duration(subject)} (${(subject / base).toFixed(2)}x)`,
    baseline: `${duration(base)}, ${name}`,
    target: `at most ${limit}x`,
    holds: subject <= limit * base,
  }
}

/** Milliseconds, to three digits. */
export function duration(ms: number): string {
  return ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toPrecision(3)} s`
}

/** The sample that this share of them does not exceed. */
export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN
}

/** The milliseconds that some work takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Each contender's median time. They take turns, so that a busy spell of the machine falls on all alike. */
export async function medians<Name extends string>(
  contenders: Record<Name, () => Promise<unknown>>,
  { warmUp, rounds }: { warmUp: number; rounds: number },
): Promise<Record<Name, number>> {
  const runs = Object.entries<() => Promise<unknown>>(contenders).map(([name, work]) => ({
    name,
    work,
    samples: [] as number[],
  }))
  for (let round = 0; round < warmUp + rounds; round++)
    for (const { work, samples } of runs) samples.push(await timed(work))
  const entries = runs.map(({ name, samples }) => [name, percentile(samples.slice(warmUp), 0.5)])
  return Object.fromEntries(entries)
}
