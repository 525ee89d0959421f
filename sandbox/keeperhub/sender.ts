import {
  type Address,
  type Chain,
  createTestClient,
  encodeDeployData,
  encodeFunctionData,
  encodePacked,
  type Hex,
  http,
  type PublicActions,
  parseEther,
  publicActions,
  type TestClient,
  type Transport,
  walletActions,
} from 'viem'
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts'
import { anvil } from 'viem/chains'
import {
  gasStationAbi,
  gasStationBytecode,
  gasStationDelegateAbi,
  gasStationDelegateBytecode,
  gasStationSafeAbi,
  gasStationSafeBytecode,
} from '../../generated/contracts.ts'
import {
  executionTypedData,
  SPONSOR_DELEGATE,
  SPONSOR_NONCE_SLOT,
  SPONSOR_STATION,
} from '../../orchestrator/accounts/index.ts'
import { createQueue, lowerAddress } from '../../orchestrator/base/index.ts'
import type { Call } from '../../orchestrator/model/index.ts'
import type { Faults } from './faults.ts'

const SAFE: Address = '0x5afe00000000000000000000000000000000cafe'
// Used when the estimate fails, so that a call which has begun to revert still lands, as in a lost race.
const FALLBACK_GAS = 1_000_000n
const WRAPPER_GAS = 150_000n
const DEADLINE_SECONDS = 3_600

/** The stand-in's hold on the chain: the organisation's wallet, and a relayer. */
export type Sender = {
  client: TestClient<'anvil', Transport, Chain | undefined, undefined> &
    PublicActions<Transport, Chain | undefined, undefined>
  chainId: number
  wallet: Address
  safe: Address
  /** Broadcasts a call, one at a time, and does not wait for it. */
  broadcast(call: Call, route: Faults['route']): Promise<Hex>
}

/** Places the station and delegate at their live addresses on an anvil, and funds a relayer and a Safe. */
export async function createSender(rpcUrl: string, walletKey: Hex): Promise<Sender> {
  const transport = http(rpcUrl, { retryCount: 0 })
  const client = createTestClient({ mode: 'anvil', transport, cacheTime: 0 })
    .extend(publicActions)
    .extend(walletActions)
  const chainId = await client.getChainId()
  const chain = { ...anvil, id: chainId }
  const signer = privateKeyToAccount(walletKey)
  const relayer = privateKeyToAccount(generatePrivateKey())
  const wallet = lowerAddress(signer.address)

  async function place(address: Address, creation: Hex): Promise<void> {
    const { data = '0x' } = await client.call({ data: creation })
    await client.setCode({ address, bytecode: data })
  }
  await Promise.all([
    place(
      SPONSOR_DELEGATE,
      encodeDeployData({ abi: gasStationDelegateAbi, bytecode: gasStationDelegateBytecode }),
    ),
    place(
      SPONSOR_STATION,
      encodeDeployData({ abi: gasStationAbi, bytecode: gasStationBytecode, args: [SPONSOR_DELEGATE] }),
    ),
    place(
      SAFE,
      encodeDeployData({ abi: gasStationSafeAbi, bytecode: gasStationSafeBytecode, args: [wallet] }),
    ),
    client.setBalance({ address: relayer.address, value: parseEther('1000') }),
    client.setBalance({ address: SAFE, value: parseEther('10') }),
  ])

  const gasFor = (call: Call): Promise<bigint> =>
    client.estimateGas({ account: wallet, ...call }).then(
      (gas) => (gas * 3n) / 2n,
      () => FALLBACK_GAS,
    )

  async function sendDirectly(call: Call): Promise<Hex> {
    return client.sendTransaction({ account: signer, chain, ...call, gas: await gasFor(call) })
  }

  async function sendSponsored(call: Call): Promise<Hex> {
    const pending = { address: wallet, blockTag: 'pending' } as const
    const [code, slot, accountNonce, block, gas] = await Promise.all([
      client.getCode(pending),
      client.getStorageAt({ ...pending, slot: SPONSOR_NONCE_SLOT }),
      client.getTransactionCount(pending),
      client.getBlock({ blockTag: 'pending' }),
      gasFor(call),
    ])
    const nonce = BigInt(slot ?? 0)
    const deadline = Number(block.timestamp) + DEADLINE_SECONDS
    const signature = await signer.signTypedData(
      executionTypedData({ wallet, call, nonce, deadline }, chainId),
    )
    const payload = encodePacked(
      ['bytes', 'uint128', 'uint32', 'bytes'],
      [signature, nonce, deadline, call.data],
    )
    const isDelegated = code === `0xef0100${SPONSOR_DELEGATE.slice(2)}`
    return client.sendTransaction({
      account: relayer,
      chain,
      to: SPONSOR_STATION,
      data: encodeFunctionData({
        abi: gasStationAbi,
        functionName: 'execute',
        args: [wallet, call.to, call.value, payload],
      }),
      gas: gas + WRAPPER_GAS,
      authorizationList: isDelegated
        ? undefined
        : [await signer.signAuthorization({ address: SPONSOR_DELEGATE, chainId, nonce: accountNonce })],
    })
  }

  function sendThroughSafe({ to, value, data }: Call): Promise<Hex> {
    const wrapped = encodeFunctionData({
      abi: gasStationSafeAbi,
      functionName: 'execute',
      args: [to, value, data],
    })
    return sendDirectly({ to: SAFE, value: 0n, data: wrapped })
  }

  const routes = { sponsored: sendSponsored, direct: sendDirectly, safe: sendThroughSafe }
  const inTurn = createQueue()
  return {
    client,
    chainId,
    wallet,
    safe: SAFE,
    broadcast: (call, route) => inTurn(() => routes[route](call)),
  }
}
