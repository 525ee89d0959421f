import { randomBytes } from 'node:crypto'
import { type Address, type Hex, parseSignature, toHex } from 'viem'
import { PERMIT2, type TypedData } from '../../orchestrator/model/index.ts'
import type { TestChain } from './chain.ts'

/** An EIP-712 struct's members, from a list such as `address owner, uint256 value`. */
export const fields = (definition: string): TypedData['types'][string] =>
  definition
    .split(', ')
    .map((field) => ({ type: field.split(' ')[0] as string, name: field.split(' ')[1] as string }))

const usdcDomain = (verifyingContract: Address) => ({
  name: 'USDC',
  version: '2',
  chainId: 84532,
  verifyingContract,
})
const permit2Domain = { name: 'Permit2', chainId: 84532, verifyingContract: PERMIT2 }

/** A time in Unix seconds from now. */
export function inSeconds(seconds: number): bigint {
  return BigInt(Math.floor(Date.now() / 1000) + seconds)
}

/** An ERC-2612 permit for the `UsdcLikeToken` fixture. */
export function permit(
  token: Address,
  message: { owner: Address; spender: Address; value: bigint; nonce?: bigint; deadline?: bigint },
): TypedData {
  return {
    domain: usdcDomain(token),
    types: {
      Permit: fields('address owner, address spender, uint256 value, uint256 nonce, uint256 deadline'),
    },
    primaryType: 'Permit',
    message: { nonce: 0n, deadline: inSeconds(600), ...message },
  }
}

/** An ERC-3009 payment for the `UsdcLikeToken` fixture, with a fresh nonce. */
export function payment(
  token: Address,
  message: { from: Address; to: Address; value: bigint; validBefore?: bigint; nonce?: Hex },
): TypedData {
  const definition =
    'address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce'
  return {
    domain: usdcDomain(token),
    types: { TransferWithAuthorization: fields(definition) },
    primaryType: 'TransferWithAuthorization',
    message: { validAfter: 0n, validBefore: inSeconds(600), nonce: toHex(randomBytes(32)), ...message },
  }
}

/** A Permit2 allowance. */
export function permit2Allowance(
  token: Address,
  spender: Address,
  amount: bigint,
  expiration = inSeconds(600),
): TypedData {
  return {
    domain: permit2Domain,
    types: {
      PermitSingle: fields('PermitDetails details, address spender, uint256 sigDeadline'),
      PermitDetails: fields('address token, uint160 amount, uint48 expiration, uint48 nonce'),
    },
    primaryType: 'PermitSingle',
    message: { details: { token, amount, expiration, nonce: 0n }, spender, sigDeadline: inSeconds(600) },
  }
}

/** A Permit2 signature transfer. */
export function permit2Transfer(token: Address, spender: Address, amount: bigint): TypedData {
  return {
    domain: permit2Domain,
    types: {
      PermitTransferFrom: fields(
        'TokenPermissions permitted, address spender, uint256 nonce, uint256 deadline',
      ),
      TokenPermissions: fields('address token, uint256 amount'),
    },
    primaryType: 'PermitTransferFrom',
    message: { permitted: { token, amount }, spender, nonce: 300n, deadline: inSeconds(600) },
  }
}

/** An x402 payment through Permit2. With a facilitator it is an `upto`. */
export function witnessPayment(
  token: Address,
  terms: { spender: Address; to: Address; amount: bigint; nonce: bigint; facilitator?: Address },
): TypedData {
  const { spender, to, amount, nonce, facilitator } = terms
  return {
    domain: permit2Domain,
    types: {
      PermitWitnessTransferFrom: fields(
        'TokenPermissions permitted, address spender, uint256 nonce, uint256 deadline, Witness witness',
      ),
      TokenPermissions: fields('address token, uint256 amount'),
      Witness: fields(`address to, ${facilitator ? 'address facilitator, ' : ''}uint256 validAfter`),
    },
    primaryType: 'PermitWitnessTransferFrom',
    message: {
      permitted: { token, amount },
      spender,
      nonce,
      deadline: inSeconds(300),
      witness: { to, ...(facilitator && { facilitator }), validAfter: 0n },
    },
  }
}

/** Has a stranger submit a signed permit or payment to its token. */
export async function submitSigned(
  chain: TestChain,
  { domain, primaryType, message: m }: TypedData,
  signature: Hex | undefined,
): Promise<void> {
  const { v, r, s } = parseSignature(signature as Hex)
  const [fn, args] =
    primaryType === 'Permit'
      ? ['permit(address,address,uint256,uint256,', [m.owner, m.spender, m.value, m.deadline]]
      : [
          'transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,',
          [m.from, m.to, m.value, m.validAfter, m.validBefore, m.nonce],
        ]
  await chain.write(domain.verifyingContract as Address, `${fn}uint8,bytes32,bytes32)`, [
    ...args,
    Number(v),
    r,
    s,
  ])
}
