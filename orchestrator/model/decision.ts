import { z } from 'zod'
import { timeInWords, wireBytes, wireWord } from '../base/index.ts'
import { expectSchema } from './intent/declaration.ts'
import { policyResultSchema } from './review.ts'

/** The gate's stages, in order. */
export const STAGES = ['freeze', 'policy', 'effect', 'invariants', 'simulate', 'execute'] as const

/** One of the gate's stages. */
export type Stage = (typeof STAGES)[number]

/** What keeps an approved action back. */
export const waitingSchema = z.object({
  code: z.string().optional().describe('The refusal that it meets for now.'),
  reason: z.string(),
  until: z.number().optional().describe('When the cap that it waits for has room, in Unix seconds.'),
})

/** What keeps an approved action back. */
export type Wait = z.output<typeof waitingSchema>

/** Why an approved action has not gone, and until when. */
export function waitInWords({ reason, until }: Wait, expiresAt = Number.POSITIVE_INFINITY): string {
  if (until === undefined) return `it is approved and has yet to be sent: ${reason}`
  const tooLate = until > expiresAt ? `, but its approvals expire at ${timeInWords(expiresAt)}` : ''
  return `it is approved, and waits for a cap: ${reason}. There is room at ${timeInWords(until)}${tooLate}`
}

/** The gate's answer to an action. */
export const decisionSchema = z.object({
  id: z.string(),
  status: z.enum(['executed', 'signed', 'allowed', 'blocked', 'held', 'unknown', 'failed', 'partial']),
  agent: z.string().optional().describe('The named agent that asked.'),
  url: z.string().optional().describe('What `pay_url` paid for, less its query.'),
  stage: z.enum(STAGES).optional().describe('Where it stopped.'),
  code: z.string().optional().describe('Why it stopped, for programs.'),
  reason: z.string().optional().describe('Why it stopped, for people.'),
  hint: z.string().optional().describe('What would change the answer.'),
  details: z
    .record(z.string(), z.string())
    .optional()
    .describe('The figures behind the reason, in base units.'),
  frozen: z.boolean(),
  retryable: z.boolean().describe('Whether the same action may pass later with nothing changed by anyone.'),
  intentHash: wireWord,
  summary: z.string().describe('The action in one line.'),
  stages: z.array(
    z.object({
      stage: z.enum(STAGES),
      verdict: z.enum(['pass', 'refused', 'skipped', 'pending', 'not-reached']),
    }),
  ),
  rules: z.array(z.string()).describe('The rules that matched.'),
  block: z.string().optional().describe('The block that it was checked at.'),
  source: z.enum(['debug_traceCall', 'eth_simulateV1']).optional().describe('Where the effect came from.'),
  declared: z.array(expectSchema).optional(),
  effect: z.array(expectSchema).describe('As observed, in the form of "expect".'),
  value: z
    .object({
      loss: z.string().optional().describe('At its worst.'),
      borrows: z.array(z.string()).optional(),
      health: z.string().optional().describe('The lowest that it leaves, of those that it changes.'),
    })
    .optional()
    .describe("What it does to the wallet's value and debt."),
  warnings: z.array(z.string()),
  writePolicy: z.array(policyResultSchema).optional().describe('What each write policy said of each call.'),
  approval: z
    .object({
      demands: z.array(z.object({ rule: z.string(), approvers: z.array(z.string()), required: z.int() })),
      approvedBy: z.array(z.string()),
      expiresAt: z.number().describe('Unix seconds.'),
      worstCase: z.array(expectSchema).optional().describe('The most that they agree to.'),
    })
    .optional()
    .describe('Who must agree to a held action, and who has.'),
  waiting: waitingSchema.optional().describe('What keeps a held action back that has all its approvals.'),
  signature: wireBytes.optional().describe('Given to the caller, and never stored.'),
  transactions: z.array(
    z.object({
      step: z.int(),
      hash: wireWord,
      status: z.enum(['pending', 'success', 'reverted', 'cancelled']),
      block: z.string().optional(),
    }),
  ),
})

/** The gate's answer to an action. */
export type Decision = z.output<typeof decisionSchema>

/** A decision's stages with one verdict changed. */
export function withVerdict(
  stages: Decision['stages'],
  stage: Stage,
  verdict: Decision['stages'][number]['verdict'],
): Decision['stages'] {
  return stages.map((entry) => (entry.stage === stage ? { stage, verdict } : entry))
}

/** Whether a request or a decision is a purchase: a payment that `pay_url` makes for a URL. */
export function isPurchase({ url }: Pick<Decision, 'url'>): boolean {
  return url !== undefined
}

/** Whether the line was too long, so that nothing was checked or stored. A write policy may use the code too, at a stage. */
export function isBusy({ code, stage }: Pick<Decision, 'code' | 'stage'>): boolean {
  return code === 'BUSY' && stage === undefined
}
