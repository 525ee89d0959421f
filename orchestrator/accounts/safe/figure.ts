import { type Address, zeroAddress } from 'viem'
import { min, sum } from '../../base/index.ts'
import { describeAmount, NATIVE, nameOf, UNLIMITED } from '../../model/index.ts'
import { openArguments, type Policy, type PolicyWarning, type Rule } from '../../policy/index.ts'
import { covers, FOR_EVER, isForModule, type ModuleBudget, meterOf } from './budgets.ts'
import { compileForModule, mayNameOthers } from './compile.ts'
import type { Leaf } from './leaf.ts'

const DAY_SECONDS = 86_400
const NAMED = 5

/** The most of one asset that can leave in any 24 hours. `through` are contracts that may pass it on to anyone. */
export type Take = {
  asset: string
  amount: string
  baseUnits: string
  to: string[] | 'anyone'
  through: string[]
  text: string
}

/** What someone with the operator's key could take from the Safe, and what no figure bounds. */
export type ThiefsFigure = { takes: Take[]; unmeasured: string[] }

/** What a copy of a policy on chain would bound and leave to the gate, and the rules that it makes useless. */
export type CopyReview = { bounds: { thief: ThiefsFigure; gateOnly: string[] }; warnings: PolicyWarning[] }

function some(names: Iterable<string>, joint = 'or'): string {
  const all = [...new Set(names)]
  const shown = all.length > NAMED + 1 ? [...all.slice(0, NAMED), `${all.length - NAMED} more`] : all
  return shown.length < 2 ? shown.join() : `${shown.slice(0, -1).join(', ')} ${joint} ${shown.at(-1)}`
}

/**
 * Works out the thief's figure from the leaves, since a thief picks among those and heeds nothing else.
 * `caps` are the budgets as they stand on chain, by key; without them it is the policy's own.
 */
export function thiefsFigure(policy: Policy, caps?: ReadonlyMap<Address, bigint>): ThiefsFigure {
  const { leaves } = compileForModule(policy)
  const perDay = ({ key, cap, window }: ModuleBudget): bigint =>
    (caps ? (caps.get(key) ?? 0n) : cap) * BigInt(window === FOR_EVER ? 1 : Math.ceil(DAY_SECONDS / window))
  return {
    takes: [...policy.names.tokens.keys()].flatMap((token) => takeOf(policy, token, perDay) ?? []),
    unmeasured: unmeasuredBy(policy, leaves),
  }
}

/** Whatever leaves is counted by the tightest budget of its leaf and party, so those budgets add up to a bound. */
function takeOf(policy: Policy, token: Address, perDay: (budget: ModuleBudget) => bigint): Take | undefined {
  const { names } = policy
  const { leaves, budgets } = compileForModule(policy)
  const tightest = new Map<string, bigint>()
  const [paid, through] = [new Set<Address | undefined>(), new Set<Address | undefined>()]
  for (const leaf of leaves) {
    const isPayment = token === NATIVE ? leaf.maxSize === 0n : leaf.kind.startsWith('Transfer')
    const parties = token === NATIVE && leaf.kind !== 'PayAnyone' ? [leaf.to] : (leaf.parties ?? [undefined])
    for (const party of parties.filter((one) => one !== names.wallet)) {
      const [budget] = leaf.budgets
        .filter((one) => covers(one, token, party))
        .sort((a, b) => (perDay(a) < perDay(b) ? -1 : 1))
      if (!budget || perDay(budget) === 0n) continue
      tightest.set(meterOf(budget, party), perDay(budget))
      ;(isPayment ? paid : through).add(party)
    }
  }
  const overall = budgets.filter((one) => one.token === token && one.recipient === zeroAddress && !one.rule)
  const most = min(sum(tightest.values()), ...overall.map(perDay)) * (leavesTwice(policy, token) ? 2n : 1n)
  if (most === 0n) return undefined

  const named = (parties: Set<Address | undefined>): string[] =>
    [...parties].flatMap((one) => (one ? nameOf(names, one) : []))
  const isOpen = paid.has(undefined) || through.has(undefined)
  const ways = [
    ...(paid.size > 0 ? [`to ${some(named(paid))}`] : []),
    ...(through.size > 0 ? [`to anyone by way of ${some(named(through))}`] : []),
  ]
  const amount = describeAmount(names, token, most)
  return {
    asset: nameOf(names, token),
    amount,
    baseUnits: String(most),
    to: isOpen ? 'anyone' : named(paid),
    through: named(through),
    text: `${amount} a day, ${isOpen ? 'to anyone' : ways.join(', or ')}`,
  }
}

/**
 * The module takes a token's fall for the draw on an allowance of the same action. If the token's own function caused
 * the fall, the spender can still draw during a call that does not measure the token, and one charge pays for both.
 */
