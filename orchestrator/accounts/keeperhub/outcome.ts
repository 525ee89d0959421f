import type { Hex } from 'viem'
import { readTransaction, type Transaction } from '../../chain/index.ts'
import type { Journal, Progress } from '../executor.ts'
import { failedUnsigned, memoOf } from './memo.ts'
import { readActivity } from './nonces.ts'
import {
  type ChainView,
  carries,
  isForWallet,
  isNonceUnaccounted,
  type Landing,
  proveLanding,
  usableUntil,
} from './proof.ts'
import type { Timing } from './timing.ts'
import type { Tracked } from './tracker.ts'

/** All that goes into the verdict on one attempt. */
export type Case = { view: ChainView; timing: Timing; journal: Journal; tracked: Tracked; twins(): Tracked[] }

/** Where an attempt stands: by the chain first, and by KeeperHub's report only as a pointer into it. */
export async function judge(inquiry: Case): Promise<Progress> {
  const { view, timing, tracked, twins } = inquiry
  const { order, memo } = tracked
  if (memo.sends === 0) return judgeUnsent(inquiry)

  const hash = memo.report?.hash
  const reported = hash && (await readTransaction(view.rpc, hash))
  const isCarried = reported && carries(reported, order, view.station)
  const landing = isCarried ? await proveLanding(view, order, reported) : undefined
  const settled = landing?.receipt.status === 'success' && (await takeLanding(inquiry, landing))
  if (settled) return settled
  const violation = await findViolation(inquiry, isCarried ? undefined : reported)
  if (violation) return violation

  const isRecent = Date.now() < Math.max(memo.sentAt, tracked.answeredAt) + timing.quietMs
  if (isRecent && !memo.isFinal && !landing) return waiting(inquiry)
  if (twins().some(({ isSending }) => isSending)) {
    return waiting(inquiry, 'an identical action is being sent, and its transaction would look the same')
  }
  const { transactions: seen, head } = await tracked.search()
  const transactions = seen.filter((found) => carries(found, order, view.station))
  const taken = transactions.length > 0 ? await reportedHashes(inquiry) : []
  const unreported = transactions.filter((found) => found.hash !== hash && !taken.includes(found.hash))
  const proven = await Promise.all(unreported.map((found) => proveLanding(view, order, found)))
  const landings = [landing, ...proven].filter((found) => found !== undefined)
  // When KeeperHub sends twice, it reports the copy, which may have reverted because the first succeeded.
  const successes = landings.filter(({ receipt }) => receipt.status === 'success')
  for (const found of successes) {
    const landed = await takeLanding(inquiry, found)
    if (landed) return landed
  }
  if (!head) return waiting(inquiry, 'the chain is still being searched')
  for (const found of landings.filter((one) => isConclusive(one, inquiry))) {
    const until = await usableUntil(view, order, found, head)
    if (until) {
      const ends = `${new Date(until * 1000).toISOString()} or the wallet's next sponsored call`
      return waiting(
        inquiry,
        `${found.receipt.hash} reverted, but anyone can submit its signature again until ${ends}`,
      )
    }
    if (await isNonceUnaccounted(view, order, found, seen, head.number)) {
      const reason = `${found.receipt.hash} reverted, but its nonce was then used around the station, so the call may have been made`
      return { ...waiting(inquiry, reason), absentSince: memo.sentAt }
    }
    const landed = await takeLanding(inquiry, found)
    if (landed) return landed
  }
  return judgeAbsent(inquiry, head.number, isCarried === true && reported?.blockNumber === null)
}

/** The transactions that KeeperHub has named for open attempts. The store knows those of other processes. */
async function reportedHashes({ journal, twins }: Case): Promise<(Hex | undefined)[]> {
  const stored = (await journal.openAttempts()).map(memoOf)
  return [...stored, ...twins().map(({ memo }) => memo)].map(({ report }) => report?.hash)
}

/** A revert releases the budget, so it counts only if no other transaction is reported or being sent. */
function isConclusive({ receipt }: Landing, { tracked }: Case): boolean {
  const { report } = tracked.memo
  if (receipt.status !== 'reverted') return false
  if (report?.hash) return report.hash === receipt.hash
  return !tracked.isSending && (report === undefined || report.status === 'failed')
}

