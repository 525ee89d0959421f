import { max, min, sum } from '../../base/index.ts'
import {
  type Claim,
  drawMeter,
  formatUsd,
  LOSS_METER,
  ONE,
  outflowMeter,
  Refusal,
  saleMeter,
  worthOf,
} from '../../model/index.ts'
import { relayerOf } from '../../protocols/index.ts'
import type { Limits } from '../limits.ts'
import type { Policy } from '../policy.ts'
import type { Prices } from '../prices.ts'
import type { MeterReader } from './budgets.ts'

/** The draw that fills an order may be dated a little after the look that found the order filled. */
const FILL_LAG_SECONDS = 3600

/**
 * Makes the loss meter count what left outside the gate too, at today's prices. What an exchange's relayer drew is
 * left out as far as the gate's own orders, ended or still `reserved`, explain it: each was charged its own loss.
 */
export function withDraws(
  { names, rules }: Pick<Policy, 'names' | 'rules'>,
  spentSince: MeterReader,
  prices: Prices | undefined,
  reserved: readonly Claim[],
): MeterReader {
  return async (meter, since) => {
    let total = await spentSince(meter, since)
    if (meter !== LOSS_METER || !prices) return total
    const exchanges = rules.flatMap(({ sign }) => (sign?.kind === 'order' ? [...(sign.parties ?? [])] : []))
    const relayers = [...new Set(exchanges)].map(relayerOf)
    const onSale = reserved.flatMap(({ worth }) => (worth?.isOrder ? worth.stakes : []))
    for (const token of names.tokens.keys()) {
      const rate = prices.rateOf(token)
      let drawn = rate === undefined ? 0n : await spentSince(drawMeter(token), since)
      for (const to of drawn > 0n ? relayers : []) {
        const live = onSale.filter((sale) => sale.token === token && sale.to === to)
        const ended = await spentSince(saleMeter(token, to), since && since - FILL_LAG_SECONDS)
        const sold = ended + sum(live.map(({ amount }) => amount))
        drawn -= min(sold, await spentSince(outflowMeter(token, { to }), since))
      }
      const fault = drawn > 0n && prices.faultOf(token)
      if (fault) throw fault
      total += worthOf(max(0n, drawn), rate ?? 0n)
    }
    return total
  }
}

/** What goes into an exchange and the most that it can lose, in dollars. */
export type Exchange = { given: bigint; loss: bigint }

/** The most that an exchange may lose, if `perAction` bounds it. */
export function allowedLoss({ losses }: Limits, given: bigint): bigint | undefined {
  return losses?.perAction && (given * losses.perAction.share) / ONE
}

/** Refuses an exchange that could lose more than its share. `which` names the call, in a bundle. */
export function checkExchange(limits: Limits, { given, loss }: Exchange, which = ''): void {
  const allowed = allowedLoss(limits, given)
  if (allowed === undefined || loss <= allowed) return
  const share = Number((loss * 10_000n) / max(given, loss)) / 100
  throw new Refusal(
    'LOSS_PER_ACTION',
    `${which}it could lose ${formatUsd(loss)} of the ${formatUsd(given)} that go in (${share}%), above the limit of ${limits.losses?.perAction?.text}`,
    {
      hint:
        loss < given
          ? 'Tighten its minimum output or other limits, or find a better price.'
          : 'Nothing with a price comes back to the wallet. If it is a payment, the owner names its recipient in the rule\'s "expect".',
      details: { given: String(given), loss: String(loss), allowed: String(allowed) },
    },
  )
}
