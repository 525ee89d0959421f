import { getAddress, maxUint256, zeroHash } from 'viem'
import { z } from 'zod'
import { actionRequest, findEarlier, type Gate, readForCaller } from '../../gate/index.ts'
import { findAction, markHanded } from '../../ledger/index.ts'
import { type Action, type Decision, InputError, messageOf, Refusal } from '../../model/index.ts'
import type { Interlock } from '../../workspace/index.ts'
import { hashOfDecision, UNSURE } from '../outcome.ts'
import { CODES, ProviderError } from './errors.ts'

/** For this long after a client was given a hash, the same request counts as a retry. */
const RETRY_MS = 600_000

/** One JSON-RPC request. `signal` says that its caller has gone. */
export type RpcCall = {
  interlock: Interlock
  gate: Gate
  method: string
  params: unknown[]
  signal?: AbortSignal
}

/** Answers a request. */
export type Method = (call: RpcCall) => Promise<unknown>

/** A JSON-RPC quantity. Some libraries write a chain id or a zero as a plain number. */
export const quantityField: z.ZodType<bigint> = z
  .union(
    [
      z
        .string()
        .regex(/^0x[0-9a-fA-F]{1,64}$/, 'expected a hex quantity, such as "0x10" for 16; a value counts wei'),
      z.int().min(0),
      z.bigint().min(0n).max(maxUint256),
    ],
    {
      error: 'expected a hex quantity, such as "0x10" for 16; a value counts wei',
    },
  )
  .transform(BigInt)

/** Hands a request to the node, outside the batches that the gate waits on. */
export function askNode({
  gate,
  method,
  params,
}: Pick<RpcCall, 'gate' | 'method' | 'params'>): Promise<unknown> {
  // A bare integer that no double holds came as a bigint, and a node takes it in hex.
  const sent = JSON.parse(
    JSON.stringify(params, (_, item) => (typeof item === 'bigint' ? `0x${item.toString(16)}` : item)),
  )
  return readForCaller(gate, () => gate.rpc.request(method, sent, z.unknown(), { alone: true }))
}

/** Refuses a request that names another account than the wallet. */
export function assertOwnAccount({ wallet }: Gate, account: string | null | undefined): void {
  if (account == null || account === wallet) return
  throw new ProviderError(
    CODES.otherAccount,
    `this gate signs for ${getAddress(wallet)} only, not for ${getAddress(account)}`,
  )
}

/** Puts an action through the gate. An unexpected error may have come after the signature, and says so. */
export async function sendAction(call: RpcCall, action: Action): Promise<Decision> {
  const { interlock, gate, method, signal } = call
  const isKeyless = action.idempotencyKey === undefined
  if (isKeyless) await assertNoStaleRepeat(call, action)
  const decision = await interlock.send(action, { signal, source: method }).catch((error) => {
    throw error instanceof InputError
      ? error
      : new ProviderError(CODES.waiting, `${messageOf(error)}. ${UNSURE}`)
  })
  const isWaiting = decision.status === 'unknown' || decision.status === 'held'
  const givesHandle = method === 'wallet_sendCalls' || hashOfDecision(decision) !== undefined
  if (isWaiting && givesHandle && !signal?.aborted) await markHanded(gate.ledger, decision.id)
  return decision
}

/**
 * Refuses a request that repeats one whose hash the client was given long ago. It may be a late retry, or a
 * second payment by a client that read the first receipt from another node. Either guess could be wrong.
 */
async function assertNoStaleRepeat({ interlock, gate, method }: RpcCall, action: Action): Promise<void> {
  const request = actionRequest(gate, action, method, interlock.agent)
  const earlier = await gate.ledger
    .read(async (db) => {
      const id = await findEarlier(db, request, zeroHash)
      return id === undefined ? undefined : findAction(db, id)
    })
    .catch((error) => {
      // The gate meets the same fault, and answers with a decision.
      if (!(error instanceof Refusal)) throw error
    })
  const handedAt = earlier?.detail.handedAt
  if (!earlier || handedAt === undefined || Date.now() - handedAt < RETRY_MS) return
  const decision = await interlock.decision(earlier.decision.id)
  if (decision.status !== 'executed') return
  throw new ProviderError(
    CODES.refused,
    `Nothing new was sent: an identical request has landed as ${hashOfDecision(decision)} (decision ${decision.id}). To make another, first read that receipt from this endpoint, or give an idempotencyKey.`,
    decision,
  )
}
