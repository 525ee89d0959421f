import type { Address } from 'viem'
import { z } from 'zod'
import { grantRecord } from './records.ts'
import type { Db } from './store.ts'

const recordSchema = z.object({ grant: grantRecord })

/** The tokens on which the ledger has ever known a spender to hold a grant. */
export async function grantedTokens({ sql, scope }: Db): Promise<Set<Address>> {
  const rows = await sql.selectFrom('allowances').select('record').where('scope', '=', scope).execute()
  return new Set(rows.map(({ record }) => recordSchema.parse(JSON.parse(record)).grant.token))
}
