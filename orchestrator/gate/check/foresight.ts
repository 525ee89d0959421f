import type { Hex } from 'viem'
import { findWalletState, policyDigests, seenOf } from '../../ledger/index.ts'
import { InputError, Refusal } from '../../model/index.ts'
import type { Policy, Ruling } from '../../policy/index.ts'
import { revokeFunction } from '../../protocols/index.ts'
import { findPolicy, type Gate, tryDraft } from '../wallet/index.ts'
import { checkPolicy } from './policy.ts'
import type { Request } from './request.ts'

/** What can be said of a request with no node. */
export type Foresight = {
  /** Set to the digest last seen in force, if stage 1 must refuse the request whichever digest the chain holds. */
  refusedUnder?: Hex
  isRevoke?: boolean
}

/** A time at which no signature lasts too long. Only the node knows the true one. */
const ANY_TIME = Number.MAX_SAFE_INTEGER

function rulingUnder(gate: Gate, policy: Policy, request: Request): Ruling | undefined {
  try {
    return checkPolicy(gate, policy, request.propose(policy.names), request, ANY_TIME)
  } catch (error) {
    if (error instanceof Refusal || error instanceof InputError) return undefined
    throw error
  }
}

/** A policy is in force only if its text is known here. So what no known text allows needs no look at the chain. */
export async function foresee(gate: Gate, request: Request): Promise<Foresight> {
  const state = await gate.ledger.read(findWalletState)
  // A frozen wallet's caller must hear of the freeze, or of its end.
  const seen = state && !state.freeze ? seenOf(gate.registries.freezeSwitch, state) : undefined
  const last = seen?.epoch ? await findPolicy(gate, seen.digest) : undefined
  if (!last) return {}
  const calls = rulingUnder(gate, last, request)?.intent.calls
  if (calls) return { isRevoke: calls.length > 0 && calls.every((call) => revokeFunction(call, last.names)) }
  const draft = tryDraft(gate)
  const known = draft instanceof InputError ? [] : [draft]
  for (const digest of await gate.ledger.read(policyDigests))
    known.push((await findPolicy(gate, digest)) ?? last)
  const mayPass = known.some((policy) => policy.digest !== last.digest && rulingUnder(gate, policy, request))
  return mayPass ? {} : { refusedUnder: last.digest }
}
