import { type Address, type Hex, toHex } from 'viem'
import { z } from 'zod'
import { addTo } from '../base/index.ts'
import {
  type Block,
  type CallTrace,
  frameSchema,
  ifKept,
  ifServed,
  type Log,
  PLAIN_GAS,
  type Rpc,
  readCallTree,
  readLandedReceipt,
  type Transaction,
} from '../chain/index.ts'
import { walletTransfers } from '../effects/index.ts'
import type { Ledger } from '../ledger/index.ts'
import { type Call, ETHER, Refusal } from '../model/index.ts'
import type { EventLog, Transfer } from '../protocols/index.ts'
import type { Account, History } from './account.ts'
import { recordedAction } from './safe/records.ts'

/** Whose acts to read, and from where. */
export type Lens = {
  rpc: Rpc
  ledger: Ledger
  chainId: number
  wallet: Address
  sender: Address
  history: History
}

/** A transaction in which the sender made a call: by its own nonce, for a sponsor, or as its delegate was told. */
export type Act = {
  route: 'direct' | 'sponsored' | 'delegated'
  hash: Hex
  /** Nothing if it created a contract. */
  call: Call | undefined
  /** The wallet that it acted for, whose `changes` these are, and the calls that it had that make. */
  wallet: Address
  calls: readonly Call[]
  succeeded: boolean
  /** The gas that the wallet itself paid. */
  fee: bigint
  logs: EventLog[]
  /** What went in and out of the wallet. */
  transfers: Transfer[]
  /** The wallet's net change in each token, fees apart. */
  changes: Map<Address, bigint>
  /** False if it ran code and the node gave no trace, so that ether which came back is not in `changes`. */
  seesEther: boolean
  /** False if the node has dropped it. Then `succeeded` is a guess, and `logs` and `changes` are only a part. */
  hasReceipt: boolean
}

/** The block that an act is in, and those of its events that are at hand. They stand in for a dropped receipt's. */
type Place = { number: bigint; logs?: readonly Log[] }

const CALL_TRACER = { tracer: 'callTracer' }
const TRACING = { alone: true, isOptional: true }
const TOO_LARGE = ['NODE_ANSWER_TOO_LARGE', 'TRACE_TOO_LARGE']

/** The lens on a wallet's acts. */
export function lensOf({
  rpc,
  ledger,
  chainId,
  wallet,
  sender,
  account,
}: Omit<Lens, 'history'> & { account: Account }): Lens {
  return { rpc, ledger, chainId, wallet, sender, history: account.history }
}

