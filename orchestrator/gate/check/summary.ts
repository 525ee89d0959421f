import { zeroAddress } from 'viem'
import { quote } from '../../base/index.ts'
import {
  describeAmount,
  type Intent,
  type Names,
  nameOf,
  selectorOf,
  summarizeCall,
  type Use,
} from '../../model/index.ts'
import { messageText, type Policy } from '../../policy/index.ts'
import { revokeFunction } from '../../protocols/index.ts'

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
