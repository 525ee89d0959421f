import type { Address } from 'viem'
import type { Venue, Words } from '../model/index.ts'
import { readAll } from './bulk-read.ts'
import { type StateView, wordOf, wordQuery } from './reader.ts'

/** The longest answer of a venue's getter: a position of Uniswap v3. */
const MAX_BYTES = 384

/** Asks every venue's getters in every state, in one round trip. Gives each venue's answers, state by state. */
export async function readVenues(
  views: readonly StateView[],
  venues: readonly Venue[],
  wallet: Address,
): Promise<Words[][]> {
  const asked = venues.map((venue) => venue.getters(wallet).map((getter) => wordQuery(...getter)))
  const states = await Promise.all(views.map((view) => readAll(view, asked.flat(), MAX_BYTES)))
  return asked.map((queries) =>
    states.map((answers): Words => {
      const own = answers.splice(0, queries.length)
      return (getter, word) => wordOf(own[getter], word)
    }),
  )
}
