import { z } from 'zod'
import { createQueue } from '../base/index.ts'
import { type Gate, observeCurrent } from '../gate/index.ts'
import { findWalletState } from '../ledger/index.ts'
import { ignoreRefusal, parseInput } from '../model/index.ts'
import {
  approvalRequest,
  approvalSchema,
  approve,
  freeze,
  readLiveSignatures,
  reject,
} from '../owner/index.ts'
import { assertMethod, sendJson } from './exchange.ts'
import type { Route } from './http.ts'

const APPROVALS = '/approvals/'
const REJECT = '/reject'
const reasonField = z.string().trim().max(300)
const rejectionSchema = z.strictObject({ reason: reasonField.optional() })
const freezeSchema = z.strictObject({ reason: reasonField.min(1) })

function approvalsRoute(gate: Gate): Route {
  return {
    path: APPROVALS,
    async handle(request, response, { url, bearer, readJson }) {
      const id = url.pathname.slice(APPROVALS.length)
      if (id.endsWith(REJECT)) {
        assertMethod(request, response, 'POST')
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

/** The chain is asked only if the store is frozen already, so that nothing delays a first freeze. */
async function isFrozenThroughout(gate: Gate): Promise<boolean> {
  if (!(await gate.ledger.read(findWalletState))?.freeze) return false
  return (await observeCurrent(gate).catch(ignoreRefusal))?.snapshot.isFrozen === true
}

function freezeRoute(gate: Gate): Route {
  // One at a time, and none for a frozen wallet, so that a token cannot burn the guardian's gas.
  const inTurn = createQueue()
  return {
    path: '/freeze',
    async handle(request, response, { bearer, readJson }) {
      assertMethod(request, response, 'POST')
      const { reason } = parseInput(freezeSchema, await readJson(), 'the freeze')
      const cause = bearer ? `${reason} (by ${bearer})` : reason
      const outcome = await inTurn(async () =>
        (await isFrozenThroughout(gate)) ? {} : freeze(gate, cause, [gate.guardian]),
      )
      const signatures = await readLiveSignatures(gate)
      sendJson(response, 200, { frozen: true, onChain: !('problem' in outcome), ...outcome, signatures })
    },
  }
}

/** What an approver's token opens. It loosens nothing alone: an approval needs a signature, and the rest only stops things. */
export function approverRoutes(gate: Gate): Route[] {
  return [approvalsRoute(gate), freezeRoute(gate)]
}
