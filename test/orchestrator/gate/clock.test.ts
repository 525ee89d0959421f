import { afterEach, expect, it, vi } from 'vitest'
import { createInterlock } from '../../../orchestrator/index.ts'
import { transfer } from '../../support/workspace.ts'
import { useRig } from '../effects/rig.ts'

const DAY = 86_400
const YEAR = 365 * DAY

const rig = useRig()
const realNow = Date.now

afterEach(() => void vi.restoreAllMocks())

function setClock(aheadSeconds: number): void {
  vi.spyOn(Date, 'now').mockImplementation(() => realNow() + aheadSeconds * 1000)
}

async function setUp() {
  // A head that agrees with the clock is taken for the present, and the tests move time faster than it does.
  await idle(60)
  const usdc = await rig.chain.deployToken('USDC', 6)
  const outflows = [
    { asset: 'ETH', max: 'unlimited' },
    { asset: 'USDC', max: '100 USDC', window: '24h' },
  ]
  const w = await rig.open({ tokens: { USDC: { address: usdc } }, invariants: { outflows } })
  await rig.mint(usdc, w.wallet.address, 1_000_000_000n)
  return { w, pay: (amount: number) => transfer('USDC', rig.chain.newAddress(), `${amount} USDC`) }
}

/** Time passes on the chain, which mines no block meanwhile. */
const idle = (seconds: number) => rig.chain.client.increaseTime({ seconds })

it('a payment made while the clock is a year ahead leaves its window after a day', async () => {
  const { w, pay } = await setUp()
  setClock(YEAR)
  await w.lands(pay(100))
  setClock(0)
  await w.refuses(pay(1), 'invariants', 'OUTFLOW_CAP')
  await idle(DAY + 60)
  await rig.chain.client.mine({ blocks: 1 })
  await w.lands(pay(100))
})

it('a clock that is ahead empties no window', async () => {
  const { w, pay } = await setUp()
  await w.lands(pay(100))
  setClock(YEAR)
  await w.refuses(pay(1), 'invariants', 'OUTFLOW_CAP')
})

it('on an idle development chain, a payment counts from when it lands, and its window rolls', async () => {
  const { w, pay } = await setUp()
  await idle(DAY / 2)
  await w.lands(pay(100))
  await idle(DAY - 60)
  await w.refuses(pay(1), 'invariants', 'OUTFLOW_CAP')
  await idle(120)
  await w.lands(pay(100))
})

it('a charge that is stored with a date in the future counts for one window from when it is found', async () => {
  const { w, pay } = await setUp()
  await w.lands(pay(100))
  await w.gate.ledger.write(({ sql }) =>
    sql
      .updateTable('meters')
      .set((row) => ({ time: row('time', '+', YEAR) }))
      .execute(),
  )
  const restarted = await createInterlock({ dir: w.dir, env: w.env })
  try {
    expect(await restarted.send(pay(1))).toMatchObject({ code: 'OUTFLOW_CAP' })
    await idle(DAY - 60)
    expect(await restarted.send(pay(1))).toMatchObject({ code: 'OUTFLOW_CAP' })
    await idle(120)
    expect(await restarted.send(pay(100))).toMatchObject({ status: 'executed' })
  } finally {
    await restarted.close()
  }
})
