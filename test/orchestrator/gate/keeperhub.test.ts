/** @module-tag slow */

import { type Address, type Hex, hashMessage, parseEther } from 'viem'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { stringify } from '../../../orchestrator/base/index.ts'
import type { Action, Decision } from '../../../orchestrator/index.ts'
import { readWalletState, stepsOf } from '../../../orchestrator/ledger/index.ts'
import { anchorTrail, freeze } from '../../../orchestrator/owner/index.ts'
import { interlockOf, openWorkspace } from '../../../orchestrator/workspace/index.ts'
import type { Faults } from '../../../sandbox/keeperhub/faults.ts'
import { closeRigs, type Rig, setUpRig } from '../../support/executors.ts'
import { approve, everydayRules, transfer, useChain } from '../../support/workspace.ts'

const pay = { to: 'treasury', value: '7' }
const PAID_ONCE = { paid: 7n, charged: 7n, open: 0 }
const VAGUE = { failUnsent: 'Contract call failed: timeout' }

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})
afterAll(closeRigs)

const sponsored = (ether?: number) => setUpRig(chain, usdc, 'sponsored', { ether })
const reaches = (w: Rig, { id }: Decision, expected: object) =>
  vi.waitFor(async () => expect(await w.decision(id)).toMatchObject(expected), { timeout: 30_000 })
const dropTreasury = (w: Rig) => w.anchor({ policy: everydayRules(usdc, chain.newAddress()).policy })

/** Sends under some faults without waiting for an outcome, and then ends them. */
async function sendUnknown(w: Rig, faults: Partial<Faults>, action: Action = pay): Promise<Decision> {
  w.setFaults(faults)
  w.gate.settings.waitMs = 1
  const decision = await w.send(action)
  w.gate.settings.waitMs = 30_000
  expect(decision, decision.reason).toMatchObject({ status: 'unknown' })
  w.setFaults()
  return decision
}

describe('the chain decides', () => {
  it.each(['sponsored', 'direct'] as const)('a %s send reported as failed is executed', async (shape) => {
    const w = await setUpRig(chain, usdc, shape)
    for (const reportFailed of ['with-hash', 'without-hash'] as const) {
      w.setFaults({ reportFailed })
      await w.lands(pay)
    }
    expect(await w.books()).toEqual({ paid: 14n, charged: 14n, open: 0 })
    const trail = stringify(await w.trail())
    expect(trail).toContain('keeperhub.reply')
    expect(trail).not.toContain(w.hub.apiKey)
  })

  it.each(['sponsored', 'direct'] as const)(
    'a lost %s request is sent again, though a lagging node put its settled twin after its check',
    async (shape) => {
      const w = await setUpRig(chain, usdc, shape)
      await w.lands(pay)
      w.setFaults({ nextRepliesDropped: 1 })
      await w.lands(pay)
      w.setFaults({ nextRequestsDropped: 1 })
      // The node lags only until the request is lost, so the search that follows sees the twin.
      w.proxy.faults.lag = () => w.hub.faults.nextRequestsDropped
      await w.lands(pay)
      expect(await w.books()).toEqual({ paid: 21n, charged: 21n, open: 0 })
    },
  )

  it('the books are read at a block that has the last payment, though the node lags', async () => {
    const w = await sponsored()
    await w.lands(pay)
    let lagging = 2
    w.proxy.faults.lag = () => Number(lagging-- > 0)
    expect(await w.books()).toEqual(PAID_ONCE)
  })

  it('"completed" with no such transaction is not executed, and is not sent again', async () => {
    const w = await sponsored()
    const sent = await sendUnknown(w, { completeWithHash: hashMessage('none') })
    await reaches(w, sent, { status: 'unknown', reason: expect.stringContaining('"completed"') })
    expect([await w.books(), w.sends()]).toEqual([{ paid: 0n, charged: 0n, open: 1 }, 0])
  })

  it('a write that blocks after it has landed is settled meanwhile', async () => {
    const w = await sponsored()
    w.setFaults({ replyDelayMs: 600_000 })
    await w.lands(pay)
    expect([await w.books(), w.sends()]).toEqual([PAID_ONCE, 1])
  })

  it('a reorg takes back the nonce that the ledger had explained', async () => {
    const w = await sponsored()
    const { id } = await w.lands(pay)
    const explained = async () => (await w.gate.ledger.read(readWalletState)).nextNonce
    expect(await explained()).toBe(1)
    await chain.client.request<{ Parameters: unknown[]; ReturnType: null }>({
      method: 'anvil_reorg',
      params: [1, []],
    })
    expect([(await w.decision(id)).status, await explained()]).toEqual(['unknown', 0])
  })

  it('a reorg reopens an action although a later one lands', async () => {
    const w = await sponsored()
    const undone = await w.lands(pay)
    await chain.client.request<{ Parameters: unknown[]; ReturnType: null }>({
      method: 'anvil_reorg',
      params: [1, []],
    })
    await w.lands({ to: 'treasury', value: '1' })
    expect(await w.decision(undone.id)).toMatchObject({ status: 'unknown' })
    expect(await w.books()).toEqual({ paid: 1n, charged: 8n, open: 1 })
  })
})

