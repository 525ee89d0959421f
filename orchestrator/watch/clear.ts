import type { Address, LocalAccount } from 'viem'
import { type Submission, submit } from '../admin/submit.ts'
import { InputError } from '../base/errors.ts'
import { lowerAddress } from '../base/wire.ts'
import { type Control, readControls } from '../chain/spender-control.ts'
import type { Gate } from '../gate/gate.ts'
import { nameOf, resolveAddress } from '../intent/names.ts'
import { openSession } from '../reconcile/session.ts'
import { readFlags } from '../store/flags.ts'
import { baselinesNote, clearance, reviewSpenders } from './spenders.ts'

/** The owner's clearing of a spender. `accepts` is what it runs and who controls it, which becomes its baseline. */
export type Clearing = Submission & { spender: Address; accepts: Control; cleared: boolean }

/**
 * Has the owner accept a flagged spender as it now is, by an anchor in the owner's own space on chain.
 * With `'print'` it gives the call for a Safe to make, and the watcher clears the flag once it has landed.
 */
export async function clearSpender(
  gate: Gate,
  name: string,
  signer: LocalAccount | 'print',
): Promise<Clearing> {
  const { names, snapshot } = await openSession(gate, {})
  const spender = resolveAddress(names, name, 'spender')
  const flaggedAt = (await gate.store.read(baselinesNote.read))?.[spender]?.flaggedAt
  if (flaggedAt === undefined)
    throw new InputError(
      'spender',
      `${nameOf(names, spender)} is not flagged`,
      'Name one that the watcher has flagged.',
    )
  if (signer !== 'print' && lowerAddress(signer.address) !== snapshot.owner)
    throw new InputError(
      'INTERLOCK_OWNER_KEY',
      `is not the key of the owner, ${nameOf(names, snapshot.owner)}`,
      "Use the owner's key, or add --print.",
    )
  const accepts = (await readControls(gate.rpc, [spender], snapshot.head.number)).get(spender) as Control
  const args = clearance(gate, spender, flaggedAt, accepts)
  const submission = await submit(
    gate,
    [{ contract: 'auditAnchor', functionName: 'anchorKeyed', args }],
    signer,
  )
  if (signer !== 'print') await reviewSpenders(await openSession(gate, {}))
  return { ...submission, spender, accepts, cleared: !(spender in (await gate.store.read(readFlags))) }
}
