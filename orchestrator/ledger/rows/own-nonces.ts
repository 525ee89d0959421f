import type { Address } from 'viem'
import { z } from 'zod'
import { planRecord, useRecord } from '../../model/index.ts'
import type { Db } from '../ledger.ts'

const usesRecord = z.object({ uses: z.array(useRecord) })

/** Whether the gate's own settled transactions used every account nonce below this one. */
export async function ownsNoncesBelow({ sql, scope }: Db, nonce: number): Promise<boolean> {
  const settled = sql
    .selectFrom('steps')
    .where('scope', '=', scope)
    .where('state', 'in', ['landed', 'reverted', 'cancelled'])
  const rows = nonce > 0 ? await settled.select('nonce').where('nonce', '<', nonce).execute() : []
  const own = new Set(rows.map((row) => row.nonce))
  for (let used = 0; used < nonce; used++) {
    if (own.has(used)) continue
    // A change of delegate takes a second nonce for its authorization.
    const before = await settled
      .select('plan')
      .where('nonce', '=', used - 1)
      .where('state', '!=', 'cancelled')
      .executeTakeFirst()
    if (!before || planRecord.parse(JSON.parse(before.plan)).order.delegate === undefined) return false
  }
  return true
}

/** Whether the gate signed a permit for each of a token's nonces below `count`, from `first` on. */
export async function ownsPermits(
  { sql, scope }: Db,
  token: Address,
  count: number,
  first = 0,
): Promise<boolean> {
  if (count <= first) return true
  const rows = await sql
    .selectFrom('signatures')
    .select('record')
    .where('scope', '=', scope)
    .where('state', 'in', ['live', 'newly-used', 'used'])
    .execute()
  const nonces = rows
    .flatMap(({ record }) => usesRecord.parse(JSON.parse(record)).uses)
    .filter((use) => use.kind === 'permit' && use.token === token && use.nonce >= first && use.nonce < count)
    .map(({ nonce }) => nonce)
  return new Set(nonces).size === count - first
}
