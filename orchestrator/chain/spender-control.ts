import { type Address, encodeFunctionData, toHex } from 'viem'
import { z } from 'zod'
import { readerAbi } from '../../generated/contracts.ts'
import { chunks, sha256, wireAddress, wireWord } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import { addressIn, PROXY_GETTERS, PROXY_SLOTS } from '../protocols/index.ts'
import { readAll } from './bulk-read.ts'
import { type Answer, type Query, READER, SLOT_GETTER, viewAt, wordOf, wordQuery } from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** Each takes five queries of a bulk read. */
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
  const groups = chunks(spenders, SPENDERS_PER_READ).map((some) => readGroup(rpc, some, block))
  return new Map((await Promise.all(groups)).flat())
}

function addressOf(answer: Answer | undefined): Address | undefined {
  const word = BigInt.asUintN(160, wordOf(answer) ?? 0n)
  return word === 0n ? undefined : addressIn(toHex(word, { size: 20 }))
}

/** What to ask of a spender and of the contracts that its slots name. */
export function controlGetters(spender: Address, slots: Partial<Control>): Query[] {
  // The Reader has none of these getters, so it stands in for a contract that is not there.
  const { beacon = READER, zeppelinosAdmin, admin = zeppelinosAdmin ?? READER } = slots
  return [
    { target: READER, data: encodeFunctionData({ abi: readerAbi, functionName: 'codeOf', args: [spender] }) },
    wordQuery(beacon, PROXY_GETTERS.implementation),
    ...[admin, beacon, spender].map((target) => wordQuery(target, PROXY_GETTERS.owner)),
  ]
}

/** A spender's proxy slots, as `SLOT_GETTER` is asked for them. */
export function controlSlots(target: Address): Query[] {
  return Object.values(PROXY_SLOTS).map((data) => ({ target, data }))
}

async function readGroup(rpc: Rpc, spenders: Address[], block: bigint): Promise<[Address, Control][]> {
  const slots = await readSlots(rpc, spenders, block)
  const queries = spenders.flatMap((spender, index) => controlGetters(spender, slots[index] ?? {}))
  const answers = await readAll(viewAt(rpc, block), queries)
  return spenders.map((spender, index) => {
    const [code, ...getters] = answers.splice(0, queries.length / spenders.length)
    const [beaconImplementation, adminOwner, beaconOwner, owner] = getters.map(addressOf)
    const asked = { beaconImplementation, adminOwner, beaconOwner, owner }
    return [spender, { code: sha256(code?.data ?? ''), ...slots[index], ...asked }]
  })
}

async function readSlots(rpc: Rpc, spenders: Address[], block: bigint): Promise<Partial<Control>[]> {
  const getters = Object.fromEntries(spenders.map((spender) => [spender, { code: SLOT_GETTER }]))
  const answers = await readAll(viewAt(rpc, block, getters), spenders.flatMap(controlSlots))
  if (answers.some((answer) => wordOf(answer) === undefined))
    throw new Refusal('NODE_MALFORMED', "the node did not read a spender's storage")
  return spenders.map(() =>
    Object.fromEntries(Object.keys(PROXY_SLOTS).map((name) => [name, addressOf(answers.shift())])),
  )
}
