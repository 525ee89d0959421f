import { readFileSync } from 'node:fs'
import { type Address, parseEther } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { policyWarnings } from '../../../orchestrator/owner/index.ts'
import { compilePolicy } from '../../../orchestrator/policy/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { insightSettings, startMarketInsight, swapAction } from '../../support/price.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { inSeconds, payment, submitSigned } from '../../support/signatures.ts'
import { approve, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let market: Protocols

beforeAll(async () => {
  market = await deployProtocols(chain)
})

/** A recipe's two files, with some of their text replaced. */
function recipe(name: string, swaps: [RegExp, string][] = []) {
  const read = (file: string) => {
    const text = readFileSync(
      new URL(`../../../policy/recipes/${name}/${file}.json`, import.meta.url),
      'utf8',
    )
    return JSON.parse(swaps.reduce((result, [from, to]) => result.replace(from, to), text))
  }
  return { policy: read('policy'), invariants: read('invariants') }
}

const usdcAt = (address: Address): [RegExp, string] => [/0x(036CbD|833589)\w+/, address]

it.each(['vendors', 'x402', 'trading'])(
  'the %s recipe is valid as it stands, and gives nothing away',
  (name) => {
    expect(policyWarnings(compilePolicy(recipe(name), STRANGER))).toEqual([])
  },
)

describe('on a chain', () => {
  it('vendors pays a vendor, holds a large day and refuses a stranger', async () => {
    const w = await setUpWorkspace(chain, recipe('vendors', [usdcAt(market.usdc)]))
    await chain.write(market.usdc, 'mint(address,uint256)', [w.wallet.address, 5_000_000_000n])
    await w.lands(transfer('USDC', 'hosting', '400 USDC'))
    expect((await w.send(transfer('USDC', 'design', '200 USDC'))).status).toBe('held')
    await w.refuses(transfer('USDC', STRANGER, '1 USDC'), 'policy')
  })

  it('x402 signs a small payment from a wallet with no ETH, and no large one', async () => {
    const usdc = await chain.deploy('UsdcLikeToken')
    const files = recipe('x402', [usdcAt(usdc)])
    const w = await setUpWorkspace(chain, { ...files, wallet: await chain.newAccount(0) })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1_000_000n])
    const pay = (value: bigint) =>
      payment(usdc, {
        from: w.wallet.address,
        to: files.policy.addresses.api,
        value,
        validBefore: inSeconds(60),
      })
    const typedData = pay(50_000n)
    await submitSigned(chain, typedData, (await w.send({ typedData })).signature)
    expect(await chain.balanceOf(usdc, files.policy.addresses.api)).toBe(50_000n)
    await w.refuses({ typedData: pay(50_001n) }, 'policy')
  })

  it('trading approves and swaps at a fair price, and not with a loose minimum', async () => {
    const insight = await startMarketInsight(market)
    const files = recipe('trading', [
      usdcAt(market.usdc),
      [/0x262666\w+/, market.swapRouter],
      [/\b8453\b/g, '84532'],
    ])
    files.policy.writePolicy.policies['price-safety'].insight = insightSettings(insight)
    const w = await setUpWorkspace(chain, { ...files, env: { INSIGHT_API_KEY: insight.apiKey } })
    await chain.write(market.weth, 'deposit()', [], { value: parseEther('1') })
    await chain.write(market.weth, 'transfer(address,uint256)', [w.wallet.address, parseEther('1')])
    const trade = (minOut: string) => ({
      calls: [approve('WETH', 'router', '1 WETH'), swapAction({ minOut })],
    })
    await w.refuses(trade('1900 USDC'), 'invariants')
    await w.lands(trade('1985 USDC'))
    await insight.close()
  })
})
