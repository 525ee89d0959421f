import { max } from '../base/index.ts'
import { UNLIMITED } from '../model/index.ts'

/** A figure against its cap: in words, and in base units for programs. */
export type Gauge = {
  name: string
  used: string
  max: string
  /** What allowances and permits may still draw of a budget, besides what is used. */
  promised?: string
  left: string
  baseUnits: { used: string; max: string; promised?: string }
}

/** What is used of a cap. `show` puts an amount in words. */
export function gauge(name: string, used: bigint, cap: bigint, show: (amount: bigint) => string): Gauge {
  const left = cap === UNLIMITED ? cap : max(0n, cap - used)
  return {
    name,
    used: show(used),
    max: show(cap),
    left: show(left),
    baseUnits: { used: String(used), max: String(cap) },
  }
}
