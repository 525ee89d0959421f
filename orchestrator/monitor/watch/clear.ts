import type { Address, LocalAccount } from 'viem'
import { lowerAddress } from '../../base/index.ts'
import { type Control, readControls } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import { readFlags } from '../../ledger/index.ts'
import { InputError, nameOf, resolveAddress } from '../../model/index.ts'
import { type Submission, submit } from '../../owner/index.ts'
import { openSession } from '../reconcile/session.ts'
import { acceptanceAnchor, baselinesNote, reviewSpenders } from './spenders.ts'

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
  const { names, snapshot } = await openSession(gate)
  const spender = resolveAddress(names, name, 'spender')
  const flaggedAt = (await gate.ledger.read(baselinesNote.read))?.[spender]?.flaggedAt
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
  const args = acceptanceAnchor(gate, spender, flaggedAt, accepts)
  const submission = await submit(
    gate,
    [{ contract: 'auditAnchor', functionName: 'anchorKeyed', args }],
    signer,
  )
  if (signer !== 'print') await reviewSpenders(await openSession(gate))
  return { ...submission, spender, accepts, cleared: !(spender in (await gate.ledger.read(readFlags))) }
}
