import { type Address, getAddress, toFunctionSignature } from 'viem'
import { quote, stringify } from '../base/index.ts'
import {
  type Bound,
  type Duration,
  describeAmount,
  NATIVE,
  type Names,
  nameOf,
  resolveToken,
  UNLIMITED,
} from '../model/index.ts'
import type { ApprovalTerms } from './approval.ts'
import { addressInWord, type Condition } from './conditions.ts'
import { openArguments } from './open-arguments.ts'
import type { Policy } from './policy.ts'
import { type Expansion, subjectsOf } from './presets.ts'
import type { Rule } from './rules.ts'
import type { SignTerms } from './sign-rules.ts'
import { type Direction, figureTerm, groupTerm, leafTerms, plainTerm, setTerm, type Term } from './terms.ts'

/** A name with its address, since the other policy may point the name elsewhere. */
export function nameAndAddress(names: Names, address: Address): string {
  return names.labels.has(address)
    ? `${nameOf(names, address)} (${getAddress(address)})`
    : getAddress(address)
}

/** An amount of a token. */
export function amountTerm(
  names: Names,
  label: string,
  token: Address,
  amount: bigint,
  more: Direction,
): Term {
  return figureTerm(label, amount, describeAmount(names, token, amount), more)
}

/** A length of time, which has no end if it is unset. */
export function durationTerm(label: string, duration: Duration | undefined, more: Direction): Term {
  return figureTerm(label, duration?.seconds ?? UNLIMITED, duration?.text ?? 'all time', more)
}

/** One rule's resolved terms. A rule that keeps its name but is about something else counts as another rule. */
export function ruleTerm(policy: Policy, rule: Rule): Term {
  const { names } = policy
  const {
    name,
    targets,
    fn,
    known: _,
    conditions,
    maxValue,
    attributionTag,
    expect,
    revokes,
    sign,
    approval,
    assets,
    use: __,
    openWord: ___,
    ...rest
  } = rule
  const wider = bindsOthers(policy, rule) ? 'changes' : 'loosens'
  const to = setTerm('to', targets, (address) => nameAndAddress(names, address), wider)
  const tag = attributionTag ? [plainTerm('attributionTag', 'allowed', wider)] : []
  const call = [
    plainTerm('function', fn ? toFunctionSignature(fn.abi) : 'none (plain transfers)'),
    to,
    amountTerm(names, 'maxValue', NATIVE, maxValue, wider),
    ...conditions.flatMap((condition) => conditionTerms(names, condition, wider)),
    ...(assets
      ? [
          {
            ...setTerm('assets', assets, (token) => nameAndAddress(names, token), wider),
            added: 'tightens' as const,
          },
        ]
      : []),
    ...tag,
    ...(expect
      ? [
          groupTerm(
            'expect',
            'expect',
            'tightens',
            expect.map((bound) => boundTerm(names, bound)),
          ),
        ]
      : []),
  ]
  const term = groupTerm(`rule ${name} ${subjectOf(rule)}`, `rule "${name}"`, wider, [
    ...(sign
      ? signTerms(names, sign, wider)
      : revokes
        ? [plainTerm('revokes', 'allowed'), to, ...tag]
        : call),
    ...(approval ? [approvalTerm(names, approval)] : []),
    ...leafTerms(rest),
  ])
  // Open arguments are shown only for a new rule. In a rule that stays, the changed condition already says it.
  const open = openArguments(rule).flatMap(({ path, maxLength }) =>
    maxLength ? [] : `argument "${path}" any`,
  )
  return { ...term, shown: [term.shown, ...open].join(', ') }
}

/** An entry of `use`, in place of the rules that it stands for. Its words say what a new one allows. */
export function useTerm({ names, rules }: Policy, { name, preset, terms, words }: Expansion): Term {
  const approval = rules.find((rule) => rule.use === name && rule.approval)?.approval
  const resolved = (text: string): string => nameAndAddress(names, resolveToken(names, text, name))
  const subjects = subjectsOf({
    ...terms,
    assets: terms.assets.map(resolved),
    markets: terms.markets.map(({ lltv, ...parts }) => ({
      loan: resolved(parts.loan),
      collateral: resolved(parts.collateral),
      oracle: resolved(parts.oracle),
      irm: resolved(parts.irm),
      lltv,
    })),
  })
  const held = approval ? [approvalTerm(names, approval)] : []
  const term = groupTerm(
    `use ${name} ${preset.name} ${terms.address}`,
    `preset "${name}" (${preset.name})`,
    'loosens',
    [
      setTerm('allow', terms.allow, String, 'loosens'),
      setTerm(preset.takes, subjects, String, 'loosens'),
      ...held,
    ],
  )
  return {
    ...term,
    shown: [`it ${words}`, ...held.map(({ shown }) => `with approval (${shown})`)].join(', '),
  }
}

function subjectOf({ sign, revokes, fn }: Rule): string {
  if (sign) return `${sign.kind} ${'token' in sign ? sign.token : ''}`
  return revokes ? 'revokes' : (fn?.selector ?? '0x')
}

