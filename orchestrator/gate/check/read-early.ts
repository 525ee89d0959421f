import { startLedger } from '../../ledger/index.ts'
import { InputError, ignoreRefusal, type Proposal } from '../../model/index.ts'
import type { Policy } from '../../policy/index.ts'
import { createNames } from '../../protocols/index.ts'
import { findPolicy, type Gate, tryDraft } from '../wallet/index.ts'
import type { Request } from './request.ts'

type Reading = { proposal: Proposal; policy: Pick<Policy, 'names' | 'rulesBySelector'> }

/** Reads a request before the policy in force is known: by the last one seen, or else by the draft. */
export async function readEarly(gate: Gate, request: Request): Promise<Reading | InputError> {
  const lastSeen = await startLedger(gate.ledger, gate.chainId, gate.sender)
    .then(({ seen }) => seen && findPolicy(gate, seen.digest))
    .catch(ignoreRefusal)
  let problem: InputError | undefined
  const bare = { names: createNames(gate.wallet), rulesBySelector: new Map() }
  for (const find of [() => lastSeen, () => tryDraft(gate), () => bare]) {
    const policy = find()
    if (!policy || policy instanceof InputError) continue
    try {
      return { proposal: request.propose(policy.names), policy }
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problem ??= error
    }
  }
  return problem as InputError
}
