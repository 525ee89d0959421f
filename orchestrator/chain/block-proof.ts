import { setTimeout as sleep } from 'node:timers/promises'
import { type Address, type Hex, keccak256, stringToHex, zeroHash } from 'viem'
import { z } from 'zod'
import { max } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import type { Header } from './head.ts'
import { RpcError } from './rpc/error.ts'
import type { Rpc } from './rpc/rpc.ts'

// A node may answer a pinned read from a neighbouring block: anvil does while it mines. So each read also
// asks the EVM that ran it for the block hashes that it knows, and they are held against the block's header.

const TRIES = 4
const PAUSE_MS = 20
/** Far enough back that any state near the block has recorded this hash, if the chain records them at all. */
const OLDER = 64n
/** Where the EVM counts a parent chain's blocks, as on Arbitrum, its number is further off than this. */
const OTHER_COUNT = 100_000n

/** EIP-2935's contract, which keeps the hashes of earlier blocks in the state itself. */
export const HISTORY: Address = '0x0000f90827f1c53a10cb7a02335b175320002935'

/** Returns `sload(height % 8191)`: that contract's getter, less the range check that would hide a later state. */
export const HISTORY_GETTER: Hex = '0x611fff5f3506545f5260205ff3'

/** What the EVM showed of its block. Both lists follow `heightsAround`. */
export type Evidence = { number: bigint; timestamp: bigint; hashes: readonly Hex[]; recorded: readonly Hex[] }

/** The node answered from another block than the one that was asked for. */
export class WrongBlock extends Refusal {
  constructor(rpc: Rpc, number: bigint) {
    super('STALE_SNAPSHOT', `the node at ${rpc.origin} answered for block ${number} from another block`, {
      hint: 'Try again, or use another node.',
      retryable: true,
    })
  }
}

/** The blocks whose hashes tell a block's state from its neighbours'. */
export function heightsAround(number: bigint): bigint[] {
  return [number - OLDER, number - 1n, number, number + 1n].map((height) => max(height, 0n))
}

/** Whether evidence is of this block's state. With `isOverridden`, the EVM was told that it is two blocks later. */
export async function isFrom(
  rpc: Rpc,
  block: Header,
  evidence: Evidence,
  isOverridden: boolean,
): Promise<boolean> {
  const [olderHash, parentHash, ownHash, nextHash] = evidence.hashes
  const [olderRecord, parentRecord, ownRecord] = evidence.recorded
  // A block's state has recorded its parent's hash, and not yet its own.
  if (ownRecord === block.hash) return false
  if (parentRecord === block.parentHash && block.number > 0n) return true

  // The state is an earlier one, or the chain records no hashes.
  if (!isOverridden) {
    const distance = max(evidence.number - block.number, block.number - evidence.number)
    return distance === 0n || (distance > OTHER_COUNT && evidence.timestamp === block.timestamp)
  }
  const anvil = await anvilKind(rpc)
  if (anvil) {
    // anvil keeps hashes with each state, and makes up those that it lacks. A fork asks its origin for them.
    const madeUp = keccak256(stringToHex(String(block.number + 1n)))
    return ownHash === block.hash && (anvil === 'fork' || nextHash === madeUp)
  }
  if (olderRecord !== zeroHash && olderRecord === olderHash) return false
  // geth does not know the hash of the block that it runs on.
  return ownHash === block.hash || parentHash === block.parentHash
}

/** Repeats `ask`, which gives nothing until its answer is proven to be from the block. */
export async function untilProven<T>(
  rpc: Rpc,
  number: bigint,
  ask: (isRetry: boolean) => Promise<T | undefined>,
): Promise<T> {
  for (let tries = 0; tries < TRIES; tries++) {
    if (tries > 1) await sleep(PAUSE_MS * tries)
    const answer = await ask(tries > 0)
    if (answer !== undefined) return answer
  }
  throw new WrongBlock(rpc, number)
}

type AnvilKind = 'own chain' | 'fork' | undefined

const anvilKinds = new WeakMap<Rpc, AnvilKind>()
const nodeInfoSchema = z.object({ forkConfig: z.object({ forkUrl: z.string().nullish() }) })

async function anvilKind(rpc: Rpc): Promise<AnvilKind> {
  if (anvilKinds.has(rpc)) return anvilKinds.get(rpc)
  const info = await rpc.request('anvil_nodeInfo', [], nodeInfoSchema, { alone: true }).catch((error) => {
    if (error instanceof RpcError && !error.retryable) return undefined
    throw error
  })
  anvilKinds.set(rpc, info && (info.forkConfig.forkUrl ? 'fork' : 'own chain'))
  return anvilKinds.get(rpc)
}
