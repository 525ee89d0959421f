import { JsonRpcProvider } from 'ethers'
import { createWalletClient, getAddress, http, publicActions } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { consoleLink, serve } from '../../../orchestrator/servers/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { chromiumPath, launchBrowser, openTab } from '../../support/browser.ts'
import { calldata } from '../../support/chain.ts'
import { LONG } from '../../support/long.ts'
import { approve, transfer, useChain } from '../../support/workspace.ts'
import { closeServed, connectAgent, httpTransport, newToken } from '../servers/support.ts'
import { BUY, PRICE, type SafeRig, setUpSafeRig } from './rig.ts'

const chain = await useChain()

describe('every door means the Safe', LONG, () => {
  const token = newToken()
  let w: SafeRig
  let server: Awaited<ReturnType<typeof serve>>
  const rpcUrl = (): string => `${server.url.replace('//', `//agent:${token}@`)}/rpc`

  beforeAll(async () => {
    w = await setUpSafeRig(chain, {
      config: { watch: { pollSeconds: 3_600 } },
      env: { INTERLOCK_TOKEN: token },
    })
    server = await serve([w.workspace], { port: 0 })
  })
  afterAll(async () => {
    await server.close()
    await closeServed()
  })

  it('MCP', async () => {
    const agent = await connectAgent(httpTransport({ url: server.url, token }))
    expect((await agent.call('get_wallet_address')).json.address).toBe(getAddress(w.safe.address))
    const paid = await agent.call('transfer_erc20', { tokenAddress: 'USDC', to: 'treasury', amount: '2' })
    expect(paid.decision, paid.text).toMatchObject({ status: 'executed' })
    expect(await chain.balanceOf(w.usdc, w.safe.address)).toBe(998_000_000n)
  })

  it('JSON-RPC, through ethers', async () => {
    const provider = new JsonRpcProvider(rpcUrl(), undefined, { pollingInterval: 50 })
    const signer = await provider.getSigner()
    expect(signer.address).toBe(getAddress(w.safe.address))
    const receipt = await (await signer.sendTransaction({ to: w.treasury, value: 5n })).wait()
    provider.destroy()
    expect([receipt?.status, await chain.balanceOf('ETH', w.treasury)]).toEqual([1, 5n])
  })

  it('JSON-RPC, through viem, where a bundle is atomic and a signature is refused', async () => {
    const client = createWalletClient({
      chain: chain.client.chain,
      account: w.safe.address,
      transport: http(rpcUrl()),
      pollingInterval: 50,
    }).extend(publicActions)
    const pay = { to: w.usdc, data: calldata('transfer(address,uint256)', [w.treasury, 1n]) }
    const { id } = await client.sendCalls({ calls: [pay, pay], forceAtomic: true })
    expect(await client.waitForCallsStatus({ id })).toMatchObject({
      status: 'success',
      atomic: true,
      receipts: [{ status: 'success' }],
    })
    await expect(client.signMessage({ message: 'Hello' })).rejects.toThrow(/nothing signs for the Safe/)
  })

  it.skipIf(!chromiumPath)("the console, which shows the thief's figure", async () => {
    const browser = await launchBrowser()
    try {
      const { page, faults } = await openTab(browser, consoleLink(server.url, token))
      await expect
        .poll(() => page.locator('#app').innerText(), { timeout: 30_000 })
        .toMatch(
          /What a thief could take\s+1 ETH a day, to treasury\s+100 USDC a day, to treasury, or to anyone/i,
        )
      expect(faults).toEqual([])
    } finally {
      await browser.close()
    }
  })
})

it('a node with only eth_simulateV1 serves a Safe', LONG, async () => {
  const node = await startProxy(chain.url, { missingMethods: ['debug_traceCall', 'debug_traceTransaction'] })
  try {
    const w = await setUpSafeRig(chain, { config: { rpcUrl: node.url } })
    await w.lands(transfer('USDC', 'treasury', '5 USDC'))
    await w.lands({ to: 'treasury', value: '0.5 ETH' })
    await w.lands({ calls: [approve('USDC', 'shop', '10 USDC'), BUY], expect: [...PRICE] })
    expect(await reconcile(w.gate)).toMatchObject({ status: 'clean' })
    await w.steal(transfer('USDC', 'treasury', '1 USDC'))
    expect((await reconcile(w.gate)).findings).toMatchObject([{ class: 'unauthorized' }])
  } finally {
    await node.close()
  }
})
