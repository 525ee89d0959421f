import { type AbiParameter, type Address, formatEther, getAddress } from 'viem'
import { lowerAddress } from '../base/index.ts'
import {
  type Call,
  componentsOf,
  decodeCanonical,
  elementOf,
  type Fn,
  formatAmount,
  type Intent,
  isPlainTransfer,
  memberOf,
  NATIVE,
  Refusal,
  selectorOf,
  type Use,
} from '../model/index.ts'
import {
  addressInWord,
  compileTexts,
  END,
  findBreach,
  lengthOf,
  matchCall,
  messageText,
  type Policy,
  type Rule,
  setIn,
} from '../policy/index.ts'
import { innerCalls, readSwap } from '../protocols/index.ts'
import { type DraftEditor, freeName } from './draft-editor.ts'

// The narrowest change to the rules that lets one action through. None of it ever writes "any".

/** A function, with the signature that a rule would give it. */
export type Signed = Fn & { signature: string }

/** A time differs in every call, so pinning it would allow only a call that is past. */
const TIME = /deadline|expir|valid(To|Until|Before)/i

function noRuleFor(policy: Policy, call: Call): boolean {
  try {
    matchCall(policy, call)
    return false
  } catch (error) {
    if (error instanceof Refusal) return true
    throw error
  }
}

function spellValue(editor: DraftEditor, type: string, value: unknown): string | boolean {
  const address = type === 'address' ? lowerAddress(String(value)) : addressInWord(type, value)
  if (address) return address === NATIVE ? getAddress(address) : editor.spell(address)
  return typeof value === 'boolean' ? value : String(value)
}

/** Conditions that hold an argument to the values that it has. */
function pin(
  editor: DraftEditor,
  parameter: AbiParameter,
  path: string,
  values: unknown[],
  unit?: Address,
): [string, object][] {
  const list = elementOf(parameter)
  const items = values.flat()
  if (list) return items.length === 0 ? [[path, { maxLength: 0 }]] : pin(editor, list.element, path, items)
  const { type, name = '' } = parameter
  if (type === 'tuple') {
    const members = componentsOf(parameter)
    return members.flatMap((member, index) =>
      pin(
        editor,
        member,
        `${path}.${member.name || index}`,
        values.map((value) => memberOf(value, members, index)),
      ),
    )
  }
  if (type !== 'uint256' || /id$|mode/i.test(name)) {
    const spelled = [...new Set(values.map((value) => spellValue(editor, type, value)))]
    return TIME.test(name) && /int/.test(type) ? [] : [[path, { in: spelled }]]
  }
  const sorted = (values as bigint[]).toSorted((a, b) => (a < b ? -1 : 1))
  const show = (amount = 0n): string =>
    unit ? formatAmount(editor.policy().names, unit, amount) : String(amount)
  if (TIME.test(name)) return []
  return [[path, /min|least/i.test(name) ? { min: show(sorted[0]) } : { max: show(sorted.at(-1)) }]]
}

function ruleName(editor: DraftEditor, wanted: string): string {
  return freeName(wanted.replace(/[^A-Za-z0-9-]/g, '').slice(0, 50) || 'call', (name) =>
    editor.policy().rules.some((rule) => rule.name === name),
  )
}

/** Adds an action or an asset to a preset, if that alone lets the call through. */
function widenPreset(editor: DraftEditor, call: Call): boolean {
  const { uses, names } = editor.policy()
  const texts = editor.texts()
  const named = [...names.tokens.values()].filter(
    ({ address }) => address === call.to || call.data.includes(address.slice(2)),
  )
  for (const [index, { preset, terms }] of uses.entries()) {
    const actions = Object.keys(preset.actions).filter((action) => !terms.allow.includes(action))
    const assets = preset.takes === 'assets' ? named.filter(({ name }) => !terms.assets.includes(name)) : []
    const edits = [
      ...actions.map((action) => ['allow', [...terms.allow, action]] as const),
      ...assets.map(({ name }) => ['assets', [...terms.assets, name]] as const),
    ]
    for (const [key, value] of edits) {
      const policy = setIn(texts.policy, ['use', index, key], value)
      if (noRuleFor(compileTexts({ ...texts, policy }, names.wallet), call)) continue
      editor.set('policy', ['use', index, key], value)
      return true
    }
  }
  return false
}

