import type { Address } from 'viem'
import { PERMIT2, type Use } from '../model/index.ts'
import { type Query, readAll, type StateView, wordOf, wordQuery } from './reader.ts'

const NONCES = '0x7ecebe00'
const AUTHORIZATION_STATE = '0xe94a0102'
const NONCE_BITMAP = '0x4fe02b44'
const PERMIT2_ALLOWANCE = '0x927da105'

function nonceQuery({ kind, token, party, nonce }: Use, owner: Address): Query {
  if (kind === 'permit') return wordQuery(token, NONCES, owner)
  if (kind === 'payment') return wordQuery(token, AUTHORIZATION_STATE, owner, nonce)
  if (kind === 'permit2-transfer') return wordQuery(PERMIT2, NONCE_BITMAP, owner, nonce >> 8n)
  return wordQuery(PERMIT2, PERMIT2_ALLOWANCE, owner, token, party)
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
