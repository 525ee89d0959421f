import { isLoopback, repeatEvery } from '../base/index.ts'
import { isDevNode } from '../chain/index.ts'
import { catchUp } from '../gate/index.ts'
import { markLost } from '../ledger/index.ts'
import { InputError, messageOf } from '../model/index.ts'
import { createWatcher, runAlerts } from '../monitor/index.ts'
import {
  alertSettings,
  GATE,
  type Interlock,
  interlockOf,
  nodeUrls,
  type Workspace,
  watcherOptions,
} from '../workspace/index.ts'
import type { Log } from './http.ts'
import { createMetrics, type Metrics } from './metrics.ts'

/** How often open and approved actions are moved on, unless `watch.pollSeconds` says. */
const UPKEEP_SECONDS = 5

/** A workspace at work for its callers. `stop` ends its background work, and waits for calls in progress. */
export type Service = {
  interlockFor(agent?: string): Interlock
  metrics: Metrics
  /** Starts the alerts. Their links lead to `servedAt`, unless the operator has said where the console is. */
  startAlerts(servedAt?: string): void
  stop(): Promise<void>
}

/** A process that an agent talks to must not be able to loosen its own rules. */
async function assertOwnerOutOfReach({ keys, gate, config, env }: Workspace): Promise<void> {
  if (!keys.has('owner')) return
  const isHere = nodeUrls(config, env).every((url) => isLoopback(new URL(url)))
  if (isHere && (await isDevNode(gate.rpc))) return
  throw new InputError(
    env.INTERLOCK_OWNER_KEY ? 'INTERLOCK_OWNER_KEY' : 'INTERLOCK_OWNER_KEYSTORE',
    'is within reach of a process that serves an agent',
    "Remove it from the environment and from .env. Only the owner's own commands need it.",
  )
}

/** What must go on even with no watcher: settling, and sending what was approved. A problem is logged once. */
function keepUp({ gate, config }: Workspace, signal: AbortSignal, log: Log): Promise<void> {
  let last: string | undefined
  return repeatEvery(config.watch?.pollSeconds ?? UPKEEP_SECONDS, signal, async () => {
    const problem = await catchUp(gate, 'due').then(() => undefined, messageOf)
    if (problem && problem !== last) log('warn', 'upkeep', { problem })
    last = problem
  })
}

/** Throws an `InputError` if a workspace must not, or cannot, serve an agent. */
export async function assertServable(workspace: Workspace): Promise<void> {
  await assertOwnerOutOfReach(workspace)
  alertSettings(workspace)
  await workspace.gate.account.executor.unlock?.()
}

/** Starts a workspace's background work. The caller still has to close the workspace. */
export function startService(workspace: Workspace, options: { watch?: boolean; log: Log }): Service {
  const { gate } = workspace
  const log: Log = (level, message, fields) =>
    options.log(level, message, { chainId: gate.chainId, wallet: gate.wallet, ...fields })
  const stopping = new AbortController()
  const alerts = alertSettings(workspace)
  const background = options.watch
    ? createWatcher(gate, {
        ...watcherOptions(workspace),
        onEvent: ({ level, event, message }) =>
          log(level === 'alert' ? 'warn' : 'info', 'watch', { event, text: message }),
      }).run(stopping.signal)
    : keepUp(workspace, stopping.signal, log)

  const metrics = createMetrics(gate, alerts.destinations)
  const faces = new Map<string | undefined, Interlock>()
  function interlockFor(agent?: string): Interlock {
    const face =
      faces.get(agent) ?? observed(interlockOf({ ...workspace, close: async () => {} }, agent), metrics, log)
    faces.set(agent, face)
    return face
  }
  let alerting: Promise<void> | undefined
  function startAlerts(servedAt?: string): void {
    alerting = runAlerts(
      gate,
      {
        ...alerts,
        // An address that stands for every interface is none that a browser can open.
        consoleUrl: alerts.consoleUrl ?? servedAt?.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//127.0.0.1:'),
        serves: servedAt !== undefined,
        // The log of `mcp` goes to one agent's host, which must not hear of another's actions.
        onAlert: servedAt
          ? ({ title, lines, link }) => log('warn', 'alert', { title, lines, link })
          : undefined,
        onProblem: (problem) => log('warn', 'upkeep', { problem }),
      },
      stopping.signal,
    )
  }
  async function stop(): Promise<void> {
    stopping.abort()
    await Promise.all([background, alerting, ...[...faces.values()].map((face) => face.close())])
  }
  return { interlockFor, metrics, startAlerts, stop }
}

/** Counts and logs each send. */
function observed(plain: Interlock, metrics: Metrics, log: Log): Interlock {
  const { ledger } = plain[GATE]
  return {
    ...plain,
    async send(action, sendOptions) {
      const startedAt = performance.now()
      const decision = await plain.send(action, sendOptions)
      // A caller may still leave before the answer is written. Then its retry must get this decision, not a second payment.
      const signal = action.idempotencyKey ? undefined : sendOptions?.signal
      if (signal?.aborted) await markLost(ledger, decision)
      else signal?.addEventListener('abort', () => void markLost(ledger, decision))
      const ms = Math.round(performance.now() - startedAt)
      const { id, agent, status, stage, code, summary } = decision
      metrics.count(decision, ms / 1000)
      log('info', 'decision', { id, agent, status, stage, code, summary, ms })
      return decision
    },
  }
}
