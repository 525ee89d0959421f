import { type Address, getAddress, type Hex, zeroAddress } from 'viem'
import type { Act } from '../../accounts/index.ts'
import { addTo, max } from '../../base/index.ts'
import type { Delegation } from '../../chain/index.ts'
import { NATIVE, type Names, nameOf } from '../../model/index.ts'
import {
  type Amounts,
  addBreach,
  addUnchecked,
  amountOf,
  type Books,
  HISTORY_GONE,
  isGone,
  type OpenStep,
  tally,
} from './books.ts'
import { findBreaks } from './bounds.ts'
import type { Examined } from './examine.ts'
import { withRecipients } from './recipients.ts'
import { callDigest } from './trail-reader.ts'

/** How many landed calls are remembered. A repeat of an older one is classed as unauthorized. */
const RECENT_CALLS = 200

/** An authorization or a signature, and the transaction that agrees with it. */
export type Matched = {
  id: string
  step?: number
  hash: Hex
  block: bigint
  outcome: 'success' | 'reverted' | 'cancelled'
  isAnchor?: boolean
}

/** Something that happened outside the gate and is no bypass of it. */
export type Notice = { block: bigint; hash?: Hex } & (
  | { kind: 'draw'; token: Address; amount: bigint; spender?: Address }
  | { kind: 'delegation'; delegate: Address; nonce: number }
)

/** One pass over some blocks: the books that it writes in, and what it need not keep there. */
export type Pass = { books: Books; names: Names; matched: Matched[]; notices: Notice[] }

type Pair = { act: Act; step: OpenStep | undefined }

/** A signed transaction is known by its hash. A remote executor's is known only by its call. */
function findStep({ steps, recent }: Books, taken: Set<OpenStep>, act: Act, block: bigint) {
  const free = steps.filter((step) => !step.landed && !taken.has(step))
  const signed = free.find(({ attempts }) => attempts.some(({ hash }) => hash === act.hash))
  if (signed || !act.call) return signed
  const call = callDigest(act.call)
  const alike = free.filter(
    (step) => step.block < block && step.calls.includes(call) && step.attempts.some(({ hash }) => !hash),
  )
  const hashOf = ({ settled, reported }: OpenStep) => settled?.hash ?? reported?.hash
  const named = alike.find((step) => hashOf(step) === act.hash)
  // A stranger can replay a used signature, which reverts.
  if (named || (act.route === 'sponsored' && !act.succeeded)) return named
  const live = alike.filter(({ settled }) => settled?.state !== 'dropped')
  const lastLanded = recent.findLast((one) => one.call === call)?.block ?? 0n
  return live.find((step) => !hashOf(step)) ?? live[0] ?? alike.find((step) => step.block >= lastLanded)
}

/** Puts the balance changes that no event or trace showed down to the block's acts. What no act can have caused stays in `untold`. */
function shareUntold({ names }: Pass, pairs: Pair[], untold: Map<Address, bigint>): void {
  const able = pairs.filter(({ act }) => act.succeeded && act.wallet === names.wallet)
  for (const token of untold.keys()) {
    const give = ({ act }: Pair, amount: bigint): void => {
      addTo(act.changes, token, amount)
      addTo(untold, token, -amount)
    }
    const concerns = ({ act, step }: Pair): boolean =>
      act.changes.has(token) || step?.bounds.changes.some((bound) => bound.token === token) === true
    if (token === NATIVE) {
      const blind = able.findLast((pair) => !pair.act.seesEther && concerns(pair))
      if (blind && (untold.get(token) ?? 0n) > 0n) give(blind, untold.get(token) ?? 0n)
      continue
    }
    for (const pair of able) {
      const foreseen = amountOf(pair.step?.bounds.unlogged ?? [], token)
      if (foreseen !== 0n) give(pair, -foreseen)
    }
    const rest = untold.get(token) ?? 0n
    const isLoss = -rest > (names.tokens.get(token)?.tolerance ?? 0n)
    const cause = able.findLast(concerns) ?? able.findLast(({ act }) => isLoss && act.call?.data !== '0x')
    if (cause && rest !== 0n) give(cause, rest)
  }
}

function lossesOf(names: Names, { act, step }: Pair): Amounts {
  const isReal = (token: Address): boolean =>
    names.tokens.has(token) || amountOf(step?.bounds.outflows ?? [], token) > 0n
  return [...act.changes].flatMap(([token, change]) =>
    change < 0n && isReal(token) && !names.tokens.get(token)?.debtOf ? [{ token, amount: -change }] : [],
  )
}

