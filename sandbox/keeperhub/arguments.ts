import type { AbiParameter } from 'viem'

// What the service does to `function_args` before an encoder sees them, quirks included.

/** The simulator's steps: coerce, then reshape. */
export function argumentsToSimulate(inputs: readonly AbiParameter[], args: unknown[]): unknown[] {
  const coerced = args.map((value, index) => coerce(inputs[index], value))
  return reshape(inputs, coerced)
}

/** Both senders' steps: drop trailing empty strings, reshape, coerce, validate. Throws on what they refuse. */
export function argumentsToSend(inputs: readonly AbiParameter[], args: unknown[]): unknown[] {
  const kept = args.slice(0, args.findLastIndex((value) => value !== '') + 1)
  const values = reshape(inputs, kept).map((value, index) => coerce(inputs[index], value))
  for (const [index, input] of inputs.entries()) validate(input, values[index])
  return values
}

function reshape(inputs: readonly AbiParameter[], args: unknown[]): unknown[] {
  if (!inputs.some(({ type }) => type === 'tuple')) return args
  const rest = [...args]
  return inputs.map((input) =>
    input.type !== 'tuple' || isObject(rest[0])
      ? rest.shift()
      : Object.fromEntries(fieldsOf(input).map(({ name }) => [name, rest.shift()])),
  )
}

function coerce(parameter: AbiParameter | undefined, value: unknown): unknown {
  if (!parameter) return value
  const element = elementOf(parameter)
  if (element) {
    const list = typeof value === 'string' && value.startsWith('[') ? JSON.parse(value) : value
    return Array.isArray(list) ? list.map((item) => coerce(element, item)) : list
  }
  if (parameter.type === 'tuple' && isObject(value)) {
    return Object.fromEntries(
      fieldsOf(parameter).map((field) => [field.name, coerce(field, value[field.name ?? ''])]),
    )
  }
  const isSpelledBool = parameter.type === 'bool' && /^(true|false)$/i.test(String(value))
  return isSpelledBool ? String(value).toLowerCase() === 'true' : value
}

function validate(parameter: AbiParameter, value: unknown): void {
  const label = parameter.name || parameter.type
  if (value == null || (value === '' && parameter.type !== 'string')) throw new Error(`${label} is missing`)
  const element = elementOf(parameter)
  if (element) {
    if (!Array.isArray(value)) throw new Error(`${label} must be an array`)
    for (const item of value) validate(element, item)
  } else if (parameter.type === 'tuple') {
    if (!isObject(value)) throw new Error(`${label} must be an object`)
    for (const field of fieldsOf(parameter)) validate(field, value[field.name ?? ''])
  }
}

function elementOf(parameter: AbiParameter): AbiParameter | undefined {
  const type = /^(.*)\[\d*\]$/.exec(parameter.type)?.[1]
  return type === undefined ? undefined : { ...parameter, type }
}

function fieldsOf(parameter: AbiParameter): readonly AbiParameter[] {
  return 'components' in parameter ? parameter.components : []
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
