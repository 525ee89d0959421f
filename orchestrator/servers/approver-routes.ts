import { z } from 'zod'
import { createQueue, lowerAddress } from '../base/index.ts'
import { readNonce } from '../chain/index.ts'
import { type ChainFreeze, type Gate, observeCurrent } from '../gate/index.ts'
import { findWalletState } from '../ledger/index.ts'
import { messageOf, parseInput } from '../model/index.ts'
import {
  approvalRequest,
  approvalSchema,
  approve,
  freeze,
  readLiveSignatures,
  reject,
} from '../owner/index.ts'
import { assertMethod, HttpError, sendJson } from './exchange.ts'
import type { Route } from './http.ts'

const APPROVALS = '/approvals/'
const REJECT = '/reject'
const reasonField = z.string().trim().max(300)
const rejectionSchema = z.strictObject({ reason: reasonField.optional() })
const freezeSchema = z.strictObject({ reason: reasonField.min(1) })

/** An agent may hold the server's own token, and a freeze from it would also stop the watcher's revokes. */
function assertNamed(bearer: string | undefined): asserts bearer is string {
  if (bearer !== undefined) return
  const hint = 'Make a token with `interlock token create NAME --role approver`.'
  throw new HttpError(403, 'FORBIDDEN', "the server's own token can neither reject nor freeze", hint)
}

function approvalsRoute(gate: Gate): Route {
  return {
    path: APPROVALS,
    async handle(request, response, { url, bearer, readJson }) {
      const id = url.pathname.slice(APPROVALS.length)
      if (id.endsWith(REJECT)) {
        assertMethod(request, response, 'POST')
        assertNamed(bearer)
        const { reason } = parseInput(rejectionSchema, await readJson(), 'the rejection')
        return sendJson(response, 200, await reject(gate, id.slice(0, -REJECT.length), reason, bearer))
      }
      assertMethod(request, response, 'GET', 'POST')
      if (request.method === 'GET') return sendJson(response, 200, await approvalRequest(gate, id))
      const approval = parseInput(approvalSchema, await readJson(), 'the approval')
      sendJson(response, 200, await approve(gate, id, approval))
    },
  }
}

/**
 * Anyone with a token may ask again and again, so the guardian pays for a repeat only if the chain is seen to need it.
 * The chain is asked only if the store is frozen already, so that nothing delays a first freeze.
 */
async function freezeOnce(gate: Gate, reason: string): Promise<ChainFreeze | undefined> {
  if (!(await gate.ledger.read(findWalletState))?.freeze) return freeze(gate, reason, [gate.guardian])
  let problem: string | undefined
  try {
    const { snapshot } = await observeCurrent(gate)
    if (snapshot.isFrozen) return undefined
    if (await isGuardianSending(gate, snapshot.head.number))
      problem = "a transaction of the guardian's has not landed yet"
  } catch (error) {
    problem = `the chain could not be read: ${messageOf(error)}`
  }
  const outcome = await freeze(gate, reason, problem ? [] : [gate.guardian])
  return problem ? { problem } : outcome
}

async function isGuardianSending({ rpc, guardian }: Gate, block: bigint): Promise<boolean> {
  // If the key fails to load, the freeze says why.
  const account = await guardian().catch(() => undefined)
  if (!account) return false
  const from = lowerAddress(account.address)
  return (await readNonce(rpc, from, 'pending')) > (await readNonce(rpc, from, block))
}

function freezeRoute(gate: Gate): Route {
  const inTurn = createQueue()
  return {
    path: '/freeze',
    async handle(request, response, { bearer, readJson }) {
      assertMethod(request, response, 'POST')
      assertNamed(bearer)
      const { reason } = parseInput(freezeSchema, await readJson(), 'the freeze')
      const outcome = (await inTurn(() => freezeOnce(gate, `${reason} (by ${bearer})`))) ?? {}
      const signatures = await readLiveSignatures(gate)
      sendJson(response, 200, { frozen: true, onChain: !('problem' in outcome), ...outcome, signatures })
    },
  }
}

/** What an approver's token opens. It loosens nothing alone: an approval needs a signature, and the rest only stops things. */
export function approverRoutes(gate: Gate): Route[] {
  return [approvalsRoute(gate), freezeRoute(gate)]
}
