import { count } from '../../orchestrator/base/text.ts'
import { type Fields, fields, items, records, text } from './values.ts'

/** How something should strike the reader. */
export type Tone = 'good' | 'bad' | 'wait' | 'plain'

/** An entry in one line. */
export type Summary = { label: string; tone: Tone; title: string; note?: string }

/** Writes an amount of a token. */
export type ShowAmount = (token: unknown, amount: unknown) => string

const TONES = new Map<string, Tone>([
  ...'executed signed allowed success landed clean allow pass'
    .split(' ')
    .map((word) => [word, 'good'] as const),
  ...'blocked failed partial reverted findings block refused'
    .split(' ')
    .map((word) => [word, 'bad'] as const),
  ...'held unknown pending unchecked warn reorged'.split(' ').map((word) => [word, 'wait'] as const),
])

/** The tone of a status or verdict. */
export function toneOf(word: unknown): Tone {
  return TONES.get(text(word)) ?? 'plain'
}

/** Sums up an entry. A type that it does not know is told by its plain fields. */
export function summarize(type: string, payload: Fields, show: ShowAmount): Summary {
  const get = (name: string): string => text(payload[name])
  const amounts = (charges: unknown): string =>
    records(charges)
      .map(({ token, amount }) => show(token, amount))
      .join(', ')
  const say = (title: string, note?: string, tone: Tone = 'plain'): Summary => ({
    label: type,
    tone,
    title,
    note,
  })
  switch (type) {
    case 'decision':
      return { ...say(get('summary'), get('reason'), toneOf(payload.status)), label: get('status') }
    case 'authorization': {
      const steps = records(payload.steps)
      const most = amounts(steps.flatMap(({ claim }) => items(fields(claim).outflows)))
      return say(`Authorized ${count(steps.length, 'step')}`, most && `at most ${most} may leave`)
    }
    case 'attempt':
      return say(
        `Step ${get('position')} handed to the ${get('executor')} executor`,
        get('nonce') && `nonce ${get('nonce')}`,
      )
    case 'settlement': {
      const left = amounts(payload.outflows)
      const note = text(fields(payload.failure).reason) || (left && `${left} left the wallet`)
      return say(
        `Step ${get('position')} ${get('state')}${get('block') && ` in block ${get('block')}`}`,
        note,
      )
    }
    case 'draw':
      return say(`Drawn by a spender: ${amounts(payload.charges)}`, `seen at block ${get('block')}`)
    case 'freeze':
      return payload.event === 'cleared'
        ? say(`Freeze cleared by the owner, in epoch ${get('epoch')}`, undefined, 'good')
        : say('Wallet frozen', get('reason'), 'bad')
    case 'policy':
      return say('Policy text stored', get('digest'))
    case 'registry':
      return say(
        `Registries at epoch ${get('epoch')}, policy version ${get('policyVersion')}`,
        `read at block ${get('block')}`,
      )
    case 'store':
      return say(`Store started for ${get('wallet')}`, `on chain ${get('chainId')}`)
    case 'admin':
      return say(
        get('contract')
          ? `${get('contract')}.${get('functionName')}: ${get('event')}`
          : `Calls ${get('event')}`,
        get('hash'),
      )
    case 'evidence': {
      const results = records(fields(payload.review).results).map(
        ({ policy, decision }) => `${text(policy)}: ${text(decision)}`,
      )
      return say(
        payload.phase === 'after' ? 'Write policy told of the transaction' : 'Write policies consulted',
        results.join(', '),
      )
    }
    case 'omitted': {
      const counts = Object.entries(fields(payload.counts)).map(([kind, times]) => `${kind}: ${text(times)}`)
      return say(`Too many to store since ${get('since')}, so only counted`, counts.join(', '), 'wait')
    }
    case 'signature':
      return say(`Signature ${get('event')}`, `at block ${get('block')}`)
    case 'watch':
      return say(get('message'), get('event'), payload.level === 'alert' ? 'bad' : 'plain')
    case 'reconciliation':
      return say(
        `Blocks ${get('fromBlock')} to ${get('toBlock')}: ${get('status')}`,
        text(records(payload.findings)[0]?.reason),
        toneOf(payload.status),
      )
    default: {
      const plain = Object.keys(payload).filter((name) => name !== 'id' && name !== 'event' && get(name))
      return say(get('event') || type, plain.map((name) => `${name}: ${get(name)}`).join(', '))
    }
  }
}