/** The demands of every matching rule bind, so narrowing such a rule can free what another rule allows. */
function bindsOthers({ rules, limits }: Policy, rule: Rule): boolean {
  if (!rule.approval && !rule.expect && !limits.outflows.some((cap) => cap.rule === rule.name)) return false
  const sharesTarget = ({ targets }: Rule): boolean =>
    !targets || !rule.targets || [...targets].some((target) => rule.targets?.has(target))
  return rules.some((other) => other !== rule && subjectOf(other) === subjectOf(rule) && sharesTarget(other))
}

function conditionTerms(names: Names, condition: Condition, wider: Direction): Term[] {
  const { path, type, steps, oneOf, min, max, maxLength, unit } = condition
  const narrower = wider === 'loosens' ? 'tightens' : wider
  const show = (value: string | bigint | boolean): string => {
    const address = type === 'address' ? (value as Address) : addressInWord(type, value)
    if (address) return nameAndAddress(names, address)
    if (typeof value !== 'bigint') return printableValue(value)
    return unit ? describeAmount(names, unit, value) : String(value)
  }
  // Arguments are paired by position, since their names are only labels.
  const place = steps.map((step) => ('member' in step ? step.member : `[${step.item}]`)).join('.')
  return [
    oneOf && setTerm('in', oneOf, show, wider),
    min !== undefined && figureTerm('min', min, show(min), narrower),
    max !== undefined && figureTerm('max', max, show(max), wider),
    maxLength !== undefined && figureTerm('maxLength', maxLength, String(maxLength), wider),
  ].flatMap((term) =>
    term
      ? { ...term, key: `${place} ${term.key}`, label: `argument "${path}" ${term.label}`, added: narrower }
      : [],
  )
}

// `quote` would hide a 32-byte value as a possible key, and here the reader needs to see it.
function printableValue(value: string | boolean): string {
  return /^0x[0-9a-f]+$/.test(String(value)) ? String(value) : quote(value)
}

function boundTerm(names: Names, bound: Bound): Term {
  if (bound.kind === 'walletStorage')
    return plainTerm("a change to the wallet's storage", 'allowed', 'loosens')
  const { least, most, kind, ...what } = bound
  const token = bound.kind === 'approve' ? bound.grant.token : bound.token
  const party = bound.kind === 'approve' ? bound.grant.spender : bound.kind === 'send' ? bound.to : undefined
  const id = bound.kind === 'approve' ? bound.grant.id : bound.id
  const label = `${kind} ${nameOf(names, token)}${id === undefined ? '' : ` #${id}`}${party ? ` to ${nameAndAddress(names, party)}` : ''}`
  const arrives = bound.kind === 'send' ? bound.arrives : undefined
  return groupTerm(
    stringify([kind, { ...what, arrives: undefined }]),
    label,
    kind === 'receive' ? 'tightens' : 'changes',
    [
      amountTerm(names, 'least', token, least, 'tightens'),
      amountTerm(names, 'most', token, most, 'loosens'),
      ...(arrives === undefined ? [] : [amountTerm(names, 'arriving', token, arrives, 'tightens')]),
    ],
  )
}

function signTerms(names: Names, sign: SignTerms, wider: Direction): Term[] {
  const kind = plainTerm('signs', sign.kind)
  if (sign.kind === 'message') return [kind, plainTerm('startsWith', JSON.stringify(sign.startsWith))]
  const lifetime = durationTerm('maxLifetime', sign.maxLifetime, wider)
  if (sign.kind === 'siwe') return [kind, setTerm('domains', sign.domains, quote, wider), lifetime]
  return [
    kind,
    setTerm('to', sign.parties, (address) => nameAndAddress(names, address), wider),
    amountTerm(names, 'max', sign.token, sign.max, wider),
    ...(sign.hosts
      ? [{ ...setTerm('hosts', sign.hosts, String, 'loosens'), added: 'loosens' as const }]
      : []),
    ...(sign.buys ? [setTerm('assets', sign.buys, (token) => nameAndAddress(names, token), wider)] : []),
    lifetime,
  ]
}

function approvalTerm(names: Names, approval: ApprovalTerms): Term {
  const { approvers, required, above = new Map<Address, bigint>(), window, expiresAfter, ...rest } = approval
  return groupTerm('approval', 'approval', 'tightens', [
    setTerm('approvers', approvers, (address) => nameAndAddress(names, address), 'loosens'),
    figureTerm('required', required, String(required), 'tightens'),
    ...[...above].map(
      ([token, amount]): Term => ({
        ...amountTerm(names, 'above', token, amount, 'loosens'),
        key: token,
        added: 'loosens',
      }),
    ),
    figureTerm('counted over', window?.seconds ?? 0, window?.text ?? 'one action', 'tightens'),
    durationTerm('expiresAfter', expiresAfter, 'loosens'),
    ...leafTerms(rest),
  ])
}
