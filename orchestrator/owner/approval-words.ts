import { type AbiParameter, formatEther, getAddress, type Hex, isAddress } from 'viem'
import { timeInWords } from '../base/index.ts'
import {
  type ApprovalRequest,
  componentsOf,
  decodeCanonical,
  type Expect,
  effectInWords,
  elementOf,
  expectSchema,
  type Fn,
  type Intent,
  memberOf,
  parseFunction,
  parseInput,
  parseJsonText,
  paymentTerms,
  toTypedData,
  type Use,
  worstCaseInWords,
} from '../model/index.ts'
import { messageText } from '../policy/index.ts'
import { isMulticall } from '../protocols/index.ts'

/** Some lines under a label. */
type Section = [label: string, lines: string[]]

/** A request for a person to read. Nothing is cut short, and nothing is made safe to print yet. */
export type RequestWords = {
  action: string
  intent: Section[]
  effect: string[]
  worstCase: string[]
  wallet: string
  expires: string
}

/** What an approver is about to sign, from the signed words and the intent that they name by its hash. */
export function describeRequest(request: ApprovalRequest): RequestWords {
  const { domain, message } = toTypedData(request)
  const read = (key: 'effect' | 'worstCase'): Expect[] =>
    parseInput(expectSchema.array(), parseJsonText(message[key], key), key)
  const orNothing = (lines: string[]): string[] => (lines.length > 0 ? lines : ['move nothing'])
  return {
    action: message.action,
    intent: intentSections(request.intent, request.functions),
    effect: orNothing(read('effect').map(effectInWords)),
    worstCase: orNothing(worstCaseInWords(read('effect'), read('worstCase'))),
    wallet: `${getAddress(message.wallet)} on chain ${domain.chainId}`,
    expires: timeInWords(message.expiresAt),
  }
}

const NEXT_TRY = "one payment: this, or its caller's next try with a new nonce and deadline"

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`)

/** `functions` are the signatures that each call may be read by. */
function intentSections(intent: Intent, functions: ApprovalRequest['functions']): Section[] {
  switch (intent.kind) {
    case 'calls':
      return intent.calls.map(({ to, value, data }, index) => {
        const known = (functions[index] ?? []).map((signature) => parseFunction(signature, 'functions'))
        return [
          `Call ${index}`,
          [`to ${getAddress(to)} with ${formatEther(value)} ETH`, ...dataLines(data, known)],
        ]
      })
    case 'delegation':
      return [['Delegate', [getAddress(intent.delegate)]]]
    case 'typedData': {
      const { domain, primaryType, message } = intent.typedData
      return [
        ['Signs', [...treeLines(primaryType, message), ...treeLines('domain', domain)]],
        ['Usable', [...new Set(intent.uses?.map(lifetimeInWords))]],
        ['Covers', paymentTerms(intent) ? [NEXT_TRY] : []],
      ]
    }
    case 'message': {
      // The bar keeps a line of the message from passing for one of Interlock's.
      const lines = messageText(intent.message)?.split('\n')
      return [['Message', lines?.map((line) => `│ ${line}`) ?? [intent.message]]]
    }
  }
}

function lifetimeInWords({ deadline, expiresAt }: Use): string {
  const lasts = expiresAt ? `, for an allowance that lasts until ${timeInWords(Number(expiresAt))}` : ''
  return `until ${timeInWords(Number(deadline))}${lasts}`
}

function dataLines(data: Hex, known: readonly Fn[]): string[] {
  for (const fn of known) {
    const decoded = decodeCanonical(fn, data)
    if (!decoded) continue
    const inner = isMulticall(data) ? known : []
    return [
      fn.abi.name,
      ...indent(membersLines(fn.abi.inputs, decoded.args, inner)),
      ...(decoded.trailing === '0x' ? [] : [`followed by ${decoded.trailing}`]),
    ]
  }
  return data === '0x' ? [] : [data]
}

function membersLines(members: readonly AbiParameter[], values: unknown, inner: readonly Fn[]): string[] {
  return members.flatMap((member, index) =>
    valueLines(member.name || `[${index}]`, member, memberOf(values, members, index), inner),
  )
}

function valueLines(label: string, parameter: AbiParameter, value: unknown, inner: readonly Fn[]): string[] {
  const element = elementOf(parameter)?.element
  if (element) {
    const items = (value as unknown[]).flatMap((item, index) =>
      valueLines(`[${index}]`, element, item, inner),
    )
    return [`${label}:${items.length === 0 ? ' none' : ''}`, ...indent(items)]
  }
  if (parameter.type === 'tuple')
    return [`${label}:`, ...indent(membersLines(componentsOf(parameter), value, inner))]
  if (parameter.type === 'string') return [`${label}: ${JSON.stringify(value)}`]
  const [first = String(value), ...rest] = parameter.type === 'bytes' ? dataLines(value as Hex, inner) : []
  return [`${label}: ${first}`, ...rest]
}

function treeLines(label: string, value: unknown): string[] {
  if (typeof value === 'object' && value !== null)
    return [`${label}:`, ...indent(Object.entries(value).flatMap(([key, item]) => treeLines(key, item)))]
  const text = String(value)
  return [`${label}: ${isAddress(text) ? getAddress(text) : text}`]
}
