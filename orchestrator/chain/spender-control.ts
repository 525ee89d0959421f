import { type Address, encodeFunctionData, toHex } from 'viem'
import { z } from 'zod'
import { readerAbi } from '../../generated/contracts.ts'
import { sha256, wireAddress, wireWord } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import { addressIn, PROXY_GETTERS, PROXY_SLOTS } from '../protocols/index.ts'
import {
  type Answer,
  READER,
  readAll,
  type StateOverrides,
  viewAt,
  withReader,
  wordOf,
  wordQuery,
} from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** Each spender carries a copy of the Reader in the request. */
const SPENDERS_PER_READ = 100

const found = wireAddress.optional()

/** What code a spender runs, and who can replace it. What is unset, or has no getter, is left out. */
export const controlRecord = z.object({
  /** A digest of its own code's length and opening, which holds any EIP-7702 delegate. */
  code: wireWord,
  implementation: found,
  beacon: found,
  beaconImplementation: found,
  zeppelinosImplementation: found,
  admin: found,
  zeppelinosAdmin: found,
  adminOwner: found,
  beaconOwner: found,
  owner: found,
})

/** See `controlRecord`. */
export type Control = z.output<typeof controlRecord>

/** Reads spenders' code and control at a block, in two calls for each hundred of them. */
export async function readControls(
  rpc: Rpc,
  spenders: readonly Address[],
  block: bigint,
): Promise<Map<Address, Control>> {
  const groups = Array.from({ length: Math.ceil(spenders.length / SPENDERS_PER_READ) }, (_, index) =>
    readGroup(rpc, spenders.slice(index * SPENDERS_PER_READ, (index + 1) * SPENDERS_PER_READ), block),
  )
  return new Map((await Promise.all(groups)).flat())
}

function addressOf(answer: Answer | undefined): Address | undefined {
  const word = BigInt.asUintN(160, wordOf(answer) ?? 0n)
  return word === 0n ? undefined : addressIn(toHex(word, { size: 20 }))
}

async function readGroup(rpc: Rpc, spenders: Address[], block: bigint): Promise<[Address, Control][]> {
  const slots = await readSlots(rpc, spenders, block)
  const queries = spenders.flatMap((spender, index) => {
    // The Reader has none of these getters, so it stands in for a contract that is not there.
    const { beacon = READER, zeppelinosAdmin, admin = zeppelinosAdmin ?? READER } = slots[index] ?? {}
    return [
      {
        target: READER,
        data: encodeFunctionData({ abi: readerAbi, functionName: 'codeOf', args: [spender] }),
      },
      wordQuery(beacon, PROXY_GETTERS.implementation),
      ...[admin, beacon, spender].map((target) => wordQuery(target, PROXY_GETTERS.owner)),
    ]
  })
  const answers = await readAll(viewAt(rpc, block), queries)
  return spenders.map((spender, index) => {
    const [code, ...getters] = answers.splice(0, queries.length / spenders.length)
    const [beaconImplementation, adminOwner, beaconOwner, owner] = getters.map(addressOf)
    const asked = { beaconImplementation, adminOwner, beaconOwner, owner }
    return [spender, { code: sha256(code?.data ?? ''), ...slots[index], ...asked }]
  })
}

async function readSlots(rpc: Rpc, spenders: Address[], block: bigint): Promise<Partial<Control>[]> {
  const readers = spenders.reduce<StateOverrides>((all, spender) => withReader(spender, all), {})
  const calls = Object.values(PROXY_SLOTS).map((slot) =>
    encodeFunctionData({ abi: readerAbi, functionName: 'slot', args: [slot] }),
  )
  const queries = spenders.flatMap((target) => calls.map((data) => ({ target, data })))
  const answers = await readAll(viewAt(rpc, block, readers), queries)
  if (answers.some((answer) => wordOf(answer) === undefined))
    throw new Refusal('NODE_MALFORMED', "the node did not read a spender's storage")
  return spenders.map(() =>
    Object.fromEntries(Object.keys(PROXY_SLOTS).map((name) => [name, addressOf(answers.shift())])),
  )
}
