import type { Address, Hex } from 'viem'
import { lowerAddress, max, wireQuantity } from '../base/index.ts'
import { type AnchorHistory, type Rpc, readAnchorHistory } from '../chain/index.ts'
import { InputError, messageOf } from '../model/index.ts'
import { judgeAnchors, type Sightings } from './anchors.ts'
import type { TrailReport } from './report.ts'

/** All that an auditor needs of the chain. It is read at `least`, if the node's head is an earlier block. */
export type AuditChain = { rpc: Rpc; freezeSwitch: Address; auditAnchor: Address; least?: bigint }

/** Compares a trail with the chain as its entries go by. It writes what it finds into the report. */
export type ChainCheck = {
  /** Takes in a `store` entry. The first one says whose history is read. */
  store(seq: number, claim: { storeId: Hex; chainId: number; wallet: Address }): Promise<void>
  entry(seq: number, hash: Hex): void
  /** Call it only if the trail was read to its end. */
  finish(): void
}

/** Call it before reading the trail, so that a head anchored meanwhile is not held against a live store. */
export async function startChainCheck(chain: AuditChain, report: TrailReport): Promise<ChainCheck> {
  const { rpc } = chain
  const unreadable = (error: unknown): undefined => {
    if (error instanceof InputError) throw error
    report.problems.push({
      code: 'CHAIN_UNREADABLE',
      reason: `the anchors could not be read: ${messageOf(error)}`,
    })
  }
  const node = await Promise.all([
    rpc.request('eth_chainId', [], wireQuantity),
    rpc.request('eth_blockNumber', [], wireQuantity).then((head) => max(head, chain.least ?? 0n)),
  ]).catch(unreadable)
  const seen: Sightings = { stores: new Map(), unaffirmed: 0, heads: new Map() }
  let wallet: Address | undefined
  let history: AnchorHistory | undefined
  let anchored = new Set<Hex>()

  async function load(chainId: number, owner: Address): Promise<AnchorHistory | undefined> {
    if (!node) return undefined
    const [served, block] = node
    if (served !== BigInt(chainId)) {
      const reason = `the trail is of chain ${chainId}, but the node serves chain ${served}`
      report.problems.push({ code: 'WRONG_CHAIN', reason })
      return undefined
    }
    const [freezeSwitch, auditAnchor] = [lowerAddress(chain.freezeSwitch), lowerAddress(chain.auditAnchor)]
    return readAnchorHistory(rpc, { freezeSwitch, auditAnchor, wallet: owner, block }).catch(unreadable)
  }

  return {
    async store(seq, { storeId, ...claim }) {
      if (!wallet) {
        wallet = claim.wallet
        history = await load(claim.chainId, wallet)
        anchored = new Set(history?.anchors.map(({ digest }) => digest))
      }
      if (!history?.affirmations.some((affirmation) => affirmation.storeId === storeId)) seen.unaffirmed++
      else if (!seen.stores.has(storeId)) seen.stores.set(storeId, seq)
    },
    entry(seq, hash) {
      if (!anchored.has(hash)) return
      seen.heads.set(hash, seq)
      if (report.problems.length === 0) report.anchoredEntries = seq + 1
    },
    finish() {
      if (!wallet)
        report.problems.push({
          code: 'NO_STORE_ENTRY',
          reason: 'no sound "store" entry says whose trail this is, so it cannot be compared with the chain',
        })
      if (!wallet || !history) return
      const { problems, notes } = judgeAnchors(history, seen, wallet)
      report.problems.push(...problems)
      report.notes.push(...notes)
      report.block = String(node?.[1])
      report.anchorsChecked = history.anchors.length
      if (seen.heads.size === 0)
        report.notes.push('no anchor covers any of this trail, so all of it could have been rewritten')
    },
  }
}
