import type { Hex } from 'viem'
import { type Act, type Lens, lensOf, readPlainAct } from '../accounts/index.ts'
import { max, min } from '../base/index.ts'
import {
  type Block,
  findActivity,
  ifKept,
  type Rpc,
  RpcError,
  readBlock,
  walkNonces,
} from '../chain/index.ts'
import { describeGrant } from '../effects/index.ts'
import { findPolicy, findStandingLook, type Gate, type Standing, surveyAllowances } from '../gate/index.ts'
import { bookLost, type Departure, findStepByAnyHash, type Looks, readLooks } from '../ledger/index.ts'
import {
  type Call,
  countedUnder,
  describeAmount,
  NATIVE,
  type Names,
  nameOf,
  Refusal,
} from '../model/index.ts'
import { matchCall, type Policy } from '../policy/index.ts'
import { createNames, grantIn, transfersIn } from '../protocols/index.ts'

/** How many blocks are read one by one where the node keeps no old state. */
const MOST_BLOCKS_READ = 2_000n
const BLOCKS_AT_ONCE = 10n

/** A transaction of the wallet that the store holds no decision for. */
export type LostAction = { hash: Hex; block: string; summary: string }

type Found = { act: Act; calls: readonly Call[]; block: Block }

/**
 * Charges the budgets with what the wallet did since the store last looked, and lists those transactions.
 * Throws a `Refusal` that asks for `--new-store` if the node cannot show them all.
 */
export async function chargeLostActions(gate: Gate, standing: Standing): Promise<LostAction[]> {
  const { snapshot } = standing
  const policy = await findPolicy(gate, snapshot.digest)
  const names = policy?.names ?? createNames(gate.wallet)
  try {
    // A first survey gives a store that has never looked its starting point.
    await surveyAllowances(gate, names, standing)
    const { looks } = (await gate.ledger.read(readLooks)) as Looks
    const { block } = await findStandingLook(gate, looks, snapshot.head)
    const found = await findLost(gate, lensOf(gate), standing, block)
    const lost = found.map((one) => ({ ...one, departures: departuresOf(names, one) }))
    const listed = lost.map(({ act, block, departures }) => ({
      hash: act.hash,
      block: String(block.number),
      summary: summarize(names, act, departures),
    }))
    const transactions = lost.map(({ act, block, calls, departures }) => {
      const rules = policy ? rulesOf(policy, calls) : []
      const charges = departures.map((departure) => ({ ...departure, rules }))
      const mayHaveDrawn = calls.some(({ to, data }) => data !== '0x' && !names.tokens.has(to))
      return { hash: act.hash, charges, mayHaveDrawn, fee: act.fee, time: Number(block.timestamp) }
    })
    await gate.ledger.write((tx) => bookLost(tx, transactions))
    await surveyAllowances(gate, names, standing, { lost: lost.flatMap(({ departures }) => departures) })
    return listed
  } catch (error) {
    throw error instanceof RpcError ? unreadable(error.message, error.retryable) : error
  }
}

function unreadable(why: string, retryable = false): Refusal {
  return new Refusal(
    'STORE_BEHIND',
    `this store lacks some of what the wallet has done, and that cannot be read: ${why}`,
    {
      retryable,
      hint: 'Restore a newer backup, or use a node that keeps old state. Failing both, run `interlock unfreeze --new-store`: what was spent since can then be spent again.',
    },
  )
}

async function findLost(gate: Gate, lens: Lens, standing: Standing, after: bigint): Promise<Found[]> {
  const found: Found[] = []
  for (const block of await findActiveBlocks(gate, lens, standing, after)) {
    for (const act of await Promise.all(block.transactions.map((one) => readPlainAct(lens, one, block))))
      if (act && !(await gate.ledger.read((db) => findStepByAnyHash(db, act.hash))))
        found.push({ act, block, calls: act.calls })
  }
  const unseen = found.find(({ act }) => !act.hasReceipt)
  if (unseen) throw unreadable(`the node no longer keeps the receipt of ${unseen.act.hash}`)
  return found
}

