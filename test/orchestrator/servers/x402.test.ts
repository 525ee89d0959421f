import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Address, Hex } from 'viem'
import { expect, it, onTestFinished } from 'vitest'
import { stringify } from '../../../orchestrator/base/index.ts'
import { interlockAccount } from '../../../orchestrator/index.ts'
import type { TypedData } from '../../../orchestrator/model/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { LONG } from '../../support/long.ts'
import { payment, submitSigned } from '../../support/signatures.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'

const PRICE = 10_000n

const chain = await useChain()

/** Answers 402 with its terms, and 200 once the payment in the header has settled on chain. */
async function startPaidApi(asset: Address, payTo: Address): Promise<string> {
  const server = createServer(({ headers }, response) => {
    const demand = () => response.writeHead(402).end(stringify({ asset, payTo, amount: PRICE }))
    if (!headers['x-payment']) return demand()
    const paid: { typedData: TypedData; signature: Hex } = JSON.parse(atob(String(headers['x-payment'])))
    submitSigned(chain, paid.typedData, paid.signature).then(() => response.end('sunny'), demand)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

it(
  'a wallet with no ETH pays an HTTP 402 server 200 times, stops at its cap, and reconciles clean',
  LONG,
  async () => {
    const [usdc, api] = [await chain.deploy('UsdcLikeToken'), chain.newAddress()]
    const w = await setUpWorkspace(chain, {
      wallet: await chain.newAccount(0),
      policy: {
        tokens: { USDC: { address: usdc, decimals: 6 } },
        rules: [
          { name: 'x402', sign: 'payment', token: 'USDC', to: [api], max: '0.05 USDC', maxLifetime: '1h' },
        ],
      },
      invariants: { outflows: [{ asset: 'USDC', max: '2 USDC', window: '24h' }] },
    })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1_000n * PRICE])
    const [url, account] = [await startPaidApi(usdc, api), interlockAccount(w)]
    async function buy(): Promise<string> {
      const terms = (await (await fetch(url)).json()) as { asset: Address; payTo: Address; amount: string }
      const typedData = payment(terms.asset, {
        from: account.address,
        to: terms.payTo,
        value: BigInt(terms.amount),
      })
      const signature = await account.signTypedData(typedData as never)
      return (
        await fetch(url, { headers: { 'x-payment': btoa(stringify({ typedData, signature })) } })
      ).text()
    }

    for (let bought = 0; bought < 200; bought++) expect(await buy()).toBe('sunny')
    await expect(buy()).rejects.toThrow('OUTFLOW_CAP')
    expect(await chain.balanceOf(usdc, api)).toBe(200n * PRICE)
    const report = await reconcile(w.gate)
    expect(report).toMatchObject({ status: 'clean', matched: { length: 200 }, notices: [], charges: [] })
    expect(report.assets).toMatchObject([{ authorized: '2 USDC', actual: '2 USDC' }])
  },
)
