import { stringify } from '../../base/index.ts'
import type { Snapshot } from '../../chain/index.ts'
import {
  countUnnumberedSteps,
  type Db,
  findSeq,
  findWalletState,
  nonceUses,
  readWalletState,
  staleSnapshot,
  type WalletState,
  wasMoved,
  wasRestored,
} from '../../ledger/index.ts'
import { Frozen, foreignCode, InputError, NotYet } from '../../model/index.ts'
import { freezeWallet } from './freeze.ts'
import type { Gate } from './gate.ts'
import { observe, type Standing } from './observe.ts'

const UNFREEZE = 'Once it is safe, the owner runs `interlock unfreeze`.'
const RESTORE =
  'Run `interlock store restore FILE` with the newest backup. Only if there is none, the owner runs `interlock unfreeze --new-store`, which forgets what was spent.'
const WRONG_STORE = `If INTERLOCK_DATABASE_URL is newly set, run \`interlock store move\`; if it was dropped or changed, put it back. Is the store lost? ${RESTORE}`

const HINTS: Record<string, string> = {
  DELEGATION_CHANGED: `${UNFREEZE} \`--delegate ADDRESS\` accepts a delegate.`,
  NONCE_UNEXPLAINED: `If this store is an old copy, restore the newest. If not, \`interlock reconcile\` shows what was done. ${UNFREEZE} That charges what was spent.`,
  STORE_RESTORED: 'The owner runs `interlock unfreeze`, which charges what was paid since the backup.',
  STORE_MOVED:
    'Set INTERLOCK_DATABASE_URL to the database that it was moved to, and start again. This file needs no unfreeze.',
}

/** Stage 0: nothing on chain or in the store says stop, and this store is the wallet's whole ledger. */
export async function checkFreeze(gate: Gate, look = () => observe(gate)): Promise<Standing> {
  const standing = await look().catch(async (error) => {
    if (!(error instanceof InputError)) assertNotFrozen(await gate.ledger.read(findWalletState))
    throw error
  })
  await assertMaySign(gate, standing)
  return standing
}

/** Refuses if the store holds a freeze. */
export function assertNotFrozen(state: WalletState | undefined): void {
  if (!state?.freeze) return
  const { code, reason } = state.freeze
  const hint = HINTS[code] ?? UNFREEZE
  throw new Frozen(foreignCode(code), `the wallet is frozen: ${reason || 'no reason was given'}`, { hint })
}

/** Why this store cannot be trusted with the budgets, if it cannot. */
export async function findStoreFault(
  db: Db,
  { snapshot, state }: Omit<Standing, 'takenAt'>,
): Promise<Frozen | undefined> {
  if (snapshot.epoch > 0 && snapshot.storeId !== state.storeId)
    return (await wasMoved(db))
      ? new Frozen('STORE_MOVED', 'this store was moved to PostgreSQL', { hint: HINTS.STORE_MOVED })
      : new Frozen(
          'WRONG_STORE',
          'this is not the store that the owner affirmed, so what was spent is unknown',
          { hint: WRONG_STORE },
        )
  for (const { digest, block } of snapshot.anchors) {
    if (block <= snapshot.affirmedBlock || (await findSeq(db, digest)) !== undefined) continue
    return new Frozen(
      'STORE_ROLLED_BACK',
      `the trail lacks the head ${digest} that was anchored in block ${block}`,
      { hint: `Restore a newer backup, if there is one. ${HINTS.STORE_RESTORED}` },
    )
  }
  return undefined
}

/** Refuses unless the wallet may sign, and what it signs can land. */
export async function assertMaySign(gate: Gate, standing: Standing): Promise<void> {
  const gap = await assertTrusted(gate, standing)
  if (gap) throw gap
}

/**
 * Refuses a wallet that is frozen, or not this store's. A nonce that the ledger cannot explain freezes it.
 * Gives the refusal that a reorg's gap calls for, if there is one.
 */
