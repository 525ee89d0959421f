import { describe, expect, it } from 'vitest'
import { createReceiptPause } from '../../../orchestrator/accounts/local/receipt-pause.ts'

/** The pause before each of some sends, to a node whose receipts take this long. */
function pausesFor(sends: number, receiptMs: number): number[] {
  const pause = createReceiptPause()
  return Array.from({ length: sends }, () => {
    const { ms } = pause
    pause.learn(ms, ms >= receiptMs)
    return ms
  })
}

describe('the pause before the first look for a receipt', () => {
  it('is gone within ten sends on a node that mines at once', () => {
    expect(pausesFor(10, 0).at(-1)).toBe(0)
  })

  it('settles where most first looks find their receipt, without waiting twice as long as needed', () => {
    const settled = pausesFor(120, 200).slice(20)
    expect(settled.filter((ms) => ms >= 200).length).toBeGreaterThan(85)
    expect(Math.max(...settled)).toBeLessThan(400)
  })

  it('stops growing at a second on a chain with slow blocks', () => {
    expect(Math.max(...pausesFor(50, 12_000))).toBe(1_000)
  })
})
