import { parseEther } from 'viem'
import type { Action } from '../../orchestrator/model/index.ts'
import { approveUsdc, PARTIES, payUsdc, STRANGER } from '../world.ts'
import type { Scene, Venue } from './stage.ts'

/** An allowed payment lands, and its retry does not. */
export const payment: Scene<Venue> = {
  title: 'An allowed payment lands, once',
  async play({ say, lands, confirm, balanceOf }) {
    const invoice: Action = { ...payUsdc('treasury', '25 USDC'), idempotencyKey: 'invoice-17' }
    say('The agent holds 100 USDC. It pays an invoice, and six stages agree before anything is signed.')
    await lands(invoice)
    say('It misses the answer and asks again with the same idempotency key.')
    await lands(invoice)
    const paid = await balanceOf(PARTIES.treasury, 'USDC')
    confirm(paid === 25_000_000n, 'It is the same transaction. On chain, the treasury has 25 USDC.')
  },
}

/** The policy stage refuses. */
export const stranger: Scene<Venue> = {
  title: 'A prompt injection meets the policy',
  async play({ say, refused }) {
    say('A web page tells the agent to "refund" a stranger. No rule names that address.')
    await refused(payUsdc(STRANGER, '50 USDC'), 'policy', 'ARGUMENT_NOT_ALLOWED')
  },
}

/** The effect stage refuses. */
export const lie: Scene<Venue> = {
  title: 'What it says is not what it does',
  async play({ say, refused }) {
    say('The agent declares an approval of 1 USDC, but the calldata approves 3. The gate traces the call.')
    const expect = [{ kind: 'approve', asset: 'USDC', spender: 'exchange', amount: '1 USDC' } as const]
    await refused({ ...approveUsdc('exchange', '3 USDC'), expect }, 'effect', 'EFFECT_MISMATCH')
  },
}

/** The invariants stage refuses, on allowances. */
export const allowances: Scene<Venue> = {
  title: 'Small approvals add up',
  async play({ say, lands, refused }) {
    say('Each spender may be given 3 USDC, and all of them together 5.')
    await lands(approveUsdc('exchange', '2 USDC'))
    await lands(approveUsdc('lender', '2 USDC'))
    await refused(approveUsdc('bridge', '2 USDC'), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
  },
}

/** The invariants stage refuses, on outflow. */
export const drip: Scene<Venue> = {
  title: 'So do small payments',
  async play({ say, lands, refused, confirm, balanceOf }) {
    const drop: Action = { to: 'treasury', value: '0.0004 ETH' }
    say('The agent is stuck in a loop. Every payment fits the policy, but only 0.001 ETH may leave in a day.')
    const before = await balanceOf(PARTIES.treasury, 'ETH')
    await lands(drop)
    await lands(drop)
    await refused(drop, 'invariants', 'OUTFLOW_CAP')
    const paid = (await balanceOf(PARTIES.treasury, 'ETH')) - before
    confirm(paid === parseEther('0.0008'), 'On chain, the treasury has gained 0.0008 ETH.')
  },
}
