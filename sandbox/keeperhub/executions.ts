import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Hex, type TransactionReceipt, TransactionReceiptNotFoundError } from 'viem'
import { type Call, messageOf } from '../../orchestrator/model/index.ts'
import type { Faults } from './faults.ts'
import type { Outcome } from './idempotency.ts'
import { type Rest, RestError } from './rest.ts'
import type { Sender } from './sender.ts'
import { stablecoinExcess, type Write } from './writes.ts'

const RECEIPT_POLL_MS = 10

type Verdict = {
  status: 'completed' | 'failed' | 'unconfirmed'
  hash?: Hex
  error?: string
  receipt?: TransactionReceipt
  route?: Faults['route']
  /** The service is sure that nothing succeeded. */
  isDefinite?: boolean
}
type Execution = Verdict & { write: Write; createdAt: string }

/** The organisation's writes, and what the service believes of them. */
export type Executions = {
  /** Blocks until the write has an outcome. Throws if it would pass the daily cap. */
  run(write: Write): Promise<Outcome>
  status(executionId: string): Promise<Rest>
  inFlight(): number
  usedTodayWei(): bigint
}

/** `closing` cuts short every wait, and stops what has not been sent. */
export function createExecutions(sender: Sender, faults: Faults, closing: AbortSignal): Executions {
  const executions = new Map<string, Execution>()
  const usedByDay = new Map<string, bigint>()
  const today = (): string => new Date().toISOString().slice(0, 10)
  const usedTodayWei = (): bigint => usedByDay.get(today()) ?? 0n
  let running = 0

  async function confirm(hash: Hex, waitMs: number): Promise<Verdict> {
    for (const deadline = Date.now() + waitMs; !faults.unconfirmed; ) {
      const receipt = await sender.client.getTransactionReceipt({ hash }).catch((error) => {
        if (!(error instanceof TransactionReceiptNotFoundError)) throw error
      })
      if (receipt?.status === 'success') return { status: 'completed', hash, receipt }
      if (receipt)
        return { status: 'failed', hash, receipt, error: 'Transaction reverted: 0x', isDefinite: true }
      if (Date.now() >= deadline) break
      await sleep(RECEIPT_POLL_MS, undefined, { signal: closing })
    }
    const isCalledFailed = faults.replies === 'old' && !faults.unconfirmed
    return { status: isCalledFailed ? 'failed' : 'unconfirmed', hash, error: 'The receipt was not found' }
  }

  async function send(call: Call, route: Faults['route']): Promise<Verdict> {
    const hash = await sender.broadcast(call, route)
    if (route === 'sponsored' && faults.sendTwiceAfterBlocks !== undefined) {
      await confirm(hash, faults.receiptWaitMs)
      await sender.client.mine({ blocks: faults.sendTwiceAfterBlocks })
      return send(call, 'direct')
    }
    const verdict = { ...(await confirm(hash, faults.receiptWaitMs)), route }
    if (!faults.reportFailed) return verdict
    const shown = faults.reportFailed === 'with-hash' ? hash : undefined
    return {
      status: 'failed',
      hash: shown,
      route,
      error: 'Contract call failed: the receipt could not be read',
    }
  }

  async function execute(write: Write): Promise<Verdict> {
    const unsent = (error: string): Verdict => ({ status: 'failed', error, isDefinite: true })
    await sleep(faults.writeDelayMs, undefined, { signal: closing })
    if (faults.completeWithHash) return { status: 'completed', hash: faults.completeWithHash }
    if (faults.failUnsent) return unsent(faults.failUnsent)
    let call: Call
    try {
      call = write.encode('send')
    } catch (error) {
      return unsent(`Invalid function arguments: ${messageOf(error)}`)
    }
    const excess = await stablecoinExcess(sender, call, faults.stablecoins)
    if (excess) return unsent(excess)
    const route = faults.route === 'sponsored' && !write.canBeSponsored ? 'direct' : faults.route
    return send(call, route).catch((error: unknown) => unsent(`Contract call failed: ${messageOf(error)}`))
  }

  return {
    inFlight: () => running,
    usedTodayWei,
    async run(write) {
      if (write.value > 0n && usedTodayWei() + write.value > faults.dailyCapWei) {
        throw new RestError(403, `Daily spending cap exceeded: the limit is ${faults.dailyCapWei} wei`)
      }
      usedByDay.set(today(), usedTodayWei() + write.value)
      const createdAt = new Date().toISOString()
      running++
      const verdict = await execute(write).finally(() => running--)
      const executionId = randomBytes(11).toString('hex').slice(1)
      executions.set(executionId, { ...verdict, write, createdAt })
      const { status, error, hash } = verdict
      const hidesHash = write.type === 'transfer' ? status === 'failed' : faults.replies === 'old'
      const body = { executionId, status, error, transactionHash: hidesHash ? undefined : hash }
      return { body, freesKey: faults.replies === 'new' && verdict.isDefinite === true }
    },
    async status(executionId) {
      const execution = executions.get(executionId)
      if (!execution) throw new RestError(404, 'Execution not found')
      if (execution.status === 'unconfirmed' && execution.hash) {
        Object.assign(execution, { error: undefined }, await confirm(execution.hash, 0))
      }
      return { status: 200, body: { executionId, ...describe(execution, sender, faults) } }
    },
  }
}

function describe(execution: Execution, { chainId, wallet, safe }: Sender, faults: Faults): object {
  const { status, hash, receipt, route, write, createdAt } = execution
  const sponsored = route === 'sponsored'
  const isOld = faults.replies === 'old'
  const gasUsedWei = receipt && receipt.gasUsed * (isOld && sponsored ? 1n : receipt.effectiveGasPrice)
  const executedCall = { contractAddress: write.to, from: route === 'safe' ? safe : wallet, sponsored }
  return {
    status,
    type: write.type,
    network: String(chainId),
    transactionHash: hash ?? null,
    sponsored,
    retryCount: 0,
    ...(!isOld && { pollIntervalHint: status === 'unconfirmed' ? 2 : 0 }),
    receipts: hash
      ? [{ hash, chainId, verified: !!receipt, receiptStatus: receipt?.status ?? 'not_found' }]
      : [],
    gasUsedWei: gasUsedWei ?? null,
    error: execution.error ?? null,
    result:
      status === 'completed'
        ? { success: true, transactionHash: hash, ...(!isOld && { executedCall }) }
        : null,
    createdAt,
  }
}
