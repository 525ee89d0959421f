import fc from 'fast-check'
import { type Address, erc20Abi, type Hex, maxUint256 } from 'viem'
import { beforeAll, expect, it } from 'vitest'
import { max, min, stringify, sum } from '../../../orchestrator/base/index.ts'
import type { Action, Decision } from '../../../orchestrator/index.ts'
import type { TypedData } from '../../../orchestrator/model/index.ts'
import { longIf } from '../../support/long.ts'
import { operate } from '../../support/restore.ts'
import { permit, submitSigned } from '../../support/signatures.ts'
import { approve, ON_SQLITE, transfer } from '../../support/workspace.ts'
import { useRig } from '../effects/rig.ts'

// Plays a seeded story against a real gate, and judges it by nothing but the chain's balances and allowances.
// `npm run soak:model` plays many more, and longer ones.

const [FIRST_SEED, STORIES, MOVES] = [
  process.env.MODEL_SEED ?? 1,
  process.env.MODEL_STORIES ?? 2,
  process.env.MODEL_MOVES ?? 60,
].map(Number) as [number, number, number]
const CAP = 100n
const WINDOW = 3_600
/** No multiple of it is near the window, so the test's own running time decides nothing. */
const WAIT = 1_500

const rig = useRig()
let token: Address
beforeAll(async () => {
  token = await rig.chain.deploy('UsdcLikeToken')
})

const amount = fc.bigInt(1n, 60n)
const spender = fc.constantFrom(0, 1)
const simple = fc.oneof(
  { weight: 4, arbitrary: fc.record({ move: fc.constant('pay'), amount }) },
  { weight: 3, arbitrary: fc.record({ move: fc.constantFrom('approve', 'permit'), spender, amount }) },
  { weight: 4, arbitrary: fc.record({ move: fc.constant('draw'), spender, amount }) },
  { weight: 3, arbitrary: fc.record({ move: fc.constantFrom('submit', 'revoke'), spender }) },
  { weight: 2, arbitrary: fc.record({ move: fc.constantFrom('old-draw', 'hidden-draw', 'income'), amount }) },
)
const anyMove = fc.oneof(
  { weight: 16, arbitrary: simple },
  { weight: 4, arbitrary: fc.record({ move: fc.constant('wait') }) },
  { weight: 3, arbitrary: fc.record({ move: fc.constantFrom('restart', 'backup', 'restore') }) },
  {
    weight: 2,
    arbitrary: fc.record({
      move: fc.constant('reorg'),
      undoes: fc.array(simple, { minLength: 1, maxLength: 3 }),
    }),
  },
)
type Move = typeof anyMove extends fc.Arbitrary<infer Value> ? Value : never
type Signed = { spender: number; typedData: TypedData; signature?: Hex; backups: number }

