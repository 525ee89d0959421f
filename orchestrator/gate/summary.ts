import { zeroAddress } from 'viem'
import { quote } from '../base/text.ts'
import { describeAmount } from '../intent/amounts.ts'
import { selectorOf } from '../intent/functions.ts'
import type { Intent } from '../intent/intent.ts'
import { type Names, nameOf } from '../intent/names.ts'
import { revokeFunction } from '../intent/revokes.ts'
import { summarizeCall } from '../intent/summary.ts'
import type { Use } from '../intent/typed-data.ts'
import type { Policy } from '../policy/policy.ts'
import { messageText } from '../policy/sign-rules.ts'

/** What a signature allows, in a few words. */
export function summarizeUse(names: Names, { kind, token, amount, party }: Use): string {
  return `${kind} of ${describeAmount(names, token, amount)} to ${nameOf(names, party)}`
}

/** An intent in one line. Functions are named by the policy's signatures, never by the caller's. */
export function summarize(
  { names, rulesBySelector }: Pick<Policy, 'names' | 'rulesBySelector'>,
  intent: Intent,
): string {
  switch (intent.kind) {
    case 'calls': {
      const lines = intent.calls.map((call) => {
        const fn = rulesBySelector.get(selectorOf(call.data))?.[0]?.fn ?? revokeFunction(call)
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
