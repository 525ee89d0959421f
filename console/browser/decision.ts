import { type Child, h } from './dom.ts'
import { declaredAndObserved } from './effects.ts'
import type { Model } from './model.ts'
import { aside, badge, code, facts, MAX_LISTED, notice, prose, table, transaction } from './parts.ts'
import { toneOf } from './summary.ts'
import { tree } from './tree.ts'
import { type Fields, fields, items, records, text } from './values.ts'

function stages(decision: Fields): HTMLElement {
  const steps = records(decision.stages)
    .slice(0, MAX_LISTED)
    .map(({ stage, verdict }) =>
      h(
        'li',
        toneOf(verdict),
        h('b', {}, text(stage)),
        ' ',
        h('span', 'outcome', text(verdict).replace('-', ' ')),
      ),
    )
  return h('ol', { class: 'stages', 'aria-label': 'Stages' }, steps)
}

function evidence(results: Fields[]): Child {
  const each = results
    .slice(0, MAX_LISTED)
    .map(({ policy, mode, decision, code: cause, reason, callIndex, ...rest }) =>
      h(
        'div',
        'evidence',
        h(
          'p',
          {},
          badge(decision),
          ' ',
          h('b', {}, text(policy)),
          ` (${text(mode)}, call ${text(callIndex)}) `,
          code(cause),
        ),
        h('p', {}, text(reason)),
        h('details', {}, h('summary', {}, 'What it rests on'), tree(rest)),
      ),
    )
  return each.length > 0 && [h('h3', {}, 'Evidence'), each]
}

/** Why a decision stopped, and what would change that. */
export function verdictOf({ status, code: cause, reason, hint }: Fields, tone = toneOf(status)): Child {
  return (
    text(reason) && notice(tone, text(cause), h('p', {}, prose(reason)), text(hint) && aside(prose(hint)))
  )
}

/** What a decision does to the wallet's value and debt. */
export function valueFacts({ value }: Fields): Record<string, Child> {
  const { loss, borrows, health } = fields(value)
  return {
    'Loss at worst': text(loss),
    Borrows: items(borrows).map(text).join(', '),
    'Health after': text(health),
  }
}

/** What the gate found: its stages, declared beside observed effect, evidence and transactions. */
export function decisionView(model: Model, decision: Fields): Child {
  const get = (name: string): string => text(decision[name])
  const sent = records(decision.transactions).map(({ hash, status, block }) => [
    transaction(model, hash),
    badge(status),
    text(block),
  ])
  return [
    stages(decision),
    items(decision.warnings)
      .slice(0, MAX_LISTED)
      .map((warning) => notice('wait', 'Warning:', prose(warning))),
    declaredAndObserved(decision),
    evidence(records(decision.writePolicy)),
    sent.length > 0 && h('div', 'sent', table(['Transaction', 'Status', 'Block'], sent)),
    facts({
      Agent: get('agent'),
      URL: get('url'),
      Rules: items(decision.rules).map(text).join(', '),
      ...valueFacts(decision),
      'Checked at': get('block') && `block ${get('block')}${get('source') && `, by ${get('source')}`}`,
      Intent: code(decision.intentHash),
    }),
  ]
}
