import { type Address, encodeAbiParameters, zeroAddress } from 'viem'
import { type Call, type Fn, type Grant, type KnownFunction, PERMIT2 } from '../model/index.ts'
import { APPROVE_DELEGATION } from './aave.ts'
import { SET_AUTHORIZATION } from './morpho.ts'
import { LOCKDOWN, PERMIT2_APPROVE } from './permit2.ts'
import { APPROVE, SET_APPROVAL_FOR_ALL } from './tokens.ts'

/** The call that takes a grant back. */
export function revokeCall({ via, token, spender, id }: Grant): Call {
  if (via === 'permit2') return callOf(PERMIT2, LOCKDOWN, [[{ token, spender }]])
  if (via === 'delegation') return callOf(token, APPROVE_DELEGATION, [spender, 0n])
  if (via === 'authorization') return callOf(token, SET_AUTHORIZATION, [spender, false])
  if (via === 'operator') return callOf(token, SET_APPROVAL_FOR_ALL, [spender, false])
  return callOf(token, APPROVE, id === undefined ? [spender, 0n] : [zeroAddress, id])
}

function callOf(to: Address, { abi, selector }: Fn, args: unknown[]): Call {
  return { to, value: 0n, data: `${selector}${encodeAbiParameters(abi.inputs, args).slice(2)}` }
}

/** The function that sets back to zero what another function, or a kind of signature, has granted. */
export function loweringFunction(granting: KnownFunction | undefined, signed?: string): KnownFunction {
  if (signed === 'permit2-allowance') return PERMIT2_APPROVE
  return granting?.gives && granting.revokes ? granting : APPROVE
}
