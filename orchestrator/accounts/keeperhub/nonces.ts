import { type Address, toHex } from 'viem'
import { wireQuantity } from '../../base/index.ts'
import {
  type Receipt,
  type Rpc,
  readBlock,
  readNonce,
  type Transaction,
  walkNonces,
} from '../../chain/index.ts'
import type { Order } from '../../model/index.ts'
import { SPONSOR_NONCE_SLOT } from './constants.ts'

type At = bigint | 'latest' | 'pending'

const tagOf = (at: At): string => (typeof at === 'bigint' ? toHex(at) : at)

/** How many of the wallet's sponsored calls have succeeded. One that reverts is not counted. */
export async function readSponsorNonce(rpc: Rpc, wallet: Address, at: At): Promise<bigint> {
  const word = await rpc.request('eth_getStorageAt', [wallet, SPONSOR_NONCE_SLOT, tagOf(at)], wireQuantity)
  return BigInt.asUintN(128, word)
}

/** Both nonces as one value. It changes with everything the wallet does, bar a sponsored call that reverts. */
export async function readActivity(rpc: Rpc, wallet: Address, at: At): Promise<string> {
  return (await Promise.all([readNonce(rpc, wallet, at), readSponsorNonce(rpc, wallet, at)])).join()
}

/** How far a landed transaction raised the wallet's account nonce. */
export async function countNoncesUsed(
  rpc: Rpc,
  order: Order,
  transaction: Transaction,
  receipt: Receipt,
): Promise<number> {
  if (transaction.authorizations.length === 0) return transaction.from === order.from ? 1 : 0
  const [block, opening] = await Promise.all([
    readBlock(rpc, receipt.blockNumber),
    readNonce(rpc, order.from, receipt.blockNumber - 1n),
  ])
  const account = { wallet: order.from, chainId: order.chainId }
  const earlier = { transactions: block.transactions.slice(0, receipt.transactionIndex) }
  const { nonce } = await walkNonces(account, earlier, opening)
  return (await walkNonces(account, { transactions: [transaction] }, nonce)).used
}
