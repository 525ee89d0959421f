import { parseEther } from 'viem'
import { reopenReorged } from '../../orchestrator/gate/lifecycle/reorg.ts'
import type { RpcProxy } from '../../sandbox/provider/proxy.ts'
import type { TestChain } from './chain.ts'
import { tripsToBroadcast } from './lock-step.ts'
import { ROUTER, swapAction } from './price.ts'
import type { Protocols } from './protocols.ts'
import { approve, ON_SQLITE, openRule, setUpWorkspace, transfer } from './workspace.ts'

/** Sequential round trips up to and including the broadcast, by kind of call. */
export type Trips = { transfer: number; approval: number; swap: number }

/** Counts them in a warm process, for a new wallet whose policy names this many spenders, each with a live allowance. */
export async function countTrips(
  chain: TestChain,
  proxy: RpcProxy,
  { weth, usdc, swapRouter }: Protocols,
  spenderCount: number,
): Promise<Trips> {
  const wallet = await chain.newAccount()
  const spenders = [swapRouter, ...Array.from({ length: spenderCount - 1 }, chain.newAddress)]
  await chain.write(weth, 'transfer(address,uint256)', [wallet.address, parseEther('1')])
  for (const spender of spenders)
    await chain.write(weth, 'approve(address,uint256)', [spender, 1n], { from: wallet.address })
  const w = await setUpWorkspace(chain, {
    wallet,
    config: { rpcUrl: proxy.url },
    env: ON_SQLITE,
    policy: {
      tokens: { WETH: { address: weth, decimals: 18 }, USDC: { address: usdc, decimals: 6 } },
      addresses: Object.fromEntries(spenders.map((address, at) => [at ? `spender${at}` : 'router', address])),
      rules: [
        openRule('transfer', ['WETH'], 'transfer(address,uint256)'),
        openRule('approve', ['WETH'], 'approve(address,uint256)'),
        openRule('swap', ['router'], ROUTER.exactInputSingle),
      ],
    },
    invariants: {
      allowances: [{ token: 'WETH', perSpender: '0.5 WETH', aggregate: '1 WETH' }],
      outflows: [{ asset: 'WETH', max: '1 WETH', window: '24h' }],
    },
  })
  const payment = transfer('WETH', 'spender1', '0.01 WETH')
  await w.lands(payment)
  const { allowances } = await w.status()
  if (allowances.length !== spenderCount) throw new Error(`the ledger knows ${allowances.length} allowances`)

  async function count(action: Parameters<typeof w.lands>[0]): Promise<number> {
    // Once a minute, the newest settled step is first checked against a reorg.
    await reopenReorged(w.gate)
    return tripsToBroadcast(proxy, () => w.lands(action))
  }
  return {
    transfer: await count(payment),
    approval: await count(approve('WETH', 'router', '0.1 WETH')),
    swap: await count(swapAction({ amountIn: '0.1 WETH', minOut: '190 USDC' })),
  }
}
