import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, it } from 'vitest'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER, startChain } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { approve, closeWorkspaces, everydayRules, setUpWorkspace, transfer } from '../../support/workspace.ts'

const PAST_BLOCKS = 1_000

afterAll(closeWorkspaces)

it.concurrent.for([2, 12])(
  'with %i s blocks and a node that is often a block behind, default settings pay, approve and catch a theft',
  { ...LONG, timeout: 240_000 },
  async (seconds, { expect, onTestFinished }) => {
    const genesis = Math.floor(Date.now() / 1000) - PAST_BLOCKS * seconds
    const chain = await startChain({ args: ['--timestamp', String(genesis)] })
    const node = await startProxy(chain.url)
    onTestFinished(() => node.close().finally(chain.stop))
    await chain.client.mine({ blocks: PAST_BLOCKS, interval: seconds })
    const usdc = await chain.deployToken('USDC', 6)
    const w = await setUpWorkspace(chain, {
      ...everydayRules(usdc, chain.newAddress()),
      config: { rpcUrl: node.url },
    })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 9_000_000n])
    await chain.client.mine({ blocks: 1 })
    await chain.client.setIntervalMining({ interval: seconds })
    let requests = 0
    node.faults = { lag: () => Number(requests++ % 3 === 0) }
    const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })

    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
    const { events, problems } = await watcher.tick()
    expect([events.filter(({ level }) => level === 'alert'), problems]).toEqual([[], []])
    // Neither was priced again for waiting its block.
    expect((await w.trail()).filter(({ type }) => type === 'attempt')).toHaveLength(2)

    await chain.submit(usdc, 'transfer(address,uint256)', [STRANGER, 1n], { from: w.wallet.address })
    while (!(await watcher.tick()).frozen) await sleep(1_000)
    node.faults = {}
    expect(await reconcile(w.gate)).toMatchObject({ findings: [{ class: 'unauthorized' }], unchecked: [] })
  },
)
