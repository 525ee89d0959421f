import type { Hex } from 'viem'

type Signing<Args extends unknown[]> = (...args: Args) => Promise<Hex>

/** Stands in for a signing method, and answers as it would only after `resume`. */
export function stall<Args extends unknown[]>(
  sign: Signing<Args>,
): { method: Signing<Args>; isAsked: Promise<void>; resume(): void } {
  let [asked, resume] = [(): void => {}, (): void => {}]
  const isAsked = new Promise<void>((resolve) => (asked = resolve))
  const resumed = new Promise<void>((resolve) => (resume = resolve))
  async function method(...args: Args): Promise<Hex> {
    asked()
    await resumed
    return sign(...args)
  }
  return { method, isAsked, resume }
}
