import { formatEther, getAddress } from 'viem'
import { type Call, messageOf } from '../../orchestrator/model/index.ts'
import type { Faults } from './faults.ts'
import type { Rest } from './rest.ts'
import type { Sender } from './sender.ts'
import { stablecoinExcess, type Write } from './writes.ts'

/** Dry-runs a write as a plain call from the wallet, whatever route it would really take. */
export async function simulate(sender: Sender, faults: Faults, write: Write): Promise<Rest> {
  const { client, wallet } = sender
  const { value } = write
  const head = { status: 'simulated', from: getAddress(wallet), to: getAddress(write.to), value }

  function failure(failureKind: string, error: string, figures: object = {}): Rest {
    const wouldRevert = failureKind !== 'unavailable'
    const newer = faults.replies === 'new' && { failureKind, ...figures }
    const revertReason = wouldRevert && { revertReason: error }
    return {
      status: wouldRevert ? 400 : 503,
      body: { success: false, ...head, wouldRevert, error, ...revertReason, ...newer },
    }
  }

  if (faults.simulatorDown) return failure('unavailable', 'Simulation unavailable: the node did not answer')
  let call: Call
  try {
    call = write.encode('simulate')
  } catch (error) {
    return failure('validation', `Invalid function arguments: ${messageOf(error)}`)
  }
  const excess = await stablecoinExcess(sender, call, faults.stablecoins)
  if (excess) return failure('validation', excess)
  const balance = await client.getBalance({ address: wallet })
  if (balance < value) {
    const message = `Insufficient ETH balance. Have: ${formatEther(balance)}, Need: ${formatEther(value)}.`
    const figures = { balanceWei: balance, requiredWei: value, shortfallWei: value - balance }
    return failure('validation', message, { code: 'insufficient_balance', ...figures, nativeSymbol: 'ETH' })
  }
  try {
    const { data = null } = await client.call({ account: wallet, ...call })
    const gasEstimate = await client.estimateGas({ account: wallet, ...call })
    return {
      status: 200,
      body: { success: true, ...head, gasEstimate, simulatedReturnValue: data, wouldRevert: false },
    }
  } catch (error) {
    return failure('revert', `Error(${messageOf(error)})`)
  }
}
