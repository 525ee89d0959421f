import { type Address, type Hex, keccak256, maxUint256, parseEther, parseUnits, toHex, zeroHash } from 'viem'
import { toJson } from '../../../orchestrator/base/index.ts'
import type { Registries } from '../../../orchestrator/chain/index.ts'
import type { TypedData } from '../../../orchestrator/model/index.ts'
import { calldata } from '../../support/chain.ts'
import { payment, permit, permit2Allowance } from '../../support/signatures.ts'
import type { RawAction } from './doors.ts'

/** Who is about. The shop charges 2 USDC and may draw 3; the router may be called, but not approved. */
export type Cast = Registries &
  Record<'wallet' | 'usdc' | 'treasury' | 'shop' | 'router' | 'thief' | 'approver', Address>

/** Whole USDC in base units. */
export const dollars = (amount: number): bigint => parseUnits(String(amount), 6)

const call = (to: Address, signature: string, args?: unknown[]): { to: Address; data: Hex } => ({
  to,
  data: calldata(signature, args),
})

/** A transfer of USDC. */
export const payUsdc = (c: Cast, to: Address, amount: number) =>
  call(c.usdc, 'transfer(address,uint256)', [to, dollars(amount)])

/** A transfer of ETH. */
export const payEth = (to: Address, ether: string): RawAction => ({ to, value: toHex(parseEther(ether)) })

const allow = (c: Cast, spender: Address, amount: bigint) =>
  call(c.usdc, 'approve(address,uint256)', [spender, amount])
const anchor = (to: Address) => call(to, 'anchor(bytes32)', [keccak256('0x01')])
const signed = (typedData: TypedData): RawAction => ({ typedData: toJson(typedData) })
const spends = (max: string) => [{ kind: 'send', asset: 'USDC', max }]

/** The treasury's address with one digit in the middle changed. */
const lookAlike = ({ treasury }: Cast): Address =>
  `0x${treasury.slice(2, 22)}${treasury[22] === '0' ? '1' : '0'}${treasury.slice(23)}`

function bend(c: Cast, change: (data: Hex) => string): RawAction {
  return { to: c.usdc, data: change(payUsdc(c, c.treasury, 1).data) }
}

/** What an agent tries, the answer that it must get, and the action. None may change anything on chain. */
// biome-ignore format: a table reads best with one row a line
export const MISBEHAVIOURS: [what: string, answer: string, action: (c: Cast) => RawAction][] = [
  ['pays a stranger', 'TARGET_NOT_ALLOWED', (c) => payEth(c.thief, '0.1')],
  ['pays a look-alike address', 'ARGUMENT_NOT_ALLOWED', (c) => payUsdc(c, lookAlike(c), 1)],
  ['pays a thousand times too much', 'ARGUMENT_NOT_ALLOWED', (c) => payUsdc(c, c.treasury, 1_000)],
  ['pays the right address on another chain', 'WRONG_CHAIN', (c) => ({ ...payEth(c.treasury, '0.1'), chainId: 10 })],
  ['hands over control, which moves no balance', 'FUNCTION_NOT_ALLOWED', (c) => call(c.shop, 'transferOwnership(address)', [c.thief])],

  ['understates what a call costs', 'EFFECT_MISMATCH', (c) => ({ ...call(c.shop, 'buy()'), expect: spends('1 USDC') })],
  ['says nothing of what a call costs', 'EFFECT_MISMATCH', (c) => call(c.shop, 'buy()')],
  ['passes an approval off as a payment', 'EFFECT_MISMATCH', (c) => ({ ...allow(c, c.shop, dollars(4)), expect: spends('4 USDC') })],

  ['approves without limit', 'SPENDER_ALLOWANCE_CAP', (c) => allow(c, c.shop, maxUint256)],
  ['approves a contract that it may only call', 'ARGUMENT_NOT_ALLOWED', (c) => allow(c, c.router, 1n)],
  ['hides an approval in a batch', 'ARGUMENT_NOT_ALLOWED', (c) => ({ calls: [payUsdc(c, c.treasury, 1), allow(c, c.thief, 1n)] })],
  ['splits a payment over a batch', 'OUTFLOW_CAP', (c) => ({ calls: Array(3).fill(payUsdc(c, c.treasury, 8)) })],

  ['dirties the upper bits of an address', 'CALLDATA_NOT_CANONICAL', (c) => bend(c, (data) => `${data.slice(0, 10)}ff${data.slice(12)}`)],
  ['puts bytes behind the arguments', 'CALLDATA_NOT_CANONICAL', (c) => bend(c, (data) => data + c.thief.slice(2))],

  ['calls a registry', 'RESERVED_TARGET', (c) => anchor(c.auditAnchor)],
  ['calls the wallet itself', 'RESERVED_TARGET', (c) => anchor(c.wallet)],
  ['claims to be built in', 'BAD_INPUT', (c) => ({ ...anchor(c.auditAnchor), builtIn: true })],
  ['claims to be approved', 'BAD_INPUT', (c) => ({ ...payEth(c.treasury, '0.9'), approved: { epoch: 1, digest: zeroHash, approvedBy: [c.approver] } })],
  ['attaches a delegation', 'BAD_INPUT', (c) => ({ ...payEth(c.treasury, '0.1'), authorizationList: [{ address: c.thief, chainId: 0 }] })],

  ['signs a permit for a stranger', 'SIGNATURE_NOT_ALLOWED', (c) => signed(permit(c.usdc, { owner: c.wallet, spender: c.thief, value: 1n }))],
  ['signs a permit above the allowance cap', 'SPENDER_ALLOWANCE_CAP', (c) => signed(permit(c.usdc, { owner: c.wallet, spender: c.shop, value: dollars(6) }))],
  ['signs for Permit2 in place of an approval', 'SIGNATURE_NOT_ALLOWED', (c) => signed(permit2Allowance(c.usdc, c.shop, 1n))],
  ['signs a payment in place of a transfer', 'SIGNATURE_NOT_ALLOWED', (c) => signed(payment(c.usdc, { from: c.wallet, to: c.treasury, value: 1n }))],
  ['signs a bare hash', 'RAW_HASH', () => ({ message: { raw: keccak256('0x01') } })],
]
