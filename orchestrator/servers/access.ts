import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isIP } from 'node:net'
import { unescape as percentDecoded } from 'node:querystring'
import { InputError } from '../model/index.ts'

/** The shortest token: 96 bits in hex. */
const MIN_TOKEN_LENGTH = 24
const MEND = 'Make one with `openssl rand -hex 32`.'

/** Checks a token, without ever repeating it. It must survive being put in a header or a URL. */
export function parseToken(text: string | undefined, where: string): string {
  const token = text?.trim()
  if (!token) throw new InputError(where, 'is not set', MEND)
  if (token.length < MIN_TOKEN_LENGTH)
    throw new InputError(where, `is shorter than ${MIN_TOKEN_LENGTH} characters`, MEND)
  if (!/^[!-~]+$/.test(token)) throw new InputError(where, 'holds a space or a non-ASCII character', MEND)
  return token
}

/** The token in `Authorization`: a bearer token, or the password (else the user) of a URL's credentials. */
export function presentedToken({ authorization = '' }: IncomingHttpHeaders): string {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? []
  if (scheme.toLowerCase() !== 'basic') return value
  const [user = '', ...password] = Buffer.from(value, 'base64').toString().split(':')
  return password.join(':') || user
}

/** The token in what follows a route's own path, such as `/TOKEN`. */
export function tokenInPath(rest: string): string {
  return percentDecoded(rest.replace(/^\/|\/$/g, ''))
}

/** Compares two tokens in a time that depends on neither. */
export function isSameToken(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(a), digest(b))
}

/** Says why a request may come from a web page that is not ours, or nothing if it cannot. */
export function originProblem(
  { host = '', origin }: IncomingHttpHeaders,
  allowedHosts: readonly string[],
): string | undefined {
  const name = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(host)?.slice(1).join('').toLowerCase() ?? ''
  // DNS rebinding needs a name that its author controls, so an IP address is safe.
  const isOurs = isIP(name) || name === 'localhost' || allowedHosts.some((one) => one.toLowerCase() === name)
  if (!isOurs) return 'the Host header names another server; add the name with --allow-host'
  if (origin === undefined || (URL.canParse(origin) && new URL(origin).host === host.toLowerCase()))
    return undefined
  return 'the Origin header names another site'
}

/** Counts some requests, and says whether they are within the limit. */
export type RateLimit = (requests: number) => boolean

/** A token bucket that starts full. */
export function createRateLimit(burst: number, perSecond: number): RateLimit {
  let [left, at] = [burst, performance.now()]
  return (requests) => {
    const now = performance.now()
    left = Math.min(burst, left + ((now - at) / 1000) * perSecond)
    at = now
    if (left < requests) return false
    left -= requests
    return true
  }
}
