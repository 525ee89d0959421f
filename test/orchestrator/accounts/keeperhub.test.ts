import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { type AbiFunction, type Address, type Hex, hashMessage, parseAbiItem, parseEther } from 'viem'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest'
import type { Executor } from '../../../orchestrator/accounts/executor.ts'
import type { Journal, Progress } from '../../../orchestrator/accounts/index.ts'
import { discoverKeeperHub } from '../../../orchestrator/accounts/keeperhub/discover.ts'
import {
  createKeeperHubExecutor,
  type KeeperHubOptions,
} from '../../../orchestrator/accounts/keeperhub/executor.ts'
import { unwrapSponsored } from '../../../orchestrator/accounts/keeperhub/sponsored.ts'
import { type Json, stringify } from '../../../orchestrator/base/index.ts'
import { createRpc, type Rpc, RpcError, readTransaction } from '../../../orchestrator/chain/index.ts'
import type { Attempt, Order } from '../../../orchestrator/model/index.ts'
import { type Faults, noFaults } from '../../../sandbox/keeperhub/faults.ts'
import { type KeeperHubStandIn, startKeeperHub } from '../../../sandbox/keeperhub/server.ts'
import { calldata, STRANGER, type TestAccount } from '../../support/chain.ts'
import { useChain } from '../../support/workspace.ts'

const CHAIN_ID = 84532
const TERMS = { gas: 100_000n, maxFeePerGas: 1n, maxPriorityFeePerGas: 1n }
const TIMING = { pollMs: 0, quietMs: 0, requestsPerMinute: 10_000 }
const TRANSFER: AbiFunction = parseAbiItem('function transfer(address to, uint256 amount)')
const ROUTES = ['sponsored', 'direct'] as const

const chain = await useChain()
let rpc: Rpc
let token: Address
let wallet: TestAccount
let hub: KeeperHubStandIn
let executor: Executor
let recipient: Address
let trail: { event: string; details: Json }[]
let executors: Executor[]
const memos = new Map<string, Json>()
const claimed = new Set<Hex>()

const journal: Journal = {
  log: async (event, details) => void trail.push({ event, details }),
  remember: async ({ id }, memo) => void memos.set(id, memo),
  isTaken: async (hash) => claimed.has(hash),
  openAttempts: async () => [],
}

beforeAll(async () => {
  rpc = createRpc({ urls: [chain.url], chainId: CHAIN_ID })
  token = await chain.deployToken('USDC', 6)
})

beforeEach(async () => {
  wallet = await chain.newAccount(1)
  hub = await startKeeperHub({ rpcUrl: chain.url, walletKey: wallet.key })
  recipient = chain.newAddress()
  trail = []
  executors = []
  restart()
})

afterEach(async () => {
  await Promise.all([...executors.map((open) => open.close()), hub.close(), chain.client.setAutomine(true)])
  expect(stringify(trail)).not.toContain(hub.apiKey)
})

afterAll(() => rpc.close())

/** As after a crash: the next executor knows only what the journal stored. */
function restart(options: Partial<KeeperHubOptions> = {}): void {
  const timing = { ...TIMING, ...options.timing }
  executor = createKeeperHubExecutor({ ...hub, rpc, chainId: CHAIN_ID, ...options, timing })
  executors.push(executor)
}

const setFaults = (faults: Partial<Faults>) => Object.assign(hub.faults, faults)
const writes = () => hub.calls.filter(({ isWrite }) => isWrite)
const paid = () => chain.balanceOf('ETH', recipient)
const mint = (amount: bigint) => chain.write(token, 'mint(address,uint256)', [wallet.address, amount])
const hashOf = (progress: Progress) => (progress.state === 'landed' ? progress.receipt.hash : undefined)

