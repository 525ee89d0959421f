import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import {
  type AbiFunction,
  type Address,
  type Chain,
  createTestClient,
  encodeDeployData,
  encodeFunctionData,
  formatTransactionReceipt,
  formatTransactionRequest,
  type Hex,
  http,
  isAddress,
  type PrivateKeyAccount,
  type PublicActions,
  parseAbiItem,
  parseEther,
  publicActions,
  type RpcTransactionReceipt,
  type TestClient,
  type TransactionReceipt,
  type Transport,
  toHex,
  type WalletActions,
  walletActions,
} from 'viem'
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts'
import { anvil as anvilChain } from 'viem/chains'
import { sandboxTokenAbi, sandboxTokenBytecode } from '../../generated/contracts.ts'
import { lowerAddress } from '../../orchestrator/base/index.ts'
import { type AnvilOptions, startAnvil } from '../../sandbox/anvil.ts'
import { type Artifact, forgeArtifact } from './artifacts.ts'

/** Anvil's last unlocked account, which holds no role. It sends whatever names no `from`. */
export const STRANGER: Address = '0xa0ee7a142d267c1f36714e4a8f75612f20a79720'

/** `from` is impersonated and pays its own gas, so it needs ETH. */
export type SendOptions = { from?: Address; value?: bigint }

/** A funded key. `address` is in lower case, unlike `account.address`. */
export type TestAccount = { key: Hex; address: Address; account: PrivateKeyAccount }

type Client = TestClient<'anvil', Transport, Chain, undefined> &
  PublicActions<Transport, Chain, undefined> &
  WalletActions<Chain, undefined>

/** A real anvil, and short ways to act on it around the gate. Every address returned is in lower case. */
export type TestChain = {
  url: string
  client: Client
  stop(): Promise<void>
  /** Deploys an artifact, or the contract of that name in forge's `out/`. */
  deploy(contract: string | Artifact, args?: readonly unknown[], options?: SendOptions): Promise<Address>
  /** An ERC-20 with ERC-2612 and an open `mint(address,uint256)`. */
  deployToken(symbol: string, decimals: number): Promise<Address>
  /** Waits for the block, and throws unless the call succeeded. */
  write(
    to: Address,
    signature: string,
    args?: readonly unknown[],
    options?: SendOptions,
  ): Promise<TransactionReceipt>
  /** Like `write`, but only puts the call in the pool: for use while mining is paused. */
  submit(to: Address, signature: string, args?: readonly unknown[], options?: SendOptions): Promise<Hex>
  /** Sends plain ETH. */
  pay(to: Address, value: bigint, options?: { from?: Address }): Promise<TransactionReceipt>
  /** @example await chain.read<Address>(proxy, 'owner() returns (address)') */
  read<Result = bigint>(to: Address, signature: string, args?: readonly unknown[]): Promise<Result>
  balanceOf(asset: Address | 'ETH', holder: Address): Promise<bigint>
  allowance(token: Address, owner: Address, spender: Address): Promise<bigint>
  nonce(address: Address): Promise<number>
  newAccount(ether?: number): Promise<TestAccount>
  /** An address that the chain has never seen. */
  newAddress(): Address
  /** Signs an EIP-7702 authorization, which the stranger relays. The zero address clears the code. */
  delegate(key: Hex, to: Address): Promise<TransactionReceipt>
  /** Runs the real cast against this chain, and returns what it printed. */
  cast(...args: string[]): Promise<string>
}

type Request = SendOptions & {
  to?: Address
  data?: Hex
  authorizationList?: Awaited<ReturnType<PrivateKeyAccount['signAuthorization']>>[]
}

const FOUNDRY = fileURLToPath(new URL('../../script/foundry.mjs', import.meta.url))
// A fixed limit spares anvil its estimate. Other senders may be too poor to put this much up.
const STRANGER_GAS = 12_000_000n

