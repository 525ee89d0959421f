import { type Address, zeroAddress } from 'viem'
import { lowerAddress } from '../base/index.ts'
import { PAYLOADS } from '../model/index.ts'
import { type AuditChain, type ChainCheck, startChainCheck } from './chain-check.ts'
import type { Entry } from './entry.ts'
import { createEvidenceCheck } from './evidence-check.ts'
import type { LineFault, StoredLine, TrailLine, TrailLines } from './lines.ts'
import { createLinks } from './links.ts'
import { readEntry } from './read-entry.ts'
import type { TrailProblem, TrailReport } from './report.ts'

/** Past this many, a file is not worth reading on. */
const MAX_PROBLEMS = 100

/** What to verify, and against what. */
export type VerifyOptions = {
  /** From `storeLines`, `fileLines` or `streamLines`. */
  lines: TrailLines
  /** Without it, a trail that was cut short or wholly hashed again passes. */
  chain?: AuditChain
  /** Whose trail it must be. Without it, the trail's own word is taken and reported. */
  expect?: { chainId?: number; wallet?: Address }
}

/**
 * Recomputes a trail's hash chain, verifies its evidence again, and looks for every anchor in it.
 * What is wrong with the trail or the node is reported; a source that cannot be read is thrown.
 *
 * @example await verifyTrail({ lines: fileLines('trail.jsonl'), chain: { rpc, freezeSwitch, auditAnchor } })
 */
export async function verifyTrail({ lines, chain, expect }: VerifyOptions): Promise<TrailReport> {
  const report: TrailReport = {
    ok: false,
    entries: 0,
    problems: [],
    anchorsChecked: 0,
    anchoredEntries: 0,
    unanchoredEntries: 0,
    evidenceChecked: 0,
    notes: [],
  }
  const onChain = chain && (await startChainCheck(chain, report))
  const stoppedAt = await readTrail(lines, report, onChain, expect)
  if (stoppedAt !== undefined) report.notes.push(`nothing after line ${stoppedAt} was checked`)
  else if (report.entries === 0) report.problems.push({ code: 'EMPTY', reason: 'the trail has no entries' })
  else if (onChain) onChain.finish()
  else if (expect && !report.wallet)
    report.problems.push({
      code: 'NO_STORE_ENTRY',
      reason: 'no sound "store" entry says whose trail this is',
    })
  if (!chain)
    report.notes.push(
      'the chain was not consulted, so a trail that was cut short or wholly hashed again would pass',
    )
  const unanchoredEntries = report.entries - report.anchoredEntries
  return { ...report, ok: report.problems.length === 0, unanchoredEntries }
}

/** Gives the number of the line that it stopped at, if it could not reach the end. */
async function readTrail(
  lines: TrailLines,
  report: TrailReport,
  onChain: ChainCheck | undefined,
  expect: VerifyOptions['expect'],
): Promise<number | undefined> {
  const links = createLinks()
  const contents = createEvidenceCheck()
  let line = 0
  const add = (seq: number, problem: TrailProblem | undefined): void => {
    if (problem) report.problems.push({ seq, line, ...problem })
  }
  for await (const page of lines) {
    for (const source of page) {
      const entry = readLine(source, ++line)
      if (!entry) continue
      if ('code' in entry) {
        add(links.skip(), { code: entry.code, reason: entry.reason })
        if (entry.isFatal) return line
      } else {
        const { seq, type, payload } = entry
        add(seq, links.follow(entry))
        if (typeof source !== 'string') add(seq, compareColumns(source as StoredLine, entry))
        if (type === 'store') add(seq, await checkStore(entry, report, onChain, expect))
        if (type === 'policy') add(seq, contents.policy(payload))
        if (type === 'evidence') add(seq, await contents.evidence(payload, report.wallet ?? zeroAddress))
        onChain?.entry(seq, entry.hash)
        report.head = entry.hash
        report.evidenceChecked = contents.checked()
      }
      report.entries++
      if (report.problems.length >= MAX_PROBLEMS) return line
    }
  }
  return undefined
}

function readLine(source: TrailLine, number: number): Entry | LineFault | undefined {
  if (typeof source !== 'string') return 'line' in source ? readEntry(source.line) : source
  let text = number === 1 ? source.replace(/^\ufeff/, '') : source
  if (text.endsWith('\r')) text = text.slice(0, -1)
  return text.trim() === '' ? undefined : readEntry(text)
}

// The gate finds anchored heads by these columns, so a column that lies could hide a rollback from it.
function compareColumns(row: StoredLine, entry: Entry): TrailProblem | undefined {
  const column = (['seq', 'hash', 'type'] as const).find((name) => row[name] !== entry[name])
  return (
    column && { code: 'COLUMN_MISMATCH', reason: `the store's "${column}" column disagrees with the entry` }
  )
}

async function checkStore(
  { seq, payload }: Entry,
  report: TrailReport,
  onChain: ChainCheck | undefined,
  expect: VerifyOptions['expect'],
): Promise<TrailProblem | undefined> {
  const claim = PAYLOADS.store.safeParse(payload).data
  if (!claim) return { code: 'MALFORMED', reason: 'a "store" entry must give storeId, chainId and wallet' }
  report.chainId ??= claim.chainId
  report.wallet ??= claim.wallet
  const chainId = expect?.chainId ?? report.chainId
  const wallet = lowerAddress(expect?.wallet ?? report.wallet)
  await onChain?.store(seq, { storeId: claim.storeId, chainId, wallet })
  if (claim.chainId === chainId && claim.wallet === wallet) return undefined
  return {
    code: claim.wallet === wallet ? 'WRONG_CHAIN' : 'WRONG_WALLET',
    reason: `the entry is of ${claim.wallet} on chain ${claim.chainId}, not of ${wallet} on chain ${chainId}`,
  }
}
