import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { wireAddress, wireQuantity, wireWord } from '../base/wire.ts'
import type { Rpc } from './rpc.ts'

/** The newest sealed block. */
export type Head = {
  number: bigint
  hash: Hex
  timestamp: bigint
  baseFeePerGas: bigint
  gasLimit: bigint
  miner: Address
  mixHash: Hex
}

const headSchema: z.ZodType<Head> = z.object({
  number: wireQuantity,
  hash: wireWord,
  timestamp: wireQuantity,
  baseFeePerGas: wireQuantity,
  gasLimit: wireQuantity,
  miner: wireAddress,
  mixHash: wireWord,
})

/** Reads the newest sealed block's header. */
export function readHead(rpc: Rpc): Promise<Head> {
  return rpc.request('eth_getBlockByNumber', ['latest', false], headSchema)
}

/** Whether a reorg has put another block in a head's place. */
export async function wasReplaced(rpc: Rpc, head: Head): Promise<boolean> {
  const now = await rpc.request('eth_getBlockByNumber', [toHex(head.number), false], headSchema.nullable())
  return now?.hash !== head.hash
}

/** An account's nonce at the end of a block. */
export async function readNonce(
  rpc: Rpc,
  address: Address,
  block: bigint | 'latest' | 'pending',
): Promise<number> {
  const tag = typeof block === 'bigint' ? toHex(block) : block
  return Number(await rpc.request('eth_getTransactionCount', [address, tag], wireQuantity))
}

/** Whether the node is a development chain, which mines on demand and holds nothing of value. */
export async function isDevNode(rpc: Rpc): Promise<boolean> {
  const version = await rpc.request('web3_clientVersion', [], z.string()).catch(() => '')
  return /^(anvil|hardhat)/i.test(version)
}

/** The time that windows and expiries are measured by, in seconds: the later of the clock's and the block's. */
export function timeAt(blockTimestamp = 0n): number {
  return Math.max(Math.floor(Date.now() / 1000), Number(blockTimestamp))
}
