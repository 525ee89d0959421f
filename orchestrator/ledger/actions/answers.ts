import { digestOf, jsonBytes, printable } from '../../base/index.ts'
import type { Decision, Proposal, TrailPayload } from '../../model/index.ts'
import type { Tx } from '../ledger.ts'
import { ENTRY_BYTES, roomForAnswer } from '../room.ts'
import { findAction, saveAction } from '../rows/actions.ts'
import { append } from '../trail.ts'
import { newRow } from './enter.ts'

/** The most that is stored of one refusal or dry run: its entry and its row together. */
const MAX_RECORD_BYTES = 8_000

/** `cut` gives the size and hash of the payload that the entry would have had. */
type Kept = { decision: Decision; proposal?: Proposal; cut?: { bytes: number; hash: string } }

/** Records a refusal or a dry run, which uses up no idempotency key. Says whether there was room for it. */
export async function recordAnswer(
  tx: Tx,
  requestHash: string,
  answer: Decision,
  proposal: Proposal | undefined,
): Promise<boolean> {
  if (await findAction(tx, answer.id)) return true
  const kept = cutToFit(answer, proposal)
  const { decision, ...rest } = kept
  // A hook makes up its own codes, of which there could be any number.
  const kind = decision.writePolicy?.some(({ code }) => code === decision.code) ? 'hook' : decision.code
  if (!(await roomForAnswer(tx, kind ?? decision.status, sizeOf(kept)))) return false
  const origin = { idempotencyKey: undefined, requestHash, detail: {} }
  await saveAction(tx, { ...newRow(origin, decision), answered: true })
  await append(tx, 'decision', { ...decision, ...rest })
  return true
}

function sizeOf(kept: Kept): number {
  return jsonBytes(kept) + jsonBytes(kept.decision) + 2 * ENTRY_BYTES
}

/** Gives up what is least missed first: evidence, which has an entry of its own, then the proposal, then the rest. */
function cutToFit(decision: Decision, proposal: Proposal | undefined): Kept {
  const fits = (kept: Kept): boolean => sizeOf(kept) <= MAX_RECORD_BYTES
  if (fits({ decision, proposal })) return { decision, proposal }
  const whole = { ...decision, proposal }
  const cut = { bytes: jsonBytes(whole), hash: digestOf(whole) }
  const marked = (shorter: Decision, proposal?: Proposal): Kept => {
    const warnings = [...shorter.warnings, 'the record of this answer was cut to 8 KB']
    return { decision: { ...shorter, warnings }, proposal, cut }
  }
  const lean = {
    ...decision,
    writePolicy: decision.writePolicy?.map(({ evidence: _, safetyContext: __, ...result }) => result),
  }
  const choices = [marked(lean, proposal), marked(lean), marked(shorten(lean, 500, 3))]
  return choices.find(fits) ?? marked({ ...shorten(lean, 80, 0), details: undefined })
}

function shorten(decision: Decision, characters: number, items: number): Decision {
  const short = (text: string): string => printable(text, characters)
  const { summary, reason, hint, warnings, rules, declared, effect, writePolicy } = decision
  return {
    ...decision,
    summary: short(summary),
    reason: reason && short(reason),
    hint: hint && short(hint),
    warnings: warnings.slice(0, items).map(short),
    rules: rules.slice(0, items),
    declared: declared?.slice(0, items),
    effect: effect.slice(0, items),
    writePolicy: writePolicy?.slice(0, items),
  }
}

/** Records the self-gating agent's attempts. Says whether there was room for them. */
export async function recordAgentRun(tx: Tx, entry: TrailPayload<'agent'>): Promise<boolean> {
  const hasRoom = await roomForAnswer(tx, 'agent', jsonBytes(entry) + ENTRY_BYTES)
  if (hasRoom) await append(tx, 'agent', entry)
  return hasRoom
}
