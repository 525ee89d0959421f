import { getAbiItem } from 'viem'
import { auditAnchorAbi } from '../../../generated/contracts.ts'
import { clockNear } from '../../chain/index.ts'
import { type Call, InputError, type Proposal, Refusal, selectorIn } from '../../model/index.ts'
import {
  type Match,
  matchCall,
  matchFor,
  matchSignature,
  type Policy,
  policyFor,
  type Rule,
  type Ruling,
  rulesForUrl,
} from '../../policy/index.ts'
import { type Gate, newestBlock, tryDraft } from '../wallet/index.ts'
import type { Request } from './request.ts'

/** Reads a request in a policy's vocabulary. A name that only the draft knows is a refusal, not bad input. */
export function readRequest(gate: Gate, policy: Policy, request: Request): Proposal {
  try {
    return request.propose(policy.names)
  } catch (error) {
    const draft = tryDraft(gate)
    if (!(error instanceof InputError) || draft instanceof InputError || draft.digest === policy.digest)
      throw error
    request.propose(draft.names)
    throw new Refusal(
      'NOT_ANCHORED',
      `the action can be read only with the draft policy, which is not in force (${error.message})`,
      {
        hint: 'The owner runs `interlock policy anchor`.',
      },
    )
  }
}

/** Stage 1: a rule allows every call. It needs no network, and denies by default. */
export function checkPolicy(
  gate: Gate,
  policy: Policy,
  proposal: Proposal,
  request: Request,
  now = clockNear(newestBlock(gate).timestamp),
): Ruling {
  const { intent } = proposal
  const { agent } = request
  const own = policyFor(policy, agent)
  if (intent.chainId !== policy.chainId || intent.chainId !== gate.chainId) {
    const allowed =
      policy.chainId === gate.chainId
        ? `this wallet's policy is for chain ${policy.chainId}`
        : `the policy is for chain ${policy.chainId} and the workspace for ${gate.chainId}`
    throw new Refusal('WRONG_CHAIN', `the action is for chain ${intent.chainId}, but ${allowed}`, {
      hint: 'A workspace serves one wallet on one chain.',
    })
  }
  gate.account.admit?.(intent, policy)
  if (intent.kind === 'typedData' || intent.kind === 'message') {
    if (request.url)
      matchSignature(policy.names, rulesForUrl(own.allowing.rules, new URL(request.url)), intent, BigInt(now))
    const rules = matchFor(own, (some) => matchSignature(some.names, some.rules, intent, BigInt(now)))
    return { ...proposal, policy, agent, rules: [...new Set(rules)], matches: [] }
  }
  const matches = intent.calls.map((call, index) => {
    try {
      if (intent.kind === 'delegation') return matchDelegation(request, call)
      return (
        (request.builtIn && matchBuiltIn(gate, call)) ||
        matchFor(own, (some) => matchCall(some, unreserved(gate, call)))
      )
    } catch (error) {
      if (error instanceof Refusal && intent.calls.length > 1)
        error.message = `call ${index}: ${error.message}`
      throw error
    }
  })
  gate.account.admit?.(intent, policy, matches)
  return { ...proposal, policy, agent, rules: [...new Set(matches.flatMap(({ rules }) => rules))], matches }
}

function unreserved(gate: Gate, call: Call): Call {
  if (Object.values(gate.registries).includes(call.to))
    throw new Refusal(
      'RESERVED_TARGET',
      "no action may call Interlock's registries, whatever the policy says",
    )
  if (call.to === gate.wallet && call.data !== '0x')
    throw new Refusal(
      'RESERVED_TARGET',
      'no action may call the wallet itself with calldata, whatever the policy says',
    )
  return call
}

function matchBuiltIn(gate: Gate, call: Call): Match | undefined {
  const abi = getAbiItem({ abi: auditAnchorAbi, name: 'anchor' })
  const selector = selectorIn(auditAnchorAbi, 'anchor')
  const isAnchor =
    call.to === gate.registries.auditAnchor && call.value === 0n && call.data.startsWith(selector)
  return isAnchor ? { call, abi, rules: [builtInRule('anchor')] } : undefined
}

/** Which delegate is a matter for the effect stage, which reads its code. */
function matchDelegation(request: Request, call: Call): Match {
  if (!request.builtIn)
    throw new Refusal('RESERVED_TARGET', 'no action may change the delegate of the wallet')
  return { call, rules: [builtInRule('guard')] }
}

function builtInRule(name: string): Rule {
  return { name: `interlock:${name}`, conditions: [], maxValue: 0n, attributionTag: false, revokes: false }
}
