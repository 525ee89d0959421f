import { execFile } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { Contract, JsonRpcProvider } from 'ethers'
import {
  type Address,
  createWalletClient,
  erc20Abi,
  getAddress,
  type Hex,
  http,
  publicActions,
  toHex,
  verifyMessage,
  verifyTypedData,
} from 'viem'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { interlockAccount, interlockTransport } from '../../../orchestrator/index.ts'
import { installGuard } from '../../../orchestrator/owner/index.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { exampleOf } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { payment } from '../../support/signatures.ts'
import { tempDir, useChain } from '../../support/workspace.ts'
import { ask, closeServed, type Served, setUpServed, whilePaused } from './support.ts'

const chain = await useChain()
let proxy: RpcProxy
let usdc: Address

beforeAll(async () => {
  proxy = await startProxy(chain.url)
  usdc = await chain.deploy('UsdcLikeToken')
})

afterAll(async () => {
  await closeServed()
  await proxy.close()
})

type Payer = Served & { treasury: Address }

async function setUpPayer(config?: object): Promise<Payer> {
  const treasury = chain.newAddress()
  const w = await setUpServed(chain, {
    config,
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury },
      rules: [
        {
          name: 'pay-eth',
          to: ['treasury'],
          maxValue: '1 ETH',
          approval: { approvers: [STRANGER], above: ['0.5 ETH', '5 USDC'] },
        },
        {
          name: 'pay',
          to: ['USDC'],
          function: 'transfer(address to, uint256 amount)',
          args: { to: { in: ['treasury'] } },
        },
        { name: 'hello', sign: 'message', startsWith: 'Hello' },
        { name: 'x402', sign: 'payment', token: 'USDC', to: ['treasury'], max: '1 USDC', maxLifetime: '1h' },
      ],
    },
    invariants: {
      outflows: [
        { asset: 'ETH', max: '2 ETH' },
        { asset: 'USDC', max: '5 USDC' },
      ],
    },
  })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 10_000_000n])
  return { ...w, treasury }
}

const viemClient = (w: Payer) =>
  createWalletClient({
    chain: chain.client.chain,
    account: w.wallet.address,
    transport: http(w.rpcUrl, { timeout: 100_000 }),
  }).extend(publicActions)
const payUsdc = (to: Address, amount: bigint) => ({
  to: usdc,
  data: calldata('transfer(address,uint256)', [to, amount]),
})

describe('the documented set-ups', () => {
  let w: Payer
  let project: string
  beforeAll(async () => {
    w = await setUpPayer()
    project = tempDir()
    mkdirSync(join(project, 'script'))
    writeFileSync(
      join(project, 'foundry.toml'),
      `[profile.default]\nsolc = "${resolve('script/solc.mjs')}"\noffline = true\n`,
    )
    writeFileSync(
      join(project, 'script/Pay.s.sol'),
      `pragma solidity ^0.8.0;
      interface Vm { function startBroadcast() external; function envAddress(string calldata) external view returns (address); }
      contract Pay {
        function run() external {
          Vm vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
          address payable to = payable(vm.envAddress("TREASURY"));
          vm.startBroadcast();
          for (uint256 i; i < 2; i++) to.transfer(0.00005 ether);
        }
      }`,
    )
  })

  function runExample(
    heading: string,
    language: string,
    to: Address,
  ): Promise<{ ok: boolean; output: string }> {
    const code = exampleOf('guides/agents', language, heading)
    const env = {
      ...process.env,
      GATE_URL: w.rpcUrl,
      WALLET: w.wallet.address,
      TREASURY: to,
      NODE_EXTRA_CA_CERTS: undefined,
    }
    const [file, args, cwd] =
      language === 'js'
        ? [process.execPath, ['--input-type=module', '-e', code], '.']
        : ['sh', ['-c', `"${process.execPath}" "${resolve('script/foundry.mjs')}" ${code}`], project]
    return new Promise((done) =>
      execFile(file, args, { env, cwd }, (error, out, err) => done({ ok: !error, output: out + err })),
    )
  }

  test.each([
    ['viem', 'js'],
    ['ethers v6', 'js'],
    ['cast', 'sh'],
    ['forge script', 'sh'],
  ])('%s sends, and reads why it is refused', LONG, async (heading, language) => {
    const before = await chain.balanceOf('ETH', w.treasury)
    const paid = await runExample(heading, language, w.treasury)
    expect(paid.ok, paid.output).toBe(true)
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(before + 10n ** 14n)
    const stranger = chain.newAddress()
    const refused = await runExample(heading, language, stranger)
    expect(refused).toEqual({
      ok: false,
      output: expect.stringContaining('Interlock refused this at the policy stage'),
    })
    expect(await chain.balanceOf('ETH', stranger)).toBe(0n)
  })

  test("web3.py's request is taken", async () => {
    const request = exampleOf('guides/agents', 'json', 'web3.py')
      .replace('$WALLET', getAddress(w.wallet.address))
      .replace('$TREASURY', getAddress(w.treasury))
    const { id, result: hash } = (await (await ask(`${w.url}/rpc`, w.token, JSON.parse(request))).json()) as {
      id: number
      result: Hex
    }
    expect([id, (await chain.client.getTransactionReceipt({ hash })).status]).toEqual([0, 'success'])
  })
})

