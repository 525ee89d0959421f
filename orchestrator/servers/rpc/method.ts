import { getAddress } from 'viem'
import { z } from 'zod'
import { InputError, messageOf } from '../../base/errors.ts'
import type { Gate } from '../../gate/gate.ts'
import type { Action } from '../../intent/action.ts'
import type { Decision } from '../../store/decision.ts'
import type { Interlock } from '../../workspace/interlock.ts'
import { UNSURE } from '../outcome.ts'
import { CODES, ProviderError } from './errors.ts'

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
    [z.string().regex(/^0x[0-9a-fA-F]{1,64}$/, 'expected a hex quantity such as "0x1"'), z.int().min(0)],
    {
      error: 'expected a hex quantity such as "0x1"',
    },
  )
  .transform(BigInt)

/** Hands a request to the node, outside the batches that the gate waits on. */
export function askNode({
  gate,
  method,
  params,
}: Pick<RpcCall, 'gate' | 'method' | 'params'>): Promise<unknown> {
  return gate.rpc.request(method, params, z.unknown(), { alone: true })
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
export async function sendAction({ interlock, method, signal }: RpcCall, action: Action): Promise<Decision> {
  try {
    return await interlock.send(action, { signal, source: method })
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new ProviderError(CODES.waiting, `${messageOf(error)}. ${UNSURE}`)
  }
}
