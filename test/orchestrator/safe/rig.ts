import type { Address, TransactionReceipt } from 'viem'
import { carry, wrapForModule } from '../../../orchestrator/accounts/index.ts'
import type { Action } from '../../../orchestrator/index.ts'
import { type Call, parseAction, propose } from '../../../orchestrator/model/index.ts'
import { matchCall } from '../../../orchestrator/policy/index.ts'
import type { TestChain } from '../../support/chain.ts'
import { sendAs } from '../../support/guard.ts'
import { type SafeWorkspace, setUpSafe } from '../../support/safe.ts'
import { openRule, type Rules, type SetUp } from '../../support/workspace.ts'

/** A Safe with 1,000 USDC and 1 ETH, that may pay a treasury and buy from a shop. The shop's price is 10 USDC. */
export type SafeRig = SafeWorkspace & {
  usdc: Address
  treasury: Address
  shop: Address
  rules: Required<Rules>
  /** The operator's call for an action, as a thief would make it. */
  forge(action: Action): Call
  /** Sends that with the operator's key, around the gate. */
  steal(action: Action): Promise<TransactionReceipt>
}

/** The call that buys from the shop. */
export const BUY = { to: 'shop', function: 'buy()' }

/** What a purchase may cost. */
export const PRICE = [{ kind: 'send', asset: 'USDC', max: '30 USDC' }] as const

/** `shop` makes another shop than the honest one. */
export async function setUpSafeRig(
  chain: TestChain,
  {
    shop: makeShop,
    version,
    ...setUp
  }: SetUp & { shop?(usdc: Address): Promise<Address>; version?: '1.5.0' } = {},
): Promise<SafeRig> {
  const [usdc, treasury] = [await chain.deployToken('USDC', 6), chain.newAddress()]
  const shop = await (makeShop?.(usdc) ?? chain.deploy('Shop', [usdc, 10_000_000n, usdc, 0n]))
  const rules = {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury, shop },
      rules: [
        { name: 'pay-eth', to: ['treasury', 'self'], maxValue: '1 ETH' },
        {
          name: 'pay',
          to: ['USDC'],
          function: 'transfer(address to, uint256 amount)',
          args: { to: { in: ['treasury'] } },
        },
        {
          name: 'approve',
          to: ['USDC'],
          function: 'approve(address spender, uint256 amount)',
          args: { spender: { in: ['shop'] } },
        },
        openRule('buy', ['shop'], 'buy()'),
        { name: 'revoke', revokes: true },
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '50 USDC', aggregate: '50 USDC' }],
      outflows: [
        { asset: 'ETH', max: '1 ETH', window: '24h' },
        { asset: 'USDC', max: '100 USDC', window: '24h' },
      ],
    },
  }
  const w = await setUpSafe(chain, { ...rules, ...setUp }, version)
  await chain.write(usdc, 'mint(address,uint256)', [w.safe.address, 1_000_000_000n])
  await chain.pay(w.safe.address, 10n ** 18n)

  let id = 0n
  function forge(action: Action): Call {
    const policy = w.gate.draft()
    const { calls } = propose(policy.names, policy.chainId, parseAction(action, 'theft'), 'theft').intent
    return wrapForModule(
      w.module,
      policy,
      id++,
      calls.map((call) => carry(policy, matchCall(policy, call))),
    ).call
  }
  return {
    ...w,
    usdc,
    treasury,
    shop,
    rules,
    forge,
    steal: (action) => sendAs(chain, w.wallet, forge(action)),
  }
}
