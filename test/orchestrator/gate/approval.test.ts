import { setTimeout as sleep } from 'node:timers/promises'
import { type Address, type LocalAccount, parseEther } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import {
  approvalRequest,
  approve,
  freeze,
  installGuard,
  reject,
  signApproval,
} from '../../../orchestrator/owner/index.ts'
import { openWorkspace } from '../../../orchestrator/workspace/index.ts'
import type { TestAccount } from '../../support/chain.ts'
import { openRule, setUpWorkspace, transfer, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let first: TestAccount
let second: TestAccount
let safe: Address

beforeAll(async () => {
  ;[first, second] = [await chain.newAccount(), await chain.newAccount()]
  safe = await chain.deploy('ContractOwner', [second.address])
})

async function setUp(approval: object = {}) {
  const treasury = chain.newAddress()
  const policy = {
    addresses: { treasury, first: first.address, safe },
    rules: [
      {
        name: 'pay',
        to: ['treasury'],
        maxValue: '5 ETH',
        approval: { approvers: ['first', 'safe'], ...approval },
      },
    ],
  }
  const w = await setUpWorkspace(chain, {
    policy,
    invariants: { outflows: [{ asset: 'ETH', max: '3 ETH' }] },
  })
  const held = async (value = '1 ETH'): Promise<string> => {
    const decision = await w.send({ to: 'treasury', value })
    expect(decision, decision.reason).toMatchObject({
      status: 'held',
      code: 'APPROVAL_REQUIRED',
      transactions: [],
    })
    return decision.id
  }
  const signed = async (id: string, account: LocalAccount = first.account) =>
    signApproval(account, (await approvalRequest(w.gate, id)).request)
  return { ...w, policy, held, signed, paid: () => chain.balanceOf('ETH', treasury) }
}

describe('a held action', () => {
  it('lands once k of n have agreed, a contract wallet among them, and a retry hears of it once', async () => {
    const w = await setUp({ required: 2 })
    const id = await w.held()
    expect(await w.held()).toBe(id)
    const one = await w.signed(id)
    await approve(w.gate, id, one)
    expect(await approve(w.gate, id, one)).toMatchObject({
      status: 'held',
      approval: { approvedBy: [first.account.address] },
    })
    expect(await w.paid()).toBe(0n)
    const byContract = { ...(await w.signed(id, second.account)), approver: safe }
    expect(await approve(w.gate, id, byContract)).toMatchObject({ id, status: 'executed' })
    expect(await w.send({ to: 'treasury', value: '1 ETH' })).toMatchObject({ id, status: 'executed' })
    expect(await w.paid()).toBe(parseEther('1'))
    expect(await w.held()).not.toBe(id)
  })

  it('is sent once, by whoever has the key, when it was approved where the key is not', async () => {
    const w = await setUp()
    const id = await w.held()
    const keyless = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_WALLET_KEY: undefined } })
    expect((await approve(keyless.gate, id, await w.signed(id))).status).toBe('held')
    await keyless.close()
    const retries = await Promise.all([
      w.send({ to: 'treasury', value: '1 ETH' }),
      w.decision(id),
      w.decision(id),
    ])
    expect(retries.map((decision) => decision.id)).toEqual([id, id, id])
    expect((await w.decision(id)).status).toBe('executed')
    expect(await w.paid()).toBe(parseEther('1'))
  })

  it('that two people release at once is still the answer to its retry', async () => {
    const w = await setUp()
    const id = await w.held()
    const approvals = [await w.signed(id), { ...(await w.signed(id, second.account)), approver: safe }]
    await Promise.allSettled(approvals.map((approval) => approve(w.gate, id, approval)))
    expect(await w.send({ to: 'treasury', value: '1 ETH' })).toMatchObject({ id, status: 'executed' })
    expect(await w.paid()).toBe(parseEther('1'))
  })

  it('passes the whole gate again', async () => {
    const w = await setUp()
    const [one, two] = [await w.held('2 ETH'), await w.held('1.5 ETH')]
    expect((await approve(w.gate, one, await w.signed(one))).status).toBe('executed')
    expect(await approve(w.gate, two, await w.signed(two))).toMatchObject({
      id: two,
      status: 'blocked',
      code: 'OUTFLOW_CAP',
    })
    expect(await w.paid()).toBe(parseEther('2'))
  })

  it('can be rejected', async () => {
    const w = await setUp()
    const id = await w.held()
    const approval = await w.signed(id)
    expect(await reject(w.gate, id, 'not ours')).toMatchObject({ status: 'blocked', code: 'REJECTED' })
    await expect(approve(w.gate, id, approval)).rejects.toMatchObject({ code: 'NOT_HELD' })
  })
})

