import { append } from '../audit/trail.ts'
import { type Head, timeAt } from '../chain/head.ts'
import { type Allowance, grantKey } from '../intent/assets.ts'
import { meterCharges } from '../invariants/claim.ts'
import { chargesForDraws, type Fall } from '../invariants/draws.ts'
import { liveAllowances, readAllowance, saveAllowance } from '../store/allowances.ts'
import { chargeMeters } from '../store/meters.ts'
import type { Db, Tx } from '../store/store.ts'
import type { Gate } from './gate.ts'
import { grantsInMotion } from './ledger.ts'

/** Books as outflow what spenders drew outside the gate. */
export async function bookFalls(tx: Tx, falls: readonly Fall[], block: bigint, now: number): Promise<void> {
  const charges = chargesForDraws(falls)
  if (charges.length === 0) return
  await chargeMeters(tx, meterCharges(charges), now)
  await append(tx, 'draw', { block, charges })
}

/** The allowances, as read at a block, that differ from what the ledger left. */
async function findNews(db: Db, allowances: Iterable<Allowance>): Promise<Allowance[]> {
  const tracked = new Map((await liveAllowances(db)).map((record) => [grantKey(record.grant), record]))
  const moving = await grantsInMotion(db)
  return [...allowances].filter(({ grant, amount }) => {
    const record = tracked.get(grantKey(grant))
    return (
      !moving.has(grantKey(grant)) && (amount !== (record?.amount ?? 0n) || record?.loggedAt !== undefined)
    )
  })
}

/** Takes allowances read at a block into the ledger. One below what the ledger left has been drawn on. */
export async function absorbAllowances(
  gate: Gate,
  head: Head,
  allowances: readonly Allowance[],
): Promise<void> {
  if (allowances.length === 0 || (await gate.store.read((db) => findNews(db, allowances))).length === 0)
    return
  const [block, now] = [head.number, timeAt(head.timestamp)]
  await gate.store.write(async (tx) => {
    const falls: Fall[] = []
    for (const { grant, amount } of await findNews(tx, allowances)) {
      const tracked = await readAllowance(tx, grant)
      if (tracked.block > block) continue
      if (amount < tracked.amount)
        falls.push({ grant, amount: tracked.amount - amount, rules: tracked.rules })
      const since = amount > tracked.amount && { since: now, sinceBlock: block }
      const loggedAt = (tracked.loggedAt ?? 0n) > block ? tracked.loggedAt : undefined
      await saveAllowance(tx, { ...tracked, ...since, amount, block, loggedAt })
    }
    await bookFalls(tx, falls, block, now)
  })
}
