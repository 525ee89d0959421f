import { type Head, readTransaction } from '../../chain/index.ts'
import { departuresIn, readLooks } from '../../ledger/index.ts'
import type { Use } from '../../model/index.ts'
import { uptoSettlement } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'
import { readOwnerEvents } from './outside-events.ts'

/**
 * What was taken on some `upto` payments whose nonces are newly spent. A payment is left out, and so charged in
 * full, unless a transaction since the last look both paid its recipient and called the spender with its nonce.
 */
export async function readTaken(gate: Gate, uses: readonly Use[], head: Head): Promise<Map<Use, bigint>> {
  const taken = new Map<Use, bigint>()
  const look = uses.length > 0 ? (await gate.ledger.read(readLooks))?.looks[0] : undefined
  if (!look || look.block >= head.number) return taken
  const tokens = [...new Set(uses.map(({ token }) => token))].map((address) => ({
    address,
    standard: 'erc20' as const,
  }))
  const logs = await readOwnerEvents(gate, tokens, { fromBlock: look.block + 1n, toBlock: head.number })
  await Promise.all(
    (logs ?? []).map(async (log) => {
      const [paid] = departuresIn(gate.wallet, [log])
      const able = uses.filter(({ token, party }) => token === paid?.token && party === paid.to)
      const sent = able.length > 0 ? await readTransaction(gate.rpc, log.transactionHash) : undefined
      const settled = sent && uptoSettlement(sent.to ?? undefined, sent.input, gate.wallet)
      for (const use of able) if (use.nonce === settled?.nonce) taken.set(use, settled.amount)
    }),
  )
  return taken
}
