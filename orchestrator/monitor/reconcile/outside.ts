import type { Address } from 'viem'
import { addTo, min } from '../../base/index.ts'
import { describeGrant } from '../../effects/index.ts'
import { type Grant, isPermit2Transfer, NATIVE, nameOf, PERMIT2, wordAt } from '../../model/index.ts'
import {
  AUTHORIZATION_USED,
  type EventLog,
  GRANT_TOPICS,
  grantIn,
  signedTransferNonce,
  submitsPermit,
  type Transfer,
  transfersIn,
} from '../../protocols/index.ts'
import { followAnnouncements } from './announced.ts'
import { type Amounts, addBreach, addUnchecked, type Books, tally } from './books.ts'
import type { Pass } from './classify.ts'
import type { Examined, Foreign } from './examine.ts'
import { withRecipients } from './recipients.ts'

// What others did with the wallet's signatures and allowances.

type Use = Books['uses'][number]

/** One stranger's transaction. Each transfer out of the wallet leaves `transfers` once it is explained. */
type Case = { pass: Pass; examined: Examined; foreign: Foreign; transfers: Transfer[] }

const asLosses = (transfers: Transfer[]): Amounts =>
  transfers.map(({ asset, amount }) => ({ token: asset.address, amount }))

/** Removes and gives the first item that passes a test. */
function take<T>(items: T[], test: (item: T) => boolean): T | undefined {
  const index = items.findIndex(test)
  return index < 0 ? undefined : items.splice(index, 1)[0]
}

function recordUse({ pass, examined, foreign }: Case, use: Use, moved: Transfer[]): void {
  pass.matched.push({ id: use.id, hash: foreign.hash, block: examined.number, outcome: 'success' })
  if (use.kind === 'permit' && examined.drawable) addTo(examined.drawable, use.token, use.amount)
  if (use.kind === 'permit' || use.kind === 'permit2-allowance') return
  tally(pass.books, [use], 'authorized')
  tally(pass.books, asLosses(moved), 'actual')
}

function recordForgery({ pass, examined, foreign }: Case, what: string, moved: Transfer[] = []): void {
  const reason = withRecipients(pass.names, what, moved)
  const where = { hash: foreign.hash, block: examined.number }
  addBreach(pass.books, { class: 'unauthorized', ...where, reason, losses: asLosses(moved) })
}

function recordDoubt({ books }: Pass, { number }: Examined, reason: string): void {
  addUnchecked(books, { fromBlock: number, toBlock: number, reason })
}

function matchPayments(inquiry: Case): void {
  const { pass, foreign, transfers } = inquiry
  const unsigned = foreign.logs.filter(({ address: token, topics }) => {
    if (topics[0] !== AUTHORIZATION_USED || !topics[2]) return false
    const nonce = BigInt(topics[2])
    const use = take(
      pass.books.uses,
      (one) => one.kind === 'payment' && !one.permit2 && one.token === token && one.nonce === nonce,
    )
    if (!use) return true
    const paid = take(
      transfers,
      (one) => one.asset.address === token && one.to === use.party && one.amount <= use.amount,
    )
    if (paid || use.amount === 0n) recordUse(inquiry, use, paid ? [paid] : [])
    return !paid && use.amount > 0n
  })
  for (const { address: token } of unsigned) {
    const paid = take(transfers, ({ asset }) => asset.address === token)
    const reason = `an ERC-3009 payment of ${nameOf(pass.names, token)} was made that the gate never signed`
    recordForgery(inquiry, reason, paid ? [paid] : [])
  }
}

/** Whether a transfer through Permit2 is one that a signature allows. Only a payment names its recipient. */
function isWithin(use: Use, { asset, to, amount }: Transfer): boolean {
  return asset.address === use.token && amount <= use.amount && (use.kind !== 'payment' || to === use.party)
}

function matchPermit2Transfers(inquiry: Case): void {
  const { pass, foreign, transfers } = inquiry
  for (const frame of foreign.frames) {
    const nonce = signedTransferNonce(frame, pass.names.wallet)
    if (nonce === undefined) continue
    const signed = pass.books.uses.filter((use) => isPermit2Transfer(use) && use.nonce === nonce)
    pass.books.uses = pass.books.uses.filter((use) => !signed.includes(use))
    for (const use of signed) {
      const moved = take(transfers, (transfer) => isWithin(use, transfer))
      recordUse(inquiry, use, moved ? [moved] : [])
    }
    // A transfer of the same token that is still unexplained was more than the gate's signature allowed.
    const isExceeded = transfers.some(({ asset }) => signed.some(({ token }) => token === asset.address))
    if (
      signed.length === 0 ||
      (isExceeded && foreign.frames.filter((one) => one.to === PERMIT2).length === 1)
    )
      recordForgery(inquiry, 'a Permit2 transfer was made that the gate never signed', transfers.splice(0))
  }
}

