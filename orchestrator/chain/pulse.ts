import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, toHex } from 'viem'
import { readerAbi } from '../../generated/contracts.ts'
import { chunks, wireBytes } from '../base/index.ts'
import {
  type Answer,
  didNotRun,
  gasFor,
  type Query,
  READ_GAS,
  READER,
  SLOT_GETTER,
  withReader,
} from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** As many ordinary getters as one call has gas for. */
const QUERIES_PER_CALL = 1_000
/** Room for a wallet's state in FreezeSwitch, with its reason and its delegates. */
const MAX_ANSWER_BYTES = 1_024

/** What to read of a wallet. `slots` are asked of `SLOT_GETTER`, which takes the place of their targets' code. */
export type PulseQueries = { getters: readonly Query[]; slots: readonly Query[] }

/** The answers. `created` changes with the wallet's nonce. They may span blocks, and `block` is the oldest. */
export type Pulse = {
  block: bigint
  timestamp: bigint
  parentHash: Hex
  created: Address
  getters: Answer[]
  slots: Answer[]
}

/**
 * Reads some state in one call, or two with slots. It needs no header, so a lagging backend answers like any other.
 * Nothing proves its block: it may show that something changed, and no verdict may rest on it.
 */
export async function readPulse(
  rpc: Rpc,
  wallet: Address,
  { getters, slots }: PulseQueries,
  block?: bigint,
): Promise<Pulse> {
  async function ask(at: Address, queries: readonly Query[], state: object) {
    const getter = { abi: readerAbi, functionName: 'pulse' } as const
    const data = encodeFunctionData({ ...getter, args: [queries, gasFor(queries), BigInt(MAX_ANSWER_BYTES)] })
    const params = [
      { to: at, data, gas: toHex(READ_GAS) },
      block === undefined ? 'latest' : toHex(block),
      state,
    ]
    const output = await rpc.request('eth_call', params, wireBytes)
    if (output === '0x') throw didNotRun()
    const [number, timestamp, parentHash, answers, created] = decodeFunctionResult({
      ...getter,
      data: output,
    })
    if (answers.length !== queries.length) throw didNotRun()
    return { number, timestamp, parentHash, answers, created }
  }
  const slotGetters = (some: readonly Query[]) =>
    Object.fromEntries(some.map(({ target }) => [target, { code: SLOT_GETTER }]))
  const [own, stored] = await Promise.all([
    Promise.all(
      chunks(getters, QUERIES_PER_CALL).map((some) =>
        ask(wallet, some, withReader(wallet, withReader(READER))),
      ),
    ),
    Promise.all(
      chunks(slots, QUERIES_PER_CALL).map((some) => ask(READER, some, withReader(READER, slotGetters(some)))),
    ),
  ])
  const [oldest] = [...own, ...stored].sort((a, b) => Number(a.number - b.number))
  if (!oldest || !own[0]) throw didNotRun()
  return {
    block: oldest.number,
    timestamp: oldest.timestamp,
    parentHash: oldest.parentHash,
    created: own[0].created,
    getters: own.flatMap(({ answers }) => answers),
    slots: stored.flatMap(({ answers }) => answers),
  }
}
