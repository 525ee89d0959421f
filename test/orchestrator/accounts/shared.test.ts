import type { Address } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { revoke } from '../../../orchestrator/owner/index.ts'
import { buildChild, killPoints, playRound, seeded } from '../../soak/crash-round.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { EXECUTOR_CHECKS } from '../../support/executor-checks.ts'
import { closeRigs, type Rig, SHAPES, setUpRig } from '../../support/executors.ts'
import { longIf } from '../../support/long.ts'
import { approve, transfer } from '../../support/workspace.ts'

let chain: TestChain
let usdc: Address
let child: Awaited<ReturnType<typeof buildChild>>

beforeAll(async () => {
  ;[chain, child] = await Promise.all([startChain(), buildChild()])
  usdc = await chain.deployToken('USDC', 6)
})
afterAll(async () => {
  child.remove()
  await closeRigs()
  await chain.stop()
})

describe.each(SHAPES)('the %s executor', (shape) => {
  let rig: Rig
  beforeAll(async () => {
    rig = await setUpRig(chain, usdc, shape)
  })

  it.each(Object.entries(EXECUTOR_CHECKS))('%s', (_, check) => check(rig))

  it('transfers, approves and revokes a token', async () => {
    await rig.lands(transfer('USDC', 'treasury', '2 USDC'))
    await rig.lands(approve('USDC', 'spender1', '3 USDC'))
    expect((await revoke(rig.gate, {})).decisions).toMatchObject([{ status: 'executed' }])
    expect(await chain.balanceOf(usdc, rig.treasury)).toBe(2_000_000n)
    expect(await rig.status()).toMatchObject({ frozen: false, allowances: [] })
  })

  // KeeperHub's two shapes differ only on chain, so the direct one is killed only once something may be there.
  const points = killPoints(shape).filter((point) => shape !== 'direct' || point.endsWith('in flight'))
  for (const point of points)
    it(`pays once when killed ${point}`, longIf(point !== 'with the reply in flight'), () =>
      playRound(rig, { child: child.path, points: [point], isDisturbed: false, random: seeded(point) }),
    )

  for (const seed of [1, 2, 3, 4])
    it(`pays once when replies are dropped, delayed and duplicated (seed ${seed})`, longIf(seed > 1), () =>
      playRound(rig, {
        child: child.path,
        points: [],
        isDisturbed: true,
        random: seeded(`${shape}:${seed}`),
      }),
    )
})