/** Starts an anvil, which the caller must stop. Most test files want `useChain`. */
export async function startChain(options: AnvilOptions = {}): Promise<TestChain> {
  const { url, stop } = await startAnvil(options)
  const client = createClient(url, options.chainId ?? 84532)
  const { submit, send } = createSender(client)

  async function deploy(
    contract: string | Artifact,
    args: readonly unknown[] = [],
    sendOptions?: SendOptions,
  ): Promise<Address> {
    const artifact = typeof contract === 'string' ? forgeArtifact(contract) : contract
    const receipt = await send({ ...sendOptions, data: encodeDeployData({ ...artifact, args }) })
    return lowerAddress(receipt.contractAddress as Address)
  }

  async function read<Result = bigint>(to: Address, signature: string, args: readonly unknown[] = []) {
    const item = functionOf(signature)
    if (item.outputs.length === 0) throw new Error(`${signature} lacks its "returns (…)"`)
    const result = await client.readContract({ address: to, abi: [item], functionName: item.name, args })
    return lowerAddresses(result) as Result
  }

  return {
    url,
    client,
    stop,
    deploy,
    read,
    deployToken: (symbol, decimals) =>
      deploy({ abi: sandboxTokenAbi, bytecode: sandboxTokenBytecode }, [symbol, symbol, decimals]),
    write: (to, signature, args, rest) => send({ ...rest, to, data: calldata(signature, args) }),
    submit: (to, signature, args, rest) => submit({ ...rest, to, data: calldata(signature, args) }),
    pay: (to, value, rest) => send({ ...rest, to, value }),
    balanceOf: (asset, holder) =>
      asset === 'ETH'
        ? client.getBalance({ address: holder })
        : read(asset, 'balanceOf(address) returns (uint256)', [holder]),
    allowance: (token, owner, spender) =>
      read(token, 'allowance(address,address) returns (uint256)', [owner, spender]),
    nonce: (address) => client.getTransactionCount({ address }),
    newAddress: () => toHex(randomBytes(20)),
    async newAccount(ether = 10) {
      const key = generatePrivateKey()
      const account = privateKeyToAccount(key)
      await client.setBalance({ address: account.address, value: parseEther(String(ether)) })
      return { key, address: lowerAddress(account.address), account }
    },
    async delegate(key, to) {
      const account = privateKeyToAccount(key)
      const nonce = await client.getTransactionCount({ address: account.address })
      const authorization = await account.signAuthorization({ address: to, chainId: client.chain.id, nonce })
      return send({ to: STRANGER, authorizationList: [authorization] })
    },
    async cast(...args) {
      const env = { ...process.env, ETH_RPC_URL: url }
      const { stdout } = await promisify(execFile)(process.execPath, [FOUNDRY, 'cast', ...args], { env })
      return stdout.trim()
    },
  }
}

/** @example calldata('transfer(address,uint256)', [to, 1n]) */
export function calldata(signature: string, args: readonly unknown[] = []): Hex {
  return encodeFunctionData({ abi: [functionOf(signature)], args })
}

function functionOf(signature: string): AbiFunction {
  const declaration: string = `function ${signature}`
  return parseAbiItem(declaration) as AbiFunction
}

function lowerAddresses(value: unknown): unknown {
  if (typeof value === 'string') return isAddress(value) ? lowerAddress(value) : value
  if (Array.isArray(value)) return value.map(lowerAddresses)
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, lowerAddresses(item)]))
}

function createClient(url: string, id: number): Client {
  const chain: Chain = { ...anvilChain, id, rpcUrls: { default: { http: [url] } } }
  const transport = http(url, { retryCount: 0, timeout: 120_000 })
  return createTestClient({ mode: 'anvil', chain, transport, pollingInterval: 10, cacheTime: 0 })
    .extend(publicActions)
    .extend(walletActions)
}

function createSender(client: Client) {
  let last: Promise<unknown> = Promise.resolve()

  /** One at a time: anvil would give two sends in flight the same nonce. */
  function enqueue<Result>(method: string, { from = STRANGER, ...rest }: Request): Promise<Result> {
    const result = last.then(async () => {
      if (from !== STRANGER) await client.impersonateAccount({ address: from })
      const gas = from === STRANGER ? STRANGER_GAS : undefined
      const params = [formatTransactionRequest({ ...rest, from, gas })]
      return client.request<{ Parameters: unknown[]; ReturnType: Result }>({ method, params })
    })
    last = result.catch(() => undefined)
    return result
  }

  async function send(request: Request): Promise<TransactionReceipt> {
    const answer = await enqueue<RpcTransactionReceipt>('eth_sendTransactionSync', request)
    const receipt = formatTransactionReceipt(answer)
    if (receipt.status === 'success') return receipt
    // A receipt holds no reason. The same call on the block before throws with one.
    await client.call({ ...request, account: receipt.from, blockNumber: receipt.blockNumber - 1n })
    throw new Error(`transaction ${receipt.transactionHash} failed after ${receipt.gasUsed} gas`)
  }

  return { send, submit: (request: Request) => enqueue<Hex>('eth_sendTransaction', request) }
}