/** With no trace, a transfer through another contract is put down to a signature whose nonce is spent. */
function matchUntracedTransfers(inquiry: Case): void {
  const { pass, foreign, transfers } = inquiry
  if (foreign.isTraced || foreign.frames[0]?.to === PERMIT2) return
  for (const use of pass.books.uses.filter((one) => isPermit2Transfer(one) && one.isSpent)) {
    const moved = take(transfers, (transfer) => isWithin(use, transfer))
    if (moved && take(pass.books.uses, (one) => one === use)) recordUse(inquiry, use, [moved])
  }
}

/** Takes the signature that an `Approval` or `Permit` event uses up, if the gate issued one. */
function takeGrantUse({ books, names }: Pass, { permits }: Examined, log: EventLog): Use | undefined {
  const grant = grantIn(log, names.wallet)?.grant
  const isPermit2 = log.topics[0] === GRANT_TOPICS.permit2Permit
  if (!grant || !(isPermit2 || log.topics[0] === GRANT_TOPICS.approval)) return undefined
  const digits = log.data.slice(2)
  const used = permits?.get(grant.token)
  const use = take(books.uses, ({ kind, token, party, amount, nonce }) => {
    if (token !== grant.token || party !== grant.spender || amount < wordAt(digits, 0)) return false
    if (isPermit2) return kind === 'permit2-allowance' && nonce === wordAt(digits, 2)
    return kind === 'permit' && (used ? nonce === used[0] && nonce < used[1] : amount === wordAt(digits, 0))
  })
  if (use && used && !isPermit2) used[0]++
  return use
}

function matchGrants(inquiry: Case): void {
  const { pass, examined, foreign, transfers } = inquiry
  const { books, names } = pass
  const signed: EventLog[] = []
  const strays = foreign.logs.filter((log) => {
    const use = takeGrantUse(pass, examined, log)
    if (use) recordUse(inquiry, use, [])
    if (use) signed.push(log)
    return !use
  })
  followAnnouncements(books, names.wallet, signed, [])
  const raised = followAnnouncements(books, names.wallet, strays, transfers)
  for (const log of strays) {
    const { grant, stands } = grantIn(log, names.wallet) ?? {}
    if (!grant || !stands) continue
    const used = examined.permits?.get(grant.token)
    // A debt token announces what is left of a delegation at each loan. Only a signature moves its nonce.
    if (grant.via === 'delegation' && !(used && used[0] < used[1])) continue
    const isSigned = signed.some((one) => one.address === log.address && one.topics[2] === log.topics[2])
    const isPermit =
      (log.topics[0] === GRANT_TOPICS.approval || grant.via === 'delegation') &&
      (used
        ? used[0] < used[1]
        : !isSigned && foreign.frames.some((frame) => submitsPermit(frame, names.wallet, grant)))
    if (isPermit && used) used[0]++
    const isDrawn = foreign.logs.flatMap(transfersIn).some(({ asset }) => asset.address === log.address)
    const isRuledOut = used !== undefined && (!examined.isOpaque || foreign.isTraced)
    const what = describeGrant(names, grant)
    if (isPermit || log.address === PERMIT2 || !(isDrawn || isRuledOut))
      recordForgery(inquiry, `${what} was set by no signature of the gate's`)
    else if (!isRuledOut && raised.has(grant.token))
      recordDoubt(pass, examined, `${what} was set, and the node cannot show by whose signature`)
  }
}

/** Who told a token, or Permit2, to move the wallet's tokens. */
function findSpender({ pass, foreign }: Case, token: Address): Address | undefined {
  const callerOf = (target: Address) =>
    foreign.frames.find(({ to, input }) => to === target && input.includes(pass.names.wallet.slice(2)))?.from
  const caller = callerOf(token)
  return caller === PERMIT2 || !caller ? callerOf(PERMIT2) : caller
}

