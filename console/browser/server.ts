import { fields, parseLoosely, text } from './values.ts'

/** The server's "no", with its status and what would mend it. */
export class ServerError extends Error {
  readonly status: number
  readonly hint: string

  constructor(status: number, body: unknown) {
    const { message, hint } = fields(fields(body).error)
    super(text(message) || `the server answered ${status}`)
    this.status = status
    this.hint = text(hint)
  }
}

/** Makes a request beside the page: a POST if it has a body. Whatever it throws but a `ServerError` left it unanswered. */
export type Ask = <Answer>(path: string, body?: object) => Promise<Answer>

/** A request that hangs is given up in the end, so that the next one can go. The last approval waits for the chain. */
const TIMEOUT_MS = 120_000

/** Sends the token only as a header, and only to the page's own server. */
export function connect(token: string): Ask {
  return async (path, body) => {
    const response = await fetch(path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      cache: 'no-store',
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    if (response.ok) return response.json()
    const answer = parseLoosely(await response.text())
    // A proxy's own error says nothing of what the server did.
    if (response.status >= 500 && !fields(answer).error)
      throw new Error(`a proxy answered ${response.status}`)
    throw new ServerError(response.status, answer)
  }
}