/** What one of the sender's calls makes which wallet do. It may be from before or after that wallet was the gate's. */
async function unwrap({ ledger, history, sender }: Lens, call: Call): Promise<Pick<Act, 'wallet' | 'calls'>> {
  return (await recordedAction(ledger, call)) ?? { wallet: sender, ...history.unwrap(call) }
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
export function traceTransaction(rpc: Rpc, hash: Hex, block: bigint): Promise<CallTrace | undefined> {
  const root = ifKept(rpc, block, (options) =>
    rpc.request('debug_traceTransaction', [hash, CALL_TRACER], frameSchema, { ...TRACING, ...options }),
  )
  return ifTraced(root.then((frame) => frame && readCallTree(frame)))
}

async function readOutcome(rpc: Rpc, hash: Hex, { number, logs = [] }: Place) {
  const receipt = await readLandedReceipt(rpc, hash, number)
  return { receipt, logs: receipt?.logs ?? logs.filter(({ transactionHash }) => transactionHash === hash) }
}

function flowsOf(wallet: Address, moves: Transfer[], logs: EventLog[]): Pick<Act, 'transfers' | 'changes'> {
  const transfers = walletTransfers(wallet, { moves, logs: logs as CallTrace['logs'] })
  const changes = new Map<Address, bigint>()
  for (const { asset, to, amount } of transfers)
    addTo(changes, asset.address, to === wallet ? amount : -amount)
  return { transfers, changes }
}

/** The act that a transaction shows on its face, if it is the wallet's own or a sponsor's for it. */
export async function readPlainAct(
  lens: Lens,
  transaction: Transaction,
  place: Place,
): Promise<Act | undefined> {
  const { rpc, sender } = lens
  const { hash, from, to, value, input } = transaction
  const isDirect = from === sender
  const call = isDirect
    ? to
      ? { to, value, data: input }
      : undefined
    : await lens.history.relayedCall(transaction)
  if (!isDirect && !call) return undefined
  const { receipt, logs } = await readOutcome(rpc, hash, place)
  // Anyone can replay a sponsored call, which reverts, so with no receipt only an event shows that it ran.
  const succeeded = receipt ? receipt.status === 'success' : isDirect || logs.length > 0
  const ranCode = succeeded && (!receipt || receipt.gasUsed > PLAIN_GAS)
  const trace = ranCode && receipt ? await traceTransaction(rpc, hash, place.number) : undefined
  const { wallet, calls } = call ? await unwrap(lens, call) : { wallet: sender, calls: [] }
  const paid = call ? calls : [{ to: ETHER.address, value }]
  const moves =
    trace?.moves ?? paid.map(({ to, value }) => ({ asset: ETHER, from: wallet, to, amount: value }))
  return {
    route: isDirect ? 'direct' : 'sponsored',
    hash,
    call,
    wallet,
    calls,
    succeeded,
    fee: isDirect && receipt ? receipt.fee : 0n,
    logs,
    ...(succeeded ? flowsOf(wallet, moves, logs) : flowsOf(wallet, [], [])),
    seesEther: !ranCode || trace !== undefined,
    hasReceipt: receipt !== undefined,
  }
}

/** What one transaction did. */
export type Traced = Pick<CallTrace, 'frames' | 'moves'> & { hash: Hex }

/** The traces that name the wallet, of a block's transactions that are not `known`. Nothing if the node has none. */
export function traceBlock(
  { rpc, sender }: Lens,
  block: Block,
  known: readonly Act[],
): Promise<Traced[] | undefined> {
  const schema = z.array(z.object({ result: z.unknown().optional() })).length(block.transactions.length)
  const params = [toHex(block.number), CALL_TRACER]
  const tracing = ifKept(rpc, block.number, (options) =>
    rpc.request('debug_traceBlockByNumber', params, schema, { ...TRACING, ...options }),
  )
  return ifTraced(
    tracing.then(
      (results) =>
        results &&
        block.transactions.flatMap(({ hash }, index) => {
          const result = results[index]?.result
          const isNew = !known.some((act) => act.hash === hash)
          // A transaction whose trace is missing may be the very one.
          const mayConcern = isNew && (!result || JSON.stringify(result).toLowerCase().includes(sender))
          return mayConcern ? [{ hash, ...readCallTree(frameSchema.parse(result)) }] : []
        }),
    ),
  )
}

/** The acts in which a delegate made the wallet call out. */
export async function readDelegatedActs(lens: Lens, traced: readonly Traced[], place: Place): Promise<Act[]> {
  const { rpc, sender } = lens
  const acts: Act[] = []
  for (const { hash, frames, moves } of traced) {
    const [made, paid] = [
      frames.filter(({ from }) => from === sender),
      moves.filter(({ from }) => from === sender),
    ]
    if (made.length + paid.length === 0) continue
    const { receipt, logs } = await readOutcome(rpc, hash, place)
    const [only] = made.length === 1 ? made : []
    const call = only && { to: only.to, value: paid[0]?.amount ?? 0n, data: only.input }
    const { wallet, calls } = call ? await unwrap(lens, call) : { wallet: lens.wallet, calls: [] }
    acts.push({
      route: 'delegated',
      hash,
      call,
      wallet,
      calls,
      succeeded: true,
      fee: 0n,
      logs,
      ...flowsOf(wallet, moves, logs),
      seesEther: true,
      hasReceipt: receipt !== undefined,
    })
  }
  return acts
}

/** The act in someone else's transaction that one of the `senderEvents` proves, whether or not the node can trace it. */
export async function readProvenAct(lens: Lens, hash: Hex, place: Place): Promise<Act> {
  const { rpc, wallet } = lens
  const trace = await traceTransaction(rpc, hash, place.number)
  const [traced] = trace ? await readDelegatedActs(lens, [{ hash, ...trace }], place) : []
  if (traced) return traced
  const { receipt, logs } = await readOutcome(rpc, hash, place)
  return {
    route: 'delegated',
    hash,
    call: undefined,
    wallet,
    calls: [],
    succeeded: true,
    fee: 0n,
    logs,
    ...flowsOf(wallet, [], logs),
    seesEther: false,
    hasReceipt: receipt !== undefined,
  }
}
