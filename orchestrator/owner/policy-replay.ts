import { z } from 'zod'
import type { Entry } from '../audit/index.ts'
import { count, storedBigint } from '../base/index.ts'
import { GAP_RULE, type Gate } from '../gate/index.ts'
import { trailPages } from '../ledger/index.ts'
import {
  callRecord,
  callsIntent,
  chargeRecord,
  claimRecord,
  type Decision,
  decisionSchema,
  InputError,
  intentRecord,
} from '../model/index.ts'
import { createReplayLedger } from './replay-ledger.ts'
import { type PastAction, replayAction, type Verdict } from './replay-verdict.ts'

/** A past decision that the draft would change. `undecided` passes the rules; the trail cannot say more. */
export type ReplayChange = {
  id: string
  summary: string
  was: Decision['status']
  wouldBe: Verdict['status'] | 'undecided'
  reason: string
}

/** Which past decisions the draft would change, oldest first. */
export type PolicyReplay = { replayed: number; changes: ReplayChange[]; notes: string[] }

const TYPES = ['authorization', 'signature', 'settlement', 'decision', 'draw'] as const
const LIMITS =
  'The trail alone cannot say what a rule\'s "expect", minimum balances, watched storage, write policies or caps lowered on chain would do, nor what the agent would have done next. Allowances and spending outside the gate are not counted, but for what spenders drew.'

const id = z.string()
const authorizationSchema = z.object({
  id,
  steps: z.array(
    z.object({
      position: z.int(),
      calls: z.array(callRecord),
      claim: claimRecord,
      order: z.object({ chainId: z.int() }),
    }),
  ),
})
const signatureSchema = z.discriminatedUnion('event', [
  z.object({ event: z.literal('issued'), id, intent: intentRecord, claim: claimRecord.optional() }),
  z.object({ event: z.enum(['used', 'expired', 'reorged']), id, by: id.optional() }),
])
const settlementSchema = z.object({ id, fee: storedBigint.optional() })
const drawSchema = z.object({ charges: z.array(chargeRecord) })
const decisionEntrySchema = decisionSchema
  .pick({ id: true, status: true, stage: true, code: true, summary: true })
  .extend({
    proposal: z.object({ intent: intentRecord }).optional(),
    charges: z.array(chargeRecord).optional(),
    cut: z.object({}).optional(),
  })

/** One decision, as far as the trail has told it. */
type Case = Partial<Pick<Decision, 'status' | 'stage' | 'code' | 'summary'>> & {
  verdict: Verdict
  isAuthorized: boolean
  wasHeld: boolean
  fee: bigint
}

/**
 * Puts the trail's decisions through the draft, in order, with no node. `limit` reports only the
 * newest so many; earlier ones still count against the budgets.
 */
export async function replayPolicy(gate: Gate, { limit }: { limit?: number } = {}): Promise<PolicyReplay> {
  if (limit !== undefined && !(Number.isSafeInteger(limit) && limit > 0))
    throw new InputError('--limit', 'is not a whole number above zero', 'Give one, or leave it out.')
  const { cases, cutIds, take } = createReplay(gate)
  let unreadable = 0
  for await (const lines of trailPages(gate.ledger, { types: TYPES })) {
    for (const line of lines) {
      try {
        take(JSON.parse(line))
      } catch (error) {
        if (!(error instanceof z.ZodError || error instanceof SyntaxError)) throw error
        unreadable++
      }
    }
  }
  const replayed = [...cases].slice(-(limit ?? cases.size))
  const changes = replayed.flatMap(([id, past]) => changeOf(id, past) ?? [])
  const untraced = replayed.filter(
    ([, { isAuthorized, verdict }]) => !isAuthorized && verdict.status !== 'blocked',
  )
  const notes = [LIMITS]
  if (untraced.length > 0)
    notes.push(
      `For ${count(untraced.length, 'decision')} that reserved nothing (refusals, dry runs, held actions) only the rules were replayed: the draft's caps and thresholds may decide otherwise.`,
    )
  if (cutIds.size > 0)
    notes.push(
      `${count(cutIds.size, 'refusal or dry run', 'refusals or dry runs')} could not be replayed, since the record was cut to 8 KB.`,
    )
  if (unreadable > 0)
    notes.push(`${count(unreadable, 'entry', 'entries')} could not be read; run \`interlock audit verify\`.`)
  return { replayed: replayed.length, changes, notes }
}

