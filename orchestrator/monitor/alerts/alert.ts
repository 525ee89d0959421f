import { getAddress } from 'viem'
import { z } from 'zod'
import type { Entry } from '../../audit/index.ts'
import { count, printable } from '../../base/index.ts'
import type { Gate } from '../../gate/index.ts'
import { findAction } from '../../ledger/index.ts'
import { type EntryType, PAYLOADS } from '../../model/index.ts'

/** What a person is told. Only `lines` may hold the words of an agent or a contract. */
export type Alert = {
  title: string
  lines: string[]
  /** The wallet, its chain, and when it happened, since a message may be delivered late. */
  footer: string
  link: string
}

/** An alert before it is addressed. `id` is the action that it is about. */
export type News = { title: string; lines: (string | undefined)[]; id?: string }

/** The types of entry that can be news. */
export const NEWS_TYPES: readonly EntryType[] = ['decision', 'freeze', 'reconciliation', 'watch']

const LINE_LENGTH = 500
const LISTED_FINDINGS = 3

/** The `info` events that are news too. */
const INFO_TITLES: Record<string, string> = {
  refused: 'Actions were refused',
  sample: 'This is a test',
}

const ALERT_TITLES: Record<string, string> = {
  'baseline-late': 'A spender may have changed unseen',
  'budget-low': 'A budget is running out',
  'control-changed': 'Control of a spender changed',
  'gas-low': 'Gas is low',
  'health-low': 'A loan is near liquidation',
  'implementation-changed': "A spender's code changed",
  liquidated: 'A loan was liquidated',
  'position-taken': 'A position was taken outside the gate',
  problem: 'Something keeps failing',
  'revoke-failed': 'A revoke failed',
  'safe-changed': 'The Safe changed',
  unchecked: 'Some blocks could not be checked',
}

const decisionSchema = PAYLOADS.decision.pick({
  id: true,
  status: true,
  agent: true,
  url: true,
  summary: true,
  reason: true,
  approval: true,
  charges: true,
  warnings: true,
})
const findingsSchema = z.array(z.object({ class: z.string(), reason: z.string(), acknowledged: z.boolean() }))

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
const minuteOf = (time: Date): string => `${time.toJSON()?.slice(0, 16).replace('T', ' ')} UTC`

/** An allowance that a bundle left, once the gate has given up revoking it. */
async function unwindingNews(gate: Gate, id: string, warnings: string[]): Promise<News | undefined> {
  const lines = warnings.filter((warning) => warning.includes('STILL STANDS'))
  const action = lines.length > 0 ? await gate.ledger.read((db) => findAction(db, id)) : undefined
  const isLast = action?.open === false && String(action.decision.warnings) === String(warnings)
  return isLast ? { title: 'A revoke failed', lines: [action.decision.summary, ...lines], id } : undefined
}

async function decisionNews(gate: Gate, payload: unknown): Promise<News | undefined> {
  const { id, status, agent, url, summary, reason, approval, charges, warnings } =
    decisionSchema.parse(payload)
  const lines = [summary, url && `For ${url}`, agent && `Asked by ${agent}`, reason && `Why: ${reason}`]
  // Of a bundle's entries, only the one that concludes it has charges. Later ones follow its revokes.
  if (status === 'partial')
    return charges ? { title: 'A bundle stopped part way', lines, id } : unwindingNews(gate, id, warnings)
  if (status !== 'held' || approval?.approvedBy.length !== 0) return undefined
  // A destination that was down must not ask for what has been decided since.
  const action = await gate.ledger.read((db) => findAction(db, id))
  if (action?.decision.status !== 'held') return undefined
  const expiry = `Decision ${id} expires at ${minuteOf(new Date(approval.expiresAt * 1000))}`
  return { title: 'An action needs approval', lines: [...lines, expiry], id }
}

function freezeNews(payload: unknown): News {
  const freeze = PAYLOADS.freeze.parse(payload)
  if (freeze.event === 'cleared')
    return { title: 'The freeze has ended', lines: ['The owner has affirmed the wallet.'] }
  const next = 'Nothing is signed until the owner runs: interlock unfreeze'
  return { title: 'The wallet is frozen', lines: [`${freeze.reason} (${freeze.code})`, next] }
}

/** Only for a whole report: the watcher gives each of its findings an entry of its own. */
function reportNews(payload: unknown): News | undefined {
  const { scope, status, findings } = PAYLOADS.reconciliation.parse(payload)
  if (scope !== 'all' || status !== 'findings') return undefined
  const open = findingsSchema.parse(findings).filter(({ acknowledged }) => !acknowledged)
  return {
    title: `Reconciliation has ${count(open.length, 'finding')}`,
    lines: open.slice(-LISTED_FINDINGS).map((finding) => `${finding.class}: ${finding.reason}`),
  }
}

function watchNews(payload: unknown): News | undefined {
  const { event, level, message, details = {} } = PAYLOADS.watch.parse(payload)
  if (event === 'frozen') {
    // The freeze has an entry of its own.
    const problem = textOf(details.problem)
    return problem ? { title: 'The freeze is not on chain', lines: [problem] } : undefined
  }
  if (details.repeat) return undefined
  if (event === 'repeated')
    return { title: `${ALERT_TITLES[String(details.event)]}, again`, lines: [message] }
  const title = level === 'alert' ? (ALERT_TITLES[event] ?? `A finding: ${event}`) : INFO_TITLES[event]
  if (!title) return undefined
  const [summary, why, hash] = [details.summary, details.why, details.hash].map(textOf)
  const lines = [
    message,
    summary && `For example: ${summary}`,
    why && `Why: ${why}`,
    hash && `Transaction ${hash}`,
  ]
  return { title, lines, id: textOf(details.id) }
}

/** What a person should hear of an entry, if anything. */
export async function newsOf(gate: Gate, { type, payload }: Entry): Promise<News | undefined> {
  if (type === 'decision') return decisionNews(gate, payload)
  if (type === 'freeze') return freezeNews(payload)
  if (type === 'reconciliation') return reportNews(payload)
  return type === 'watch' ? watchNews(payload) : undefined
}

/** Addresses some news. No line can then break into another, or hide its own words. */
export function alertOf(gate: Gate, { title, lines, id }: News, time: string, consoleUrl: string): Alert {
  const where = `${getAddress(gate.wallet)} on chain ${gate.chainId}`
  return {
    title,
    lines: lines.flatMap((line) => (line ? printable(printable(line, LINE_LENGTH), LINE_LENGTH + 1) : [])),
    footer: `${where}, ${minuteOf(new Date(time))}`,
    link: id ? `${consoleUrl}/#/action/${encodeURIComponent(id)}` : `${consoleUrl}/`,
  }
}
