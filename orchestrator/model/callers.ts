import type { Decision } from './decision.ts'

/** What a named token may do: ask for actions, read, or read and also approve, reject and freeze. */
export const ROLES = ['agent', 'viewer', 'approver'] as const

/** A named token's role. */
export type Role = (typeof ROLES)[number]

/** Whether a caller may learn of a decision. A named agent sees its own, and any other caller sees all. */
export function isVisibleTo(agent: string | undefined, decision: Pick<Decision, 'agent'>): boolean {
  return agent === undefined || decision.agent === agent
}
