import { approvalFacts } from './decision.ts'
import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, badge, card, hrefOf, MAX_LISTED, overflow, rowLinks, table } from './parts.ts'
import { payloadOf, type Row } from './trail.ts'
import { clock, fields, records, shorten, text } from './values.ts'

/** How many things wait for a person, the chain or a spender. */
export function pendingCount({ trail }: Model): number {
  return trail.open.size + trail.signatures.size
}

function isPast({ facts }: Model, seconds: unknown): boolean {
  return Number(text(seconds)) * 1000 < Date.parse(facts?.readAt ?? '')
}

function heldAction(model: Model, row: Row): HTMLElement {
  const approval = fields(payloadOf(row).approval)
  const approvers = (model.trail.byId.get(row.id) ?? [])
    .filter(({ type }) => type === 'approval')
    .map((other) => text(payloadOf(other).approver))
  // The id goes into a command that someone will paste.
  const isActionable = /^[\w-]+$/.test(row.id) && !isPast(model, approval.expiresAt)
  return h(
    'div',
    'held',
    h('p', {}, badge(isActionable ? 'held' : 'expired'), ' ', h('a', { href: hrefOf(row) }, row.title)),
    approvalFacts(approval, approvers, model.trail.names),
    isActionable &&
      aside(
        'Decide it at a terminal: ',
        h('code', {}, `interlock approve ${row.id}`),
        ' or ',
        h('code', {}, `interlock reject ${row.id}`),
      ),
  )
}

function signatureRows(model: Model, row: Row): Child[][] {
  return records(payloadOf(row).uses).map(({ kind, token, amount, party, deadline }) => [
    h('a', { href: hrefOf(row) }, `${text(kind)} of ${shorten(model.trail.names.show(token, amount))}`),
    h('span', { title: text(party) }, shorten(model.trail.names.party(party))),
    [`${clock(Number(text(deadline)) * 1000)} UTC `, isPast(model, deadline) && badge('passed')],
  ])
}

/** Held actions, actions in flight and live signatures. */
export function pending(model: Model): Child {
  const open = [...model.trail.open.values()].reverse()
  const held = open.filter(({ label }) => label === 'held')
  const signatures = [...model.trail.signatures.values()]
    .reverse()
    .flatMap((row) => signatureRows(model, row))
  return [
    card(
      'Held for a person',
      held.length > 0
        ? held.slice(0, MAX_LISTED).map((row) => heldAction(model, row))
        : aside('No action is held.'),
      overflow(held.length),
    ),
    card(
      'Live signatures',
      table(['Signature', 'For', 'Deadline'], signatures) ?? aside('No signature is outstanding.'),
      signatures.length > 0 && aside('These can still be submitted. A freeze does not stop them.'),
    ),
    card(
      'Sent, outcome unknown',
      rowLinks(
        open.filter(({ label }) => label !== 'held'),
        'No action is waiting for the chain.',
      ),
    ),
  ]
}
