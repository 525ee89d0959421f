import type { Address, Hex } from 'viem'
import { ETHER } from '../../model/index.ts'
import { WrongBlock } from '../block-proof.ts'
import { readAll } from '../bulk-read.ts'
import type { Head } from '../head.ts'
import { balanceQuery } from '../holdings.ts'
import { type Query, SLOT_GETTER, type StateOverrides, viewAt, wordOf } from '../reader.ts'
import type { Rpc } from '../rpc/rpc.ts'
import type { StateDiff } from './state-diff.ts'
import type { CallTrace } from './trace.ts'

// A debug trace cannot show which block it ran on. So the state that it started from is compared with a read that can.

/** The OP stack's fee vaults. */
const FEE_VAULT = /^0x420{36}(11|19|1a|1b)$/

/** Refuses a diff unless its old values match the block's state, with `earlier` laid over that. */
export async function assertStartsFrom(
  rpc: Rpc,
  head: Head,
  earlier: StateOverrides,
  { pre, post }: StateDiff,
): Promise<void> {
  const state = { ...earlier }
  const claims: { query: Query; value: bigint }[] = []
  for (const address of Object.keys({ ...pre, ...post }) as Address[]) {
    const [before, after] = [pre[address], post[address]]
    if (after?.balance !== undefined)
      claims.push({ query: balanceQuery(ETHER, address), value: before?.balance ?? 0n })
    for (const slot of Object.keys({ ...before?.storage, ...after?.storage }) as Hex[]) {
      state[address] = { ...earlier[address], code: SLOT_GETTER }
      claims.push({ query: { target: address, data: slot }, value: BigInt(before?.storage?.[slot] ?? 0) })
    }
  }
  const answers = await readAll(
    viewAt(rpc, head, state),
    claims.map(({ query }) => query),
  )
  // A precompile runs no code that is placed on it, so its slots give no answer.
  if (claims.some(({ value }, index) => (wordOf(answers[index]) ?? value) !== value))
    throw new WrongBlock(rpc, head.number)
}

/** Whether a call tree and a diff agree on the native coin that each account gains, apart from those that fees touch. */
export function movesAgree(from: Address, head: Head, step: CallTrace, { pre, post }: StateDiff): boolean {
  const gains = new Map<Address, bigint>(step.frames.map(({ to }) => [to, 0n]))
  for (const move of step.moves) {
    gains.set(move.from, (gains.get(move.from) ?? 0n) - move.amount)
    gains.set(move.to, (gains.get(move.to) ?? 0n) + move.amount)
  }
  return [...gains].every(([account, gain]) => {
    const balance = post[account]?.balance
    const shown = balance === undefined ? 0n : balance - (pre[account]?.balance ?? 0n)
    const isDeleted = pre[account] !== undefined && post[account] === undefined
    return shown === gain || isDeleted || [from, head.miner].includes(account) || FEE_VAULT.test(account)
  })
}
