import type { Address } from 'viem'
import { addTo, sum } from '../../base/index.ts'
import {
  type Claim,
  describeAmount,
  meterClaims,
  type Names,
  outflowMeter,
  partsOf,
  pegOf,
  risesOf,
  sentBy,
  stakeMeter,
} from '../../model/index.ts'
import type { ApprovalTerms } from '../approval.ts'
import type { Rule } from '../rules.ts'
import type { MeterReader } from './budgets.ts'
import type { Exposure } from './exposure.ts'

/** A rule's demand that applies to an action, and why. */
export type Need = ApprovalTerms & { rule: string; why: string }

/** What `findNeeds` weighs. `exposures` include what live signatures grant. */
type NeedFigures = {
  claims: readonly Claim[]
  spentSince: MeterReader
  reserved: readonly Claim[]
  exposures: readonly Exposure[]
  now: number
}

/** The demands for human approval that an action meets. */
export async function findNeeds(names: Names, rules: readonly Rule[], figures: NeedFigures): Promise<Need[]> {
  const needs: Need[] = []
  for (const { name, approval } of demanding(rules, figures.claims)) {
    if (!approval) continue
    const why = await whyNeeded(names, name, approval, figures)
    if (why) needs.push({ ...approval, rule: name, why })
  }
  return needs
}

/** The rules whose demands count. A pure revoke that a `revokes` rule allows answers to no other rule's. */
function demanding(rules: readonly Rule[], claims: readonly Claim[]): Rule[] {
  const isSpared = (part: Claim): boolean =>
    part.isRevoke &&
    part.outflows.length === 0 &&
    rules.some(({ name, revokes }) => revokes && part.rules.includes(name))
  return rules.filter(({ name, revokes }) => {
    const own = partsUnder(name, claims)
    return revokes || own.length === 0 || !own.every(isSpared)
  })
}

function partsUnder(rule: string, claims: readonly Claim[]): Claim[] {
  return claims.flatMap(partsOf).filter(({ rules }) => rules.includes(rule))
}

/** What a rule's calls send, borrow or grant of each token. With a window, an allowance counts only by its rise. */
function stakesOf(rule: string, { window }: ApprovalTerms, claims: readonly Claim[]): Map<Address, bigint> {
  const stakes = new Map<Address, bigint>()
  for (const { token, amount, rules } of [
    ...sentBy(claims),
    ...claims.flatMap(({ worth }) => worth?.stakes ?? []),
  ])
    if (rules.includes(rule)) addTo(stakes, token, amount)
  for (const { grant, before, after } of partsUnder(rule, claims).flatMap(risesOf))
    addTo(stakes, grant.token, window ? after - before : after)
  return stakes
}

/** Whether claims put more at stake under a demand's rule than earlier ones did. */
export function hasGrown(need: Need, claims: readonly Claim[], earlier: readonly Claim[]): boolean {
  const was = stakesOf(need.rule, need, earlier)
  return [...stakesOf(need.rule, need, claims)].some(([token, amount]) => amount > (was.get(token) ?? 0n))
}

/** Why a rule demands approval of an action, if it does. */
async function whyNeeded(
  names: Names,
  rule: string,
  terms: ApprovalTerms,
  figures: NeedFigures,
): Promise<string | undefined> {
  const { above, window } = terms
  if (!above) return `rule "${rule}" always needs approval`
  const rises = partsUnder(rule, figures.claims).flatMap(risesOf)
  for (const [token, amount] of stakesOf(rule, terms, figures.claims)) {
    let total = amount
    if (window) {
      const meters = [outflowMeter(token, { rule }), stakeMeter(token, rule)]
      // Allowances that stand could be drawn at any time, so granting in parts adds up too.
      const standing = rises.length > 0 ? figures.exposures.filter(({ grant }) => grant.token === token) : []
      const reserved = meterClaims(figures.reserved)
      for (const meter of meters)
        total += (await figures.spentSince(meter, figures.now - window.seconds)) + (reserved.get(meter) ?? 0n)
      total += sum(standing.map((exposure) => exposure.amount))
    }
    const limit = above.get(token) ?? above.get(pegOf(names, token)) ?? 0n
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

/** Whether all the demands of a held action are met. */
export function isFullyApproved({
  demands,
  approvedBy,
}: {
  demands: readonly Pick<Need, 'approvers' | 'required'>[]
  approvedBy: readonly Address[]
}): boolean {
  return demands.every((demand) => isMet(demand, approvedBy))
}