export async function assertTrusted(gate: Gate, standing: Standing): Promise<NotYet | undefined> {
  const { snapshot } = standing
  assertNotFrozen(standing.state)
  if (snapshot.isFrozen || snapshot.epoch === 0)
    throw new Frozen('NOT_AFFIRMED', 'the owner has not affirmed this wallet', {
      hint: 'The owner runs `interlock unfreeze`.',
    })
  const { outside, gap } = await gate.ledger.read(async (db) => {
    const fault = await findStoreFault(db, standing)
    if (fault) throw fault
    if (await wasRestored(db))
      throw new Frozen('STORE_RESTORED', 'the wallet is frozen: its store was restored from a backup', {
        hint: HINTS.STORE_RESTORED,
      })
    const state = await readWalletState(db)
    return {
      outside: await findOutsideUse(db, snapshot, state),
      gap: await findGap(db, snapshot, state),
    }
  })
  if (!outside) return gap
  const reason = `${outside}: the key was used outside this gate, or the store is a copy`
  await freezeWallet(gate, { code: 'NONCE_UNEXPLAINED', reason, epoch: snapshot.epoch })
  throw new Frozen('NONCE_UNEXPLAINED', `the wallet is frozen: ${reason}`, { hint: HINTS.NONCE_UNEXPLAINED })
}

/** Says how the wallet's nonces show a use of its key that the ledger lacks, if they do. */
async function findOutsideUse(
  db: Db,
  { nonce }: Snapshot,
  { nextNonce, gaps = [] }: WalletState,
): Promise<string | undefined> {
  // A remote executor picks its own nonces, and each step in flight may have used one.
  const explained = nextNonce + (await countUnnumberedSteps(db))
  if (nonce > explained) return `its nonce is ${nonce}, but the ledger explains only ${explained}`
  for (const gap of gaps)
    if (gap < nonce && (await nonceUses(db, gap, gap)).length === 0)
      return `nonce ${gap}, which a reorg had left unused, has been taken`
  return undefined
}

async function findGap(
  db: Db,
  { nonce, head }: Snapshot,
  { nextNonce, settledBlock }: WalletState,
): Promise<NotYet | undefined> {
  if (nonce >= nextNonce) return undefined
  const uses = await nonceUses(db, nonce, nonce)
  const isUndone = uses.some(({ block }) => block !== undefined && block <= head.number)
  if (isUndone) return new NotYet('REORG', `a reorg undid the wallet's transaction at nonce ${nonce}`)
  // A node that lags behind the ledger shows a low nonce too.
  if (uses.length > 0 || head.number < settledBlock) return undefined
  return new NotYet(
    'NONCE_GAP',
    `a reorg left nonce ${nonce} unused, and no later transaction can land before it is used`,
    "`interlock status` or the next action closes the gap. That may take an empty transaction, which needs the wallet's key and a fee within the cap.",
  )
}

/** Whether the wallet has done things that this store does not hold, or may have. */
export async function isStoreBehind(db: Db, standing: Omit<Standing, 'takenAt'>): Promise<boolean> {
  if (standing.snapshot.epoch === 0) return false
  if ((await wasRestored(db)) || (await findStoreFault(db, standing))?.code === 'STORE_ROLLED_BACK')
    return true
  return (await findOutsideUse(db, standing.snapshot, await readWalletState(db))) !== undefined
}

/** How long a verdict may be acted on. */
const MAX_VERDICT_AGE_MS = 30_000

/** Refuses if a verdict has grown old, or the store has since learned of a freeze or a change to the registries. */
export function assertStillStands(state: WalletState, standing: Standing): void {
  assertNotFrozen(state)
  if (stringify(state.seen) !== stringify(standing.state.seen))
    throw staleSnapshot('the registries changed while the action was checked')
  if (Date.now() - standing.takenAt > MAX_VERDICT_AGE_MS)
    throw staleSnapshot('the checks took too long for their result to be acted on')
}
