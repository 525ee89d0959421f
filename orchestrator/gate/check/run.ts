import { randomBytes } from 'node:crypto'
import { zeroHash } from 'viem'
import { within } from '../../base/index.ts'
import {
  type Decision,
  Frozen,
  InputError,
  Refusal,
  STAGES,
  type Stage,
  toRefusal,
  withVerdict,
} from '../../model/index.ts'

/** No check may take longer. */
const STAGE_TIMEOUT_MS = 60_000

/** What a stage has found out, for the decision. Warnings add up. */
export type Findings = Partial<
  Pick<
    Decision,
    | 'block'
    | 'intentHash'
    | 'summary'
    | 'rules'
    | 'declared'
    | 'source'
    | 'effect'
    | 'value'
    | 'writePolicy'
    | 'warnings'
  >
>

/** One pass through the gate, and the decision that it builds up. No stage sees it. */
export type Run = {
  /** It says `blocked` until the last stage says otherwise. */
  decision: Decision
  note(findings: Findings): void
  /** Runs a stage's check. Whatever it throws, bad input apart, becomes that stage's refusal. */
  stage<T>(stage: Stage, check: () => Promise<T> | T): Promise<T>
  mark(stage: Stage, verdict: Decision['stages'][number]['verdict']): void
  /** Without a stage, the request was turned away before any check. */
  refuse(stage: Stage | undefined, refusal: Refusal): void
}

/** A new decision's id. */
export function newDecisionId(): string {
  return randomBytes(8).toString('hex')
}

/** Starts a pass. */
export function createRun(id: string): Run {
  const decision: Decision = {
    id,
    status: 'blocked',
    frozen: false,
    retryable: false,
    intentHash: zeroHash,
    summary: '',
    stages: STAGES.map((stage) => ({ stage, verdict: 'not-reached' })),
    rules: [],
    effect: [],
    warnings: [],
    transactions: [],
  }
  const mark: Run['mark'] = (stage, verdict) => {
    decision.stages = withVerdict(decision.stages, stage, verdict)
  }
  const refuse: Run['refuse'] = (stage, refusal) => {
    const { code, message: reason, hint, details, retryable } = refusal
    Object.assign(decision, {
      status: 'blocked',
      ...(stage && { stage }),
      code,
      reason,
      hint,
      details,
      retryable,
      frozen: refusal instanceof Frozen,
    })
    for (const later of STAGES.slice(stage ? STAGES.indexOf(stage) : 0))
      mark(later, later === stage ? 'refused' : 'not-reached')
  }
  const late = (): never => {
    throw new Refusal('CHECK_TIMEOUT', `the check took more than ${STAGE_TIMEOUT_MS / 1000} s`, {
      retryable: true,
    })
  }
  return {
    decision,
    mark,
    refuse,
    note: ({ warnings = [], ...rest }) =>
      void Object.assign(decision, rest, { warnings: [...decision.warnings, ...warnings] }),
    async stage(stage, check) {
      try {
        const result = await within(STAGE_TIMEOUT_MS, Promise.resolve().then(check), late)
        mark(stage, 'pass')
        return result
      } catch (error) {
        if (error instanceof InputError) throw error
        const refusal = toRefusal(error)
        refuse(stage, refusal)
        throw refusal
      }
    },
  }
}