describe('one wallet', () => {
  const SECRET = 'secret-node-key'
  let w: Payer
  beforeAll(async () => {
    w = await setUpPayer({ rpcUrl: `${proxy.url}/v2/${SECRET}` })
  })

  test('ten parallel sends get ten nonces, whatever gas, fees and nonce they name', async () => {
    const client = viemClient(w)
    const named = { nonce: 77, gas: 1n, maxFeePerGas: 10n ** 15n, maxPriorityFeePerGas: 10n ** 15n }
    const hashes = await Promise.all(
      Array.from({ length: 10 }, () => client.sendTransaction({ to: w.treasury, value: 1n, ...named })),
    )
    const sent = await Promise.all(hashes.map((hash) => client.getTransaction({ hash })))
    expect(sent.map(({ nonce }) => nonce).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])
    for (const { maxFeePerGas } of sent) expect(maxFeePerGas).toBeLessThan(10n ** 12n)
    expect(await chain.balanceOf('ETH', w.treasury)).toBe(10n)
  })

  test("ethers' estimate neither hides a refusal nor shows the node refused calldata; it signs too", async () => {
    const provider = new JsonRpcProvider(w.rpcUrl)
    const signer = await provider.getSigner()
    const transfer = new Contract(usdc, erc20Abi, signer).getFunction('transfer')
    const stranger = chain.newAddress()
    await expect(transfer(stranger, 1n)).rejects.toMatchObject({
      error: { code: 4001, data: { stage: 'policy' } },
    })
    expect(JSON.stringify(proxy.calls)).not.toContain(stranger.slice(2))
    await expect(transfer(w.treasury, 10n ** 12n)).rejects.toMatchObject({
      error: { data: { stage: 'simulate' } },
    })
    expect(await transfer.estimateGas(w.treasury, 1n)).toBeLessThan(100_000n)

    const { address } = w.wallet
    expect(
      await verifyMessage({
        address,
        message: 'Hello',
        signature: (await signer.signMessage('Hello')) as Hex,
      }),
    ).toBe(true)
    const typed = payment(usdc, { from: address, to: w.treasury, value: 1n })
    const signature = (await signer.signTypedData(typed.domain, typed.types, typed.message)) as Hex
    expect(await verifyTypedData({ ...typed, address, signature })).toBe(true)
    await expect(signer.signMessage(new Uint8Array(32))).rejects.toMatchObject({
      error: { data: { code: 'RAW_HASH' } },
    })
    provider.destroy()
  })

  test.each([
    [{ to: undefined, data: '0x6000' }, -32602, 'does not create contracts'],
    [{ to: null }, -32602, 'does not create contracts'],
    [{ authorizationList: [{}] }, -32602, 'only the owner may delegate'],
    [{ data: '0x01', input: '0x02' }, -32602, 'differs from "data"'],
    [{ value: '1000' }, -32602, 'hex quantity'],
    [{ from: STRANGER }, 4100, 'signs for'],
    [{ chainId: '0x1' }, 4001, 'WRONG_CHAIN'],
    [{ value: toHex(6n * 10n ** 17n) }, -32002, "held this for a person's approval"],
  ])('a transaction with %j is not sent', async (fields, code, why) => {
    const nonce = await chain.nonce(w.wallet.address)
    const { error } = await w.rpc('eth_sendTransaction', { to: w.treasury, value: '0x1', ...fields })
    expect(error).toMatchObject({ code, message: expect.stringContaining(why) })
    expect(await chain.nonce(w.wallet.address)).toBe(nonce)
  })

  test('methods that go around the gate never reach the node', async () => {
    proxy.reset()
    const refused =
      'eth_sendRawTransaction eth_sendRawTransactionSync eth_sign eth_signTransaction eth_signTypedData_v1 anvil_setBalance evm_mine debug_traceCall admin_peers'
    for (const method of refused.split(' ')) expect((await w.rpc(method)).error.code).toBe(4200)
    for (const method of ['eth_sendUnsignedTransaction', 'constructor', 'eth_newFilter'])
      expect((await w.rpc(method)).error.code).toBe(-32601)
    expect(proxy.calls).toEqual([])
  })

  test('batches are bounded, and a notification sends nothing', async () => {
    const post = async (body: unknown) => (await ask(`${w.url}/rpc`, w.token, body)).json()
    const batch = (length: number) => Array.from({ length }, (_, id) => ({ id, method: 'eth_chainId' }))
    expect(await post(batch(100))).toHaveLength(100)
    const notification = { method: 'eth_sendTransaction', params: [{ to: w.treasury, value: '0x1' }] }
    for (const body of [batch(101), [], notification, null])
      expect(await post(body)).toMatchObject({ error: { code: -32600 } })
  })

  test("a node's errors pass through, less the secrets in its URL", async () => {
    expect(
      (await w.rpc('eth_call', { from: STRANGER, ...payUsdc(w.treasury, 1n) }, 'latest')).error,
    ).toMatchObject({ code: 3, data: expect.stringMatching(/^0x/) })
    proxy.faults.intercept = ({ method }) =>
      method === 'eth_getLogs' ? { error: { code: -32042, message: `no logs for /v2/${SECRET}` } } : undefined
    expect((await w.rpc('eth_getLogs', {})).error).toEqual({ code: -32042, message: 'no logs for …' })
    proxy.faults = {}
  })

  test('the retry of a caller that disconnected finds the same decision', async () => {
    const transaction = payUsdc(w.treasury, 7n)
    await whilePaused(chain, async () => {
      const leaving = new AbortController()
      const first = ask(
        `${w.url}/rpc`,
        w.token,
        { id: 1, method: 'eth_sendTransaction', params: [transaction] },
        leaving.signal,
      )
      await vi.waitUntil(async () => (await chain.client.getTxpoolStatus()).pending === 1, 20_000)
      leaving.abort()
      await expect(first).rejects.toThrow()
      await vi.waitUntil(async () => JSON.stringify(await w.trail()).includes('"PENDING"'), 20_000)
    })
    expect((await w.rpc('eth_sendTransaction', transaction)).result).toMatch(/^0x/)
    expect(await chain.balanceOf(usdc, w.treasury)).toBe(7n)
  })

  test("the library's transport and account go through the gate, and sign no transaction", async () => {
    const account = interlockAccount(w)
    const client = createWalletClient({
      chain: chain.client.chain,
      account,
      transport: interlockTransport(w),
    }).extend(publicActions)
    const hash = await client.writeContract({
      address: usdc,
      abi: erc20Abi,
      functionName: 'transfer',
      args: [w.treasury, 1n],
    })
    expect((await client.waitForTransactionReceipt({ hash })).status).toBe('success')
    await expect(client.sendTransaction({ to: STRANGER, value: 1n })).rejects.toThrow(
      'refused this at the policy stage',
    )
    const { address } = account
    const typed = payment(usdc, { from: address, to: w.treasury, value: 1n })
    expect(await verifyTypedData({ ...typed, address, signature: await account.signTypedData(typed) })).toBe(
      true,
    )
    expect(
      await verifyMessage({
        address,
        message: 'Hello',
        signature: await client.signMessage({ message: 'Hello' }),
      }),
    ).toBe(true)
    await expect(account.signMessage({ message: 'Pay' })).rejects.toMatchObject({
      code: 4001,
      data: { status: 'blocked' },
    })
    await expect(account.signTransaction({ to: w.treasury })).rejects.toMatchObject({ code: 4200 })
    await expect(client.signAuthorization({ contractAddress: usdc })).rejects.toThrow('not supported')
  })
})

