import { STATUS_CODES } from 'node:http'
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { stringify } from '../../orchestrator/base/index.ts'
import type { Faults } from './faults.ts'

/** What the REST route behind a tool answers. */
export type Rest = { status: number; body: object }

/** Ends a route early with an answer outside 2xx. */
export class RestError extends Error {
  readonly rest: Rest

  constructor(status: number, error: string, fields: object = {}) {
    super(error)
    this.rest = { status, body: { error, ...fields } }
  }
}

/** Frames a route's answer as the service's tools do: a failure is text around JSON, at times with prose. */
export function toToolResult({ status, body }: Rest, faults: Faults): CallToolResult {
  if (status < 300) return { content: [{ type: 'text', text: stringify(body, 2) }] }
  const isNew = faults.replies === 'new'
  const retry = isNew && status === 429 ? ` (Retry-After: ${faults.retryAfterSeconds}s)` : ''
  const prose = isNew && 'revertReason' in body ? `\n\nStage: simulation\nReason: ${body.revertReason}` : ''
  const framed = `API call failed: ${status} ${STATUS_CODES[status]}${retry} - ${stringify(body)}${prose}`
  return {
    isError: true,
    content: [{ type: 'text', text: 'required_scope' in body ? stringify(body) : framed }],
  }
}
