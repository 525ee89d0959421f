import type { EntryType, TrailPayload } from '../../orchestrator/model/trail-events.ts'

// A trail may have been written by anyone, and must be shown all the same. So nothing in it has a
// shape until it is read through these, which give an empty value in place of a wrong one.

/** An object of unknown members. */
export type Fields = Record<string, unknown>

type KeysOf<Union> = Union extends unknown ? keyof Union : never

/** The members that an entry of a type should have, each of unknown shape. */
export type PayloadFields<Type extends EntryType> = { [Key in KeysOf<TrailPayload<Type>>]?: unknown }

/** What to do with each type of entry. The compiler checks the names of types and members against the trail's schemas. */
export type ByType<Context, Result> = {
  [Type in EntryType]?: (payload: PayloadFields<Type>, context: Context) => Result
}

/** Runs the handler of a type, if there is one. */
export function handle<Context, Result>(
  handlers: ByType<Context, Result>,
  type: string,
  payload: Fields,
  context: Context,
): Result | undefined {
  return Object.hasOwn(handlers, type) ? handlers[type as EntryType]?.(payload, context) : undefined
}

/** The members of an object. */
export function fields(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {}
}

/** The items of a list. */
export function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

/** The items of a list, each as an object. */
export function records(value: unknown): Fields[] {
  return items(value).map(fields)
}

/** A string, number or boolean as text. */
export function text(value: unknown): string {
  return typeof value === 'object' || value === undefined ? '' : String(value)
}

/** An amount in base units. */
export function units(value: unknown): bigint {
  return typeof value === 'string' && /^\d{1,80}$/.test(value) ? BigInt(value) : 0n
}

/** The value of a JSON text, if it has one. */
export function parseLoosely(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}

/** Text with every address and hash in it cut to its two ends. */
export function shorten(words: string): string {
  return words.replace(/\b(0x[0-9a-f]{6})[0-9a-f]{30,54}([0-9a-f]{4})\b/gi, '$1…$2')
}

/** `2026-03-01 14:05:09` in UTC, which is what the trail and explorers use. */
export function clock(milliseconds: number): string {
  const date = new Date(milliseconds)
  return date.getUTCFullYear() < 10_000 ? date.toISOString().slice(0, 19).replace('T', ' ') : 'unknown time'
}

/** Text with each ISO 8601 time in it written as `clock` does. */
export function withClocks(words: string): string {
  return words.replace(/\b(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(\.\d+)?Z/g, '$1 $2 UTC')
}

/** A part of a whole in percent, for drawing only. */
export function percent(part: bigint, whole: bigint): number {
  if (part >= whole) return part > 0n ? 100 : 0
  return Number((part * 10_000n) / whole) / 100
}

/** A reason as a sentence of its own. */
export function sentence(words: string): string {
  return words.replace(/^[a-z](?=[a-z ])/, (first) => first.toUpperCase()).replace(/\.?$/, '.')
}
