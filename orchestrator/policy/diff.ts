import { type Address, formatEther, getAddress } from 'viem'
import {
  describeAmount,
  formatHealth,
  formatUsd,
  NATIVE,
  type Names,
  nameOf,
  type Price,
} from '../model/index.ts'
import type { Limits, OutflowCap, WindowCap } from './limits.ts'
import { findLookAlikes } from './look-alikes.ts'
import type { Policy } from './policy.ts'
import { amountTerm, durationTerm, nameAndAddress, ruleTerm, useTerm } from './rule-terms.ts'
import {
  compareTerms,
  type Direction,
  figureTerm,
  groupTerm,
  leafTerms,
  type PolicyChange,
  plainTerm,
  setTerm,
  type Term,
} from './terms.ts'
import type { WriteSettings } from './write-policy.ts'

const ORDER: Direction[] = ['loosens', 'changes', 'tightens']
const MODES = ['off', 'warn', 'enforce']

/** What a greater figure in a write policy's settings does, by its path. */
const HOOK_FIGURES: [RegExp, Direction][] = [
  [/(^toleranceBps|\.max[A-Z]\w+)$/, 'loosens'],
  [/\.(min[A-Z]\w+|gracePeriod|floor)$/, 'tightens'],
]

/** What `after` changes about `before`, by resolved values and with what loosens first. */
export function diffPolicies(before: Policy, after: Policy): PolicyChange[] {
  if (before.digest === after.digest) return []
  const changes = [
    ...newLookAlikes(before.names, after.names),
    ...compareTerms(termsOf(before, after), termsOf(after, before)),
  ]
  if (changes.length > 0)
    return changes.sort((a, b) => ORDER.indexOf(a.direction) - ORDER.indexOf(b.direction))
  const text =
    'the files differ only in how they are written (order, units, descriptions or defaults), which still changes the digest'
  return [{ direction: 'changes', text }]
}

/** A draft that swaps an address for its look-alike holds only one of the two, so only a comparison can see it. */
function newLookAlikes(before: Names, after: Names): PolicyChange[] {
  return findLookAlikes([...before.mentioned, ...after.mentioned])
    .filter(({ address, twin }) => !before.mentioned.has(address) && before.mentioned.has(twin))
    .map(({ address, twin, ends }) => ({
      direction: 'loosens',
      text: `${nameAndAddress(after, address)} is new, and looks like ${nameAndAddress(before, twin)} of the policy in force: both shorten to ${ends}; check that it was not copied from a poisoned history`,
    }))
}

function termsOf(policy: Policy, other: Policy): Term[] {
  const {
    digest,
    text,
    rulesBySelector,
    functionsByTarget,
    revokeRules,
    names,
    rules,
    limits,
    writePolicy,
    uses,
    agents,
    places,
    ...rest
  } = policy
  return [
    ...leafTerms(rest),
    ...nameTerms(names),
    ...rules.filter(({ use }) => !use).map((rule) => ruleTerm(policy, rule)),
    ...uses.map((use) => useTerm(policy, use)),
    ...[...agents].map(([name, own]) =>
      groupTerm(`agent ${name}`, `agent "${name}"`, 'loosens', [
        setTerm(
          'rules',
          [...own].map((rule) => rule.name),
          String,
          'loosens',
        ),
      ]),
    ),
    ...limitTerms(policy, other),
    ...writePolicyTerms(names, writePolicy),
  ]
}

function nameTerms(names: Names): Term[] {
  return [...names.addresses].map(([name, address]) => {
    const token = names.tokens.get(address)
    if (token?.name !== name) return plainTerm(`the name "${name}"`, getAddress(address))
    const { name: _, tolerance, price, debtOf, ...rest } = token
    return groupTerm(`token ${name}`, `the token "${name}"`, 'changes', [
      ...leafTerms({ ...rest, address: getAddress(address) }),
      ...(debtOf ? [plainTerm('debtOf', nameAndAddress(names, debtOf))] : priceTerms(names, price)),
      amountTerm(names, 'tolerance', address, tolerance, 'loosens'),
    ])
  })
}

