import { type AbiParameter, type Hex, keccak256, pad } from 'viem'
import { max, min, sum } from '../../base/index.ts'
import { componentsOf, elementOf, UNLIMITED } from '../../model/index.ts'
import type { Rule } from '../../policy/index.ts'

// A rule's conditions, as the paths and ranges that contracts/safe/Rule.sol checks.

type Condition = Rule['conditions'][number]

/** Words from the first to the second, ends included. */
export type Span = readonly [min: bigint, max: bigint]

/** For each path, the spans of which the value there must lie in one. */
export type Demands = Map<bigint, Span[]>

/** What the module cannot check. Its message ends a sentence that starts with the rule. */
export class Unbounded extends Error {
  readonly mend: string

  constructor(problem: string, mend: string) {
    super(problem)
    this.mend = mend
  }
}

/** The operations of a path's steps. */
export const OPERATION = { word: 0, follow: 1, item: 2, each: 3, hash: 4, inner: 5 } as const

const MAX_STEPS = 8
const MAX_PLACES = 64

type Step = { operation: number; skip: number; stride?: number; index?: number }

/** A value in the calldata: `skip` words on from where `steps` lead. */
type Place = { parameter: AbiParameter; steps: Step[]; skip: number }

function isDynamic(parameter: AbiParameter): boolean {
  const list = elementOf(parameter)
  if (list) return list.length === undefined || isDynamic(list.element)
  return ['bytes', 'string'].includes(parameter.type) || componentsOf(parameter).some(isDynamic)
}

function headWords(parameters: readonly AbiParameter[]): number {
  return parameters.reduce((words, parameter) => {
    const list = elementOf(parameter)
    if (isDynamic(parameter)) return words + 1
    if (list) return words + (list.length ?? 0) * headWords([list.element])
    return words + (parameter.type === 'tuple' ? headWords(componentsOf(parameter)) : 1)
  }, 0)
}

/** The size of a call with these arguments, if that is fixed. */
export function fixedSize(inputs: readonly AbiParameter[]): bigint | undefined {
  return inputs.some(isDynamic) ? undefined : BigInt(4 + 32 * headWords(inputs))
}

/** Where a value's content starts. */
function enter(place: Place): Place {
  if (!isDynamic(place.parameter)) return place
  return { ...place, steps: [...place.steps, { operation: OPERATION.follow, skip: place.skip }], skip: 0 }
}

function memberAt(
  { steps, skip }: Omit<Place, 'parameter'>,
  of: readonly AbiParameter[],
  index: number,
): Place {
  return { parameter: of[index] as AbiParameter, steps, skip: skip + headWords(of.slice(0, index)) }
}

/** The places that one more step of a condition leads to. Nothing if a list of fixed length lacks the item. */
function advance(from: Place, step: Condition['steps'][number]): Place[] | undefined {
  const place = enter(from)
  if ('member' in step) return [memberAt(place, step.of, step.member)]
  const { element, length } = elementOf(place.parameter) as NonNullable<ReturnType<typeof elementOf>>
  const stride = headWords([element])
  if (length === undefined) {
    const item =
      step.item === 'each' ? { operation: OPERATION.each } : { operation: OPERATION.item, index: step.item }
    return [{ parameter: element, steps: [...place.steps, { ...item, skip: 0, stride }], skip: 0 }]
  }
  if (length > MAX_PLACES) throw tooDeep()
  const items = Array.from({ length }, (_, index) => ({
    ...place,
    parameter: element,
    skip: place.skip + index * stride,
  }))
  if (step.item === 'each') return items
  const item = items.at(step.item)
  return item && [item]
}

function tooDeep(): Unbounded {
  return new Unbounded(
    'has a condition on an argument that lies too deep, or too far along a list, for the module to find',
    'Use a function with simpler arguments, or put the condition on every item.',
  )
}

function pathOf(steps: readonly Step[]): bigint {
  if (steps.length > MAX_STEPS) throw tooDeep()
  return sum(
    steps.map(({ operation, skip, stride = 0, index = 0 }, position) => {
      if (skip > 255 || stride > 255 || index > 127 || index < -128) throw tooDeep()
      return (
        BigInt(operation + skip * 2 ** 8 + stride * 2 ** 16 + (index & 255) * 2 ** 24) <<
        BigInt(32 * position)
      )
    }),
  )
}

