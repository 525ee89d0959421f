import { type Kysely, sql } from 'kysely'
import { InputError } from '../../model/index.ts'
import type { Tables } from './tables.ts'

/**
 * Each migration's statements, in SQL that SQLite and PostgreSQL both take. A released migration
 * never changes: add another.
 */
const MIGRATIONS: readonly (readonly string[])[] = [
  [
    'create table wallets (scope text primary key, state text not null)',
    'create table notes (scope text not null, name text not null, value text not null, primary key (scope, name))',
    'create table policies (scope text not null, digest text not null, text text not null, primary key (scope, digest))',
    `create table trail (scope text not null, seq bigint not null, type text not null, hash text not null,
       line text not null, primary key (scope, seq))`,
    'create index trail_by_hash on trail (scope, hash)',
    'create index trail_by_type on trail (scope, type, seq)',
    `create table actions (scope text not null, id text not null, idempotency_key text, intent_hash text not null,
       request_hash text not null, status text not null, decision text not null, detail text, holder text,
       open integer not null, answered integer not null, created_at bigint not null, primary key (scope, id))`,
    'create unique index actions_by_key on actions (scope, idempotency_key)',
    'create index actions_by_answered on actions (scope, answered, created_at)',
    'create index actions_by_open on actions (scope, open, created_at)',
    'create index actions_by_status on actions (scope, status, created_at)',
    `create table steps (scope text not null, action_id text not null, position integer not null, state text not null,
       open integer not null, charged integer not null, nonce bigint, block bigint, tx_hash text, plan text not null,
       result text, primary key (scope, action_id, position))`,
    'create index steps_by_open on steps (scope, open, action_id, position)',
    'create index steps_by_block on steps (scope, block)',
    'create index steps_by_nonce on steps (scope, nonce)',
    'create unique index steps_by_transaction on steps (scope, tx_hash)',
    `create table attempts (scope text not null, action_id text not null, position integer not null,
       number integer not null, id text not null, attempt text not null, primary key (scope, action_id, position, number))`,
    'create index attempts_by_id on attempts (scope, id)',
    `create table meters (scope text not null, meter text not null, time bigint not null, total text not null,
       primary key (scope, meter, time))`,
    `create table allowances (scope text not null, key text not null, live integer not null, record text not null,
       primary key (scope, key))`,
    'create index allowances_by_live on allowances (scope, live, key)',
    `create table signatures (scope text not null, action_id text not null, state text not null, block bigint,
       record text not null, primary key (scope, action_id))`,
    'create index signatures_by_state on signatures (scope, state, action_id)',
    'create index signatures_by_block on signatures (scope, block)',
  ],
]

/** Whether the schema is this release's. It takes no lock, so opening a current store writes nothing. */
export async function isCurrent(db: Kysely<Tables>): Promise<boolean> {
  // A new store has no version table. Any other failure comes up again in `migrate`.
  return (await versionOf(db).catch(() => 0)) === MIGRATIONS.length
}

/** Brings the schema up to date. The caller holds a transaction that no other migration can share. */
export async function migrate(tx: Kysely<Tables>): Promise<void> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(tx)
  const version = await versionOf(tx)
  if (version > MIGRATIONS.length)
    throw new InputError(
      'the store',
      `has format ${version}, from a newer release of Interlock`,
      'Upgrade Interlock.',
    )
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < version) continue
    for (const statement of statements) await sql.raw(statement).execute(tx)
    await sql`insert into migrations (version) values (${index + 1})`.execute(tx)
  }
}

async function versionOf(db: Kysely<Tables>): Promise<number> {
  const { rows } = await sql<{
    version: number | null
  }>`select max(version) as version from migrations`.execute(db)
  return rows[0]?.version ?? 0
}