function createReplay(gate: Gate): {
  cases: Map<string, Case>
  cutIds: Set<string>
  take(entry: Entry): void
} {
  const draft = gate.draft()
  const ledger = createReplayLedger(draft)
  const cases = new Map<string, Case>()
  const cutIds = new Set<string>()

  function judge(id: string, action: PastAction, isAuthorized: boolean): void {
    // An action is authorized again when it is resumed or priced again.
    if (cases.get(id)?.isAuthorized) return
    const verdict = replayAction(gate, draft, ledger, action)
    if (verdict.claims) ledger.reserve(id, verdict.claims)
    cases.set(id, { wasHeld: false, ...cases.get(id), verdict, isAuthorized, fee: 0n })
  }

  const readers: Record<(typeof TYPES)[number], (payload: unknown, time: number) => void> = {
    authorization(payload, time) {
      const { id, steps } = authorizationSchema.parse(payload)
      const calls = steps.flatMap((step) => step.calls)
      if (
        steps.some(({ claim }) => claim.rules.includes('interlock:guard') || claim.rules.includes(GAP_RULE))
      )
        return
      const intent = callsIntent(steps[0]?.order.chainId ?? gate.chainId, gate.wallet, calls)
      judge(
        id,
        { intent, time, steps: steps.map(({ claim, calls }) => ({ claim, calls: calls.length })) },
        true,
      )
    },
    signature(payload, time) {
      const entry = signatureSchema.parse(payload)
      // A grant stands in the replay from its first use, so one that a reorg revived needs nothing more.
      if (entry.event !== 'issued')
        return ledger.settle(
          entry.id,
          entry.event === 'used' && !entry.by ? { landed: true } : { landed: false, charges: [] },
          time,
        )
      const { id, intent, claim } = entry
      judge(id, { intent, time, steps: claim && [{ claim, calls: 1 }] }, true)
      if (intent.kind === 'message') ledger.settle(id, { landed: true }, time)
    },
    settlement(payload) {
      const { id, fee = 0n } = settlementSchema.parse(payload)
      const past = cases.get(id)
      if (past) past.fee += fee
    },
    draw: (payload, time) => ledger.draw(drawSchema.parse(payload).charges, time),
    decision(payload, time) {
      const { id, proposal, cut, charges, status, stage, code, summary } = decisionEntrySchema.parse(payload)
      if (cut && !proposal) cutIds.add(id)
      // Interlock's own refused actions are no matter of policy.
      const isOwn =
        proposal?.intent.kind === 'delegation' ||
        proposal?.intent.calls[0]?.to === gate.registries.auditAnchor
      if (proposal && !isOwn) judge(id, { intent: proposal.intent, time }, false)
      const past = cases.get(id)
      if (!past) return
      Object.assign(past, { status, stage, code, summary, wasHeld: past.wasHeld || status === 'held' })
      if (charges) ledger.settle(id, { charges, fee: past.fee, landed: status === 'executed' }, time)
    },
  }
  return {
    cases,
    cutIds,
    take: ({ type, payload, timestamp }) =>
      readers[type as (typeof TYPES)[number]]?.(payload, Math.floor(Date.parse(timestamp) / 1000)),
  }
}

function changeOf(id: string, past: Case): ReplayChange | undefined {
  const { status: was = 'unknown', summary = '', stage, code, verdict, isAuthorized, wasHeld } = past
  const change = (wouldBe: ReplayChange['wouldBe'], reason = verdict.reason ?? ''): ReplayChange => ({
    id,
    summary,
    was,
    wouldBe,
    reason,
  })
  if (was === 'blocked') {
    if (stage !== 'policy' || verdict.status === 'blocked') return undefined
    return change(
      verdict.status === 'held' ? 'held' : 'undecided',
      verdict.reason ?? `the draft's rules allow what was refused as ${code}; the later stages never saw it`,
    )
  }
  if (verdict.status === 'blocked') return change('blocked')
  if (verdict.status === 'held') return wasHeld ? undefined : change('held')
  return wasHeld && isAuthorized
    ? change('allowed', 'it was held for approval, which the draft does not ask for')
    : undefined
}
