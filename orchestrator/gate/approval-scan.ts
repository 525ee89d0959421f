import { type Address, pad } from 'viem'
import { z } from 'zod'
import { max } from '../base/math.ts'
import { storedBigint, wireAddress } from '../base/wire.ts'
import { type Log, scanLogs } from '../chain/logs.ts'
import { GRANT_TOPICS, grantIn } from '../chain/token-events.ts'
import { NATIVE, PERMIT2 } from '../intent/assets.ts'
import type { Names } from '../intent/names.ts'
import { readAllowance, saveAllowance } from '../store/allowances.ts'
import { defineNote } from '../store/notes.ts'
import type { Db, Tx } from '../store/store.ts'
import { readWalletState } from '../store/wallet-state.ts'
import type { Gate } from './gate.ts'

/** How far before the wallet's affirmation the search starts, unless `scanFromBlock` says: 5.5 hours of Base. */
const LOOKBACK_BLOCKS = 10_000n
/** Blocks that are read a second time, in case a reorg replaced them. */
const OVERLAP_BLOCKS = 3n

/** How many empty blocks a running process passes before it spends a commit on saying so. */
const UNSAVED_BLOCKS = 50n

const coverageRecord = z.object({ from: storedBigint, to: storedBigint, contracts: z.array(wireAddress) })

/** The blocks, ends included, in which these contracts' approval events have been read. */
export type Coverage = z.output<typeof coverageRecord>

const coverageNote = defineNote('approval-scan', coverageRecord)

/** What has been searched of what a policy needs. A new token or an earlier start begins the search again. */
async function coverageFor(db: Db, gate: Gate, names: Names): Promise<Coverage> {
  const saved = await coverageNote.read(db)
  const affirmed = (await readWalletState(db)).seen?.affirmedBlock ?? 0n
  const from = gate.settings.scanFromBlock ?? saved?.from ?? max(0n, affirmed - LOOKBACK_BLOCKS)
  const contracts = [PERMIT2, ...[...names.tokens.keys()].filter((token) => token !== NATIVE)]
  const isEnough =
    saved && saved.from <= from && contracts.every((address) => saved.contracts.includes(address))
  return isEnough ? saved : { from, to: from - 1n, contracts }
}

/** Whether a search carries on from some coverage. Another process may have moved that, or restarted it for another policy. */
function joins(coverage: Coverage, search: { fromBlock: bigint; contracts: readonly Address[] }): boolean {
  return (
    search.fromBlock <= coverage.to + 1n &&
    coverage.contracts.every((address) => search.contracts.includes(address))
  )
}

/** The blocks that this process has found empty, if they carry on from some coverage. */
function unsavedAfter({ searched }: Gate, coverage: Coverage): Coverage | undefined {
  return searched && joins(coverage, { ...searched, fromBlock: searched.from }) ? searched : undefined
}

function withUnsaved(gate: Gate, saved: Coverage): Coverage {
  return { ...saved, to: max(saved.to, unsavedAfter(gate, saved)?.to ?? saved.to) }
}

/**
 * Reads approval events up to a block, from where the last search stopped, and marks their grants
 * to be read live. It stops after the first page that ends past `budgetMs`, and can be resumed.
 */
export async function scanApprovals(
  gate: Gate,
  names: Names,
  toBlock: bigint,
  budgetMs: number,
): Promise<Coverage> {
  const deadline = Date.now() + budgetMs
  let coverage = withUnsaved(gate, await gate.store.read((db) => coverageFor(db, gate, names)))
  if (coverage.to >= toBlock) return coverage
  const { from, contracts } = coverage
  const fromBlock = max(from, coverage.to + 1n - OVERLAP_BLOCKS)
  const topics = [Object.values(GRANT_TOPICS), pad(gate.wallet)]
  for await (const page of scanLogs(gate.rpc, { address: contracts, topics, fromBlock, toBlock })) {
    const searched = unsavedAfter(gate, coverage)
    const isQuiet = page.logs.length === 0 && searched && joins(searched, { ...page, contracts })
    if (isQuiet && page.toBlock < searched.from + UNSAVED_BLOCKS) {
      gate.searched = { ...searched, to: max(searched.to, page.toBlock) }
      coverage = { ...coverage, to: page.toBlock }
    } else {
      coverage = await gate.store.write(async (tx) => {
        for (const log of page.logs) await markGrant(tx, gate, log)
        const current = withUnsaved(gate, await coverageFor(tx, gate, names))
        const next = joins(current, { ...page, contracts })
          ? { ...current, to: max(current.to, page.toBlock) }
          : current
        await coverageNote.save(tx, next)
        return next
      })
      gate.searched = { ...coverage, from: coverage.to + 1n }
    }
    if (budgetMs > 0)
      gate.onProgress?.({
        task: 'Searching for approvals',
        done: page.toBlock - fromBlock + 1n,
        total: toBlock - fromBlock + 1n,
      })
    if (Date.now() >= deadline) break
  }
  return coverage
}

async function markGrant(tx: Tx, gate: Gate, log: Log): Promise<void> {
  const claimed = grantIn(log, gate.wallet)
  if (!claimed?.stands) return
  const tracked = await readAllowance(tx, claimed.grant)
  if (log.blockNumber > tracked.block) await saveAllowance(tx, { ...tracked, loggedAt: log.blockNumber })
}
