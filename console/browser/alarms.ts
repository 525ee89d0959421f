import { type Child, h } from './dom.ts'
import { hrefOf } from './listing.ts'
import { isSnapshot, type Model, staleness } from './model.ts'
import { aside, notice, prose } from './parts.ts'
import { clock, sentence } from './values.ts'

function staleNotice(model: Model): Child {
  const stale = staleness(model)
  const since = (part: keyof Model['heard']): string => `${clock(model.heard[part].at).slice(11)} UTC`
  const { refusal } = model.heard.trail
  if (stale === 'all')
    return notice(
      'bad',
      `Stale. ${sentence(refusal ?? 'the server does not answer')}`,
      `Anything may have changed since ${since('trail')}.`,
    )
  return (
    stale &&
    notice(
      'wait',
      'The figures from the chain are stale.',
      `The server has given none since ${since('facts')}.`,
    )
  )
}

function replacedNotice({ formerStart, isComplete, trail }: Model): Child {
  if (formerStart === undefined || !isComplete) return undefined
  if (!trail.byHash.has(formerStart))
    return notice('plain', 'The server now holds another trail,', 'so the page has started again.')
  return notice(
    'bad',
    'The trail has lost entries that this page had read.',
    'Its store was restored, or rewritten.',
  )
}

function brokenNotice(model: Model): Child {
  const { firstBroken: row } = model.trail
  if (!row) return model.cut && notice('bad', 'This file is cut short:', `${model.cut}.`)
  return notice(
    'bad',
    `${isSnapshot(model) ? 'This file is damaged' : 'The trail is broken'} at entry ${row.index}:`,
    prose(`${row.fault}. Nothing from there on can be relied on. `),
    h('a', { href: hrefOf(row) }, 'Show the entry'),
  )
}

/** What must be seen on every view. */
export function alarms(model: Model): Child {
  const { anchoring, facts } = model
  const { reason = facts?.problem, hint } = facts?.status?.problem ?? {}
  return [
    staleNotice(model),
    replacedNotice(model),
    brokenNotice(model),
    anchoring.problems.map((problem) => notice('bad', 'The trail disagrees with the chain:', problem)),
    reason && notice('wait', 'Not everything could be read:', prose(reason), hint && aside(prose(hint))),
  ]
}
