import type { Address } from 'viem'
import { readBalances, type Snapshot, viewAt } from '../../chain/index.ts'
import { restartLooks } from '../../ledger/index.ts'
import { findPolicy, type Gate } from '../wallet/index.ts'

/** Has the store follow another wallet's balances and allowances from a snapshot on, as when the funds move to a Safe. */
export async function changeWallet(gate: Gate, wallet: Address, { head, digest }: Snapshot): Promise<void> {
  const names = (await findPolicy(gate, digest))?.names
  const balances = names ? await readBalances(viewAt(gate.rpc, head), { ...names, wallet }) : new Map()
  await gate.ledger.write((tx) => restartLooks(tx, head, balances))
}
