import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, badge, code, facts, MAX_LISTED, notice, table, transaction } from './parts.ts'
import { toneOf } from './summary.ts'
import { tree } from './tree.ts'
import { clock, type Fields, fields, items, records, text } from './values.ts'
import type { Vocabulary } from './vocabulary.ts'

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

function describeEffect(effect: Fields): string {
  const get = (name: string): string => text(effect[name])
  const [kind, asset] = [get('kind'), `${get('asset')}${get('id') && ` #${get('id')}`}`]
  if (kind === 'walletStorage') return "change the wallet's storage"
  if (kind === 'operator')
    return `${effect.approved ? 'make' : 'remove'} ${get('spender')} as operator of ${asset}`
  const size = get('amount') || (get('max') ? `at most ${get('max')}` : `at least ${get('min')}`)
  const what = size.endsWith(asset) ? size : `${size} of ${asset}`
  const party = get('to') ? ` to ${get('to')}` : get('spender') && ` for ${get('spender')}`
  const arrives = kind === 'send' && get('min') ? `, of which ${get('min')} must arrive` : ''
  return `${kind} ${what}${party}${get('via') && ` through ${get('via')}`}${arrives}`
}

/** Lines the two sides up by kind, asset and spender, so that a line with no partner stands out. */
function effects(decision: Fields): Child {
  const keyOf = ({ kind, asset, id, spender, via }: Fields): string =>
    [kind, asset, id, spender, via].map(text).join()
  const [declared, observed] = [records(decision.declared), records(decision.effect)]
  const wasTraced = decision.source !== undefined || observed.length > 0
  const side = (lines: Fields[], key: string, ifNone: string): Child => {
    const matching = lines.filter((line) => keyOf(line) === key)
    return matching.length > 0 ? matching.map((line) => h('p', {}, describeEffect(line))) : aside(ifNone)
  }
  const rows = [...new Set([...declared, ...observed].map(keyOf))].map((key) => [
    side(declared, key, 'not declared'),
    side(observed, key, wasTraced ? 'not observed' : 'not traced'),
  ])
  const none = wasTraced ? 'Nothing was declared, and nothing was observed.' : 'It was not traced.'
  return h('div', 'effects', h('h3', {}, 'Effect'), table(['Declared', 'Observed'], rows) ?? aside(none))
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

/** Who must agree to a held action, and by when. */
export function approvalFacts(approval: Fields, approvedBy: string[], { party }: Vocabulary): HTMLElement {
  const demands = records(approval.demands).map(({ rule, approvers, required }) =>
    h('p', {}, `${text(required)} of ${items(approvers).map(party).join(', ')}, under rule ${text(rule)}`),
  )
  return facts({
    Needs: demands,
    'Approved by': approvedBy.map(party).join(', ') || 'nobody yet',
    Expires: `${clock(Number(text(approval.expiresAt)) * 1000)} UTC`,
  })
}

/** A decision: why it stopped, its stages, declared beside observed effect, evidence and transactions. */
export function decisionView(model: Model, decision: Fields): Child {
  const get = (name: string): string => text(decision[name])
  const sent = records(decision.transactions).map(({ hash, status, block }) => [
    transaction(model, hash),
    badge(status),
    text(block),
  ])
  return [
    stages(decision),
    get('reason') &&
      notice(
        toneOf(decision.status),
        get('code'),
        h('p', {}, get('reason')),
        get('hint') && aside(get('hint')),
      ),
    items(decision.warnings)
      .slice(0, MAX_LISTED)
      .map((warning) => notice('wait', 'Warning:', text(warning))),
    effects(decision),
    evidence(records(decision.writePolicy)),
    sent.length > 0 && h('div', 'sent', table(['Transaction', 'Status', 'Block'], sent)),
    facts({
      Decision: code(decision.id),
      Agent: text(decision.agent),
      URL: text(decision.url),
      Rules: items(decision.rules).map(text).join(', '),
      'Loss at worst': text(fields(decision.value).loss),
      Borrows: items(fields(decision.value).borrows).map(text).join(', '),
      'Health after': text(fields(decision.value).health),
      'Checked at': get('block') && `block ${get('block')}${get('source') && `, by ${get('source')}`}`,
      Intent: code(decision.intentHash),
    }),
  ]
}
