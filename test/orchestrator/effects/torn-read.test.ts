import { toHex } from 'viem'
import { expect, it } from 'vitest'
import { transfer } from '../../support/workspace.ts'
import { useRig } from './rig.ts'

const rig = useRig()

it('a read that the node answers from the next block is no mismatch', async () => {
  const { chain } = rig
  const [usdc, to, proxy] = [await chain.deployToken('USDC', 6), chain.newAddress(), await rig.proxy()]
  const w = await rig.open({ tokens: { USDC: { address: usdc } }, config: { rpcUrl: proxy.url } })
  await rig.mint(usdc, w.wallet.address, 10n)
  const block = toHex(await chain.client.getBlockNumber())
  let mined: Promise<unknown> | undefined
  proxy.faults.intercept = async ({ method, params }) => {
    if (method !== 'eth_call' || params[1] !== block || params.length < 4) return undefined
    mined ??= rig.mint(usdc, to, 1n)
    await mined
    const torn = { method, params: params.with(1, 'latest') }
    return { result: await chain.client.request<{ Parameters: unknown[]; ReturnType: unknown }>(torn) }
  }
  await w.lands(transfer('USDC', to, 3n))
  expect(await chain.balanceOf(usdc, to)).toBe(4n)
})
