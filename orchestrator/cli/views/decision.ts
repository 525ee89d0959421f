import { timeInWords } from '../../base/index.ts'
import type { AgentRun } from '../../gate/index.ts'
import { type Decision, type Expect, effectInWords, worstCaseInWords } from '../../model/index.ts'
import { EXIT, type Report } from '../command.ts'
import { type Colour, field, paint, safe, warningLines } from '../style.ts'
import type { Link } from './explorer.ts'

type Shown = Decision & Partial<Pick<AgentRun, 'attempts'>>

const STATUSES: Record<Decision['status'], { exit: number; colour: Colour; next?: string }> = {
  executed: { exit: EXIT.ok, colour: 'green' },
  signed: { exit: EXIT.ok, colour: 'green' },
  allowed: { exit: EXIT.ok, colour: 'green', next: 'This was a dry run: nothing was reserved or signed.' },
  blocked: { exit: EXIT.blocked, colour: 'red' },
  held: { exit: EXIT.held, colour: 'yellow' },
  unknown: {
    exit: EXIT.unknown,
    colour: 'yellow',
    next: 'It may still land: follow it with `interlock show`.',
  },
  failed: { exit: EXIT.failed, colour: 'red' },
  partial: { exit: EXIT.partial, colour: 'red' },
}

const MARKS: Record<Decision['stages'][number]['verdict'], [string, Colour]> = {
  pass: ['✓', 'green'],
  refused: ['✗', 'red'],
  pending: ['…', 'yellow'],
  skipped: ['–', 'dim'],
  'not-reached': ['·', 'dim'],
}

/** The exit code of a decision. */
export function exitOf({ status }: Decision): number {
  return STATUSES[status].exit
}

/** A decision as a command's whole answer. */
export function decisionReport(decision: Shown, link: Link): Report {
  return { json: decision, text: decisionLines(decision, link), exit: exitOf(decision) }
}

/** The verdict, the six stages, and why it stopped if it did. */
export function verdictLines({ status, summary, stages, reason, code }: Decision): string[] {
  const marks = stages.map(({ stage, verdict }) => paint(MARKS[verdict][1], `${MARKS[verdict][0]} ${stage}`))
  return [
    `${paint('bold', paint(STATUSES[status].colour, status.toUpperCase()))}  ${safe(summary)}`,
    `  ${marks.join('  ')}`,
    ...field('Reason', reason && `${reason}${code ? ` (${code})` : ''}`),
  ]
}

/** A decision in full. */
export function decisionLines(decision: Shown, link: Link): string[] {
  const { id, status, hint, retryable, rules, effect, transactions, attempts = [] } = decision
  const isDryRun = status === 'allowed'
  const worstCase = status === 'held' ? decision.approval?.worstCase : undefined
  const earlier = attempts.slice(0, -1).map(({ summary, reason }) => `${summary}: ${reason}`)
  const retry = retryable && status === 'blocked' ? 'The same action may pass later.' : undefined
  return [
    ...verdictLines(decision),
    ...field('Next', hint ?? STATUSES[status].next ?? retry),
    ...field('Tried first', earlier),
    ...field('Agent', decision.agent),
    ...field('URL', decision.url),
    ...field(rules.length > 1 ? 'Rules' : 'Rule', rules.join(', ') || undefined),
    ...field(transactions.length > 0 ? 'Effect' : 'Would', effect.map(effectInWords)),
    ...field('At worst', worstCase && worstCaseInWords(effect, worstCase), 'yellow'),
    ...field('Value', valueInWords(decision)),
    ...field('Approval', status === 'held' ? approvalInWords(decision) : undefined),
    ...field('Signature', decision.signature),
    ...transactions.flatMap(({ hash, status: state, block }) =>
      field('Transaction', `${link(hash)} (${state}${block ? `, block ${block}` : ''})`),
    ),
    ...warningLines(decision.warnings),
    ...field('Decision', id),
    ...(effect.length > 0 && (isDryRun || decision.stage === 'effect') ? expectLines(effect) : []),
  ]
}

function valueInWords({ value }: Decision): string[] {
  const { loss, borrows = [], health } = value ?? {}
  return [
    ...(loss ? [`lose at most ${loss}`] : []),
    ...borrows.map((amount) => `borrow ${amount}`),
    ...(health ? [`leave a health factor of ${health}`] : []),
  ]
}

function approvalInWords({ approval }: Decision): string[] {
  if (!approval) return []
  return [
    ...approval.demands.map(
      ({ rule, required, approvers }) => `${rule} needs ${required} of ${approvers.join(', ')}`,
    ),
    `given by ${approval.approvedBy.join(', ') || 'nobody yet'}; open until ${timeInWords(approval.expiresAt)}`,
  ]
}

function expectLines(effect: readonly Expect[]): string[] {
  const items = effect.map((line) => `    ${safe(JSON.stringify(line, null, 1).replace(/\n ?/g, ' '))}`)
  return [
    '',
    'If this effect is what you mean, declare it in the action:',
    '  "expect": [',
    items.join(',\n'),
    '  ]',
  ]
}
