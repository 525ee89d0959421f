import fc from 'fast-check'
import { pad, toEventSelector, toHex } from 'viem'
import { expect, it } from 'vitest'
import { ZodError } from 'zod'
import { frameSchema, readCallTree } from '../../../orchestrator/chain/index.ts'
import { readSimulatedCall, simulationSchema } from '../../../orchestrator/chain/trace/simulate-source.ts'
import { applyDiff, changeTo, stateDiffSchema } from '../../../orchestrator/chain/trace/state-diff.ts'
import { NATIVE } from '../../../orchestrator/model/index.ts'
import { transfersIn } from '../../../orchestrator/protocols/index.ts'
import { damaged, fuzz, hex, TREASURY, USDC, uint, WALLET } from './rig.ts'

const TRANSFER = toEventSelector('Transfer(address,address,uint256)')
const word = (value: number) => toHex(value, { size: 32 })
const log = { address: USDC, topics: [TRANSFER, pad(WALLET), pad(TREASURY)], data: word(5) }
const frame = {
  type: 'CALL',
  from: WALLET,
  to: USDC,
  value: '0x1',
  gasUsed: '0x1',
  input: '0x',
  output: '0x',
}

/** What a reader gives, or nothing if it rejects the node's answer, which the gate turns into a refusal. */
function understood<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof ZodError) return undefined
    throw error
  }
}

type Frame = { type: string; amount: bigint; fails: boolean; logs: number; calls: readonly Frame[] }

it('a call tree gives the value and logs of exactly the frames that no failure undid', () => {
  const { tree } = fc.letrec<{ tree: Frame }>((tie) => ({
    tree: fc.record({
      type: fc.constantFrom(...frameSchema.shape.type.options),
      amount: uint(64),
      fails: fc.nat(4).map((n) => n === 1),
      logs: fc.nat(2),
      calls: fc.oneof({ maxDepth: 4 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 3 })),
    }),
  }))
  const wire = ({ type, amount, fails, logs, calls }: Frame): object => ({
    ...frame,
    ...{ type, value: toHex(amount), logs: Array(logs).fill(log), calls: calls.map(wire) },
    ...(fails && { error: 'execution reverted' }),
  })
  const standing = (one: Frame): Frame[] => (one.fails ? [] : [one, ...one.calls.flatMap(standing)])
  fuzz(tree, (root) => {
    const { moves, logs, revert } = readCallTree(frameSchema.parse(wire(root)))
    const paying = standing(root).filter(
      ({ type, amount }) => amount > 0n && !/STATIC|DELEGATE|CODE/.test(type),
    )
    expect(moves.map(({ amount }) => amount)).toEqual(paying.map(({ amount }) => amount))
    expect(logs).toHaveLength(standing(root).reduce((total, one) => total + one.logs, 0))
    expect(revert !== undefined).toBe(root.fails)
  })
})

it('a damaged call tree is rejected, or holds only well-formed movements', () => {
  fuzz(damaged({ ...frame, logs: [log], calls: [{ ...frame, logs: [log], calls: [frame] }] }), (answer) => {
    for (const { from, to, amount } of understood(() => readCallTree(frameSchema.parse(answer)))?.moves ?? [])
      expect(`${from} ${to} ${amount}`).toMatch(/^(0x[\da-f]{40} ){2}[1-9]\d*$/)
  })
})

it('a damaged simulation is a success only with status 1, and then never loses the value sent', () => {
  const result = { status: '0x1', returnData: '0x', gasUsed: '0x1', logs: [log, { ...log, address: NATIVE }] }
  const call = { to: TREASURY, value: 5n, data: '0x' } as const
  fuzz(damaged([{ calls: [result] }]), (answer) => {
    const read = () => simulationSchema.parse(answer).map((one) => readSimulatedCall(WALLET, call, one))
    for (const { revert, moves } of understood(read) ?? []) {
      expect(revert === undefined).toBe(answer[0]?.calls[0]?.status === '0x1')
      if (!revert) expect(moves).toMatchObject([{ from: WALLET, to: TREASURY, amount: 5n }])
    }
  })
})

it("a damaged state diff is rejected, or still shows the change to the wallet's storage", () => {
  const account = (value: number) => ({ balance: '0x1', nonce: value, storage: { [word(0)]: word(value) } })
  fuzz(damaged({ pre: { [WALLET]: account(1) }, post: { [WALLET]: account(2) } }), (answer) => {
    const diff = understood(() => stateDiffSchema.parse(answer))
    if (!diff) return
    expect(changeTo(diff, WALLET)).toBe('storage')
    expect(applyDiff({}, diff)[WALLET]?.stateDiff).toHaveProperty(word(0))
  })
})

it("a contract's log of any shape gives transfers of its own token, or none", () => {
  const events = [
    'TransferSingle(address,address,address,uint256,uint256)',
    'TransferBatch(address,address,address,uint256[],uint256[])',
  ]
  const topic = fc.constantFrom(TRANSFER, ...events.map((event) => toEventSelector(event)))
  const words = fc.array(fc.oneof(hex(32), fc.constantFrom(0, 1, 2, 64, 128).map(word)), { maxLength: 7 })
  fuzz(fc.tuple(topic, fc.array(hex(32), { maxLength: 3 }), words, fc.nat(1)), ([first, rest, body, cut]) => {
    const data = `0x${body
      .map((one) => one.slice(2))
      .join('')
      .slice(2 * cut)}` as const
    for (const { asset, from, to, amount } of transfersIn({ address: USDC, topics: [first, ...rest], data }))
      expect(`${asset.address} ${from} ${to} ${amount}`).toMatch(
        new RegExp(`^${USDC}( 0x[\\da-f]{40}){2} \\d+$`),
      )
  })
})
