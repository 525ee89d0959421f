import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { createInterlock } from '../../../orchestrator/index.ts'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { useChain } from '../../support/workspace.ts'

const chain = await useChain()

afterEach(() => {
  vi.useRealTimers()
})
afterAll(closeRigs)

test('gates that connect to KeeperHub in the same second each hear their own replies', async () => {
  const w = await setUpRig(chain, await chain.deployToken('USDC', 6), 'sponsored')
  const other = await createInterlock({ dir: w.dir, env: w.env })
  const pay = (value: string) => ({ to: 'treasury', value })
  vi.useFakeTimers({ toFake: ['Date'] })
  await Promise.all([w.check(pay('1')), other.check(pay('1'))])
  await other.check(pay('1'))
  vi.useRealTimers()

  // The write and the other gate's next simulation are each their client's third call.
  w.setFaults({ writeDelayMs: 1_500 })
  const paying = w.send(pay('7'))
  await vi.waitUntil(() => w.sends() === 1, 30_000)
  expect(await other.check(pay('5'))).toMatchObject({ status: 'allowed' })
  expect(await paying).toMatchObject({ status: 'executed' })
  await other.close()

  const replies = (await w.trail()).map((entry) => JSON.stringify(entry))
  expect(
    replies.filter((entry) => /keeperhub\.reply.*executionId|executionId.*keeperhub\.reply/.test(entry)),
  ).not.toEqual([])
  expect(await w.books()).toEqual({ paid: 7n, charged: 7n, open: 0 })
  expect(await w.status()).toMatchObject({ frozen: false })
})
