import { z } from 'zod'
import { ROLES } from '../model/index.ts'
import type { Db, Tx } from './ledger.ts'
import { defineNote } from './rows/notes.ts'
import { append } from './trail.ts'

const tokenRecord = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  hash: z.string(),
  createdAt: z.string(),
})

/** A named bearer token. Only its hash is kept. */
export type AccessToken = z.output<typeof tokenRecord>

const tokensNote = defineNote('access-tokens', z.array(tokenRecord))

/** The tokens that stand, oldest first. */
export async function accessTokens(db: Db): Promise<AccessToken[]> {
  return (await tokensNote.read(db)) ?? []
}

/** Adds a token. The trail gets its name and role. */
export async function addAccessToken(tx: Tx, token: AccessToken): Promise<void> {
  await tokensNote.save(tx, [...(await accessTokens(tx)), token])
  await append(tx, 'token', { event: 'created', name: token.name, role: token.role })
}

/** Revokes the tokens that pass a test, and gives them. */
export async function revokeAccessTokens(
  tx: Tx,
  test: (token: AccessToken) => boolean,
): Promise<AccessToken[]> {
  const all = await accessTokens(tx)
  const revoked = all.filter(test)
  if (revoked.length > 0)
    await tokensNote.save(
      tx,
      all.filter((token) => !revoked.includes(token)),
    )
  for (const { name, role } of revoked) await append(tx, 'token', { event: 'revoked', name, role })
  return revoked
}
