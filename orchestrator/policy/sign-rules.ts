import { type Address, hexToBytes } from 'viem'
import { quote } from '../base/index.ts'
import {
  type Duration,
  describeAmount,
  InputError,
  type Intent,
  NATIVE,
  type Names,
  nameOf,
  parseAmount,
  Refusal,
  resolveAddress,
  resolveAddresses,
  resolveToken,
  type Use,
} from '../model/index.ts'
import { isWrappedEther } from '../protocols/index.ts'
import { listSome } from './conditions.ts'
import { compileHost } from './hosts.ts'
import type { RuleInput } from './schema.ts'
import { readSignIn } from './sign-in.ts'

/** What a rule lets the wallet sign. `parties` are the spenders or recipients; anyone, if unset. */
export type SignTerms =
  | {
      kind: Use['kind']
      token: Address
      parties?: ReadonlySet<Address>
      max: bigint
      maxLifetime: Duration
      buys?: ReadonlySet<Address>
      /** Where `pay_url` may pay. */
      hosts?: string[]
    }
  | { kind: 'siwe'; domains: string[]; maxLifetime?: Duration }
  | { kind: 'message'; startsWith: string }

const SPENDING = ['token', 'to', 'max', 'maxLifetime'] as const
const FIELDS = [
  ...SPENDING,
  'hosts',
  'domains',
  'startsWith',
  'function',
  'args',
  'maxValue',
  'attributionTag',
  'expect',
  'revokes',
  'assets',
] as const
/** A deadline is set from the caller's clock, which may run a little ahead. */
const CLOCK_SKEW_SECONDS = 5n
const HINT = 'Change what is signed, or have the owner add a "sign" rule and run `interlock policy anchor`.'

/** Resolves a `sign` rule. Every bound that its kind has must be given. */
export function compileSignTerms(names: Names, input: RuleInput, where: string): SignTerms | undefined {
  const { sign: kind, domains, startsWith, maxLifetime } = input
  if (!kind) {
    const stray = (['token', 'max', 'maxLifetime', 'hosts', 'domains', 'startsWith'] as const).find(
      (key) => key in input,
    )
    if (stray)
      throw new InputError(
        `${where}.${stray}`,
        'belongs in a rule with "sign"',
        'For a call, put limits under "args".',
      )
    return undefined
  }
  const needed: readonly string[] =
    kind === 'siwe'
      ? ['domains']
      : kind === 'message'
        ? ['startsWith']
        : kind === 'order'
          ? [...SPENDING, 'assets']
          : SPENDING
  for (const key of FIELDS) {
    const isAllowed =
      needed.includes(key) ||
      (kind === 'siwe' && key === 'maxLifetime') ||
      (kind === 'payment' && key === 'hosts')
    if (key in input && !isAllowed)
      throw new InputError(`${where}.${key}`, `does not apply to "sign": "${kind}"`, 'Remove it.')
    if (!(key in input) && needed.includes(key))
      throw new InputError(`${where}.${key}`, 'is missing', `"sign": "${kind}" needs ${needed.join(', ')}.`)
  }
  if (kind === 'siwe')
    return { kind, domains: (domains ?? []).map((domain) => domain.toLowerCase()), maxLifetime }
  if (kind === 'message') return { kind, startsWith: startsWith ?? '' }
  const token = resolveAddress(names, input.token ?? '', `${where}.token`)
  if (names.tokens.get(token)?.standard !== 'erc20')
    throw new InputError(`${where}.token`, 'is not an ERC-20 token of the policy')
  const parties = resolveAddresses(names, input.to, `${where}.to`)
  const max = parseAmount(names, input.max ?? 0, `${where}.max`, token)
  if (kind === 'order' && !parties) throw new InputError(`${where}.to`, 'must list the exchanges')
  const buys = resolveAssets(names, input.assets, `${where}.assets`)
  const hosts = input.hosts?.map((host, index) => compileHost(host, `${where}.hosts[${index}]`))
  return { kind, token, parties, max, maxLifetime: maxLifetime as Duration, buys, hosts }
}

/** Resolves a rule's `assets`. WETH brings ETH with it, since routers wrap and unwrap on the way. */
export function resolveAssets(
  names: Names,
  list: string[] | undefined,
  where: string,
): Set<Address> | undefined {
  const tokens = list?.map((text, index) => resolveToken(names, text, `${where}[${index}]`))
  return (
    tokens && new Set(tokens.some((token) => isWrappedEther(names, token)) ? [...tokens, NATIVE] : tokens)
  )
}

type Signing = { name: string; sign?: SignTerms }

