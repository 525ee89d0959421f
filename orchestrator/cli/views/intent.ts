import { type AbiParameter, getAddress, type Hex, isAddress } from 'viem'
import { printable } from '../../base/index.ts'
import {
  componentsOf,
  decodeCanonical,
  elementOf,
  type Fn,
  formatAmount,
  type Intent,
  memberOf,
  NATIVE,
  parseFunction,
  paymentTerms,
  type Use,
} from '../../model/index.ts'
import { messageText } from '../../policy/index.ts'
import { createNames, isMulticall } from '../../protocols/index.ts'
import { field, timeInWords } from '../style.ts'

const NEXT_TRY = "one payment: this, or its caller's next try with a new nonce and deadline"

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`)

/** All of an intent, with nothing cut short. `functions` are the signatures that each call may be read by. */
export function intentLines(intent: Intent, functions: readonly (readonly string[])[]): string[] {
  switch (intent.kind) {
    case 'calls':
      return intent.calls.flatMap(({ to, value, data }, index) => {
        const known = (functions[index] ?? []).map((signature) => parseFunction(signature, 'functions'))
        const paid = formatAmount(createNames(intent.from), NATIVE, value)
        return whole(`Call ${index}`, [`to ${getAddress(to)} with ${paid}`, ...dataLines(data, known)])
      })
    case 'delegation':
      return whole('Delegate', [getAddress(intent.delegate)])
    case 'typedData': {
      const { domain, primaryType, message } = intent.typedData
      return [
        ...whole('Signs', [...treeLines(primaryType, message), ...treeLines('domain', domain)]),
        ...whole('Usable', [...new Set(intent.uses?.map(lifetimeInWords))]),
        ...whole('Covers', paymentTerms(intent) ? [NEXT_TRY] : []),
      ]
    }
    case 'message': {
      // The bar keeps a line of the message from passing for one of Interlock's.
      const lines = messageText(intent.message)?.split('\n')
      return whole('Message', lines?.map((line) => `│ ${line}`) ?? [intent.message])
    }
  }
}

/** Like `field`, which cuts long lines short. */
function whole(label: string, lines: readonly string[]): string[] {
  const heads = field(
    label,
    lines.map(() => ''),
  )
  return lines.map((line, index) => `${heads[index]}${printable(line, line.length)}`)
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
