import type { AbiFunction } from 'viem'
import { Refusal } from '../base/errors.ts'
import { formatAmount } from '../intent/amounts.ts'
import { NATIVE } from '../intent/assets.ts'
import type { Call } from '../intent/call.ts'
import { type Decoded, decodeCanonical, type Fn, selectorOf } from '../intent/functions.ts'
import { innerCalls, isMulticall, MAX_INNER_CALLS, MAX_MULTICALL_DEPTH } from '../intent/multicall.ts'
import { type Names, nameOf } from '../intent/names.ts'
import { revokeFunction } from '../intent/revokes.ts'
import { routerRole } from '../intent/router-steps.ts'
import { readSwap } from '../intent/swaps.ts'
import { explainBreach, findBreach, listSome } from './conditions.ts'
import type { Policy } from './policy.ts'
import type { Rule } from './rules.ts'

/** The longest attribution tag, in bytes, that a rule may allow after the arguments. */
const MAX_TAG_BYTES = 256

/** The rules that allow a call. The demands of all of them bind. */
export type Match = { call: Call; rules: Rule[]; abi?: AbiFunction }

/** Why a rule does not match. The text is made only if it is shown; `depth` is how far the call got. */
type Miss = { rule: Rule; code: string; depth: number; explain(): string }

/** What a refusal at the policy stage suggests. */
export const POLICY_HINT =
  'Change the action, or have the owner change the policy and run `interlock policy anchor`.'

/**
 * Finds every rule that allows a call, and each call inside its `multicall`. Throws a `Refusal` that
 * names the nearest rules, or that says how a swap's output would miss the wallet.
 */
export function matchCall(policy: Policy, call: Call): Match {
  const match = matchOne(policy, call, revokeFunction(call))
  if (isMulticall(call.data)) match.rules = [...new Set([...match.rules, ...matchInner(policy, call)])]
  // The name spares ordinary calls the decoders' start-up.
  const stray = /^(exact|swap|multicall)/.test(match.abi?.name ?? '') && readSwap(policy.names, call)?.stray
  if (!stray) return match
  throw new Refusal('SWAP_OUTPUT_NOT_TO_WALLET', stray, {
    hint: 'Make the wallet the recipient, or end the multicall with sweepToken, unwrapWETH9 or refundETH.',
  })
}

function matchInner(policy: Policy, call: Call): Rule[] {
  const inner = innerCalls(call.data)
  if (!inner)
    throw new Refusal(
      'MULTICALL_NOT_UNDERSTOOD',
      `a multicall must be canonically encoded, with at most ${MAX_INNER_CALLS} calls nested at most ${MAX_MULTICALL_DEPTH} deep`,
    )
  return inner.flatMap((data, index) => {
    // Every inner call sees the whole value, but those that clear the router cannot spend it.
    const value = routerRole(selectorOf(data)) === 'clearing' ? 0n : call.value
    try {
      return matchOne(policy, { to: call.to, value, data }).rules
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      throw new Refusal(error.code, `call ${index + 1} inside multicall: ${error.message}`, error)
    }
  })
}

function matchOne(policy: Policy, call: Call, revoke?: Fn): Match {
  const { names } = policy
  const reaches = (rule: Rule): boolean => !rule.targets || rule.targets.has(call.to)
  const sameFunction = policy.rulesBySelector.get(selectorOf(call.data)) ?? []
  const decodings = new Map<Fn, Decoded | undefined>()
  const decode = (fn: Fn): Decoded | undefined => {
    if (!decodings.has(fn)) decodings.set(fn, decodeCanonical(fn, call.data))
    return decodings.get(fn)
  }
  const rules: Rule[] = []
  const misses: Miss[] = []
  for (const rule of sameFunction) {
    if (!reaches(rule)) continue
    const miss = findMiss(names, rule, call, decode)
    if (miss) misses.push(miss)
    else rules.push(rule)
  }
  // A tag that one rule lets through must not shake off the demands of another.
  const tagged = rules.length > 0 ? misses.filter(({ code }) => code === 'CALLDATA_NOT_CANONICAL') : []
  for (const { rule } of tagged)
    if (!findMiss(names, { ...rule, attributionTag: true }, call, decode)) rules.push(rule)
  if (revoke) rules.push(...policy.revokeRules.filter(reaches))
  if (rules.length > 0) return { call, rules, abi: (rules[0]?.fn ?? revoke)?.abi }

  const deepest = misses.reduce((most, miss) => Math.max(most, miss.depth), 0)
  const nearest = misses.filter(({ depth }) => depth === deepest).slice(0, 3)
  const [first] = nearest
  if (!first) throw noRuleFor(policy, call, sameFunction)
  const reason = nearest.map((miss) => `rule "${miss.rule.name}": ${miss.explain()}`).join('; ')
  throw new Refusal(first.code, reason, { hint: POLICY_HINT, details: { rule: first.rule.name } })
}

function findMiss(
  names: Names,
  rule: Rule,
  call: Call,
  decode: (fn: Fn) => Decoded | undefined,
): Miss | undefined {
  if (rule.fn) {
    const decoded = decode(rule.fn)
    const tagBytes = decoded ? (decoded.trailing.length - 2) / 2 : 0
    if (!decoded || tagBytes > (rule.attributionTag ? MAX_TAG_BYTES : 0)) {
      const allowed = rule.attributionTag
        ? `more than ${MAX_TAG_BYTES}`
        : 'and the rule allows no "attributionTag"'
      const explain = (): string =>
        decoded
          ? `${tagBytes} bytes follow the arguments, ${allowed}`
          : `the calldata is not the canonical encoding of the arguments of ${rule.fn?.abi.name}`
      return { rule, code: 'CALLDATA_NOT_CANONICAL', depth: 0, explain }
    }
    for (const [index, condition] of rule.conditions.entries()) {
      const breach = findBreach(condition, decoded.args)
      if (!breach) continue
      const explain = (): string => explainBreach(names, condition, breach.value)
      return { rule, code: 'ARGUMENT_NOT_ALLOWED', depth: 1 + index, explain }
    }
  }
  if (call.value <= rule.maxValue) return undefined
  const ether = (amount: bigint): string => formatAmount(names, NATIVE, amount)
  const explain = (): string =>
    `a value of ${ether(call.value)} is above its maxValue of ${ether(rule.maxValue)}`
  return { rule, code: 'VALUE_TOO_HIGH', depth: Number.POSITIVE_INFINITY, explain }
}

function noRuleFor(policy: Policy, call: Call, sameFunction: readonly Rule[]): Refusal {
  const target = nameOf(policy.names, call.to)
  const fn = sameFunction[0]?.fn
  const what =
    call.data === '0x' ? 'a plain transfer' : (fn?.abi.name ?? `the function ${selectorOf(call.data)}`)
  const onTarget = policy.rules.filter((rule) => rule.targets?.has(call.to) && !rule.revokes)
  if (onTarget.length > 0) {
    const allowed = listSome(new Set(onTarget.map((rule) => rule.fn?.abi.name ?? 'plain transfers')), String)
    return new Refusal('FUNCTION_NOT_ALLOWED', `no rule allows ${what} on ${target}, only ${allowed}`, {
      hint: POLICY_HINT,
    })
  }
  const [rule] = sameFunction
  const allowed = rule?.targets && listSome(rule.targets, (address) => nameOf(policy.names, address))
  const nearest = allowed ? `; rule "${rule?.name}" allows it to ${allowed}` : ''
  return new Refusal('TARGET_NOT_ALLOWED', `no rule allows ${what} to ${target}${nearest}`, {
    hint: POLICY_HINT,
  })
}
