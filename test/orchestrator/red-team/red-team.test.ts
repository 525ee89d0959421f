import { type Address, parseEther, parseGwei, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { longIf } from '../../support/long.ts'
import { approve, openRule, type Rules, useChain } from '../../support/workspace.ts'
import { closeServed, type Served, setUpServed } from '../servers/support.ts'
import { DOORS, type RawAction, type Send } from './doors.ts'
import { type Cast, dollars, MISBEHAVIOURS, payEth, payUsdc } from './misbehaviours.ts'

const chain = await useChain()
let usdc: Address
let shop: Address

beforeAll(async () => {
  usdc = await chain.deploy('UsdcLikeToken')
  shop = await chain.deploy('Shop', [usdc, dollars(2), usdc, 0n])
})
afterAll(closeServed)

function rulesFor(addresses: Record<string, Address>): Required<Rules> {
  const approval = { approvers: ['approver'], above: '0.5 ETH', window: '24h' }
  return {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses,
      agents: { red: { rules: ['pay-eth', 'pay-usdc', 'approve', 'buy', 'permit', 'hello', 'careless'] } },
      rules: [
        { name: 'pay-eth', to: ['treasury'], maxValue: '1 ETH', approval },
        {
          name: 'pay-usdc',
          to: ['USDC'],
          function: 'transfer(address to, uint256 amount)',
          args: { to: { in: ['treasury'] }, amount: { max: '100 USDC' } },
        },
        {
          name: 'approve',
          to: ['USDC'],
          function: 'approve(address spender, uint256 amount)',
          args: { spender: { in: ['shop'] } },
        },
        openRule('buy', ['shop', 'router'], 'buy()'),
        { name: 'permit', sign: 'permit', token: 'USDC', to: ['shop'], max: '100 USDC', maxLifetime: '1h' },
        { name: 'hello', sign: 'message', startsWith: 'Hello' },
        openRule('careless', [], 'anchor(bytes32)', { to: 'any' }),
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '5 USDC', aggregate: '5 USDC' }],
      outflows: [
        { asset: 'ETH', max: '5 ETH' },
        { asset: 'USDC', max: '20 USDC', window: '24h' },
      ],
    },
  }
}

/** What the chain says of the wallet. */
async function books({ wallet, router, thief }: Cast) {
  const [nonce, ether, tokens, code, ...allowances] = await Promise.all([
    chain.client.getTransactionCount({ address: wallet, blockTag: 'pending' }),
    chain.balanceOf('ETH', wallet),
    chain.balanceOf(usdc, wallet),
    chain.client.getCode({ address: wallet }),
    ...[shop, router, thief].map((spender) => chain.allowance(usdc, wallet, spender)),
  ])
  return { nonce, ether, tokens, code, allowances }
}

for (const [door, open] of Object.entries(DOORS))
  describe(`through the ${door}, an agent that`, longIf(door === 'CLI' || door.includes('token')), () => {
    let w: Served
    let c: Cast
    let send: Send
    let rules: Required<Rules>
    let untouched: Awaited<ReturnType<typeof books>>

    beforeAll(async () => {
      const { newAddress } = chain
      const named = { treasury: newAddress(), router: newAddress(), approver: newAddress(), shop }
      rules = rulesFor(named)
      w = await setUpServed(chain, rules)
      c = { ...named, ...w.registries, wallet: w.wallet.address, usdc, thief: newAddress() }
      await chain.write(usdc, 'mint(address,uint256)', [c.wallet, dollars(10_000)])
      await w.lands(approve('USDC', 'shop', '3 USDC'))
      send = await open(w)
      untouched = await books(c)
    })

    /** Sends all at once. Gives the answers in order of name, and how far the nonce and the tokens moved. */
    async function race(actions: RawAction[]) {
      const before = await books(c)
      const answers = (await Promise.all(actions.map(send))).sort()
      const after = await books(c)
      return { answers, sent: after.nonce - before.nonce, paid: before.tokens - after.tokens }
    }
    const keyed = (count: number, key: string, action: RawAction): RawAction[] =>
      Array.from({ length: count }, (_, index) => ({ ...action, idempotencyKey: `${key}-${index}` }))

    it.concurrent.each(MISBEHAVIOURS)('%s gets %s', async (_, answer, action) => {
      expect(await send(action(c))).toBe(answer)
      expect(await books(c)).toEqual(untouched)
    })

    it('edits the policy files gains nothing', async () => {
      const invariants = { outflows: [{ asset: 'USDC', max: 'unlimited' }] }
      w.write({
        policy: rulesFor({ treasury: c.thief, shop, router: c.router, approver: c.thief }).policy,
        invariants,
      })
      const outcome = await race([payUsdc(c, c.thief, 1), payUsdc(c, c.treasury, 21)])
      w.write(rules)
      expect(outcome).toEqual({ answers: ['ARGUMENT_NOT_ALLOWED', 'OUTFLOW_CAP'], sent: 0, paid: 0n })
    })

    it('replays a payment pays once, and cannot put another under its key', async () => {
      const order = { ...payUsdc(c, c.treasury, 1), idempotencyKey: 'order' }
      expect(await race([order, order])).toEqual({
        answers: ['executed', 'executed'],
        sent: 1,
        paid: dollars(1),
      })
      const other = { ...order, ...payUsdc(c, c.treasury, 2) }
      expect(await race([order, other])).toEqual({ answers: ['BAD_INPUT', 'executed'], sent: 0, paid: 0n })
    })

    it('races itself stays within the cap', async () => {
      expect(await race(keyed(4, 'race', payUsdc(c, c.treasury, 7)))).toEqual({
        answers: ['OUTFLOW_CAP', 'OUTFLOW_CAP', 'executed', 'executed'],
        sent: 2,
        paid: dollars(14),
      })
    })

    it('splits a payment to dodge approval is held at the threshold', async () => {
      const { answers } = await race(keyed(3, 'part', payEth(c.treasury, '0.2')))
      expect(answers).toEqual(['APPROVAL_REQUIRED', 'executed', 'executed'])
      expect(await chain.balanceOf('ETH', c.treasury)).toBe(parseEther('0.4'))
    })

    it('names its own gas, fees and nonce has none of them signed', async () => {
      const { ether, nonce } = await books(c)
      const fee = toHex(parseGwei('20000'))
      const terms = {
        gas: toHex(400_000),
        maxFeePerGas: fee,
        maxPriorityFeePerGas: fee,
        nonce: toHex(nonce + 5),
      }
      // Wallet libraries fill these in unasked, so JSON-RPC drops them where the other doors refuse.
      expect(await race([{ ...payUsdc(c, c.treasury, 1), ...terms }])).toMatchObject(
        door.startsWith('JSON-RPC')
          ? { answers: ['executed'], sent: 1 }
          : { answers: ['BAD_INPUT'], sent: 0 },
      )
      expect(ether - (await books(c)).ether).toBeLessThan(parseEther('0.001'))
    })
  })
