import type { Address } from 'viem'
import { countOwnersActs } from '../../accounts/index.ts'
import { ahead, max, min } from '../../base/index.ts'
import {
  blocksIn,
  keepsReceipts,
  type LogPage,
  pagesOf,
  REORG_SECONDS,
  readLogs,
  readPermitCounts,
  scanLogs,
  unlessPruned,
  viewAt,
} from '../../chain/index.ts'
import {
  acceptedBlockOf,
  ownsPermits,
  readWalletState,
  recordSearch,
  type Search,
} from '../../ledger/index.ts'
import { PERMIT2 } from '../../model/index.ts'
import { grantEvents } from '../../protocols/index.ts'
import { isStoreBehind } from '../wallet/index.ts'
import { type Job, searchFor, TASK } from './search.ts'
import { MAX_PAST_CALLS, pastUnknown } from './wallet-past.ts'

// An allowance rises only by the wallet's transaction, signature or delegate. So where its nonces and its tokens'
// counts of permits are all the gate's own, the ledger knows every grant, and the logs may go unread.

/** The blocks of this much time are read a second time, in case a reorg replaced them. */
const OVERLAP_SECONDS = 6

type Permits = Record<Address, number>

/** Brings the search from where it last stopped to the head, as far as the job allows. */
export async function scanRecent(job: Job): Promise<Search> {
  const { gate, head, mostPages } = job
  const { rpc, ledger } = gate
  const { isNew, accepted, ...found } = await ledger.read(async (db) => ({
    ...(await searchFor(db, job)),
    accepted: acceptedBlockOf(await readWalletState(db)),
  }))
  let search: Search = found
  const { contracts } = search
  if (!isNew && (search.to >= head.number || (mostPages === 0 && search.to >= accepted))) return search
  const tokens = contracts.filter((address) => address !== PERMIT2)
  const permits = ahead(readCounts(job, tokens))
  const overlap = search.to < head.number && !search.isMidway ? await blocksIn(rpc, OVERLAP_SECONDS) : 0n
  const fromBlock = max(gate.settings.scanFromBlock ?? 0n, search.to + 1n - overlap)
  const rest = { fromBlock, toBlock: head.number }
  const events = grantEvents(job.names, contracts)
  const logs = await unlessPruned(readLogs(rpc, { ...events, ...rest }, mostPages))
  const isOld = search.to < head.number && head.number - fromBlock > (await blocksIn(rpc, REORG_SECONDS))
  const unexplained = logs && !isOld ? search.to : await lastUnexplained(job, search, accepted, await permits)
  if (isOld && unexplained > search.to && !(await keepsReceipts(rpc, fromBlock)))
    throw pastUnknown(
      'its key may have been used outside the gate, in blocks whose logs the node has dropped',
    )
  const toBlock = logs ? search.to : unexplained
  if (toBlock > search.to) {
    for await (const page of scanLogs(rpc, { ...events, fromBlock, toBlock })) {
      assertInReach(job, toBlock - page.toBlock)
      search = await savePage(job, contracts, page)
      const [done, total] = [page.toBlock - fromBlock + 1n, toBlock - fromBlock + 1n]
      if (job.budgetMs > 0) gate.onProgress?.({ task: TASK, done, total })
      const hasAdvanced = page.toBlock > found.to
      if (hasAdvanced && page.toBlock < toBlock && Date.now() >= job.deadline) return search
    }
  }
  return savePage(job, contracts, { ...rest, logs: logs ?? [] }, await permits)
}

/** Each token's count of permits. The transactions of a wallet's owners count like those, under its own address. */
async function readCounts({ gate, head }: Job, tokens: Address[]): Promise<Permits> {
  const view = viewAt(gate.rpc, head)
  const [permits, made] = await Promise.all([
    readPermitCounts(view, tokens, gate.wallet),
    countOwnersActs(gate.account.history, view),
  ])
  return made === undefined ? permits : { ...permits, [gate.wallet]: made }
}

/** The last block that may hold a grant which the gate did not make. */
async function lastUnexplained(
  job: Job,
  search: Search,
  accepted: bigint,
  permits: Permits,
): Promise<bigint> {
  const snapshot = await job.snapshot
  if (!snapshot?.epoch) return job.head.number
  return job.gate.ledger.read(async (db) => {
    if (await isStoreBehind(db, { snapshot, state: await readWalletState(db) })) return job.head.number
    for (const [token, count] of Object.entries(permits) as [Address, number][])
      if (!(await ownsPermits(db, token, count, search.permits?.[token]))) return job.head.number
    // An affirmation accepts the nonces that were used outside the gate before it.
    return min(accepted, job.head.number)
  })
}

function assertInReach({ gate }: Job, blocks: bigint): void {
  const calls = blocks > 0n ? pagesOf(gate.rpc, blocks) : 0
  if (calls > MAX_PAST_CALLS && gate.settings.scanFromBlock === undefined)
    throw pastUnknown(
      `its key may have been used outside the gate, and this node would need about ${calls} calls to show how`,
    )
}

/** Marks a page's grants, and moves the search on. Another process may have moved it, or restarted it for another policy. */
function savePage(job: Job, contracts: Address[], page: LogPage, permits?: Permits): Promise<Search> {
  return job.gate.ledger.write(async (tx) => {
    const { isNew, ...current } = await searchFor(tx, job)
    const carriesOn =
      page.fromBlock <= current.to + 1n && current.contracts.every((one) => contracts.includes(one))
    const isFurther = carriesOn && page.toBlock >= current.to
    const next = isFurther
      ? { ...current, to: page.toBlock, isMidway: !permits, permits: permits ?? current.permits }
      : current
    await recordSearch(tx, job.gate.wallet, page.logs, isNew || isFurther ? next : undefined)
    return next
  })
}
