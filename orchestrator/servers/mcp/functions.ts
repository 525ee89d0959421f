import { type AbiFunction, type AbiParameter, type Address, toFunctionSignature } from 'viem'
import { z } from 'zod'
import { count, printable, quote } from '../../base/index.ts'
import {
  componentsOf,
  elementOf,
  type Fn,
  InputError,
  JSON_TEXT_FIELDS,
  nameField,
  parseFunction,
  parseInput,
  parseJsonText,
} from '../../model/index.ts'
import type { Rule } from '../../policy/index.ts'
import { BUILT_IN_ABI } from '../../protocols/index.ts'

/** The arguments that name a contract call. */
export const callShape = {
  contractAddress: nameField.describe('An address, or a name from the policy.'),
  functionName: z
    .string()
    .min(1)
    .max(4000)
    .describe('A bare name, or a signature such as "balanceOf(address) returns (uint256)".'),
  args: z
    .array(z.unknown())
    .optional()
    .describe('Integers in base units or like "2.5 USDC"; arrays and tuples as JSON.'),
  abiJson: z.string().register(JSON_TEXT_FIELDS).optional().describe('A JSON ABI array, as a string.'),
}

/** A contract call as a caller wrote it. */
export type CallArguments = z.output<z.ZodObject<typeof callShape>>

/** A function, and where its ABI came from. */
export type Found = Fn & { abiSource: 'provided' | 'policy' | 'built-in' }

const parameterSchema = z.object({
  name: z.string().max(100).optional(),
  type: z.string().regex(/^[a-z]+\d*(\[\d*\])*$/, 'is not an ABI type'),
  get components() {
    return z.array(parameterSchema).optional()
  },
})

const abiSchema = z.array(
  z.object({
    type: z.string().default('function'),
    name: z.string().optional(),
    inputs: z.array(parameterSchema).default([]),
    outputs: z.array(parameterSchema).default([]),
    stateMutability: z.string().optional(),
  }),
)

function functionsIn(abi: readonly { type: string; name?: string }[], name: string, where: string): Fn[] {
  return (abi.filter((item) => item.type === 'function' && item.name === name) as AbiFunction[]).map(
    (item) => ({
      abi: item,
      selector: parseFunction(toFunctionSignature(item), where).selector,
    }),
  )
}

/** The functions of that name in the first source that has any. A rule for another contract leads to the gate's refusal. */
function candidates(call: CallArguments, to: Address, rules: readonly Rule[], at: string): Found[] {
  const { functionName, abiJson } = call
  const from = (abiSource: Found['abiSource'], fns: Fn[]): Found[] => fns.map((fn) => ({ ...fn, abiSource }))
  const written = functionName.includes('(') ? parseFunction(functionName, `${at}functionName`) : undefined
  if (abiJson !== undefined) {
    const where = `${at}abiJson`
    const abi = parseInput(abiSchema, parseJsonText(abiJson, where), where)
    const named = functionsIn(abi, written?.abi.name ?? functionName, where)
    return from(
      'provided',
      named.filter(({ selector }) => !written || selector === written.selector),
    )
  }
  if (written) return from('provided', [written])
  const named = rules.filter(({ fn }) => fn?.abi.name === functionName)
  const ofRules = (some: Rule[]): Found[] =>
    from(
      'policy',
      some.flatMap(({ fn }) => fn ?? []),
    )
  const sources = [
    ofRules(named.filter(({ targets }) => targets?.has(to) ?? true)),
    from('built-in', functionsIn(BUILT_IN_ABI, functionName, at)),
    ofRules(named),
  ]
  return sources.find((fns) => fns.length > 0) ?? []
}

const MAX_TYPE_DEPTH = 16

/** Lists and tuples take no bytes of their own, so empty or endlessly nested ones make a small answer decode to a huge one. */
function isSound(parameter: AbiParameter, depth: number): boolean {
  const array = elementOf(parameter)
  if (!array && parameter.type !== 'tuple') return true
  const inner = array ? [array.element] : componentsOf(parameter)
  const isEmpty = array?.length === 0 || inner.length === 0
  return !isEmpty && depth < MAX_TYPE_DEPTH && inner.every((one) => isSound(one, depth + 1))
}

/** The one function that a call can mean. Overloads that take as many arguments are never told apart by guessing. */
export function findFunction(call: CallArguments, to: Address, rules: readonly Rule[], at: string): Found {
  const named = [...new Map(candidates(call, to, rules, at).map((fn) => [fn.selector, fn])).values()]
  const given = call.args?.length ?? 0
  const fitting = named.filter(({ abi }) => abi.inputs.length === given)
  const [where, name] = [`${at}functionName`, quote(call.functionName)]
  if (!fitting.every(({ abi }) => abi.outputs.every((output) => isSound(output, 0))))
    throw new InputError(
      where,
      `${name} returns a type that is empty, or nested more than ${MAX_TYPE_DEPTH} deep`,
    )
  if (fitting.length === 1) return fitting[0] as Found
  const list = (fns: Found[]): string =>
    printable(fns.map(({ abi }) => toFunctionSignature(abi)).join(', '), 1000)
  if (fitting.length > 1)
    throw new InputError(where, `${name} is overloaded`, `Write the one you mean in full: ${list(fitting)}.`)
  if (named.length > 0)
    throw new InputError(
      where,
      `${name} does not take ${count(given, 'argument')}`,
      `There is ${list(named)}.`,
    )
  if (call.abiJson !== undefined) throw new InputError(where, `${name} is not in abiJson`)
  throw new InputError(where, `no ABI is known for ${name}`, 'Write its whole signature, or give abiJson.')
}
