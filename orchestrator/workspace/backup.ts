import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import type { Hex } from 'viem'
import { verifyTrail } from '../audit/index.ts'
import {
  accessTokens,
  copyWallet,
  createLedger,
  type Db,
  findWalletState,
  freezeStore,
  type Ledger,
  markMoved,
  markRestored,
  openFile,
  revokeAccessTokens,
  storeLines,
  trailHead,
  wasMoved,
} from '../ledger/index.ts'
import { InputError, messageOf, Refusal } from '../model/index.ts'
import { checkReplacement } from './replace-check.ts'
import { STORE_FILE, type Workspace } from './workspace.ts'

type Head = { entries: number; head: Hex }

/** What was copied. `keptAt` is a backup of what the copy replaced. */
export type Copy = Head & { rows: number; keptAt?: string }

function withFile<T>({ gate }: Workspace, path: string, work: (file: Ledger) => Promise<T>): Promise<T> {
  const file = createLedger(() => openFile(path), gate.chainId, gate.sender)
  return work(file).finally(file.close)
}

/** Lends a path in a private folder inside `parent`, which is removed afterwards. */
async function withScratch<T>(parent: string, work: (path: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(parent, '.interlock-copy-'))
  return work(join(dir, 'store.db')).finally(() => rmSync(dir, { recursive: true, force: true }))
}

async function requireHead(db: Db, name: string): Promise<Head> {
  const head = await trailHead(db)
  if (!head) throw new InputError(name, 'holds nothing for this wallet on this chain')
  return { entries: head.seq + 1, head: head.hash }
}

/** Writes the wallet's store, as it is at one instant, to a new SQLite file. Gates may keep running. */
export async function backUp(workspace: Workspace, path: string): Promise<Copy> {
  const parent = dirname(resolve(path))
  if (existsSync(path))
    throw new InputError(path, 'exists already', 'Choose another name: a backup is never overwritten.')
  try {
    mkdirSync(parent, { recursive: true, mode: 0o700 })
  } catch (error) {
    throw new InputError(
      path,
      `its folder cannot be made (${messageOf(error).split(',')[0]})`,
      'Choose another.',
    )
  }
  return withScratch(parent, async (partial) => {
    const copy = await withFile(workspace, partial, (file) =>
      workspace.gate.ledger.read(async (db) => ({
        ...(await requireHead(db, 'the store')),
        rows: await file.write((tx) => copyWallet(db, tx)),
      })),
    )
    // It holds signed transactions that may not have been sent.
    chmodSync(partial, 0o600)
    renameSync(partial, path)
    const folder = await open(parent)
    await folder.sync().finally(() => folder.close())
    return copy
  })
}

/** Puts a backup in the store's place. What the store held is backed up first. */
export async function restore(workspace: Workspace, path: string): Promise<Copy> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new InputError(path, 'is not a file', 'Give a file that `interlock store backup` wrote.')
  // Opening a store may migrate it, and the backup must stay as it is.
  return withScratch(workspace.dir, async (copy) => {
    for (const suffix of ['', '-wal'].filter((one) => existsSync(path + one))) {
      copyFileSync(path + suffix, copy + suffix)
      chmodSync(copy + suffix, 0o600)
    }
    return withFile(workspace, copy, async (file) => {
      const head = await requireSound(file, path)
      const current = await checkReplacement(workspace.gate, file, path)
      await file.write((tx) => markRestored(tx, workspace.gate.account.history.noncesShowAll))
      // A token that was revoked since the backup must not come back. With the store lost, any may have been.
      const standing = (await workspace.gate.ledger.read(accessTokens)).map(({ hash }) => hash)
      await file.write((tx) => revokeAccessTokens(tx, ({ hash }) => !standing.includes(hash)))
      return file.read((db) => replaceStore(workspace, db, head, current))
    })
  })
}

async function requireSound(file: Ledger, name: string): Promise<Head> {
  const damaged = (why: string): InputError =>
    new InputError(name, `is not a sound backup: ${why}`, 'Use another that `interlock store backup` wrote.')
  try {
    const head = await file.read((db) => requireHead(db, name))
    const [problem] = (await verifyTrail({ lines: storeLines(file) })).problems
    if (problem) throw damaged(problem.reason)
    return head
  } catch (error) {
    throw error instanceof Refusal ? damaged(messageOf(error.cause)) : error
  }
}

/** `current` is the head that `checkReplacement` judged. */
async function replaceStore(
  workspace: Workspace,
  source: Db,
  from: Head,
  current: Hex | undefined,
): Promise<Copy> {
  const { ledger } = workspace.gate
  const keptAt = current && join(workspace.dir, dirname(STORE_FILE), `replaced-${Date.now()}.db`)
  if (keptAt) await backUp(workspace, keptAt)
  const rows = await ledger.write(async (tx) => {
    if ((await trailHead(tx))?.hash !== current)
      throw new InputError('the store', 'is being written to', 'Stop the processes that use it first.')
    const freeze = (await findWalletState(tx))?.freeze
    const copied = await copyWallet(source, tx)
    // Only the owner ends a freeze, and this one may never have reached the chain.
    if (freeze && freeze.at !== (await findWalletState(tx))?.freeze?.at)
      await freezeStore(tx, { code: freeze.code, reason: freeze.reason, epoch: freeze.epoch })
    return copied
  })
  return { ...from, rows, keptAt }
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
  return withFile(workspace, join(dir, STORE_FILE), async (file) => {
    const requireUnmoved = async (db: Db): Promise<Head> => {
      if (await wasMoved(db)) throw new InputError(STORE_FILE, 'has been moved already')
      return requireHead(db, STORE_FILE)
    }
    await file.read(requireUnmoved)
    // It may ask the node, so it comes before the lock.
    const current = await checkReplacement(gate, file, STORE_FILE)
    return file.write(async (tx) => {
      const copy = await replaceStore(workspace, tx, await requireUnmoved(tx), current)
      await markMoved(tx, gate.chainId, gate.sender)
      return copy
    })
  })
}
