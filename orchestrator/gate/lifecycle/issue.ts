import type { Hex } from 'viem'
import { timeAt } from '../../chain/index.ts'
import {
  awaitsHandOver,
  issueSignature,
  readAction,
  readWalletState,
  recordHandOver,
} from '../../ledger/index.ts'
import {
  type Decision,
  hashOf,
  type Intent,
  isPurchase,
  Refusal,
  toRefusal,
  withVerdict,
} from '../../model/index.ts'
import type { Clearance, Request } from '../check/index.ts'
import { assertNotFrozen, checkFreeze, type Gate } from '../wallet/index.ts'
import { checkAgain, findTwin, originOf, type Repeat } from './reserve.ts'

/** Stage 5 for a signature: what it allows is reserved and recorded first, unless a twin got there before. */
export async function issue(clearance: Clearance, signal?: AbortSignal): Promise<Decision | Repeat> {
  const { gate, run, ruling, examined, standing, request } = clearance
  const { intent } = ruling
  const { epoch, digest, head } = standing.snapshot
  const decision: Decision = {
    ...run.decision,
    status: 'signed',
    stages: withVerdict(run.decision.stages, 'execute', 'pass'),
  }
  const twin = await gate.ledger.write(async (tx) => {
    const earlier = await findTwin(tx, clearance)
    if (earlier) return earlier
    await checkAgain(tx, clearance)
    await issueSignature(tx, originOf(clearance), decision, {
      intent,
      claim: examined.claims[0],
      epoch,
      digest,
      block: head.number,
      now: timeAt(head.timestamp),
      isHeard: !request.approved,
    })
    return undefined
  })
  if (twin) return twin
  return attach(decision, async () => {
    const signature = await signIntent(gate, intent)
    // An approved purchase may be signed in another's call, such as the approver's. `withSignature` hands it over later.
    if (isPurchase(request) && !request.approved) await handOver(gate, decision.id, signal)
    return signature
  })
}

/** Records that the caller gets the signature. If the caller has left, it refuses, so that the next try can replace this one. */
async function handOver({ ledger }: Gate, id: string, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) throw new Refusal('CALLER_LEFT', 'the caller went away', { retryable: true })
  await ledger.write((tx) => recordHandOver(tx, id))
}

async function signIntent({ account: { executor }, ledger }: Gate, intent: Intent): Promise<Hex> {
  if (!executor.sign)
    throw new Refusal('CANNOT_SIGN', `the ${executor.name} executor sends transactions only`, {
      hint: 'The order is recorded. Pre-sign it with setPreSignature.',
    })
  if (hashOf(intent) !== intent.hash)
    throw new Refusal('INTENT_CHANGED', 'what would be signed is not what the gate checked')
  const signature = await executor.sign(intent)
  // An account may be slow to sign, and a signature that has been given cannot be taken back.
  assertNotFrozen(await ledger.read(readWalletState))
  return signature
}

/** Adds the signature. A failure frees no budget, since the account may have signed all the same; only a later try can. */
async function attach(decision: Decision, sign: () => Promise<Hex>): Promise<Decision> {
  try {
    return { ...decision, signature: await sign() }
  } catch (error) {
    const { code, message, hint, retryable } = toRefusal(error)
    const reason = `it was authorized, but the signature cannot be given now: ${message}`
    return {
      ...decision,
      status: 'failed',
      stage: 'execute',
      code,
      reason,
      hint,
      retryable,
      stages: withVerdict(decision.stages, 'execute', 'refused'),
    }
  }
}

/** The caller that asks for a signature. If it gives `wantedIntentHash`, it gets the signature of that intent or none. */
type Taker = Pick<Request, 'wantedIntentHash'> & { signal?: AbortSignal }

/**
 * Gives a signed decision its signature again. None is stored, so the same message is signed anew,
 * and only while the epoch and the policy that allowed it stand.
 */
export async function withSignature(
  gate: Gate,
  decision: Decision,
  { wantedIntentHash = decision.intentHash, signal }: Taker = {},
): Promise<Decision> {
  if (decision.status !== 'signed' || decision.signature) return decision
  try {
    const stored = await gate.ledger.read((db) => readAction(db, decision.id))
    const { issued } = stored.detail
    // It has just been withdrawn.
    if (!issued) return stored.decision
    const isOtherTry = wantedIntentHash !== decision.intentHash
    if (isOtherTry && !awaitsHandOver(stored)) return decision
    if (isOtherTry)
      throw new Refusal('RENEWED', 'it is that of another try, which has not paid', { retryable: true })
    const { epoch, digest } = (await checkFreeze(gate)).snapshot
    if (issued.epoch !== epoch || issued.digest !== digest)
      throw new Refusal('SUPERSEDED', 'there has been a freeze or a new policy since')
    const signature = await signIntent(gate, issued.intent)
    if (awaitsHandOver(stored)) await handOver(gate, decision.id, signal)
    return { ...decision, signature }
  } catch (error) {
    const { message, retryable } = toRefusal(error)
    const warning = `its signature is not given ${retryable ? 'now' : 'again'}: ${message}`
    return { ...decision, retryable, warnings: [...decision.warnings, warning] }
  }
}
