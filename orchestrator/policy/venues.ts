import type { Address } from 'viem'
import type { Right, Venue } from '../model/index.ts'
import type { Rule } from './rules.ts'

/** Where a policy's rules let the wallet hold positions. */
export type Places = {
  /** The pools and markets that rules name in full. */
  venues: Venue[]
  /** The contracts that rules list for a protocol's functions. Only these are believed about what the wallet owns. */
  hosts: ReadonlySet<Address>
  /** Those of them that keep positions as NFTs. */
  managers: Address[]
}

/** Finds the places that some rules name. */
export function placesOf(rules: readonly Rule[]): Places {
  const targetsOf = (some: readonly Rule[]): Address[] => [
    ...new Set(some.flatMap(({ targets = [] }) => [...targets])),
  ]
  const lending = rules.filter(({ known }) => known?.venues)
  const venues = lending.flatMap(({ known, targets = [], conditions }) => {
    const valuesAt = (...place: number[]): unknown[] => {
      const isHere = conditions.filter(
        ({ steps }) => steps.map((step) => 'member' in step && step.member).join() === place.join(),
      )
      return [...(isHere.find(({ oneOf }) => oneOf)?.oneOf ?? [])]
    }
    return [...targets].flatMap((target) => known?.venues?.(target, valuesAt) ?? [])
  })
  const managers = targetsOf(rules.filter(({ known }) => known?.role === 'liquidity'))
  return { venues: distinct(venues), hosts: new Set([...targetsOf(lending), ...managers]), managers }
}

/** Each venue once. The first to have a key stands. */
export function distinct(venues: readonly Venue[]): Venue[] {
  return venues.filter(({ key }, index) => venues.findIndex((venue) => venue.key === key) === index)
}

/** The contracts that some rules show to give rights. */
export function rightsIn(rules: readonly Rule[]): [Address, Right][] {
  return rules.flatMap(({ known, targets = [] }) =>
    known?.right ? [...targets].map((target): [Address, Right] => [target, known.right as Right]) : [],
  )
}