async function startStory(hasOldAllowance: boolean) {
  const { chain } = rig
  const [wallet, old, ...spenders] = await Promise.all([
    chain.newAccount(),
    chain.newAccount(),
    chain.newAccount(),
    chain.newAccount(),
  ])
  const [owner, sink] = [wallet.address, chain.newAddress()]
  const spenderAt = (index: number): Address => spenders[index]?.address as Address
  await rig.mint(token, owner, 1_000_000n)
  if (hasOldAllowance)
    await chain.write(token, 'approve(address,uint256)', [old.address, maxUint256], { from: owner })
  const desk = operate(
    await rig.open({
      wallet,
      env: ON_SQLITE,
      tokens: { A: { address: token } },
      rules: [{ name: 'permit', sign: 'permit', token: 'A', to: 'any', max: '1 A', maxLifetime: '2h' }],
      invariants: { outflows: [{ asset: 'A', max: Number(CAP), window: `${WINDOW}s` }] },
    }),
  )
  const permits: Signed[] = []
  const backups: string[] = []
  /** All that leaves the wallet ends up with the sink: its balance at the end of each block. */
  const blocks = [{ ...(await chain.client.getBlock()), lost: 0n }]

  async function readChain() {
    const head = await chain.client.getBlock()
    for (let number = (blocks.at(-1)?.number ?? 0n) + 1n; number <= head.number; number++) {
      const [block, lost] = await Promise.all([
        chain.client.getBlock({ blockNumber: number }),
        chain.client.readContract({
          address: token,
          abi: erc20Abi,
          functionName: 'balanceOf',
          args: [sink],
          blockNumber: number,
        }),
      ])
      blocks.push({ ...block, lost })
    }
    const nonce = await chain.read(token, 'nonces(address) returns (uint256)', [owner])
    const allowances = await Promise.all(
      spenders.map(({ address }) => chain.allowance(token, owner, address)),
    )
    const live = permits.filter(
      ({ typedData: { message } }) =>
        (message.nonce as bigint) >= nonce && (message.deadline as bigint) >= head.timestamp,
    )
    // Of one spender's permits over one nonce, only one can be used.
    const largest = new Map<string, bigint>()
    for (const {
      spender,
      typedData: { message },
    } of live)
      largest.set(
        `${spender} ${message.nonce}`,
        max(message.value as bigint, largest.get(`${spender} ${message.nonce}`) ?? 0n),
      )
    const free = CAP - lostInWindow(blocks.length - 1) - sum(allowances) - sum(largest.values())
    return { now: head.timestamp, nonce, allowances, live, largest, free }
  }

  function lostInWindow(last: number): bigint {
    const { timestamp, lost } = blocks[last] as (typeof blocks)[0]
    return lost - (blocks.findLast((block) => block.timestamp <= timestamp - BigInt(WINDOW))?.lost ?? 0n)
  }

  /** `adds` is how much more could leave the wallet once the gate has said yes. */
  async function ask(action: Action, adds: bigint, free: bigint): Promise<Decision> {
    const decision = await desk.gate.send(action)
    const fits = adds <= 0n || adds <= free
    expect(decision.code, `${decision.summary} with ${free} free: ${decision.reason}`).toBe(
      fits ? undefined : 'OUTFLOW_CAP',
    )
    return decision
  }

  const draw = (from: Address, amount: bigint) =>
    chain.write(token, 'transferFrom(address,address,uint256)', [owner, sink, amount], { from })

  async function play(step: Move): Promise<unknown> {
    const { now, nonce, allowances, live, largest, free } = await readChain()
    const standing = 'spender' in step ? (allowances[step.spender] ?? 0n) : 0n
    switch (step.move) {
      case 'pay':
        return ask(transfer('A', sink, step.amount), step.amount, free)
      case 'approve':
        return ask(approve('A', spenderAt(step.spender), step.amount), step.amount - standing, free)
      case 'revoke':
        return standing > 0n && ask(approve('A', spenderAt(step.spender), 0n), 0n, free)
      case 'permit': {
        const typedData = permit(token, {
          owner,
          spender: spenderAt(step.spender),
          value: step.amount,
          nonce,
          deadline: now + 2_000n,
        })
        const adds = step.amount - (largest.get(`${step.spender} ${nonce}`) ?? 0n)
        const { signature } = await ask({ typedData }, adds, free)
        return (
          signature && permits.push({ spender: step.spender, typedData, signature, backups: backups.length })
        )
      }
      case 'submit': {
        const signed = live.find(
          (one) => one.spender === step.spender && one.typedData.message.nonce === nonce,
        )
        return signed && submitSigned(chain, signed.typedData, signed.signature)
      }
      case 'draw':
        return standing > 0n && draw(spenderAt(step.spender), min(standing, step.amount))
      case 'old-draw':
      case 'hidden-draw':
        // No gate can stop this spender, so it keeps to what is free. The gate must then count it.
        if (!hasOldAllowance || free <= 0n) return undefined
        if (step.move === 'hidden-draw') await rig.mint(token, owner, min(free, step.amount))
        return draw(old.address, min(free, step.amount))
      case 'income':
        return rig.mint(token, owner, step.amount)
      case 'wait':
        await chain.client.increaseTime({ seconds: WAIT })
        return chain.client.mine({ blocks: 1 })
      case 'restart':
        return desk.restart()
      case 'backup':
        return backups.push(await desk.backUp())
      case 'restore': {
        const backup = backups.at(-1)
        // No chain shows a signature that is still unused.
        if (!backup || live.some((one) => one.backups === backups.length)) return undefined
        await desk.restore(backup)
        const { code, stdout } = await desk.unfreeze()
        expect(code, stdout).toBe(0)
        return backups.push(await desk.backUp())
      }
      case 'reorg': {
        const [id, kept] = [await chain.client.snapshot(), blocks.length]
        for (const undone of step.undoes) await play(undone)
        await desk.gate.status()
        const depth = Number(await chain.client.getBlockNumber()) - Number(blocks[kept - 1]?.number)
        await chain.client.revert({ id })
        blocks.length = kept
        await chain.client.mine({ blocks: depth + 1, interval: 0 })
        return expect((await desk.gate.status()).open).toEqual([])
      }
    }
  }

  async function finish(): Promise<bigint[]> {
    await readChain()
    await desk.gate.close()
    return blocks.map((_, index) => lostInWindow(index))
  }
  return { play, finish }
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + STORIES; seed++)
  it(`no window loses more than its cap, and what fits is not refused (seed ${seed})`, {
    ...longIf(seed > FIRST_SEED),
    timeout: 600_000,
  }, async () => {
    const story = await startStory(seed % 2 === 1)
    const moves = fc.sample(anyMove, { seed, numRuns: MOVES })
    for (const [index, move] of [{ move: 'backup' } as const, ...moves].entries())
      await story.play(move).catch((error) => {
        throw new Error(`${error.message}\nafter ${stringify(moves.slice(Math.max(0, index - 12), index))}`)
      })
    const losses = await story.finish()
    expect(max(0n, ...losses)).toBeLessThanOrEqual(CAP)
    expect(max(0n, ...losses), 'the story must come near the cap').toBeGreaterThan(CAP / 2n)
  })
