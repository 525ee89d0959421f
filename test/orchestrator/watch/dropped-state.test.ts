import { expect, it, onTestFinished } from 'vitest'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { STRANGER, startChain } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { closeWorkspaces, everydayRules, setUpWorkspace, transfer } from '../../support/workspace.ts'

it('a node that can no longer trace an old payment still shows a later theft', LONG, async () => {
  const chain = await startChain({ args: ['--prune-history', '16'] })
  onTestFinished(() => closeWorkspaces().finally(chain.stop))
  const usdc = await chain.deployToken('USDC', 6)
  const w = await setUpWorkspace(chain, everydayRules(usdc, chain.newAddress()))
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 9_000_000n])
  await w.lands(transfer('USDC', 'treasury', '1 USDC'))
  await chain.client.mine({ blocks: 40, interval: 2 })
  const theft = await chain.write(usdc, 'transfer(address,uint256)', [STRANGER, 2_000_000n], {
    from: w.wallet.address,
  })
  await chain.client.mine({ blocks: 40, interval: 2 })

  const { problems, frozen } = await createWatcher(w.gate).tick()
  expect([problems, frozen]).toEqual([[], true])
  const { matched, findings } = await reconcile(w.gate)
  expect(matched).toHaveLength(1)
  expect(findings).toMatchObject([{ class: 'unauthorized', hash: theft.transactionHash }])
  await w.unfreeze()
  expect((await w.status()).budgets).toContainEqual(expect.objectContaining({ used: '3 USDC' }))
})
