import type { Address } from 'viem'
import { z } from 'zod'
import { wireAddress } from '../base/index.ts'
import type { Db, Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'

// The guards and modules that this store has set up for its wallet. Verdicts and findings depend on them.

/** The guard that `guard install` last chose, which may still wait for its affirmation, and those before it. */
const newestGuard = defineNote('guard', wireAddress)
const earlierGuards = defineNote('earlier-guards', z.array(wireAddress))

/** Every guard that this store has installed or begun to install, newest first. */
export async function recordedGuards(db: Db): Promise<Address[]> {
  const newest = await newestGuard.read(db)
  return newest ? [newest, ...((await earlierGuards.read(db)) ?? [])] : []
}

/** Records that an address is meant as the wallet's guard. */
export async function recordGuard(tx: Tx, guard: Address): Promise<void> {
  const recorded = await recordedGuards(tx)
  await earlierGuards.save(
    tx,
    recorded.filter((earlier) => earlier !== guard),
  )
  await newestGuard.save(tx, guard)
}

/** The Safe of each module that this store has had, so that its old actions can still be reconciled. */
const safesNote = defineNote('safe-modules', z.record(wireAddress, wireAddress))
const serialNote = defineNote('module-serial', z.int())

/** Records that a module is, or was, the wallet's. */
export async function recordModule(
  tx: Tx,
  { module, safe }: { module: Address; safe: Address },
): Promise<void> {
  await safesNote.save(tx, { ...(await safesNote.read(tx)), [module]: safe })
}

/** The Safe that a recorded module acts for. */
export async function findSafeOf(db: Db, module: Address): Promise<Address | undefined> {
  return (await safesNote.read(db))?.[module]
}

/** Takes the next number for an action through a module. This store gives none twice. */
export async function takeModuleSerial(tx: Tx): Promise<number> {
  const serial = (await serialNote.read(tx)) ?? 0
  await serialNote.save(tx, serial + 1)
  return serial
}
