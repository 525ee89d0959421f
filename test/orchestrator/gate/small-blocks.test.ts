import { expect, it, onTestFinished } from 'vitest'
import { freezeChain } from '../../../orchestrator/gate/index.ts'
import { installGuard } from '../../../orchestrator/owner/index.ts'
import { everydayRules, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const chain = await useChain()
const usdc = await chain.deployToken('USDC', 6)

async function shrinkBlocks(gasLimit: bigint): Promise<void> {
  const usual = await chain.client.getBlock()
  onTestFinished(() => chain.client.setBlockGasLimit(usual).then(() => chain.client.mine({ blocks: 1 })))
  await chain.client.setBlockGasLimit({ gasLimit })
  await chain.client.mine({ blocks: 1 })
}

// Each block has room for the transfer, but not for the headroom that the gate would like to add.
it.each([
  { wallet: 'plain', gasLimit: 70_000n },
  { wallet: 'guarded', gasLimit: 120_000n },
])('a $wallet wallet signs no more gas than a block holds', async ({ wallet, gasLimit }) => {
  const treasury = chain.newAddress()
  const w = await setUpWorkspace(chain, everydayRules(usdc, treasury))
  if (wallet === 'guarded')
    await installGuard(w.gate, { owner: w.owner.account, payer: async () => w.owner.account })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1_000_000n])
  await shrinkBlocks(gasLimit)

  await w.lands(transfer('USDC', 'treasury', '1 USDC'))
  expect(await chain.balanceOf(usdc, treasury)).toBe(1_000_000n)
})

it('nor does the guardian, so a freeze reaches the chain', async () => {
  const w = await setUpWorkspace(chain)
  await shrinkBlocks(80_000n)
  expect(await freezeChain(w.gate, 'a test')).toHaveProperty('hash')
})
