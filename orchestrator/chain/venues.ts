import type { Address } from 'viem'
import type { Venue, Words } from '../model/index.ts'
import { readAll } from './bulk-read.ts'
import { type Answer, type Query, type StateView, wordOf, wordQuery } from './reader.ts'

/** The longest answer of a venue's getter: a position of Uniswap v3. */
const MAX_BYTES = 384

/** The getters of some venues, one venue after another. */
export function venueQueries(venues: readonly Venue[], wallet: Address): Query[] {
  return venues
    .flatMap((venue) => venue.getters(wallet))
    .map((getter) => ({ ...wordQuery(...getter), isTotal: true }))
}

/** Shares the answers to `venueQueries` out among the venues. */
export function venueWords(venues: readonly Venue[], wallet: Address, answers: readonly Answer[]): Words[] {
  const left = [...answers]
  return venues.map((venue) => {
    const own = left.splice(0, venue.getters(wallet).length)
    return (getter, word) => wordOf(own[getter], word)
  })
}

/** Asks every venue's getters in every state, in one round trip. Gives each venue's answers, state by state. */
export async function readVenues(
  views: readonly StateView[],
  venues: readonly Venue[],
  wallet: Address,
): Promise<Words[][]> {
  const queries = venueQueries(venues, wallet)
  const states = await Promise.all(
    views.map(async (view) => venueWords(venues, wallet, await readAll(view, queries, MAX_BYTES))),
  )
  return venues.map((_, index) => states.map((words) => words[index] as Words))
}
