import { type Address, type Hex, toHex } from 'viem'
import { recoverAuthorizationAddress } from 'viem/utils'
import { z } from 'zod'
import { lowerAddress, wireAddress, wireBytes, wireQuantity, wireWord } from '../base/index.ts'
import { headerSchema } from './head.ts'
import type { RequestOptions, Rpc } from './rpc/rpc.ts'
import { unsealedHash, wireCount } from './wire-fields.ts'

/** A transaction of any type. */
export type Transaction = {
  hash: Hex
  type: number
  from: Address
  to: Address | null
  nonce: number
  value: bigint
  input: Hex
  /** Null until its block is sealed. */
  blockNumber: bigint | null
  authorizations: SignedDelegation[]
}

const LAST_ETHEREUM_TYPE = 4

const signatureWord = wireQuantity.transform((value) => toHex(value, { size: 32 }))

const authorizationSchema = z.object({
  chainId: wireCount,
  address: wireAddress,
  nonce: wireCount,
  r: signatureWord,
  s: signatureWord,
  yParity: wireCount,
})

/** An EIP-7702 tuple. Anyone can put one in a transaction, valid or not. */
export type SignedDelegation = z.output<typeof authorizationSchema>

const transactionSchema: z.ZodType<Transaction> = z
  .object({
    hash: wireWord,
    type: wireCount.default(0),
    from: wireAddress,
    to: wireAddress.nullish(),
    nonce: wireCount.nullish(),
    value: wireQuantity.nullish(),
    input: wireBytes.nullish(),
    blockNumber: wireQuantity.nullish(),
    blockHash: wireWord.nullish(),
    authorizationList: z.array(authorizationSchema).nullish(),
  })
  .refine(
    // Deposits and later types may lack these, and one of them must not make a whole block unreadable.
    (raw) => raw.type > LAST_ETHEREUM_TYPE || (raw.nonce != null && raw.value != null && raw.input != null),
    'expected nonce, value and input',
  )
  .transform((raw) => ({
    hash: raw.hash,
    type: raw.type,
    from: raw.from,
    to: raw.to ?? null,
    nonce: raw.nonce ?? 0,
    value: raw.value ?? 0n,
    input: raw.input ?? '0x',
    blockNumber: unsealedHash.safeParse(raw.blockHash).success ? null : (raw.blockNumber ?? null),
    authorizations: raw.authorizationList ?? [],
  }))

const blockSchema = headerSchema.extend({ transactions: z.array(transactionSchema) })

/** A sealed block with its transactions. */
export type Block = z.output<typeof blockSchema>

/** A transaction, pending or landed. Undefined if the node does not know it. */
export async function readTransaction(rpc: Rpc, hash: Hex): Promise<Transaction | undefined> {
  const schema = transactionSchema.refine(
    (found) => found.hash === hash.toLowerCase(),
    'is another transaction',
  )
  return (await rpc.request('eth_getTransactionByHash', [hash], schema.nullable())) ?? undefined
}

/** A block with its transactions. A node that lacks it is lagging, and is asked again. */
export function readBlock(rpc: Rpc, number: bigint, options?: RequestOptions): Promise<Block> {
  const schema = blockSchema.refine((block) => block.number === number, 'is another block')
  return rpc.request('eth_getBlockByNumber', [toHex(number), true], schema, options)
}

/** Who signed a tuple. Undefined if no chain would accept the signature; chain id and nonce are not compared. */
export async function authorityOf(authorization: SignedDelegation): Promise<Address | undefined> {
  const { chainId, nonce, yParity } = authorization
  const exact = Number.isSafeInteger(chainId) && Number.isSafeInteger(nonce)
  if (!exact || yParity > 1) return undefined
  return recoverAuthorizationAddress({ authorization }).then(lowerAddress, () => undefined)
}