function priceTerms(names: Names, price: Price | undefined): Term[] {
  if (!price || price.kind === 'vault') return []
  if (price.kind === 'fixed') return [plainTerm('price', `${formatEther(price.usd)} USD`)]
  if (price.kind !== 'feed') return [plainTerm('price', `that of ${nameAndAddress(names, price.token)}`)]
  return [
    plainTerm('price', `from the feed ${nameAndAddress(names, price.feed)}`),
    figureTerm('maxAge', price.maxAge, `${price.maxAge} s`, 'loosens'),
  ]
}

function valueTerms({ losses, debts, minHealth }: Limits, others: Limits): Term[] {
  const [windows, otherWindows] = [losses?.windows ?? [], others.losses?.windows ?? []]
  const { perAction } = losses ?? {}
  const limit = (label: string, value: bigint, shown: string, more: Direction, added: Direction): Term => ({
    ...figureTerm(label, value, shown, more),
    added,
  })
  return [
    perAction &&
      limit('the most that an exchange may lose', perAction.share, perAction.text, 'loosens', 'tightens'),
    // The first window lets priced tokens leave with no outflow cap.
    ...windowTerms(
      'the loss budget',
      windows,
      otherWindows,
      formatUsd,
      otherWindows.length > 0 ? 'tightens' : 'changes',
    ),
    debts?.max !== undefined &&
      limit('the cap on debts', debts.max, formatUsd(debts.max), 'loosens', 'loosens'),
    limit('the least health factor', minHealth, formatHealth(minHealth), 'tightens', 'tightens'),
  ].filter((term) => !!term)
}

function limitTerms({ names, limits }: Policy, { limits: others }: Policy): Term[] {
  const {
    allowances,
    outflows,
    minBalances,
    feePerAction,
    feeWindows,
    actionWindows,
    storage,
    minHealth,
    losses,
    debts,
    ...rest
  } = limits
  return [
    // A token with no allowance cap cannot be approved at all.
    ...[...allowances].map(([token, { perSpender, aggregate, maxAge, ...more }]) =>
      groupTerm(`allowance ${token}`, `the allowance cap on ${nameOf(names, token)}`, 'loosens', [
        amountTerm(names, 'perSpender', token, perSpender, 'loosens'),
        amountTerm(names, 'aggregate', token, aggregate, 'loosens'),
        durationTerm('maxAge', maxAge, 'loosens'),
        ...leafTerms(more),
      ]),
    ),
    ...outflows.map((cap) => outflowTerm(names, cap, outflows, others.outflows)),
    ...minBalances.map(
      ({ token, min }): Term => ({
        ...amountTerm(names, `the minimum balance of ${nameOf(names, token)}`, token, min, 'tightens'),
        key: `balance ${token}`,
        added: 'tightens',
      }),
    ),
    amountTerm(names, 'the fee cap per action', NATIVE, feePerAction, 'loosens'),
    ...windowTerms('the fee cap', feeWindows, others.feeWindows, (max) => describeAmount(names, NATIVE, max)),
    ...windowTerms('the cap on actions', actionWindows, others.actionWindows, String),
    ...storage.map(({ address, slot, equals }) =>
      groupTerm(
        `slot ${address} ${slot}`,
        `the watch on slot ${slot} of ${nameAndAddress(names, address)}`,
        'tightens',
        equals ? [plainTerm('equals', equals, 'tightens')] : [],
      ),
    ),
    ...valueTerms(limits, others),
    ...leafTerms(rest, 'invariants'),
  ]
}