test('a pending send gives its hash, which leads to the receipt after it is priced again', LONG, async () => {
  const w = await setUpPayer({ waitSeconds: 0.3, repriceAfterSeconds: 0.5 })
  const transaction = { to: w.treasury, value: '0x1' }
  const hash = await whilePaused(chain, async () => {
    const { result: first } = await w.rpc('eth_sendTransaction', transaction)
    await vi.waitUntil(async () => {
      expect((await w.rpc('eth_getTransactionReceipt', first)).result).toBeNull()
      return (await w.rpc<{ hash: Hex }>('eth_getTransactionByHash', first)).result.hash !== first
    }, 20_000)
    return first
  })
  await expect(chain.client.getTransactionReceipt({ hash })).rejects.toThrow('could not be found')
  expect(await viemClient(w).waitForTransactionReceipt({ hash })).toMatchObject({
    status: 'success',
    to: w.treasury,
  })
  // Its caller has heard the end, so the same again is a second payment.
  await w.rpc('eth_sendTransaction', transaction)
  await vi.waitUntil(async () => (await chain.balanceOf('ETH', w.treasury)) === 2n, 20_000)
})

test('the hash of a send that the gate cancels never leads to a receipt of success', async () => {
  const w = await setUpPayer({ waitSeconds: 0.3, repriceAfterSeconds: 0.3 })
  const { result: hash } = await whilePaused(chain, async () => {
    const answer = await w.rpc('eth_sendTransaction', { to: w.treasury, value: '0x1' })
    await chain.client.request({ method: 'anvil_dropAllTransactions' as never })
    return answer
  })
  await w.anchor({ policy: { rules: [] }, invariants: {} })
  await vi.waitUntil(async () => (await w.rpc('eth_getTransactionReceipt', hash)).result !== null, 20_000)
  expect((await w.rpc('eth_getTransactionReceipt', hash)).error).toMatchObject({
    code: -32003,
    data: { status: 'failed', transactions: [{ status: 'cancelled' }] },
  })
  expect(await chain.balanceOf('ETH', w.treasury)).toBe(0n)
})

