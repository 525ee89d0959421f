import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { freezeWallet } from '../../../orchestrator/gate/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()

it('a watcher sends no second freeze while its own process has one on its way', async () => {
  const w = await setUpWorkspace(chain)
  const watcher = createWatcher(w.gate, { anchorEverySeconds: 0 })
  await watcher.tick()
  const guardian = w.guardian.address
  const before = await chain.nonce(guardian)
  await chain.client.setAutomine(false)
  onTestFinished(() => chain.client.setAutomine(true))

  const freezing = freezeWallet(w.gate, { code: 'UNAUTHORIZED', reason: 'a theft' })
  await expect
    .poll(() => chain.client.getTransactionCount({ address: guardian, blockTag: 'pending' }))
    .toBe(before + 1)
  const ticking = watcher.tick()
  // Time for the watcher to send one, if it would.
  await sleep(500)
  await chain.client.mine({ blocks: 1 })
  await chain.client.setAutomine(true)
  await Promise.all([freezing, ticking])
  expect(await chain.nonce(guardian)).toBe(before + 1)
})
