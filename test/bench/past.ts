import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import Libsql from 'libsql'
import { sha256 } from '../../orchestrator/base/index.ts'
import { readWalletState } from '../../orchestrator/ledger/index.ts'
import { saveWalletState } from '../../orchestrator/ledger/rows/wallet-state.ts'
import type { Tables } from '../../orchestrator/ledger/sql/tables.ts'
import { STORE_FILE } from '../../orchestrator/workspace/index.ts'
import type { TestWorkspace } from '../support/workspace.ts'
import { PAYMENT, type Rig } from './rig.ts'

/** At this pace the past crosses the start of every window, and what lies inside one leaves room under its cap. */
const SECONDS_APART = 30

type Row = Record<string, string | number | null>

/**
 * A wallet with at least this many trail entries. It makes one real payment, whose rows in every table that
 * grows are then copied in bulk: each copy has its own id, key, hash, nonce and time, and the trail stays a chain.
 */
export async function payerWithPast(rig: Rig, entries: number): Promise<TestWorkspace> {
  const w = await rig.newPayer()
  const { id, transactions } = await w.lands(PAYMENT)
  const file = new Libsql(join(w.dir, STORE_FILE))
  file.exec('pragma cache_size = -1000000; begin')
  const copies = copyPayment(file, { id, hash: transactions[0]?.hash ?? '' }, entries)
  file.exec('commit; pragma wal_checkpoint(truncate); pragma shrink_memory')
  file.close()
  await rig.chain.client.setNonce({ address: w.wallet.address, nonce: copies + 1 })
  await w.gate.ledger.write(async (tx) =>
    saveWalletState(tx, { ...(await readWalletState(tx)), nextNonce: copies + 1 }),
  )
  return w
}

function copyPayment(file: Libsql.Database, real: { id: string; hash: string }, entries: number): number {
  function table<Name extends keyof Tables>(name: Name, filter = '') {
    const rows = file.prepare(`select * from ${name} ${filter}`).all() as Tables[Name][]
    const columns = Object.keys(rows[0] ?? {})
    const statement = file.prepare(`insert into ${name} (${columns}) values (${columns.map(() => '?')})`)
    return { rows, insert: (row: Row) => statement.run(columns.map((column) => row[column])) }
  }
  const trail = table('trail', `where line like '%${real.id}%' order by seq`)
  const [actions, steps, attempts, meters] = [
    table('actions'),
    table('steps'),
    table('attempts'),
    table('meters'),
  ]
  let head = file.prepare('select seq, hash from trail order by seq desc').get() as {
    seq: number
    hash: string
  }
  const copies = Math.ceil((entries - head.seq - 1) / trail.rows.length)
  file.exec('delete from meters')
  const charge = (count: number, age: number): void => {
    for (const row of meters.rows)
      meters.insert({ ...row, time: row.time - age, total: String(BigInt(row.total) * BigInt(count)) })
  }

  for (let nonce = 1; nonce <= copies; nonce++) {
    const [id, hash] = [randomBytes(8).toString('hex'), `0x${randomBytes(32).toString('hex')}`]
    const age = (copies + 1 - nonce) * SECONDS_APART
    const renamed = (text: string | null): string =>
      String(text).replaceAll(real.id, id).replaceAll(real.hash, hash)
    for (const row of actions.rows) {
      const own = { id, idempotency_key: `order-${id}`, created_at: row.created_at - age * 1000 }
      actions.insert({ ...row, ...own, decision: renamed(row.decision) })
    }
    // The real payment stays the newest settled step, which is the one that is checked against the chain.
    for (const row of steps.rows) {
      const block = Math.floor((Number(row.block) * nonce) / (copies + 1))
      steps.insert({ ...row, action_id: id, nonce, block, tx_hash: hash, result: renamed(row.result) })
    }
    for (const row of attempts.rows)
      attempts.insert({ ...row, action_id: id, id: hash, attempt: renamed(row.attempt) })
    charge(nonce, age)
    for (const row of trail.rows) {
      const seq = head.seq + 1
      const payload = renamed(
        row.line.slice(row.line.indexOf('"payload"'), row.line.lastIndexOf('"prevHash"')),
      )
      const rest = `${payload}"prevHash":"${head.hash}","seq":${seq},${row.line.slice(row.line.lastIndexOf('"timestamp"'))}`
      head = { seq, hash: sha256(`{${rest}`) }
      trail.insert({ ...row, ...head, line: `{"hash":"${head.hash}",${rest}` })
    }
  }
  charge(copies + 1, 0)
  return copies
}
