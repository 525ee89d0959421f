/** @module-tag slow */

import { once } from 'node:events'
import { type Address, type Hex, parseGwei } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import type { Decision } from '../../../orchestrator/index.ts'
import { InputError } from '../../../orchestrator/model/index.ts'
import { reconcile } from '../../../orchestrator/monitor/index.ts'
import { approvalRequest, approve, freeze, signApproval } from '../../../orchestrator/owner/index.ts'
import { diagnose } from '../../../orchestrator/workspace/index.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { assertTrailVerifies } from '../../support/executor-checks.ts'
import { closeRigs, isBroadcast, type Rig, setUpRig } from '../../support/executors.ts'
import { LONG } from '../../support/long.ts'
import {
  approve as allow,
  everydayRules,
  setUpWorkspace,
  transfer,
  useChain,
} from '../../support/workspace.ts'
import {
  ask,
  closeServed,
  connectAgent,
  httpTransport,
  setUpServed,
  whilePaused,
} from '../servers/support.ts'

const pay = { to: 'treasury', value: '7' }

const chain = await useChain()
let usdc: Address

beforeAll(async () => {
  usdc = await chain.deployToken('USDC', 6)
})
afterEach(async () => {
  vi.restoreAllMocks()
  await chain.client.setAutomine(true)
})
afterAll(async () => {
  await closeServed()
  await closeRigs()
})

const mine = (blocks = 1) => chain.client.mine({ blocks })
const ended = (w: Pick<Rig, 'decision'>, { id }: Decision) =>
  vi.waitUntil(() => w.decision(id).then((now) => now.status !== 'unknown' && now), { timeout: 20_000 })

async function setUp(shape: Rig['shape'] = 'local'): Promise<Rig> {
  const w = await setUpRig(chain, usdc, shape, { config: { repriceAfterSeconds: 3_600, waitSeconds: 10 } })
  w.proxy.faults.missingMethods = ['eth_sendRawTransactionSync']
  return w
}

/** Leaves a signed transaction that the node took and then lost, and gives its bytes. */
async function sendLost(w: Rig, action: Parameters<Rig['send']>[0] = pay) {
  let bytes: Hex = '0x'
  w.proxy.faults.intercept = ({ method, params }) => {
    if (!isBroadcast(method)) return undefined
    bytes = (params as [Hex])[0]
    return { result: null }
  }
  w.gate.settings.waitMs = 1
  const decision = await w.send(action)
  w.gate.settings.waitMs = 10_000
  w.proxy.faults.intercept = undefined
  expect(decision, decision.reason).toMatchObject({ code: 'PENDING' })
  return { ...decision, bytes }
}

