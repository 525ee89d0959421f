import type { AbiParameter, Address } from 'viem'
import { quote } from '../base/index.ts'
import {
  componentsOf,
  elementOf,
  type Fn,
  formatAmount,
  InputError,
  memberOf,
  type Names,
  nameOf,
  parseArgument,
  unitOf,
} from '../model/index.ts'
import type { ConditionInput } from './schema.ts'

/** A step into a decoded value: a tuple's member, one item of a list (from the end if negative), or every item. */
type Step = { member: number; of: readonly AbiParameter[] } | { item: number | 'each' }

type Scalar = string | bigint | boolean

/** A demand on one argument. */
export type Condition = {
  path: string
  type: string
  steps: Step[]
  oneOf?: ReadonlySet<Scalar>
  min?: bigint
  max?: bigint
  maxLength?: number
  /** The token that its amounts were written in. */
  unit?: Address
  /** It is an amount of the token that is called. */
  isTokenAmount?: boolean
}

type Scope = { names: Names; fn: Fn; targets: readonly Address[]; where: string }

/** Compiles a rule's `args`, and insists that no address or `bytes` argument is left without one. */
export function compileConditions(
  scope: Scope,
  args: Record<string, ConditionInput>,
): { conditions: Condition[]; openWord?: string } {
  const conditions: Condition[] = []
  const covered: Step[][] = []
  for (const [path, input] of Object.entries(args)) {
    const where = `${scope.where}.${path}`
    const found = follow(scope.fn.abi.inputs, path, where)
    if (input === 'any') {
      covered.push(found.steps)
      continue
    }
    if (input.maxLength !== undefined) {
      if (!/^(bytes|string)$|\]$/.test(found.parameter.type))
        throw new InputError(where, `"maxLength" does not apply to ${found.parameter.type}`)
      conditions.push({ path, type: found.parameter.type, steps: found.steps, maxLength: input.maxLength })
      if (found.parameter.type === 'bytes' || input.maxLength === 0) covered.push(found.steps)
    }
    if (input.in === undefined && input.min === undefined && input.max === undefined) continue
    const condition = compileValues({ ...scope, where }, path, throughLists(found), input)
    conditions.push(condition)
    covered.push(condition.steps)
  }
  const shapes = covered.map(shapeOf)
  const leaves = sensitiveLeaves(scope.fn.abi.inputs).filter(
    ({ shape }) => !shapes.some((start) => shape.startsWith(start)),
  )
  const open = leaves.find(({ type }) => type !== 'bytes32')
  if (open)
    throw new InputError(
      scope.where,
      `the ${open.type} argument "${open.path}" has no condition`,
      `Add "${open.path}": { "in": [...] }, or "${open.path}": "any" if every value may pass.`,
    )
  return { conditions, openWord: leaves[0]?.path }
}

type Found = { parameter: AbiParameter; steps: Step[] }

