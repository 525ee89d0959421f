import type { AbiFunction } from 'viem'
import { lowerAddress, printable } from '../../base/index.ts'
import { formatAmount } from './amounts.ts'
import { NATIVE } from './assets.ts'
import type { Call } from './call.ts'
import { isPlainTransfer } from './call.ts'
import { decodeCanonical, type Fn, selectorOf } from './functions.ts'
import { type Names, nameOf } from './names.ts'

/** A call in one line, such as `USDC.transfer(treasury, 2.5 USDC)`. */
export function summarizeCall(names: Names, call: Call, abi: AbiFunction | undefined): string {
  const [target, value] = [nameOf(names, call.to), formatAmount(names, NATIVE, call.value)]
  if (isPlainTransfer(call)) return `${value} to ${target}`
  const fn: Fn | undefined = abi && { abi, selector: selectorOf(call.data) }
  const ownAmount = names.functions.get(selectorOf(call.data))?.ownAmount
  const args = (fn && decodeCanonical(fn, call.data))?.args.map((arg, index) => {
    if (abi?.inputs[index]?.type === 'address') return nameOf(names, lowerAddress(arg as string))
    if (typeof arg === 'object') return '…'
    const isAmount = index === ownAmount && names.tokens.get(call.to)?.standard === 'erc20'
    return isAmount ? formatAmount(names, call.to, arg as bigint) : printable(String(arg), 40)
  })
  const what = args ? `${abi?.name}(${args.join(', ')})` : selectorOf(call.data)
  return printable(`${target}.${what}${call.value > 0n ? ` with ${value}` : ''}`)
}
