import { defineNote, isAlive, type Lease, type Ledger, leaseRecord } from '../../ledger/index.ts'

/** How long a leader on another machine may be silent before it is taken for dead. */
export const LEASE_MS = 30_000

const leaseNote = defineNote('watch-lease', leaseRecord)

/** Takes or renews the lead, unless another watcher that is alive holds it. */
export function takeLead(ledger: Ledger, lease: Lease): Promise<boolean> {
  return ledger.write(async (tx) => {
    const leader = await leaseNote.read(tx)
    if (leader?.token !== lease.token && isAlive(leader)) return false
    await leaseNote.save(tx, { ...lease, until: Date.now() + LEASE_MS })
    return true
  })
}

/** Gives up the lead, so that another machine need not wait for it to lapse. */
export function leaveLead(ledger: Ledger, lease: Lease): Promise<void> {
  return ledger.write(async (tx) => {
    if ((await leaseNote.read(tx))?.token === lease.token) await leaseNote.save(tx, { ...lease, until: 0 })
  })
}