function recordDraw(
  { books, notices }: Pass,
  draw: Omit<Extract<Pass['notices'][0], { kind: 'draw' }>, 'kind'>,
) {
  notices.push({ kind: 'draw', ...draw })
  tally(books, [draw], 'actual', 'drawn', 'unplanned')
}

/** The transfers out of the wallet, each cut to what its balance really lost. */
function realTransfers({ names }: Pass, { untold }: Examined, { logs }: Foreign): Transfer[] {
  return logs
    .flatMap(transfersIn)
    .filter(
      ({ from, to, asset }) =>
        from === names.wallet && to !== names.wallet && !names.tokens.get(asset.address)?.debtOf,
    )
    .map((transfer) => {
      const surplus = untold?.get(transfer.asset.address) ?? 0n
      const unreal = surplus > 0n ? min(surplus, transfer.amount) : 0n
      if (untold) addTo(untold, transfer.asset.address, -unreal)
      return { ...transfer, amount: transfer.amount - unreal }
    })
    .filter(({ amount }) => amount > 0n)
}

/** The wallet's own transaction can carry a permit too. */
function matchCarriedGrants(pass: Pass, examined: Examined): void {
  for (const { hash, logs } of examined.acts) {
    for (const log of logs) {
      const use = takeGrantUse(pass, examined, log)
      if (use) pass.matched.push({ id: use.id, hash, block: examined.number, outcome: 'success' })
    }
  }
}

/** Takes a loss out of what spenders can have drawn in the block, if that covers it. */
function takeDrawable({ drawable }: Examined, token: Address, amount: bigint): boolean {
  if (!drawable || amount > (drawable.get(token) ?? 0n)) return false
  addTo(drawable, token, -amount)
  return true
}

function doubtDraw(pass: Pass, examined: Examined, token: Address): void {
  const reason = `the node cannot show whether a spender or the delegate took ${nameOf(pass.names, token)}`
  recordDoubt(pass, examined, reason)
}

function classifyTransfer(inquiry: Case, transfer: Transfer, grants: readonly Grant[]): void {
  const { pass, examined, foreign } = inquiry
  const [token, { amount }] = [transfer.asset.address, transfer]
  // With no trace, a delegate's transfer looks like a draw, and only the allowances can tell.
  if (examined.isOpaque && !foreign.isTraced) {
    const mayBeDrawn = examined.drawable
      ? takeDrawable(examined, token, amount)
      : grants.some((grant) => grant.token === token)
    if (!mayBeDrawn || foreign.frames[0]?.to === pass.names.wallet) {
      recordForgery(inquiry, `${nameOf(pass.names, token)} left by no known allowance`, [transfer])
      return
    }
    if (!examined.drawable) doubtDraw(pass, examined, token)
  }
  const spender = findSpender(inquiry, token)
  recordDraw(pass, { block: examined.number, hash: foreign.hash, token, amount, spender })
}

/** Classes all that left the wallet, or was granted, in a block by no act of its own. */
export function classifyOutside(pass: Pass, examined: Examined, grants: readonly Grant[]): void {
  const { number: block, isDelegated, isOpaque, untold } = examined
  matchCarriedGrants(pass, examined)
  const ownLogs = examined.acts
    .flatMap(({ logs }) => logs)
    .filter(({ address }) => pass.names.tokens.has(address) || grants.some(({ token }) => token === address))
  followAnnouncements(pass.books, pass.names.wallet, ownLogs, [])
  for (const foreign of examined.foreign) {
    const inquiry = { pass, examined, foreign, transfers: realTransfers(pass, examined, foreign) }
    matchPayments(inquiry)
    matchPermit2Transfers(inquiry)
    matchUntracedTransfers(inquiry)
    matchGrants(inquiry)
    for (const transfer of inquiry.transfers) classifyTransfer(inquiry, transfer, grants)
  }
  for (const [token, change] of untold ?? []) {
    const { tolerance = 0n, debtOf } = pass.names.tokens.get(token) ?? {}
    if (-change <= tolerance || debtOf) continue
    if (token !== NATIVE) {
      if (isOpaque && !takeDrawable(examined, token, -change)) doubtDraw(pass, examined, token)
      recordDraw(pass, { block, token, amount: -change })
    } else if (isDelegated) {
      const reason = 'ether left the delegated wallet by no transaction that the node can show'
      addBreach(pass.books, { class: 'unauthorized', block, reason, losses: [{ token, amount: -change }] })
    }
  }
}
