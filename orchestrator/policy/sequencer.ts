import type { Address } from 'viem'
import { z } from 'zod'
import { durationField, type Names, nameField, resolveAddress } from '../model/index.ts'

/** Time for prices to catch up after an outage, in seconds. */
export const DEFAULT_GRACE_PERIOD = 3600

/** How a policy names Chainlink's feed of a rollup's uptime. */
export const sequencerSchema = z.strictObject({
  address: nameField,
  gracePeriod: durationField.optional().describe('1h unless given.'),
})

/** A feed of the sequencer's uptime, and the seconds that prices get to catch up after an outage. */
export type Sequencer = { address: Address; gracePeriod: number }

/** Resolves a feed as it was written. */
export function resolveSequencer(
  names: Names,
  { address, gracePeriod }: z.output<typeof sequencerSchema>,
  where: string,
): Sequencer {
  return {
    address: resolveAddress(names, address, `${where}.address`),
    gracePeriod: gracePeriod?.seconds ?? DEFAULT_GRACE_PERIOD,
  }
}
