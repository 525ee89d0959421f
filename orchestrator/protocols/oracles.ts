import type { Address } from 'viem'
import { selectorsOf } from './protocol.ts'

/** The getters of a Chainlink feed. */
export const FEED_GETTERS = selectorsOf({ latestRoundData: 'latestRoundData()', decimals: 'decimals()' })

/** Chainlink's feed of the sequencer's uptime, by chain. */
export const SEQUENCER_FEEDS: Readonly<Record<number, Address>> = {
  8453: '0xbcf85224fc0756b9fa45aa7892530b47e10b6433',
}

/** The OP stack's oracle for the fees that are charged besides gas. */
export const GAS_PRICE_ORACLE: Address = '0x420000000000000000000000000000000000000f'

/** The getters of `GAS_PRICE_ORACLE`. */
export const FEE_GETTERS = selectorsOf({
  l1FeeUpperBound: 'getL1FeeUpperBound(uint256)',
  operatorFee: 'getOperatorFee(uint256)',
})