describe('with no key, only its caller hears how an action ended', () => {
  it('so a look-up does not turn its retry into a payment, and the retry says what it is', async () => {
    const w = await setUp()
    const lost = await sendLost(w)
    await ended(w, lost)
    await w.status()
    expect((await runCli(['show', lost.id], w)).code).toBe(0)
    const retry = await w.lands(pay)
    expect(retry.id).toBe(lost.id)
    expect(retry.warnings).toContainEqual(expect.stringContaining('nothing new was sent'))
    expect(await w.books()).toMatchObject({ paid: 7n })
    await w.lands(pay)
    expect(await w.books()).toMatchObject({ paid: 14n })
  })

  it('and not through a closed standard output', LONG, async () => {
    const w = await setUp()
    const input = JSON.stringify(pay)
    const child = spawnCli(['send', '-'], w)
    child.stdout.destroy()
    child.stdin.end(input)
    await once(child, 'exit')
    expect(await w.books()).toMatchObject({ paid: 7n })
    await runCli(['send', '-'], { ...w, input })
    expect(await w.books()).toMatchObject({ paid: 7n })
    await runCli(['send', '-'], { ...w, input })
    expect(await w.books()).toMatchObject({ paid: 14n })
  })

  it('and not if it left while the node kept the gate waiting', async () => {
    const w = await setUp()
    const caller = new AbortController()
    let retry: Promise<Decision> | undefined
    w.proxy.faults.intercept = async ({ method }) => {
      if (!isBroadcast(method) || retry) return undefined
      caller.abort()
      retry = w.send(pay, { signal: AbortSignal.timeout(1_500) })
      await retry
      return undefined
    }
    const { id } = await w.send(pay, { signal: caller.signal })
    expect((await retry)?.id).toBe(id)
    expect((await w.lands(pay)).id).toBe(id)
    expect(await w.books()).toMatchObject({ paid: 7n })
  })

  async function setUpPayer() {
    const to = chain.newAddress()
    const w = await setUpServed(chain, { ...everydayRules(usdc, to), config: { waitSeconds: 1 } })
    return { ...w, transaction: { to, value: '0x1' }, paid: () => chain.balanceOf('ETH', to) }
  }

  it('and not by get_decision', async () => {
    const w = await setUpPayer()
    const agent = await connectAgent(httpTransport(w))
    const { decision } = await whilePaused(chain, () => agent.call('send_action', { action: pay }))
    await ended(w, decision)
    await agent.call('get_decision', { id: decision.id })
    expect((await agent.call('send_action', { action: pay })).text).toContain('nothing new was sent')
    expect(await w.paid()).toBe(7n)
  })

  it('and not from a batch that it hung up on, whoever reads the receipt', async () => {
    const w = await setUpPayer()
    const caller = new AbortController()
    const { rpc } = w.gate
    const request = rpc.request.bind(rpc)
    const node = new AbortController()
    const answered = once(node.signal, 'abort')
    vi.spyOn(rpc, 'request').mockImplementation(async (...args) => {
      if (args[0] === 'eth_syncing') await answered
      return request(...args)
    })
    const batch = [
      { id: 1, method: 'eth_sendTransaction', params: [w.transaction] },
      { id: 2, method: 'eth_syncing' },
    ]
    const asked = expect(ask(`${w.url}/rpc`, w.token, batch, caller.signal)).rejects.toThrow()
    const { payload } = await vi.waitUntil(
      async () => (await w.trail()).find(({ type }) => type === 'decision'),
      20_000,
    )
    const decision = await ended(w, payload as Decision)
    caller.abort()
    await asked
    const hash = decision.transactions[0]?.hash
    await w.rpc('eth_getTransactionReceipt', hash)
    const retry = await w.rpc('eth_sendTransaction', w.transaction)
    node.abort()
    expect(retry.result).toBe(hash)
    expect(await w.paid()).toBe(1n)
  })

  it(
    'and a client that was given a hash long ago is not given it again as if it were new',
    LONG,
    async () => {
      const w = await setUpPayer()
      const { result: hash } = await whilePaused(chain, () => w.rpc('eth_sendTransaction', w.transaction))
      await vi.waitUntil(async () => (await w.status()).open.length === 0, 20_000)
      const { now } = Date
      vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000)
      for (const _ of [1, 2])
        expect((await w.rpc('eth_sendTransaction', w.transaction)).error.message).toContain(hash)
      expect(await w.paid()).toBe(1n)
      await w.rpc('eth_getTransactionReceipt', hash)
      await w.rpc('eth_sendTransaction', w.transaction)
      await vi.waitUntil(async () => (await w.paid()) === 2n, 20_000)
    },
  )

  it("and a bundle's status tells the client that holds its id", LONG, async () => {
    const w = await setUpPayer()
    const bundle = { chainId: w.gate.chainId, calls: [w.transaction] }
    const { result } = await whilePaused(chain, () => w.rpc<{ id: string }>('wallet_sendCalls', bundle))
    await vi.waitUntil(
      async () => (await w.rpc<{ status: number }>('wallet_getCallsStatus', result.id)).result.status === 200,
      20_000,
    )
    await w.rpc('wallet_sendCalls', bundle)
    await vi.waitUntil(async () => (await w.paid()) === 2n, 20_000)
  })
})

async function setUpApprovals(terms: object = {}) {
  const [boss, treasury] = [await chain.newAccount(), chain.newAddress()]
  const approval = { approvers: [boss.address], ...terms }
  const w = await setUpWorkspace(chain, {
    policy: {
      addresses: { treasury },
      rules: [{ name: 'pay', to: ['treasury'], maxValue: '1 ETH', approval }],
    },
    invariants: { outflows: [{ asset: 'ETH', max: '3 ETH' }] },
  })
  const agree = async (id: string) =>
    approve(w.gate, id, await signApproval(boss.account, (await approvalRequest(w.gate, id)).request))
  return { ...w, agree, paid: () => chain.balanceOf('ETH', treasury) }
}

