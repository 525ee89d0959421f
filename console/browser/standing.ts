import { count } from '../../orchestrator/base/text.ts'
import { type Child, h } from './dom.ts'
import { hrefOf } from './listing.ts'
import { type Model, staleness } from './model.ts'
import { aside, code, facts, prose, unproven } from './parts.ts'
import { payloadOf } from './row.ts'
import type { Tone } from './summary.ts'
import { clock, percent, shorten, text } from './values.ts'

function tile(title: string, tone: Tone, verdict: string, ...children: Child[]): HTMLElement {
  return h('section', `card tile ${tone}`, h('h2', {}, title), h('p', 'verdict', verdict), children)
}

/** A tile of the chain's facts. It is green only while they are fresh from a server. */
function factTile(
  model: Model,
  title: string,
  tone: Tone,
  verdict: string,
  ...children: Child[]
): HTMLElement {
  const stale = staleness(model)
  if (!stale || tone === 'bad')
    return tile(title, model.isExport && tone === 'good' ? 'plain' : tone, verdict, unproven(model), children)
  const when = clock(Date.parse(model.facts?.readAt ?? ''))
  return tile(title, 'wait', 'Not known', aside(`Last seen at ${when} UTC: ${verdict.toLowerCase()}.`))
}

/** Whether the wallet is frozen. The trail tells of a freeze before the chain is read again. */
export function isFrozen({ facts: read, trail, isComplete }: Model): boolean {
  return (
    read?.status?.freeze !== undefined || (isComplete && !read?.file && trail.actions.frozenBy !== undefined)
  )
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
  if (isFrozen(model)) {
    const told = payloadOf(model.trail.actions.frozenBy)
    const {
      reason,
      hint,
      code: cause,
    } = status?.freeze ?? {
      ...told,
      reason: `the wallet is frozen: ${text(told.reason)}`,
      hint: '',
      code: told.code,
    }
    return factTile(
      model,
      'Wallet',
      'bad',
      'Frozen',
      h('p', {}, reason),
      hint && aside(prose(hint)),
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
  return factTile(
    model,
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
  if (!digest)
    return factTile(model, 'Policy', 'bad', 'None anchored', aside('Every action is refused.'), digests)
  if (isDraftInForce)
    return factTile(
      model,
      'Policy',
      'good',
      'Matches the chain',
      aside(`Version ${version} is in force.`),
      digests,
    )
  return factTile(
    model,
    'Policy',
    'wait',
    'Draft differs',
    aside(`Version ${version} binds, and the files on disk do not.`),
    digests,
  )
}

function trailTile(model: Model): HTMLElement {
  const { trail, isComplete, isExport, anchoring, cut } = model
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
        ` in block ${block}${isExport ? ", by the exporter's word" : ''}. ${count(all - anchored, 'entry', 'entries')} since.`,
      )
    : aside(
        reach === undefined
          ? 'Not compared with anchors, so a trail that was cut short or rewritten would pass.'
          : 'No anchor covers any of it.',
      )
  const body = [checked, bar, isComplete && cover, notes.map((note) => aside(shorten(note)))]
  if (firstBroken) return tile('Trail', 'bad', `Broken at entry ${firstBroken.index}`, body)
  if (!isComplete) return tile('Trail', 'plain', 'Verifying…', body)
  if (cut) return tile('Trail', 'bad', 'Cut short', body)
  if (problems.length > 0) return tile('Trail', 'bad', 'Disagrees with the chain', body)
  if (all === 0) return tile('Trail', 'wait', 'Empty', body)
  return tile('Trail', last && !isExport && !staleness(model) ? 'good' : 'plain', 'Hash chain intact', body)
}

/** The three things to know first: the freeze, the policy and the trail. */
export function standing(model: Model): HTMLElement {
  return h('div', 'tiles', walletTile(model), policyTile(model), trailTile(model))
}
