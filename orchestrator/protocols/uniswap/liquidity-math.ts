// Concentrated liquidity, in floating point. It only values positions: no amount that is sent comes from here.

/** A position's range, as the square roots of its lowest and highest price. */
export type Range = [low: number, high: number]

/** Amounts of a pool's two tokens. */
export type Pair = [number, number]

/** The range between two ticks. */
export function rangeOf(lower: number, upper: number): Range {
  return [1.0001 ** (lower / 2), 1.0001 ** (upper / 2)]
}

/** What some liquidity holds when the square root of the price is `root`. */
export function amountsAt([low, high]: Range, root: number, liquidity: number): Pair {
  const within = Math.min(high, Math.max(low, root))
  return [liquidity * (1 / within - 1 / high), liquidity * (within - low)]
}

/** The most value that adding up to `desired` can lose, at any price of the pool at which `least` is still taken. */
export function worstAddition(range: Range, [rate0, rate1]: Pair, desired: Pair, least: Pair): number {
  const worth = ([amount0, amount1]: Pair): number => amount0 * rate0 + amount1 * rate1
  const liquidityAt = (root: number): number => {
    const [unit0, unit1] = amountsAt(range, root, 1)
    return Math.min(unit0 > 0 ? desired[0] / unit0 : Infinity, unit1 > 0 ? desired[1] / unit1 : Infinity)
  }
  const takenAt = (root: number): Pair => amountsAt(range, root, liquidityAt(root))
  // As the price rises less of the first token is taken, and more of the second.
  const edge = (from: number, to: number, side: 0 | 1): number => {
    let [good, bad] = [from, to]
    if (least[side] === 0) return to
    for (let step = 0; step < 80; step++) {
      const middle = Math.sqrt(good * bad)
      if (takenAt(middle)[side] >= least[side] * (1 - 1e-9)) good = middle
      else bad = middle
    }
    return good
  }
  const [low, high] = [edge(range[1], range[0], 1), edge(range[0], range[1], 0)]
  const fair = Math.sqrt(rate0 / rate1)
  const losses = Array.from({ length: 33 }, (_, index) => {
    const root = low * (high / low) ** (index / 32)
    return worth(takenAt(root)) - worth(amountsAt(range, fair, liquidityAt(root)))
  })
  return Math.max(0, ...losses)
}
