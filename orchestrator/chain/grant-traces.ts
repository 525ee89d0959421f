import { type Address, toHex } from 'viem'
import { sum, wireBytes } from '../base/index.ts'
import { PERMIT2, type Token } from '../model/index.ts'
import { PERMIT_COUNTERS, PERMIT_GETTERS } from '../protocols/index.ts'
import { readAll } from './bulk-read.ts'
import { readNonce } from './head.ts'
import { allowanceQuery, balanceQuery } from './holdings.ts'
import { type Query, type StateView, viewAt, wordOf, wordQuery } from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** A contract on which a wallet can grant something. One that is no token reads as an ERC-20 with no balance. */
export type Granting = Pick<Token, 'address' | 'standard'>

/** What one token's state shows of the signatures that may have granted it. */
export type TokenTraces = {
  address: Address
  permits: number
  /** Permit2 can draw it. Permit2 counts permits by spender, so they cannot be listed. */
  isOpenToPermit2: boolean
  /** It is an NFT whose permits are counted by id or in no order, so they cannot be listed either. */
  hasUncountedPermits: boolean
}

/** What granting leaves in the state. A transaction or a delegation raises `nonce`; a delegate's call need not. */
export type GrantTraces = { nonce: number; hasCode: boolean; tokens: TokenTraces[] }

/** The getters by which a token may count a wallet's permits. */
export function permitQueries(token: Address, wallet: Address): Query[] {
  return PERMIT_COUNTERS.map((selector) => wordQuery(token, selector, wallet))
}

/** How many of the wallet's permits each token has taken. */
export async function readPermitCounts(
  view: StateView,
  tokens: readonly Address[],
  wallet: Address,
): Promise<Record<Address, number>> {
  const counts = tokens.map(async (token) => {
    const answers = await readAll(view, permitQueries(token, wallet))
    return [token, Number(sum(answers.map((answer) => wordOf(answer) ?? 0n)))]
  })
  return Object.fromEntries(await Promise.all(counts))
}

/** Reads a wallet's traces at the end of a block, in one round trip. */
export async function readGrantTraces(
  rpc: Rpc,
  wallet: Address,
  tokens: readonly Granting[],
  block: bigint,
): Promise<GrantTraces> {
  const queriesOf = (token: Granting): Query[] => [
    allowanceQuery({ via: 'token', token: token.address, spender: PERMIT2 }, wallet),
    balanceQuery(token, wallet),
    wordQuery(token.address, PERMIT_GETTERS.domainSeparator),
    wordQuery(token.address, PERMIT_GETTERS.unorderedNonces, wallet, 0n),
    ...permitQueries(token.address, wallet),
  ]
  const [nonce, code, answers] = await Promise.all([
    readNonce(rpc, wallet, block),
    rpc.request('eth_getCode', [wallet, toHex(block)], wireBytes),
    readAll(viewAt(rpc, block), tokens.flatMap(queriesOf)),
  ])
  return {
    nonce,
    hasCode: code !== '0x',
    tokens: tokens.map((token) => {
      const [toPermit2 = 0n, held = 0n, domain, unordered, ...counts] = answers
        .splice(0, queriesOf(token).length)
        .map((answer) => wordOf(answer))
      // An allowance for one NFT ends when it leaves the wallet, so only NFTs that are held matter.
      const holdsSignable = held > 0n && domain !== undefined
      return {
        address: token.address,
        permits: counts.reduce((total: number, count = 0n) => total + Number(count), 0),
        isOpenToPermit2: toPermit2 > 0n,
        hasUncountedPermits: token.standard !== 'erc20' && (holdsSignable || unordered !== undefined),
      }
    }),
  }
}
