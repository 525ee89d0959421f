import type { Address, Hex } from 'viem'
import { digestOf } from '../../base/index.ts'
import type { Resumption } from '../../ledger/index.ts'
import {
  type Bound,
  type Call,
  callsIntent,
  type Decision,
  type Names,
  type Proposal,
  parseAction,
  propose,
  storedKey,
} from '../../model/index.ts'
import type { Gate } from '../wallet/index.ts'

/** Something to put through the gate. */
export type Request = {
  /** Resolves it in a policy's vocabulary. Throws an `InputError` if it cannot be read in it. */
  propose(names: Names): Proposal
  /** The hash of the action as written. */
  hash: string
  /** As it is stored. */
  idempotencyKey?: string
  /** The named agent that asks. A caller with no name may use every rule. */
  agent?: string
  /** For a purchase: what it pays for, less the query. A rule that allows it must list the host. */
  url?: string
  /** For a purchase: the intent of this try. Its caller cannot use the signature of any other try. */
  wantedIntentHash?: Hex
  /** It may use the rules that only Interlock itself can invoke. No caller's action sets this. */
  builtIn?: boolean
  /** It is one of Interlock's own revokes, which wait in no line. Every stage still checks it. */
  isUrgent?: boolean
  /** Its caller has not heard the answer until whoever passes that on calls `markTold`. */
  isToldLater?: boolean
  /** What Interlock calls an action of its own. */
  summary?: string
  /** It is a held action that these people have agreed to, in this epoch and under this policy. */
  approved?: {
    id: string
    epoch: number
    digest: Hex
    expiresAt: number
    demands: { rule: string; approvers: Address[]; required: number }[]
    approvedBy: Address[]
    approval: Decision['approval']
  }
  /** It is the rest of an action in the ledger, checked again before more of it is signed. */
  resumes?: Resumption
}

/** A caller's action as a request. Throws an `InputError` if its shape is wrong. */
export function actionRequest(gate: Gate, input: unknown, source: string, agent?: string): Request {
  const action = parseAction(input, source)
  const proposals = new WeakMap<Names, Proposal>()
  return {
    propose(names) {
      const proposal = proposals.get(names) ?? propose(names, gate.chainId, action, source)
      proposals.set(names, proposal)
      return proposal
    },
    hash: digestOf(action),
    idempotencyKey: action.idempotencyKey && storedKey(action.idempotencyKey, agent),
    agent,
  }
}

/** Calls that Interlock itself has made up, as a request. They pass every stage like any other. */
export function callsRequest(
  gate: Gate,
  calls: readonly Call[],
  declared?: Bound[],
  delegate?: Address,
  from: Address = gate.wallet,
): Request {
  const intent = callsIntent(gate.chainId, from, calls, delegate)
  return { propose: () => ({ intent, declared }), hash: intent.hash }
}
