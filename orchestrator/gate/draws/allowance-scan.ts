import type { Address } from 'viem'
import { z } from 'zod'
import { max, min, storedBigint, wireAddress, within } from '../../base/index.ts'
import type { Log } from '../../chain/index.ts'
import { type Db, defineNote, markGrant } from '../../ledger/index.ts'
import { NATIVE, type Names, PERMIT2 } from '../../model/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'
import {
  firstPage,
  type Past,
  pastRecord,
  pastUnknown,
  planPast,
  scanGrants,
  stepThrough,
} from './wallet-past.ts'

/** Blocks that are read a second time, in case a reorg replaced them. */
const OVERLAP_BLOCKS = 3n

/** How many empty blocks a running process passes before it spends a commit on saying so. */
const UNSAVED_BLOCKS = 50n

/** How long an action that may need no search waits for the logs of the whole chain. */
const GLANCE_MS = 2_000
const TASK = 'Searching for approvals'

const searchRecord = z.object({
  from: storedBigint,
  to: storedBigint,
  contracts: z.array(wireAddress),
  /** The contracts whose grants from before `from` are all known too. */
  whole: z.array(wireAddress).optional(),
  /** What is left to search before `from`, for some of the others. */
  owed: z.object({ contracts: z.array(wireAddress), past: pastRecord }).optional(),
})
type Search = z.output<typeof searchRecord>

/** The blocks, ends included, whose grants on these contracts are all known. */
export type Coverage = Pick<Search, 'from' | 'to' | 'contracts'>

const searchNote = defineNote('approval-scan', searchRecord)

/** The blocks since the last saved search in which this process found no grant. */
const unsavedOf = perGate((): { searched?: Coverage } => ({}))

/** The contracts whose events speak of a policy's tokens. */
export function contractsOf(names: Names): Address[] {
  return [PERMIT2, ...[...names.tokens.keys()].filter((token) => token !== NATIVE)]
}

/** The contracts whose blocks before `from` are still to be accounted for. */
function owedBy({ from, whole = [] }: Search, names: Names): Address[] {
  return from === 0n ? [] : contractsOf(names).filter((address) => !whole.includes(address))
}

/**
 * What has been searched of what a policy needs. With `scanFromBlock`, a new token or an earlier start begins the
 * search again. Without it the search goes on from where it is, and the blocks behind it are the wallet's past.
 */
async function searchFor(db: Db, gate: Gate, names: Names, head: bigint): Promise<Search> {
  const saved = await searchNote.read(db)
  const { scanFromBlock } = gate.settings
  const needed = contractsOf(names)
  if (saved && needed.every((address) => saved.contracts.includes(address))) {
    const startsTooLate = scanFromBlock !== undefined && scanFromBlock < saved.from
    if (!startsTooLate || owedBy(saved, names).length === 0) return saved
  }
  if (scanFromBlock !== undefined) return { from: scanFromBlock, to: scanFromBlock - 1n, contracts: needed }
  const from = max(0n, min(saved?.to ?? head, head) + 1n - OVERLAP_BLOCKS)
  const contracts = [...new Set([...(saved?.contracts ?? []), ...needed])]
  return { from, to: from - 1n, contracts, whole: saved?.from === 0n ? saved.contracts : saved?.whole }
}

/** Whether a search carries on from some coverage. Another process may have moved that, or restarted it for another policy. */
function joins(coverage: Coverage, search: { fromBlock: bigint; contracts: readonly Address[] }): boolean {
  return (
    search.fromBlock <= coverage.to + 1n &&
    coverage.contracts.every((address) => search.contracts.includes(address))
  )
}

/** The blocks that this process has found empty, if they carry on from some coverage. */
function unsavedAfter(gate: Gate, coverage: Coverage): Coverage | undefined {
  const { searched } = unsavedOf(gate)
  return searched && joins(coverage, { ...searched, fromBlock: searched.from }) ? searched : undefined
}

function withUnsaved(gate: Gate, saved: Search): Search {
  return { ...saved, to: max(saved.to, unsavedAfter(gate, saved)?.to ?? saved.to) }
}

/**
 * Finds the wallet's grants up to a block, and marks them to be read live. It stops after the first step that ends
 * past `budgetMs`, and can be resumed. It refuses a past that the node cannot show.
 */
export async function scanAllowances(
  gate: Gate,
  names: Names,
  toBlock: bigint,
  budgetMs: number,
): Promise<Coverage> {
  const job = { gate, names, toBlock, budgetMs, deadline: Date.now() + budgetMs }
  const search = await scanRecent(job)
  const { from, to, contracts } = search
  if (owedBy(search, names).length === 0) return { from: 0n, to, contracts }
  if (gate.settings.scanFromBlock !== undefined) return { from, to, contracts }
  const unread = await searchPast(job, search)
  return { from: 0n, to: unread === undefined ? to : unread - 1n, contracts }
}

