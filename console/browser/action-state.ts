import { waitInWords } from '../../orchestrator/model/decision.ts'
import type { Action, Hold } from './actions.ts'
import { type Model, nowOf } from './model.ts'
import { type Summary, toneOf } from './summary.ts'
import { clock, items, text } from './values.ts'

/** Every state that an action is shown in. */
export const STATES: readonly string[] =
  'held approved sending sent executed signed allowed blocked rejected expired void renewed failed partial unknown'.split(
    ' ',
  )

/** How a hold can end with nothing signed. */
const ENDINGS = new Map([
  ['REJECTED', 'rejected'],
  ['APPROVAL_EXPIRED', 'expired'],
  ['APPROVAL_VOID', 'void'],
  ['RENEWED', 'renewed'],
])

type State = [label: string, note: string | undefined]

/** Whether an address is in a list, however either is spelled. */
export function isAmong(list: readonly unknown[], address: unknown): boolean {
  return list.some((one) => text(one).toLowerCase() === text(address).toLowerCase())
}

/** How many more people a demand needs. */
export function stillNeeded({ approvedBy }: Hold, { approvers, required }: Hold['demands'][0]): number {
  return Math.max(
    0,
    Number(text(required)) - items(approvers).filter((one) => isAmong(approvedBy, one)).length,
  )
}

/** The gate writes the end of a lapsed hold only when it next looks, and nothing may be running. */
function holdState(model: Model, hold: Hold): State {
  const { frozenBy, grounds } = model.trail.actions
  const { expiresAt, demands, approvedBy, waiting, row } = hold
  const needed = demands.reduce((most, demand) => Math.max(most, stillNeeded(hold, demand)), 0)
  const isApproved = needed === 0 && approvedBy.length > 0
  if (frozenBy || grounds !== hold.grounds)
    return ['void', 'a freeze or a new policy came before it could be sent']
  if (expiresAt < nowOf(model))
    return [
      'expired',
      isApproved ? 'its approvals expired before it could be sent' : 'it was not approved in time',
    ]
  if (!isApproved)
    return [
      'held',
      approvedBy.length > 0 ? `approved by ${approvedBy.length}, and waiting for ${needed} more` : row.note,
    ]
  const until = typeof waiting?.until === 'number' ? waiting.until : undefined
  const reason = text(waiting?.reason) || 'it must pass the gate again'
  return ['approved', waitInWords({ reason, until }, expiresAt)]
}

function signatureNote(model: Model, { event, deadline }: NonNullable<Action['signature']>): string {
  if (event !== 'live')
    return event === 'used' ? 'the signature was used' : 'the signature is no longer valid'
  const when = `${clock(deadline * 1000)} UTC`
  return deadline < nowOf(model) ? `its deadline passed at ${when}` : `it can be submitted until ${when}`
}

function labelAndNote(model: Model, { phase, hold, decision, progress, code, signature }: Action): State {
  if (phase === 'held' && hold) return holdState(model, hold)
  if (phase === 'reserved') return ['sending', 'it passed the gate, and is being signed']
  if (phase === 'sent') {
    if (progress?.type === 'settlement') return ['sent', 'a reorg undid it, and it waits for the chain again']
    return ['sent', progress?.type === 'decision' ? progress.note : 'it waits for the chain']
  }
  const status = decision?.label ?? 'signed'
  if (status === 'signed' && signature) return [status, signatureNote(model, signature)]
  if (status === 'allowed') return [status, 'a dry run, for which nothing was signed']
  return [(status === 'blocked' && ENDINGS.get(code)) || status, decision?.note]
}

/** An action as it stands now. */
export function stateOf(model: Model, action: Action): Summary {
  const [label, note] = labelAndNote(model, action)
  return { label, tone: toneOf(label), title: action.title, note }
}

/** The open actions that are in one of some states, newest first. */
export function actionsIn(model: Model, ...labels: string[]): Action[] {
  return [...model.trail.actions.open].filter((one) => labels.includes(stateOf(model, one).label)).reverse()
}

/** The actions whose signature someone can still submit, newest first. */
export function liveSignatures(model: Model): Action[] {
  const now = nowOf(model)
  return [...model.trail.actions.open]
    .filter(({ signature }) => signature?.event === 'live' && signature.deadline >= now)
    .reverse()
}
