import { z } from 'zod'
import { count } from '../base/index.ts'
import type { Gate } from '../gate/index.ts'
import { GAP_RULE, parseEvent, trailPages } from '../ledger/index.ts'
import {
  callsIntent,
  type Decision,
  InputError,
  PAYLOADS,
  type TrailEvent,
  type TrailPayload,
} from '../model/index.ts'
import { type PastAction, replayAction, type Verdict } from './replay-verdict.ts'
import { createReplayState } from './replay-view.ts'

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

const { authorization, signature, settlement, draw, decision } = PAYLOADS
const WANTED = {
  authorization,
  signature,
  settlement,
  draw,
  decision: decision.pick({
    id: true,
    status: true,
    agent: true,
    stage: true,
    code: true,
    summary: true,
    proposal: true,
    charges: true,
    cut: true,
  }),
}
const LIMITS =
  'The trail alone cannot say what a rule\'s "expect", new prices, "losses.perAction", "debts", minimum balances, watched storage, write policies or caps lowered on chain would do, nor what the agent would have done next. Allowances and spending outside the gate are not counted, but for what spenders drew.'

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
  for await (const lines of trailPages(gate.ledger, { types: Object.keys(WANTED) })) {
    for (const line of lines) {
      try {
        await take(parseEvent(WANTED, line))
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
  take(event: TrailEvent<typeof WANTED>): Promise<void>
} {
  const draft = gate.draft()
  const state = createReplayState(draft)
  const cases = new Map<string, Case>()
  const cutIds = new Set<string>()

  async function replay(id: string, action: PastAction, isAuthorized: boolean): Promise<void> {
    // An action is authorized again when it is resumed or priced again.
    if (cases.get(id)?.isAuthorized) return
    const verdict = await replayAction(gate, draft, state.view(), action)
    if (verdict.claims) state.reserve(id, verdict.claims)
    cases.set(id, { wasHeld: false, ...cases.get(id), verdict, isAuthorized, fee: 0n })
  }

  async function takeAuthorization(
    { id, steps }: TrailPayload<'authorization'>,
    time: number,
  ): Promise<void> {
    const rules = steps.flatMap(({ claim }) => claim.rules)
    if (rules.includes('interlock:guard') || rules.includes(GAP_RULE)) return
    const calls = steps.flatMap((step) => step.calls)
    const from = rules.includes('interlock:anchor') ? gate.sender : gate.wallet
    const intent = callsIntent(steps[0]?.order.chainId ?? gate.chainId, from, calls)
    const claims = steps.map(({ claim, calls }) => ({ claim, calls: calls.length }))
    await replay(id, { intent, time, steps: claims }, true)
  }

  async function takeSignature(entry: TrailPayload<'signature'>, time: number): Promise<void> {
    if (entry.event !== 'issued') {
      // One that the gate submitted is charged with that action. One that a reorg revived already counts as used.
      const landed = entry.event === 'used' && !entry.by
      const taken = 'taken' in entry ? entry.taken : undefined
      return state.settle(entry.id, { landed, charges: landed ? undefined : [], taken }, time)
    }
    const { id, intent, claim } = entry
    await replay(id, { intent, time, steps: claim && [{ claim, calls: 1 }] }, true)
    if (intent.kind === 'message') state.settle(id, { landed: true }, time)
  }

  async function takeDecision(entry: z.output<typeof WANTED.decision>, time: number): Promise<void> {
    const { id, proposal, cut, charges, status, stage, code, summary } = entry
    if (cut && !proposal) cutIds.add(id)
    // Interlock's own refused actions are no matter of policy.
    const isOwn =
      proposal?.intent.kind === 'delegation' || proposal?.intent.calls[0]?.to === gate.registries.auditAnchor
    if (proposal && !isOwn) await replay(id, { intent: proposal.intent, time, agent: entry.agent }, false)
    const past = cases.get(id)
    if (!past) return
    Object.assign(past, { status, stage, code, summary, wasHeld: past.wasHeld || status === 'held' })
    if (charges) state.settle(id, { charges, fee: past.fee, landed: status === 'executed' }, time)
  }

  async function take({ type, payload, timestamp }: TrailEvent<typeof WANTED>): Promise<void> {
    const time = Math.floor(Date.parse(timestamp) / 1000)
    if (type === 'authorization') return takeAuthorization(payload, time)
    if (type === 'signature') return takeSignature(payload, time)
    if (type === 'decision') return takeDecision(payload, time)
    if (type === 'draw') return state.draw(payload.charges, time)
    const past = cases.get(payload.id)
    if (past && payload.state !== 'reorged') past.fee += payload.fee
  }

  return { cases, cutIds, take }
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