it('hears nothing of a refusal at stages 0 to 3, and an outage or a limit pays nothing', async () => {
  const w = await sponsored()
  await w.refuses({ to: chain.newAddress(), value: '1' }, 'policy')
  await w.refuses({ ...transfer('USDC', 'treasury', '2 USDC'), expect: [] }, 'effect')
  await w.refuses({ to: 'treasury', value: '1 ETH' }, 'invariants')
  await freeze(w.gate, 'drill', [])
  await w.refuses(pay, 'freeze')
  expect(w.hub.calls).toEqual([])
  await w.unfreeze()
  w.setFaults({ simulatorDown: true })
  await w.refuses(pay, 'simulate', 'SIMULATOR_UNAVAILABLE')
  expect(w.sends()).toBe(0)
  w.setFaults({ dailyCapWei: 6n })
  const keyed = { ...pay, idempotencyKey: 'invoice' }
  expect(await w.send(keyed)).toMatchObject({ status: 'blocked', stage: 'execute', code: 'KEEPERHUB_LIMIT' })
  expect(await w.books()).toEqual({ paid: 0n, charged: 0n, open: 0 })
  w.setFaults()
  await w.lands(keyed)
  expect(await w.books()).toEqual(PAID_ONCE)
})

it('a simulation that KeeperHub carries out freezes the wallet, so that no retry pays again', async () => {
  const w = await sponsored()
  w.setFaults({ ignoreSimulate: true })
  const refusal = { status: 'blocked', code: 'SIMULATION_EXECUTED', frozen: true, retryable: false }
  expect([await w.send(pay), await w.send(pay)]).toMatchObject([refusal, refusal])
  expect((await w.books()).paid).toBe(7n)
})

it('says that KeeperHub cannot sign a message that the policy allows', async () => {
  const w = await sponsored()
  const { policy } = everydayRules(usdc, w.treasury)
  await w.anchor({ policy: { ...policy, rules: [{ name: 'notes', sign: 'message', startsWith: 'Note' }] } })
  await w.refuses({ message: 'Note this' }, 'simulate', 'CANNOT_SIGN')
})

it('a workspace can be frozen after its API key is taken away', async () => {
  const w = await sponsored()
  const keyless = await openWorkspace({ dir: w.dir, env: { ...w.env, KEEPERHUB_API_KEY: undefined } })
  await freeze(keyless.gate, 'the key leaked', []).finally(() => keyless.close())
  await w.refuses(pay, 'freeze', 'FROZEN')
})

it('the agent leaves enough for gas, since the sponsor may decline', async () => {
  const w = await setUpRig(chain, usdc, 'direct', { ether: 0 })
  await chain.client.setBalance({ address: w.wallet.address, value: parseEther('0.0005') })
  const run = await w.send({ to: 'treasury', value: '0.0009 ETH' }, { adapt: true })
  expect(run, run.reason).toMatchObject({ status: 'executed' })
})

it('an approval that is stuck holds up no revoke from another spender', async () => {
  const w = await sponsored()
  await w.lands(approve('USDC', 'spender1', '1 USDC'))
  await sendUnknown(w, VAGUE, approve('USDC', 'spender2', '1 USDC'))
  await w.lands(approve('USDC', 'spender1', '0'))
})

it("a transaction that KeeperHub named for one action is not taken for its older twin's in another process", async () => {
  const w = await sponsored()
  await w.lands({ to: 'treasury', value: '1' })
  const older = await sendUnknown(w, VAGUE, { ...pay, idempotencyKey: 'a' })
  await chain.client.setAutomine(false)
  const newer = await sendUnknown(w, { receiptWaitMs: 0 }, { ...pay, idempotencyKey: 'b' })
  await reaches(w, newer, { transactions: [{ status: 'pending' }] })
  await chain.client.mine({ blocks: 1 })
  await chain.client.setAutomine(true)
  const other = interlockOf(await openWorkspace({ dir: w.dir, env: w.env }))
  const statuses = [(await other.decision(newer.id)).status, (await other.decision(older.id)).status]
  await other.close()
  expect(statuses).toEqual(['executed', 'unknown'])
})

