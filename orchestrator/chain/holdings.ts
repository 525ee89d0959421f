import type { Address } from 'viem'
import { type Allowance, type Asset, type Grant, type Names, tokensWithBalance } from '../model/index.ts'
import { allowanceGetter, allowanceOfWords, TOKEN_GETTERS } from '../protocols/index.ts'
import { readAll } from './bulk-read.ts'
import { type Answer, isSilent, type Query, READER, type StateView, wordOf, wordQuery } from './reader.ts'

// The getters that say what an address holds and what others may take from it.

/** Asks how much of an asset a holder has. */
export function balanceQuery({ standard, address, id }: Asset, holder: Address): Query {
  if (standard === 'native') return wordQuery(READER, TOKEN_GETTERS.balanceOf, holder)
  if (id === undefined) return wordQuery(address, TOKEN_GETTERS.balanceOf, holder)
  return standard === 'erc721'
    ? wordQuery(address, TOKEN_GETTERS.ownerOf, id)
    : wordQuery(address, TOKEN_GETTERS.balanceOfId, holder, id)
}

/** Reads the answer to `balanceQuery`; nothing if the getter failed. */
export function balanceFrom(asset: Asset, holder: Address, answer: Answer | undefined): bigint | undefined {
  // ownerOf reverts for a token that does not exist, which nobody holds.
  if (asset.standard === 'erc721' && asset.id !== undefined)
    return wordOf(answer) === BigInt(holder) ? 1n : 0n
  return wordOf(answer)
}

/** The wallet's balance of each of the policy's tokens that has one and answers. */
export async function readBalances(
  view: StateView,
  { tokens, wallet }: Names,
): Promise<Map<Address, bigint>> {
  const counted = tokensWithBalance({ tokens })
  const answers = await readAll(
    view,
    counted.map((token) => balanceQuery(token, wallet)),
  )
  return new Map(
    counted.flatMap((token, index) => {
      const balance = balanceFrom(token, wallet, answers[index])
      return balance === undefined ? [] : [[token.address, balance]]
    }),
  )
}

/** Asks how large a grant of `owner` is. */
export function allowanceQuery(grant: Grant, owner: Address): Query {
  return wordQuery(...allowanceGetter(grant, owner))
}

/** Reads the answer to `allowanceQuery`; nothing if the getter failed. */
export function allowanceFrom(grant: Grant, answer: Answer | undefined): Allowance | undefined {
  const word = wordOf(answer)
  if (grant.id !== undefined) return { grant, amount: word === BigInt(grant.spender) ? 1n : 0n }
  if (isSilent(answer)) return { grant, amount: 0n }
  return word === undefined ? undefined : allowanceOfWords(grant, word, wordOf(answer, 1))
}

/** How large each of some grants of `owner` is; nothing for one whose getter failed. */
export async function readGrants(
  view: StateView,
  grants: readonly Grant[],
  owner: Address,
): Promise<(Allowance | undefined)[]> {
  const answers = await readAll(
    view,
    grants.map((grant) => allowanceQuery(grant, owner)),
  )
  return grants.map((grant, index) => allowanceFrom(grant, answers[index]))
}
