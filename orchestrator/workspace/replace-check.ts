import type { Hex } from 'viem'
import { verifyTrail } from '../audit/index.ts'
import { readHead, readSnapshot } from '../chain/index.ts'
import type { Gate } from '../gate/index.ts'
import { findSeq, type Ledger, outline, storeLines } from '../ledger/index.ts'
import { InputError } from '../model/index.ts'

const ALL_THE_SAME =
  'To use it all the same, move `.interlock/store.db*` aside, or on PostgreSQL name an empty database.'

async function holds(ledger: Ledger, hash: Hex | undefined): Promise<boolean> {
  return hash !== undefined && (await ledger.read((db) => findSeq(db, hash))) !== undefined
}

async function affirmedStore({ rpc, registries, sender: wallet }: Gate): Promise<Hex> {
  return (await readSnapshot(rpc, { registries, wallet, head: await readHead(rpc), guardians: [] })).storeId
}

/** Refuses if the store in use knows more than `source`, which would replace it. Gives the head of the store in use, if it has one. */
export async function checkReplacement(gate: Gate, source: Ledger, name: string): Promise<Hex | undefined> {
  const [current, copy] = await Promise.all([gate.ledger.read(outline), source.read(outline)])
  if (!current.head || current.head === copy.head) return current.head
  const refusal = (problem: string, mend: string): InputError =>
    new InputError(name, problem, `${mend} ${ALL_THE_SAME}`)

  if (current.id !== copy.id) {
    const affirmed = await affirmedStore(gate).catch((error) => {
      // A store that never let anything be signed has no budget to lose, so a dead node need not stop this.
      if (current.authorized) throw error
    })
    if (affirmed && affirmed === current.id)
      throw refusal(
        'is not the store that the owner affirmed, and would replace the one that is',
        'Keep the store in use, or restore a backup of it.',
      )
  }

  const isEarlier = await holds(gate.ledger, copy.head)
  const forgets = current.id === copy.id && current.authorized && !(await holds(source, current.authorized))
  if ((isEarlier || forgets) && (await verifyTrail({ lines: storeLines(gate.ledger) })).ok)
    throw refusal(
      isEarlier
        ? 'is an earlier state of the store in use, so copying it would lose entries'
        : 'lacks actions that the store in use has authorized, so copying it would hand their budget back',
      'Keep the store in use: its trail verifies.',
    )
  return current.head
}
