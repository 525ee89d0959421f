import { z } from 'zod'
import { stringify } from '../base/index.ts'
import { InputError } from './errors.ts'
import { parseRequestText } from './json-text.ts'
import { parseInput } from './parse.ts'

// Hosts and models change the types of what they pass on. Wherever nothing is lost, the schema says what was meant.

/** The text fields that hold JSON, which a host may have parsed. */
export const JSON_TEXT_FIELDS: z.core.$ZodRegistry = z.registry()

/** Whether a value is a client's way to say "not given". */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === ''
}

/** Whether a value is an object with named members. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The object or list that some JSON text holds. Anything else is left for its schema to refuse. */
export function fromJsonText(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value
  try {
    return parseRequestText(value, 'the text')
  } catch (error) {
    if (error instanceof InputError) return value
    throw error
  }
}

/** A number in plain digits, if those must be the ones that were written. Anything else is left as it is. */
function asText(value: unknown): unknown {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return String(value)
  if (typeof value !== 'number' || Math.abs(value) > Number.MAX_SAFE_INTEGER) return value
  const text = value.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits: 15 })
  return Number(text) === value ? text : value
}

/** A chain's id, from decimal or hex text or from its CAIP-2 name. Anything else is left as it is. */
export function asChainId(value: unknown): unknown {
  const digits = typeof value === 'string' && /^(?:eip155:)?(\d{1,15}|0x[0-9a-f]{1,12})$/i.exec(value)?.[1]
  return digits ? Number(digits) : value
}

function retypeMembers({ shape }: z.ZodObject, members: Record<string, unknown>): object {
  return Object.fromEntries(
    Object.entries(members).flatMap(([key, value]) => {
      const field = Object.hasOwn(shape, key) ? shape[key] : undefined
      if (isBlank(value) && (!field || field instanceof z.ZodOptional)) return []
      return [[key, field ? retype(field, key === 'chainId' ? asChainId(value) : value) : value]]
    }),
  )
}

function retype(schema: z.core.SomeType, value: unknown): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable)
    return retype(schema.unwrap(), value)
  if (schema instanceof z.ZodString)
    return JSON_TEXT_FIELDS.has(schema) && typeof value === 'object' && value
      ? stringify(value)
      : asText(value)
  if (schema instanceof z.ZodNumber)
    return typeof value === 'string' && /^\d{1,15}$/.test(value) ? Number(value) : value
  if (schema instanceof z.ZodBoolean) return value === 'true' || value === 'false' ? value === 'true' : value
  if (schema instanceof z.ZodRecord) return fromJsonText(value)
  if (schema instanceof z.ZodArray) {
    const items = fromJsonText(value)
    return Array.isArray(items) ? items.map((item) => retype(schema.element, item)) : value
  }
  const forms = schema instanceof z.ZodDiscriminatedUnion ? schema.options : [schema]
  const members = forms[0] instanceof z.ZodObject ? fromJsonText(value) : undefined
  if (!isRecord(members)) return value
  const form = (forms as z.ZodObject[]).find(
    ({ shape }) => forms.length === 1 || shape.kind.safeParse(members.kind).success,
  )
  return form ? retypeMembers(form, members) : members
}

/** As `parseInput`, for a caller's request: what is blank is not given, and what was retyped on its way is read back. */
export function parseRequest<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  return parseInput(schema, retype(schema, value), source)
}
