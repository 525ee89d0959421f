import { RpcError, WrongBlock, wasReplaced } from '../../chain/index.ts'
import { NotYet, type WriteReview } from '../../model/index.ts'
import type { Need } from '../../policy/index.ts'
import {
  checkFreeze,
  draftWarning,
  type Gate,
  policyInForce,
  redateFuture,
  staleSnapshot,
} from '../wallet/index.ts'
import { type Context, checkEffect, type Examined } from './effect.ts'
import { checkInvariants } from './invariants.ts'
import { type Lookahead, lookAhead } from './lookahead.ts'
import { checkPolicy, readRequest } from './policy.ts'
import type { Request } from './request.ts'
import type { Run } from './run.ts'
import { checkSignatureEffect } from './signature-effect.ts'
import { checkSimulation, explainFailure } from './simulate.ts'
import { summarize } from './summary.ts'
import { reviewWrites } from './write-policies.ts'

/**
 * Proof that a request has passed stages 0 to 4. The last stage signs nothing without one, or while
 * `needs` holds a demand for approval that has not been met.
 */
export type Clearance = Context & { examined: Examined; review: WriteReview; needs: Need[] }

/** Stages 0 to 4, in order. The first refusal is thrown, and `run` says where it came. */
export async function clear(gate: Gate, request: Request, run: Run): Promise<Clearance> {
  const lookahead = await lookAhead(gate, request)
  return runStages(gate, request, run, lookahead).catch((error) => blameNode(gate, lookahead, error))
}

async function runStages(gate: Gate, request: Request, run: Run, lookahead: Lookahead): Promise<Clearance> {
  const { decision } = run

  const standing = await run.stage('freeze', () => checkFreeze(gate, lookahead.head))
  await redateFuture(gate, standing.snapshot.head)
  decision.block = String(standing.snapshot.head.number)

  const ruling = await run.stage('policy', async () => {
    const policy = await policyInForce(gate, standing.snapshot.digest)
    decision.warnings.push(...[draftWarning(gate, policy) ?? [], gate.executor.caveats].flat())
    const proposal = readRequest(gate, policy, request)
    Object.assign(decision, {
      intentHash: proposal.intent.hash,
      summary: request.summary ?? summarize(policy, proposal.intent),
    })
    return checkPolicy(gate, policy, proposal, request)
  })
  decision.rules = ruling.rules.map(({ name }) => name)
  const context: Context = { gate, run, request, lookahead, standing, ruling }

  const isTransaction = ruling.intent.calls.length > 0
  const examined = await run.stage('effect', () =>
    isTransaction ? checkEffect(context) : checkSignatureEffect(context),
  )
  if (!('plans' in examined)) {
    run.mark('effect', 'skipped')
    run.mark('invariants', 'skipped')
    return run.stage('simulate', async () => Promise.reject(await explainFailure(context, examined)))
  }

  const { pending, ...verdict } = await run.stage('invariants', async () => ({
    ...(await checkInvariants(context, examined)),
    review: await reviewWrites(context),
  }))

  await run.stage('simulate', () => checkSimulation(context, examined, pending))
  return { ...context, examined, ...verdict }
}

/** A pass starts again if the node could not answer from its block. A verdict never does. */
async function blameNode(gate: Gate, lookahead: Lookahead, error: unknown): Promise<never> {
  if (error instanceof WrongBlock) throw staleSnapshot(error.message)
  const mayLackBlock = error instanceof RpcError && ['lagging', 'rejected'].includes(error.kind)
  if (mayLackBlock && (await wasReplaced(gate.rpc, await lookahead.head)))
    throw new NotYet('REORG', 'a reorg replaced the block that the action was being checked on')
  throw error
}
