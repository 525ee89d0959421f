import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { sql } from 'kysely'
import type { Ledger } from '../../../orchestrator/ledger/index.ts'
import { TABLE_KEYS } from '../../../orchestrator/ledger/sql/copy.ts'
import { HAS_POSTGRES } from '../../support/postgres.ts'

/** The databases that this machine can test. */
export const DATABASES: readonly ('SQLite' | 'PostgreSQL')[] = HAS_POSTGRES
  ? ['SQLite', 'PostgreSQL']
  : ['SQLite']

/** A restore marks the balances that were last seen as doubtful, and changes nothing else about them. */
function withoutDoubts(row: Record<string, unknown>): Record<string, unknown> {
  if (row.name !== 'looks') return row
  return {
    ...row,
    value: JSON.parse(row.value as string, (key, value) => (key === 'bottomless' ? [] : value)),
  }
}

/** Every row of a store that holds one wallet, by table. */
export function allRows(ledger: Ledger): Promise<Record<string, Record<string, unknown>[]>> {
  return ledger.read(async (db) => {
    const tables: Record<string, Record<string, unknown>[]> = {}
    for (const [table, key] of Object.entries(TABLE_KEYS)) {
      const all = sql<
        Record<string, unknown>
      >`select * from ${sql.table(table)} order by ${sql.raw(key.join())}`
      tables[table] = (await all.execute(db.sql)).rows.map(withoutDoubts)
    }
    return tables
  })
}

/** Where a connection is lost: at the commit of the first write that sent `after`, which may yet reach the server. */
export type Cut = { after: string; delivers: boolean }

/** A wire to PostgreSQL. Once cut, it stays down until `isDown` is cleared. */
export type Wire = { url: string; isDown: boolean; cutAt?: Cut; cut(): void; close(): Promise<void> }

/** Starts a loopback TCP proxy in front of a PostgreSQL URL. */
export async function startWire(upstream: string): Promise<Wire> {
  const url = new URL(upstream)
  const [host, port] = [url.hostname, Number(url.port)]
  const clients = new Set<Socket>()
  const server = createServer((client) => {
    if (wire.isDown) return void client.destroy()
    const database = connect({ host, port, noDelay: true }).on('error', () => client.destroy())
    clients.add(client.setNoDelay())
    database.pipe(client)
    let due: Cut | undefined
    client.on('error', () => {})
    client.on('close', () => {
      clients.delete(client)
      database.resume().end()
    })
    client.on('data', (chunk) => {
      if (wire.cutAt && chunk.includes(wire.cutAt.after)) [due, wire.cutAt] = [wire.cutAt, undefined]
      const isLost = due !== undefined && chunk.includes('commit\0')
      if (!isLost || due?.delivers) database.write(chunk)
      if (isLost) wire.cut()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  url.port = String((server.address() as AddressInfo).port)
  const wire: Wire = {
    url: url.href,
    isDown: false,
    cut() {
      wire.isDown = true
      for (const client of clients) client.destroy()
    },
    async close() {
      wire.cut()
      await once(server.close(), 'close')
    },
  }
  return wire
}