/** The rules that allow a signature at a time in seconds. Throws a `Refusal` if a part of it has none. */
export function matchSignature<Rule extends Signing>(
  names: Names,
  rules: readonly Rule[],
  intent: Intent,
  now: bigint,
): Rule[] {
  if (intent.kind === 'message') return matchMessage(rules, intent, now)
  if (intent.kind !== 'typedData' || !intent.uses?.length)
    throw new Refusal(
      'UNKNOWN_TYPED_DATA',
      'the typed data is no ERC-2612 permit, Permit2 permit, ERC-3009 authorization, x402 payment or CoW order, so what it allows cannot be bounded',
    )
  if (intent.owner && intent.owner !== names.wallet)
    throw new Refusal(
      'SIGNATURE_NOT_ALLOWED',
      `the typed data is for ${nameOf(names, intent.owner)}, not for this wallet`,
    )
  const { uses } = intent
  return uses.flatMap((use) => {
    // A batch may not pass a rule's limit by naming one token twice.
    const amount = uses.reduce((total, other) => total + (other.token === use.token ? other.amount : 0n), 0n)
    const what = `${use.order ? 'an' : 'a'} ${use.kind} of ${nameOf(names, use.token)}`
    return pick(rules, what, (terms) =>
      'token' in terms && terms.kind === use.kind && terms.token === use.token
        ? breachOfUse(names, terms, { ...use, amount }, now)
        : null,
    )
  })
}

/** `breachOf` gives null for a rule about something else, and undefined for one that matches. */
function pick<Rule extends Signing>(
  rules: readonly Rule[],
  what: string,
  breachOf: (terms: SignTerms) => string | null | undefined,
): Rule[] {
  const verdicts = rules.map((rule) => ({ rule, breach: rule.sign ? breachOf(rule.sign) : null }))
  const matching = verdicts.filter(({ breach }) => breach === undefined).map(({ rule }) => rule)
  if (matching.length > 0) return matching
  const near = verdicts.filter(({ breach }) => breach).slice(0, 3)
  const reason =
    near.map(({ rule, breach }) => `rule "${rule.name}": ${breach}`).join('; ') || `no rule allows ${what}`
  throw new Refusal('SIGNATURE_NOT_ALLOWED', reason, { hint: HINT })
}

function breachOfLifetime(end: bigint, now: bigint, maxLifetime: Duration): string | undefined {
  if (end <= now + BigInt(maxLifetime.seconds) + CLOCK_SKEW_SECONDS) return undefined
  const lasts = end - now > 10n ** 10n ? 'for ever' : `${end - now} s`
  return `it would last ${lasts}, longer than the limit of ${maxLifetime.text}`
}

function breachOfUse(
  names: Names,
  terms: Extract<SignTerms, { token: Address }>,
  use: Use,
  now: bigint,
): string | undefined {
  const show = (amount: bigint): string => describeAmount(names, use.token, amount)
  if (terms.parties && !terms.parties.has(use.party)) {
    const role = use.kind === 'payment' ? 'recipient' : use.order ? 'exchange' : 'spender'
    return `the ${role} is ${nameOf(names, use.party)}, not ${listSome(terms.parties, (party) => nameOf(names, party))}`
  }
  const { order } = use
  if (order && order.receiver !== names.wallet)
    return `the receiver is ${nameOf(names, order.receiver)}, not the wallet`
  if (order && terms.buys && !terms.buys.has(order.buys))
    return `it buys ${nameOf(names, order.buys)}, not ${listSome(terms.buys, (token) => nameOf(names, token))}`
  if (order && (order.least === 0n || order.buys === use.token)) return 'it buys nothing'
  if (use.amount > terms.max)
    return `the amount is ${show(use.amount)}, above the limit of ${show(terms.max)}`
  return (
    breachOfLifetime(use.deadline, now, terms.maxLifetime) ??
    breachOfLifetime(use.expiresAt ?? 0n, now, terms.maxLifetime)
  )
}

/** A message as text, unless it is binary or a bare hash: either could be a transaction or an order in disguise. */
export function messageText(message: `0x${string}`): string | undefined {
  const text = new TextDecoder().decode(hexToBytes(message))
  return /[\ufffd]|[^\P{Cc}\n\r\t]|^\s*(0x)?[0-9a-f]{64}\s*$/iu.test(text) ? undefined : text
}

function matchMessage<Rule extends Signing>(
  rules: readonly Rule[],
  intent: Intent & { kind: 'message' },
  now: bigint,
): Rule[] {
  const text = messageText(intent.message)
  if (text === undefined)
    throw new Refusal('RAW_HASH', 'the message is a hash or binary data, which could authorize anything')
  if (!text.includes('wants you to sign in with your'))
    return pick(rules, 'this message', (terms) => {
      if (terms.kind !== 'message') return null
      return text.startsWith(terms.startsWith)
        ? undefined
        : `the message does not start with ${quote(terms.startsWith)}`
    })
  const signIn = readSignIn(text)
  return pick(rules, 'signing in', (terms) => {
    if (terms.kind !== 'siwe') return null
    if (typeof signIn === 'string') return `it is no whole sign-in message: ${signIn}`
    const { domain, address, chainId, expiresAt } = signIn
    if (address.toLowerCase() !== intent.from)
      return `it is no whole sign-in message for this wallet: line 2 names ${address}`
    if (!terms.domains.includes(domain.toLowerCase()))
      return `the domain is ${quote(domain)}, not ${terms.domains.join(' or ')}`
    if (chainId !== intent.chainId) return `it is for chain ${chainId}`
    return (
      terms.maxLifetime &&
      breachOfLifetime(expiresAt === undefined ? 2n ** 64n : BigInt(expiresAt), now, terms.maxLifetime)
    )
  })
}
