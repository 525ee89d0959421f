import type { Hex } from 'viem'
import { timeAt } from '../../chain/index.ts'
import { claimSignature, issueSignature, readAction, readWalletState } from '../../ledger/index.ts'
import { type Decision, hashOf, type Intent, Refusal, toRefusal, withVerdict } from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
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
    // Whoever releases an approved purchase is not its caller.
    if (request.url && !request.approved) await claim(gate, decision.id, signal)
    return signature
  })
}

/** A signature that its caller is not there to take stays unclaimed, so that the next try can take its place. */
async function claim({ ledger }: Gate, id: string, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) throw new Refusal('CALLER_LEFT', 'the caller went away', { retryable: true })
  await ledger.write((tx) => claimSignature(tx, id))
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

/** A failure frees nothing, since the account may yet have signed. Only a later try withdraws an unclaimed one. */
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

/** Who asks for a signature. One that names an intent has no use for another's. */
type Taker = { intentHash?: Hex; signal?: AbortSignal }

/**
 * Gives a signed decision its signature again. None is stored, so the same message is signed anew,
 * and only while the epoch and the policy that allowed it stand.
 */
export async function withSignature(
  gate: Gate,
  decision: Decision,
  { intentHash = decision.intentHash, signal }: Taker = {},
): Promise<Decision> {
  if (decision.status !== 'signed' || decision.signature) return decision
  try {
    const stored = await gate.ledger.read((db) => readAction(db, decision.id))
    const { issued, isUnclaimed } = stored.detail
    // It has just been withdrawn.
    if (!issued) return stored.decision
    if (intentHash !== decision.intentHash && !isUnclaimed) return decision
    if (intentHash !== decision.intentHash)
      throw new Refusal('RENEWED', 'it is that of another try, which has not paid', { retryable: true })
    const { epoch, digest } = (await checkFreeze(gate)).snapshot
    if (issued.epoch !== epoch || issued.digest !== digest)
      throw new Refusal('SUPERSEDED', 'there has been a freeze or a new policy since')
    const signature = await signIntent(gate, issued.intent)
    if (isUnclaimed) await claim(gate, decision.id, signal)
    return { ...decision, signature }
  } catch (error) {
    const { message, retryable } = toRefusal(error)
    const warning = `its signature is not given ${retryable ? 'now' : 'again'}: ${message}`
    return { ...decision, retryable, warnings: [...decision.warnings, warning] }
  }
}
