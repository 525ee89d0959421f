import type { AbiFunction, Address } from 'viem'
import {
  type Call,
  type Decoded,
  decodeCanonical,
  type Fn,
  formatAmount,
  isPlainTransfer,
  NATIVE,
  type Names,
  nameOf,
  Refusal,
  selectorOf,
} from '../model/index.ts'
import {
  innerCalls,
  isMulticall,
  MAX_INNER_CALLS,
  MAX_MULTICALL_DEPTH,
  objectionTo,
  readSwap,
  revokeFunction,
  type Swap,
} from '../protocols/index.ts'
import { anyReaches, candidatesAmong } from './candidates.ts'
import { explainBreach, findBreach, listSome } from './conditions.ts'
import type { Policy } from './policy.ts'
import { priceSource } from './prices.ts'
import type { Rule } from './rules.ts'

/** The longest attribution tag, in bytes, that a rule may allow after the arguments. */
export const MAX_TAG_BYTES = 256
/** How many of the nearest rules a refusal names. */
const RULES_NAMED = 3

/** The rules that allow a call. The demands of all of them bind. `swaps` are the trades that its calldata holds. */
export type Match = { call: Call; rules: Rule[]; abi?: AbiFunction; swaps?: Swap[]; isByVersion?: boolean }

// How far a call gets in a rule. Between the first two lies the index of the condition that it breaks.
const NOT_CANONICAL = -1
const VALUE_TOO_HIGH = 2 ** 29
const ALLOWED = VALUE_TOO_HIGH + 1

const UNWANTED_CODE = 'the calldata ends in a builder code, and the rule allows no "attributionTag"'

/** What a refusal at the policy stage suggests. */
const POLICY_HINT =
  'Change the action, or have the owner change the policy (`interlock policy suggest` shows how) and run `interlock policy anchor`.'

/**
 * Finds every rule that allows a call, and each call inside its `multicall`. Throws a `Refusal` that
 * names the nearest rules, or that says how a swap's output would miss the wallet.
 */
export function matchCall(policy: Policy, call: Call): Match {
  const match = matchOne(policy, call, revokeFunction(call, policy.names))
  if (isMulticall(call.data)) match.rules = [...new Set([...match.rules, ...matchInner(policy, call)])]
  const { stray, unknown, trades, hasFee, isByVersion } = readSwap(policy.names, call) ?? {}
  const objection = unknown ?? objectionTo(policy.names, call)
  if (objection) throw new Refusal('CALL_NOT_UNDERSTOOD', objection, { hint: 'Build the call without that.' })
  if (stray)
    throw new Refusal('SWAP_OUTPUT_NOT_TO_WALLET', stray, {
      hint: 'Make the wallet the recipient, or end the multicall with sweepToken, unwrapWETH9 or refundETH.',
    })
  const traded = (trades ?? []).flatMap(({ tokenIn, tokenOut }) => [tokenIn, tokenOut])
  const isValued =
    policy.limits.losses?.perAction && traded.every((token) => priceSource(policy.names, token))
  if (hasFee && !isValued)
    throw new Refusal('SWAP_OUTPUT_NOT_TO_WALLET', 'part of the output would go to a fee recipient', {
      hint: 'Build the swap with no fee. One is allowed only within "losses.perAction", between tokens that have a price.',
    })
  return { ...match, rules: admitting(policy.names, match.rules, traded), swaps: trades, isByVersion }
}

