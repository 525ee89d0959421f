import type { TrailPayload } from '../model/index.ts'
import type { Policy } from '../policy/index.ts'
import type { Tx } from './ledger.ts'
import { findPolicyText, savePolicyText } from './rows/policies.ts'
import { append } from './trail.ts'

/** The entries that go with no change to an action, a budget or the wallet's state. */
type Event = 'admin' | 'agent' | 'evidence' | 'execution' | 'reconciliation' | 'watch'

/** Appends something that happened. Every other kind of entry is written by the transition that it describes. */
export async function recordEvent<Type extends Event>(
  tx: Tx,
  type: Type,
  payload: TrailPayload<Type>,
): Promise<void> {
  await append(tx, type, payload)
}

/** Keeps a policy's text under its digest, so that it can come into force from anywhere. */
export async function recordPolicy(tx: Tx, { digest, text }: Pick<Policy, 'digest' | 'text'>): Promise<void> {
  if ((await findPolicyText(tx, digest)) === text) return
  await savePolicyText(tx, digest, text)
  await append(tx, 'policy', { digest, text })
}
