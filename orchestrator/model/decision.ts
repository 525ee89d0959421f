import { z } from 'zod'
import { wireBytes, wireWord } from '../base/index.ts'
import { expectSchema } from './intent/declaration.ts'
import { policyResultSchema } from './review.ts'

/** The gate's stages, in order. */
export const STAGES = ['freeze', 'policy', 'effect', 'invariants', 'simulate', 'execute'] as const

/** One of the gate's stages. */
export type Stage = (typeof STAGES)[number]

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
    })
    .optional()
    .describe('Who must agree to a held action, and who has.'),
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
