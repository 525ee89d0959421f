import { randomBytes } from 'node:crypto'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { Decision } from '../../../orchestrator/index.ts'
import { serve } from '../../../orchestrator/servers/index.ts'
import type { ServeOptions } from '../../../orchestrator/servers/serve.ts'
import type { TestChain } from '../../support/chain.ts'
import { closeWorkspaces, type SetUp, setUpWorkspace, type TestWorkspace } from '../../support/workspace.ts'

/** A JSON-RPC answer. */
export type RpcAnswer<Result> = { result: Result; error: { code: number; message: string; data: Decision } }

/** A workspace behind a server in this process. `rpcUrl` holds the token. */
export type Served = TestWorkspace & {
  url: string
  token: string
  rpcUrl: string
  rpc<Result = `0x${string}`>(method: string, ...params: unknown[]): Promise<RpcAnswer<Result>>
}

/** A tool's answer. Reading `json` throws unless its text is JSON. */
export type ToolAnswer = {
  isError: boolean
  text: string
  decision: Decision
  readonly json: Record<string, unknown>
}

/** The MCP SDK's client. */
export type Agent = {
  client: Client
  call(name: string, args?: object, options?: { signal?: AbortSignal }): Promise<ToolAnswer>
}

const opened: { close(): Promise<void> }[] = []

/** A fresh token. */
export const newToken = (): string => randomBytes(16).toString('hex')

/** Makes a request with a token: a POST if it has a body. */
export function ask(url: string, token: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  return fetch(url, {
    headers,
    signal,
    ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
  })
}

/** Sets up a wallet and serves it. Its background work stays out of the way unless `config.watch` is given. */
export async function setUpServed(
  chain: TestChain,
  setUp: SetUp,
  options?: Partial<ServeOptions>,
): Promise<Served> {
  const token = newToken()
  const w = await setUpWorkspace(chain, {
    ...setUp,
    config: { watch: { pollSeconds: 3_600 }, ...setUp.config },
    env: { INTERLOCK_TOKEN: token, ...setUp.env },
  })
  const server = await serve([w.workspace], { port: 0, ...options })
  opened.push(server)
  const { url } = server
  return {
    ...w,
    url,
    token,
    rpcUrl: `${url.replace('//', `//agent:${token}@`)}/rpc`,
    rpc: async (method, ...params) =>
      (await ask(`${url}/rpc`, token, { jsonrpc: '2.0', id: 1, method, params })).json() as never,
  }
}

/** The client's side of `/mcp`. */
export function httpTransport({ url, token }: Pick<Served, 'url' | 'token'>): Transport {
  const requestInit = { headers: { authorization: `Bearer ${token}` } }
  return new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit })
}

/** Connects an MCP client. */
export async function connectAgent(transport: Transport): Promise<Agent> {
  const client = new Client({ name: 'agent', version: '1' })
  await client.connect(transport)
  opened.push(client)
  return {
    client,
    async call(name, args = {}, options = {}) {
      const result = await client.callTool({ name, arguments: { ...args } }, undefined, options)
      const [{ text }] = result.content as [{ text: string }]
      const answer = { isError: result.isError === true, text, decision: result.structuredContent }
      return Object.defineProperty(answer as ToolAnswer, 'json', { get: () => JSON.parse(text) })
    },
  }
}

/** Closes every client, server and workspace made so far. */
export async function closeServed(): Promise<void> {
  for (const one of opened.splice(0).reverse()) await one.close()
  await closeWorkspaces()
}

/** Runs `work` with mining paused, and then mines what waits. */
export async function whilePaused<T>(chain: TestChain, work: () => Promise<T>): Promise<T> {
  await chain.client.setAutomine(false)
  try {
    return await work()
  } finally {
    await chain.client.mine({ blocks: 1 })
    await chain.client.setAutomine(true)
  }
}