describe.each([{}, { idempotencyKey: 'order' }])(
  'an approved action that stops before it is signed, %o',
  (key) => {
    const action = { ...pay, ...key }

    /** As in a crash, nothing is written once the budget is reserved. */
    async function crashed() {
      const w = await setUpApprovals()
      const { id } = await w.send(action)
      vi.spyOn(w.gate.account.executor, 'prepare').mockImplementation(() => {
        vi.spyOn(w.gate.ledger, 'write').mockRejectedValue(new Error('killed'))
        return Promise.reject(new Error('killed'))
      })
      await w.agree(id)
      vi.restoreAllMocks()
      return { ...w, id }
    }

    it('keeps its approvals through a crash', async () => {
      const w = await crashed()
      expect((await w.lands(action)).id).toBe(w.id)
      expect(await w.paid()).toBe(7n)
      await assertTrailVerifies(w.gate)
    })

    it('tells its caller once if they no longer hold', async () => {
      const w = await crashed()
      await freeze(w.gate, 'drill', [])
      await w.decision(w.id)
      await w.unfreeze()
      expect(await w.send(action)).toMatchObject({ id: w.id, code: 'APPROVAL_VOID' })
      expect(await w.send(action)).toMatchObject({ status: 'held', approval: { approvedBy: [] } })
    })

    it('tells its caller once if it is refused at the signature', async () => {
      const w = await setUpApprovals()
      const { id } = await w.send(action)
      const { prepare } = w.gate.account.executor
      vi.spyOn(w.gate.account.executor, 'prepare').mockImplementationOnce((order, nonce) =>
        prepare({ ...order, call: { ...order.call, value: 8n } }, nonce),
      )
      await w.agree(id)
      expect(await w.send(action)).toMatchObject({ id, code: 'INTENT_CHANGED' })
      expect(await w.send(action)).toMatchObject({ status: 'held', approval: { approvedBy: [] } })
    })
  },
)

it.each([
  [{}, ['executed', 'held', 'held', 'held', 'held']],
  [{ window: 'action' }, Array(5).fill('executed')],
])('five payments at the threshold for approval, with %o', async (window, expected) => {
  const w = await setUpApprovals({ above: '0.02 ETH', ...window })
  const statuses = []
  for (const n of [1, 2, 3, 4, 5])
    statuses.push((await w.send({ to: 'treasury', value: '0.02 ETH', idempotencyKey: `${n}` })).status)
  expect(statuses).toEqual(expected)
})

it.each(['reverted', 'cancelled', 'partial'])(
  'a %s action that a reorg undoes is charged once',
  async (kind) => {
    const w = await setUp()
    const rules = everydayRules(usdc, w.treasury)
    const invariants = { ...rules.invariants, actions: [{ max: 10, window: '1h' }] }
    await w.anchor({ invariants })
    const token = transfer('USDC', 'treasury', 1n)
    const sent = await sendLost(w, kind === 'partial' ? { calls: [pay, token] } : token)
    const code = (await chain.client.getCode({ address: usdc })) as Hex
    const breakToken = () => chain.client.setCode({ address: usdc, bytecode: '0x5f5ffd' })
    if (kind === 'cancelled') await w.anchor({ policy: everydayRules(usdc, chain.newAddress()).policy })
    if (kind === 'reverted') await breakToken()
    let before = await chain.client.snapshot()
    if (kind === 'partial')
      w.proxy.faults.intercept = async ({ method, params }) => {
        if (!isBroadcast(method) || (params as [Hex])[0] === sent.bytes) return undefined
        w.proxy.faults.intercept = undefined
        await breakToken()
        before = await chain.client.snapshot()
        return undefined
      }
    const first = await ended(w, sent)
    expect(first.code).toBe(kind === 'cancelled' ? 'CANCELLED' : 'REVERTED')
    await chain.client.revert({ id: before })
    await mine(2)
    const again = await ended(w, sent)
    expect(again.transactions).not.toEqual(first.transactions)
    await chain.client.setCode({ address: usdc, bytecode: code })
    const feesOf = async ({ transactions }: Decision) => {
      const receipts = await Promise.all(
        transactions.map(({ hash }) => chain.client.getTransactionReceipt({ hash })),
      )
      return receipts.reduce(
        (total, { gasUsed, effectiveGasPrice }) => total + gasUsed * effectiveGasPrice,
        0n,
      )
    }
    const { budgets } = await w.status()
    const used = (name: string) => BigInt(budgets.find(({ kind }) => kind === name)?.baseUnits.used ?? -1)
    expect(used('actions')).toBe(BigInt(again.transactions.length))
    // The base fee differs a little between the branches, and the dearer one stays charged.
    const fees = await feesOf(again)
    expect(used('fees')).toBeGreaterThanOrEqual(fees)
    expect(used('fees')).toBeLessThan((fees * 5n) / 4n)
  },
)

