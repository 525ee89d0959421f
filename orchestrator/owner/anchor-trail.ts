import { encodeFunctionData, type Hex } from 'viem'
import { auditAnchorAbi } from '../../generated/contracts.ts'
import { anchorKeyOf } from '../chain/index.ts'
import {
  callsRequest,
  findStoreFault,
  type Gate,
  observeCurrent,
  type Request,
  send,
  sendAdmin,
} from '../gate/index.ts'
import { startLedger, trailHead } from '../ledger/index.ts'
import { type Decision, InputError } from '../model/index.ts'

/** An attempt to commit the trail's head. `hash` is set if it landed; `decision` if the wallet tried. */
export type TrailAnchoring = {
  seq: number
  head: Hex
  by: 'wallet' | 'guardian'
  hash?: Hex
  decision?: Decision
}

/** The trail's head, and the wallet's action that would commit it. */
export async function planTrailAnchor(gate: Gate): Promise<{ seq: number; head: Hex; request: Request }> {
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  const { seq, hash: head } = (await gate.ledger.read(trailHead)) as { seq: number; hash: Hex }
  const data = encodeFunctionData({ abi: auditAnchorAbi, functionName: 'anchor', args: [head] })
  const request = {
    ...callsRequest(gate, [{ to: gate.registries.auditAnchor, value: 0n, data }], [], undefined, gate.sender),
    builtIn: true,
    summary: `anchor the trail up to entry ${seq}`,
  }
  return { seq, head, request }
}

/** Commits the head through the gate, or through the guardian if the wallet cannot. */
export async function anchorTrail(gate: Gate): Promise<TrailAnchoring> {
  const { seq, head, request } = await planTrailAnchor(gate)
  const guardian = await gate.guardian()
  const decision = await send(gate, request).catch((error) => {
    // A watcher may run with the guardian's key alone.
    if (guardian && error instanceof InputError) return undefined
    throw error
  })
  if (decision && (decision.status !== 'blocked' || !guardian))
    return {
      seq,
      head,
      by: 'wallet',
      decision,
      hash: decision.status === 'executed' ? decision.transactions[0]?.hash : undefined,
    }

  // The head of another store would make the real one look rolled back.
  const standing = await observeCurrent(gate)
  const fault = await gate.ledger.read((db) => findStoreFault(db, standing))
  if (fault || !guardian) throw fault
  const args = [anchorKeyOf(gate.sender), head]
  const { hash } = await sendAdmin(gate, guardian, {
    contract: 'auditAnchor',
    functionName: 'anchorKeyed',
    args,
  })
  return { seq, head, by: 'guardian', hash }
}
