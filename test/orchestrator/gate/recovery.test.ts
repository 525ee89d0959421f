/** @module-tag slow */

import { type Address, type Hex, parseGwei } from 'viem'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
import { createRun } from '../../../orchestrator/gate/index.ts'
import { clearAgain } from '../../../orchestrator/gate/lifecycle/resume.ts'
import type { Decision } from '../../../orchestrator/index.ts'
import { attemptsOf, openSteps, stepsOf } from '../../../orchestrator/ledger/index.ts'
import { UncertainWrite } from '../../../orchestrator/ledger/ledger.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { assertTrailVerifies } from '../../support/executor-checks.ts'
import { closeRigs, isBroadcast, type Rig, setUpRig } from '../../support/executors.ts'
import { everydayRules, transfer, useChain } from '../../support/workspace.ts'

const pay = { to: 'treasury', value: '7' }
const PAID_ONCE = { paid: 7n, charged: 7n, open: 0 }
const UNPAID = { paid: 0n, charged: 0n, open: 0 }

const chain = await useChain()
let usdc: Address
let w: Rig

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})
beforeEach(async () => {
  w = await setUpRig(chain, usdc, 'local', { config: { repriceAfterSeconds: 3_600 } })
  // So that a send whose block never comes is not waited for.
  w.proxy.faults.missingMethods = ['eth_sendRawTransactionSync']
})
afterEach(async () => {
  await chain.client.setAutomine(true)
  await assertTrailVerifies(w.gate)
})
afterAll(closeRigs)

const mine = (blocks = 1) => chain.client.mine({ blocks })
const hashOf = ({ transactions }: Decision) => transactions[0]?.hash as Hex
const attempts = ({ id }: Decision) =>
  w.gate.ledger.read((db) => attemptsOf(db, { actionId: id, position: 0 }))
const nonce = () => chain.nonce(w.wallet.address)
const reorg = (depth: number, transactions: [unknown, number][] = []) =>
  chain.client.request<{ Parameters: unknown[]; ReturnType: null }>({
    method: 'anvil_reorg',
    params: [depth, transactions],
  })
const ended = ({ id }: Decision) =>
  vi.waitUntil(() => w.decision(id).then((now) => now.status !== 'unknown' && now), { timeout: 30_000 })

/** Sends without waiting for the chain. */
async function sendUnknown(action: Parameters<Rig['send']>[0] = pay): Promise<Decision> {
  w.gate.settings.waitMs = 1
  const decision = await w.send(action)
  w.gate.settings.waitMs = 30_000
  expect(decision, decision.reason).toMatchObject({ status: 'unknown', code: 'PENDING' })
  return decision
}

/** Leaves a signed transaction that the node took and then lost. */
async function sendLost(action?: Parameters<Rig['send']>[0]): Promise<Decision> {
  w.proxy.faults.intercept = ({ method }) => (isBroadcast(method) ? { result: null } : undefined)
  const decision = await sendUnknown(action)
  w.proxy.faults.intercept = undefined
  w.proxy.reset()
  return decision
}

async function setBaseFee(gwei: string): Promise<void> {
  await chain.client.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei(gwei) })
  await mine()
}

const sendOutside = (to: Address, value: bigint) => chain.pay(to, value, { from: w.wallet.address })

describe('a retry with no key', () => {
  it('gets the unknown decision, and is a new action once its end has been heard', async () => {
    const { id } = await sendLost()
    expect((await w.lands(pay)).id).toBe(id)
    expect(await w.books()).toEqual(PAID_ONCE)
    expect((await w.lands(pay)).id).not.toBe(id)
  })

  it('gets the decision of a caller who went away', async () => {
    const caller = new AbortController()
    w.proxy.faults.intercept = ({ method }) => void (isBroadcast(method) && caller.abort())
    const { id } = await w.send(pay, { signal: caller.signal })
    expect((await w.lands(pay)).id).toBe(id)
    expect(await w.books()).toEqual(PAID_ONCE)
  })
})

