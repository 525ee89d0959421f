import { wireWord } from '../../base/wire.ts'
import { readAction } from '../../store/actions.ts'
import { attemptsOf } from '../../store/attempts.ts'
import { findStepByAnyHash, isUndecided, type Step } from '../../store/steps.ts'
import type { Db } from '../../store/store.ts'
import { decisionError } from './errors.ts'
import { askNode, type Method } from './method.ts'

/** The hashes under which a step may be found, newest first. An empty transaction that takes its nonce is not it. */
async function hashesOf(db: Db, step: Step): Promise<string[]> {
  if (step.result?.hash) return [step.result.hash]
  return (await attemptsOf(db, step)).flatMap(({ id, cancels }) => (cancels ? [] : id)).reverse()
}

/** `eth_getTransactionReceipt` and `eth_getTransactionByHash`: a hash that the gate gave leads to its re-priced successor. */
export const followTransaction: Method = async (call) => {
  const { interlock, gate, method, params } = call
  const hash = wireWord.safeParse(params[0]).data
  const find = async (): Promise<Step | undefined> =>
    hash && gate.store.read((db) => findStepByAnyHash(db, hash))
  const first = await find()
  if (!first) return askNode(call)
  const action = await gate.store.read((db) => readAction(db, first.actionId))
  const wantsOutcome = method === 'eth_getTransactionReceipt'
  const lookUp = async () =>
    wantsOutcome && !action.answered ? interlock.decision(first.actionId) : action.decision
  // This moves a waiting action on. Once its caller has heard the end, an identical action is a new one.
  const decision = await lookUp()
  const step = (await find()) ?? first
  if (step.state === 'cancelled' || step.state === 'dropped') {
    if (wantsOutcome) throw decisionError(decision)
    return askNode({ ...call, params: [step.result?.hash ?? hash] })
  }
  for (const candidate of await gate.store.read((db) => hashesOf(db, step))) {
    const answer = await askNode({ ...call, params: [candidate] })
    if (answer === null) continue
    if (isUndecided(step)) await lookUp()
    return answer
  }
  return null
}
