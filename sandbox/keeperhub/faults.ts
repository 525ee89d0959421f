import type { Address } from 'viem'
import { DEFAULT_DAILY_CAP_WEI } from '../../orchestrator/accounts/index.ts'

/** The stand-in's switches. Change them at any time. A `next…` count goes down by one each time it bites. */
export type Faults = {
  /** `old` is the service up to August 2026: fewer fields, replayed failures, `failed` for a slow receipt. */
  replies: 'new' | 'old'
  /** How writes reach the chain. */
  route: 'sponsored' | 'direct' | 'safe'
  /** After a sponsored send, mines this many blocks and sends the same call directly. Records only the copy. */
  sendTwiceAfterBlocks: number | undefined
  /** Reports a transaction that was sent as `failed`. */
  reportFailed: 'with-hash' | 'without-hash' | undefined
  /** Sends nothing, and reports `completed` with this hash. */
  completeWithHash: `0x${string}` | undefined
  /** Sends nothing, and reports `failed` with this text. */
  failUnsent: string | undefined
  /** Reports `unconfirmed`, whatever the chain says. */
  unconfirmed: boolean
  /** How long a write waits for its receipt. */
  receiptWaitMs: number
  /** How long a write blocks before it sends. */
  writeDelayMs: number
  /** Simulations answer 503 with `wouldRevert: false`. */
  simulatorDown: boolean
  /** Executes a request that asked for a simulation. */
  ignoreSimulate: boolean
  /** The key may simulate and poll, but not write. */
  readOnlyKey: boolean
  monthlyQuotaSpent: boolean
  dailyCapWei: bigint
  /** Tokens held to the stablecoin limit, at one dollar each. */
  stablecoins: Address[]
  /** The limit per key, which arrives as a tool error. */
  toolCallsPerMinute: number
  /** The limit per organisation, which arrives as HTTP 429. */
  postsPerMinute: number
  executionsInFlight: number
  /** The `Retry-After` of every rate limit. */
  retryAfterSeconds: number
  /** Requests whose session turns out to have expired. */
  nextSessionsExpired: number
  /** Writes that are cut off before they are read. */
  nextRequestsDropped: number
  /** Writes that are carried out, then cut off before the reply. */
  nextRepliesDropped: number
  /** Writes that are carried out, then answered by a gateway's 502 page that repeats the request's key. */
  nextGatewayErrors: number
  /** How long the reply to a write is held back. */
  replyDelayMs: number
  /** Each write is delivered twice, and both answers come back. */
  duplicateReplies: boolean
}

/** The service on a good day, with its published limits. `Object.assign(faults, noFaults())` resets. */
export function noFaults(): Faults {
  return {
    replies: 'new',
    route: 'sponsored',
    sendTwiceAfterBlocks: undefined,
    reportFailed: undefined,
    completeWithHash: undefined,
    failUnsent: undefined,
    unconfirmed: false,
    receiptWaitMs: 30_000,
    writeDelayMs: 0,
    simulatorDown: false,
    ignoreSimulate: false,
    readOnlyKey: false,
    monthlyQuotaSpent: false,
    dailyCapWei: DEFAULT_DAILY_CAP_WEI,
    stablecoins: [],
    toolCallsPerMinute: 60,
    postsPerMinute: 120,
    executionsInFlight: 100,
    retryAfterSeconds: 1,
    nextSessionsExpired: 0,
    nextRequestsDropped: 0,
    nextRepliesDropped: 0,
    nextGatewayErrors: 0,
    replyDelayMs: 0,
    duplicateReplies: false,
  }
}

/** Whether a counted fault bites now. */
export function bites(faults: Faults, name: Extract<keyof Faults, `next${string}`>): boolean {
  if (faults[name] <= 0) return false
  faults[name]--
  return true
}

/** Admits a request if fewer than `limit` were admitted in the last minute. */
export function createRateLimit(): (limit: number) => boolean {
  let admitted: number[] = []
  return (limit) => {
    admitted = admitted.filter((time) => time > Date.now() - 60_000)
    if (admitted.length >= limit) return false
    admitted.push(Date.now())
    return true
  }
}