/** One list of caps. `added` says what a new one does. */
function windowTerms(
  label: string,
  own: readonly WindowCap[],
  others: readonly WindowCap[],
  show: (max: bigint) => string,
  added: Direction = 'tightens',
): Term[] {
  return own.map((cap) =>
    groupTerm(
      `${label} ${windowKey(cap, own, others)}`,
      `${label} ${cap.window ? `in ${cap.window.text}` : 'for all time'}`,
      added,
      [figureTerm('max', cap.max, show(cap.max), 'loosens'), durationTerm('window', cap.window, 'tightens')],
    ),
  )
}

/** A lone cap is paired with its counterpart whatever its window; several are paired by their windows. */
function windowKey(cap: WindowCap, own: readonly WindowCap[], others: readonly WindowCap[]): string {
  return own.length === 1 && others.length === 1 ? '' : String(cap.window?.seconds)
}

function outflowTerm(names: Names, cap: OutflowCap, own: OutflowCap[], others: OutflowCap[]): Term {
  const scopeOf = ({ token, to, perRecipient, rule, agent }: OutflowCap): string =>
    [token, to, perRecipient, rule, agent].join()
  const alike = (caps: OutflowCap[]): OutflowCap[] => caps.filter((one) => scopeOf(one) === scopeOf(cap))
  const { token, to, perRecipient, rule, agent } = cap
  const whom = to ? ` to ${nameAndAddress(names, to)}` : perRecipient ? ' per recipient' : ''
  const scope = `${whom}${rule ? ` under rule "${rule}"` : ''}${agent ? ` by agent "${agent}"` : ''}`
  // What no cap covers cannot leave, so the first cap on something lets it out.
  const onToken = others.filter((one) => one.token === token)
  const isCovered = onToken.some((one) =>
    (['to', 'rule', 'agent'] as const).every((field) => !one[field] || one[field] === cap[field]),
  )
  const overlaps = onToken.some((one) => !to || !one.to)
  return groupTerm(
    `outflow ${scopeOf(cap)} ${windowKey(cap, alike(own), alike(others))}`,
    `the outflow cap on ${nameOf(names, token)}${scope}`,
    isCovered ? 'tightens' : overlaps ? 'changes' : 'loosens',
    [amountTerm(names, 'max', token, cap.max, 'loosens'), durationTerm('window', cap.window, 'tightens')],
  )
}

function writePolicyTerms(names: Names, { mode, targets, hooks, ...rest }: WriteSettings): Term[] {
  const checked = new Map<string, { chainId: number; contract: Address; hook: string; selectors: string[] }>()
  for (const { chainId, contract, hook, selectors } of targets) {
    const key = `target ${chainId} ${contract} ${hook.name}`
    checked.set(key, {
      chainId,
      contract,
      hook: hook.name,
      selectors: [...(checked.get(key)?.selectors ?? []), ...selectors],
    })
  }
  return [
    figureTerm('the mode of write policies', MODES.indexOf(mode), mode, 'tightens'),
    ...[...checked].map(([key, { chainId, contract, hook, selectors }]) =>
      groupTerm(
        key,
        `the check by "${hook}" of ${nameAndAddress(names, contract)} on chain ${chainId}`,
        'tightens',
        [setTerm('selectors', selectors, String, 'tightens')],
      ),
    ),
    ...[...hooks.values()].map(({ name, ...settings }) =>
      groupTerm(`hook ${name}`, `write policy "${name}"`, 'changes', leafTerms(settings).map(withDirection)),
    ),
    ...leafTerms(rest, 'writePolicy'),
  ]
}

function withDirection(term: Term): Term {
  const more = HOOK_FIGURES.find(([path]) => path.test(term.key))?.[1]
  if (more && /^\d+$/.test(term.shown)) return figureTerm(term.label, BigInt(term.shown), term.shown, more)
  // Each trusted key and each exit is one more way to pass.
  return /^(insight\.keys|exits)\.\d+\.(address|sell)$/.test(term.key) ? { ...term, added: 'loosens' } : term
}
