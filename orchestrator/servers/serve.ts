import { printable, within } from '../base/index.ts'
import { type Gate, observe } from '../gate/index.ts'
import { InputError, messageOf, type Role } from '../model/index.ts'
import { findToken, listTokens } from '../owner/index.ts'
import type { Workspace } from '../workspace/index.ts'
import { parseToken } from './access.ts'
import { approverRoutes } from './approver-routes.ts'
import { consoleRoutes } from './console/routes.ts'
import { assertMethod, sendJson } from './exchange.ts'
import { type HttpOptions, type HttpServer, type Log, type Route, startHttpServer } from './http.ts'
import { mcpRoute } from './mcp/route.ts'
import { rpcRoute } from './rpc/route.ts'
import { assertServable, type Service, startService } from './service.ts'

/** How long a readiness check may take, and how long its result stands. Anyone may ask, so it is shared. */
const READY_MS = 2_000
/** What a drain allows beyond the longest wait for the chain. */
const DRAIN_GRACE_MS = 5_000

/** How workspaces are served. With `watch`, each has its watcher in this process. */
export type ServeOptions = Omit<HttpOptions, 'routes' | 'token'> & { watch?: boolean }

/** Each workspace's `INTERLOCK_TOKEN`. One that has named tokens needs none. */
async function tokensOf(workspaces: readonly Workspace[]): Promise<(string | undefined)[]> {
  const tokens: (string | undefined)[] = []
  for (const { dir, env, gate } of workspaces) {
    const where = workspaces.length > 1 ? `${printable(dir)}: INTERLOCK_TOKEN` : 'INTERLOCK_TOKEN'
    const needsNone = !env.INTERLOCK_TOKEN && (await listTokens(gate)).length > 0
    const token = needsNone ? undefined : parseToken(env.INTERLOCK_TOKEN, where)
    if (token && tokens.includes(token))
      throw new InputError(where, "is another workspace's token too", 'Give each its own, in its .env.')
    tokens.push(token)
  }
  return tokens
}

/** Two gates on one wallet would each take the other's transactions for a bypass. */
function assertOneForEachWallet(workspaces: readonly Workspace[]): void {
  for (const workspace of workspaces) {
    const { wallet, chainId } = workspace.config
    const first = workspaces.find(({ config }) => config.wallet === wallet && config.chainId === chainId)
    if (first && workspaces.indexOf(first) !== workspaces.lastIndexOf(workspace))
      throw new InputError(
        printable(workspace.dir),
        `is for the same wallet and chain as ${printable(first.dir)}`,
        'Serve one workspace for a wallet, and give each caller its rules under "agents" in policy.json.',
      )
  }
}

function walletRoutes(gate: Gate, { interlockFor, metrics }: Service): Route[] {
  const metricsRoute: Route = {
    path: '/metrics',
    async handle(request, response) {
      assertMethod(request, response, 'GET')
      const text = await metrics.render()
      response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(text)
    },
  }
  const find = (token: string) => findToken(gate, token)
  const openTo = (roles: Role[], ...routes: Route[]): Route[] =>
    routes.map((route) => ({ ...route, named: { roles, find } }))
  return [
    ...openTo(['agent'], rpcRoute(interlockFor), mcpRoute(interlockFor)),
    ...openTo(['approver'], ...approverRoutes(gate)),
    ...openTo(['viewer'], metricsRoute),
    ...openTo(['viewer', 'approver'], ...consoleRoutes(gate)),
  ]
}

/** Whether a gate's store and node answer. A frozen wallet is ready: it answers with refusals. */
async function isReady(gate: Gate, log: Log): Promise<boolean> {
  const check = observe(gate).then(() => undefined, messageOf)
  const problem = await within(READY_MS, check, () => 'the node or the store is slow')
  if (problem) log('warn', 'not ready', { chainId: gate.chainId, wallet: gate.wallet, problem })
  return !problem
}

function healthRoutes(gates: Gate[], log: Log): Route[] {
  let last = { at: 0, verdicts: Promise.resolve([false]) }
  return [
    {
      path: '/healthz',
      isPublic: true,
      handle: async (_, response) => sendJson(response, 200, { alive: true }),
    },
    {
      path: '/readyz',
      isPublic: true,
      async handle(_, response) {
        if (Date.now() - last.at > READY_MS)
          last = { at: Date.now(), verdicts: Promise.all(gates.map((gate) => isReady(gate, log))) }
        const ready = (await last.verdicts).every(Boolean)
        sendJson(response, ready ? 200 : 503, { ready })
      },
    },
  ]
}

/**
 * Serves workspaces on one port. They share every path, and a caller's token says which one it reaches.
 * They stay their opener's to close.
 */
export async function serve(workspaces: readonly Workspace[], options: ServeOptions): Promise<HttpServer> {
  const { watch, log = () => {} } = options
  const tokens = await tokensOf(workspaces)
  assertOneForEachWallet(workspaces)
  for (const workspace of workspaces) await assertServable(workspace)
  const gates = workspaces.map(({ gate }) => gate)
  const services = workspaces.map((workspace) => startService(workspace, { watch, log }))
  const stopServices = (): Promise<unknown> => Promise.all(services.map(({ stop }) => stop()))
  const routes = services.flatMap((service, index) =>
    walletRoutes(gates[index] as Gate, service).map((route) => ({ ...route, token: tokens[index] })),
  )
  const drainMs = Math.max(...gates.map(({ settings }) => settings.waitMs)) + DRAIN_GRACE_MS
  const server = await startHttpServer({
    ...options,
    routes: [...healthRoutes(gates, log), ...routes],
    limits: { drainMs, ...options.limits },
  }).catch(async (error) => {
    await stopServices()
    throw error
  })
  for (const { startAlerts } of services) startAlerts(server.url)
  return { url: server.url, close: async () => void (await server.close().finally(stopServices)) }
}
