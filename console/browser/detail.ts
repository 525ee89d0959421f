import { decisionView } from './decision.ts'
import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, badge, code, facts, notice, rowLinks, transaction } from './parts.ts'
import type { Row } from './trail.ts'
import { tree } from './tree.ts'
import { clock, fields, parseLoosely } from './values.ts'

/** How far a row can be relied on. */
export function trustOf({ trail, anchoring }: Model, { index }: Row): 'unsound' | 'anchored' | 'linked' {
  if (index >= (trail.firstBroken?.index ?? Infinity)) return 'unsound'
  return index < (anchoring.reach ?? 0) ? 'anchored' : 'linked'
}

const TRUST = {
  unsound: 'at or after the break, so not to be relied on',
  anchored: 'hash recomputed, and covered by an anchor on chain',
  linked: 'hash recomputed; no anchor is known to cover it',
}

/** One entry in full. */
export function detail(model: Model, row: Row): Child {
  const entry = fields(parseLoosely(row.line))
  const payload = fields(entry.payload)
  const isDecision = row.type === 'decision'
  const related = (model.trail.byId.get(row.id) ?? []).filter((other) => other !== row)
  const sent = transaction(model, payload.hash ?? fields(payload.details).hash)
  const whole = tree(entry.payload ?? row.line)
  return [
    aside(badge(row.label, row.tone), ` Entry ${row.seq}, ${clock(row.time)} UTC`),
    h('h2', {}, row.title),
    row.fault && notice('bad', 'Broken:', row.fault),
    isDecision ? decisionView(model, payload) : [sent && facts({ Transaction: sent }), whole],
    related.length > 0 && [h('h3', {}, 'Other entries of this action'), rowLinks(related, '')],
    h('h3', {}, 'In the trail'),
    facts({ Standing: TRUST[trustOf(model, row)], Hash: code(entry.hash), Follows: code(entry.prevHash) }),
    isDecision && h('details', {}, h('summary', {}, 'Every field'), whole),
  ]
}
