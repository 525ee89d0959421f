import type { Hex } from 'viem'
import { quote } from '../../base/index.ts'
import { type Db, findActionByKey, isAlive, unansweredActions } from '../../ledger/index.ts'
import { InputError, writtenKey } from '../../model/index.ts'
import type { Request } from '../check/index.ts'

/**
 * The id of the decision that a request repeats: the one that used its key or, with no key, an identical
 * action whose end no caller has heard. An identical action whose caller is still waiting is another action.
 */
export async function findEarlier(
  db: Db,
  request: Request,
  intentHash: Hex | undefined,
): Promise<string | undefined> {
  const { idempotencyKey, agent } = request
  if (idempotencyKey === undefined) {
    const unanswered = intentHash ? await unansweredActions(db, request.hash, intentHash, agent) : []
    return unanswered.find(({ lease }) => !(lease?.isCaller && isAlive(lease)))?.id
  }
  const earlier = await findActionByKey(db, idempotencyKey)
  if (!earlier || earlier.requestHash === request.hash || earlier.decision.intentHash === intentHash)
    return earlier?.decision.id
  throw new InputError(
    'idempotencyKey',
    `${quote(writtenKey(idempotencyKey, agent))} was used for a different action (decision ${earlier.decision.id}: ${earlier.decision.summary})`,
    'Give each action a key of its own.',
  )
}
