import { stringify } from '../base/index.ts'
import type { Log } from '../servers/index.ts'
import { note } from './output.ts'

/** A server's log: one JSON object a line, on standard error. */
export const log: Log = (level, message, fields) =>
  note(stringify({ time: new Date().toISOString(), level, message, ...fields }))
