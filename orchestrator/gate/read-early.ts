import { startStore } from '../audit/trail.ts'
import { InputError } from '../base/errors.ts'
import type { Proposal } from '../intent/intent.ts'
import { createNames } from '../intent/names.ts'
import type { Policy } from '../policy/policy.ts'
import type { Gate } from './gate.ts'
import { findPolicy, tryDraft } from './policies.ts'
import type { Request } from './request.ts'

type Reading = { proposal: Proposal; policy: Pick<Policy, 'names' | 'rulesBySelector'> }

/** Reads a request before the policy in force is known: by the last one seen, or else by the draft. */
export async function readEarly(gate: Gate, request: Request): Promise<Reading | InputError> {
  const lastSeen = await startStore(gate.store, gate.chainId, gate.wallet)
    .then(({ seen }) => seen && findPolicy(gate, seen.digest))
    .catch(() => undefined)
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
