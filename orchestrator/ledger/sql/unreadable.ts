import { ZodError } from 'zod'

/** Whether an error says that a stored record is damaged, or of a shape that this release does not know. */
export function isUnreadable(error: unknown): boolean {
  return error instanceof SyntaxError || error instanceof ZodError
}

/** Parses a stored record, and gives nothing if it cannot be read. */
export function ifReadable<T>(parse: () => T): T | undefined {
  try {
    return parse()
  } catch (error) {
    if (isUnreadable(error)) return undefined
    throw error
  }
}
