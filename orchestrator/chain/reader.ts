import { type Address, decodeFunctionResult, encodeFunctionData, type Hex, toHex } from 'viem'
import { readerAbi, readerDeployedBytecode } from '../../generated/contracts.ts'
import { wireBytes } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import { type Evidence, HISTORY, HISTORY_GETTER, heightsAround, isFrom, untilProven } from './block-proof.ts'
import { type Header, lastHead, readHeader } from './head.ts'
import type { Rpc } from './rpc/rpc.ts'

/** A spare address at which a code override places the Reader contract. */
export const READER: Address = '0x000000000000000000000000000000001e7e710c'

/** The gas of one bulk read. It stays under Base's cap of 16,777,216 a transaction. */
export const READ_GAS = 15_000_000n

/** The gas that each getter gets. */
const GAS_PER_QUERY = 250_000n

/** The gas of a getter that adds up a lender's reserves or a vault's markets. */
const GAS_PER_TOTAL = 2_000_000n

/** Code that returns `sload(calldata)`, to place on an address whose storage is to be read. */
export const SLOT_GETTER: Hex = '0x5f35545f5260205ff3'

/** A static call. With `isTotal`, it needs `GAS_PER_TOTAL`. */
export type Query = { target: Address; data: Hex; isTotal?: boolean }

/** The gas that each of some queries gets when they are read together. */
export function gasFor(queries: readonly Query[]): bigint {
  return queries.some(({ isTotal }) => isTotal) ? GAS_PER_TOTAL : GAS_PER_QUERY
}

/** Its outcome. An address with no code answers `ok` with no data. */
export type Answer = { ok: boolean; data: Hex }

/** Changes laid over a block's state for one call. */
export type StateOverrides = Record<
  Address,
  { balance?: Hex; nonce?: Hex; code?: Hex; stateDiff?: Record<Hex, Hex> }
>

/**
 * One state of the chain, real or forecast. Calls the Reader's code, placed at `at`. The calldata is asked for only
 * as the call leaves. Views with the same `id` give the same answers.
 */
export type StateView = ((at: Address, data: () => Hex) => Promise<Hex>) & {
  id?: { rpc: Rpc; state: string }
}

/** The override that places the Reader at an address. */
export function withReader(at: Address, overrides: StateOverrides = {}): StateOverrides {
  return { ...overrides, [at]: { ...overrides[at], code: readerDeployedBytecode } }
}

/** A call of the Reader at `at` that also brings back evidence of the block, with the overrides that it needs. */
export function witnessedCall(
  number: bigint,
  at: Address,
  data: Hex,
  state: StateOverrides = {},
): { call: { to: Address; data: Hex }; stateOverrides: StateOverrides } {
  const args = [data, heightsAround(number)] as const
  return {
    call: { to: at, data: encodeFunctionData({ abi: readerAbi, functionName: 'witness', args }) },
    stateOverrides: withReader(at, { ...state, [HISTORY]: { ...state[HISTORY], code: HISTORY_GETTER } }),
  }
}

/** Splits the answer to a `witnessedCall`. */
export function readWitnessed(data: Hex): readonly [output: Hex, evidence: Evidence] {
  if (data === '0x') throw didNotRun()
  return decodeFunctionResult({ abi: readerAbi, functionName: 'witness', data })
}

/** The refusal of a node that ignores state overrides. */
export function didNotRun(): Refusal {
  return new Refusal('NODE_MALFORMED', 'the node did not run a bulk read', {
    hint: 'Use a node that takes state overrides in eth_call.',
  })
}

/**
 * The state at the end of a block, with any overrides laid over it. Every answer is proven to be from that block.
 * A header pins the branch too; a number takes whichever block the node has there. `blockOverrides` must set the
 * number two blocks on, so that the EVM can look up the next block's hash.
 */
export function viewAt(
  rpc: Rpc,
  block: bigint | Header,
  state?: StateOverrides,
  blockOverrides?: object,
): StateView {
  const [number, name] =
    typeof block === 'bigint' ? [block, toHex(block)] : [block.number, { blockHash: block.hash }]
  const header = (isRetry: boolean): Header | Promise<Header> => {
    if (typeof block !== 'bigint') return block
    return (isRetry ? undefined : lastHead(rpc, number)) ?? readHeader(rpc, number)
  }
  const view: StateView = (at, data) => {
    const params = (): unknown[] => {
      const { call, stateOverrides } = witnessedCall(number, at, data(), state)
      return [
        { ...call, gas: toHex(READ_GAS) },
        name,
        stateOverrides,
        ...(blockOverrides ? [blockOverrides] : []),
      ]
    }
    return untilProven(rpc, number, async (isRetry) => {
      // Only a call of the spare address gathers more queries as it waits. Others may be shared whole.
      const asking = rpc.request('eth_call', at === READER ? params : params(), wireBytes)
      const [answer, id] = await Promise.all([asking, header(isRetry)])
      const [output, evidence] = readWitnessed(answer)
      return (await isFrom(rpc, id, evidence, blockOverrides !== undefined)) ? output : undefined
    })
  }
  view.id = { rpc, state: JSON.stringify([name, state ?? {}, blockOverrides]) }
  return view
}

/** Asks for a slot of an address that the Reader is placed on. */
export function slotQuery(target: Address, slot: Hex): Query {
  return { target, data: encodeFunctionData({ abi: readerAbi, functionName: 'slot', args: [slot] }) }
}

/** One storage slot of any address. */
export async function readSlot(view: StateView, address: Address, slot: Hex): Promise<Hex> {
  const data = await view(address, () => slotQuery(address, slot).data)
  return decodeFunctionResult({ abi: readerAbi, functionName: 'slot', data })
}

/** A query whose arguments are all single words. It spares hashing a signature for each of thousands. */
export function wordQuery(target: Address, selector: Hex, ...args: (Address | bigint)[]): Query {
  const words = args.map((arg) =>
    (typeof arg === 'bigint' ? arg.toString(16) : arg.slice(2)).padStart(64, '0'),
  )
  return { target, data: `${selector}${words.join('')}` }
}

/** Word `index` of an answer, if the call succeeded and gave that many. */
export function wordOf(answer: Answer | undefined, index = 0): bigint | undefined {
  const word = answer?.ok ? answer.data.slice(2 + 64 * index, 66 + 64 * index) : ''
  return word.length === 64 ? BigInt(`0x${word}`) : undefined
}

/** Whether an answer is what an address with no code gives. */
export function isSilent(answer: Answer | undefined): boolean {
  return answer?.ok === true && answer.data === '0x'
}