describe('a sponsored call that reverts', () => {
  async function reverted() {
    const w = await sponsored()
    await w.lands({ to: 'treasury', value: '1' })
    const address = w.wallet.address
    w.setFaults({ writeDelayMs: 300 })
    w.gate.settings.waitMs = 1
    const sending = w.send(pay)
    await vi.waitUntil(() => w.sends() > 0, { interval: 2, timeout: 30_000 })
    await chain.client.setBalance({ address, value: 0n })
    const decision = await sending
    await reaches(w, decision, { status: 'unknown', reason: expect.stringContaining('submit its signature') })
    w.gate.settings.waitMs = 30_000
    w.setFaults()
    await chain.client.setBalance({ address, value: parseEther('1') })
    return { w, decision: await w.decision(decision.id) }
  }

  it('is executed if a stranger submits its signature again', async () => {
    const { w, decision } = await reverted()
    const { to, input } = await chain.client.getTransaction({ hash: decision.transactions[0]?.hash as Hex })
    const { account } = await chain.newAccount()
    await chain.client.sendTransaction({ account, to, data: input, gas: 300_000n })
    await reaches(w, decision, { status: 'executed' })
    expect(await w.books()).toEqual({ paid: 8n, charged: 8n, open: 0 })
  })

  it('has failed once the next sponsored call, even an identical one, has used its nonce', async () => {
    const { w, decision } = await reverted()
    await w.lands({ ...pay, idempotencyKey: 'anew' })
    await reaches(w, decision, { status: 'failed', code: 'REVERTED' })
    expect(await w.books()).toEqual({ paid: 8n, charged: 8n, open: 0 })
  })
})

describe('the sponsor', () => {
  it('sends and anchors for a wallet with no gas; its delegate does not freeze the wallet, and another does', async () => {
    const w = await sponsored(0)
    const { warnings } = await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    expect(warnings).toContainEqual(expect.stringContaining('KeeperHub picks the gas'))
    expect((await w.status()).delegate?.toLowerCase()).toBe(w.hub.delegate)
    expect(await anchorTrail(w.gate)).toMatchObject({ by: 'wallet', decision: { status: 'executed' } })
    await chain.delegate(w.wallet.key, usdc)
    await w.refuses(transfer('USDC', 'treasury', '1 USDC'), 'freeze', 'DELEGATION_CHANGED')
  })

  it('freezes the wallet by routing through a Safe, and the payment stays charged', async () => {
    const w = await sponsored()
    w.setFaults({ route: 'safe' })
    expect(await w.send(pay)).toMatchObject({ status: 'unknown', code: 'FOREIGN_CALLER', frozen: true })
    expect(await w.books()).toEqual(PAID_ONCE)
    await w.refuses(pay, 'freeze')
  })
})

describe('a frozen wallet', () => {
  it('sends no key again until it has passed the gate anew, and the search still starts at the first check', async () => {
    const w = await sponsored()
    const lost = await sendUnknown(w, { nextRequestsDropped: 1 })
    await freeze(w.gate, 'drill', [])
    await reaches(w, lost, { status: 'unknown', frozen: true })
    expect(w.hub.calls).toEqual([])
    await w.unfreeze()
    await reaches(w, lost, { status: 'executed' })
    expect(await w.books()).toEqual(PAID_ONCE)
    const [step] = await w.gate.ledger.read((db) => stepsOf(db, lost.id))
    expect([step?.plan.epoch, String(step?.plan.order.block)]).toEqual([2, lost.block])
  })

  it('once affirmed, withdraws what KeeperHub never took and no longer passes', async () => {
    const w = await sponsored()
    const crowded = await sendUnknown(w, { executionsInFlight: 0, retryAfterSeconds: 0 })
    await freeze(w.gate, 'drill', [])
    await dropTreasury(w)
    await w.unfreeze()
    await reaches(w, crowded, { status: 'failed', code: 'CANCELLED' })
    expect([await w.books(), w.sends()]).toEqual([{ paid: 0n, charged: 0n, open: 0 }, 0])
  })
})

// Last, since it moves the chain's clock.
it('what the chain cannot decide is closed and charged when the owner affirms over an hour later', async () => {
  const [vague, refused] = [await sponsored(), await sponsored()]
  const keyed = { ...pay, idempotencyKey: 'order' }
  const cases = [
    [vague, await sendUnknown(vague, VAGUE, keyed)],
    [vague, await sendUnknown(vague, VAGUE, approve('USDC', 'spender1', '3 USDC'))],
    [refused, await sendUnknown(refused, { nextRequestsDropped: 1 })],
  ] as const
  await dropTreasury(refused)
  const expectAll = async (expected: object): Promise<void> => {
    for (const [w, decision] of cases) await reaches(w, decision, expected)
  }
  for (const w of [vague, refused]) await w.unfreeze()
  await chain.client.increaseTime({ seconds: 3_700 })
  await chain.client.mine({ blocks: 1 })
  for (const w of [vague, refused]) await w.status()
  await expectAll({ code: 'PENDING' })
  vague.gate.settings.waitMs = 1
  await vague.refuses(transfer('USDC', 'treasury', '1 USDC'), 'effect', 'APPROVAL_PENDING')
  vague.gate.settings.waitMs = 30_000

  for (const w of [vague, refused]) await w.unfreeze()
  await expectAll({ status: 'unknown', code: 'ABANDONED', retryable: false })
  expect(await vague.send(keyed)).toMatchObject({ id: cases[0][1].id, code: 'ABANDONED' })
  for (const w of [vague, refused])
    expect([await w.books(), w.sends()]).toEqual([{ paid: 0n, charged: 7n, open: 0 }, 0])
  await vague.lands(transfer('USDC', 'treasury', '1 USDC'))
})
