const PROBES_AT_ONCE = 40

/** Some state at the end of a block. Where two blocks have the same `fingerprint`, it did not change between them. */
export type Sample = { block: bigint; fingerprint: string }

/** The samples at the end of a block that changed the state, and at the end of the block before it. */
export type SamplePair<S extends Sample> = { before: S; after: S }

/** Finds, in order, every block between two samples in which the fingerprint changed, or else that `differ`. */
export async function bisectBlocks<S extends Sample>(
  first: S,
  last: S,
  probe: (block: bigint) => Promise<S>,
  differ = (before: S, after: S): boolean => before.fingerprint !== after.fingerprint,
): Promise<SamplePair<S>[]> {
  const waiting: SamplePair<S>[] = [{ before: first, after: last }]
  const found: SamplePair<S>[] = []
  async function split({ before, after }: SamplePair<S>): Promise<void> {
    if (!differ(before, after)) return
    if (after.block - before.block <= 1n) return void found.push({ before, after })
    const middle = await probe((before.block + after.block) / 2n)
    waiting.push({ before, after: middle }, { before: middle, after })
  }
  while (waiting.length > 0) await Promise.all(waiting.splice(-PROBES_AT_ONCE).map(split))
  return found.sort((a, b) => Number(a.after.block - b.after.block))
}
