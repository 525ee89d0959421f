import { type Address, zeroAddress } from 'viem'
import { nameOf, UNLIMITED } from '../model/index.ts'
import {
  canRevoke,
  capCovers,
  findLookAlikes,
  isCoveredByLosses,
  nameAndAddress,
  type OutflowCap,
  openArguments,
  openRecipients,
  type Policy,
  type PolicyWarning,
  type Reach,
  type Rule,
  reachOf,
  swapWarnings,
} from '../policy/index.ts'
import { MULTICALL3 } from '../protocols/index.ts'
import { subjectOf, valueWarnings } from './value-warnings.ts'

const BASE_SEPOLIA = 84532
const SELECTOR_BYTES = 4

/** An executor's own warnings about a rule. */
export type RuleWarnings = (policy: Policy, rule: Rule) => PolicyWarning[]

/** Finds where a policy gives too much away, or allows what could never pass. A sound policy gives none. */
export function policyWarnings(
  policy: Policy,
  { executor }: { executor?: RuleWarnings } = {},
): PolicyWarning[] {
  const warnings = [
    ...policy.rules.flatMap((rule) =>
      [
        ...openings(rule),
        ...openCalls(rule),
        ...reachOf(rule).flatMap((reach) => gaps(policy, rule, reach)),
        ...(executor?.(policy, rule) ?? []),
      ].map(({ code, message }) => ({ code, message: `${subjectOf(rule)} ${message}` })),
    ),
    ...valueWarnings(policy),
    ...unlimitedCaps(policy),
    ...lookAlikes(policy),
    ...beyondInsight(policy),
    ...swapWarnings(policy).map((message) => ({ code: 'SWAP_UNCHECKED', message })),
  ]
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()]
}

function openings(rule: Rule): PolicyWarning[] {
  const found: PolicyWarning[] = []
  if (rule.fn && !rule.targets)
    found.push({
      code: 'OPEN_TARGET',
      message: `may call ${rule.fn.abi.name} on any contract; list them under "to"`,
    })
  for (const { kind, parties } of reachOf(rule)) {
    const isSpender = kind === 'approve' || rule.sign?.kind === 'permit2-transfer'
    // A person sees every payment of a rule that always needs approval.
    const isWatched = rule.approval && !rule.approval.above
    if (!parties && !isWatched)
      found.push(
        isSpender
          ? { code: 'OPEN_SPENDER', message: 'lets anyone be the spender; list those you trust' }
          : {
              code: 'OPEN_RECIPIENT',
              message: 'may pay anyone, up to the outflow caps; list the recipients',
            },
      )
    if (parties?.includes(zeroAddress))
      found.push({
        code: 'ZERO_ADDRESS',
        message: `may ${isSpender ? 'approve' : 'pay'} the zero address, and what goes there is lost; remove it`,
      })
    if (isSpender && parties?.includes(MULTICALL3))
      found.push({
        code: 'MULTICALL3_SPENDER',
        message: 'lets Multicall3 spend, and anyone can make Multicall3 call transferFrom; remove it',
      })
  }
  for (const name of openRecipients(rule))
    found.push({ code: 'OPEN_RECIPIENT', message: `lets "${name}" be anyone; give it an "in" list` })
  return found
}

/** An open address beside open bytes is how a contract is told to make any call at all. */
function openCalls(rule: Rule): PolicyWarning[] {
  const { fn, known } = rule
  // A swap's bytes are its path, and an NFT's go to its recipient, who has a warning of their own.
  if (!fn || known?.role || known?.gives) return []
  const open = openArguments(rule)
  const target = open.find(({ type }) => type === 'address')
  const data = open.find(({ type, maxLength = Infinity }) => type === 'bytes' && maxLength >= SELECTOR_BYTES)
  if (!target || !data) return []
  const message = `leaves both "${target.path}" and "${data.path}" open, so ${fn.abi.name} may pass any call on to any contract; give "${target.path}" an "in" list`
  return [{ code: 'OPEN_CALL', message }]
}