async function step(call: Order['call'], abi?: AbiFunction) {
  const block = await chain.client.getBlockNumber()
  const order: Order = { chainId: CHAIN_ID, from: wallet.address, call, abi, terms: TERMS, block }
  const attempt = await executor.prepare(order, 0)
  const stored = (): Attempt => ({ ...attempt, memo: memos.get(attempt.id) })
  const send = () => executor.send(order, stored(), journal)
  const status = () => executor.status(order, [stored()], journal)
  const simulate = () => executor.simulate(order, journal)
  /** Drives it as the gate does, until it ends. */
  const settle = () =>
    vi.waitUntil(
      async () => {
        const progress = await status()
        const next = progress.state === 'pending' && progress.resend ? await send() : progress
        return next.state !== 'pending' && next
      },
      { interval: 10, timeout: 30_000 },
    )
  return { order, attempt, send, status, simulate, settle }
}

const payment = (value = 7n) => step({ to: recipient, value, data: '0x' })
const transfer = (amount: bigint) =>
  step({ to: token, value: 0n, data: calldata('transfer(address,uint256)', [recipient, amount]) }, TRANSFER)

const LANDED = { state: 'landed', receipt: { status: 'success' } }
const REVERTED = { state: 'landed', receipt: { status: 'reverted' } }
const WAITING = { state: 'pending', resend: false }

describe('a good day', () => {
  test.each(['new', 'old'] as const)('lands every shape with %s replies', async (replies) => {
    setFaults({ replies })
    await mint(10n)
    const first = await payment()
    await first.simulate()
    expect(await executor.unwrap(first.attempt)).toEqual({
      chainId: CHAIN_ID,
      from: wallet.address,
      call: first.order.call,
    })
    const landed = await first.send()
    expect(landed).toMatchObject({ ...LANDED, sponsored: true, noncesUsed: 1 })
    expect(writes()[0]?.args).toEqual({
      ...hub.calls[0]?.args,
      simulate: undefined,
      idempotency_key: first.attempt.id,
    })
    const transaction = await readTransaction(rpc, hashOf(landed) ?? '0x')
    expect(transaction && unwrapSponsored(transaction, hub)).toMatchObject({
      wallet: wallet.address,
      call: first.order.call,
    })
    expect(transaction && unwrapSponsored(transaction, { station: token })).toBeUndefined()

    expect(await (await transfer(3n)).send()).toMatchObject({ ...LANDED, sponsored: true, noncesUsed: 0 })
    setFaults({ route: 'direct' })
    expect(await (await transfer(4n)).send()).toMatchObject({ ...LANDED, sponsored: false, noncesUsed: 1 })
    expect([
      await paid(),
      await chain.balanceOf(token, recipient),
      await chain.nonce(wallet.address),
    ]).toEqual([7n, 7n, 2])
  })

  test('the delegate takes ETH and NFTs, and answers ERC-1271', async () => {
    await (await payment()).send()
    expect(await chain.client.getCode({ address: wallet.address })).toBe(`0xef0100${hub.delegate.slice(2)}`)
    await chain.pay(wallet.address, 1n)
    const ask = (signature: string, args: unknown[]) =>
      chain.read(wallet.address, `${signature} returns (bytes4)`, args)
    const signature = await wallet.account.signMessage({ message: 'a' })
    expect(await ask('isValidSignature(bytes32,bytes)', [hashMessage('a'), signature])).toBe('0x1626ba7e')
    expect(await ask('isValidSignature(bytes32,bytes)', [hashMessage('b'), signature])).toBe('0xffffffff')
    expect(await ask('onERC721Received(address,address,uint256,bytes)', [token, token, 1n, '0x'])).toBe(
      '0x150b7a02',
    )
  })

  test('discovery finds the wallet and the cap, and names what is wrong', async () => {
    const options = { ...hub, chainId: CHAIN_ID }
    expect(await discoverKeeperHub(options)).toEqual({
      wallet: wallet.address,
      dailyCapWei: parseEther('0.02'),
    })
    await expect(discoverKeeperHub({ ...options, chainId: 1 })).rejects.toThrow('does not serve chain 1')
    await expect(discoverKeeperHub({ ...options, apiKey: 'kh_mistaken' })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('KEEPERHUB_API_KEY'),
    })
  })
})