/** The rules whose `assets` hold every traded token. Each function that had a rule must keep one. */
function admitting(names: Names, rules: Rule[], traded: readonly Address[]): Rule[] {
  const outside = ({ assets }: Rule): Address | undefined =>
    assets && traded.find((token) => !assets.has(token))
  const kept = rules.filter((rule) => !outside(rule))
  const lost = rules.find(({ fn }) => !kept.some((rule) => rule.fn?.selector === fn?.selector))
  if (!lost?.assets) return kept
  const allowed = listSome(lost.assets, (token) => nameOf(names, token))
  throw new Refusal(
    'ASSET_NOT_ALLOWED',
    `rule "${lost.name}": it trades ${nameOf(names, outside(lost) as Address)}, not ${allowed}`,
    { hint: POLICY_HINT, details: { rule: lost.name } },
  )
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
    const value = policy.names.functions.get(selectorOf(data))?.role === 'clearing' ? 0n : call.value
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
  const sameFunction = policy.rulesBySelector.get(isPlainTransfer(call) ? '0x' : selectorOf(call.data)) ?? []
  const decodings = new Map<Fn, Decoded | undefined>()
  const decodedFor = ({ fn }: Rule): Decoded | undefined => {
    if (fn && !decodings.has(fn)) decodings.set(fn, decodeCanonical(fn, call.data))
    return fn && decodings.get(fn)
  }
  const depthOf = (rule: Rule, allowsTag = rule.attributionTag): number | undefined =>
    reaches(rule) ? depthIn(rule, call, decodedFor(rule), allowsTag) : undefined
  const candidates = candidatesAmong(sameFunction, call.data)
  const likely = furthest(candidates, depthOf)
  // The other rules fail by their first condition, so they matter only to the words of such a refusal.
  const isSettled = likely.deepest > 0 || !anyReaches(sameFunction, call.to)
  const { nearest, deepest } = isSettled ? likely : furthest(sameFunction, depthOf, 0)
  // A tag that one rule lets through must not shake off the demands of another.
  const binds = (rule: Rule): boolean => depthOf(rule, true) === ALLOWED
  const revoking = revoke ? policy.revokeRules.filter(reaches) : []
  const isTagged = revoke && decodeCanonical(revoke, call.data)?.trailing !== '0x'
  const mayRevoke = revoking.some((rule) => rule.attributionTag || !isTagged)
  const isAllowed = deepest === ALLOWED
  const rules = [
    ...(isAllowed || (isTagged && mayRevoke) ? candidates.filter(binds) : []),
    ...(mayRevoke ? revoking : []),
  ]
  if (rules.length > 0) return { call, rules, abi: (rules[0]?.fn ?? revoke)?.abi }

  if (revoking[0])
    throw new Refusal('CALLDATA_NOT_CANONICAL', `rule "${revoking[0].name}": ${UNWANTED_CODE}`, {
      hint: POLICY_HINT,
    })
  const [first] = nearest
  if (!first) throw noRuleFor(policy, call, sameFunction)
  const reasons = nearest
    .slice(0, RULES_NAMED)
    .map((rule) => `rule "${rule.name}": ${explainMiss(names, rule, call, decodedFor(rule), deepest)}`)
  const code =
    deepest === NOT_CANONICAL
      ? 'CALLDATA_NOT_CANONICAL'
      : deepest === VALUE_TOO_HIGH
        ? 'VALUE_TOO_HIGH'
        : 'ARGUMENT_NOT_ALLOWED'
  throw new Refusal(code, reasons.join('; '), { hint: POLICY_HINT, details: { rule: first.name } })
}

/** The rules that a call gets furthest in. If none can go beyond `most`, it stops once it has enough to name. */
function furthest(
  rules: readonly Rule[],
  depthOf: (rule: Rule) => number | undefined,
  most?: number,
): { nearest: Rule[]; deepest: number } {
  let found = { nearest: [] as Rule[], deepest: NOT_CANONICAL }
  for (const rule of rules) {
    const depth = depthOf(rule)
    if (depth === undefined || depth < found.deepest) continue
    if (depth > found.deepest) found = { nearest: [], deepest: depth }
    if (found.nearest.push(rule) === RULES_NAMED && depth === most) break
  }
  return found
}

const tagBytesOf = ({ trailing }: Decoded): number => (trailing.length - 2) / 2

function depthIn(
  rule: Rule,
  call: Call,
  decoded: Decoded | undefined,
  allowsTag: boolean | undefined,
): number {
  if (rule.fn) {
    if (!decoded || tagBytesOf(decoded) > (allowsTag ? MAX_TAG_BYTES : 0)) return NOT_CANONICAL
    const broken = rule.conditions.findIndex((condition) => findBreach(condition, decoded.args))
    if (broken >= 0) return broken
  } else if (call.data !== '0x' && !allowsTag) return NOT_CANONICAL
  return call.value <= rule.maxValue ? ALLOWED : VALUE_TOO_HIGH
}

function explainMiss(
  names: Names,
  rule: Rule,
  call: Call,
  decoded: Decoded | undefined,
  depth: number,
): string {
  if (depth === VALUE_TOO_HIGH) {
    const ether = (amount: bigint): string => formatAmount(names, NATIVE, amount)
    return `a value of ${ether(call.value)} is above its maxValue of ${ether(rule.maxValue)}`
  }
  if (!rule.fn) return UNWANTED_CODE
  if (!decoded) return `the calldata is not the canonical encoding of the arguments of ${rule.fn?.abi.name}`
  const condition = rule.conditions[depth]
  if (condition) return explainBreach(names, condition, findBreach(condition, decoded.args)?.value, call.to)
  const allowed = rule.attributionTag
    ? `more than ${MAX_TAG_BYTES}`
    : 'and the rule allows no "attributionTag"'
  return `${tagBytesOf(decoded)} bytes follow the arguments, ${allowed}`
}

function noRuleFor(policy: Policy, call: Call, sameFunction: readonly Rule[]): Refusal {
  const target = nameOf(policy.names, call.to)
  const fn = sameFunction[0]?.fn
  const what = isPlainTransfer(call)
    ? 'a plain transfer'
    : (fn?.abi.name ?? `the function ${selectorOf(call.data)}`)
  const onTarget = policy.functionsByTarget.get(call.to)
  if (onTarget) {
    const allowed = listSome(onTarget, String)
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
