import { concat } from 'viem'
import { afterAll, expect, it } from 'vitest'
import { approvalRequest } from '../../../orchestrator/owner/index.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { closeRigs, type Shape, setUpRig } from '../../support/executors.ts'
import { everydayRules, openRule, setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
afterAll(closeRigs)

/** ERC-8021's suffix for the code "ab". */
const data = `0x61620200${'8021'.repeat(8)}` as const

async function setUp(terms: object = {}) {
  const rule = { name: 'pay', to: ['treasury'], maxValue: '5 ETH', attributionTag: true, ...terms }
  return setUpWorkspace(chain, {
    wallet: await chain.newAccount(1),
    policy: { addresses: { treasury: chain.newAddress() }, rules: [rule] },
    invariants: { outflows: [{ asset: 'ETH', max: '9 ETH' }] },
  })
}

it('an approver of ETH with a builder code is told its payee', async () => {
  const w = await setUp({ approval: { approvers: [STRANGER] } })
  for (const declared of [undefined, [{ kind: 'send', asset: 'ETH', max: '0.1 ETH' } as const]]) {
    const action = { to: 'treasury', value: '0.1 ETH', data, expect: declared }
    const { id } = await w.send({ ...action, idempotencyKey: String(Boolean(declared)) })
    const { request } = await approvalRequest(w.gate, id)
    expect(JSON.parse(request.message.worstCase)).toMatchObject([{ asset: 'ETH', to: expect.any(String) }])
  }
})

it('ETH with a builder code is lowered to the balance', async () => {
  const w = await setUp()
  const { attempts = [] } = await w.send({ to: 'treasury', value: '5 ETH', data }, { adapt: true })
  expect([attempts.at(0)?.code, attempts.at(-1)?.status]).toEqual(['INSUFFICIENT_BALANCE', 'executed'])
})

/** A wallet behind a proxy, whose rules allow a builder code on ETH and on a token. */
async function setUpTagged(shape: Shape) {
  const usdc = await chain.deployToken('USDC', 6)
  const w = await setUpRig(chain, usdc, shape)
  const rules = [
    { name: 'eth', to: ['treasury'], maxValue: '1 ETH', attributionTag: true },
    openRule('usdc', ['USDC'], 'transfer(address,uint256)', { attributionTag: true }),
  ]
  await w.anchor({ policy: { ...everydayRules(usdc, w.treasury).policy, rules } })
  return w
}

it('ETH with a builder code needs no gas estimate once its like has been seen', async () => {
  const w = await setUpTagged('local')
  await w.lands({ to: 'treasury', value: '1' })
  await w.lands({ to: 'treasury', value: '2', data })
  w.proxy.reset()
  await w.lands({ to: 'treasury', value: '3', data })
  await w.lands({ to: 'treasury', value: '4' })
  expect(w.proxy.calls.map(({ method }) => method)).not.toContain('eth_estimateGas')
})

it.each(['ETH', 'USDC'])(
  'KeeperHub refuses %s with a builder code, and says to leave it out',
  async (asset) => {
    const w = await setUpTagged('direct')
    const plain =
      asset === 'ETH'
        ? ({ to: 'treasury', value: '1', data: '0x' } as const)
        : { to: 'USDC', data: calldata('transfer(address,uint256)', [w.treasury, 1n]) }
    const tagged = { ...plain, data: concat([plain.data, data]) }
    expect(await w.refuses(tagged, 'simulate', 'NOT_EXPRESSIBLE')).toMatchObject({
      reason: expect.stringContaining('builder code'),
      hint: expect.stringContaining('Send it without one'),
    })
    await w.lands(plain)
  },
)
