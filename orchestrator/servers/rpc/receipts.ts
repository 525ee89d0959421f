import { wireWord } from '../../base/index.ts'
import {
  attemptsOf,
  type Db,
  findStepByAnyHash,
  isUndecided,
  markFollowed,
  readAction,
  type Step,
} from '../../ledger/index.ts'
import { type Decision, isVisibleTo } from '../../model/index.ts'
import { getCallsStatus } from './bundles.ts'
import { decisionError } from './errors.ts'
import { askNode, type Method } from './method.ts'

/** The hashes under which a step may be found, newest first. A cancellation at the same nonce is left out. */
async function hashesOf(db: Db, step: Step): Promise<string[]> {
  if (step.result?.hash) return [step.result.hash]
  return (await attemptsOf(db, step)).flatMap(({ id, cancels }) => (cancels ? [] : id)).reverse()
}

/** `eth_getTransactionReceipt` and `eth_getTransactionByHash`: a hash that the gate gave leads to its re-priced successor. */
export const followTransaction: Method = async (call) => {
  const { interlock, gate, method, params } = call
  const hash = wireWord.safeParse(params[0]).data
  const find = async (): Promise<Step | undefined> =>
    hash && gate.ledger.read((db) => findStepByAnyHash(db, hash))
  const first = await find()
  if (!first) return askNode(call)
  const action = await gate.ledger.read((db) => readAction(db, first.actionId))
  if (!isVisibleTo(interlock.agent, action.decision)) return askNode(call)
  const isOwn = action.decision.agent === interlock.agent
  const wantsOutcome = method === 'eth_getTransactionReceipt'
  const lookUp = async () =>
    wantsOutcome && !action.answered ? interlock.decision(first.actionId) : action.decision
  const tell = async (told: Decision): Promise<void> => {
    if (isOwn && wantsOutcome && !call.signal?.aborted) await markFollowed(gate.ledger, told)
  }
  // This moves a waiting action on.
  const decision = await lookUp()
  const step = (await find()) ?? first
  if (step.state === 'cancelled' || step.state === 'dropped') {
    await tell(decision)
    if (wantsOutcome) throw decisionError(decision)
    return askNode({ ...call, params: [step.result?.hash ?? hash] })
  }
  for (const candidate of await gate.ledger.read((db) => hashesOf(db, step))) {
    const answer = await askNode({ ...call, params: [candidate] })
    if (answer === null) continue
    await tell(isUndecided(step) ? await lookUp() : decision)
    return answer
  }
  return null
}

/** `wallet_getCallsStatus`. Like a receipt, it tells the client that was given the id how its bundle ended. */
export const followBundle: Method = async (call) => {
  const status = (await getCallsStatus(call)) as { capabilities: { interlock: { decision: Decision } } }
  const { decision } = status.capabilities.interlock
  if (!call.signal?.aborted && decision.agent === call.interlock.agent)
    await markFollowed(call.gate.ledger, decision)
  return status
}
