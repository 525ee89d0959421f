import {
  type ActionRow,
  awaitsHandOver,
  type Db,
  MAX_HELD,
  readAction,
  readWalletState,
  renewPayment,
  replacePurchase,
  unansweredHolds,
  withdrawPayment,
} from '../../ledger/index.ts'
import { type Intent, isPurchase, type Proposal, paymentTerms } from '../../model/index.ts'
import { isFullyApproved } from '../../policy/index.ts'
import { newDecisionId, type Request } from '../check/index.ts'
import { chainNow, type Gate, newestBlock } from '../wallet/index.ts'

// An x402 client never repeats a request: each try has a new nonce and deadline. So a held payment stands for
// its caller's later tries on the same terms.

/** A payment is signed only if its deadline is at least this far off, which leaves time to pass the gate. */
const LAST_SECONDS = 3n

const holdOf = ({ detail }: ActionRow) => detail.held ?? detail.signedHold

function isApproved(action: ActionRow): boolean {
  const hold = holdOf(action)
  return action.decision.status !== 'blocked' && hold !== undefined && isFullyApproved(hold)
}

/** This caller's earlier held tries of the same payment, oldest first, less those whose outcome it has been told. */
async function earlierTries(db: Db, request: Request, intent: Intent): Promise<ActionRow[]> {
  const terms = paymentTerms(intent)
  return (await unansweredHolds(db, 2 * MAX_HELD)).reverse().filter((action) => {
    const { decision, idempotencyKey, requestHash } = action
    const hold = holdOf(action)
    const isSameAsker = decision.agent === request.agent && idempotencyKey === request.idempotencyKey
    const isSamePurchase =
      decision.url === request.url && (!isPurchase(request) || requestHash === request.hash)
    return hold && isSameAsker && isSamePurchase && paymentTerms(hold.intent) === terms
  })
}

/**
 * The id of the decision that answers a new try of a held payment. It is the earlier try, if that still waits or was
 * rejected. If it was approved, a new hold takes over its approvals, and must still pass the whole gate.
 */
export async function findHeldPayment(
  gate: Gate,
  request: Request,
  proposal: Proposal,
): Promise<string | undefined> {
  const { intent, declared, safetyContext } = proposal
  if (
    !paymentTerms(intent) ||
    (await gate.ledger.read((db) => earlierTries(db, request, intent))).length === 0
  )
    return undefined
  const now = await chainNow(gate)
  return gate.ledger.write(async (tx) => {
    const tries = await earlierTries(tx, request, intent)
    const same = tries.find(({ decision }) => decision.intentHash === intent.hash)
    if (same) return same.decision.id
    const { seen, freeze } = await readWalletState(tx)
    const block = newestBlock(gate).number
    for (const action of tries.filter(isApproved)) {
      const hold = holdOf(action)
      if (
        !hold ||
        freeze ||
        hold.epoch !== seen?.epoch ||
        hold.digest !== seen.digest ||
        hold.expiresAt < now
      ) {
        const reason = 'its approvals lapsed before its caller came for the signature'
        if (awaitsHandOver(action))
          await withdrawPayment(tx, action, block, { code: 'APPROVAL_EXPIRED', reason })
        continue
      }
      const { idempotencyKey, hash: requestHash } = request
      const origin = { idempotencyKey, requestHash, detail: { declared, safetyContext } }
      const id = newDecisionId()
      await renewPayment(tx, action, hold, { id, origin, intent, block })
      return id
    }
    return tries.find(({ decision }) => decision.status === 'held' || decision.code === 'REJECTED')?.decision
      .id
  })
}

/** Withdraws the earlier try of a purchase, if nobody was given its signature. Says whether it did. */
export async function replaceEarlierTry(gate: Gate, request: Request, id: string): Promise<boolean> {
  if (!isPurchase(request)) return false
  const now = await chainNow(gate)
  return gate.ledger.write(async (tx) => {
    const action = await readAction(tx, id)
    if (!awaitsHandOver(action) || action.decision.intentHash === request.wantedIntentHash) return false
    await replacePurchase(tx, action, newestBlock(gate).number, now)
    return true
  })
}

/** Whether a held intent is a payment that is too near its deadline to be signed. Its approvals wait for the next try. */
export async function awaitsNextTry(gate: Gate, intent: Intent): Promise<boolean> {
  const deadline =
    paymentTerms(intent) && intent.kind === 'typedData' ? intent.uses?.[0]?.deadline : undefined
  return deadline !== undefined && deadline < BigInt(await chainNow(gate)) + LAST_SECONDS
}
