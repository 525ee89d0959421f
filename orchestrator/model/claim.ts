import type { Address } from 'viem'
import { addTo, sum } from '../base/index.ts'
import type { AllowanceChange, Charge, Claim, Part, Worth } from './records.ts'

import { drawMeter, LOSS_METER, stakeMeter } from './value.ts'

/** A claim call by call, as budgets, thresholds and flags judge it. */
export function partsOf(claim: Claim): Part[] {
  return claim.parts ?? [claim]
}

/** What some claims send, call by call. */
export function sentBy(claims: readonly Claim[]): Charge[] {
  return claims.flatMap(partsOf).flatMap(({ outflows }) => outflows)
}

/** What was really paid, under the rules of the calls that were traced paying it. */
export function underOwnRules(claims: readonly Claim[], paid: Charge): Charge[] {
  const ofToken = sentBy(claims).filter(({ token }) => token === paid.token)
  const toSame = ofToken.filter(({ to }) => to === paid.to)
  if (toSame.length > 0 && sum(toSame.map(({ amount }) => amount)) === paid.amount) return toSame
  // A receipt does not say which call paid more or less than it claimed, so each that could have is charged.
  const rules = new Set((toSame.length > 0 ? toSame : ofToken).flatMap((charge) => charge.rules))
  return [rules.size > 0 ? { ...paid, rules: [...rules] } : paid]
}

/** The running total of fees paid. */
export const FEE_METER = 'fees'
/** The running count of steps taken, revokes apart. */
export const ACTION_METER = 'actions'

/** No rule's name holds a colon. */
const AGENT_LABEL = 'agent:'

/**
 * What spending counts under: the rules that allowed it, and a label for the agent that asked. The list follows
 * an allowance to its draws, so those are the agent's too.
 */
export function countedUnder(rules: Iterable<{ name: string }>, agent: string | undefined): string[] {
  const names = new Set([...rules].map(({ name }) => name))
  return agent === undefined ? [...names] : [...names, AGENT_LABEL + agent]
}

/** The agents that a list from `countedUnder` names. */
export function agentsIn(rules: readonly string[]): string[] {
  return rules.filter((name) => name.startsWith(AGENT_LABEL)).map((name) => name.slice(AGENT_LABEL.length))
}

/** Whether a list from `countedUnder` names an agent that another list does not. */
export function namesOtherAgent(rules: readonly string[], own: readonly string[]): boolean {
  return rules.some((name) => name.startsWith(AGENT_LABEL) && !own.includes(name))
}

/** The running total of a token's outflow: all of it, or narrowed by recipient, rule and agent. */
export function outflowMeter(
  token: Address,
  { to, rule, agent }: { to?: Address; rule?: string; agent?: string } = {},
): string {
  return `out:${token}${to ? `:to:${to}` : ''}${rule ? `:rule:${rule}` : ''}${agent ? `:agent:${agent}` : ''}`
}

/** The recipient that a meter is narrowed to. */
export function recipientOf(meter: string): Address | undefined {
  return /^out:\w+:to:(\w+)/.exec(meter)?.[1] as Address | undefined
}

/** What some charges add to each meter. All are kept, so that a cap added later sees the past. */
export function meterCharges(
  charges: readonly Charge[],
  totals = new Map<string, bigint>(),
): Map<string, bigint> {
  for (const { token, amount, to: recipient, rules } of charges) {
    const named = rules.filter((name) => !name.startsWith(AGENT_LABEL))
    for (const agent of [undefined, ...agentsIn(rules)])
      for (const rule of [undefined, ...named])
        for (const to of [undefined, recipient])
          addTo(totals, outflowMeter(token, { to, rule, agent }), amount)
  }
  return totals
}

/** What some charges add to each meter if they left outside the gate, which makes them losses too. */
export function meterDraws(charges: readonly Charge[]): Map<string, bigint> {
  const totals = meterCharges(charges)
  for (const { token, amount } of charges) addTo(totals, drawMeter(token), amount)
  return totals
}

/** What a loss and some stakes add to each meter. */
export function meterWorth(
  { loss, stakes }: Pick<Worth, 'loss' | 'stakes'>,
  totals = new Map<string, bigint>(),
): Map<string, bigint> {
  addTo(totals, LOSS_METER, loss)
  for (const { token, amount, rules } of stakes)
    for (const rule of rules) addTo(totals, stakeMeter(token, rule), amount)
  return totals
}

/** What some claims add to each meter. */
export function meterClaims(claims: readonly Claim[]): Map<string, bigint> {
  const totals = new Map<string, bigint>()
  for (const claim of claims) {
    for (const { outflows } of partsOf(claim)) meterCharges(outflows, totals)
    if (claim.worth) meterWorth(claim.worth, totals)
    addTo(totals, FEE_METER, claim.fee)
    addTo(totals, ACTION_METER, claim.isRevoke ? 0n : 1n)
  }
  return totals
}

/** The allowances that a claim raises. */
export function risesOf(claim: Claim): AllowanceChange[] {
  return claim.approvals.filter(({ before, after }) => after > before)
}