type Job = { gate: Gate; names: Names; toBlock: bigint; budgetMs: number; deadline: number }

/** Reads `Approval` events from where the last search stopped. */
async function scanRecent({ gate, names, toBlock, budgetMs, deadline }: Job): Promise<Search> {
  let coverage = withUnsaved(gate, await gate.ledger.read((db) => searchFor(db, gate, names, toBlock)))
  if (coverage.to >= toBlock) return coverage
  const { from, contracts } = coverage
  const fromBlock = max(from, coverage.to + 1n - OVERLAP_BLOCKS)
  for await (const page of scanGrants(gate, contracts, fromBlock, toBlock)) {
    const searched = unsavedAfter(gate, coverage)
    const isQuiet = page.logs.length === 0 && searched && joins(searched, { ...page, contracts })
    if (isQuiet && page.toBlock < searched.from + UNSAVED_BLOCKS) {
      unsavedOf(gate).searched = { ...searched, to: max(searched.to, page.toBlock) }
      coverage = { ...coverage, to: page.toBlock }
    } else {
      coverage = await gate.ledger.write(async (tx) => {
        for (const log of page.logs) await markGrant(tx, gate.wallet, log)
        const current = withUnsaved(gate, await searchFor(tx, gate, names, toBlock))
        const next = joins(current, { ...page, contracts })
          ? { ...current, to: max(current.to, page.toBlock) }
          : current
        await searchNote.save(tx, next)
        return next
      })
      unsavedOf(gate).searched = { ...coverage, from: coverage.to + 1n }
    }
    if (budgetMs > 0)
      gate.onProgress?.({
        task: TASK,
        done: page.toBlock - fromBlock + 1n,
        total: toBlock - fromBlock + 1n,
      })
    if (Date.now() >= deadline) break
  }
  return coverage
}

/** Works through the blocks before a search's start. Gives the first one that may still hide a grant, if any. */
async function searchPast(job: Job, search: Search): Promise<bigint | undefined> {
  const { gate, names, toBlock, budgetMs, deadline } = job
  const contracts = owedBy(search, names)
  const saved = String(search.owed?.contracts) === String(contracts) ? search.owed?.past : undefined
  // Only the first action pays for a look; those that need the past ask with a budget.
  if (saved && budgetMs === 0) return 0n
  const last = search.from - 1n
  const save = (past: Past, logs: readonly Log[]): Promise<bigint | undefined> =>
    gate.ledger.write(async (tx) => {
      for (const log of logs) await markGrant(tx, gate.wallet, log)
      const current = await searchFor(tx, gate, names, toBlock)
      if (owedBy(current, names).length === 0) return undefined
      if (current.from !== search.from) return 0n
      const [first] = past.stretches
      const whole = [...new Set([...(current.whole ?? []), ...(first ? [] : contracts)])]
      await searchNote.save(tx, { ...current, whole, owed: first && { contracts, past } })
      return first && min(first.fromBlock, last)
    })

  const asking = firstPage(scanGrants(gate, contracts, 0n, last))
  const page = await (budgetMs === 0 ? within(GLANCE_MS, asking, () => undefined) : asking)
  if (page?.toBlock === last) return save({ stretches: [], isOwn: false }, page.logs)
  // Permit2's events speak of every token.
  const tokens = [...names.tokens.values()].filter(
    ({ address }) => address !== NATIVE && (contracts.includes(address) || contracts.includes(PERMIT2)),
  )
  let past = await planPast(gate, tokens, max(toBlock, last))
  if (budgetMs === 0 || past.stretches.length === 0) return save(past, [])

  // A node that has dropped its oldest logs may still serve those that matter.
  const sample =
    page ??
    (await firstPage(scanGrants(gate, contracts, past.stretches[0]?.fromBlock ?? 0n, max(toBlock, last))))
  if (!sample) throw pastUnknown('the node does not serve its logs')
  const pastSearch = { gate, contracts, tokens, last, span: sample.toBlock - sample.fromBlock + 1n }
  if (saved && (saved.isOwn || !past.isOwn)) past = saved
  for (;;) {
    const step = await stepThrough(pastSearch, past)
    past = step.past
    const unread = await save(past, step.logs)
    gate.onProgress?.({ task: TASK, done: unread ?? search.from, total: search.from })
    if (unread === undefined || past.stretches.length === 0 || Date.now() >= deadline) return unread
  }
}
