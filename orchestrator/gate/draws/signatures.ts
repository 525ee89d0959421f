import { size } from 'viem'
import {
  blocksIn,
  type Head,
  REORG_SECONDS,
  readNoncesSpent,
  type StateView,
  timeAt,
  viewAt,
} from '../../chain/index.ts'
import {
  type Followed,
  followedSignatures,
  liveSignatures,
  moveSignatures,
  type SignatureState,
} from '../../ledger/index.ts'
import { type Call, isGrant, type Use } from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'
import { readLosers, readTaken } from './outcomes.ts'

/** The shortest form of a signature. */
const SIGNATURE_BYTES = 64

/** For each traced call, the decisions whose live signatures it submits. `views[n]` is the state after `n` calls. */
export async function findSubmitted(
  gate: Gate,
  calls: readonly Call[],
  views: readonly StateView[],
): Promise<string[][]> {
  const mayCarry = ({ data }: Call): boolean => size(data) > SIGNATURE_BYTES + 32
  const live = calls.some(mayCarry) ? await gate.ledger.read(liveSignatures) : []
  const uses = live.flatMap((row) => row.uses)
  const owners = live.flatMap(({ actionId, uses }) => uses.map(() => actionId))
  const spent = await Promise.all(
    calls.map((call, index) =>
      mayCarry(call) ? readNoncesSpent(views[index + 1] as StateView, gate.wallet, uses) : [],
    ),
  )
  const isFirst = (call: number, use: number): boolean => spent.findIndex((after) => after[use]) === call
  return calls.map((_, call) => [...new Set(owners.filter((_, use) => isFirst(call, use)))])
}

/**
 * Ends the signatures whose nonce is spent at a block, or whose deadline the chain has passed with it unspent, and
 * revives the grants whose use a reorg undid. Run it before allowances read at that block are taken in, since it explains them.
 */
export async function settleSignatures(gate: Gate, head: Head): Promise<void> {
  const followed = await gate.ledger.read(followedSignatures)
  const spent = await readNoncesSpent(
    viewAt(gate.rpc, head),
    gate.wallet,
    followed.flatMap(({ uses }) => uses),
  )
  const depth = followed.some(({ usedAt }) => usedAt !== undefined)
    ? await blocksIn(gate.rpc, REORG_SECONDS)
    : 0n
  const moves = followed.flatMap((row) => {
    const state = nextState(row, spent.splice(0, row.uses.length), head, depth)
    return state ? [{ row, state }] : []
  })
  if (moves.length === 0) return
  const upto = moves.flatMap(({ row, state }) =>
    row.uses.filter(({ permit2 }) => state === 'used' && permit2 === 'upto'),
  )
  const grants = moves.flatMap(({ row, state }) => (state === 'newly-used' ? row.uses : []))
  const [taken, losers] = await Promise.all([readTaken(gate, upto, head), readLosers(gate, grants, head)])
  const settled = moves.map((move) => {
    const use = move.row.uses[0] as Use
    return { ...move, taken: taken.get(use), hasLost: losers.includes(use) }
  })
  await gate.ledger.write((tx) => moveSignatures(tx, settled, head.number, timeAt(head.timestamp)))
}

/** A payment stays charged whatever a reorg does, so only grants are followed past their use. */
function nextState(
  { uses, usedAt }: Followed,
  spent: readonly (boolean | undefined)[],
  head: Head,
  reorgDepth: bigint,
): SignatureState | undefined {
  const isUnspent = spent.every((one) => one === false)
  if (usedAt !== undefined) {
    if (isUnspent) return head.number >= usedAt ? 'live' : undefined
    return spent.includes(true) && head.number >= usedAt + reorgDepth ? 'used' : undefined
  }
  if (spent.includes(true)) return uses.some(isGrant) ? 'newly-used' : 'used'
  return isUnspent && uses.every(({ deadline }) => deadline < head.timestamp) ? 'expired' : undefined
}