describe('a transaction that does not land', () => {
  it('holds its budget, and goes again as the same bytes, ahead of the next', async () => {
    const large = { to: 'treasury', value: '0.0006 ETH' }
    const lost = await sendLost(large)
    expect(await w.books()).toMatchObject({ paid: 0n, open: 1 })
    w.proxy.faults.intercept = ({ method }) => (isBroadcast(method) ? { result: null } : undefined)
    await w.refuses({ ...large, idempotencyKey: 'another' }, 'invariants', 'OUTFLOW_CAP')
    w.proxy.faults.intercept = undefined
    await w.lands(pay)
    expect(hashOf(await ended(lost))).toBe(hashOf(lost))
    expect(await nonce()).toBe(2)
  })

  it('is priced again at its nonce, but never above the fee cap', async () => {
    await chain.client.setAutomine(false)
    const stuck = await sendUnknown()
    w.gate.settings.repriceAfterMs = 0
    await setBaseFee('1000')
    expect((await w.decision(stuck.id)).reason).toMatch(/could not be priced again.*above the cap/)
    expect(await attempts(stuck)).toHaveLength(1)
    await setBaseFee('20')
    const repriced = await w.decision(stuck.id)
    expect(hashOf(repriced)).not.toBe(hashOf(stuck))
    await mine()
    expect(await ended(stuck)).toMatchObject({
      status: 'executed',
      transactions: [{ hash: hashOf(repriced) }],
    })
    expect([await w.books(), await nonce()]).toEqual([PAID_ONCE, 1])
    await setBaseFee('1')
  })

  it('fails and freezes the wallet when replaced from outside', async () => {
    const lost = await sendLost()
    await sendOutside(chain.newAddress(), 1n)
    expect(await w.send(pay)).toMatchObject({ id: lost.id, status: 'failed', code: 'REPLACED', frozen: true })
    expect(await w.books()).toEqual(UNPAID)
    await w.refuses(pay, 'freeze')
    await w.unfreeze()
    await w.lands(pay)
  })

  it('stays charged if the replacement makes the same call, and does not freeze once that is affirmed', async () => {
    const lost = await sendLost()
    await sendOutside(w.treasury, 7n)
    await w.unfreeze()
    expect(await w.send(pay)).toMatchObject({
      id: lost.id,
      code: 'REPLACED',
      frozen: false,
      reason: expect.stringContaining('same call'),
    })
    expect(await w.books()).toEqual(PAID_ONCE)
    await w.lands(pay)
  })
})

describe('confirmations', () => {
  it('keep a landed action open until there are enough', async () => {
    w.gate.settings.confirmations = 3
    const sent = await sendUnknown()
    await chain.client.waitForTransactionReceipt({ hash: hashOf(sent) })
    await mine()
    expect((await w.decision(sent.id)).reason).toContain('2 of 3 confirmations')
    await mine()
    expect(await w.decision(sent.id)).toMatchObject({ status: 'executed' })
    expect(await w.books()).toEqual(PAID_ONCE)
  })

  it('keep a replaced action reserved too, though the wallet freezes at once', async () => {
    w.gate.settings.confirmations = 5
    const lost = await sendLost()
    await sendOutside(chain.newAddress(), 1n)
    expect(await w.decision(lost.id)).toMatchObject({ status: 'unknown', frozen: true })
    await mine(4)
    expect(await w.decision(lost.id)).toMatchObject({ status: 'failed', code: 'REPLACED' })
  })
})

describe('a reorg', () => {
  it('between the trace and the balances is no mismatch: the action is checked again', async () => {
    await w.lands(transfer('USDC', 'treasury', 2n))
    let reorged: Promise<unknown> | undefined
    const traces: unknown[] = []
    w.proxy.faults.intercept = async ({ method }, forward) => {
      if (method !== 'debug_traceCall' || reorged) return undefined
      const reply = await forward()
      traces.push(reply)
      if (traces.length === 2) reorged = reorg(1)
      await reorged
      return reply
    }
    await w.lands(transfer('USDC', 'treasury', 3n))
    expect(reorged).toBeDefined()
  })

  it('that brings the transaction back settles it in its new block, with no send', async () => {
    const landed = await w.lands(pay)
    const [attempt] = await attempts(landed)
    await mine()
    await reorg(2, [[attempt?.payload, 1]])
    w.proxy.reset()
    const block = String(await chain.client.getBlockNumber())
    expect(await w.decision(landed.id)).toMatchObject({ status: 'executed', transactions: [{ block }] })
    expect([await w.books(), w.sends()]).toEqual([PAID_ONCE, 0])
  })

  it('that loses the transaction has it sent again before the next action, and charged once', async () => {
    const landed = await w.lands(pay)
    await reorg(1)
    expect(await w.books()).toMatchObject({ paid: 0n, charged: 7n })
    await w.lands({ to: 'self', value: '1' })
    expect(hashOf(await ended(landed))).toBe(hashOf(landed))
    expect([await w.books(), await nonce()]).toEqual([PAID_ONCE, 2])
  })

  it('that gives the nonce to another transaction, before the block of the check, fails the action', async () => {
    await mine(3)
    const action = { ...pay, idempotencyKey: 'order' }
    await w.lands(action)
    const fees = { gas: 21_000n, maxFeePerGas: parseGwei('50'), maxPriorityFeePerGas: 1n }
    const other = await w.wallet.account.signTransaction({
      chainId: w.gate.chainId,
      nonce: 0,
      to: w.wallet.address,
      ...fees,
    })
    await reorg(4, [[other, 0]])
    expect(await w.send(action)).toMatchObject({ status: 'failed', code: 'REPLACED', frozen: true })
  })

  it('that turns a revert into a success charges it, and does not pass a bundle off as whole', async () => {
    const bundle = await sendLost({ calls: [transfer('USDC', 'treasury', '9 USDC'), pay] })
    const [attempt] = await attempts(bundle)
    const before = await chain.client.snapshot()
    await chain.client.setCode({ address: usdc, bytecode: '0x5f5ffd' })
    expect(await ended(bundle)).toMatchObject({ status: 'failed', code: 'REVERTED' })
    await chain.client.revert({ id: before })
    await chain.client.sendRawTransaction({ serializedTransaction: attempt?.payload as Hex })
    await mine()
    expect(await w.decision(bundle.id)).toMatchObject({ status: 'partial' })
    expect((await w.status()).budgets).toContainEqual(expect.objectContaining({ used: '9 USDC' }))
  })

  it('is not assumed when the node has only forgotten a receipt', async () => {
    const landed = await w.lands(pay)
    w.proxy.faults.intercept = ({ method }) =>
      method === 'eth_getTransactionReceipt' ? { result: null } : undefined
    expect(await w.decision(landed.id)).toEqual(landed)
  })
})

