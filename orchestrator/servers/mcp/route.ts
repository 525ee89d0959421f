import { randomUUID } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import {
  CancelledNotificationSchema,
  isInitializeRequest,
  isJSONRPCRequest,
} from '@modelcontextprotocol/sdk/types.js'
import { InputError } from '../../model/index.ts'
import type { Interlock } from '../../workspace/index.ts'
import { assertMethod } from '../exchange.ts'
import type { Route } from '../http.ts'
import type { Service } from '../service.ts'
import { createMcpServer } from './server.ts'

const SESSION = 'mcp-session-id'
const PASSED_HEADERS = ['accept', 'content-type', 'mcp-protocol-version']

async function exchange(
  interlock: Interlock,
  { headers }: IncomingMessage,
  body: unknown,
  gone: AbortSignal,
) {
  const server = createMcpServer(interlock, gone)
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
  await server.connect(transport)
  const passed = PASSED_HEADERS.flatMap((name): [string, string][] =>
    headers[name] ? [[name, String(headers[name])]] : [],
  )
  const request = new Request('http://localhost/mcp', { method: 'POST', headers: passed })
  return transport.handleRequest(request, { parsedBody: body }).finally(() => server.close())
}

/**
 * `POST /mcp`: Streamable HTTP. Nothing is kept between requests, so any replica can answer and a restart
 * loses no client. The session id only tells whose request a cancellation means.
 */
export function mcpRoute(interlockFor: Service['interlockFor']): Route {
  const running = new Map<string, AbortController>()
  return {
    path: '/mcp',
    takesTokenInPath: true,
    async handle(request, response, { readJson, signal, bearer }) {
      assertMethod(request, response, 'POST')
      const body = await readJson()
      if (Array.isArray(body)) throw new InputError('the body', 'is a batch', 'Send one message at a time.')
      const keyOf = (id: unknown): string => `${bearer ?? ''} ${request.headers[SESSION]} ${id}`
      // A client that times out cancels, but keeps its connection open. It will never read the answer.
      const cancelled = CancelledNotificationSchema.safeParse(body).data?.params.requestId
      if (cancelled !== undefined) running.get(keyOf(cancelled))?.abort()
      const key = isJSONRPCRequest(body) ? keyOf(body.id) : ''
      const cancel = new AbortController()
      running.set(key, cancel)
      const gone = AbortSignal.any([signal, cancel.signal])
      const answer = await exchange(interlockFor(bearer), request, body, gone).finally(() =>
        running.delete(key),
      )
      if (isInitializeRequest(body)) response.setHeader(SESSION, randomUUID())
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text())
    },
  }
}
