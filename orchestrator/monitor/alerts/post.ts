import { printable } from '../../base/index.ts'

/** Room for any service's error. */
const MAX_ANSWER_BYTES = 16_384
/** A part of a URL that is this long may be its secret. */
const SHORTEST_SECRET = 8

/** A service's answer. `json` is set if its text is JSON. */
export type Answer = { status: number; isOk: boolean; headers: Headers; text: string; json?: unknown }

/** A request that got no answer. `failure` follows the receiver's name in a sentence. */
export type Silence = { failure: string }

/** The start of a body. The status has said whether the request was taken, so a body that breaks off is no failure. */
async function readStart({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of body ?? []) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.length >= MAX_ANSWER_BYTES) break
    }
  } catch {}
  return bytes.toString('utf8', 0, MAX_ANSWER_BYTES)
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Posts JSON, and follows no redirect. */
export async function post(
  url: string,
  body: string,
  { timeoutMs, headers }: { timeoutMs: number; headers?: Record<string, string> },
): Promise<Answer | Silence> {
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
      redirect: 'manual',
      signal,
    })
    const { status, ok: isOk } = response
    const text = await readStart(response)
    return { status, isOk, headers: response.headers, text, json: parseJson(text) }
  } catch (error) {
    if (signal.aborted) return { failure: `did not answer within ${timeoutMs / 1000} s` }
    // The error's message may hold the URL, and its code cannot.
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException
    return { failure: `could not be reached${/^[A-Z_]+$/.test(code ?? '') ? ` (${code})` : ''}` }
  }
}

/** A service's own words, short, and with no part of the URL that a proxy may have echoed. */
export function withoutSecrets(words: string, url: string): string {
  const { pathname, search } = new URL(url)
  const secrets = `${pathname}${search}`.split(/[/?&=:]/).filter(({ length }) => length >= SHORTEST_SECRET)
  return printable(secrets.reduce((text, secret) => text.replaceAll(secret, '…'), words).trim(), 120)
}

/** The milliseconds in a header or a field that counts seconds. */
export function millisecondsIn(seconds: string | number | null | undefined): number {
  return Number(seconds) > 0 ? Math.ceil(Number(seconds) * 1000) : 0
}
