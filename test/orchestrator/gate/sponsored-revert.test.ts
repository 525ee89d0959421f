import { decodeFunctionData, type Hex, parseAbi, parseEther } from 'viem'
import { afterAll, expect, it, vi } from 'vitest'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { useChain } from '../../support/workspace.ts'
import { used } from '../effects/rig.ts'

const STATION = parseAbi(['function execute(address wallet, address to, uint256 value, bytes payload)'])
const PATIENCE = { timeout: 30_000 }

const chain = await useChain()
afterAll(closeRigs)

it('a reverted sponsored payment that a stranger then hands straight to the wallet is never called failed', async () => {
  const w = await setUpRig(chain, await chain.deployToken('USDC', 6), 'sponsored', {
    config: { waitSeconds: 0.2 },
  })
  const { address } = w.wallet
  const first = await w.send({ to: 'treasury', value: '1' })
  await vi.waitFor(async () => expect((await w.decision(first.id)).status).toBe('executed'), PATIENCE)

  const pay = { to: 'treasury', value: '7', idempotencyKey: 'invoice' }
  w.setFaults({ writeDelayMs: 1_000 })
  const sending = w.send(pay)
  await vi.waitUntil(() => w.sends() > 0, { ...PATIENCE, interval: 2 })
  await chain.client.setBalance({ address, value: 0n })
  const { id } = await sending
  await vi.waitFor(
    async () => expect((await w.decision(id)).reason).toContain('submit its signature'),
    PATIENCE,
  )
  w.setFaults()
  await chain.client.setBalance({ address, value: parseEther('1') })

  const hash = (await w.decision(id)).transactions[0]?.hash as Hex
  const { input } = await chain.client.getTransaction({ hash })
  const [, ...signed] = decodeFunctionData({ abi: STATION, data: input }).args
  await chain.write(address, 'execute(address,uint256,bytes)', signed)

  expect(await w.send(pay)).toMatchObject({
    id,
    status: 'unknown',
    reason: expect.stringContaining('may have been made'),
  })
  expect(await w.books()).toMatchObject({ paid: 8n, open: 1 })
  expect(await used(w, 'ETH outflow')).toBe(8n)
})