async function readKeptBlock(rpc: Rpc, number: bigint): Promise<Block> {
  const block = await ifKept(rpc, number, (options) => readBlock(rpc, number, options))
  if (!block) throw unreadable(`the node no longer keeps block ${number}`)
  return block
}

/** The blocks after one in which the wallet may have acted, oldest first. */
async function findActiveBlocks(
  gate: Gate,
  lens: Lens,
  { snapshot, state }: Standing,
  after: bigint,
): Promise<Block[]> {
  const { rpc, sender: wallet } = gate
  const last = snapshot.head.number
  const activity = await findActivity(rpc, { account: wallet, slot: lens.history.relaySlot, after, last })
  const blocks: Block[] = []
  if (activity) {
    for (const change of activity.changes) blocks.push(await readKeptBlock(rpc, change.after.block))
    return blocks.sort((a, b) => Number(a.number - b.number))
  }
  // A wallet with a key of its own acts only by its nonces, so the search can stop once it has found them all.
  let missing = lens.history.noncesShowAll
    ? snapshot.nonce - state.nextNonce + (state.gaps?.length ?? 0)
    : Number.POSITIVE_INFINITY
  for (let end = last; end > after && missing > 0; end -= BLOCKS_AT_ONCE) {
    if (last - end >= MOST_BLOCKS_READ)
      throw unreadable(
        `the node keeps no state for block ${after}, and the last ${MOST_BLOCKS_READ} blocks do not hold it all`,
      )
    gate.onProgress?.({
      task: 'Searching for what the store lacks',
      done: last - end,
      total: min(last - after, MOST_BLOCKS_READ),
    })
    const start = max(after, end - BLOCKS_AT_ONCE)
    const numbers = Array.from({ length: Number(end - start) }, (_, index) => end - BigInt(index))
    for (const block of await Promise.all(numbers.map((number) => readKeptBlock(rpc, number)))) {
      missing -= (await walkNonces({ ...lens, wallet }, block, undefined)).used
      const transactions = block.transactions.filter(
        (one) => one.from === wallet || lens.history.isRelayed(one),
      )
      if (transactions.length > 0) blocks.unshift({ ...block, transactions })
    }
  }
  return blocks
}

function departuresOf(
  { wallet, tokens }: Names,
  { act, calls, block: { number: block } }: Found,
): Departure[] {
  const ether = act.wallet === wallet ? -(act.changes.get(NATIVE) ?? 0n) : 0n
  const [first] = calls.filter(({ value }) => value > 0n)
  return [
    ...(ether > 0n ? [{ token: NATIVE, to: first?.to ?? NATIVE, amount: ether, block }] : []),
    ...act.logs
      .flatMap(transfersIn)
      .filter(
        ({ asset, from, to, amount }) =>
          from === wallet && to !== wallet && amount > 0n && tokens.has(asset.address),
      )
      .map(({ asset, to, amount }) => ({ token: asset.address, to, amount, block })),
  ]
}

/** The rules that the gate would have let a transaction's calls pass under. */
function rulesOf(policy: Policy, calls: readonly Call[]): string[] {
  const names = calls.flatMap((call) => {
    try {
      const { rules } = matchCall(policy, call)
      // The chain does not show who asked, so each agent that could have is charged.
      const able = [...policy.agents].filter(([, own]) => rules.some((rule) => own.has(rule)))
      return [undefined, ...able.map(([agent]) => agent)].flatMap((agent) => countedUnder(rules, agent))
    } catch (error) {
      if (error instanceof Refusal) return []
      throw error
    }
  })
  return [...new Set(names)]
}

function summarize(names: Names, act: Act, departures: readonly Departure[]): string {
  const paid = departures.map(
    ({ token, to, amount }) => `${describeAmount(names, token, amount)} to ${nameOf(names, to)}`,
  )
  if (paid.length > 0) return `paid ${paid.join(' and ')}`
  const [granted] = act.logs.flatMap((log) => grantIn(log, names.wallet) ?? [])
  if (granted) return `${granted.stands ? 'set' : 'revoked'} ${describeGrant(names, granted.grant)}`
  const what = act.call ? `a call of ${nameOf(names, act.call.to)}` : 'a deployment'
  return `${what} that ${act.succeeded ? 'paid nothing' : 'reverted'}`
}