function leavesTwice(policy: Policy, token: Address): boolean {
  const { leaves } = compileForModule(policy)
  const own = leaves.filter(({ budgets }) => budgets.some((budget) => budget.token === token))
  const mayPayOthers = ({ rule: name }: Leaf): boolean =>
    policy.rules.some(
      (rule) => rule.name === name && rule.fn && (!rule.known || mayNameOthers(rule, policy.names.wallet)),
    )
  return (
    own.some(({ kind }) => kind.endsWith('Approve')) &&
    own.some((leaf) => leaf.kind === 'Other' && leaf.to === token && mayPayOthers(leaf))
  )
}

function unmeasuredBy({ names, places }: Policy, leaves: readonly Leaf[]): string[] {
  const called = leaves.filter(
    ({ tokens, maxSize, parties, kind }) =>
      kind === 'Other' && parties && (maxSize > 0n || tokens.length > 0),
  )
  const open = leaves.filter(({ kind }) => kind === 'PayAnyone')
  return [
    ...(called.length > 0
      ? [
          `debt, rights and positions at ${some(
            called.map(({ to }) => nameOf(names, to)),
            'and',
          )}, and any asset there that is no ERC-20 token of the policy: under ${rulesNamed(called.map(({ rule }) => rule))} the module sees only balances`,
        ]
      : []),
    ...places.managers.map(
      (manager) =>
        `the liquidity in the Safe's positions at ${nameOf(names, manager)}, which a thief may take out and leave for anyone to collect`,
    ),
    ...(open.length > 0
      ? [
          `what a contract does when the Safe pays it, since ${rulesNamed(open.map(({ rule }) => rule))} can pay any`,
        ]
      : []),
    "an allowance from before, or one that the Safe's owners give: its spender draws with no call of the module",
    "the operator's own ETH and tokens",
  ]
}

function rulesNamed(names: readonly string[]): string {
  return `${new Set(names).size > 1 ? 'rules' : 'rule'} ${some(
    names.map((name) => `"${name}"`),
    'and',
  )}`
}

/** What a policy demands that the module does not, so that only the gate enforces it. */
export function gateOnlyOf(policy: Policy): string[] {
  const { rules, limits, writePolicy, names, agents } = policy
  const { leaves, budgets } = compileForModule(policy)
  const where = (what: string, test: (rule: Rule) => unknown): string[] => {
    const found = rules.filter(test).map(({ name }) => name)
    return found.length > 0 ? [`${what}, in ${rulesNamed(found)}`] : []
  }
  const when = (what: string, isSo: boolean): string[] => (isSo ? [what] : [])
  const readsInside = (rule: Rule): boolean =>
    rule.known !== undefined &&
    (rule.known.role !== undefined || openArguments(rule).some(({ type }) => type === 'bytes'))
  const hasOther = leaves.some(({ tokens }) => tokens.length > 0)
  const left = limits.outflows.filter(
    (cap) => cap.max !== UNLIMITED && !cap.agent && !isForModule(names, cap),
  )
  return [
    ...where("people's approval", ({ approval }) => approval),
    ...when('which agent may use which rule: the key has them all', agents.size > 0),
    ...when(
      "each agent's own outflow caps",
      limits.outflows.some(({ agent }) => agent),
    ),
    ...where('declared effects', ({ expect }) => expect),
    ...where(
      "what Interlock reads inside a protocol's calls, such as a swap's tokens, recipient and limits",
      readsInside,
    ),
    ...when('prices and other write policies', writePolicy.mode !== 'off' && writePolicy.targets.length > 0),
    ...when('the limits on losses, which need prices', limits.losses !== undefined),
    ...when('the limits on debt and health', limits.debts !== undefined),
    ...when(
      `the outflow caps on ${some(
        left.map(({ token }) => nameOf(names, token)),
        'and',
      )}`,
      left.length > 0,
    ),
    ...when(
      'who is paid in a call that is no transfer: the module counts it against the contract called',
      hasOther && budgets.some(({ recipient }) => recipient !== zeroAddress),
    ),
    ...when(
      "a rule's cap on a call that another rule allows too, or that is inside a multicall",
      budgets.some(({ rule }) => rule),
    ),
    ...when(
      'the caps on allowances: the module charges each to the budgets, and clears it',
      limits.allowances.size > 0,
    ),
    ...when('minimum balances', limits.minBalances.length > 0),
    ...when('the cap on the number of actions', limits.actionWindows.length > 0),
    ...when('watched storage slots', limits.storage.length > 0),
    'the caps on fees, which the operator pays',
  ]
}

/** The rules, or parts of rules, that can do nothing for a Safe. */
export function idleRulesOf({ rules, names }: Policy): string[] {
  return rules.flatMap(({ name, sign, targets, use }) => {
    // A preset's author cannot take its signatures out.
    if (sign && !use) return `rule "${name}" allows a signature, and nothing signs for a Safe`
    return !sign && targets?.has(names.wallet)
      ? `rule "${name}" lists "self", and the Safe never calls itself`
      : []
  })
}

/** What the module would make of a draft. It needs no node. */
export function reviewForModule(policy: Policy): CopyReview {
  return {
    bounds: { thief: thiefsFigure(policy), gateOnly: gateOnlyOf(policy) },
    warnings: idleRulesOf(policy).map((message) => ({ code: 'IDLE_IN_SAFE', message })),
  }
}
