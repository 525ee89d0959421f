import { existsSync, readFileSync } from 'node:fs'
import { type Address, parseEther, zeroHash } from 'viem'
import { describe, expect, it } from 'vitest'
import { type CallTrace, frameSchema, readCallTree } from '../../../orchestrator/chain/index.ts'
import { readSimulatedCall, simulationSchema } from '../../../orchestrator/chain/trace/simulate-source.ts'
import { applyDiff, changeTo, stateDiffSchema } from '../../../orchestrator/chain/trace/state-diff.ts'
import { transfersIn } from '../../../orchestrator/protocols/index.ts'

// Test data of go-ethereum, alloy and execution-apis, which stays under their licences and outside this repository.
const FOLDER = new URL('../../../../shared/data/traces/', import.meta.url)

const text = (name: string): string => readFileSync(new URL(name, FOLDER), 'utf8')
const answer = (name: string): unknown => {
  const file = JSON.parse(text(`${name}.json`))
  return file.result ?? file
}
const tree = (name: string): CallTrace => readCallTree(frameSchema.parse(answer(`geth-call-${name}`)))
const amounts = ({ moves }: CallTrace): bigint[] => moves.map(({ amount }) => amount)

function simulated(name: string): CallTrace {
  const line = (mark: string) =>
    JSON.parse(new RegExp(`^${mark} (.*)`, 'm').exec(text(`${name}.io`))?.[1] ?? '')
  const { from, to, value } = line('>>').params[0].blockStateCalls[0].calls[0]
  const [result] = simulationSchema.parse(line('<<').result)
  if (!result) throw new Error(`${name} holds no call`)
  return readSimulatedCall(from, { to, value: BigInt(value), data: '0x' }, result)
}

describe.skipIf(!existsSync(FOLDER))(
  'recorded traces (skipped where ../shared/data/traces is absent)',
  () => {
    it('show one ERC-20 transfer', () => {
      expect(tree('erc20-transfer').logs.flatMap(transfersIn)).toMatchObject([{ amount: 10_000_000n }])
    })

    it("move a CALLCODE's value once, and give its logs to the caller", () => {
      const trace = tree('callcode-value')
      expect(amounts(trace)).toEqual([parseEther('10')])
      expect(trace.logs.map(({ address }) => address)).toEqual(Array(2).fill(trace.moves[0]?.to))
    })

    it('count nothing of a failed child', () => {
      expect(tree('partly-failed').revert).toBeUndefined()
      expect(tree('partly-failed').logs).toHaveLength(1)
      expect(amounts(tree('failed-value'))).toEqual([])
    })

    it('count a SELFDESTRUCT', () => {
      expect(amounts(tree('selfdestruct'))).toEqual([22882074780407317765077n])
    })

    it.each(['geth-diff-simple', 'alloy-diff-simple'])('%s moves 0.5 ETH and a fee', (name) => {
      const diff = stateDiffSchema.parse(answer(name))
      const changes = Object.entries(applyDiff({}, diff)).flatMap(([address, { balance }]) =>
        balance ? [BigInt(balance) - (diff.pre[address as Address]?.balance ?? 0n)] : [],
      )
      const [half, fee] = [parseEther('0.5'), 1162110000000000n]
      expect(changes).toEqual(expect.arrayContaining([half, fee]))
      expect(changes.reduce((total, change) => total + change)).toBe(0n)
    })

    it('show a cleared delegation', () => {
      const diff = stateDiffSchema.parse(answer('geth-diff-7702-clear'))
      const cleared = Object.entries(applyDiff({}, diff)).filter(
        ([address]) => changeTo(diff, address as Address) === 'code',
      )
      expect(cleared.map(([, state]) => state)).toMatchObject([{ code: '0x', nonce: '0x2' }])
    })

    it('are refused when they are no diff', () => {
      expect(stateDiffSchema.safeParse(answer('geth-prestate-not-diff')).success).toBe(false)
    })

    it('from eth_simulateV1 show two native transfers, or a revert and none', () => {
      expect(amounts(simulated('simulate-forward'))).toEqual([1000n, 1000n])
      expect(simulated('simulate-forward-revert')).toMatchObject({
        revert: expect.anything(),
        moves: [],
        logs: [],
      })
    })
  },
)

it('a slot found only in `pre` became zero', () => {
  const [address, one] = [`0x${'1'.repeat(40)}`, `0x${'1'.padStart(64, '0')}`]
  const diff = stateDiffSchema.parse({
    pre: { [address]: { storage: { [one]: one } } },
    post: { [address]: {} },
  })
  expect(applyDiff({}, diff)).toEqual({ [address]: { stateDiff: { [one]: zeroHash } } })
})