describe('simulation', () => {
  test.each(['new', 'old'] as const)('refuses with %s replies, and writes nothing', async (replies) => {
    setFaults({ replies, stablecoins: [token] })
    await expect((await transfer(1n)).simulate()).rejects.toMatchObject({ code: 'WOULD_REVERT' })
    await expect((await transfer(100_000_001n)).simulate()).rejects.toMatchObject({ code: 'KEEPERHUB_LIMIT' })
    await expect((await payment(parseEther('2'))).simulate()).rejects.toMatchObject({
      code: 'INSUFFICIENT_BALANCE',
    })
    setFaults({ simulatorDown: true })
    await expect((await payment()).simulate()).rejects.toMatchObject({
      code: 'SIMULATOR_UNAVAILABLE',
      retryable: true,
    })
    expect(writes()).toEqual([])
  })

  test('is no pass when the service executed it instead', async () => {
    setFaults({ ignoreSimulate: true })
    await expect((await payment()).simulate()).rejects.toMatchObject({ code: 'SIMULATION_EXECUTED' })
  })
})

describe('false reports', () => {
  test.each(
    ROUTES.flatMap((route) => (['with-hash', 'without-hash'] as const).map((how) => [route, how] as const)),
  )('a %s success reported as failed %s lands', async (route, reportFailed) => {
    setFaults({ route, reportFailed })
    expect(await (await payment()).send()).toMatchObject(LANDED)
  })

  test.each<Partial<Faults>>([{ replies: 'old' }, { replies: 'new' }, { reportFailed: 'without-hash' }])(
    'a slow receipt stays pending, then lands: %j',
    async (faults) => {
      setFaults({ ...faults, receiptWaitMs: 0 })
      await chain.client.setAutomine(false)
      const { send, status } = await payment()
      expect(await send()).toMatchObject(WAITING)
      await chain.client.mine({ blocks: 1 })
      restart()
      expect(await status()).toMatchObject(LANDED)
    },
  )

  test('"completed" does not land on a missing, an earlier or a stranger\'s transaction', async () => {
    const earlier = hashOf(await (await payment()).send())
    for (const hashFor of [
      async () => hashMessage('none'),
      async () => earlier,
      async () => (await chain.pay(recipient, 7n)).transactionHash,
    ]) {
      const { send } = await payment()
      setFaults({ completeWithHash: await hashFor() })
      restart()
      expect(await send()).toMatchObject({ ...WAITING, reason: expect.stringContaining('"completed"') })
    }
  })

  test.each(ROUTES)('"completed" with another %s call of the wallet is a violation', async (route) => {
    setFaults({ route })
    await mint(9n)
    const pairs = [
      [await payment(8n), await payment(9n)],
      [await transfer(1n), await transfer(2n)],
      [await payment(3n), await step({ to: chain.newAddress(), value: 3n, data: '0x' })],
    ] as const
    for (const [ordered, other] of pairs) {
      setFaults({ completeWithHash: undefined })
      setFaults({ completeWithHash: hashOf(await other.send()) })
      expect(await ordered.send()).toMatchObject({ state: 'violated', code: 'OTHER_CALL' })
    }
  })

  test.each([
    ['new', 'FOREIGN_CALLER'],
    ['old', 'OTHER_CALL'],
  ] as const)('routing through a Safe is a violation with %s replies', async (replies, code) => {
    setFaults({ replies, route: 'safe' })
    expect(await (await payment()).send()).toMatchObject({ state: 'violated', code })
    expect(await paid()).toBe(7n)
  })

  test('"unconfirmed" is never sent again, and repeated polls enter the trail once', async () => {
    setFaults({ unconfirmed: true })
    await chain.client.setAutomine(false)
    const { send, status } = await payment()
    for (let round = 0; round < 4; round++) expect(await send()).toMatchObject(WAITING)
    expect(hub.calls).toHaveLength(5)
    expect(trail.map(({ event }) => event)).toEqual([
      'keeperhub.request',
      'keeperhub.reply',
      'keeperhub.status',
    ])
    await chain.client.mine({ blocks: 1 })
    expect(await status()).toMatchObject(LANDED)
  })

  test('of a double send, one transaction settles the step', async () => {
    setFaults({ sendTwiceAfterBlocks: 7 })
    expect(await (await payment()).send()).toMatchObject({ ...LANDED, sponsored: false })
    expect(await paid()).toBe(14n)
  })

  test('a double send whose reported copy reverts lands on the first', async () => {
    await mint(5n)
    setFaults({ sendTwiceAfterBlocks: 1 })
    expect(await (await transfer(5n)).send()).toMatchObject({ ...LANDED, sponsored: true })
  })
})

