import type { Address } from 'viem'
import { wireBytes } from '../../base/index.ts'
import { type Receipt, type Rpc, readReceipt, type Transaction } from '../../chain/index.ts'
import type { Call, Order } from '../../model/index.ts'
import { countNoncesUsed, readSponsorNonce } from './nonces.ts'
import { isSignedBy, unwrapSponsored } from './sponsored.ts'

/** The node, and the gas station whose transactions count as sponsored. */
export type ChainView = { rpc: Rpc; station: Address }

/** A transaction that is proven to be the wallet making an order's call. A sponsored one has a `wrapper`. */
export type Landing = { receipt: Receipt; noncesUsed: number; wrapper: Wrapper | undefined }

type Wrapper = NonNullable<ReturnType<typeof unwrapSponsored>>

/** Whether a transaction, direct or sponsored, names this wallet as its caller. */
export function isForWallet(transaction: Transaction, wallet: Address, station: Address): boolean {
  return transaction.from === wallet || unwrapSponsored(transaction, { station })?.wallet === wallet
}

/** Whether a transaction, direct or sponsored, names exactly the order's wallet, target, value and calldata. */
export function carries(transaction: Transaction, { from, call }: Order, station: Address): boolean {
  const isOrdered = (made: Omit<Call, 'to'> & { to: Address | null }): boolean =>
    made.to === call.to && made.value === call.value && made.data === call.data
  if (transaction.from === from) return isOrdered({ ...transaction, data: transaction.input })
  const wrapper = unwrapSponsored(transaction, { station })
  return wrapper?.wallet === from && isOrdered(wrapper.call)
}

/** Proves a transaction that `carries` the order. Nothing if it is unsealed, too old or not the wallet's doing. */
export async function proveLanding(
  view: ChainView,
  order: Order,
  transaction: Transaction,
): Promise<Landing | undefined> {
  const receipt = await readReceipt(view.rpc, transaction.hash)
  if (!receipt || receipt.blockNumber <= order.block) return undefined
  const wrapper = transaction.from === order.from ? undefined : unwrapSponsored(transaction, view)
  if (wrapper && !(await isGenuine(view, order, wrapper, receipt))) return undefined
  const noncesUsed = await countNoncesUsed(view.rpc, order, transaction, receipt)
  return { receipt, noncesUsed, wrapper }
}

/** A sponsored call that reverts keeps its nonce, and its signature is public. Gives its deadline while it is good. */
export async function usableUntil(
  { rpc }: ChainView,
  { from }: Order,
  { wrapper }: Landing,
  head: { number: bigint; timestamp: bigint },
): Promise<number | undefined> {
  if (!wrapper || head.timestamp > wrapper.deadline) return undefined
  return wrapper.nonce >= (await readSponsorNonce(rpc, from, head.number)) ? wrapper.deadline : undefined
}

/**
 * Whether a reverted sponsored call's nonce has since been used by none of the station's transactions in `seen`.
 * Its signature may then have been handed straight to the wallet, and the call made after all.
 */
export async function isNonceUnaccounted(
  view: ChainView,
  { from }: Order,
  { wrapper }: Landing,
  seen: readonly Transaction[],
  block: bigint,
): Promise<boolean> {
  if (!wrapper || wrapper.nonce >= (await readSponsorNonce(view.rpc, from, block))) return false
  const rivals = seen.filter((transaction) => unwrapSponsored(transaction, view)?.nonce === wrapper.nonce)
  const receipts = await Promise.all(rivals.map(({ hash }) => readReceipt(view.rpc, hash)))
  return !receipts.some((receipt) => receipt?.status === 'success')
}

async function isGenuine(
  view: ChainView,
  order: Order,
  wrapper: Wrapper,
  receipt: Receipt,
): Promise<boolean> {
  const { rpc, station } = view
  // The delegate has checked the signature, unless there is no station here and the call did nothing.
  if (receipt.status === 'success')
    return (await rpc.request('eth_getCode', [station, 'latest'], wireBytes)) !== '0x'
  // A stranger can make a look-alike revert, with a false signature or a used one. And if the nonce was
  // used, whoever submitted the signature first has made the call, so this revert does not speak for it.
  const isSigned = await isSignedBy(order.from, wrapper, order.chainId)
  return isSigned && wrapper.nonce >= (await readSponsorNonce(rpc, order.from, receipt.blockNumber))
}
