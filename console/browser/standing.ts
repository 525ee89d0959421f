import { count } from '../../orchestrator/base/text.ts'
import { type Child, h } from './dom.ts'
import type { Model } from './model.ts'
import { aside, code, facts, hrefOf, notice } from './parts.ts'
import type { Tone } from './summary.ts'
import { payloadOf } from './trail.ts'
import { percent, shorten, text } from './values.ts'

function tile(title: string, tone: Tone, verdict: string, ...children: Child[]): HTMLElement {
  return h('section', `card tile ${tone}`, h('h2', {}, title), h('p', 'verdict', verdict), children)
}

function brief(value: unknown): Child {
  return text(value) && h('code', { title: text(value) }, shorten(text(value)))
}

function unread(title: string, { facts: read }: Model, ...children: Child[]): HTMLElement {
  if (!read) return tile(title, 'plain', 'Reading the chain…')
  return tile(title, read.file ? 'plain' : 'wait', read.file ? 'Not checked' : 'Chain unreadable', children)
}

function walletTile(model: Model): HTMLElement {
  const status = model.facts?.status
  if (status?.freeze) {
    const { reason, hint, code: cause } = status.freeze
    return tile(
      'Wallet',
      'bad',
      'Frozen',
      h('p', {}, reason),
      hint && aside(hint),
      facts({ Code: code(cause) }),
    )
  }
  if (status?.block === undefined) {
    const last = model.trail.byType.get('freeze')?.at(-1)
    const told = last
      ? `Last in the trail: ${last.title}${last.note ? ` (${last.note})` : ''}.`
      : 'The trail records no freeze.'
    return unread('Wallet', model, aside(status ? 'Nothing is signed until the chain can be read.' : told))
  }
  const { epoch, executor, guarded, owner, guardian } = status
  return tile(
    'Wallet',
    'good',
    'Not frozen',
    aside(`Epoch ${epoch}, ${executor} executor${guarded ? ', guarded on chain' : ''}.`),
    facts({ Owner: brief(owner), Guardian: brief(guardian) || 'none' }),
  )
}

function policyTile(model: Model): HTMLElement {
  const policy = model.facts?.status?.policy
  if (!policy) {
    const seen = payloadOf(model.trail.byType.get('registry')?.at(-1))
    return unread('Policy', model, facts({ 'Last seen': brief(seen.digest) }))
  }
  const { digest, draftDigest, version, isDraftInForce } = policy
  const digests = facts({ 'On chain': brief(digest) || 'none', 'On disk': brief(draftDigest) || 'not valid' })
  if (!digest) return tile('Policy', 'bad', 'None anchored', aside('Every action is refused.'), digests)
  if (isDraftInForce)
    return tile('Policy', 'good', 'Matches the chain', aside(`Version ${version} is in force.`), digests)
  return tile(
    'Policy',
    'wait',
    'Draft differs',
    aside(`Version ${version} binds, and the files on disk do not.`),
    digests,
  )
}

function trailTile({ trail, isComplete, anchoring }: Model): HTMLElement {
  const { rows, firstBroken } = trail
  const { reach, block, problems, notes } = anchoring
  const [all, anchored] = [rows.length, reach ?? 0]
  const checked = aside(`${count(all, 'entry', 'entries')} hashed in this browser.`)
  const width = (part: number): string => `width:${percent(BigInt(part), BigInt(all))}%`
  const bar = h(
    'div',
    { class: 'track', 'aria-hidden': 'true' },
    h('span', { class: 'good', style: width(anchored) }),
    firstBroken && h('span', { class: 'bad end', style: width(all - firstBroken.index) }),
  )
  const last = rows[anchored - 1]
  const cover = last
    ? aside(
        'Anchored through ',
        h('a', { href: hrefOf(last) }, `entry ${last.seq}`),
        ` in block ${block}. ${count(all - anchored, 'entry', 'entries')} since.`,
      )
    : aside(
        reach === undefined
          ? 'Not compared with anchors, so a rewritten trail would pass.'
          : 'No anchor covers any of it.',
      )
  const body = [checked, bar, isComplete && cover, notes.map((note) => aside(shorten(note)))]
  if (firstBroken) return tile('Trail', 'bad', `Broken at entry ${firstBroken.seq}`, body)
  if (!isComplete) return tile('Trail', 'plain', 'Verifying…', body)
  if (problems.length > 0) return tile('Trail', 'bad', 'Disagrees with the chain', body)
  if (all === 0) return tile('Trail', 'wait', 'Empty', body)
  return tile('Trail', last ? 'good' : 'plain', 'Hash chain intact', body)
}

/** The three things to know first: the freeze, the policy and the trail. */
export function standing(model: Model): HTMLElement {
  return h('div', 'tiles', walletTile(model), policyTile(model), trailTile(model))
}

/** What must be seen on every view. */
export function alarms({ trail: { firstBroken }, anchoring, facts: read, link }: Model): Child {
  const problem = read?.status?.problem?.reason ?? read?.problem
  return [
    link === 'lost' && notice('wait', 'The server does not answer.', 'What is shown may be out of date.'),
    firstBroken &&
      notice(
        'bad',
        `The trail is broken at entry ${firstBroken.seq}:`,
        `${firstBroken.fault}. Nothing from there on can be relied on. `,
        h('a', { href: hrefOf(firstBroken) }, 'Show the entry'),
      ),
    anchoring.problems.map((reason) => notice('bad', 'The trail disagrees with the chain:', reason)),
    problem && notice('wait', 'Not everything could be read:', problem),
  ]
}
