import { existsSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Hex } from 'viem'
import { z } from 'zod'
import { findSeq, renameStore, trailHead } from '../audit/trail.ts'
import { InputError } from '../base/errors.ts'
import { freezeStore } from '../gate/freeze.ts'
import { copyWallet } from '../store/copy.ts'
import { defineNote } from '../store/notes.ts'
import { openSqlite } from '../store/sqlite.ts'
import { createStore, type Database, type Db, type Store } from '../store/store.ts'
import { findWalletState } from '../store/wallet-state.ts'
import { STORE_FILE, type Workspace } from './workspace.ts'

/** What was copied. `keptAt` is a backup of what the copy replaced. */
export type Copy = { rows: number; entries: number; head: Hex; keptAt?: string }

const movedNote = defineNote('moved', z.boolean())

async function withStore<T>(
  { gate }: Workspace,
  connect: () => Promise<Database>,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = createStore(connect, gate.chainId, gate.wallet)
  return work(store).finally(store.close)
}

async function requireHead(db: Db, name: string): Promise<{ entries: number; head: Hex }> {
  const head = await trailHead(db)
  if (!head) throw new InputError(name, 'holds nothing for this wallet on this chain')
  return { entries: head.seq + 1, head: head.hash }
}

/** Writes the wallet's store, as it is at one instant, to a new SQLite file. Gates may keep running. */
export async function backUp(workspace: Workspace, path: string): Promise<Copy> {
  if (existsSync(path))
    throw new InputError(path, 'exists already', 'Choose another name: a backup is never overwritten.')
  const partial = `${path}.${process.pid}.partial`
  try {
    const copy = await withStore(
      workspace,
      () => openSqlite(partial),
      (file) =>
        workspace.gate.store.read(async (db) => ({
          ...(await requireHead(db, 'the store')),
          rows: await file.write((tx) => copyWallet(db, tx)),
        })),
    )
    renameSync(partial, path)
    return copy
  } finally {
    for (const suffix of ['', '-wal', '-shm']) rmSync(partial + suffix, { force: true })
  }
}

/** Puts a backup in the store's place. What the store held is backed up first, and a later state of it is never replaced. */
export async function restore(workspace: Workspace, path: string): Promise<Copy> {
  if (!existsSync(path)) throw new InputError(path, 'does not exist')
  return withStore(
    workspace,
    () => openSqlite(path),
    (file) => file.read(async (db) => replaceStore(workspace, db, await requireHead(db, path), path)),
  )
}

async function replaceStore(
  workspace: Workspace,
  source: Db,
  facts: Omit<Copy, 'rows'>,
  name: string,
): Promise<Copy> {
  const { store } = workspace.gate
  const assertNotAhead = async (db: Db): Promise<void> => {
    const isAhead =
      (await findSeq(db, facts.head)) !== undefined && (await trailHead(db))?.hash !== facts.head
    if (isAhead)
      throw new InputError(
        name,
        'is an earlier state of the store in use, so copying it would lose entries',
        'The store needs no restore.',
      )
  }
  await store.read(assertNotAhead)
  const keptAt =
    (await store.read(findWalletState)) &&
    join(workspace.dir, dirname(STORE_FILE), `replaced-${Date.now()}.db`)
  if (keptAt) await backUp(workspace, keptAt)
  const rows = await store.write(async (tx) => {
    await assertNotAhead(tx)
    return copyWallet(source, tx)
  })
  return { ...facts, rows, keptAt }
}

/**
 * Moves the workspace's SQLite store into the PostgreSQL one that the workspace was opened with. The file stays,
 * under an id that the owner has not affirmed, so that a gate still running on it can sign nothing.
 */
export async function moveToPostgres(workspace: Workspace): Promise<Copy> {
  const { dir, env, gate } = workspace
  if (!env.INTERLOCK_DATABASE_URL)
    throw new InputError(
      'INTERLOCK_DATABASE_URL',
      'is not set',
      'Set it to the PostgreSQL database to move into.',
    )
  if (!existsSync(join(dir, STORE_FILE)))
    throw new InputError(STORE_FILE, 'does not exist, so there is nothing to move')
  return withStore(
    workspace,
    () => openSqlite(join(dir, STORE_FILE)),
    (file) =>
      file.write(async (tx) => {
        if (await movedNote.read(tx)) throw new InputError(STORE_FILE, 'has been moved already')
        const copy = await replaceStore(workspace, tx, await requireHead(tx, STORE_FILE), STORE_FILE)
        await renameStore(tx, gate.chainId, gate.wallet)
        await movedNote.save(tx, true)
        await freezeStore(tx, {
          code: 'STORE_MOVED',
          reason: 'its store was moved to PostgreSQL: set INTERLOCK_DATABASE_URL',
        })
        return copy
      }),
  )
}
