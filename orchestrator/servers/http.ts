import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { printable, sha256, within } from '../base/index.ts'
import { InputError, messageOf, type Role } from '../model/index.ts'
import {
  createRateLimit,
  isSameToken,
  originProblem,
  parseToken,
  presentedToken,
  type RateLimit,
  tokenInPath,
} from './access.ts'
import { HttpError, readJsonBody, sendError } from './exchange.ts'

/** What a route gets besides the request and the response. */
export type RouteContext = {
  url: URL
  /** The name of the caller's token, if it has one. */
  bearer?: string
  /** That token's role. The server's own token has none, and reaches every route. */
  role?: Role
  /** Aborted if the caller goes away before it has its answer. */
  signal: AbortSignal
  /** Reads the body as JSON, within the limit on size. */
  readJson(): Promise<unknown>
  /** Counts further requests, such as a batch's members, against the rate limit. Throws a 429 past it. */
  charge(requests: number): void
}

/** Something served. What `handle` throws is answered as `{error: {code, message, hint}}`. */
export type Route = {
  /** Exact, or a prefix if it ends in `/`. The longest match wins. */
  path: string
  /** Served without a token. */
  isPublic?: boolean
  /** In place of the server's token. Where routes share a path, the caller's token picks one. */
  token?: string
  /** Also lets in the named tokens of some roles. `find` is asked for each request, so a revoked one fails at once. */
  named?: { roles: readonly Role[]; find(token: string): Promise<{ name: string; role: Role } | undefined> }
  /** Takes its token as a last part of the path too, for clients that can send no header. */
  takesTokenInPath?: boolean
  handle(request: IncomingMessage, response: ServerResponse, context: RouteContext): Promise<void>
}

/** Takes a short message with structured fields beside it. */
export type Log = (level: 'info' | 'warn' | 'error', message: string, fields?: object) => void

const DEFAULT_LIMITS = {
  /** Room for the largest action, or a full batch of reads. */
  bodyBytes: 1_000_000,
  /** Requests at once, for each token: 200 sends from a library that makes 10 requests for each. */
  burst: 2_000,
  perSecond: 500,
  /** Requests being worked on, for each token. */
  inFlight: 2_000,
  /** How long a client may take to send its request, or pause in reading the answer. */
  slowClientMs: 10_000,
  /** How long `close` lets requests in progress finish. */
  drainMs: 35_000,
}

/** What one caller may ask of the server. */
export type HttpLimits = typeof DEFAULT_LIMITS

/** How a server is started. */
export type HttpOptions = {
  /** Loopback unless given. */
  host?: string
  /** 0 takes any free port. */
  port: number
  routes: readonly Route[]
  /** Guards every route that is not public and has no token of its own. */
  token?: string
  /** Names that may stand in `Host`, besides `localhost` and IP addresses. */
  allowedHosts?: readonly string[]
  limits?: Partial<HttpLimits>
  log?: Log
}

/** A running server. `close` stops taking requests, and lets those in progress finish. */
export type HttpServer = { url: string; close(): Promise<void> }

type Caller = { take: RateLimit; inFlight: number }

const HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }

/**
 * Serves routes behind a token, with checks of Host and Origin and limits on size and rate.
 *
 * @example const { url, close } = await startHttpServer({ port: 0, token, routes })
 */
export async function startHttpServer(options: HttpOptions): Promise<HttpServer> {
  const { port, log = () => {} } = options
  // To Node, an empty host means every interface.
  const host = options.host || '127.0.0.1'
  const limits = { ...DEFAULT_LIMITS, ...options.limits }
  const dispatch = createDispatcher(
    { ...options, allowedHosts: [host, ...(options.allowedHosts ?? [])] },
    limits,
  )
  const running = new Map<ServerResponse, Promise<unknown>>()
  const mayLogRefusal = createRateLimit(100, 1)

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const startedAt = performance.now()
    const leaving = new AbortController()
    const closed = new Promise((resolve) => response.once('close', resolve))
    response.once('close', () => response.writableFinished || leaving.abort())
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value)
    let problem: string | undefined
    try {
      if (!server.listening) throw new HttpError(503, 'DRAINING', 'the server is shutting down')
      await dispatch(request, response, leaving.signal)
    } catch (error) {
      problem = messageOf(error)
      if (response.headersSent) response.destroy()
      else sendError(response, error)
    }
    response.setTimeout(limits.slowClientMs, () => response.destroy())
    await closed
    const { statusCode: status } = response
    // A path can hold a token that was put in the wrong place, so only its first word is logged.
    const path = /^\/[a-z]{0,16}(?=$|[/?])/.exec(request.url ?? '')?.[0]
    const fields = {
      method: request.method,
      path,
      status,
      ms: Math.round(performance.now() - startedAt),
      problem,
    }
    // An open console asks twice a second, which would bury every alert.
    if (status < 400 && path === '/console') return
    if (status < 400) log('info', leaving.signal.aborted ? 'caller left' : 'request', fields)
    else if (mayLogRefusal(1)) log(status === 500 ? 'error' : 'warn', 'request', fields)
  }

  const timeouts = { requestTimeout: limits.slowClientMs, headersTimeout: limits.slowClientMs }
  const server = createServer({ ...timeouts, connectionsCheckingInterval: 1_000 }, (request, response) => {
    running.set(
      response,
      serve(request, response).finally(() => running.delete(response)),
    )
  })
  // Longer than clients keep a connection, so that none sends on one that is just being closed.
  server.keepAliveTimeout = 100_000
  try {
    await once(server.listen({ host, port, backlog: 2_048 }), 'listening')
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    const where = `${printable(host)}:${port}`
    throw new InputError(where, `cannot be listened on (${code})`, 'Choose another --port or --host.')
  }

  async function close(): Promise<void> {
    server.close()
    await within(limits.drainMs, Promise.allSettled(running.values()), () => [])
    server.closeAllConnections()
    // Their callers are gone now, which ends every wait.
    await within(limits.slowClientMs, Promise.allSettled(running.values()), () => [])
  }

  const bound = server.address() as AddressInfo
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    close,
  }
}

