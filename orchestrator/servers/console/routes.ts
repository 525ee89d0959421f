import { isHex } from 'viem'
import type { Gate } from '../../gate/index.ts'
import { InputError } from '../../model/index.ts'
import { assertMethod, HttpError, sendJson } from '../exchange.ts'
import type { Route } from '../http.ts'
import { buildPage, type Page } from './page.ts'
import { type ConsoleSource, gateSource } from './source.ts'

function notFound(): never {
  throw new HttpError(404, 'NOT_FOUND', 'nothing is served at this path')
}

function cursorOf({ searchParams }: URL): number {
  const after = searchParams.get('after') ?? '-1'
  if (/^(-1|\d{1,15})$/.test(after)) return Number(after)
  throw new InputError('after', 'is not the number of an entry', 'Use -1, or "last" of the page before.')
}

/** A page that has read part of another trail must not add this one's lines or facts to it. */
async function assertSameTrail(source: ConsoleSource, url: URL): Promise<void> {
  const mark = url.searchParams.get('mark')
  if (!mark || (isHex(mark) && (await source.holds(cursorOf(url), mark)))) return
  throw new HttpError(409, 'BAD_INPUT', 'mark: is not of this trail', 'Read it again from the start.')
}

/** The page, which is public and holds no data, and its data behind the token. Both work under a path prefix. */
export function sourceRoutes(source: ConsoleSource): Route[] {
  let page: Promise<Page> | undefined
  return [
    {
      path: '/',
      isPublic: true,
      async handle(request, response, { url }) {
        if (!url.pathname.endsWith('/')) notFound()
        assertMethod(request, response, 'GET', 'HEAD')
        page ??= buildPage("'self'")
        const { before, after, policy } = await page
        response.writeHead(200, {
          'content-type': 'text/html; charset=utf-8',
          'content-security-policy': `${policy}; frame-ancestors 'none'`,
        })
        response.end(before + after)
      },
    },
    {
      path: '/console/',
      async handle(request, response, { url, role }) {
        assertMethod(request, response, 'GET')
        await assertSameTrail(source, url)
        const mayDecide = role === 'approver'
        if (url.pathname.endsWith('/console/facts')) sendJson(response, 200, await source.facts())
        else if (url.pathname.endsWith('/console/trail'))
          sendJson(response, 200, { ...(await source.page(cursorOf(url))), mayDecide })
        else notFound()
      },
    },
  ]
}

/**
 * A wallet's console. Open it at `consoleLink`.
 *
 * @example await startHttpServer({ port: 0, token, routes: consoleRoutes(gate) })
 */
export function consoleRoutes(gate: Gate): Route[] {
  return sourceRoutes(gateSource(gate))
}

/** The address that opens a console with its token. Browsers send no fragment, and the page drops it at once. */
export function consoleLink(serverUrl: string, token: string): string {
  return `${serverUrl}/#token=${encodeURIComponent(token)}`
}
