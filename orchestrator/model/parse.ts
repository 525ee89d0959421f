import type { z } from 'zod'
import { printable, quote } from '../base/index.ts'
import { InputError } from './errors.ts'

/** `policy.json: rules[0].to`, from a source and a path into it. */
function locate(source: string, path: readonly PropertyKey[]): string {
  const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('')
  return field ? `${source}: ${printable(field.replace(/^\./, ''), 120)}` : source
}

/** Validates what a user wrote. Throws an `InputError` that names the source, the field and the mend. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const result = schema.safeParse(value, { error: explain })
  if (result.success) return result.data
  const { path, message } = mostTelling(result.error.issues)
  throw new InputError(locate(source, path), message)
}

type Finding = { path: PropertyKey[]; message: string }

// A misspelt key also shows as a missing one, and the misspelling is the cause.
function mostTelling(issues: readonly z.core.$ZodIssue[]): Finding {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  if (!issue) return { path: [], message: 'is not valid' }
  if (issue.code === 'invalid_key') return { path: issue.path, message: mostTelling(issue.issues).message }
  if (issue.code !== 'invalid_union') return issue
  const meant = issue.errors.filter((branch) => !branch.some(isWrongShape))
  if (meant.length !== 1 || !meant[0]) return issue
  const inner = mostTelling(meant[0])
  return { path: [...issue.path, ...inner.path], message: inner.message }
}

function isWrongShape({ code, path }: z.core.$ZodIssue): boolean {
  return path.length === 0 && (code === 'invalid_type' || code === 'invalid_value')
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape).filter((key) => key !== '$schema')
      return `unknown key ${issue.keys.slice(0, 5).map(quote).join(', ')}; remove it or use one of: ${known.join(', ')}`
    }
    case 'invalid_type': {
      const expected = issue.expected === 'record' ? 'object' : issue.expected
      if (issue.input === undefined) return `is missing; add it (${expected})`
      return `expected ${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}, got ${quote(issue.input)}`
    }
    case 'invalid_value': {
      const allowed = issue.values.map(quote).join(' or ')
      if (issue.input === undefined) return `is missing; set it to ${allowed}`
      return `expected ${allowed}, got ${quote(issue.input)}`
    }
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options)
        ? `expected one of ${issue.options.map(quote).join(', ')}`
        : undefined
    default:
      return undefined
  }
}