test('EIP-5792: a bundle is judged as a whole, and is atomic only under the guard', async () => {
  const w = await setUpPayer()
  const client = viemClient(w)
  const calls = [payUsdc(w.treasury, 1n), { to: w.treasury, value: 2n }]
  const atomic = async () => (await client.getCapabilities({ chainId: 84532 })).atomic?.status
  expect(await atomic()).toBe('unsupported')
  const { id } = await client.sendCalls({ calls, id: 'order-1' })
  expect(await client.getCallsStatus({ id })).toMatchObject({
    id: 'order-1',
    status: 'success',
    atomic: false,
    receipts: [{}, {}],
  })
  await client.sendCalls({ calls, id })
  expect(await chain.nonce(w.wallet.address)).toBe(2)

  const codeOf = async (fields: object) =>
    (await w.rpc('wallet_sendCalls', { chainId: toHex(84532), calls: [calls[0], calls[0]], ...fields })).error
      ?.code
  expect(await codeOf({ calls: [1, 2].map(() => payUsdc(w.treasury, 3_000_000n)) })).toBe(4001)
  expect(await codeOf({ capabilities: { interlock: { expect: [] } } })).toBe(4001)
  expect(await codeOf({ capabilities: { paymasterService: {} } })).toBe(5700)
  expect(await codeOf({ chainId: '0x1' })).toBe(5710)
  expect(await codeOf({ id })).toBe(5720)
  expect(await codeOf({ calls: Array(17).fill(calls[0]) })).toBe(5740)
  expect(await codeOf({ atomicRequired: true })).toBe(5760)
  expect((await w.rpc('wallet_getCallsStatus', 'nothing')).error.code).toBe(5730)
  expect(await chain.nonce(w.wallet.address)).toBe(2)
  const held = await client.sendCalls({ calls: [{ to: w.treasury, value: 6n * 10n ** 17n }] })
  expect(await client.getCallsStatus(held)).toMatchObject({
    status: 'pending',
    capabilities: { interlock: { decision: { status: 'held' } } },
  })

  await installGuard(w.gate, { owner: w.owner.account, payer: async () => w.owner.account })
  expect(await atomic()).toBe('supported')
  const whole = await client.sendCalls({ calls, forceAtomic: true })
  expect(await client.getCallsStatus(whole)).toMatchObject({
    status: 'success',
    atomic: true,
    receipts: [{}],
  })
  expect(await client.getCallsStatus(held)).toMatchObject({ statusCode: 400 })
})