/** A route that has let a caller in. `key` says whose limits the request counts toward. */
type Admission = { route: Route; key: string; bearer?: string; role?: Role }

function createDispatcher({ routes: given, token, allowedHosts = [] }: HttpOptions, limits: HttpLimits) {
  const routes = given
    .map((route) => {
      const own = route.token ?? token
      const needsNone = route.isPublic || (route.named && own === undefined)
      return { ...route, token: needsNone ? undefined : parseToken(own, 'the token') }
    })
    .sort((a, b) => b.path.length - a.path.length)
  // All public routes share one rate limit, so that strangers cannot use up a token's.
  const callers = new Map<string, Caller>()
  /** Bounds the reads of the store for tokens that have never been good here. */
  const mayLookUp = createRateLimit(limits.burst, limits.perSecond)

  async function admit(
    { headers }: IncomingMessage,
    response: ServerResponse,
    { pathname }: URL,
  ): Promise<Admission> {
    const problem = originProblem(headers, allowedHosts)
    if (problem) throw new HttpError(403, 'FORBIDDEN', problem)
    const best = routes.find(({ path, takesTokenInPath }) =>
      path.endsWith('/')
        ? pathname.startsWith(path)
        : pathname === path || (takesTokenInPath && pathname.startsWith(`${path}/`)),
    )
    if (!best) throw new HttpError(404, 'NOT_FOUND', 'nothing is served at this path')
    const presented =
      (best.takesTokenInPath && tokenInPath(pathname.slice(best.path.length))) || presentedToken(headers)
    const key = sha256(presented)
    const rivals = routes.filter(({ path }) => path === best.path)
    const [open] = rivals.filter(
      ({ isPublic, token }) => isPublic || (token && isSameToken(token, presented)),
    )
    if (open) return { route: open, key: open.isPublic ? '' : key }
    for (const route of rivals) {
      const found = route.named && (callers.has(key) || mayLookUp(1)) && (await route.named.find(presented))
      if (found === false) throw tooMany(response)
      if (!found) continue
      if (route.named?.roles.includes(found.role)) return { route, key, bearer: found.name, role: found.role }
      const hint = `It takes a token with the role ${route.named?.roles.join(' or ')}.`
      throw new HttpError(403, 'FORBIDDEN', `a token with the role ${found.role} cannot use this path`, hint)
    }
    // Never `Basic`, or a browser would ask for the token and then send it for any page.
    response.setHeader('www-authenticate', 'Bearer')
    const hint = 'Send `Authorization: Bearer TOKEN`, or write the URL as http://host:port/rpc/TOKEN.'
    throw new HttpError(401, 'UNAUTHORIZED', 'the token is missing or wrong', hint)
  }

  return async (request: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> => {
    if (!request.url?.startsWith('/')) throw new HttpError(400, 'BAD_INPUT', 'the path must start with /')
    const url = new URL(`http://localhost${request.url}`)
    const { route, key, bearer, role } = await admit(request, response, url)
    const caller = callers.get(key) ?? { take: createRateLimit(limits.burst, limits.perSecond), inFlight: 0 }
    callers.set(key, caller)
    const charge = (requests: number): void => {
      if (caller.inFlight > limits.inFlight || !caller.take(requests)) throw tooMany(response)
    }
    caller.inFlight++
    try {
      charge(1)
      await route.handle(request, response, {
        url,
        bearer,
        role,
        signal,
        charge,
        readJson: () => readJsonBody(request, limits.bodyBytes),
      })
    } finally {
      caller.inFlight--
    }
  }
}

function tooMany(response: ServerResponse): HttpError {
  response.setHeader('retry-after', '1')
  return new HttpError(429, 'RATE_LIMITED', 'too many requests; this one was not looked at')
}
