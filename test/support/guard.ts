import { type Address, type Hex, keccak256, type TransactionReceipt, zeroAddress } from 'viem'
import { guardedAccountAbi, guardedAccountBytecode } from '../../generated/contracts.ts'
import type { GuardBound } from '../../orchestrator/accounts/guarded/envelope.ts'
import type { Call } from '../../orchestrator/model/index.ts'
import { packageArtifact } from './artifacts.ts'
import { calldata, STRANGER, type TestAccount, type TestChain } from './chain.ts'

/** A wallet delegated to GuardedAccount, and its registries, which the stranger owns. */
export type GuardedWallet = {
  wallet: TestAccount
  delegate: Address
  registries: { freezeSwitch: Address; policyRegistry: Address }
  digest: Hex
}

/** Deploys the registries and the guard, and affirms a new wallet under it. */
export async function installGuard(chain: TestChain): Promise<GuardedWallet> {
  const wallet = await chain.newAccount()
  const freezeSwitch = await chain.deploy('FreezeSwitch', [STRANGER, zeroAddress])
  const policyRegistry = await chain.deploy('PolicyRegistry', [STRANGER, zeroAddress])
  const artifact = { abi: guardedAccountAbi, bytecode: guardedAccountBytecode }
  const delegate = await chain.deploy(artifact, [freezeSwitch, policyRegistry])
  const digest = keccak256('0x01')
  const affirmation = [wallet.address, [delegate], keccak256('0x02'), 0n]
  await chain.write(freezeSwitch, 'affirm(address,address[],bytes32,uint64)', affirmation)
  const policy = [wallet.address, digest, [], 0n]
  await chain.write(policyRegistry, 'setPolicy(address,bytes32,(address,uint256,uint256)[],uint64)', policy)
  await chain.delegate(wallet.key, delegate)
  return { wallet, delegate, registries: { freezeSwitch, policyRegistry }, digest }
}

/** Signs and mines a call with a fixed gas limit, so that one which reverts still has a receipt. */
export function sendAs(chain: TestChain, { account }: TestAccount, call: Call): Promise<TransactionReceipt> {
  const fees = { gas: 6_000_000n, maxFeePerGas: 10_000_000_000n, maxPriorityFeePerGas: 1n }
  return chain.client.sendTransactionSync({ account, ...call, ...fees, throwOnReceiptRevert: false })
}

/** Mines a call for its receipt, then puts the chain back as it was. */
export async function trial(chain: TestChain, sender: TestAccount, call: Call): Promise<TransactionReceipt> {
  const id = await chain.client.snapshot()
  const receipt = await sendAs(chain, sender, call)
  await chain.client.revert({ id })
  return receipt
}

/** OpenZeppelin's transparent proxy, or its beacon proxy, in front of a token. */
export async function behindProxy(
  chain: TestChain,
  token: Address,
  kind: 'transparent' | 'beacon',
): Promise<Address> {
  const deploy = (name: string, args: unknown[]) =>
    chain.deploy(packageArtifact(`@openzeppelin/contracts/build/contracts/${name}.json`), args)
  // A proxy must be given some first call.
  const first = calldata('decimals()')
  if (kind === 'transparent') return deploy('TransparentUpgradeableProxy', [token, chain.newAddress(), first])
  return deploy('BeaconProxy', [await deploy('UpgradeableBeacon', [token, STRANGER]), first])
}

/** A bound on a holder's balance of an ERC-20. */
export function tokenBound(address: Address, holder: Address, leastChange: bigint): GuardBound {
  return { kind: 'balance', asset: { standard: 'erc20', address }, holder, leastChange }
}

/** A deadline that no test reaches. */
export const FAR_DEADLINE: bigint = 2n ** 32n - 1n
