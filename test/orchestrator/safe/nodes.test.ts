import { expect, it, onTestFinished } from 'vitest'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { planPolicyAnchor, submit } from '../../../orchestrator/owner/index.ts'
import { openModelRig } from '../../../sandbox/provider/model-rig.ts'
import { LONG } from '../../support/long.ts'
import { approve, transfer, useChain } from '../../support/workspace.ts'
import { BUY, PRICE, setUpSafeRig } from './rig.ts'

const chain = await useChain()

it.each(['hosted', 'free'] as const)(
  'behind the %s node, a Safe pays and is anchored again, and its thief is frozen out',
  { ...LONG, timeout: 240_000 },
  async (plan) => {
    const model = await openModelRig(chain.url)
    try {
      const w = await setUpSafeRig(chain, { config: { rpcUrl: model.node.url } })
      const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
      await watcher.tick()
      await model.start(plan, w.usdc)

      await w.lands(transfer('USDC', 'treasury', '5 USDC'))
      w.write({ invariants: { ...w.rules.invariants, minBalances: [{ asset: 'USDC', min: '1 USDC' }] } })
      await submit(w.gate, (await planPolicyAnchor(w.gate)).calls, w.owner.account)
      await w.lands({ calls: [approve('USDC', 'shop', '10 USDC'), BUY], expect: [...PRICE] })
      expect((await watcher.tick()).frozen).toBe(false)

      await w.steal(transfer('USDC', 'treasury', '1 USDC'))
      const isFrozen = async (): Promise<boolean> => {
        await watcher.tick()
        return chain.read(w.registries.freezeSwitch, 'isFrozen(address) returns (bool)', [w.wallet.address])
      }
      await expect.poll(isFrozen, { timeout: 60_000, interval: 500 }).toBe(true)
    } finally {
      await model.stop()
      await model.close()
    }
  },
)

it('a node that shows only half of an anchoring is waited for', LONG, async () => {
  const model = await openModelRig(chain.url)
  onTestFinished(model.close)
  const w = await setUpSafeRig(chain, { config: { rpcUrl: model.node.url } })
  w.write({ invariants: { ...w.rules.invariants, minBalances: [{ asset: 'USDC', min: '1 USDC' }] } })
  await w.anchor()
  const pay = transfer('USDC', 'treasury', '5 USDC')
  model.node.faults = { lag: 1 }
  expect(await w.send(pay)).toMatchObject({ code: 'STALE_SNAPSHOT', retryable: true })
  model.node.faults = {}
  await w.lands(pay)
})
