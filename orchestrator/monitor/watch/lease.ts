import { defineNote, type Holder, holderRecord, isAlive, type Ledger } from '../../ledger/index.ts'

/** How long a leader on another machine may be silent before it is taken for dead. */
export const LEASE_MS = 30_000

const leaseNote = defineNote('watch-lease', holderRecord)

/** Takes or renews the lead, unless another watcher that is alive holds it. */
export function takeLead(ledger: Ledger, holder: Holder): Promise<boolean> {
  return ledger.write(async (tx) => {
    const leader = await leaseNote.read(tx)
    if (leader?.token !== holder.token && isAlive(leader)) return false
    await leaseNote.save(tx, { ...holder, until: Date.now() + LEASE_MS })
    return true
  })
}

/** Gives up the lead, so that another machine need not wait for it to lapse. */
export function leaveLead(ledger: Ledger, holder: Holder): Promise<void> {
  return ledger.write(async (tx) => {
    if ((await leaseNote.read(tx))?.token === holder.token) await leaseNote.save(tx, { ...holder, until: 0 })
  })
}