describe('the idempotency key', () => {
  test.each<[Partial<Faults>, number]>([
    [{ nextRequestsDropped: 2 }, 3],
    [{ nextRepliesDropped: 1 }, 1],
    [{ nextRepliesDropped: 1, route: 'direct' }, 1],
    [{ nextGatewayErrors: 1 }, 1],
    [{ duplicateReplies: true, replyDelayMs: 20 }, 1],
    [{ nextSessionsExpired: 1 }, 2],
  ])('pays once through %j', async (faults, sends) => {
    setFaults(faults)
    const { send, settle, attempt } = await payment()
    await send()
    restart()
    expect(await settle()).toMatchObject(LANDED)
    expect(await paid()).toBe(7n)
    expect(writes().map(({ args }) => args.idempotency_key)).toEqual(Array(sends).fill(attempt.id))
  })

  test('pays once when the write outlasts the wait for it', async () => {
    setFaults({ writeDelayMs: 400 })
    restart({ timing: { writeMs: 30 } })
    expect(await (await payment()).settle()).toMatchObject(LANDED)
    expect(await paid()).toBe(7n)
  })

  test('is stored as sent before it goes, and close aborts a blocked write', async () => {
    setFaults({ writeDelayMs: 600_000 })
    const { send, status, attempt } = await payment()
    const blocked = expect(send()).rejects.toThrow('closed')
    await vi.waitUntil(() => writes().length > 0, { interval: 5, timeout: 30_000 })
    expect(memos.get(attempt.id)).toMatchObject({ sends: 1 })
    expect(await status()).toMatchObject(WAITING)
    await executor.close()
    await blocked
  })

  test('does not go again after a failure, which proves nothing without a hash', async () => {
    setFaults({ failUnsent: 'Contract call failed: timeout' })
    const { send } = await payment()
    await send()
    setFaults(noFaults())
    restart()
    expect(await send()).toMatchObject(WAITING)
    expect(writes()).toHaveLength(1)
  })

  test.each(ROUTES)('does not go again when the lost reply was of a %s revert', async (route) => {
    setFaults({ route, nextRepliesDropped: 1 })
    const { send, settle } = await transfer(1n)
    await send()
    await mint(1n)
    await chain.client.increaseTime({ seconds: 3_601 })
    await chain.client.mine({ blocks: 1 })
    restart()
    expect(await settle()).toMatchObject(REVERTED)
    expect(writes()).toHaveLength(1)
  })

  test.each(ROUTES)('does not go again while a %s transaction waits for a block', async (route) => {
    setFaults({ route, nextRepliesDropped: 1, receiptWaitMs: 0 })
    await chain.client.setAutomine(false)
    expect(await (await payment()).send()).toMatchObject(WAITING)
    await chain.client.mine({ blocks: 1 })
  })

  test('does not go again soon after a lost reply, or near its end', async () => {
    setFaults({ nextRequestsDropped: 1 })
    const [lost, unsent] = [await payment(), await payment()]
    expect(await lost.send()).toMatchObject({ state: 'pending', resend: true })
    restart({ timing: { quietMs: 600_000 } })
    expect(await lost.send()).toMatchObject(WAITING)
    restart({ timing: { keyLifeMs: 0 } })
    expect(await lost.send()).toMatchObject({ ...WAITING, reason: expect.stringContaining('too old') })
    expect(await unsent.send()).toMatchObject({ state: 'dead', code: 'EXPIRED' })
    expect(writes()).toHaveLength(1)
  })
})

