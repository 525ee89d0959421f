import type { Database } from './ledger.ts'

/** Opens a SQLite file. The drivers load on first use, since most processes need only one. */
export async function openFile(path: string): Promise<Database> {
  return (await import('./sql/sqlite.ts')).openSqlite(path)
}

/** Connects to PostgreSQL. `source` names the setting in errors. */
export async function openServer(url: string, source: string): Promise<Database> {
  return (await import('./sql/postgres.ts')).openPostgres(url, source)
}