/** Takes a transaction as this attempt's landing, unless another step or an identical attempt has taken it. */
async function takeLanding(
  { journal, tracked, twins }: Case,
  { wrapper, ...landing }: Landing,
): Promise<Progress | undefined> {
  const { hash } = landing.receipt
  if ((await journal.isTaken(hash)) || twins().some((twin) => twin.takenHash === hash)) return undefined
  tracked.takenHash = hash
  return { state: 'landed', attempt: tracked.attempt, ...landing, sponsored: wrapper !== undefined }
}

/** `other` is the reported transaction, if it does not carry the order. */
async function findViolation(inquiry: Case, other: Transaction | undefined): Promise<Progress | undefined> {
  const { order, memo } = inquiry.tracked
  const hash = memo.report?.hash
  const caller = memo.report?.caller ?? order.from
  if (caller !== order.from) {
    const reason = `KeeperHub made the call from ${caller}, not from the wallet; routing through a Safe is not supported`
    return { state: 'violated', code: 'FOREIGN_CALLER', reason, hash }
  }
  const isSince = other?.blockNumber != null && other.blockNumber > order.block
  if (!isSince || !isForWallet(other, order.from, inquiry.view.station)) return undefined
  if (await inquiry.journal.isTaken(other.hash)) return undefined
  const reason = `KeeperHub sent ${other.hash} for this action, which makes another call; routing through a Safe is not supported`
  return { state: 'violated', code: 'OTHER_CALL', reason, hash }
}

/** KeeperHub has turned away every send so far, if there was one. */
function judgeUnsent({ timing, tracked }: Case): Progress {
  const { memo, attempt, isSending } = tracked
  if (memo.rejection) return { state: 'dead', ...memo.rejection }
  if (Date.now() >= attempt.createdAt + timing.keyLifeMs) {
    return { state: 'dead', code: 'EXPIRED', reason: 'KeeperHub did not take the request within a day' }
  }
  const reason = memo.notBefore === undefined ? 'not sent yet' : "waiting for KeeperHub's rate limit"
  const resend = !isSending && Date.now() >= (memo.notBefore ?? 0)
  return { state: 'pending', resend, reason, isUnsent: !isSending }
}

/** KeeperHub may have acted, and the chain up to `searched` holds no such transaction. `isPooled` if the reported one waits. */
async function judgeAbsent(inquiry: Case, searched: bigint, isPooled: boolean): Promise<Progress> {
  const { view, timing, tracked } = inquiry
  const { order, attempt, memo } = tracked
  if (failedUnsigned(memo)) {
    return { state: 'dead', code: 'KEEPERHUB_REFUSED', reason: `KeeperHub refused: ${memo.report?.error}` }
  }
  if (isPooled || tracked.isSending || Date.now() < (memo.notBefore ?? 0)) return waiting(inquiry)
  // Not `latest`: on a fast chain the transaction may have landed since the search.
  const [sealed, queued] = await Promise.all([
    readActivity(view.rpc, order.from, searched),
    readActivity(view.rpc, order.from, 'pending'),
  ])
  if (sealed !== queued) return waiting(inquiry, 'a transaction of the wallet is waiting for a block')
  const absent = { ...waiting(inquiry), absentSince: memo.sentAt }
  if (memo.isSpent) return absent
  if (Date.now() < attempt.createdAt + timing.keyLifeMs) return { ...absent, resend: true }
  return { ...absent, reason: 'KeeperHub never answered, and the idempotency key is too old to send again' }
}

function waiting({ tracked }: Case, reason = describe(tracked)): Progress & { state: 'pending' } {
  return { state: 'pending', resend: false, hash: tracked.memo.report?.hash, reason }
}

function describe({ memo: { report, rejection, isSpent }, isSending }: Tracked): string {
  if (report) {
    const error = report.error ? ` (${report.error})` : ''
    return `KeeperHub reports "${report.status}"${error}, and the chain shows no transaction for it yet`
  }
  if (isSpent) return 'KeeperHub took the idempotency key and named no execution'
  if (isSending) return 'KeeperHub is still working on it'
  return `an earlier send has no known outcome${rejection ? `; since then ${rejection.reason}` : ''}`
}
