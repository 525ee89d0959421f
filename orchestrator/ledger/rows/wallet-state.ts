import { z } from 'zod'
import { storedBigint, stringify, wireAddress, wireWord } from '../../base/index.ts'
import type { Db, Tx } from '../ledger.ts'
import { memoized } from '../sql/memoized.ts'
import { prepared } from '../sql/prepared.ts'
import type { Tables } from '../sql/tables.ts'

const stateRecord = z.object({
  /** What the owner affirms on chain, so that no other store can take this one's place. */
  storeId: wireWord,
  freeze: z
    .object({
      code: z.string(),
      reason: z.string(),
      /** Seconds since 1970. */
      at: z.number(),
      /** The epoch that it stops. Unset until the chain has been read after it was made. */
      epoch: z.int().optional(),
    })
    .optional(),
  /** The registries as last seen. None of the counts may ever be seen lower. */
  seen: z
    .object({
      freezeSwitch: wireAddress,
      epoch: z.int(),
      affirmedBlock: storedBigint,
      freezeCount: z.int(),
      digest: wireWord,
      policyVersion: z.int(),
      lowerings: z.int(),
      guardians: z.array(wireAddress),
    })
    .optional(),
  /** The ledger explains every nonce below this one. */
  nextNonce: z.int(),
  /** The block up to which `nextNonce` took the chain's word. Unset, it is the block of the last affirmation seen. */
  acceptedBlock: storedBigint.optional(),
  /** Nonces below it that a reorg left unused. Only the gate's own transactions may take them. */
  gaps: z.array(z.int()).optional(),
  /** The newest block in which a step has settled. */
  settledBlock: storedBigint,
})

/** What the store knows of its wallet as a whole. */
export type WalletState = z.output<typeof stateRecord>

// A decision reads it a dozen times.
const parse = memoized((text) => stateRecord.parse(JSON.parse(text)))

const select = prepared((sql, { scope }) =>
  sql.selectFrom('wallets').select('state').where('scope', '=', scope),
)
const upsert = prepared((sql, row: Tables['wallets']) =>
  sql
    .insertInto('wallets')
    .values(row)
    .onConflict((conflict) => conflict.column('scope').doUpdateSet({ state: row.state })),
)

/** The wallet's state, unless the store is new. */
export async function findWalletState(db: Db): Promise<WalletState | undefined> {
  const [row] = await select(db, {})
  return row && parse(row.state)
}

/** The state of a wallet whose store has been started. */
export async function readWalletState(db: Db): Promise<WalletState> {
  const state = await findWalletState(db)
  if (!state) throw new Error('it holds no record of this wallet')
  return state
}

/** Replaces the wallet's state. */
export async function saveWalletState(tx: Tx, value: WalletState): Promise<void> {
  await upsert(tx, { state: stringify(value) })
}

/** Writes the wallet's row as it is, to find out whether the store can be written. */
export async function proveWritable({ sql, scope }: Tx): Promise<void> {
  await sql
    .updateTable('wallets')
    .set((row) => ({ state: row.ref('state') }))
    .where('scope', '=', scope)
    .execute()
}
