import type { Address, Hex } from 'viem'
import type { Asset } from './intent/assets.ts'
import type { Call } from './intent/call.ts'
import type { Names } from './intent/names.ts'

/** A getter's contract, its selector, and its arguments of one word each. */
export type Getter = [target: Address, selector: Hex, ...args: (Address | bigint)[]]

/** One word of the answer to one of a venue's getters; nothing if that getter failed. */
export type Words = (getter: number, word?: number) => bigint | undefined

/** A token's rate, if it has a price. */
export type RateOf = (token: Address) => bigint | undefined

/** Something that the wallet owns or owes and that no token's balance shows, as an amount of a token. */
export type Position = {
  kind: 'supply' | 'collateral' | 'debt' | 'liquidity'
  token: Address
  amount: bigint
}

/** What the wallet has at a venue in one state. */
export type Holdings = {
  positions: Position[]
  /** `UNLIMITED` with no debt. Unset if the venue does not lend, or its oracle does not answer. */
  health?: bigint
  /** The lender's own figure in dollars, for debts that tokens show. */
  debtUsd?: bigint
  /** Why the step into this state may not be taken, if it may not. */
  fault?: string
  /** Why a call to the venue, from or into this state, is refused whatever its trace shows. */
  objection?(call: Call): string | undefined
  /** What a call that leads to this state loses beyond its trace, if the price moves as far as it allows. */
  slippage?(call: Call): bigint
  /** The position's own token, once the position is empty. It then leaves for nothing. */
  spent?: Asset
  /** The positions in units that interest does not change, in the order of `positions`. */
  shares?: bigint[]
}

/** A pool, market or position at which the wallet may own or owe something. */
export type Venue = {
  key: string
  at: Address
  describe(names: Names): string
  getters(wallet: Address): Getter[]
  /** Reads successive states together. Gives nothing for one whose getters do not answer. */
  read(states: readonly Words[], names: Names, rateOf: RateOf): (Holdings | undefined)[]
  /** For a lender, the topics of the event in which it liquidates the wallet. */
  liquidation?(wallet: Address): (Hex | null)[]
  /** For positions that are no tokens, the events in which someone withdraws or borrows for the wallet. */
  takings?: {
    topics(wallet: Address): (Hex | Hex[])[]
    read(log: { topics: readonly Hex[]; data: Hex }): { caller: Address; token: Address; amount: bigint }
  }
}
