import type { Address } from 'viem'
import { findSafeOf, type Ledger, takeModuleSerial } from '../../ledger/index.ts'
import type { Call } from '../../model/index.ts'
import { unwrapForModule } from './envelope.ts'

/** The Safe that a call has a recorded module act for, and the calls that it makes. */
export async function recordedAction(
  ledger: Ledger,
  call: Call,
): Promise<{ wallet: Address; calls: Call[] } | undefined> {
  const calls = unwrapForModule(call)?.calls
  const wallet = calls && (await ledger.read((db) => findSafeOf(db, call.to)))
  return wallet && { wallet, calls }
}

/**
 * An id that no action has had. Ids count up, since the module keeps 256 of them in a slot. A store that has lost
 * its count must be affirmed again, so the epoch keeps its ids apart from the old ones.
 */
export async function takeId(ledger: Ledger, epoch: number): Promise<bigint> {
  return (BigInt(epoch) << 64n) + BigInt(await ledger.write(takeModuleSerial))
}
