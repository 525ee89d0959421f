import { expect, it } from 'vitest'
import { approvalRequest } from '../../../orchestrator/owner/index.ts'
import { STRANGER } from '../../support/chain.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
/** ERC-8021's suffix for the code "ab". */
const data = `0x61620200${'8021'.repeat(8)}`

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
