import { type Address, concat, type Hex, keccak256, toHex, zeroAddress } from 'viem'
import { chunks } from '../../base/index.ts'
import { type Fn, InputError, NATIVE, nameOf, PERMIT2, UNLIMITED } from '../../model/index.ts'
import {
  capCovers,
  INVARIANTS_FILE,
  isCoveredByLosses,
  MAX_TAG_BYTES,
  openRecipients,
  POLICY_FILE,
  type Policy,
  type Rule,
} from '../../policy/index.ts'
import { CHARGED_FUNCTIONS, isMulticall, REVOKE_FORMS } from '../../protocols/index.ts'
import { budgetsOf, covers, EACH_RECIPIENT, type ModuleBudget } from './budgets.ts'
import { type Leaf, type Tree, treeOf } from './leaf.ts'
import {
  argumentPath,
  type Demands,
  demandsOf,
  fixedSize,
  innerCallsPath,
  isForEach,
  type Span,
  Unbounded,
} from './ranges.ts'

/** Every process hashes the leaves before its first action. */
const MAX_LEAVES = 10_000

/** A long list of values is shared out among this many leaves. */
const LEAVES_PER_LIST = 256

/** A leaf is sent with each call that it allows. */
const MAX_RANGES = 256

const NO_SELECTOR = toHex(0, { size: 4 })
const BY_OWNERS = "Remove the rule, and leave such calls to the Safe's owners."

/** A policy as the module enforces it. `digest` is what PolicyRegistry holds under the module's address. */
export type ModulePolicy = { leaves: Leaf[]; budgets: ModuleBudget[]; tree: Tree; digest: Hex }

type Job = { policy: Policy; budgets: ModuleBudget[]; rule: Rule }

const compiled = new WeakMap<Policy, ModulePolicy>()

/**
 * Compiles a policy whose wallet is a Safe. No leaf allows a target, function or argument that the policy does not.
 * Throws an `InputError` for a rule that the module could not bound.
 */
export function compileForModule(policy: Policy): ModulePolicy {
  const known = compiled.get(policy)
  if (known) return known
  const budgets = budgetsOf(policy)
  const leaves: Leaf[] = []
  for (const rule of policy.rules.filter(({ sign }) => !sign)) {
    try {
      leaves.push(...leavesOf({ policy, budgets, rule }))
      if (leaves.length > MAX_LEAVES)
        throw new Unbounded(`takes the module past ${MAX_LEAVES} leaves`, 'List fewer targets or values.')
    } catch (error) {
      if (!(error instanceof Unbounded)) throw error
      const mend = rule.use ? error.mend.replace('the rule', `"${rule.use}" from "use"`) : error.mend
      throw new InputError(`${POLICY_FILE}: rule "${rule.name}"`, error.message, mend)
    }
  }
  const tree = treeOf(leaves)
  const result = { leaves, budgets, tree, digest: keccak256(concat([tree.root, policy.digest])) }
  compiled.set(policy, result)
  return result
}

/** A policy as the module enforces it, or nothing if the module cannot hold it. */
export function tryCompile(policy: Policy): ModulePolicy | undefined {
  try {
    return compileForModule(policy)
  } catch (error) {
    if (error instanceof InputError) return undefined
    throw error
  }
}

function leavesOf(job: Job): Leaf[] {
  const { policy, rule } = job
  if (rule.revokes) return revokeLeaves(job)
  if (!rule.targets && rule.fn)
    throw new Unbounded(
      'allows a function on any contract, so the module cannot know what to measure',
      'List the contracts under "to".',
    )
  // The order of a rule's "args" is no part of the policy's digest, so it must be none of the root either.
  const demands: Demands = new Map([...demandsOf(rule)].sort(([a], [b]) => (a < b ? -1 : 1)))
  if (rule.fn && isMulticall(rule.fn.selector)) demands.set(innerCallsPath(rule.fn.abi.inputs), [[0n, 0n]])
  const targets = [...(rule.targets ?? [undefined])].filter((to) => to !== policy.names.wallet)
  return targets.flatMap((to) => split(demands).flatMap((some) => leavesAt(job, to, some)))
}

/** Shares out the longest list of values, so that a call carries little more than its own. */
function split(demands: Demands): Demands[] {
  const [longest] = [...demands]
    .filter(([path]) => !isForEach(path))
    .sort(([, a], [, b]) => b.length - a.length)
  if (!longest) return [demands]
  const [path, spans] = longest
  const size = Math.ceil(spans.length / LEAVES_PER_LIST) || 1
  return chunks(spans, size).map((some) => new Map(demands).set(path, some))
}

