import { type Address, decodeFunctionData, encodeFunctionData, type Hex, pad, size } from 'viem'
import { guardedAccountAbi, guardedAccountDeployedBytecode } from '../../../generated/contracts.ts'
import { lowerAddress, max, sum } from '../../base/index.ts'
import { type Asset, assetKey, type Call, type Grant, InputError, UNLIMITED } from '../../model/index.ts'

// The envelope in which a guarded wallet's calls reach contracts/GuardedAccount.sol.

/**
 * What must hold after the calls. `leastChange` is signed: the greatest loss if negative, the least gain if
 * positive, and no bound at `-UNLIMITED`. `most` is on the scale of `usableAmount`.
 */
export type GuardBound =
  | { kind: 'balance'; asset: Asset; holder: Address; leastChange: bigint }
  | { kind: 'allowance'; grant: Grant; most: bigint }

/** Calls, the digest of the policy that allowed them, their last block timestamp, and their bounds. */
export type Envelope = { calls: Call[]; digest: Hex; deadline: bigint; bounds: GuardBound[] }

type BalanceBound = Extract<GuardBound, { kind: 'balance' }>
type AllowanceBound = Extract<GuardBound, { kind: 'allowance' }>

// The contract's two enums.
const BALANCE_KIND = { native: 0, count: 1, erc721Id: 2, erc1155Id: 3 }
const ALLOWANCE_KIND = { erc20: 0, operator: 1, erc721Id: 2, permit2: 3 }

// The compiler leaves a PUSH32 of zero wherever the code reads an immutable. A test pins their order.
const IMMUTABLE = `7f${'0'.repeat(64)}`
const IMMUTABLE_ORDER = ['policyRegistry', 'freezeSwitch', 'freezeSwitch', 'policyRegistry'] as const

// Each figure includes its own calldata, and takes every account and slot to be cold.
const GAS = {
  /** Both registries, and the fixed part of the calldata. */
  envelope: 24_000n,
  /** A target that is itself delegated, and so is two accounts. */
  call: 9_000n,
  /** A transfer that creates its recipient's account, which a transaction's own value does for free. */
  value: 34_000n,
  /** A getter behind a beacon proxy, with room for a few more storage reads. */
  bound: 30_000n,
  /** Copying a word of a call's data to memory, besides the quadratic charge. */
  word: 12n,
}

/**
 * The transaction from a guarded wallet to itself that runs the envelope. Bounds that nothing could break
 * are left out.
 *
 * @example wrapGuarded(wallet, { calls: [swap], digest, deadline, bounds })
 */
export function wrapGuarded(wallet: Address, { calls, digest, deadline, bounds }: Envelope): Call {
  const selfCall = calls.findIndex(({ to, data }) => to === wallet && data !== '0x')
  if (selfCall >= 0) {
    throw new InputError(`calls[${selfCall}]`, 'targets the wallet with calldata', 'Call another address.')
  }
  const binding = bounds.filter(canBreak)
  const balances = binding.filter((bound) => bound.kind === 'balance')
  const isKept = ({ asset, holder, leastChange }: BalanceBound) =>
    holder === wallet && leastChange === 0n && balanceKind(asset) === BALANCE_KIND.count
  const args = [
    calls,
    digest,
    deadline,
    balances.filter((bound) => !isKept(bound)).map(balanceArgument),
    balances.filter(isKept).map(({ asset }) => asset.address),
    binding.filter((bound) => bound.kind === 'allowance').map(allowanceArgument),
  ] as const
  const data = encodeFunctionData({ abi: guardedAccountAbi, functionName: 'execute', args })
  return { to: wallet, value: 0n, data }
}

/** What a guarded wallet's call to itself holds. Nothing for another call, or any encoding but the canonical one. */
export function unwrapGuarded(wallet: Address, call: Call): Omit<Envelope, 'bounds'> | undefined {
  if (call.to !== wallet || call.value !== 0n) return undefined
  try {
    const decoded = decodeFunctionData({ abi: guardedAccountAbi, data: call.data })
    if (decoded.functionName !== 'execute') return undefined
    if (encodeFunctionData({ abi: guardedAccountAbi, ...decoded }) !== call.data) return undefined
    const [calls, digest, deadline] = decoded.args
    return { calls: calls.map((inner) => ({ ...inner, to: lowerAddress(inner.to) })), digest, deadline }
  } catch {
    return undefined
  }
}

/**
 * An upper estimate of the gas that the envelope uses beyond its calls, calldata included. A gas limit also
 * needs 1/63 of the calls' own gas, which the EVM holds back when they run one level deeper.
 */
export function guardGasAllowance({ calls, bounds }: Envelope): bigint {
  const words = sum(calls.map(({ data }) => BigInt(Math.ceil(size(data) / 32))))
  const paying = calls.filter(({ value }) => value > 0n)
  return (
    GAS.envelope +
    GAS.call * BigInt(calls.length) +
    GAS.value * BigInt(paying.length) +
    GAS.bound * BigInt(bounds.filter(canBreak).length) +
    GAS.word * words +
    words ** 2n / 512n
  )
}

/** The code of a GuardedAccount deployed for these registries, to compare with `eth_getCode`. */
export function guardRuntimeCode(registries: { freezeSwitch: Address; policyRegistry: Address }): Hex {
  const pushes = IMMUTABLE_ORDER.map((name) => `7f${pad(registries[name]).slice(2)}`)
  return guardedAccountDeployedBytecode.replaceAll(IMMUTABLE, (unfilled) => pushes.shift() ?? unfilled) as Hex
}

function canBreak(bound: GuardBound): boolean {
  if (bound.kind === 'allowance') {
    return bound.most < (allowanceKind(bound.grant) === ALLOWANCE_KIND.erc721Id ? 1n : UNLIMITED)
  }
  return bound.leastChange > (balanceKind(bound.asset) === BALANCE_KIND.erc721Id ? -1n : -UNLIMITED)
}

function balanceKind(asset: Asset): number {
  if (asset.standard === 'native') return BALANCE_KIND.native
  if (asset.standard === 'erc20') return BALANCE_KIND.count
  if (asset.standard === 'erc721') return asset.id === undefined ? BALANCE_KIND.count : BALANCE_KIND.erc721Id
  if (asset.id !== undefined) return BALANCE_KIND.erc1155Id
  throw new InputError(`the bound on ${assetKey(asset)}`, 'an ERC-1155 balance needs an id', 'Name the id.')
}

function allowanceKind({ via, id }: Grant): number {
  if (via === 'operator' || via === 'permit2') return ALLOWANCE_KIND[via]
  return id === undefined ? ALLOWANCE_KIND.erc20 : ALLOWANCE_KIND.erc721Id
}

function balanceArgument({ asset, holder, leastChange }: BalanceBound) {
  const [maxLoss, minGain] = [max(-leastChange, 0n), max(leastChange, 0n)]
  return { kind: balanceKind(asset), token: asset.address, id: asset.id ?? 0n, holder, maxLoss, minGain }
}

function allowanceArgument({ grant, most }: AllowanceBound) {
  return { kind: allowanceKind(grant), token: grant.token, id: grant.id ?? 0n, spender: grant.spender, most }
}
