import type { Hex } from 'viem'
import type { Db, Tx } from '../ledger.ts'

/** The text of a policy that was put up for anchoring. */
export async function findPolicyText({ sql, scope }: Db, digest: Hex): Promise<string | undefined> {
  const row = await sql
    .selectFrom('policies')
    .select('text')
    .where('scope', '=', scope)
    .where('digest', '=', digest)
    .executeTakeFirst()
  return row?.text
}

/** Keeps a policy's text under its digest. */
export async function savePolicyText({ sql, scope }: Tx, digest: Hex, text: string): Promise<void> {
  await sql
    .insertInto('policies')
    .values({ scope, digest, text })
    .onConflict((conflict) => conflict.columns(['scope', 'digest']).doUpdateSet({ text }))
    .execute()
}

/** The digests of all the policies whose text is kept. */
export async function policyDigests({ sql, scope }: Db): Promise<Hex[]> {
  const rows = await sql.selectFrom('policies').select('digest').where('scope', '=', scope).execute()
  return rows.map(({ digest }) => digest as Hex)
}
