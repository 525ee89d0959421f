import {
  type AgentRun,
  actionRequest,
  type Gate,
  lookUp,
  type Request,
  runAgent,
  send,
} from '../gate/index.ts'
import type { Action, Decision } from '../model/index.ts'
import { readStatus, type Status } from '../owner/index.ts'
import { openWorkspace, type Workspace, type WorkspaceOptions } from './workspace.ts'

/** Where `pay_url` says what a payment is for. The library does not export it. */
export const PURCHASE: unique symbol = Symbol('purchase')

/** How an action is sent. */
export type SendOptions = {
  /** If a transfer is above the balance, try again with what is there, up to 3 attempts in all. */
  adapt?: boolean
  /** Stops the wait. What was already signed goes on, and the same action again gives its outcome. */
  signal?: AbortSignal
  /** What errors call the action, such as its file's name. */
  source?: string
  /** `hash` stands for the HTTP request, which is what a retry repeats. `wantedIntentHash` is this try's own. */
  [PURCHASE]?: Required<Pick<Request, 'url' | 'hash' | 'wantedIntentHash'>>
}

/** Where the servers and the viem transport find the gate. The library does not export it. */
export const GATE: unique symbol = Symbol('gate')

/** A wallet's gate. A refusal is returned as a decision; only bad input is thrown, as an `InputError`. */
export type Interlock = {
  /** A dry run: stages 0 to 4. Nothing is reserved or signed. */
  check(action: Action, options?: Pick<SendOptions, 'source'>): Promise<Decision>
  /** The whole gate. With `adapt`, the decision also lists its `attempts`. */
  send(action: Action, options?: SendOptions): Promise<Decision & Partial<Pick<AgentRun, 'attempts'>>>
  /** A decision as it now stands. */
  decision(id: string): Promise<Decision>
  /** The freeze, the policy in force, budgets and allowances. */
  status(): Promise<Status>
  /** Waits for calls in progress, then releases the store and the connections. */
  close(): Promise<void>
  /** The named agent that it acts as, if any. */
  readonly agent?: string
  readonly [GATE]: Gate
}

/** The library's face of an open workspace, for a named agent or for a caller that may use every rule. */
export function interlockOf({ gate, close }: Workspace, agent?: string): Interlock {
  const running = new Set<Promise<unknown>>()
  function track<T>(work: () => Promise<T>): Promise<T> {
    const call = (async () => work())().finally(() => running.delete(call))
    running.add(call)
    return call
  }
  return {
    [GATE]: gate,
    agent,
    check: (action, { source = 'action' } = {}) =>
      track(() => send(gate, actionRequest(gate, action, source, agent), { dryRun: true })),
    send: (action, { adapt, signal, source = 'action', [PURCHASE]: purchase } = {}) =>
      track(() =>
        (adapt ? runAgent : send)(
          gate,
          { ...actionRequest(gate, action, source, agent), ...purchase },
          { signal },
        ),
      ),
    decision: (id) => track(() => lookUp(gate, id, { agent })),
    status: () => track(() => readStatus(gate, { agent })),
    async close() {
      await Promise.allSettled(running)
      await close()
    },
  }
}

/**
 * Opens a workspace's gate. With `agent`, it acts as that one of the policy's `agents`.
 *
 * @example
 * const interlock = await createInterlock({ dir: '.' })
 * const decision = await interlock.send({ to: 'treasury', value: '0.001 ETH' })
 * await interlock.close()
 */
export async function createInterlock(
  options: WorkspaceOptions & { agent?: string } = {},
): Promise<Interlock> {
  return interlockOf(await openWorkspace(options), options.agent)
}
