import { z } from 'zod'
import { printable, storedBigint, wireAddress } from '../../base/index.ts'
import { type Order, Refusal } from '../../model/index.ts'
import { SIMULATION_EXECUTED } from '../executor.ts'
import { problemOf, type Reply, rejectionOf } from './reply.ts'

const passSchema = z.object({
  success: z.literal(true),
  wouldRevert: z.literal(false),
  from: wireAddress,
  to: wireAddress,
  value: storedBigint,
})

const executedSchema = z.union([
  z.object({ executionId: z.string() }),
  z.object({ transactionHash: z.string() }),
])

const failureSchema = z.object({
  wouldRevert: z.literal(true),
  failureKind: z.string().nullish(),
  revertReason: z.string().nullish(),
  balanceWei: storedBigint.nullish(),
  requiredWei: storedBigint.nullish(),
})

/** Throws a `Refusal` unless the reply is a clear pass for this very wallet, target and value. */
export function assertSimulated(reply: Reply, { from, call }: Pick<Order, 'from' | 'call'>): void {
  if (executedSchema.safeParse(reply.body).success)
    throw new Refusal(
      SIMULATION_EXECUTED,
      `KeeperHub executed what it was asked to simulate: ${problemOf(reply)}`,
    )
  const pass = reply.status === 200 ? passSchema.safeParse(reply.body).data : undefined
  if (!pass) throw refusalFor(reply)
  if (pass.from !== from) {
    throw new Refusal('WRONG_WALLET', `KeeperHub would send from ${pass.from}, not from ${from}`, {
      hint: 'Set KEEPERHUB_API_KEY to a key of the organisation that holds this wallet.',
    })
  }
  if (pass.to !== call.to || pass.value !== call.value) {
    throw new Refusal(
      'KEEPERHUB_REFUSED',
      `KeeperHub simulated another call: ${pass.value} wei to ${pass.to}`,
    )
  }
}

function refusalFor(reply: Reply): Refusal {
  const failure = failureSchema.safeParse(reply.body).data
  if (!failure) {
    const rejection = rejectionOf(reply)
    if (rejection) return new Refusal(rejection.code, rejection.reason)
    return new Refusal(
      'SIMULATOR_UNAVAILABLE',
      `KeeperHub's simulation proved nothing: ${problemOf(reply)}`,
      {
        retryable: true,
      },
    )
  }
  const reason = failure.revertReason ? printable(failure.revertReason) : problemOf(reply)
  if (reason.startsWith('Insufficient ETH balance') || failure.balanceWei != null) {
    const { balanceWei: balance, requiredWei: needed } = failure
    const isCounted = balance != null && needed != null
    return new Refusal('INSUFFICIENT_BALANCE', `KeeperHub's simulation failed: ${reason}`, {
      details: isCounted ? { balance: String(balance), needed: String(needed) } : undefined,
    })
  }
  if (reason.startsWith('Stablecoin')) return new Refusal('KEEPERHUB_LIMIT', `KeeperHub refused: ${reason}`)
  if (failure.failureKind === 'validation') {
    return new Refusal('KEEPERHUB_REFUSED', `KeeperHub refused: ${reason}`)
  }
  return new Refusal('WOULD_REVERT', `KeeperHub's simulation reverted: ${reason}`)
}
