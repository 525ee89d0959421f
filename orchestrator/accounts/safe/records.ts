import type { Address } from 'viem'
import { z } from 'zod'
import { wireAddress } from '../../base/index.ts'
import { defineNote, type Ledger, type Tx } from '../../ledger/index.ts'
import type { Call } from '../../model/index.ts'
import { unwrapForModule } from './envelope.ts'
import type { Installation } from './state.ts'

/** The Safe of each module that this store has had, so that its old actions can still be reconciled. */
const safesNote = defineNote('safe-modules', z.record(wireAddress, wireAddress))

const serialNote = defineNote('module-serial', z.int())

/** Records that a module is, or was, the wallet's. */
export async function recordModule(tx: Tx, { module, safe }: Installation): Promise<void> {
  await safesNote.save(tx, { ...(await safesNote.read(tx)), [module]: safe })
}

/** The Safe that a call has a recorded module act for, and the calls that it makes. */
export async function recordedAction(
  ledger: Ledger,
  call: Call,
): Promise<{ wallet: Address; calls: Call[] } | undefined> {
  const calls = unwrapForModule(call)?.calls
  const wallet = calls && (await ledger.read(safesNote.read))?.[call.to]
  return wallet && { wallet, calls }
}

/**
 * An id that no action has had. Ids count up, since the module keeps 256 of them in a slot. A store that has lost
 * its count must be affirmed again, so the epoch keeps its ids apart from the old ones.
 */
export function takeId(ledger: Ledger, epoch: number): Promise<bigint> {
  return ledger.write(async (tx) => {
    const serial = (await serialNote.read(tx)) ?? 0
    await serialNote.save(tx, serial + 1)
    return (BigInt(epoch) << 64n) + BigInt(serial)
  })
}