function rangesOf(demands: Demands): Leaf['ranges'] {
  const nothing: Span[] = [[1n, 0n]]
  const ranges = [...demands].flatMap(([path, spans]) =>
    (spans.length > 0 ? spans : nothing).map(([min, max]) => ({ path, min, max })),
  )
  if (ranges.length <= MAX_RANGES) return ranges
  throw new Unbounded(
    `would send ${ranges.length} values with each call, and the limit is ${MAX_RANGES}`,
    'Keep one long list of values in a rule, and none on the items of a list.',
  )
}

function addressesAt(demands: Demands, argument: number | undefined): Address[] | undefined {
  if (argument === undefined) return undefined
  return demands.get(argumentPath(argument))?.map(([word]) => toHex(word, { size: 20 }))
}

const isZeroAt = (demands: Demands, argument: number): boolean =>
  demands.get(argumentPath(argument))?.every(([, most]) => most === 0n) === true

/** The leaf for one target, and the same again for use inside a `multicall` if the target has one. */
function leavesAt(job: Job, to: Address | undefined, demands: Demands): Leaf[] {
  const { policy, rule } = job
  const { names } = policy
  const { kind, parties, tokens, gives } = meaningOf(job, to, demands)
  const leaving = [...gives, ...(rule.maxValue > 0n ? [NATIVE] : [])]
  const budgets = job.budgets.filter(
    ({ token, recipient, rule: only = rule.name }) =>
      only === rule.name &&
      [...tokens, ...leaving].includes(token) &&
      (!parties || [zeroAddress, EACH_RECIPIENT, to, ...parties].includes(recipient)),
  )
  const assertCapped = (assets: readonly Address[], party: Address | undefined): void => {
    const bare = assets.filter((token) => !budgets.some((budget) => covers(budget, token, party)))
    if (party === names.wallet || bare.length === 0) return
    const listed = bare.map((token) => nameOf(names, token)).join(', ')
    throw new Unbounded(
      `lets ${listed} go to ${party ? nameOf(names, party) : 'anyone'} with no cap that the module can hold`,
      `Add a cap on all of ${bare.length > 1 ? 'each' : listed} to "outflows" in ${INVARIANTS_FILE}, as an amount of it and not "unlimited". A cap of 0 keeps it in.`,
    )
  }
  for (const party of parties ?? [undefined]) assertCapped(gives, party)
  if (rule.maxValue > 0n) assertCapped([NATIVE], to)
  // The gate would let these leave, and the module would not.
  const needsNoCap = (token: Address): boolean =>
    isCoveredByLosses(names, policy.limits, token) ||
    policy.limits.outflows.some((cap) => cap.max === UNLIMITED && capCovers(cap, token, to, rule))
  if (kind === 'Other') assertCapped(tokens.filter(needsNoCap), to)

  const leaf: Leaf = {
    rule: rule.name,
    parties,
    kind,
    to: to ?? zeroAddress,
    selector: rule.fn?.selector ?? NO_SELECTOR,
    maxValue: rule.maxValue,
    maxSize: rule.fn ? maxSizeOf(rule.fn, rule) : 0n,
    ranges: rangesOf(demands),
    tokens,
    budgets,
  }
  const hasMulticall = (other: Rule): boolean =>
    other.fn !== undefined && isMulticall(other.fn.selector) && other.targets?.has(leaf.to) === true
  if (kind !== 'Other' || !policy.rules.some(hasMulticall)) return [leaf]
  // Every inner call sees the whole value, but those that clear the router cannot spend it.
  const maxValue = rule.known?.role === 'clearing' ? UNLIMITED : rule.maxValue
  return [leaf, { ...leaf, kind: 'Inner', maxValue, tokens: [], budgets: [] }]
}

/** `tokens` are to be measured. `gives` are those that the rule plainly lets leave or be approved. */
type Meaning = Pick<Leaf, 'kind' | 'parties' | 'tokens'> & { gives: Address[] }

