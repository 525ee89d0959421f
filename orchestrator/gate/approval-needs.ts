import type { Address } from 'viem'
import { addTo, sum } from '../base/math.ts'
import { describeAmount } from '../intent/amounts.ts'
import type { Names } from '../intent/names.ts'
import { type Claim, meterClaims, outflowMeter, risesOf } from '../invariants/claim.ts'
import type { Exposure } from '../invariants/exposure.ts'
import type { ApprovalTerms } from '../policy/approval.ts'
import type { Rule } from '../policy/rules.ts'
import { meterSince } from '../store/meters.ts'
import type { Db } from '../store/store.ts'

/** A rule's demand that applies to an action, and why. */
export type Need = ApprovalTerms & { rule: string; why: string }

/** What `findNeeds` weighs. `exposures` include what live signatures grant. */
export type NeedFigures = {
  claims: readonly Claim[]
  reserved: readonly Claim[]
  exposures: readonly Exposure[]
  now: number
}

/** The demands for human approval that an action meets. */
export async function findNeeds(
  db: Db,
  names: Names,
  rules: readonly Rule[],
  figures: NeedFigures,
): Promise<Need[]> {
  const needs: Need[] = []
  for (const { name, approval } of rules) {
    if (!approval) continue
    const spent = new Map<string, bigint>()
    const { above, window } = approval
    if (above && window)
      for (const meter of [...above.keys()].map((token) => outflowMeter(token, { rule: name })))
        spent.set(meter, await meterSince(db, meter, figures.now - window.seconds))
    const why = whyNeeded(names, name, approval, figures, (meter) => spent.get(meter) ?? 0n)
    if (why) needs.push({ ...approval, rule: name, why })
  }
  return needs
}

/** Why a rule demands approval of an action, if it does. */
export function whyNeeded(
  names: Names,
  rule: string,
  { above, window }: ApprovalTerms,
  figures: NeedFigures,
  spentSince: (meter: string, since: number) => bigint,
): string | undefined {
  if (!above) return `rule "${rule}" always needs approval`
  const own = figures.claims.filter((claim) => claim.rules.includes(rule))
  const counts = ({ rules }: { rules?: string[] }): boolean => rules?.includes(rule) ?? true
  const rises = own.flatMap(risesOf).filter(counts)
  const atStake = new Map<Address, bigint>()
  for (const { token, amount } of own.flatMap(({ outflows }) => outflows).filter(counts))
    addTo(atStake, token, amount)
  for (const { grant, before, after } of rises) addTo(atStake, grant.token, window ? after - before : after)
  for (const [token, amount] of atStake) {
    let total = amount
    if (window) {
      const meter = outflowMeter(token, { rule })
      // Allowances that stand could be drawn at any time, so granting in parts adds up too.
      const standing = rises.length > 0 ? figures.exposures.filter(({ grant }) => grant.token === token) : []
      total +=
        spentSince(meter, figures.now - window.seconds) + (meterClaims(figures.reserved).get(meter) ?? 0n)
      total += sum(standing.map((exposure) => exposure.amount))
    }
    const limit = above.get(token) ?? 0n
    const [figure, threshold] = [total, limit].map((value) => describeAmount(names, token, value))
    if (total > limit)
      return `rule "${rule}" needs approval above ${threshold}${window ? ` in ${window.text}` : ''}, and this makes ${figure}`
  }
  return undefined
}

/** Whether enough of a demand's approvers have agreed. */
export function isMet(
  { approvers, required }: Pick<Need, 'approvers' | 'required'>,
  agreed: readonly Address[],
): boolean {
  return approvers.filter((approver) => agreed.includes(approver)).length >= required
}
