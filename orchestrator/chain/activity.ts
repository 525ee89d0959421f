import { type Address, type Hex, keccak256, toHex, zeroHash } from 'viem'
import { z } from 'zod'
import { wireBytes, wireQuantity, wireWord } from '../base/index.ts'
import { bisectBlocks, type Sample, type SamplePair } from './bisect.ts'
import { readNonce } from './head.ts'
import { RpcError } from './rpc/error.ts'
import { ASK_AGAIN_MS, type Rpc } from './rpc/rpc.ts'
import { wireCount } from './wire-fields.ts'

const NO_CODE: readonly Hex[] = [keccak256('0x'), zeroHash]

/** An account at the end of a block. */
export type Mark = Sample & { nonce: number; hasCode: boolean }

/** A block in which an account changed. */
export type Change = SamplePair<Mark>

/** Which blocks to search: those after `after`, up to and including `last`. `slot` counts a delegate's calls. */
export type ActivityQuery = { account: Address; slot: Hex; after: bigint; last: bigint }

/** The account as a search found it at first, and every block in which it changed. */
export type Activity = { opening: Mark; changes: Change[] }

const lacksProofsUntil = new WeakMap<Rpc, number>()

const proofSchema = z.object({
  nonce: wireCount,
  balance: wireQuantity,
  codeHash: wireWord,
  storageHash: wireWord,
})

/** Gives nothing where the node says that it lacks the method or the state. Any other failure is thrown. */
export function ifServed<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (error instanceof RpcError && error.kind === 'unsupported') return undefined
    throw error
  })
}

/** Bisects for the blocks in which an account acted. Gives nothing if the node lacks their state. */
export async function findActivity(rpc: Rpc, query: ActivityQuery): Promise<Activity | undefined> {
  const { account, slot } = query
  // An account with no code acts only by its nonce, so its balance, which strangers can change, is left out.
  const mark = (block: bigint, nonce: number, held: unknown[] | undefined): Mark => ({
    block,
    nonce,
    hasCode: held !== undefined,
    fingerprint: [nonce, held].join(),
  })
  async function byProof(block: bigint): Promise<Mark> {
    const { nonce, ...held } = await rpc.request('eth_getProof', [account, [], toHex(block)], proofSchema)
    return mark(block, nonce, NO_CODE.includes(held.codeHash) ? undefined : Object.values(held))
  }
  async function byGetters(block: bigint): Promise<Mark> {
    const tag = toHex(block)
    const [nonce, code] = await Promise.all([
      readNonce(rpc, account, block),
      rpc.request('eth_getCode', [account, tag], wireBytes),
    ])
    if (code === '0x') return mark(block, nonce, undefined)
    const held = await Promise.all([
      rpc.request('eth_getBalance', [account, tag], wireQuantity),
      rpc.request('eth_getStorageAt', [account, slot, tag], wireQuantity),
    ])
    return mark(block, nonce, [code, ...held])
  }
  if (performance.now() < (lacksProofsUntil.get(rpc) ?? 0)) return ifServed(search(query, byGetters))
  return search(query, byProof).catch(async (error) => {
    if (!(error instanceof RpcError) || error.retryable) throw error
    // Many providers keep old state and refuse old proofs, each in its own words. Only the getters decide.
    const activity = await ifServed(search(query, byGetters))
    if (activity) lacksProofsUntil.set(rpc, performance.now() + ASK_AGAIN_MS)
    return activity
  })
}

async function search(query: ActivityQuery, probe: (block: bigint) => Promise<Mark>): Promise<Activity> {
  const [opening, closing] = await Promise.all([probe(query.after), probe(query.last)])
  return { opening, changes: await bisectBlocks(opening, closing, probe) }
}
