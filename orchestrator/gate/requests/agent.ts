import { printable } from '../../base/index.ts'
import { NO_ROOM, readWalletState, recordAgentRun } from '../../ledger/index.ts'
import { type Decision, isBusy, messageOf } from '../../model/index.ts'
import type { Request } from '../check/index.ts'
import { findPolicy, type Gate } from '../wallet/index.ts'
import { withAmount } from './adapt.ts'
import type { DecideOptions } from './decide.ts'
import { send } from './send.ts'

const MAX_ATTEMPTS = 3

/** The last attempt's decision, with every attempt in order. */
export type AgentRun = Decision & {
  attempts: Pick<Decision, 'id' | 'status' | 'stage' | 'code' | 'reason' | 'summary'>[]
}

/**
 * The self-gating agent. It has no way to the chain but the gate. If a transfer is above the balance, it
 * tries again with what is really there; at any other answer it stops.
 */
export async function runAgent(
  gate: Gate,
  original: Request,
  options: DecideOptions = {},
): Promise<AgentRun> {
  const attempts: AgentRun['attempts'] = []
  for (let request = original; ; ) {
    const decision = await send(gate, request, options)
    const { id, status, stage, code, reason, summary } = decision
    attempts.push({ id, status, stage, code, reason, summary })
    const next = attempts.length < MAX_ATTEMPTS ? await adapt(gate, request, decision) : undefined
    if (next) {
      request = next
      continue
    }
    if (attempts.length === 1 && isBusy(decision)) return { ...decision, attempts }
    const problem = await recordRun(gate, original, attempts).catch(messageOf)
    const warning = problem ? [`the agent's run is not in the trail: ${problem}`] : []
    return { ...decision, warnings: [...decision.warnings, ...warning], attempts }
  }
}

/** Gives the reason if the run was left out. Its texts are short, since each attempt has an entry of its own. */
function recordRun(
  gate: Gate,
  { hash }: Request,
  attempts: AgentRun['attempts'],
): Promise<string | undefined> {
  const entry = {
    requestHash: hash,
    status: attempts.at(-1)?.status,
    attempts: attempts.map(({ reason, summary, ...rest }) => ({
      ...rest,
      reason: reason && printable(reason),
      summary: printable(summary),
    })),
  }
  return gate.ledger.write(async (tx) => ((await recordAgentRun(tx, entry)) ? undefined : NO_ROOM))
}

async function adapt(
  gate: Gate,
  request: Request,
  { status, code, details }: Decision,
): Promise<Request | undefined> {
  const { token, available = '0' } = details ?? {}
  if (status !== 'blocked' || code !== 'INSUFFICIENT_BALANCE' || !token || available === '0') return undefined
  const { seen } = await gate.ledger.read(readWalletState)
  const policy = seen && (await findPolicy(gate, seen.digest))
  const proposal = policy && withAmount(request.propose(policy.names), token, BigInt(available))
  // It keeps the original's hash and key, so a retry of the whole run finds the attempt that landed.
  return proposal && { ...request, propose: () => proposal }
}