function meaningOf(job: Job, to: Address | undefined, demands: Demands): Meaning {
  const { policy, rule } = job
  const { names } = policy
  if (!to) return { kind: 'PayAnyone', tokens: [], gives: [] }
  const other: Meaning = { kind: 'Other', parties: [to], tokens: [], gives: [] }
  const measured = measuredTokens(policy)
  if (!rule.fn) return { ...other, tokens: measured.includes(to) ? measured : [] }

  const { selector } = rule.fn
  const forms = revokeForms(policy, to).filter(({ fn }) => fn.selector === selector)
  if (forms.some(({ zero }) => zero === undefined || isZeroAt(demands, zero))) return other

  const known = rule.known?.at === undefined || rule.known.at === to ? rule.known : undefined
  const charged = known && CHARGED_FUNCTIONS.get(selector)
  if (charged && addressesAt(demands, charged.payer)?.includes(names.wallet) !== false) {
    const all = job.budgets.map(({ token }) => token).filter((token) => token !== NATIVE)
    const gives = charged.token === undefined ? [to] : (addressesAt(demands, charged.token) ?? all)
    const stray = gives.find((token) => names.tokens.get(token)?.standard !== 'erc20')
    if (stray)
      throw new Unbounded(
        `moves or approves ${nameOf(names, stray)}, which is no ERC-20 token of the policy, so the module cannot measure it`,
        names.tokens.has(stray) ? BY_OWNERS : 'Add it to "tokens", and give it a cap.',
      )
    return { kind: charged.kind, parties: addressesAt(demands, charged.party), tokens: [], gives }
  }

  if (!charged && (rule.known?.gives || rule.known?.revokes))
    throw new Unbounded(
      `allows ${rule.fn.abi.name}, which gives away something that the module cannot measure or take back`,
      BY_OWNERS,
    )
  // A loan or a position can be paid out without ever passing through the Safe's balance.
  const open = known && !names.tokens.has(to) ? openReceiver(rule, known) : undefined
  if (open)
    throw new Unbounded(
      `lets ${rule.fn.abi.name} pay anyone, from funds that the module may not see`,
      `Add "${open}": { "in": ["self"] } to its "args".`,
    )
  if (!known && names.tokens.has(to) && mayNameOthers(rule, names.wallet))
    throw new Unbounded(
      `allows ${rule.fn.abi.name} on the token ${nameOf(names, to)}, which may give an allowance that the module would not clear`,
      `Let each address argument be only "self". ${BY_OWNERS}`,
    )
  const sends = (rule.expect ?? []).flatMap((bound) =>
    bound.kind === 'send' && bound.most > 0n ? bound.token : [],
  )
  return { ...other, tokens: measured, gives: sends.filter((token) => token !== NATIVE) }
}

/**
 * Any call but a token's own may move any of these. An NFT is counted, and has no budget, so its count cannot fall.
 * A debt that falls is no loss.
 */
function measuredTokens({ names }: Policy): Address[] {
  return [...names.tokens.values()]
    .filter(({ standard, debtOf }) => !debtOf && (standard === 'erc20' || standard === 'erc721'))
    .map(({ address }) => address)
    .sort()
}

/** The argument by which a known function may pay anyone, as the rule writes it. The rule's own names prove nothing. */
function openReceiver(rule: Rule, known: Fn): string | undefined {
  const open = openRecipients({ ...rule, fn: known }).find((name) => !name.startsWith('onBehalf'))
  const index = known.abi.inputs.findIndex(({ name }) => name === open)
  return open && (index < 0 ? open : rule.fn?.abi.inputs[index]?.name || String(index))
}

/** Whether a rule's arguments can hold an address other than the wallet's. */
export function mayNameOthers({ fn, conditions }: Rule, wallet: Address): boolean {
  const isOnlyWallet = (argument: number): boolean =>
    conditions.some(
      ({ steps: [first, ...rest], oneOf }) =>
        first &&
        'member' in first &&
        first.member === argument &&
        rest.length === 0 &&
        oneOf?.size === 1 &&
        oneOf.has(wallet),
    )
  return (fn?.abi.inputs ?? []).some(
    ({ type }, index) => /^(address|tuple|bytes\b)/.test(type) && !isOnlyWallet(index),
  )
}

function revokeForms({ names }: Policy, to: Address): (typeof REVOKE_FORMS)['erc20'] {
  const right = names.rights.get(to)
  if (right) return REVOKE_FORMS[right]
  const standard = to === PERMIT2 ? 'permit2' : names.tokens.get(to)?.standard
  return standard && standard !== 'native' ? REVOKE_FORMS[standard] : []
}

/** The longest calldata that a rule allows for a function. */
function maxSizeOf({ abi }: Fn, { attributionTag }: Rule): bigint {
  const size = fixedSize(abi.inputs)
  return size === undefined ? UNLIMITED : size + BigInt(attributionTag ? MAX_TAG_BYTES : 0)
}

/** Only a contract that the policy knows is called, since another may give these functions any meaning. */
function revokeLeaves({ policy, rule }: Job): Leaf[] {
  const { tokens, rights } = policy.names
  const targets = [...(rule.targets ?? new Set([PERMIT2, ...tokens.keys(), ...rights.keys()]))].sort()
  return targets.flatMap((to) =>
    revokeForms(policy, to).map(
      ({ fn, zero }): Leaf => ({
        rule: rule.name,
        kind: 'Other',
        to,
        selector: fn.selector,
        maxValue: 0n,
        maxSize: maxSizeOf(fn, rule),
        ranges: zero === undefined ? [] : [{ path: argumentPath(zero), min: 0n, max: 0n }],
        tokens: [],
        budgets: [],
      }),
    ),
  )
}
