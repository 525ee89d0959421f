import { type Call, decodeCanonical, type Intent, type SafetyContext, selectorOf } from '../../model/index.ts'
import { innerCalls, revokeFunction } from '../../protocols/index.ts'
import type { Policy } from '../policy.ts'
import type { CanonicalWriteIntent } from './write-policy.ts'

/**
 * What a user's hook sees of one call, decoded by the signature in the policy's own rule.
 * Gives `undefined` if the calldata is not understood.
 */
export function canonicalIntent(
  policy: Policy,
  { chainId, from, hash }: Intent,
  call: Call,
  safetyContext?: SafetyContext,
): CanonicalWriteIntent | undefined {
  const functionSelector = selectorOf(call.data)
  const rule = policy.rulesBySelector
    .get(functionSelector)
    ?.find(({ targets }) => targets?.has(call.to) ?? true)
  const fn = rule?.fn ?? revokeFunction(call, policy.names)
  const decoded = fn && decodeCanonical(fn, call.data)
  if (!fn || !decoded || !innerCalls(call.data)) return undefined
  return freeze({
    chainId,
    from,
    ...call,
    functionSelector,
    decodedFunction: fn.abi.name,
    decodedArgs: decoded.args,
    intentHash: hash,
    ...(safetyContext && { safetyContext: { ...safetyContext } }),
  })
}

function freeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(freeze)
  return Object.freeze(value)
}
