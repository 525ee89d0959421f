import { decisionView, verdictOf } from './decision.ts'
import { type Child, h } from './dom.ts'
import { asAction, asEntry } from './listing.ts'
import type { Model } from './model.ts'
import { aside, badge, code, facts, notice, rowLinks, transaction } from './parts.ts'
import type { Row } from './row.ts'
import { tree } from './tree.ts'
import { clock, fields, parseLoosely } from './values.ts'

/** How far a row can be relied on. */
export function trustOf({ trail, anchoring }: Model, { index }: Row): 'unsound' | 'anchored' | 'linked' {
  if (index >= (trail.firstBroken?.index ?? Infinity)) return 'unsound'
  return index < (anchoring.reach ?? 0) ? 'anchored' : 'linked'
}

/** Each standing in words. */
export const TRUST = {
  unsound: 'at or after the break, so not to be relied on',
  anchored: 'hash recomputed, and covered by an anchor on chain',
  linked: 'hash recomputed; no anchor is known to cover it',
}

/** One entry in full. */
export function detail(model: Model, row: Row): Child {
  const entry = fields(parseLoosely(row.line))
  const payload = fields(entry.payload)
  const isDecision = row.type === 'decision'
  const action = model.trail.actions.byId.get(row.id)
  const { label, tone } = asEntry(model, row)
  const sent = transaction(model, payload.hash ?? fields(payload.details).hash)
  const whole = tree(entry.payload ?? row.line)
  return [
    aside(badge(label, tone), ` Entry ${row.seq}, ${clock(row.time)} UTC`),
    h('h2', {}, row.title),
    row.fault && notice('bad', 'Broken:', row.fault),
    action && [
      h('h3', {}, 'Its action now'),
      rowLinks([action], (one) => asAction(model, one)),
      h('h3', {}, 'What this entry recorded'),
    ],
    isDecision
      ? [
          verdictOf(label.startsWith('was ') ? { ...payload, hint: undefined } : payload, tone),
          decisionView(model, payload),
        ]
      : [sent && facts({ Transaction: sent }), whole],
    h('h3', {}, 'In the trail'),
    facts({ Standing: TRUST[trustOf(model, row)], Hash: code(entry.hash), Follows: code(entry.prevHash) }),
    isDecision && h('details', {}, h('summary', {}, 'Every field'), whole),
  ]
}