describe('a threshold', () => {
  it('per action lets small ones go', async () => {
    const w = await setUp({ above: '0.5 ETH', window: 'action' })
    await w.lands({ to: 'treasury', value: '0.5 ETH' })
    await w.lands({ to: 'treasury', value: '0.5 ETH' })
    await w.held('0.51 ETH')
  })

  it("counts only its own rule's calls in a guarded bundle", async () => {
    const [w, usdc] = [
      await setUp({ above: '0.5 ETH', window: 'action' }),
      await chain.deployToken('USDC', 6),
    ]
    const rules = [...w.policy.rules, openRule('usdc', ['USDC'], 'transfer(address,uint256)')]
    const outflows = ['ETH', 'USDC'].map((asset) => ({ asset, max: 'unlimited' }))
    await w.anchor({
      policy: { ...w.policy, tokens: { USDC: { address: usdc, decimals: 6 } }, rules },
      invariants: { outflows },
    })
    await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10n])
    await installGuard(w.gate, { owner: w.owner.account, payer: async () => w.owner.account })
    const bundle = (value: string) => ({
      calls: [transfer('USDC', 'treasury', 1n), { to: 'treasury', value }],
    })
    await w.lands(bundle('0.5 ETH'))
    expect((await w.send(bundle('0.6 ETH'))).status).toBe('held')
  })

  it('per window cannot be evaded by splitting, even all at once', async () => {
    const w = await setUp({ above: '0.5 ETH', window: '24h' })
    const parts = Array.from({ length: 6 }, (_, index) =>
      w.send({ to: 'treasury', value: '0.2 ETH', idempotencyKey: `part-${index}` }),
    )
    const statuses = (await Promise.all(parts)).map(({ status }) => status).sort()
    expect(statuses).toEqual(['executed', 'executed', 'held', 'held', 'held', 'held'])
    expect(await w.paid()).toBe(parseEther('0.4'))
  })
})

describe('an approval', () => {
  it('cannot be replayed, moved to another action, or given by the wallet or a stranger', async () => {
    const w = await setUp()
    const id = await w.held()
    const approval = await w.signed(id)
    const notApprover = { code: 'NOT_AN_APPROVER' }
    await expect(approve(w.gate, await w.held('1.1 ETH'), approval)).rejects.toMatchObject(notApprover)
    await expect(approve(w.gate, id, await w.signed(id, w.wallet.account))).rejects.toMatchObject(notApprover)
    await expect(
      approve(w.gate, id, { ...(await w.signed(id, w.owner.account)), approver: safe }),
    ).rejects.toMatchObject(notApprover)
    await approve(w.gate, id, approval)
    await expect(approve(w.gate, id, approval)).rejects.toMatchObject({ code: 'NOT_HELD' })
    expect(await w.send({ to: 'treasury', value: '1 ETH' })).toMatchObject({ id, status: 'executed' })
    await expect(approve(w.gate, await w.held(), approval)).rejects.toMatchObject(notApprover)
    expect(await w.paid()).toBe(parseEther('1'))
    await expect(
      w.anchor({
        policy: { ...w.policy, rules: [{ name: 'x', to: ['self'], approval: { approvers: ['self'] } }] },
      }),
    ).rejects.toThrow('cannot approve its own')
  })

  it.each(['a freeze', 'a policy change', 'its expiry'])('cannot be used after %s', async (event) => {
    const w = await setUp()
    const id = await w.held()
    const approval = await w.signed(id)
    if (event === 'a freeze') await freeze(w.gate, 'drill', []).then(() => w.unfreeze())
    if (event === 'a policy change')
      await w.anchor({ invariants: { outflows: [{ asset: 'ETH', max: '4 ETH' }] } })
    if (event === 'its expiry')
      await chain.client.increaseTime({ seconds: 3700 }).then(() => chain.client.mine({ blocks: 1 }))
    await expect(approve(w.gate, id, approval)).rejects.toMatchObject({ code: 'NOT_HELD' })
    expect(await w.decision(id)).toMatchObject({
      status: 'blocked',
      code: event === 'its expiry' ? 'APPROVAL_EXPIRED' : 'APPROVAL_VOID',
    })
    expect(await w.paid()).toBe(0n)
  })
})

it('an approver hears how an action ended, though a server released it first', async () => {
  const w = await setUp({ approvers: ['first'] })
  const id = await w.held()
  const signed = await w.signed(id)
  const server = await w.reopen()
  // The approver's process unlocks the key just after its approval is stored, and is slow to.
  w.gate.account.executor.unlock = async () => {
    void server.decision(id)
    await expect.poll(async () => (await w.trail()).some(({ type }) => type === 'attempt')).toBe(true)
  }

  await chain.client.setAutomine(false)
  const approving = approve(w.gate, id, signed)
  await Promise.race([approving, sleep(1_500)])
  await chain.client.mine({ blocks: 1 })
  await chain.client.setAutomine(true)
  expect(await approving).toMatchObject({ status: 'executed' })
})
