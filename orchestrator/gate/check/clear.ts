import type { Hex } from 'viem'
import { RpcError, timeAt, WrongBlock, wasReplaced } from '../../chain/index.ts'
import { redateFuture, staleSnapshot } from '../../ledger/index.ts'
import { assertReviewHolds, NotYet } from '../../model/index.ts'
import type { Need, Ruling } from '../../policy/index.ts'
import { draftWarning, type Gate, policyInForce } from '../wallet/index.ts'
import type { Context, Examined } from './context.ts'
import { checkEffect, traceCalls } from './effect.ts'
import { checkInvariants } from './invariants.ts'
import { type Lookahead, lookAhead } from './lookahead.ts'
import { checkPolicy, readRequest } from './policy.ts'
import type { Request } from './request.ts'
import type { Run } from './run.ts'
import { checkSignatureEffect, describeSignature } from './signature-effect.ts'
import { checkSimulation, explainFailure } from './simulate.ts'
import { summarize } from './summary.ts'
import { type Reviewed, reviewWrites } from './write-policies.ts'

/**
 * Proof that a request has passed stages 0 to 4. The last stage signs nothing without one, or while
 * `needs` holds a demand for approval that has not been met.
 */
export type Clearance = Context & { run: Run; examined: Examined; needs: Need[] } & Reviewed

/** Stages 0 to 4, in order. The first refusal is thrown, and `run` says where it came. */
export async function clear(gate: Gate, request: Request, run: Run): Promise<Clearance> {
  const lookahead = await lookAhead(gate, request)
  return runStages(gate, request, run, lookahead).catch((error) => blameNode(gate, lookahead, error))
}

async function runStages(gate: Gate, request: Request, run: Run, lookahead: Lookahead): Promise<Clearance> {
  const standing = await run.stage('freeze', () => lookahead.standing)
  const { head, digest } = standing.snapshot
  await redateFuture(gate.ledger, timeAt(head.timestamp))
  run.note({ block: String(head.number) })

  const ruling = await runPolicyStage(gate, request, run, digest)
  run.note({ rules: ruling.rules.map(({ name }) => name) })
  const context: Context = { gate, id: run.decision.id, request, lookahead, standing, ruling }

  const examined = await run.stage('effect', async () => {
    if (ruling.intent.calls.length === 0) {
      run.note(describeSignature(ruling))
      const signed = await checkSignatureEffect(context)
      if (signed.appraisal.value) run.note({ value: signed.appraisal.value })
      return signed
    }
    const traced = await traceCalls(context)
    run.note(traced.findings)
    return 'measured' in traced ? checkEffect(context, traced) : traced.forecast
  })
  if (!('plans' in examined)) {
    run.mark('effect', 'skipped')
    run.mark('invariants', 'skipped')
    return run.stage('simulate', async () => Promise.reject(await explainFailure(context, examined)))
  }

  const { pending, ...verdict } = await run.stage('invariants', async () => {
    const judgement = await checkInvariants(context, examined)
    const reviewed = await reviewWrites(context)
    const { results, warnings } = reviewed.review
    if (results.length > 0) run.note({ writePolicy: results, warnings })
    assertReviewHolds(reviewed.review, ruling.intent.hash, timeAt(head.timestamp))
    return { ...judgement, ...reviewed }
  })

  await run.stage('simulate', () => checkSimulation(context, examined, pending))
  return { ...context, run, examined, ...verdict }
}

/** Stage 1, under the policy with a digest. */
export function runPolicyStage(gate: Gate, request: Request, run: Run, digest: Hex): Promise<Ruling> {
  return run.stage('policy', async () => {
    const policy = await policyInForce(gate, digest)
    run.note({ warnings: [draftWarning(gate, policy) ?? [], gate.account.caveats].flat() })
    const proposal = readRequest(gate, policy, request)
    run.note({
      intentHash: proposal.intent.hash,
      summary: request.summary ?? summarize(policy, proposal.intent),
    })
    return checkPolicy(gate, policy, proposal, request)
  })
}

/** A pass starts again if the node could not answer from its block. A verdict never does. */
async function blameNode(gate: Gate, lookahead: Lookahead, error: unknown): Promise<never> {
  if (error instanceof WrongBlock) throw staleSnapshot(error.message)
  const mayLackBlock = error instanceof RpcError && ['lagging', 'rejected'].includes(error.kind)
  if (mayLackBlock && (await wasReplaced(gate.rpc, await lookahead.head)))
    throw new NotYet('REORG', 'a reorg replaced the block that the action was being checked on')
  throw error
}
