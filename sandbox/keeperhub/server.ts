import { randomBytes } from 'node:crypto'
import { once, setMaxListeners } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Address, Hex } from 'viem'
import { SPONSOR_DELEGATE, SPONSOR_STATION } from '../../orchestrator/accounts/index.ts'
import { InputError, messageOf } from '../../orchestrator/model/index.ts'
import { createEndpoint, messageSchema } from './endpoint.ts'
import { bites, type Faults, noFaults } from './faults.ts'
import { createSender } from './sender.ts'
import { createTools } from './tools.ts'

const MAX_REQUEST_BYTES = 1_000_000

/** A tool call as it arrived, whether or not it was then carried out. */
export type ToolCall = { tool: string; args: Record<string, unknown>; isWrite: boolean }

/** A running stand-in for KeeperHub. */
export type KeeperHubStandIn = {
  url: string
  apiKey: string
  wallet: Address
  station: Address
  delegate: Address
  faults: Faults
  calls: ToolCall[]
  close(): Promise<void>
}

/** `rpcUrl` must be an anvil's. The API key defaults to a random one, and the port to any free one. */
export type KeeperHubStandInOptions = { rpcUrl: string; walletKey: Hex; apiKey?: string; port?: number }

/** Serves KeeperHub's direct-execution tools over MCP on loopback, and sends real transactions for them. */
export async function startKeeperHub(options: KeeperHubStandInOptions): Promise<KeeperHubStandIn> {
  const { apiKey = `kh_${randomBytes(16).toString('hex')}`, port = 0 } = options
  const faults = noFaults()
  const calls: ToolCall[] = []
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)
  const sender = await createSender(options.rpcUrl, options.walletKey)
  const endpoint = createEndpoint(apiKey, faults, createTools(sender, faults, closing.signal))

  /** The network between a client and the service. No response means a cut connection. */
  async function carryWrite(deliver: () => Promise<Response>): Promise<Response | undefined> {
    if (bites(faults, 'nextRequestsDropped')) return undefined
    let response = await deliver()
    if (faults.duplicateReplies && response.ok) {
      const copy = await deliver()
      if (copy.ok) response = Response.json([await response.json(), await copy.json()])
    }
    await sleep(faults.replyDelayMs, undefined, { signal: closing.signal })
    if (bites(faults, 'nextRepliesDropped')) return undefined
    if (!bites(faults, 'nextGatewayErrors')) return response
    return new Response(`<h1>Bad Gateway</h1><p>Authorization: Bearer ${apiKey}</p>`, { status: 502 })
  }

  async function answer(incoming: IncomingMessage): Promise<Response | undefined> {
    if (incoming.url !== '/mcp') return new Response(null, { status: 404 })
    const { method } = incoming
    if (method === 'POST' && !(Number(incoming.headers['content-length']) <= MAX_REQUEST_BYTES)) {
      return new Response(null, { status: 413 })
    }
    const message = method === 'POST' ? messageSchema.parse(await json(incoming)) : undefined
    const headers = incoming.headers as Record<string, string>
    const deliver = () => endpoint(new Request('http://127.0.0.1/mcp', { method, headers }), message)
    if (message?.method !== 'tools/call') return deliver()
    const { name: tool = '', arguments: args = {} } = message.params ?? {}
    const isWrite = tool.startsWith('execute_') && args.simulate !== true
    calls.push({ tool, args, isWrite })
    return isWrite ? carryWrite(deliver) : deliver()
  }

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const response = await answer(incoming).catch((error: unknown) =>
      Response.json({ error: messageOf(error) }, { status: closing.signal.aborted ? 503 : 400 }),
    )
    if (!response) outgoing.destroy()
    else outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text())
  }

  const server = createServer((incoming, outgoing) => void serve(incoming, outgoing))
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new InputError(
      'port',
      `the KeeperHub stand-in cannot listen: ${messageOf(error)}`,
      'Choose another.',
    )
  })
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    apiKey,
    wallet: sender.wallet,
    station: SPONSOR_STATION,
    delegate: SPONSOR_DELEGATE,
    faults,
    calls,
    async close() {
      closing.abort()
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await closed
    },
  }
}
