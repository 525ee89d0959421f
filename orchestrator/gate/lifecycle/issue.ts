import type { Hex } from 'viem'
import { timeAt } from '../../chain/index.ts'
import {
  addSignature,
  append,
  chargeMeters,
  readAction,
  readWalletState,
  roomForRequest,
  saveAction,
} from '../../ledger/index.ts'
import {
  ACTION_METER,
  type Decision,
  hashOf,
  type Intent,
  Refusal,
  toRefusal,
  withVerdict,
} from '../../model/index.ts'
import type { Clearance } from '../check/index.ts'
import { assertNotFrozen, checkFreeze, type Gate } from '../wallet/index.ts'
import { checkAgain, findTwin, newAction } from './reserve.ts'

/** Stage 5 for a signature: what it allows is reserved and recorded first. Gives a twin's id if one got there before. */
export async function issue(clearance: Clearance): Promise<Decision | string> {
  const { gate, run, ruling, examined, standing } = clearance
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
    await roomForRequest(tx, [decision, intent])
    const [uses, [claim]] = [intent.kind === 'typedData' ? intent.uses : undefined, examined.claims]
    if (uses && claim) await addSignature(tx, { actionId: decision.id, uses, claim })
    else await chargeMeters(tx, new Map([[ACTION_METER, 1n]]), timeAt(head.timestamp))
    const action = newAction(clearance, decision)
    await saveAction(tx, {
      ...action,
      detail: { ...action.detail, issued: { intent, epoch, digest } },
      answered: !clearance.request.approved,
    })
    await append(tx, 'signature', {
      event: 'issued',
      id: decision.id,
      intentHash: intent.hash,
      block: head.number,
      uses: uses ?? [],
      claim,
      intent,
    })
    await append(tx, 'decision', decision)
    return undefined
  })
  return twin ?? attach(decision, () => signIntent(gate, intent))
}

async function signIntent({ executor, ledger }: Gate, intent: Intent): Promise<Hex> {
  if (hashOf(intent) !== intent.hash || !executor.sign)
    throw new Refusal('INTENT_CHANGED', 'what would be signed is not what the gate checked')
  const signature = await executor.sign(intent)
  // An account may be slow to sign, and a signature that has been given cannot be taken back.
  assertNotFrozen(await ledger.read(readWalletState))
  return signature
}

/** What was authorized stays reserved, since an account that failed may yet have signed. */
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

/**
 * Gives a signed decision its signature again. None is stored, so the same message is signed anew,
 * and only while the epoch and the policy that allowed it stand.
 */
export async function withSignature(gate: Gate, decision: Decision): Promise<Decision> {
  if (decision.status !== 'signed' || decision.signature) return decision
  try {
    const { issued } = (await gate.ledger.read((db) => readAction(db, decision.id))).detail
    const { epoch, digest } = (await checkFreeze(gate)).snapshot
    if (issued?.epoch !== epoch || issued.digest !== digest)
      throw new Refusal('SUPERSEDED', 'there has been a freeze or a new policy since')
    return { ...decision, signature: await signIntent(gate, issued.intent) }
  } catch (error) {
    return {
      ...decision,
      warnings: [...decision.warnings, `its signature is not given again: ${toRefusal(error).message}`],
    }
  }
}