describe('a frozen wallet', () => {
  let lost: Decision
  beforeEach(async () => {
    lost = await sendLost()
    await freeze(w.gate, 'drill', [])
    expect(await w.send(pay)).toMatchObject({ id: lost.id, status: 'unknown', frozen: true })
    await w.status()
    expect([w.sends(), await nonce()]).toEqual([0, 0])
  })

  it('sends nothing; once affirmed, what is open passes the gate anew', async () => {
    await w.unfreeze()
    expect(await ended(lost)).toMatchObject({ status: 'executed' })
    expect((await w.trail()).filter(({ type }) => type === 'authorization')).toHaveLength(2)
    expect([await w.books(), await nonce()]).toEqual([PAID_ONCE, 1])
  })

  it('sends nothing; once affirmed, what no longer passes is cancelled at its nonce', async () => {
    await w.anchor({ policy: everydayRules(usdc, chain.newAddress()).policy })
    await w.unfreeze()
    expect(await w.send(pay)).toMatchObject({
      id: lost.id,
      status: 'failed',
      code: 'CANCELLED',
      transactions: [{ status: 'cancelled' }],
    })
    expect([await w.books(), await nonce()]).toEqual([UNPAID, 1])
    await w.lands(pay)
  })
})

describe('a store that fails after the signature', () => {
  /** Breaks the first write that stores signed bytes, before or after its commit, and with `stays` all that follow. */
  function breakStore({ commits, stays }: { commits: boolean; stays: boolean }): () => void {
    const { ledger } = w.gate
    const { write } = ledger
    let hasBroken = false
    ledger.write = async (work) => {
      if (hasBroken) return write(stays ? () => Promise.reject(new Error('disk full')) : work)
      const result = await write(async (tx) => {
        const outcome = await work(tx)
        hasBroken = (await openSteps(tx)).some(({ state }) => state === 'sent')
        if (hasBroken && !commits) throw new Error('disk full')
        return outcome
      })
      if (hasBroken) throw new UncertainWrite(new Error('connection lost'))
      return result
    }
    return () => Object.assign(ledger, { write })
  }

  it.each([
    { commits: true, stays: true, status: 'unknown' },
    { commits: true, stays: false, status: 'unknown' },
    { commits: false, stays: true, status: 'unknown' },
    { commits: false, stays: false, status: 'failed' },
  ])('is no refusal, and a retry pays once: %o', async ({ status, ...how }) => {
    const action = { ...pay, idempotencyKey: 'order' }
    const mend = breakStore(how)
    expect(await w.send(action)).toMatchObject({ status, retryable: true })
    mend()
    await w.lands(action)
    expect([await w.books(), await nonce()]).toEqual([PAID_ONCE, 1])
  })

  it('and after the send gives the hash with "unknown"', async () => {
    const { ledger } = w.gate
    const { write } = ledger
    w.gate.settings.waitMs = 1
    ledger.write = (work) => write(w.sends() > 0 ? () => Promise.reject(new Error('disk full')) : work)
    const decision = await w.send(pay)
    ledger.write = write
    expect(decision).toMatchObject({ status: 'unknown', transactions: [{ status: 'pending' }] })
    expect(hashOf(await ended(decision))).toBe(hashOf(decision))
  })
})

it('a second check that outlives its step cannot reopen it', async () => {
  const lost = await sendLost()
  const steps = await w.gate.ledger.read((db) => stepsOf(db, lost.id))
  await ended(lost)
  await expect(clearAgain(w.gate, createRun(lost.id), { steps, position: 0 })).rejects.toMatchObject({
    code: 'SUPERSEDED',
  })
  expect(await w.books()).toEqual(PAID_ONCE)
})

it("an owner's call whose reply is lost is not reported as failed", async () => {
  let drops = 1
  w.proxy.faults.intercept = async ({ method }, forward) => {
    if (!isBroadcast(method) || drops-- <= 0) return undefined
    await forward()
    await mine()
    return 'drop'
  }
  await w.unfreeze()
  expect(await w.status()).toMatchObject({ epoch: 2 })
})
