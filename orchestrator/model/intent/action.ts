import { z } from 'zod'
import { InputError } from '../errors.ts'
import { assertBounded } from '../json-text.ts'
import { fromJsonText, isBlank, isRecord, parseRequest } from '../retype.ts'
import { expectListSchema } from './declaration.ts'
import { amountField, bytesField, chainIdField, nameField } from './fields.ts'
import { typedDataSchema } from './typed-data.ts'

/** The largest action, in bytes of JSON. Nodes refuse transactions over 128 KB, which is 256 KB of hex. */
export const MAX_ACTION_BYTES = 300_000

/** The most calls in a bundle. */
export const MAX_CALLS = 16
const MAX_MESSAGE_BYTES = 10_000

/** How Interlock's own idempotency keys start. A caller that took one could keep that action from being sent. */
export const OWN_KEY_PREFIX = 'interlock:'

const call = {
  to: nameField,
  value: amountField.optional(),
  data: bytesField.optional(),
  function: z.string().max(4000).optional(),
  args: z.array(z.unknown()).optional(),
}

const safetyContextSchema = z
  .record(z.string().max(64), z.union([z.string().max(200), z.number(), z.boolean()]))
  .refine((context) => Object.keys(context).length <= 20, 'has more than 20 keys')

/** What a caller says about its trade. Hooks see it in `warn` mode only, since nothing vouches for it. */
export type SafetyContext = z.output<typeof safetyContextSchema>

/** A caller's name for one action. */
export const idempotencyKeyField: z.ZodString = z
  .string()
  .min(1)
  .max(255)
  .regex(/^\P{Cc}*$/u, 'must not hold control characters')
  .refine((key) => !key.startsWith(OWN_KEY_PREFIX), `must not start with "${OWN_KEY_PREFIX}"`)

const common = {
  $schema: z.string().optional(),
  chainId: chainIdField.optional(),
  expect: expectListSchema.optional(),
  safetyContext: safetyContextSchema.optional(),
  idempotencyKey: idempotencyKeyField.optional(),
}

const callSchema = z.strictObject(call)
const singleSchema = z.strictObject({ ...call, ...common })
const bundleSchema = z.strictObject({
  calls: z
    .array(callSchema)
    .min(1, 'is empty')
    .max(MAX_CALLS, `has more than the limit of ${MAX_CALLS} calls`),
  ...common,
})
const typedSchema = z.strictObject({ typedData: typedDataSchema, ...common })
const messageSchema = z.strictObject({
  message: z.union(
    [
      z.string().max(MAX_MESSAGE_BYTES),
      z.strictObject({
        raw: bytesField.refine((raw) => raw.length <= 2 + 2 * MAX_MESSAGE_BYTES, 'is too long'),
      }),
    ],
    { error: 'expected text, or { "raw": "0x…" }' },
  ),
  ...common,
})

/** Every form an action can take. */
export const actionSchema = z.union([singleSchema, bundleSchema, typedSchema, messageSchema])

/** What a caller asks for. Addresses may be names from the policy, and amounts may carry units. */
export type Action = z.input<typeof actionSchema>

/** An action whose shape has been checked. */
export type ParsedAction = z.output<typeof actionSchema>

/** One call of an action, as written. */
export type CallInput = z.output<typeof callSchema>

const GATE_FIELDS = ['gas', 'gasLimit', 'gasPrice', 'maxFeePerGas', 'maxPriorityFeePerGas', 'nonce']

/** A model that must fill in every field leaves those of the other forms blank. An empty message alone is a message. */
function withoutBlanks(action: Record<string, unknown>): Record<string, unknown> {
  const given = Object.fromEntries(Object.entries(action).filter(([, value]) => !isBlank(value)))
  const isOtherForm = ['to', 'calls', 'typedData'].some((key) => key in given)
  return action.message === '' && !isOtherForm ? { ...given, message: '' } : given
}

/** Checks an action's shape and copies it, so that the caller cannot change it afterwards. */
export function parseAction(input: unknown, source: string): ParsedAction {
  assertBounded(input, source, MAX_ACTION_BYTES)
  const written = fromJsonText(input)
  const given = isRecord(written) ? withoutBlanks(written) : written
  const has = (key: string): boolean => isRecord(given) && Object.hasOwn(given, key)
  const taken = GATE_FIELDS.find(has)
  if (taken) throw new InputError(`${source}: ${taken}`, 'is set by the gate, not by a caller', 'Remove it.')
  const forms = { calls: bundleSchema, typedData: typedSchema, message: messageSchema }
  const schema: z.ZodType<ParsedAction> = Object.entries(forms).find(([key]) => has(key))?.[1] ?? singleSchema
  const action = parseRequest(schema, given, source)
  try {
    return structuredClone(action)
  } catch {
    throw new InputError(source, 'holds a value that is not plain data')
  }
}

/** An idempotency key as it is stored. Each agent's keys are apart from every other caller's. */
export function storedKey(key: string, agent: string | undefined): string {
  return agent === undefined ? key : `${OWN_KEY_PREFIX}agent:${agent}:${key}`
}

/** A stored idempotency key as its caller wrote it. */
export function writtenKey(stored: string, agent: string | undefined): string {
  return stored.slice(storedKey('', agent).length)
}
