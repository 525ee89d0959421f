import { basename } from 'node:path'
import type { Address, Hex } from 'viem'
import { fileLines, type LineFault } from '../../audit/index.ts'
import { printable, sha256 } from '../../base/index.ts'
import { isDevNode, readAnchorHistory, timeAt } from '../../chain/index.ts'
import { type Gate, newestBlock } from '../../gate/index.ts'
import { findSeq, trailHead, trailPage } from '../../ledger/index.ts'
import { InputError, messageOf } from '../../model/index.ts'
import { readStatus, type Status } from '../../owner/index.ts'

const LINES_PER_PAGE = 2_000
const CHARACTERS_PER_PAGE = 8_000_000
/** How long the chain's facts serve: while the trail stands still, and once it has grown or the node has failed. */
const QUIET_MS = 10_000
const BUSY_MS = 2_000

/** What the page cannot work out from the trail. */
export type ChainFacts = {
  readAt: string
  /** The name of the file shown, if the chain was not consulted. */
  file?: string
  status?: Status
  /** The chain's time in Unix seconds, by which holds and signatures expire. */
  chainTime?: number
  /** A development node, whose transactions no explorer has. Unset until the node has answered once. */
  isLocal?: boolean
  history?: {
    affirmations: { storeId: Hex; block: string }[]
    anchors: { digest: Hex; block: string; author: Address }[]
  }
  /** Why `history` is missing. */
  problem?: string
}

/** Lines as they are stored. The next page comes after `last`, which `mark` tells from any other trail's line. */
export type TrailPage = { lines: (string | LineFault)[]; last: number; mark?: Hex; hasMore: boolean }

/** What a console shows. The first page comes after -1. */
export type ConsoleSource = {
  facts(): Promise<ChainFacts>
  page(after: number): Promise<TrailPage>
  /** Whether this is still the trail of which a page ended so. */
  holds(last: number, mark: Hex): Promise<boolean>
}

async function readFacts(gate: Gate, earlier: ChainFacts | undefined): Promise<ChainFacts> {
  const readAt = new Date().toISOString()
  const status = await readStatus(gate, { settle: false })
  const known = { readAt, status, chainTime: timeAt(newestBlock(gate).timestamp), isLocal: earlier?.isLocal }
  if (status.block === undefined) return known
  const { rpc, registries, sender: wallet } = gate
  const facts = { ...known, isLocal: known.isLocal || (await isDevNode(rpc)) }
  const plain = <T extends { block: bigint }>(one: T) => ({ ...one, block: String(one.block) })
  return readAnchorHistory(rpc, { ...registries, wallet, block: BigInt(status.block) }).then(
    ({ affirmations, anchors }) => ({
      ...facts,
      history: { affirmations: affirmations.map(plain), anchors: anchors.map(plain) },
    }),
    (error) => ({ ...facts, problem: `the anchors could not be read: ${messageOf(error)}` }),
  )
}

/** A wallet's store and chain. It signs and sends nothing, and all its readers share one look at the chain. */
export function gateSource(gate: Gate): ConsoleSource {
  let cached: { facts: Promise<ChainFacts>; head?: Hex; doneAt: number } | undefined
  let last: ChainFacts | undefined
  return {
    async facts() {
      const head = (await gate.ledger.read(trailHead))?.hash
      const life = cached?.head === head && last?.status?.block ? QUIET_MS : BUSY_MS
      if (cached && performance.now() - cached.doneAt < life) return cached.facts
      const fresh = { facts: readFacts(gate, last), head, doneAt: Infinity }
      cached = fresh
      last = await fresh.facts.finally(() => {
        fresh.doneAt = performance.now()
      })
      return last
    },
    async page(after) {
      const { rows, hasMore } = await gate.ledger.read((db) => trailPage(db, { after }))
      const lines = rows.map(({ line }) => line)
      return { lines, last: rows.at(-1)?.seq ?? after, mark: rows.at(-1)?.hash as Hex | undefined, hasMore }
    },
    holds: async (seq, mark) => (await gate.ledger.read((db) => findSeq(db, mark))) === seq,
  }
}

/** An exported trail, read once. Throws an `InputError` if the file is no trail at all. */
export async function fileSource(path: string): Promise<ConsoleSource> {
  const all: TrailPage['lines'] = []
  for await (const page of fileLines(path))
    for (const line of page as TrailPage['lines']) {
      const read = typeof line === 'string' ? line.replace(/^\ufeff|\r$/g, '') : line
      if (typeof read !== 'string' && read.isFatal) throw new InputError(printable(path), read.reason)
      if (typeof read !== 'string' || read.trim()) all.push(read)
    }
  const facts = { readAt: new Date().toISOString(), file: basename(path) }
  const markOf = (index: number): Hex => sha256(JSON.stringify(all[index] ?? null))
  return {
    facts: async () => facts,
    holds: async (last, mark) => markOf(last) === mark,
    async page(after) {
      let room = CHARACTERS_PER_PAGE
      const lines = all.slice(after + 1, after + 1 + LINES_PER_PAGE).filter((line) => {
        const fits = room > 0
        room -= typeof line === 'string' ? line.length : 0
        return fits
      })
      const last = after + lines.length
      return {
        lines,
        last,
        mark: lines.length > 0 ? markOf(last) : undefined,
        hasMore: last + 1 < all.length,
      }
    },
  }
}
