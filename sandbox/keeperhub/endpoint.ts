import { createHash } from 'node:crypto'
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import { z } from 'zod'
import { bites, createRateLimit, type Faults } from './faults.ts'
import { SERVER_INFO } from './tools.ts'

/** As much of a JSON-RPC message as the stand-in reads before the SDK does. */
export const messageSchema = z.looseObject({
  id: z.unknown().optional(),
  method: z.string(),
  params: z
    .looseObject({ name: z.string().optional(), arguments: z.record(z.string(), z.unknown()).optional() })
    .optional(),
})

/** Answers one HTTP request. `message` is the body of a POST. */
export type McpEndpoint = (
  request: Request,
  message: z.infer<typeof messageSchema> | undefined,
) => Promise<Response>

/** The service's `/mcp` route: its key check, rate limit and sessions, in front of the SDK's transport. */
export function createEndpoint(apiKey: string, faults: Faults, createServer: () => McpServer): McpEndpoint {
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>()
  const admits = createRateLimit()

  /**
   * As at the service, an id has nothing random in it, so clients that connect in one second share a transport.
   * That gives each reply to the last request that bore its JSON-RPC id.
   */
  async function startSession(request: Request, parsedBody: unknown): Promise<Response> {
    const second = Math.floor(Date.now() / 1000)
    const id = createHash('sha256').update(`${apiKey} ${second}`).digest('hex')
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => void sessions.set(id, transport),
      enableJsonResponse: true,
    })
    await createServer().connect(transport)
    return transport.handleRequest(request, { parsedBody })
  }

  return async (request, message) => {
    const session = request.headers.get('mcp-session-id')
    if (request.method === 'GET' && !session) return Response.json({ status: 'ok' })
    if (request.headers.get('authorization') !== `Bearer ${apiKey}`) return unauthorized(message)
    if (message && !admits(faults.postsPerMinute)) {
      const response = rpcError(429, -32029, 'rate_limited')
      response.headers.set('retry-after', String(faults.retryAfterSeconds))
      return response
    }
    if (message?.method === 'initialize') return startSession(request, message)
    if (!session) {
      return message
        ? rpcError(400, -32003, 'session_not_initialized')
        : rpcError(400, -32004, 'missing_session_id')
    }
    const transport = sessions.get(session)
    if (!transport) return rpcError(404, -32001, 'session_not_found')
    if (message?.method === 'tools/call' && bites(faults, 'nextSessionsExpired')) {
      sessions.delete(session)
      return rpcError(404, -32002, 'session_expired')
    }
    if (message) return transport.handleRequest(request, { parsedBody: message })
    if (request.method !== 'DELETE') return new Response(null, { status: 405 })
    sessions.delete(session)
    return new Response(null, { status: 204 })
  }
}

function unauthorized(message: Parameters<McpEndpoint>[1]): Response {
  if (message?.method !== 'initialize') {
    const body = { error: 'invalid_token', error_description: 'Missing or invalid API key' }
    return Response.json(body, { status: 401, headers: { 'www-authenticate': 'Bearer' } })
  }
  const authentication = { required: true }
  const result = { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: SERVER_INFO, authentication }
  return Response.json({ jsonrpc: '2.0', id: message.id, result })
}

function rpcError(status: number, code: number, reason: string): Response {
  return Response.json(
    { jsonrpc: '2.0', id: null, error: { code, message: reason, data: { reason } } },
    { status },
  )
}
