import { type Address, parseEther, zeroAddress } from 'viem'
import type { Decision } from '../../../orchestrator/index.ts'
import { approvalRequest, approve, installGuard, signApproval } from '../../../orchestrator/owner/index.ts'
import type { TestAccount, TestChain } from '../../support/chain.ts'
import { ownerKeys, usdc } from '../../support/trading.ts'
import { openRule, setUpWorkspace, type TestWorkspace } from '../../support/workspace.ts'

/** `approve` and `buy` are those rules' demands for approval by the boss. `rules` take the place of the revoke rule. */
export type ShopSetUp = {
  guarded?: boolean
  approve?: object
  buy?: object
  rules?: object[]
  outflows?: object[]
}

/** A wallet with 1,000 USDC, and a shop of its own that pays 0.001 ETH for 3 USDC. */
export type Shopper = TestWorkspace & {
  token: Address
  shop: Address
  boss: TestAccount
  /** The boss approves a held decision. */
  agree(id: string): Promise<Decision>
  spent(): Promise<bigint>
  allowance(): Promise<bigint>
}

/** Sets up a shopper. */
export async function setUpShopper(chain: TestChain, setUp: ShopSetUp = {}): Promise<Shopper> {
  const { rules = [{ name: 'revoke', revokes: true }], outflows = [] } = setUp
  const [token, boss] = [await chain.deploy('UsdcLikeToken'), await chain.newAccount()]
  const terms = [token, usdc(3), zeroAddress, parseEther('0.001')]
  const shop = await chain.deploy('Shop', terms, { value: parseEther('0.1') })
  const demand = (approval?: object) => approval && { approval: { approvers: ['boss'], ...approval } }
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: { USDC: { address: token, decimals: 6 } },
      addresses: { shop, payee: chain.newAddress(), boss: boss.address },
      rules: [
        openRule('approve', ['USDC'], 'approve(address,uint256)', demand(setUp.approve)),
        openRule('buy', ['shop'], 'buy()', demand(setUp.buy)),
        openRule('transfer', ['USDC'], 'transfer(address,uint256)'),
        ...rules,
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '100 USDC', aggregate: '100 USDC' }],
      outflows: [{ asset: 'USDC', max: '500 USDC' }, ...outflows],
    },
  })
  await chain.write(token, 'mint(address,uint256)', [w.wallet.address, usdc(1000)])
  if (setUp.guarded) await installGuard(w.gate, ownerKeys(w))
  return {
    ...w,
    token,
    shop,
    boss,
    agree: async (id) =>
      approve(w.gate, id, await signApproval(boss.account, (await approvalRequest(w.gate, id)).request)),
    spent: async () => usdc(1000) - (await chain.balanceOf(token, w.wallet.address)),
    allowance: () => chain.allowance(token, w.wallet.address, shop),
  }
}
