import { readHead, readHeader, readReceipt } from '../../chain/index.ts'
import { reopenStep, type Step, stepsSettledAfter } from '../../ledger/index.ts'
import { type Gate, perGate } from '../wallet/index.ts'

/** The most settled steps that one check walks back through. */
const MAX_STEPS = 1_000

/** A step that has stood for this long is checked again only when something else points to a reorg. */
const FINAL_MS = 900_000

/** When the last check was, and since when the newest step has been seen to stand. */
const lastCheckOf = perGate((): { at: number; newest?: { hash?: string; since: number } } => ({ at: 0 }))

/** Whether the account's pace calls for `reopenReorged`. */
export async function isReorgCheckDue(gate: Gate): Promise<boolean> {
  const { at, newest } = lastCheckOf(gate)
  if (Date.now() - at < gate.account.executor.pace.reorgCheckMs) return false
  if (!newest || at - newest.since < FINAL_MS) return true
  const [step] = await gate.ledger.read((db) => stepsSettledAfter(db, -1n, 1))
  return step?.result?.hash !== newest.hash
}

/** Reopens the settled steps that a reorg has undone, walking back from the newest until one still stands. */
export async function reopenReorged(gate: Gate): Promise<void> {
  const check = lastCheckOf(gate)
  check.at = Date.now()
  for (const limit of [1, MAX_STEPS]) {
    for (const step of await gate.ledger.read((db) => stepsSettledAfter(db, -1n, limit))) {
      if (await stands(gate, step)) {
        if (check.newest?.hash !== step.result?.hash)
          check.newest = { hash: step.result?.hash, since: check.at }
        return
      }
      await gate.ledger.write((tx) => reopenStep(tx, step))
    }
  }
}

async function stands({ rpc }: Gate, { block = 0n, result }: Step): Promise<boolean> {
  if (!result?.hash) return true
  const [receipt, head] = await Promise.all([readReceipt(rpc, result.hash), readHead(rpc)])
  if (receipt) return receipt.blockHash === result.blockHash
  // A missing receipt proves nothing: the node may lag, or have dropped old ones from its index.
  return head.number < block || (await readHeader(rpc, block)).hash === result.blockHash
}
