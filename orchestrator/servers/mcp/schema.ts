import { z } from 'zod'
import { expectListSchema } from '../../model/index.ts'

/** The part of JSON Schema that every model's vendor takes. The tools themselves check the rest, and say more. */
export type ToolSchema = {
  type: string
  description?: string
  properties?: Record<string, ToolSchema>
  required?: string[]
  items?: ToolSchema
  enum?: unknown[]
}

type Full = z.core.JSONSchema.JSONSchema

const TEXT = { type: 'string' } as const

/** A line of `expect` in brief. Repeating its whole schema in each tool would double what a model has to read. */
const EXPECT_LINE = {
  type: 'object',
  description: 'send: amount or max, to?. receive: amount or min. approve: spender, amount or max.',
  properties: { kind: TEXT, asset: TEXT, amount: TEXT, max: TEXT, min: TEXT, to: TEXT, spender: TEXT },
} as const

/** Forms of one object become one with every field. Of other choices, text stands for all, since it is read back. */
function merge(forms: ToolSchema[]): ToolSchema {
  if (!forms.every(({ type }) => type === 'object')) return TEXT
  return { type: 'object', properties: Object.assign({}, ...forms.map(({ properties }) => properties)) }
}

function simplify(full: Full): ToolSchema {
  const { type, description, properties, required, items, enum: values } = full
  const forms = (full.anyOf ?? full.oneOf)?.map(simplify)
  if (forms) return { ...merge(forms), description }
  const fields = Object.entries(properties ?? {}).filter(([name]) => name !== '$schema')
  return {
    type: typeof type === 'string' ? type : TEXT.type,
    description,
    properties:
      fields.length > 0
        ? Object.fromEntries(fields.map(([name, field]) => [name, simplify(field as Full)]))
        : undefined,
    required,
    items: type === 'array' ? simplify((items ?? {}) as Full) : undefined,
    enum: values,
  }
}

/** What a caller may write, with a type on every part. */
export function toToolSchema(schema: z.ZodType): ToolSchema {
  const full = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (Object.is(zodSchema, expectListSchema)) jsonSchema.items = EXPECT_LINE
    },
  })
  return JSON.parse(JSON.stringify(simplify(full)))
}