describe('searching the chain', () => {
  /** A payment that lands 200 blocks after its order and 100 before anyone looks, with its reply lost. */
  async function buried() {
    const buriedStep = await payment()
    await chain.client.mine({ blocks: 200, interval: 2 })
    setFaults({ nextRepliesDropped: 1 })
    restart({ timing: { quietMs: 600_000 } })
    await buriedStep.send()
    await chain.client.mine({ blocks: 100 })
    return buriedStep
  }

  test('bisects by nonce, and reads every block only on a node without old state', async () => {
    // Delegated beforehand, so that only the sponsor's nonce moves.
    await (await payment(1n)).send()
    const { status, settle, order } = await buried()
    const methods: string[] = []
    const seen = (isPruned: boolean): Rpc => ({
      ...rpc,
      request(method, params, ...rest) {
        methods.push(method)
        const isOld =
          method === 'eth_getStorageAt' && Number((params as unknown[])[2]) < Number(order.block) + 290
        return isPruned && isOld
          ? Promise.reject(
              new RpcError(rpc.origin, method, { kind: 'unsupported', nodeMessage: 'missing trie node' }),
            )
          : rpc.request(method, params, ...rest)
      },
    })
    restart({ rpc: seen(false) })
    expect(await status()).toMatchObject(LANDED)
    expect(methods.length).toBeLessThan(70)
    restart({ rpc: seen(true) })
    expect(await settle()).toMatchObject(LANDED)
    expect(methods.length).toBeGreaterThan(300)
    expect(writes()).toHaveLength(2)
  })

  test('looks again at blocks that a reorg replaced', async () => {
    setFaults({ failUnsent: 'Contract call failed: timeout' })
    const { send, status } = await payment()
    const id = await chain.client.snapshot()
    await chain.client.mine({ blocks: 2 })
    expect(await send()).toMatchObject(WAITING)
    await chain.client.revert({ id })
    await chain.pay(recipient, 7n, { from: wallet.address })
    await chain.client.mine({ blocks: 2 })
    expect(await status()).toMatchObject(LANDED)
  })

  test("a stranger's reverting copy of a sponsored call settles nothing", async () => {
    const earlier = await readTransaction(rpc, hashOf(await (await payment()).send()) ?? '0x')
    setFaults({ nextRequestsDropped: 1 })
    const { send, status } = await payment()
    await send()
    const replayed = earlier?.input ?? '0x'
    const forged = calldata('execute(address,address,uint256,bytes)', [
      wallet.address,
      recipient,
      7n,
      `0x${'11'.repeat(85)}`,
    ])
    for (const data of [replayed, forged]) {
      const hash = await chain.client.sendTransaction({
        account: STRANGER,
        to: hub.station,
        data,
        gas: 200_000n,
      })
      expect(await chain.client.waitForTransactionReceipt({ hash })).toMatchObject({ status: 'reverted' })
    }
    expect(await status()).toMatchObject({ state: 'pending', resend: true })
  })

  test('identical orders settle on a transaction each', async () => {
    setFaults({ nextRepliesDropped: 3 })
    const steps = [await payment(), await payment(), await payment()]
    await Promise.all(steps.map(({ send }) => send()))
    const settled = await Promise.all(steps.map(({ settle }) => settle()))
    expect(new Set(settled.map(hashOf)).size).toBe(3)
    expect(await paid()).toBe(21n)
  })

  test('a transaction that another step has claimed is not this one', async () => {
    const [lost, other] = [await payment(), await payment()]
    setFaults({ nextRequestsDropped: 1 })
    await lost.send()
    claimed.add(hashOf(await other.send()) ?? '0x')
    restart()
    expect(await lost.settle()).toMatchObject(LANDED)
    expect(await paid()).toBe(14n)
  })
})