describe('a reorg that drops a transaction from outside the gate', () => {
  const signOutside = (w: Rig, nonce: number) =>
    w.wallet.account.signTransaction({
      ...{ chainId: w.gate.chainId, nonce, to: chain.newAddress() },
      ...{ gas: 21_000n, maxFeePerGas: parseGwei('50'), maxPriorityFeePerGas: parseGwei('1') },
    })
  async function sendOutside(w: Rig, nonce: number) {
    await chain.client.sendRawTransaction({ serializedTransaction: await signOutside(w, nonce) })
    await vi.waitUntil(async () => (await chain.nonce(w.wallet.address)) > nonce)
  }

  /** The owner affirms two outside transactions, and the reorg keeps only the affirmation. */
  async function reorged(shape: Rig['shape'] = 'local', meanwhile?: (w: Rig) => Promise<Decision>) {
    const w = await setUp(shape)
    const before = await chain.client.snapshot()
    for (const nonce of [0, 1]) await sendOutside(w, nonce)
    await w.unfreeze()
    await w.status()
    const [affirmation] = (await chain.client.getBlock({ includeTransactions: true })).transactions
    const serializedTransaction = await chain.client.request<{ Parameters: unknown[]; ReturnType: Hex }>({
      method: 'eth_getRawTransactionByHash',
      params: [affirmation?.hash],
    })
    const signed = (await meanwhile?.(w)) as Decision
    await chain.client.revert({ id: before })
    await mine(2)
    await chain.client.sendRawTransaction({ serializedTransaction })
    await mine(3)
    return { ...w, signed }
  }

  it('is named by doctor, and then payments and revokes go on', async () => {
    const w = await reorged()
    expect(await diagnose(w.workspace)).toContainEqual(
      expect.objectContaining({ verdict: 'fail', text: expect.stringContaining('nonce 0') }),
    )
    await w.lands(pay)
    await w.lands(allow('USDC', 'spender1', 0n))
    expect(await chain.nonce(w.wallet.address)).toBe(2)
  })

  it.each([undefined, (w: Rig) => w.lands(pay), sendLost])(
    'pays what was signed behind it once: %#',
    async (sign) => {
      const w = await reorged('local', sign)
      await w.lands({ ...pay, value: '100' })
      if (sign) expect(await ended(w, w.signed)).toMatchObject({ status: 'executed' })
      await vi.waitUntil(async () => (await w.status()).open.length === 0, 20_000)
      const paid = sign ? 107n : 100n
      expect(await w.books()).toEqual({ paid, charged: paid, open: 0 })
      expect(await reconcile(w.gate)).toMatchObject({ findings: [] })
      await assertTrailVerifies(w.gate)
    },
  )

  it.each(['local', 'direct'] as const)('leaves no nonce for a thief to use unseen: %s', async (shape) => {
    const w = await reorged(shape)
    await w.status()
    await sendOutside(w, 0)
    await w.refuses(pay, 'freeze', 'NONCE_UNEXPLAINED')
  })

  it('is named by status while it cannot be filled, and a thief who fills it is seen', LONG, async () => {
    const w = await reorged('local', sendLost)
    const { executor } = w.gate.account
    vi.spyOn(executor as Required<typeof executor>, 'unlock').mockRejectedValue(
      new InputError('the key', 'is not set'),
    )
    expect((await w.status()).problem).toMatchObject({ code: 'NONCE_GAP' })
    vi.restoreAllMocks()
    await sendOutside(w, 0)
    await w.refuses({ ...pay, value: '100' }, 'freeze', 'NONCE_UNEXPLAINED')
    await w.unfreeze()
    await w.lands({ ...pay, value: '100' })
    await ended(w, w.signed)
    expect(await w.books()).toMatchObject({ paid: 107n })
  })
})

describe('an action that cannot be read', () => {
  const large = { to: 'treasury', value: '0.0006 ETH' }

  it.each(['decision', 'holder'])(
    'for its %s keeps its reservation, and holds up no other',
    async (column) => {
      const w = await setUp()
      const [broken, later] = [await sendLost(w, large), await sendLost(w)]
      await w.gate.ledger.write(({ sql }) =>
        sql
          .updateTable('actions')
          .set({ [column]: '{' })
          .where('id', '=', broken.id)
          .execute(),
      )
      expect(await ended(w, later)).toMatchObject({ status: 'executed' })
      await w.refuses({ ...large, value: '0.0005 ETH' }, 'invariants', 'OUTFLOW_CAP')
    },
  )

  it('for what it reserved stops all but revokes and freezes', async () => {
    const w = await setUp()
    await w.lands(allow('USDC', 'spender1', 1n))
    const broken = await sendLost(w, large)
    await chain.client.sendRawTransaction({ serializedTransaction: broken.bytes })
    await w.gate.ledger.write(({ sql }) =>
      sql.updateTable('steps').set({ plan: '{' }).where('action_id', '=', broken.id).execute(),
    )
    const refused = await w.refuses(pay, 'invariants', 'ACTION_UNREADABLE')
    expect(refused.reason).toContain(broken.id)
    expect((await w.status()).warnings).toContainEqual(expect.stringContaining(broken.id))
    expect((await runCli(['doctor'], w)).stdout).toContain(broken.id)
    await w.lands(allow('USDC', 'spender1', 0n))
    await freeze(w.gate, 'drill', [])
    await w.refuses(pay, 'freeze')
  })
})