function endAt(place: Place, operation: number): bigint {
  const { steps, skip } = enter(place)
  return pathOf([...steps, { operation, skip }])
}

/** The path of an argument that has only one-word arguments before it. */
export function argumentPath(index: number): bigint {
  return pathOf([{ operation: OPERATION.word, skip: index }])
}

/** The path that takes each item of a function's last argument, a `bytes[]`, as a call. */
export function innerCallsPath(inputs: readonly AbiParameter[]): bigint {
  const [item] = advance(memberAt({ steps: [], skip: 0 }, inputs, inputs.length - 1), { item: 'each' }) ?? []
  return endAt(item as Place, OPERATION.inner)
}

/** Whether a path leads to more than one value. */
export function isForEach(path: bigint): boolean {
  return path > 0n && (Number(path & 255n) === OPERATION.each || isForEach(path >> 32n))
}

function wordOf(type: string, value: string | bigint | boolean): bigint {
  if (type === 'string' || type === 'bytes')
    return BigInt(keccak256(type === 'bytes' ? (value as Hex) : new TextEncoder().encode(value as string)))
  if (typeof value === 'string' && type !== 'address') return BigInt(pad(value as Hex, { dir: 'right' }))
  return BigInt.asUintN(256, BigInt(value))
}

function spansOf({ type, oneOf, min: least, max: most }: Condition): Span[] {
  if (oneOf)
    return [...oneOf]
      .filter((value) => typeof value !== 'bigint' || (value >= (least ?? value) && value <= (most ?? value)))
      .map((value): Span => [wordOf(type, value), wordOf(type, value)])
  const bits = BigInt(type.replace(/\D/g, '') || 256)
  const size = type.startsWith('int') ? 2n ** (bits - 1n) : 2n ** bits
  const [low, high] = [least ?? (type.startsWith('int') ? -size : 0n), most ?? size - 1n]
  // Negative numbers are the highest words.
  const spans: Span[] = [
    [max(low, 0n), high],
    [UNLIMITED + 1n + low, UNLIMITED + 1n + min(high, -1n)],
  ]
  return spans.filter(([from, to]) => from <= to)
}

/** Narrows what a path may hold to some spans. */
function demand(demands: Demands, path: bigint, spans: Span[]): void {
  const both = demands.get(path)?.flatMap(([a, b]) => spans.map(([c, d]): Span => [max(a, c), min(b, d)]))
  demands.set(
    path,
    (both?.filter(([from, to]) => from <= to) ?? spans).toSorted(([a], [b]) => (a < b ? -1 : 1)),
  )
}

/** A rule's conditions. A path with no spans takes no value, which an empty list still meets. */
export function demandsOf({ conditions }: Pick<Rule, 'conditions'>): Demands {
  const demands: Demands = new Map()
  for (const condition of conditions) {
    const [first, ...rest] = condition.steps
    if (!first || !('member' in first)) throw tooDeep()
    let places = [memberAt({ steps: [], skip: 0 }, first.of, first.member)]
    const refuse = ({ steps }: Place): void =>
      demand(demands, pathOf([...steps, { operation: OPERATION.word, skip: 0 }]), [])
    for (const step of rest) {
      for (const place of places) if (!advance(place, step)) refuse(place)
      places = places.flatMap((place) => advance(place, step) ?? [])
      if (places.length > MAX_PLACES) throw tooDeep()
    }

    const { maxLength } = condition
    for (const place of places) {
      const length = elementOf(place.parameter)?.length
      if (maxLength === undefined)
        demand(
          demands,
          endAt(place, isDynamic(place.parameter) ? OPERATION.hash : OPERATION.word),
          spansOf(condition),
        )
      else if (length === undefined) demand(demands, endAt(place, OPERATION.word), [[0n, BigInt(maxLength)]])
      else if (length > maxLength) refuse(place)
    }
  }
  return demands
}
