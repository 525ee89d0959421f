import type { LocalAccount } from 'viem'
import { printable } from '../base/index.ts'
import { type ChainFreeze, freezeChain, freezeStoreThen, type Gate, observeCurrent } from '../gate/index.ts'
import { startLedger } from '../ledger/index.ts'
import { ignoreRefusal } from '../model/index.ts'

/**
 * Stops the wallet: in the store first, which needs no key or node, and then on chain with the first
 * of `keys` that works. It says whether the chain was reached.
 */
export async function freeze(
  gate: Gate,
  reason: string,
  keys: readonly (() => Promise<LocalAccount | undefined>)[],
): Promise<ChainFreeze> {
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  const ended = await freezeStoreThen(gate, { code: 'FROZEN', reason: printable(reason, 1000) }, async () => {
    let outcome: ChainFreeze = { problem: "no guardian's or owner's key is at hand" }
    for (const load of keys) {
      // A key that fails to load is tried all the same, so that the outcome says why.
      if ('hash' in outcome || (await load().catch(() => 'unusable')) === undefined) continue
      outcome = await freezeChain(gate, reason, load)
    }
    return outcome
  })
  // Dates the freeze, so that the next affirmation from anywhere clears it.
  await observeCurrent(gate).catch(ignoreRefusal)
  return ended
}