/** Widens one thing in the written rule that the call comes nearest to. That keeps the rule's approval and its caps. */
function widenRule(editor: DraftEditor, call: Call): boolean {
  const { rules, names } = editor.policy()
  const decoded = (rule: Rule) => rule.fn && decodeCanonical(rule.fn, call.data)
  const breaches = (rule: Rule) =>
    rule.conditions.filter((condition) => findBreach(condition, decoded(rule)?.args))
  const [rule] = rules
    .filter(({ use, sign, revokes }) => !use && !sign && !revokes)
    .filter((one) =>
      one.fn
        ? decoded(one) && (one.targets?.has(call.to) ?? true)
        : isPlainTransfer(call) && one.targets?.has(call.to),
    )
    .sort((a, b) => breaches(a).length - breaches(b).length)
  if (!rule) return false
  const set = (path: (string | number)[], value: unknown): true => {
    editor.set('policy', ['rules', rules.indexOf(rule), ...path], value)
    return true
  }
  const [condition] = breaches(rule)
  if (!condition) {
    if (call.value > rule.maxValue) return set(['maxValue'], `${formatEther(call.value)} ETH`)
    if ((decoded(rule)?.trailing ?? call.data) !== '0x' && !rule.attributionTag)
      return set(['attributionTag'], true)
    const traded = (readSwap(names, call)?.trades ?? []).flatMap(({ tokenIn, tokenOut }) => [
      tokenIn,
      tokenOut,
    ])
    const outside = traded.find((token) => rule.assets?.has(token) === false)
    return outside !== undefined && set(['assets', END], editor.spell(outside))
  }
  const { path, type, oneOf, max, maxLength } = condition
  const value = findBreach(condition, decoded(rule)?.args)?.value
  if (value === undefined) return false
  const unit = condition.isTokenAmount && names.tokens.has(call.to) ? call.to : condition.unit
  const figure = (): string => (unit ? formatAmount(names, unit, BigInt(value as bigint)) : String(value))
  if (maxLength !== undefined) return set(['args', path, 'maxLength'], lengthOf(type, value))
  if (oneOf && findBreach({ ...condition, min: undefined, max: undefined }, decoded(rule)?.args))
    return set(['args', path, 'in', END], spellValue(editor, type, value))
  return set(['args', path, max !== undefined && BigInt(value as bigint) > max ? 'max' : 'min'], figure())
}

function addRule(editor: DraftEditor, call: Call, fn: Signed | undefined): boolean {
  const { names } = editor.policy()
  const decoded = fn && decodeCanonical(fn, call.data)
  if (!isPlainTransfer(call) && !decoded) return false
  const ownAmount = names.functions.get(selectorOf(call.data))?.ownAmount
  const args = fn?.abi.inputs.flatMap((input, index) =>
    pin(
      editor,
      input,
      input.name || String(index),
      [decoded?.args[index]],
      index === ownAmount ? call.to : undefined,
    ),
  )
  editor.set('policy', ['rules', END], {
    name: ruleName(editor, fn?.abi.name ?? 'pay'),
    to: [editor.spell(call.to)],
    function: fn?.signature,
    args: args?.length ? Object.fromEntries(args) : undefined,
    maxValue: call.value > 0n ? `${formatEther(call.value)} ETH` : undefined,
    attributionTag: (decoded?.trailing ?? call.data) !== '0x' || undefined,
  })
  return true
}

/** The function of some calldata, by a rule, a protocol or the signatures that were `given`. */
function functionOf(editor: DraftEditor, data: Call['data'], given: readonly Signed[]): Signed | undefined {
  const { rules, names } = editor.policy()
  const selector = selectorOf(data)
  const index = rules.findIndex(({ fn, use }) => !use && fn?.selector === selector)
  const written = rules[index]?.fn
  if (written) return { ...written, signature: String(editor.written().rules?.[index]?.function) }
  return given.find((fn) => fn.selector === selector) ?? names.functions.get(selector)
}

/** Makes one edit toward allowing some calls. False if there is none to make. */
export function allowCalls(editor: DraftEditor, calls: readonly Call[], given: readonly Signed[]): boolean {
  const call = calls.find((one) => noRuleFor(editor.policy(), one))
  if (!call) return false
  if (widenPreset(editor, call) || widenRule(editor, call)) return true
  const parts = [call.data, ...(innerCalls(call.data) ?? [])].map((data) => ({ ...call, data }))
  return parts.some((part) => {
    const { rulesBySelector } = editor.policy()
    const ruled = (rulesBySelector.get(selectorOf(part.data)) ?? []).filter(
      ({ targets }) => targets?.has(call.to) ?? true,
    )
    if (ruled.some(({ use }) => !use)) return part.data !== call.data && widenRule(editor, part)
    return addRule(editor, part, functionOf(editor, part.data, given))
  })
}

/** Adds the rules that a signature needs. Each keeps the approval of the rules of its kind. `now` is in seconds. */
export async function allowSignature(editor: DraftEditor, intent: Intent, now: bigint): Promise<boolean> {
  const add = (sign: string, terms: object): void => {
    const approval = editor.written().rules?.find((rule) => rule.sign === sign && rule.approval)?.approval
    editor.set('policy', ['rules', END], { name: ruleName(editor, sign), sign, ...terms, approval })
  }
  const text = intent.kind === 'message' ? messageText(intent.message) : undefined
  const [, domain] = /^(?:\w+:\/\/)?(\S+) wants you to sign in with your/.exec(text ?? '') ?? []
  if (text)
    add(domain ? 'siwe' : 'message', domain ? { domains: [domain] } : { startsWith: text.slice(0, 1000) })
  const uses: Use[] = (intent.kind === 'typedData' && intent.uses) || []
  for (const { kind, token, party, amount, deadline, expiresAt = 0n, order } of uses) {
    const minutes = ((deadline > expiresAt ? deadline : expiresAt) - now) / 60n + 1n
    if (minutes > 99_999_999n) return false
    const name = await editor.addToken(token)
    add(kind, {
      token: name,
      to: [editor.spell(party)],
      assets: order && [editor.spell(order.buys)],
      max: formatAmount(editor.policy().names, token, amount),
      maxLifetime: `${minutes > 0n ? minutes : 1n}m`,
    })
  }
  return text !== undefined || uses.length > 0
}
