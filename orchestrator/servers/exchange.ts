import type { IncomingMessage, ServerResponse } from 'node:http'
import { readUpTo, stringify } from '../base/index.ts'
import {
  type Code,
  decodeText,
  InputError,
  InterlockError,
  messageOf,
  parseRequestText,
  Refusal,
} from '../model/index.ts'

/** A request that is turned away with an HTTP status. */
export class HttpError extends InterlockError {
  override name = 'HttpError'
  readonly status: number

  constructor(status: number, code: Code, message: string, hint?: string) {
    super(code, message, { hint })
    this.status = status
  }
}

/** Answers with a JSON document. */
export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(stringify(body))
}

/** Answers with `{error: {code, message, hint}}`. */
export function sendError(response: ServerResponse, error: unknown): void {
  const known = error instanceof InterlockError ? error : undefined
  const body = { code: known?.code ?? 'UNEXPECTED', message: messageOf(error), hint: known?.hint }
  sendJson(response, statusOf(error), { error: body })
}

function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status
  if (error instanceof Refusal) return error.retryable ? 503 : 409
  return error instanceof InputError ? 400 : 500
}

/** Turns away any method but these. */
export function assertMethod(request: IncomingMessage, response: ServerResponse, ...methods: string[]): void {
  if (methods.includes(request.method ?? '')) return
  response.setHeader('allow', methods.join(', '))
  throw new HttpError(405, 'METHOD_NOT_ALLOWED', `use ${methods.join(' or ')}`)
}

/** Reads a JSON body, and stops as soon as it passes `maxBytes`. */
export async function readJsonBody(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const tooLarge = (): never => {
    throw new HttpError(413, 'TOO_LARGE', `the body is larger than the limit of ${maxBytes} bytes`)
  }
  if (Number(request.headers['content-length']) > maxBytes) tooLarge()
  // The socket must outlive the reading, to carry the answer.
  const { bytes, isCut } = await readUpTo(request.iterator({ destroyOnReturn: false }), maxBytes)
  if (isCut) tooLarge()
  return parseRequestText(decodeText(bytes, 'the body'), 'the body')
}
