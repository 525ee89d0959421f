import { type Address, parseEther } from 'viem'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { lowerAddress } from '../../orchestrator/base/index.ts'
import { KNOWN_TOKENS } from '../../orchestrator/workspace/index.ts'
import { startChain } from '../support/chain.ts'
import { approve, closeWorkspaces, openRule, setUpWorkspace, transfer } from '../support/workspace.ts'

const forkUrl = process.env.BASE_SEPOLIA_RPC_URL || undefined
if (!forkUrl) console.warn('Skipped: set BASE_SEPOLIA_RPC_URL to run against the real USDC and WETH.')

afterAll(closeWorkspaces)

test.skipIf(!forkUrl)("the gate predicts and bounds Base Sepolia's USDC and WETH", async () => {
  const chain = await startChain({ forkUrl })
  onTestFinished(chain.stop)
  const tokens = KNOWN_TOKENS[84532] ?? {}
  const [usdc, weth] = ['USDC', 'WETH'].map((name) => lowerAddress(tokens[name]?.address ?? '')) as [
    Address,
    Address,
  ]
  // Every sender is a fresh account, since anvil's own belong to sweepers on a public chain.
  const [treasury, spender, minter] = [chain.newAddress(), chain.newAddress(), await chain.newAccount()]
  const gate = await setUpWorkspace(chain, {
    config: { scanFromBlock: Number(await chain.client.getBlockNumber()) },
    policy: {
      tokens,
      addresses: { treasury, spender },
      rules: [
        openRule('pay', ['USDC'], 'transfer(address,uint256)'),
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
        openRule('wrap', ['WETH'], 'deposit()', { maxValue: '1 ETH' }),
        openRule('unwrap', ['WETH'], 'withdraw(uint256)'),
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC' }],
      outflows: ['ETH', 'WETH', 'USDC'].map((asset) => ({ asset, max: `10 ${asset}` })),
    },
  })
  const wallet = gate.wallet.address
  const master = await chain.read<Address>(usdc, 'masterMinter() returns (address)')
  await chain.client.setBalance({ address: master, value: parseEther('1') })
  await chain.write(usdc, 'configureMinter(address,uint256)', [minter.address, 20_000_000n], { from: master })
  await chain.write(usdc, 'mint(address,uint256)', [wallet, 20_000_000n], { from: minter.address })

  const { effect } = await gate.lands(transfer('USDC', 'treasury', '2.5 USDC'))
  expect(effect).toEqual([{ kind: 'send', asset: 'USDC', amount: '2.5 USDC', to: 'treasury' }])
  expect(await chain.balanceOf(usdc, treasury)).toBe(2_500_000n)
  await gate.refuses(transfer('USDC', 'treasury', '8 USDC'), 'invariants', 'OUTFLOW_CAP')
  await gate.lands(approve('USDC', 'spender', '2 USDC'))
  await gate.refuses(approve('USDC', 'spender', '4 USDC'), 'invariants', 'SPENDER_ALLOWANCE_CAP')
  expect(await chain.allowance(usdc, wallet, spender)).toBe(2_000_000n)

  await gate.lands({ to: 'WETH', function: 'deposit()', value: '0.3 ETH' })
  await gate.lands({ to: 'WETH', function: 'withdraw(uint256)', args: [parseEther('0.1')] })
  expect(await chain.balanceOf(weth, wallet)).toBe(parseEther('0.2'))
})
