import { randomBytes } from 'node:crypto'
import { type Address, type Hex, toHex } from 'viem'
import { type Entry, nextEntry, readEntry, type StoredLine } from '../audit/index.ts'
import type { EntryType, EventSchemas, TrailEvent, TrailPayload } from '../model/index.ts'
import type { Db, Ledger, Tx } from './ledger.ts'
import { trailPage } from './rows/trail-page.ts'
import { findWalletState, saveWalletState, type WalletState } from './rows/wallet-state.ts'
import { prepared } from './sql/prepared.ts'
import type { Tables } from './sql/tables.ts'

const selectHead = prepared((sql, { scope }) =>
  sql.selectFrom('trail').select(['seq', 'hash']).where('scope', '=', scope).orderBy('seq', 'desc').limit(1),
)
const insert = prepared((sql, row: Tables['trail']) => sql.insertInto('trail').values(row))

/** The newest entry's number and hash. */
export async function trailHead(db: Db): Promise<{ seq: number; hash: Hex } | undefined> {
  const [row] = await selectHead(db, {})
  return row && { seq: row.seq, hash: row.hash as Hex }
}

/** Appends an entry, in the same transaction as the state that it describes. */
export async function append<Type extends EntryType>(
  tx: Tx,
  type: Type,
  payload: TrailPayload<Type>,
): Promise<Entry> {
  const { entry, line } = nextEntry(await trailHead(tx), type, payload)
  // One entry that the verifier turns down would spoil the trail, and every later backup, for good.
  const read = readEntry(line)
  if ('code' in read) throw new RangeError(`the trail cannot hold this "${type}" entry: ${read.reason}`)
  await insert(tx, { seq: entry.seq, type, hash: entry.hash, line })
  return entry
}

/** The number of the entry with a hash, if the trail holds it. */
export async function findSeq({ sql, scope }: Db, hash: Hex): Promise<number | undefined> {
  return (
    await sql
      .selectFrom('trail')
      .select('seq')
      .where('scope', '=', scope)
      .where('hash', '=', hash)
      .executeTakeFirst()
  )?.seq
}

type Selection = { after?: number; types?: readonly string[] }

/** The trail's rows after an entry, in pages, up to the head as it stood at the start. */
export async function* storeLines(ledger: Ledger, only: Selection = {}): AsyncGenerator<StoredLine[]> {
  const last = (await ledger.read(trailHead))?.seq ?? -1
  for (let after = only.after ?? -1; after < last; ) {
    const { rows } = await ledger.read((db) => trailPage(db, { after, last, types: only.types }))
    after = rows.at(-1)?.seq ?? last
    if (rows.length > 0) yield rows
  }
}

/** As `storeLines`, with the text alone. */
export async function* trailPages(ledger: Ledger, only: Selection = {}): AsyncGenerator<string[]> {
  for await (const rows of storeLines(ledger, only)) yield rows.map(({ line }) => line)
}

/** Reads a stored line whose type is among `schemas`. It throws if the line is damaged. */
export function parseEvent<Schemas extends EventSchemas>(
  schemas: Schemas,
  line: string,
): TrailEvent<Schemas> {
  const { seq, timestamp, type, payload }: Entry = JSON.parse(line)
  const schema = schemas[type as EntryType]
  if (!schema) throw new SyntaxError(`entry ${seq} is not of the type that the store lists it under`)
  return { seq, timestamp, type, payload: schema.parse(payload) } as TrailEvent<Schemas>
}

/** The entries of some types after an entry, up to the head as it stood at the start. */
export async function* trailEvents<Schemas extends EventSchemas>(
  ledger: Ledger,
  schemas: Schemas,
  after?: number,
): AsyncGenerator<TrailEvent<Schemas>> {
  for await (const rows of storeLines(ledger, { after, types: Object.keys(schemas) }))
    for (const { line } of rows) yield parseEvent(schemas, line)
}

/** As `trailEvents`, inside one transaction. It holds them all in memory, so it is for the newest few. */
export async function eventsAfter<Schemas extends EventSchemas>(
  db: Db,
  schemas: Schemas,
  after: number,
): Promise<TrailEvent<Schemas>[]> {
  const { rows, hasMore } = await trailPage(db, { after, types: Object.keys(schemas) })
  const events = rows.map(({ line }) => parseEvent(schemas, line))
  const last = rows.at(-1)
  return hasMore && last ? events.concat(await eventsAfter(db, schemas, last.seq)) : events
}

/** Gives the store a new id, and records that in the trail. The owner must affirm it before anything is signed. */
export async function renameStore(tx: Tx, chainId: number, wallet: Address): Promise<WalletState> {
  const earlier = await findWalletState(tx)
  const state = { nextNonce: 0, settledBlock: 0n, ...earlier, storeId: toHex(randomBytes(32)) }
  await saveWalletState(tx, state)
  await append(tx, 'store', { storeId: state.storeId, chainId, wallet })
  return state
}

/** The wallet's state. A new store is first given its id and its first entry. */
export async function startLedger(ledger: Ledger, chainId: number, wallet: Address): Promise<WalletState> {
  return (
    (await ledger.read(findWalletState)) ??
    ledger.write(async (tx) => (await findWalletState(tx)) ?? renameStore(tx, chainId, wallet))
  )
}
