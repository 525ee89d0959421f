import { toHex } from 'viem'
import { type Head, type Log, readTransaction } from '../../chain/index.ts'
import { departuresIn, outsideEvents, readLooks } from '../../ledger/index.ts'
import type { Use } from '../../model/index.ts'
import { grantIn, uptoSettlement } from '../../protocols/index.ts'
import type { Gate } from '../wallet/index.ts'
import { readOwnerEvents } from './outside-events.ts'

// A spent nonce does not say what became of a signature. The token's events since the last look may say it.

/** The events of some uses' tokens; none if the node does not serve them. */
async function readEventsSinceLook(gate: Gate, uses: readonly Use[], head: Head): Promise<Log[]> {
  const look = uses.length > 0 ? (await gate.ledger.read(readLooks))?.looks[0] : undefined
  if (!look || look.block >= head.number) return []
  const tokens = [...new Set(uses.map(({ token }) => token))].map((address) => ({
    address,
    standard: 'erc20' as const,
  }))
  return (await readOwnerEvents(gate, tokens, { fromBlock: look.block + 1n, toBlock: head.number })) ?? []
}

/**
 * What was taken on some `upto` payments whose nonces are newly spent. A payment is left out, and so charged in
 * full, unless a transaction since the last look both paid its recipient and called the spender with its nonce.
 */
export async function readTaken(gate: Gate, uses: readonly Use[], head: Head): Promise<Map<Use, bigint>> {
  const taken = new Map<Use, bigint>()
  await Promise.all(
    (await readEventsSinceLook(gate, uses, head)).map(async (log) => {
      const [paid] = departuresIn(gate.wallet, [log])
      const able = uses.filter(({ token, party }) => token === paid?.token && party === paid.to)
      const sent = able.length > 0 ? await readTransaction(gate.rpc, log.transactionHash) : undefined
      const settled = sent && uptoSettlement(sent.to ?? undefined, sent.input, gate.wallet)
      for (const use of able) if (use.nonce === settled?.nonce) taken.set(use, settled.amount)
    }),
  )
  return taken
}

/**
 * The permits that lost their nonce to another permit. A token has one nonce for all spenders, so several permits
 * may be signed over it and only one is used. A permit has lost only if an event announces a rival's allowance and
 * none announces its own. Any other counts as used.
 */
export async function readLosers(gate: Gate, grants: readonly Use[], head: Head): Promise<Use[]> {
  const permits = grants.filter(({ kind }) => kind === 'permit')
  const rivalsOf = (use: Use): Use[] =>
    permits.filter((other) => other !== use && other.token === use.token && other.nonce === use.nonce)
  const contested = permits.filter((use) => rivalsOf(use).length > 0)
  const found = await readEventsSinceLook(gate, contested, head)
  const logs = found.length > 0 ? await gate.ledger.read((db) => outsideEvents(db, found, 0n)) : []
  const isAnnounced = ({ token, party, amount }: Use): boolean =>
    logs.some((log) => {
      const grant = grantIn(log, gate.wallet)?.grant
      return log.address === token && grant?.spender === party && log.data === toHex(amount, { size: 32 })
    })
  return contested.filter((use) => !isAnnounced(use) && rivalsOf(use).some(isAnnounced))
}