function follow(inputs: readonly AbiParameter[], path: string, where: string): Found {
  let found: Found = { parameter: { type: 'tuple', components: inputs }, steps: [] }
  for (const segment of path.split('.')) {
    const [, name = segment, indexes = ''] = /^([^[]*)((?:\[(?:-?\d+|\*)?\])*)$/.exec(segment) ?? []
    const { parameter, steps } = throughLists(found)
    const of = componentsOf(parameter)
    const member = of.findIndex((component, index) => component.name === name || String(index) === name)
    const next = of[member]
    if (!next) {
      const known = of.map((component, index) => component.name || index).join(', ') || 'none'
      throw new InputError(where, `there is no argument ${quote(name)}`, `The arguments there are: ${known}.`)
    }
    found = { parameter: next, steps: [...steps, { member, of }] }
    for (const [, index] of indexes.matchAll(/\[(.*?)\]/g)) {
      const list = elementOf(found.parameter)
      if (!list) throw new InputError(where, `${quote(name)} is not a list`)
      const item = index === '' || index === '*' ? 'each' : Number(index)
      found = { parameter: list.element, steps: [...found.steps, { item }] }
    }
  }
  return found
}

function throughLists(found: Found): Found {
  const list = elementOf(found.parameter)
  return list ? throughLists({ parameter: list.element, steps: [...found.steps, { item: 'each' }] }) : found
}

function compileValues(
  scope: Scope,
  path: string,
  found: Found,
  input: Exclude<ConditionInput, 'any'>,
): Condition {
  const { names, where } = scope
  const { parameter, steps } = found
  const { type } = parameter
  if (type === 'tuple')
    throw new InputError(where, 'is a tuple', `Name one of its members, as in "${path}.member".`)
  if ((input.min !== undefined || input.max !== undefined) && !/^u?int/.test(type))
    throw new InputError(where, `"min" and "max" do not apply to ${type}`, 'Use "in".')
  const [first] = steps
  const isTokenAmount =
    first && 'member' in first && first.member === names.functions.get(scope.fn.selector)?.ownAmount
  const read = (value: unknown, field: string): Scalar => {
    for (const token of isTokenAmount ? scope.targets : [])
      parseArgument(names, parameter, value, `${where}.${field}`, token)
    return parseArgument(names, parameter, value, `${where}.${field}`) as Scalar
  }
  const min = input.min === undefined ? undefined : (read(input.min, 'min') as bigint)
  const max = input.max === undefined ? undefined : (read(input.max, 'max') as bigint)
  if (min !== undefined && max !== undefined && min > max) throw new InputError(where, '"min" is above "max"')
  const oneOf = input.in && new Set(input.in.map((value, index) => read(value, `in[${index}]`)))
  return {
    path,
    type,
    steps,
    oneOf,
    min,
    max,
    isTokenAmount,
    unit: unitOf(names, input.max ?? input.min ?? String(input.in?.[0])),
  }
}

function shapeOf(steps: readonly Step[]): string {
  return steps.map((step) => ('member' in step ? `.${step.member};` : `[${step.item}];`)).join('')
}

type Leaf = { path: string; shape: string; type: string }

function sensitiveLeaves(members: readonly AbiParameter[], path = '', shape = ''): Leaf[] {
  return members.flatMap((member, index) => {
    const { parameter, steps } = throughLists({ parameter: member, steps: [{ member: index, of: members }] })
    const leaf = {
      path: `${path}${member.name || index}`,
      shape: shape + shapeOf(steps),
      type: parameter.type,
    }
    if (leaf.type === 'tuple') return sensitiveLeaves(componentsOf(parameter), `${leaf.path}.`, leaf.shape)
    return ['address', 'bytes', 'bytes32'].includes(leaf.type) ? [leaf] : []
  })
}

/** The first value that breaks a condition, boxed because a missing item is `undefined`. */
export function findBreach(condition: Condition, value: unknown, depth = 0): { value: unknown } | undefined {
  const step = condition.steps[depth]
  if (value === undefined) return { value }
  if (!step) return holds(condition, value) ? undefined : { value }
  if ('member' in step) return findBreach(condition, memberOf(value, step.of, step.member), depth + 1)
  const items = value as unknown[]
  if (step.item !== 'each') return findBreach(condition, items.at(step.item), depth + 1)
  for (const item of items) {
    const breach = findBreach(condition, item, depth + 1)
    if (breach) return breach
  }
  return undefined
}

/** What `maxLength` bounds: a list's items, or the bytes of `bytes` or of a text. */
export function lengthOf(type: string, value: unknown): number {
  if (Array.isArray(value)) return value.length
  return type === 'bytes' ? (String(value).length - 2) / 2 : Buffer.byteLength(String(value))
}

function scalarOf(type: string, value: unknown): Scalar {
  if (typeof value === 'number') return BigInt(value)
  return typeof value === 'string' && type !== 'string' ? value.toLowerCase() : (value as Scalar)
}

function holds({ type, oneOf, min, max, maxLength }: Condition, value: unknown): boolean {
  if (maxLength !== undefined) return lengthOf(type, value) <= maxLength
  const scalar = scalarOf(type, value)
  if (oneOf && !oneOf.has(scalar)) return false
  return (min === undefined || (scalar as bigint) >= min) && (max === undefined || (scalar as bigint) <= max)
}

/** Says how a value breaks a condition, in the policy's own names and units. `target` is what was called. */
export function explainBreach(names: Names, condition: Condition, value: unknown, target: Address): string {
  const { path, type, oneOf, min, max, maxLength, isTokenAmount } = condition
  // A bare figure would be read as whole tokens by a tool that takes those.
  const unit = isTokenAmount && names.tokens.get(target)?.standard === 'erc20' ? target : condition.unit
  if (value === undefined) return `${path} does not exist in this call`
  if (maxLength !== undefined)
    return `${path} has length ${lengthOf(type, value)}, above the limit of ${maxLength}`
  const show = (scalar: Scalar): string => {
    if (type === 'address') return nameOf(names, scalar as Address)
    if (typeof scalar === 'bigint') return unit ? formatAmount(names, unit, scalar) : String(scalar)
    const address = addressInWord(type, scalar)
    return address ? nameOf(names, address) : quote(scalar)
  }
  const scalar = scalarOf(type, value)
  if (oneOf && !oneOf.has(scalar)) return `${path} is ${show(scalar)}, not ${listSome(oneOf, show)}`
  if (max !== undefined && (scalar as bigint) > max)
    return `${path} is ${show(scalar)}, above the limit of ${show(max)}`
  return `${path} is ${show(scalar)}, below the least of ${show(min ?? 0n)}`
}

/** The address that a `bytes32` value holds, if it has that shape. */
export function addressInWord(type: string, value: unknown): Address | undefined {
  const isAddress = type === 'bytes32' && /^0x0{24}(?!0{16})/.test(String(value))
  return isAddress ? `0x${String(value).slice(26)}` : undefined
}

/** The first few members of a set, for a message. */
export function listSome<T>(items: ReadonlySet<T>, show: (item: T) => string): string {
  const shown: string[] = []
  for (const item of items) {
    if (shown.length === 5) return `${shown.join(', ')} or ${items.size - 5} more`
    shown.push(show(item))
  }
  return shown.join(' or ')
}
