import { type AbiFunction, zeroAddress } from 'viem'
import { lowerAddress, printable, quote } from '../../base/index.ts'
import {
  type Call,
  decodeCanonical,
  describeAmount,
  type Fn,
  formatAmount,
  type Intent,
  isPlainTransfer,
  NATIVE,
  type Names,
  nameOf,
  selectorOf,
  type Use,
} from '../../model/index.ts'
import { messageText, type Policy } from '../../policy/index.ts'
import { revokeFunction } from '../../protocols/index.ts'

/** A call in one line, such as `USDC.transfer(treasury, 2.5 USDC)`. */
function summarizeCall(names: Names, call: Call, abi: AbiFunction | undefined): string {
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

/** What a signature allows, in a few words. */
export function summarizeUse(names: Names, { kind, token, amount, party, order, permit2 }: Use): string {
  if (order)
    return `sale of ${describeAmount(names, token, amount)} for at least ${describeAmount(names, order.buys, order.least)} at ${nameOf(names, party)}`
  return `${kind} of ${permit2 === 'upto' ? 'up to ' : ''}${describeAmount(names, token, amount)} to ${nameOf(names, party)}`
}

/** An intent in one line. Functions are named by the policy's signatures, never by the caller's. */
export function summarize(
  { names, rulesBySelector }: Pick<Policy, 'names' | 'rulesBySelector'>,
  intent: Intent,
): string {
  switch (intent.kind) {
    case 'calls': {
      const lines = intent.calls.map((call) => {
        const fn = rulesBySelector.get(selectorOf(call.data))?.[0]?.fn ?? revokeFunction(call, names)
        return summarizeCall(names, call, fn?.abi)
      })
      return lines.join(', then ')
    }
    case 'delegation':
      return intent.delegate === zeroAddress
        ? "clear the wallet's delegate"
        : `delegate to ${nameOf(names, intent.delegate)}`
    case 'typedData':
      return `sign ${intent.uses?.map((use) => `a ${summarizeUse(names, use)}`).join(' and ') ?? `typed data ${quote(intent.typedData.primaryType)}`}`
    case 'message':
      return `sign the message ${quote(messageText(intent.message) ?? intent.message)}`
  }
}
