import { randomUUID } from 'node:crypto'
import type { Address } from 'viem'
import { type Json, printable, stringify, toJson } from '../../base/index.ts'
import type { Rpc } from '../../chain/index.ts'
import { InputError, messageOf, type Order, Refusal } from '../../model/index.ts'
import type { Executor, Journal, Progress } from '../executor.ts'
import { createKeeperHubClient } from './client.ts'
import { SPONSOR_STATION } from './constants.ts'
import { afterPoll, afterSend } from './memo.ts'
import { judge } from './outcome.ts'
import type { Reply } from './reply.ts'
import { fromRequest, parseRequest, toRequest } from './request.ts'
import type { Endpoint } from './session.ts'
import { assertSimulated } from './simulation.ts'
import { DEFAULT_TIMING, type Timing } from './timing.ts'
import { createTracker, remember, type Tracked } from './tracker.ts'

const STATUS_TOOL = 'get_direct_execution_status'
const MAX_LOGGED_CHARS = 8_000

/** Addresses are in lower case. `station` defaults to the live one. */
export type KeeperHubOptions = Endpoint & {
  rpc: Rpc
  wallet: Address
  chainId: number
  station?: Address
  timing?: Partial<Timing>
}

/** Sends through KeeperHub's direct execution, and believes only the chain. It connects on first use. */
export function createKeeperHubExecutor(options: KeeperHubOptions): Executor {
  const timing = { ...DEFAULT_TIMING, ...options.timing }
  const view = { rpc: options.rpc, station: options.station ?? SPONSOR_STATION }
  const client = createKeeperHubClient(options, timing)
  const tracker = createTracker(view)
  let isClosed = false

  function requestFor(order: Order) {
    if (order.from !== options.wallet || order.chainId !== options.chainId) {
      throw new Refusal(
        'WRONG_WALLET',
        `KeeperHub sends only from ${options.wallet} on chain ${options.chainId}`,
      )
    }
    return toRequest(order)
  }

  /** Records a request, then makes it. An error stands for an answer that was lost. */
  async function exchange(
    journal: Journal,
    request: { tool: string; args: Json },
    ask: () => Promise<Reply>,
  ): Promise<Reply | Error> {
    await journal.log('keeperhub.request', request)
    const answer = await ask().catch((error: Error) => error)
    if (isClosed) throw new Error('the KeeperHub executor was closed')
    return answer
  }

  async function poll(tracked: Tracked, journal: Journal): Promise<void> {
    const { executionId, isFinal } = tracked.memo
    if (!executionId || isFinal || Date.now() < tracked.polledAt + timing.pollMs / 2 || !client.hasRoom())
      return
    tracked.polledAt = Date.now()
    const args = { execution_id: executionId }
    const answer = await client.call(STATUS_TOOL, args).catch((error: Error) => error)
    const memo = answer instanceof Error ? tracked.memo : afterPoll(tracked.memo, answer)
    // Replies hold timestamps, so they are compared by what they mean.
    const gist = stringify([answer instanceof Error ? answer.message : answer.status, memo.report])
    if (gist !== tracked.lastLogged) await journal.log('keeperhub.status', { args, ...toEntry(answer) })
    tracked.lastLogged = gist
    await remember(tracked, memo, journal)
  }

  async function look(tracked: Tracked, journal: Journal): Promise<Progress> {
    await poll(tracked, journal)
    return judge({ view, timing, journal, tracked, twins: () => tracker.twinsOf(tracked) })
  }

  async function write(tracked: Tracked, journal: Journal): Promise<void> {
    const { tool, args: body } = parseRequest(tracked.attempt.payload)
    const args = { ...body, idempotency_key: tracked.attempt.id }
    // A failure to connect sends nothing, so it comes before the memo says that something may have gone.
    await client.connect()
    const sends = tracked.memo.sends + 1
    await remember(tracked, { ...tracked.memo, sends, sentAt: Date.now(), rejection: undefined }, journal)
    const answer = await exchange(journal, { tool, args }, () => client.call(tool, args, timing.writeMs))
    // The quiet runs from the end of a send: a transaction signed just before may not be in a block yet.
    tracked.answeredAt = Date.now()
    if (!(answer instanceof Error))
      await remember(tracked, afterSend(tracked.memo, answer, Date.now()), journal)
    await journal.log('keeperhub.reply', { tool, ...toEntry(answer) })
  }

  return {
    name: 'keeperhub',
    // A write can block for minutes after its transaction has landed, and no nonce shows that a reorg undid one.
    pace: { pollMs: timing.pollMs, resendMs: 0, firstSendMs: 3_000, reorgCheckMs: 0 },

    async simulate(order, journal) {
      const { tool, args: body } = requestFor(order)
      const args = { ...body, simulate: true }
      const answer = await exchange(journal, { tool, args }, () => client.read(tool, args))
      await journal.log('keeperhub.reply', { tool, ...toEntry(answer) })
      if (answer instanceof InputError)
        throw new Refusal('KEEPERHUB_KEY', answer.message, { hint: answer.hint })
      if (answer instanceof Error)
        throw new Refusal('SIMULATOR_UNAVAILABLE', answer.message, { retryable: true })
      assertSimulated(answer, order)
    },

    async prepare(order) {
      return { id: `interlock-${randomUUID()}`, payload: stringify(requestFor(order)), createdAt: Date.now() }
    },

    async unwrap(attempt) {
      return { ...fromRequest(parseRequest(attempt.payload)), from: options.wallet }
    },

    async send(order, attempt, journal) {
      const tracked = tracker.track(order, attempt)
      const { revision } = tracked.memo
      // Whatever the caller last heard, the key goes out only if that is safe now.
      const before = await look(tracked, journal)
      if (before.state !== 'pending' || !before.resend) return before
      if (tracked.isSending || tracked.memo.revision !== revision) return { ...before, resend: false }
      tracked.isSending = true
      try {
        await write(tracked, journal)
      } finally {
        tracked.isSending = false
      }
      return look(tracked, journal)
    },

    async status(order, [attempt, ...others], journal) {
      if (!attempt || others.length > 0) throw new Error('a KeeperHub step has exactly one attempt')
      return look(tracker.track(order, attempt), journal)
    },

    async close() {
      isClosed = true
      await client.close()
    },
  }
}

function toEntry(answer: Reply | Error): Record<string, Json> {
  if (answer instanceof Error) return { error: messageOf(answer) }
  const text = stringify(answer.body)
  const body = text.length > MAX_LOGGED_CHARS ? printable(text, MAX_LOGGED_CHARS) : toJson(answer.body)
  return { status: answer.status, body }
}
