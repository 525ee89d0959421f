import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { addTo } from '../base/index.ts'
import {
  type Block,
  type CallTrace,
  frameSchema,
  ifServed,
  needReceipt,
  PLAIN_GAS,
  type Rpc,
  readCallTree,
  type Transaction,
} from '../chain/index.ts'
import { walletTransfers } from '../effects/index.ts'
import { type Call, ETHER, Refusal } from '../model/index.ts'
import type { EventLog, Transfer } from '../protocols/index.ts'
import type { Account, History } from './account.ts'

/** Whose acts to read, and from where. */
export type Lens = { rpc: Rpc; chainId: number; wallet: Address; history: History }

/** A transaction in which the wallet made a call: by its own nonce, for a sponsor, or as its delegate was told. */
export type Act = {
  route: 'direct' | 'sponsored' | 'delegated'
  hash: Hex
  /** Nothing if it created a contract. */
  call: Call | undefined
  succeeded: boolean
  /** The gas that the wallet itself paid. */
  fee: bigint
  logs: EventLog[]
  /** The wallet's net change in each token, fees apart. */
  changes: Map<Address, bigint>
  /** False if it ran code and the node gave no trace, so that ether which came back is not in `changes`. */
  seesEther: boolean
}

const CALL_TRACER = { tracer: 'callTracer' }
const TRACING = { alone: true, isOptional: true }
const TOO_LARGE = ['NODE_ANSWER_TOO_LARGE', 'TRACE_TOO_LARGE']

/** The lens on a wallet's acts. */
export function lensOf({
  rpc,
  chainId,
  wallet,
  account,
}: Omit<Lens, 'history'> & { account: Account }): Lens {
  return { rpc, chainId, wallet, history: account.history }
}

/** A trace that the node lacks, or that is too large to examine, is no trace. Any other failure is thrown. */
function ifTraced<T>(tracing: Promise<T>): Promise<T | undefined> {
  return ifServed(tracing).catch((error) => {
    if (error instanceof z.ZodError) throw new Refusal('NODE_MALFORMED', 'the node gave a malformed trace')
    if (error instanceof Refusal && TOO_LARGE.includes(error.code)) return undefined
    throw error
  })
}

/** What a landed transaction did, if the node can say. */
export function traceTransaction(rpc: Rpc, hash: Hex): Promise<CallTrace | undefined> {
  const root = rpc.request('debug_traceTransaction', [hash, CALL_TRACER], frameSchema, TRACING)
  return ifTraced(root.then(readCallTree))
}

function changesOf(wallet: Address, moves: Transfer[], logs: EventLog[]): Map<Address, bigint> {
  const changes = new Map<Address, bigint>()
  for (const { asset, to, amount } of walletTransfers(wallet, { moves, logs: logs as CallTrace['logs'] }))
    addTo(changes, asset.address, to === wallet ? amount : -amount)
  return changes
}

/** The act that a transaction shows on its face, if it is the wallet's own or a sponsor's for it. */
export async function readPlainAct(lens: Lens, transaction: Transaction): Promise<Act | undefined> {
  const { rpc, wallet } = lens
  const { hash, from, to, value, input } = transaction
  const isDirect = from === wallet
  const call = isDirect
    ? to
      ? { to, value, data: input }
      : undefined
    : await lens.history.relayedCall(transaction)
  if (!isDirect && !call) return undefined
  const { status, fee, gasUsed, logs } = await needReceipt(rpc, hash)
  const succeeded = status === 'success'
  const ranCode = succeeded && gasUsed > PLAIN_GAS
  const trace = ranCode ? await traceTransaction(rpc, hash) : undefined
  const paid = call ? lens.history.innerCalls(call) : [{ to: ETHER.address, value }]
  const moves =
    trace?.moves ?? paid.map(({ to, value }) => ({ asset: ETHER, from: wallet, to, amount: value }))
  return {
    route: isDirect ? 'direct' : 'sponsored',
    hash,
    call,
    succeeded,
    fee: isDirect ? fee : 0n,
    logs,
    changes: succeeded ? changesOf(wallet, moves, logs) : new Map(),
    seesEther: !ranCode || trace !== undefined,
  }
}

/** What one transaction did. */
export type Traced = Pick<CallTrace, 'frames' | 'moves'> & { hash: Hex }

/** The traces that name the wallet, of a block's transactions that are not `known`. Nothing if the node has none. */
export function traceBlock(
  { rpc, wallet }: Lens,
  block: Block,
  known: readonly Act[],
): Promise<Traced[] | undefined> {
  const schema = z.array(z.object({ result: z.unknown().optional() })).length(block.transactions.length)
  const params = [toHex(block.number), CALL_TRACER]
  return ifTraced(
    rpc.request('debug_traceBlockByNumber', params, schema, TRACING).then((results) =>
      block.transactions.flatMap(({ hash }, index) => {
        const result = results[index]?.result
        const isNew = !known.some((act) => act.hash === hash)
        // A transaction whose trace is missing may be the very one.
        const mayConcern = isNew && (!result || JSON.stringify(result).toLowerCase().includes(wallet))
        return mayConcern ? [{ hash, ...readCallTree(frameSchema.parse(result)) }] : []
      }),
    ),
  )
}

/** The acts in which a delegate made the wallet call out. */
export async function readDelegatedActs({ rpc, wallet }: Lens, traced: readonly Traced[]): Promise<Act[]> {
  const acts: Act[] = []
  for (const { hash, frames, moves } of traced) {
    const [made, paid] = [
      frames.filter(({ from }) => from === wallet),
      moves.filter(({ from }) => from === wallet),
    ]
    if (made.length + paid.length === 0) continue
    const { logs } = await needReceipt(rpc, hash)
    const [only] = made.length === 1 ? made : []
    const call = only && { to: only.to, value: paid[0]?.amount ?? 0n, data: only.input }
    const changes = changesOf(wallet, moves, logs)
    acts.push({ route: 'delegated', hash, call, succeeded: true, fee: 0n, logs, changes, seesEther: true })
  }
  return acts
}
