import { type Address, encodeFunctionData, type Hex, parseAbi, zeroAddress } from 'viem'
import { type Call, decodeCanonical, type Fn, type Grant, PERMIT2, selectorOf } from '../model/index.ts'

const abi = parseAbi([
  'function approve(address spender, uint256 amount)',
  'function decreaseAllowance(address spender, uint256 amount)',
  'function setApprovalForAll(address operator, bool approved)',
  'function approve(address token, address spender, uint160 amount, uint48 expiration)',
  'function lockdown((address token, address spender)[] approvals)',
])

type Form = Fn & { lowers(args: readonly unknown[], to: Address): boolean }

const FORMS: Form[] = [
  {
    abi: abi[0],
    selector: '0x095ea7b3',
    lowers: ([spender, amount]) => amount === 0n || spender === zeroAddress,
  },
  { abi: abi[1], selector: '0xa457c2d7', lowers: () => true },
  { abi: abi[2], selector: '0xa22cb465', lowers: ([, approved]) => approved === false },
  { abi: abi[3], selector: '0x87517c45', lowers: ([, , amount], to) => to === PERMIT2 && amount === 0n },
  { abi: abi[4], selector: '0xcc53287f', lowers: (_, to) => to === PERMIT2 },
]

/** The function of a call that has the form of a revoke. Only its observed effect can prove it one. */
export function revokeFunction(call: Call): Fn | undefined {
  const form = FORMS.find(({ selector }) => selector === selectorOf(call.data))
  const decoded = form && decodeCanonical(form, call.data)
  return call.value === 0n && decoded?.trailing === '0x' && form?.lowers(decoded.args, call.to)
    ? form
    : undefined
}

/** The call that takes a grant back. */
export function revokeCall({ via, token, spender, id }: Grant): Call {
  const call = (to: Address, data: Hex): Call => ({ to, value: 0n, data })
  if (via === 'permit2')
    return call(PERMIT2, encodeFunctionData({ abi, functionName: 'lockdown', args: [[{ token, spender }]] }))
  if (via === 'operator')
    return call(token, encodeFunctionData({ abi, functionName: 'setApprovalForAll', args: [spender, false] }))
  const args = id === undefined ? ([spender, 0n] as const) : ([zeroAddress, id] as const)
  return call(token, encodeFunctionData({ abi, functionName: 'approve', args }))
}