describe('limits', () => {
  test.each<[Partial<Faults>, string]>([
    [{ dailyCapWei: 6n }, 'KEEPERHUB_LIMIT'],
    [{ monthlyQuotaSpent: true }, 'KEEPERHUB_LIMIT'],
    [{ readOnlyKey: true }, 'KEEPERHUB_KEY'],
    [{ failUnsent: 'Stablecoin transfer of 101 USD is above the limit' }, 'KEEPERHUB_REFUSED'],
  ])('%o ends the step, for the next process too', async (faults, code) => {
    setFaults(faults)
    const { send } = await payment()
    expect(await send()).toMatchObject({ state: 'dead', code })
    setFaults(noFaults())
    restart()
    expect(await send()).toMatchObject({ state: 'dead', code })
    expect(await paid()).toBe(0n)
  })

  test('a refusal of the second send says nothing of the first', async () => {
    setFaults({ nextRequestsDropped: 1, monthlyQuotaSpent: true })
    const { send } = await payment()
    await send()
    expect(await send()).toMatchObject({ ...WAITING, reason: expect.stringContaining('Monthly') })
  })

  test.each(['toolCallsPerMinute', 'postsPerMinute', 'executionsInFlight'])('waits out %s', async (limit) => {
    const { simulate, send, settle } = await payment()
    await simulate()
    setFaults({ [limit]: 0, retryAfterSeconds: 0 })
    expect(await send()).toMatchObject({ state: 'pending', reason: expect.stringContaining('rate limit') })
    setFaults(noFaults())
    expect(await settle()).toMatchObject(LANDED)
    expect(await paid()).toBe(7n)
  })

  test.each(['toolCallsPerMinute', 'postsPerMinute'])('obeys the Retry-After of %s', async (limit) => {
    const { simulate } = await payment()
    await simulate()
    setFaults({ [limit]: 0, retryAfterSeconds: 60 })
    await expect(simulate()).rejects.toMatchObject({ retryable: true })
    expect(hub.calls).toHaveLength(2)
  })

  test('holds itself back before the service has to', async () => {
    restart({ timing: { requestsPerMinute: 4 } })
    const { simulate } = await payment()
    await simulate()
    await simulate()
    await expect(simulate()).rejects.toThrow('held back')
    expect(hub.calls).toHaveLength(2)
  })
})

describe('the API key', () => {
  test('is refused for plain http beyond loopback, and when malformed, before any request', async () => {
    expect(() => restart({ url: 'http://keeperhub.invalid/mcp' })).toThrow('expected an https URL')
    expect(() => restart({ url: 'http://127.0.0.1.invalid/mcp' })).toThrow('expected an https URL')
    restart({ apiKey: 'kh_two\nlines' })
    await expect((await payment()).simulate()).rejects.toThrow(
      'KEEPERHUB_API_KEY: it is empty or is not a key',
    )
  })

  test('is taken out of a reply that repeats it', async () => {
    setFaults({ failUnsent: `Invalid function arguments: ${hub.apiKey}` })
    const { send, attempt } = await payment()
    expect(await send()).toMatchObject({ reason: expect.stringContaining('arguments: <api key>') })
    expect(stringify(memos.get(attempt.id))).not.toContain(hub.apiKey)
  })

  test('does not follow a redirect', async () => {
    const paths: (string | undefined)[] = []
    const server = createServer(({ url }, response) => {
      paths.push(url)
      response.writeHead(307, { location: '/elsewhere', connection: 'close' }).end()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    restart({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` })
    await expect((await payment()).simulate().finally(() => server.close())).rejects.toThrow('redirect')
    expect(paths).toEqual(['/mcp'])
  })
})
