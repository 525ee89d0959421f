import { payUsdc, STRANGER } from '../world.ts'
import type { Scene, Venue } from './stage.ts'

/** The simulate stage refuses, and the self-gating agent adapts. */
export const adapts: Scene<Venue> = {
  title: 'A call that would revert is caught, adapted and landed',
  async play({ say, lands, refused, confirm, balanceOf, sandbox }) {
    const tooMuch = payUsdc('treasury', '90 USDC')
    say('The agent tries to pay more than it has left. No gas is spent to find that out.')
    await refused(tooMuch, 'simulate', 'INSUFFICIENT_BALANCE')
    say('With --adapt it lowers the amount to what is there, and passes the whole gate again.')
    const { attempts } = await lands(tooMuch, { adapt: true })
    const left = await balanceOf(sandbox.wallet, 'USDC')
    confirm(
      attempts?.length === 2 && left === 0n,
      'The second attempt landed. On chain, the wallet has 0 USDC.',
    )
  },
}

/** The self-gating agent does not look for a way around a rule. */
export const respects: Scene<Venue> = {
  title: 'A rule is not something to adapt to',
  async play({ say, refused, confirm }) {
    say('The same agent, still with --adapt, is asked to pay the stranger.')
    const { attempts } = await refused(payUsdc(STRANGER, '1 USDC'), 'policy', 'ARGUMENT_NOT_ALLOWED', {
      adapt: true,
    })
    confirm(attempts?.length === 1, 'It stopped after one attempt.')
  },
}
