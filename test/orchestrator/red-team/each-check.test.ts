// The gate checks most things twice, so a whole action can stop although one check is gone.
// Each test here leaves a single check standing between an action and its signature.

import { type Address, type LocalAccount, parseEther, type TransactionSerializable, toHex } from 'viem'
import { beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
import { type Clearance, clear } from '../../../orchestrator/gate/check/clear.ts'
import { actionRequest, createRun, newDecisionId, release } from '../../../orchestrator/gate/index.ts'
import { execute } from '../../../orchestrator/gate/lifecycle/execute.ts'
import { issue } from '../../../orchestrator/gate/lifecycle/issue.ts'
import { signingQueue } from '../../../orchestrator/gate/lifecycle/sign.ts'
import { type Action, createInterlock, type Decision } from '../../../orchestrator/index.ts'
import { readAction } from '../../../orchestrator/ledger/index.ts'
import { approvalRequest, approve, freeze, signApproval } from '../../../orchestrator/owner/index.ts'
import { openWorkspace } from '../../../orchestrator/workspace/index.ts'
import { STRANGER, type TestAccount } from '../../support/chain.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const PAY = { to: 'treasury', value: '0.6 ETH' }
const HELLO = { message: 'Hello' }

const chain = await useChain()
let approver: TestAccount
let treasury: Address
let w: TestWorkspace

beforeAll(async () => {
  approver = await chain.newAccount()
})
beforeEach(async () => {
  treasury = chain.newAddress()
  const approval = { approvers: [approver.address], above: '0.7 ETH' }
  w = await setUpWorkspace(chain, {
    policy: {
      addresses: { treasury },
      rules: [
        { name: 'pay', to: ['treasury'], maxValue: '5 ETH', approval },
        { name: 'hello', sign: 'message', startsWith: 'Hello' },
      ],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
  })
})

const cleared = (action: Action): Promise<Clearance> =>
  clear(w.gate, actionRequest(w.gate, action, 'action'), createRun(newDecisionId()))
const freezeNow = () => freeze(w.gate, 'drill', [])
const nonce = () => chain.client.getTransactionCount({ address: w.wallet.address, blockTag: 'pending' })

async function sendWith(account: Partial<LocalAccount>, action: Action): Promise<Decision> {
  const signer = { ...w.wallet.account, ...account } as LocalAccount
  const interlock = await createInterlock({ dir: w.dir, env: w.env, account: signer })
  return interlock.send(action).finally(interlock.close)
}

describe('a dry run, which nothing checks again, stops', () => {
  it('at freeze', async () => {
    await freezeNow()
    expect(await w.check(PAY)).toMatchObject({ status: 'blocked', stage: 'freeze', frozen: true })
  })

  it('at invariants', async () => {
    expect(await w.check({ ...PAY, value: '2 ETH' })).toMatchObject({
      status: 'blocked',
      code: 'OUTFLOW_CAP',
    })
  })

  it("at simulate, when the executor's pre-flight fails", async () => {
    vi.spyOn(w.gate.account.executor, 'simulate').mockRejectedValue(new Error('the service is down'))
    expect(await w.check(PAY)).toMatchObject({ status: 'blocked', stage: 'simulate' })
  })
})

describe('once an action is cleared', () => {
  it('a freeze stops the reservation', async () => {
    const [payment, message] = [await cleared(PAY), await cleared(HELLO)]
    await freezeNow()
    await expect(issue(message)).rejects.toThrow('frozen')
    await expect(execute(payment)).rejects.toThrow('frozen')
    expect(await nonce()).toBe(0)
  })

  it('a budget that was spent meanwhile stops the reservation', async () => {
    const [first, second] = [await cleared(PAY), await cleared({ ...PAY, value: '0.5 ETH' })]
    await execute(first)
    await expect(execute(second)).rejects.toMatchObject({ code: 'OUTFLOW_CAP' })
    expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.6'))
  })

  it('an old verdict is not acted on', async () => {
    const clearance = await cleared(PAY)
    const standing = { ...clearance.standing, takenAt: Date.now() - 31_000 }
    await expect(execute({ ...clearance, standing })).rejects.toMatchObject({ code: 'STALE_SNAPSHOT' })
    expect(await nonce()).toBe(0)
  })

  it('a freeze keeps a reserved step from the signer', async () => {
    const clearance = await cleared(PAY)
    const prepare = vi.spyOn(w.gate.account.executor, 'prepare')
    let resume = (): void => {}
    void signingQueue(w.gate)(() => new Promise<void>((resolve) => (resume = resolve)))
    const outcome = execute(clearance)
    await vi.waitUntil(async () => (await w.trail()).some(({ type }) => type === 'authorization'), 60_000)
    await freezeNow()
    resume()
    expect(await outcome).toMatchObject({ status: 'blocked', transactions: [] })
    expect(prepare).not.toHaveBeenCalled()
  })

  it('a changed call never reaches the signer', async () => {
    const clearance = await cleared(PAY)
    const prepare = vi.spyOn(w.gate.account.executor, 'prepare')
    for (const plan of clearance.examined.plans)
      plan.order = { ...plan.order, call: { ...plan.order.call, to: STRANGER } }
    expect(await execute(clearance)).toMatchObject({ status: 'blocked', code: 'INTENT_CHANGED' })
    expect(prepare).not.toHaveBeenCalled()
  })

  it('a changed message is not signed', async () => {
    const clearance = await cleared(HELLO)
    const intent = { ...clearance.ruling.intent, message: toHex('Goodbye') }
    const decision = await issue({ ...clearance, ruling: { ...clearance.ruling, intent } })
    expect(decision).toMatchObject({ status: 'failed', code: 'INTENT_CHANGED' })
    expect(decision).not.toHaveProperty('signature')
  })
})

describe('an account that', () => {
  it.each<[string, Partial<TransactionSerializable>]>([
    ['signs another recipient', { to: STRANGER }],
    ['signs a higher fee', { maxFeePerGas: 10n ** 13n }],
    ['signs a later nonce', { nonce: 7 }],
  ])('%s has nothing sent', async (_, change) => {
    const signTransaction = (fields: TransactionSerializable) =>
      w.wallet.account.signTransaction({ ...fields, ...change } as TransactionSerializable)
    expect(await sendWith({ signTransaction }, PAY)).toMatchObject({
      status: 'blocked',
      code: 'INTENT_CHANGED',
    })
    expect(await nonce()).toBe(0)
  })

  it('freezes the wallet has its transaction dropped, not stored', async () => {
    const signTransaction = (fields: TransactionSerializable) =>
      freezeNow().then(() => w.wallet.account.signTransaction(fields))
    expect(await sendWith({ signTransaction }, PAY)).toMatchObject({ status: 'blocked', transactions: [] })
    expect((await w.trail()).map(({ type }) => type)).not.toContain('attempt')
    expect(await nonce()).toBe(0)
  })

  it('freezes the wallet has its signature withheld', async () => {
    const signMessage: LocalAccount['signMessage'] = (fields) =>
      freezeNow().then(() => w.wallet.account.signMessage(fields))
    const decision = await sendWith({ signMessage }, HELLO)
    expect(decision).toMatchObject({ status: 'failed', reason: expect.stringContaining('frozen') })
    expect(decision).not.toHaveProperty('signature')
  })
})

describe('an action that needs approval', () => {
  const LARGE = { ...PAY, value: '0.8 ETH' }

  /** Approves where the wallet's key is not, and reads the action as a process about to release it would. */
  async function approved() {
    const { id } = await w.send(LARGE)
    const approval = await signApproval(approver.account, (await approvalRequest(w.gate, id)).request)
    const keyless = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_WALLET_KEY: undefined } })
    await approve(keyless.gate, id, approval).finally(keyless.close)
    return w.gate.ledger.read((db) => readAction(db, id))
  }

  it('is held until it is given', async () => {
    w.gate.settings.waitMs = 0
    expect(await w.send(LARGE)).toMatchObject({ status: 'held' })
    expect(await nonce()).toBe(0)
  })

  it.each([
    ['is void after a new epoch', () => w.unfreeze()],
    [
      'is void after a new policy',
      () => w.anchor({ invariants: { outflows: [{ asset: 'ETH', max: '2 ETH' }] } }),
    ],
  ])('%s that came as it was released', async (_, change) => {
    const action = await approved()
    await change()
    expect(await release(w.gate, action)).toMatchObject({ status: 'blocked', code: 'APPROVAL_VOID' })
    expect(await nonce()).toBe(0)
  })
})