function unlimitedCaps({ names, limits: { allowances, outflows } }: Policy): PolicyWarning[] {
  const grants = [...allowances].flatMap(([token, cap]) =>
    (['perSpender', 'aggregate'] as const)
      .filter((field) => cap[field] === UNLIMITED)
      .map((field) => `the "${field}" allowance cap on ${nameOf(names, token)}`),
  )
  const isBounded = ({ token, to, rule }: OutflowCap): boolean =>
    outflows.some(
      (cap) =>
        cap.token === token &&
        cap.max < UNLIMITED &&
        (!cap.to || cap.to === to) &&
        (!cap.rule || cap.rule === rule),
    )
  const payments = outflows
    .filter((cap) => !isBounded(cap))
    .map(({ token }) => `an outflow cap on ${nameOf(names, token)}`)
  return [...grants, ...payments].map((cap) => ({
    code: 'UNLIMITED_CAP',
    message: `${cap} is unlimited, so it bounds nothing; give it an amount`,
  }))
}

function gaps(policy: Policy, rule: Rule, { kind, tokens, parties }: Reach): PolicyWarning[] {
  const { names, limits } = policy
  const others = parties?.filter((party) => party !== names.wallet) ?? [undefined]
  const found: PolicyWarning[] = []
  for (const token of tokens ?? []) {
    const name = nameOf(names, token)
    const uncapped = others.filter(
      (party) => !limits.outflows.some((cap) => capCovers(cap, token, party, rule)),
    )
    const [first] = uncapped
    if (
      uncapped.length > 0 &&
      !isCoveredByLosses(names, limits, token) &&
      !(kind === 'approve' && names.rights.has(token))
    )
      found.push({
        code: 'NO_OUTFLOW_CAP',
        message: `${kind}s ${name}, but no outflow cap covers it${first ? ` going to ${nameOf(names, first)}` : ''}, so that will be refused; add one to "outflows"`,
      })
    if (kind === 'approve' && !limits.allowances.has(token))
      found.push({
        code: 'NO_ALLOWANCE_CAP',
        message: `approves ${name}, which has no allowance cap, so that will be refused; add one to "allowances"`,
      })
  }
  if (kind === 'approve' && !(tokens ?? [undefined]).every((token) => canRevoke(policy, rule, token)))
    found.push({
      code: 'NO_REVOKE',
      message:
        'grants approvals that no rule lets the wallet take back without approval; add { "name": "revoke", "revokes": true }',
    })
  return found
}

/** Warns of a policy that needs Insight where it is not to be had. A stand-in, which is on http, serves any chain. */
export function beyondInsight({ chainId, writePolicy }: Policy): PolicyWarning[] {
  const asksInsight = writePolicy.targets.some(
    ({ hook }) => hook.kind === 'price-safety' && hook.insight?.origin.startsWith('https:'),
  )
  if (chainId !== BASE_SEPOLIA || writePolicy.mode === 'off' || !asksInsight) return []
  const message =
    'Insight lacks Base Sepolia, so every swap that needs its evidence may be refused; use "chainlink" on this chain'
  return [{ code: 'INSIGHT_LACKS_CHAIN', message }]
}

function lookAlikes({ names, rules }: Policy): PolicyWarning[] {
  const used = rules.flatMap(({ targets = [], conditions, sign, approval }) => [
    ...targets,
    ...conditions.flatMap(({ type, oneOf = [] }) => (type === 'address' ? ([...oneOf] as Address[]) : [])),
    ...(sign && 'parties' in sign ? (sign.parties ?? []) : []),
    ...(approval?.approvers ?? []),
  ])
  return findLookAlikes([...names.addresses.values(), ...used]).map(({ address, twin, ends }) => ({
    code: 'LOOK_ALIKE_ADDRESS',
    message: `${nameAndAddress(names, address)} and ${nameAndAddress(names, twin)} both shorten to ${ends}; check that neither was copied from a poisoned history`,
  }))
}
