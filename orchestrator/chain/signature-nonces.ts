import type { Address } from 'viem'
import { PERMIT2, type Use } from '../model/index.ts'
import { PERMIT_GETTERS, PERMIT2_GETTERS } from '../protocols/index.ts'
import { type Query, readAll, type StateView, wordOf, wordQuery } from './reader.ts'

function nonceQuery({ kind, token, party, nonce }: Use, owner: Address): Query {
  if (kind === 'permit') return wordQuery(token, PERMIT_GETTERS.nonces, owner)
  if (kind === 'payment') return wordQuery(token, PERMIT_GETTERS.authorizationState, owner, nonce)
  if (kind === 'permit2-transfer') return wordQuery(PERMIT2, PERMIT2_GETTERS.nonceBitmap, owner, nonce >> 8n)
  return wordQuery(PERMIT2, PERMIT2_GETTERS.allowance, owner, token, party)
}

/** Whether each use's nonce has been spent; nothing where the contract does not say. */
export async function readNoncesSpent(
  view: StateView,
  owner: Address,
  uses: readonly Use[],
): Promise<(boolean | undefined)[]> {
  const answers = await readAll(
    view,
    uses.map((use) => nonceQuery(use, owner)),
  )
  return uses.map(({ kind, nonce }, index) => {
    const word = wordOf(answers[index], kind === 'permit2-allowance' ? 2 : 0)
    if (word === undefined) return undefined
    if (kind === 'payment') return word !== 0n
    return kind === 'permit2-transfer' ? ((word >> (nonce & 255n)) & 1n) === 1n : word > nonce
  })
}
