import { count } from '../../orchestrator/base/text.ts'
import { type ByType, type Fields, fields, handle, items, records, text } from './values.ts'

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
  ...'held approved sending sent unknown pending unchecked warn reorged'
    .split(' ')
    .map((word) => [word, 'wait'] as const),
])

/** The tone of a status or verdict. */
export function toneOf(word: unknown): Tone {
  return TONES.get(text(word)) ?? 'plain'
}

function amounts(charges: unknown, show: ShowAmount): string {
  return records(charges)
    .map(({ token, amount }) => show(token, amount))
    .join(', ')
}

const SUMMARIES: ByType<ShowAmount, Partial<Summary> & { title: string }> = {
  decision: ({ status, summary, reason, cut }) => ({
    label: text(status),
    tone: toneOf(status),
    title: text(summary),
    note: `${cut ? '(record shortened) ' : ''}${text(reason)}`,
  }),
  authorization({ steps }, show) {
    const outflows = records(steps).flatMap(({ claim }) => items(fields(claim).outflows))
    const most = amounts(outflows, show)
    return {
      title: `Authorized ${count(items(steps).length, 'step')}`,
      note: most && `at most ${most} may leave`,
    }
  },
  attempt: ({ position, executor, nonce }) => ({
    title: `Step ${text(position)} handed to the ${text(executor)} executor`,
    note: text(nonce) && `nonce ${text(nonce)}`,
  }),
  settlement({ position, state, block, outflows, failure }, show) {
    const left = amounts(outflows, show)
    return {
      title: `Step ${text(position)} ${text(state)}${text(block) && ` in block ${text(block)}`}`,
      note: text(fields(failure).reason) || (left && `${left} left the wallet`),
    }
  },
  draw({ block, charges, undone }, show) {
    const note = `seen at block ${text(block)}`
    if (items(undone).length > 0) return { title: `A reorg undid a draw of ${amounts(undone, show)}`, note }
    const isTakerUnknown = records(charges).some(({ to }) => /^0x0{40}$/.test(text(to)))
    const how = isTakerUnknown ? 'Left the wallet outside the gate' : 'Drawn by a spender'
    return { title: `${how}: ${amounts(charges, show)}`, note }
  },
  freeze: ({ event, epoch, reason }) =>
    event === 'cleared'
      ? { title: `Freeze cleared by the owner, in epoch ${text(epoch)}`, tone: 'good' }
      : { title: 'Wallet frozen', note: text(reason), tone: 'bad' },
  policy: ({ digest }) => ({ title: 'Policy text stored', note: text(digest) }),
  registry: ({ epoch, policyVersion, block }) => ({
    title: `Registries at epoch ${text(epoch)}, policy version ${text(policyVersion)}`,
    note: `read at block ${text(block)}`,
  }),
  store: ({ wallet, chainId }) => ({
    title: `Store started for ${text(wallet)}`,
    note: `on chain ${text(chainId)}`,
  }),
  admin({ event, contract, functionName, hash, transactions }) {
    if (event === 'recovered') {
      const hashes = items(transactions).map(text)
      return {
        title: `Charged ${count(hashes.length, 'transaction')} that the store lacked`,
        note: hashes.join(', '),
      }
    }
    const what = text(contract) ? `${text(contract)}.${text(functionName)}:` : 'Calls'
    return { title: `${what} ${text(event)}`, note: text(hash) }
  },
  evidence: ({ phase, review }) => ({
    title: phase === 'after' ? 'Write policy told of the transaction' : 'Write policies consulted',
    note: records(fields(review).results)
      .map(({ policy, decision }) => `${text(policy)}: ${text(decision)}`)
      .join(', '),
  }),
  omitted: ({ since, counts }) => ({
    title: `Too many to store since ${text(since)}, so only counted`,
    note: Object.entries(fields(counts))
      .map(([kind, times]) => `${kind}: ${text(times)}`)
      .join(', '),
    tone: 'wait',
  }),
  approval({ event, approver, reason, by }) {
    if (event === 'approved') return { title: `Approved by ${text(approver)}` }
    const who = text(by) && ` with the token of ${text(by)}`
    return { title: event === 'rejected' ? `Rejected${who}` : 'Approved, and kept back', note: text(reason) }
  },
  token: ({ event, name, role }) => ({ title: `Token ${text(event)}`, note: `${text(name)}, ${text(role)}` }),
  signature: ({ event, block }) => ({ title: `Signature ${text(event)}`, note: `at block ${text(block)}` }),
  watch: ({ message, event, level }) => ({
    title: text(message),
    note: text(event),
    tone: level === 'alert' ? 'bad' : 'plain',
  }),
  reconciliation: ({ fromBlock, toBlock, status, findings }) => ({
    title: `Blocks ${text(fromBlock)} to ${text(toBlock)}: ${text(status)}`,
    note: text(records(findings)[0]?.reason),
    tone: toneOf(status),
  }),
}

/** Sums up an entry. A type that it does not know is told by its plain fields. */
export function summarize(type: string, payload: Fields, show: ShowAmount): Summary {
  const known = handle(SUMMARIES, type, payload, show)
  if (known) return { label: type, tone: 'plain', ...known }
  const { id: _, event, ...rest } = payload
  const plain = Object.entries(rest).flatMap(([name, value]) =>
    text(value) ? `${name}: ${text(value)}` : [],
  )
  return { label: type, tone: 'plain', title: text(event) || type, note: plain.join(', ') }
}
