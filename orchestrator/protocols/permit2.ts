import { type Address, type Hex, maxUint160 } from 'viem'
import { lowerAddress } from '../base/index.ts'
import { type Grant, type KnownFunction, PERMIT2, selectorOf, UNLIMITED, wordAt } from '../model/index.ts'
import { allows, defineFunction, type Protocol, selectorsOf } from './protocol.ts'

/** Sets an allowance in Permit2's own layer. */
export const PERMIT2_APPROVE: KnownFunction = defineFunction(
  'approve(address token, address spender, uint160 amount, uint48 expiration)',
  {
    at: PERMIT2,
    gives: { kind: 'approve', token: 0, party: 1, amount: 2 },
    revokes: ({ amount }) => amount(2) === 0n,
    declare({ address, amount }) {
      const grant: Grant = { via: 'permit2', token: address(0), spender: address(1) }
      return [allows(grant, amount(2) === maxUint160 ? UNLIMITED : amount(2))]
    },
  },
)

/** Sets allowances in Permit2's own layer to zero. */
export const LOCKDOWN: KnownFunction = defineFunction(
  'lockdown((address token, address spender)[] approvals)',
  {
    at: PERMIT2,
    revokes: () => true,
    declare: ({ args }) =>
      (args[0] as { token: string; spender: string }[]).map(({ token, spender }) =>
        allows({ via: 'permit2', token: lowerAddress(token), spender: lowerAddress(spender) }, 0n),
      ),
  },
)

/** Permit2, which draws on a token's allowance for the spenders that it keeps its own allowances for. */
export const permit2Protocol: Protocol = {
  addresses: { Permit2: PERMIT2 },
  functions: [PERMIT2_APPROVE, LOCKDOWN],
}

/** `allowance` answers with an amount, an expiry and a nonce. */
export const PERMIT2_GETTERS = selectorsOf({
  allowance: 'allowance(address,address,address)',
  nonceBitmap: 'nonceBitmap(address,uint256)',
})

/** `permitTransferFrom` and `permitWitnessTransferFrom`, for one token and for several. */
const SINGLE_TRANSFERS: readonly Hex[] = ['0x30f28b7a', '0x137c29fe']
const BATCH_TRANSFERS: readonly Hex[] = ['0xedd9444b', '0xfe8ec1a7']

/** The nonce of `owner`'s signed transfer, if a call submits one. Permit2 emits no event for it. */
export function signedTransferNonce(
  { to, input }: { to: Address; input: Hex },
  owner: Address,
): bigint | undefined {
  const [digits, isBatch] = [input.slice(10), BATCH_TRANSFERS.includes(selectorOf(input))]
  if (to !== PERMIT2 || !(isBatch || SINGLE_TRANSFERS.includes(selectorOf(input)))) return undefined
  if (wordAt(digits, isBatch ? 2 : 6) !== BigInt(owner)) return undefined
  return isBatch ? wordAt(digits.slice(2 * Number(wordAt(digits, 0))), 1) : wordAt(digits, 2)
}
