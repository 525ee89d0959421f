import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { wireAddress, wireBytes, wireQuantity, wireWord } from '../base/index.ts'
import { ifServed } from './activity.ts'
import { bisectBlocks } from './bisect.ts'
import { ifKept } from './dropped.ts'
import { RpcError } from './rpc/error.ts'
import type { RequestOptions, Rpc } from './rpc/rpc.ts'
import { DEPOSIT_TYPE, unsealedHash, wireCount } from './wire-fields.ts'

/** The outcome of a transaction in a sealed block. */
export type Receipt = {
  hash: Hex
  from: Address
  to: Address | null
  status: 'success' | 'reverted'
  blockNumber: bigint
  blockHash: Hex
  transactionIndex: number
  gasUsed: bigint
  /** All that the sender paid: gas times price, plus the L1 and operator fees of an OP-stack chain. */
  fee: bigint
  logs: { address: Address; topics: Hex[]; data: Hex }[]
}

const sealedSchema = z
  .object({
    transactionHash: wireWord,
    type: wireCount.nullish(),
    from: wireAddress,
    to: wireAddress.nullish(),
    status: wireQuantity.refine((status) => status <= 1n, 'expected 0x0 or 0x1'),
    blockNumber: wireQuantity,
    blockHash: wireWord,
    transactionIndex: wireCount,
    gasUsed: wireQuantity,
    effectiveGasPrice: wireQuantity.nullish(),
    l1Fee: wireQuantity.nullish(),
    operatorFeeScalar: wireQuantity.nullish(),
    operatorFeeConstant: wireQuantity.nullish(),
    daFootprintGasScalar: z.unknown().optional(),
    logs: z.array(z.object({ address: wireAddress, topics: z.array(wireWord), data: wireBytes })),
  })
  .refine((raw) => raw.effectiveGasPrice != null || raw.type === DEPOSIT_TYPE, 'expected effectiveGasPrice')

const preconfirmedSchema = z.object({ blockHash: unsealedHash })

/** A node's receipt. It is undefined while there is none, or only a preconfirmed one, which may yet change. */
export const receiptSchema: z.ZodType<Receipt | undefined> = z
  .preprocess((raw) => (preconfirmedSchema.safeParse(raw).success ? null : raw), sealedSchema.nullable())
  .transform((raw) => (raw ? toReceipt(raw) : undefined))

const receiptOf = (hash: Hex): z.ZodType<Receipt | undefined> =>
  receiptSchema.refine(
    (receipt) => !receipt || receipt.hash === hash.toLowerCase(),
    'is the receipt of another transaction',
  )

/** The receipt of a transaction, once it is in a sealed block that the node has seen. */
export function readReceipt(rpc: Rpc, hash: Hex): Promise<Receipt | undefined> {
  return rpc.request('eth_getTransactionReceipt', [hash], receiptOf(hash))
}

/** The receipt of a transaction that is known to be in a block. Nothing if the node has dropped it. */
export async function readLandedReceipt(
  rpc: Rpc,
  hash: Hex,
  block: bigint,
  where?: RequestOptions,
): Promise<Receipt | undefined> {
  const schema = receiptOf(hash).refine((receipt) => receipt !== undefined, 'is not sealed')
  const receipt = await ifKept(rpc, block, (options) =>
    rpc.request('eth_getTransactionReceipt', [hash], schema, { ...options, ...where }),
  )
  if (receipt) return receipt
  // geth forgets which block a transaction is in long before it drops the block's receipts.
  const amongAll = z
    .array(z.looseObject({ transactionHash: wireWord }))
    .nullable()
    .transform((all): unknown => all?.find(({ transactionHash }) => transactionHash === hash) ?? null)
    .pipe(receiptSchema)
  return ifKept(rpc, block, (options) =>
    rpc.request('eth_getBlockReceipts', [toHex(block)], amongAll, { ...options, ...where, isOptional: true }),
  ).catch((error) => {
    if (error instanceof RpcError && !error.retryable) return undefined
    throw error
  })
}

/** The last of some blocks whose receipts the node has dropped. */
export async function findLastDropped(rpc: Rpc, first: bigint, last: bigint): Promise<bigint | undefined> {
  const probe = async (block: bigint) => ({
    block,
    fingerprint: (await keepsReceipts(rpc, block)) ? 'kept' : 'gone',
  })
  const oldest = await probe(first)
  if (oldest.fingerprint === 'kept') return undefined
  const [edge] = await bisectBlocks(oldest, await probe(last), probe)
  return edge?.before.block ?? last
}

/** Whether the node keeps a block's receipts. If not, it may leave the block's logs out of its answers in silence. */
export async function keepsReceipts(rpc: Rpc, block: bigint): Promise<boolean> {
  // An answer that leaves logs out is no failure, so they never come from a fallback.
  const where = { oneUrl: true }
  const hashes = z.object({ transactions: z.array(wireWord) })
  const found = await ifKept(rpc, block, (options) =>
    rpc.request('eth_getBlockByNumber', [toHex(block), false], hashes, { ...options, ...where }),
  )
  if (!found) return false
  const [hash] = found.transactions
  if (hash) return (await readLandedReceipt(rpc, hash, block, where)) !== undefined
  const all = ifKept(rpc, block, (options) =>
    rpc.request('eth_getBlockReceipts', [toHex(block)], z.array(z.unknown()), {
      ...options,
      ...where,
      isOptional: true,
    }),
  )
  // Without that method, an empty block tells nothing.
  return (await ifServed(all.then(Boolean))) ?? true
}

function toReceipt(raw: z.infer<typeof sealedSchema>): Receipt {
  const { from, blockNumber, blockHash, transactionIndex, gasUsed, logs } = raw
  return {
    hash: raw.transactionHash,
    from,
    to: raw.to ?? null,
    status: raw.status === 1n ? 'success' : 'reverted',
    blockNumber,
    blockHash,
    transactionIndex,
    gasUsed,
    fee: gasUsed * (raw.effectiveGasPrice ?? 0n) + (raw.l1Fee ?? 0n) + operatorFeeOf(raw),
    logs,
  }
}

function operatorFeeOf(raw: z.infer<typeof sealedSchema>): bigint {
  const scaled = raw.gasUsed * (raw.operatorFeeScalar ?? 0n)
  // The Jovian upgrade changed the scalar's unit, and added the footprint scalar to receipts.
  const variable = raw.daFootprintGasScalar == null ? scaled / 1_000_000n : scaled * 100n
  return variable + (raw.operatorFeeConstant ?? 0n)
}