function recordLanding({ books, names }: Pass, act: Act, step: OpenStep, { number, untold }: Examined): void {
  const { id, position, bounds } = step
  const cancels = step.attempts.some(({ hash, cancels }) => cancels && hash === act.hash)
  const outcome = cancels ? 'cancelled' : act.succeeded ? 'success' : 'reverted'
  const call = act.call && callDigest(act.call)
  if (call)
    books.recent = [...books.recent.slice(1 - RECENT_CALLS), { call, id, step: position, block: number }]
  if (!act.hasReceipt) {
    // It was authorized, and nothing shows what it did, so it is neither a match nor a finding.
    books.steps = books.steps.filter((other) => other !== step)
    return
  }
  const unknown: Address[] = []
  if (outcome === 'success' && !untold) {
    for (const { token, amount } of bounds.unlogged) addTo(act.changes, token, -amount)
    const ether = bounds.changes.find(({ token }) => token === NATIVE)
    if (!act.seesEther && ether && ether.least > (act.changes.get(NATIVE) ?? 0n)) {
      unknown.push(NATIVE)
      const reason = 'the node has neither a trace nor the state to show the ether that a call was to return'
      addUnchecked(books, { fromBlock: number, toBlock: number, reason })
    }
  }
  const breaks =
    outcome === 'success' ? findBreaks({ ...names, wallet: act.wallet }, bounds, act, unknown) : []
  if (!cancels && !(call && step.calls.includes(call)))
    breaks.push('it makes another call than was authorized')
  const losses = lossesOf(names, { act, step })
  step.landed = { hash: act.hash, block: number, outcome, losses, isAsAuthorized: breaks.length === 0 }
  tally(books, bounds.outflows, 'authorized')
  tally(books, losses, 'actual')
  if (breaks.length === 0) return
  const where = { id, step: position, hash: act.hash, block: number }
  books.findings.push({ class: 'another-effect', ...where, reason: breaks.join('; '), losses })
}

const ROUTES = {
  direct: 'a transaction of the wallet',
  sponsored: 'a sponsored transaction',
  delegated: "a call by the wallet's delegate",
}

function recordStray({ books, names }: Pass, act: Act, block: bigint): void {
  if (act.route === 'sponsored' && !act.succeeded) return
  const call = act.call && callDigest(act.call)
  const original = books.recent.findLast((one) => one.call === call)
  const what = `${ROUTES[act.route]}${act.call ? ` to ${nameOf(names, act.call.to)}` : ''}${act.succeeded ? '' : ', which reverted,'}`
  const facts = { hash: act.hash, block, losses: lossesOf(names, { act, step: undefined }) }
  const sent = act.transfers.filter(
    ({ asset, from }) => from === act.wallet && amountOf(facts.losses, asset.address) > 0n,
  )
  if (!original) {
    const reason = withRecipients(names, `${what} has no authorization`, sent)
    addBreach(books, { class: 'unauthorized', ...facts, reason })
    return
  }
  const repeat = `${what} repeats decision ${original.id}, which had landed in block ${original.block}`
  const reason = withRecipients(names, repeat, sent)
  addBreach(books, { class: 'duplicate', id: original.id, step: original.step, ...facts, reason })
}

/** Matches a block's acts to authorizations, one each, and judges their effects. */
export function classifyActs(pass: Pass, examined: Examined): void {
  // A node drops the oldest first, and may then leave the earlier blocks' logs out in silence.
  if (examined.acts.some(({ hasReceipt }) => !hasReceipt))
    addUnchecked(pass.books, {
      fromBlock: pass.books.block + 1n,
      toBlock: examined.number,
      reason: HISTORY_GONE,
    })
  const taken = new Set<OpenStep>()
  const pairs = examined.acts.map((act): Pair => {
    const step = findStep(pass.books, taken, act, examined.number)
    if (step) taken.add(step)
    return { act, step }
  })
  if (examined.untold) shareUntold(pass, pairs, examined.untold)
  for (const { act, step } of pairs) {
    if (step) recordLanding(pass, act, step, examined)
    else recordStray(pass, act, examined.number)
  }
}

/** Judges each change of signing authority by the set that was affirmed when it was made. */
export function classifyDelegations({ books, notices }: Pass, found: Delegation[], block: bigint): void {
  for (const { hash, delegate, nonce } of found) {
    if (books.authorities.includes(delegate)) {
      const isPartOfStep = books.steps.some(({ landed }) => landed?.hash === hash)
      if (!isPartOfStep) notices.push({ kind: 'delegation', block, hash, delegate, nonce })
      continue
    }
    const did = delegate === zeroAddress ? 'removed its delegate' : `delegated to ${getAddress(delegate)}`
    const reason = `with nonce ${nonce} the wallet ${did}, which the owner had not affirmed`
    addBreach(books, { class: 'unauthorized', hash, block, reason, losses: [], delegate })
  }
}

/** Closes the steps that have landed and settled, checking what the ledger and the executor said of each. */
export function closeSteps({ books, matched }: Pass): void {
  books.steps = books.steps.filter(({ id, position, landed, settled, reported, isAnchor }) => {
    if (!settled) return true
    if (!landed) return settled.block === undefined || !isGone(books, settled.block)
    const { hash, block, outcome, losses } = landed
    const counted = settled.state === 'dropped' ? [] : settled.outflows
    const beyond = losses.map(({ token, amount }) => ({
      token,
      amount: max(0n, amount - amountOf(counted, token)),
    }))
    tally(books, beyond, 'unplanned')
    const succeeded = outcome === 'success'
    const liar =
      (settled.state === 'landed') !== succeeded
        ? 'the ledger'
        : reported?.status === (succeeded ? 'failed' : 'completed') && 'the executor'
    const where = { id, step: position, hash, block }
    if (liar)
      books.findings.push({
        class: succeeded ? 'falsely-reported-failed' : 'falsely-reported-completed',
        ...where,
        reason: `${liar} reported ${succeeded ? 'a failure, and it succeeded' : `a success, and it was ${outcome}`} on chain`,
        losses,
      })
    else if (landed.isAsAuthorized) matched.push({ ...where, outcome, ...(isAnchor && { isAnchor }) })
    return false
  })
}
