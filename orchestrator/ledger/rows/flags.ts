import type { Address } from 'viem'
import { z } from 'zod'
import type { Db, Tx } from '../ledger.ts'
import { defineNote } from './notes.ts'

const flagsRecord = z.record(z.string(), z.object({ reason: z.string(), at: z.number() }))
const flagsNote = defineNote('flagged-spenders', flagsRecord)

/** The spenders that get no new allowance until the owner clears them, by address. `at` is in seconds. */
export async function readFlags(db: Db): Promise<z.output<typeof flagsRecord>> {
  return (await flagsNote.read(db)) ?? {}
}

/** Flags a spender. An earlier flag keeps its reason. */
export async function flagSpender(tx: Tx, spender: Address, reason: string): Promise<void> {
  await flagsNote.save(tx, {
    [spender]: { reason, at: Math.floor(Date.now() / 1000) },
    ...(await readFlags(tx)),
  })
}

/** Clears a spender's flag. */
export async function clearSpenderFlag(tx: Tx, spender: Address): Promise<void> {
  const { [spender]: _, ...others } = await readFlags(tx)
  await flagsNote.save(tx, others)
}
