import { min } from '../../base/index.ts'
import {
  type Bound,
  type Call,
  callsIntent,
  isPlainTransfer,
  NATIVE,
  type Proposal,
} from '../../model/index.ts'
import { lowerTransfer } from '../../protocols/index.ts'

/** The same plain transfer, of a token or the native coin, for a lower amount. Any other action has no such form. */
export function withAmount(
  { intent, declared }: Proposal,
  token: string,
  amount: bigint,
): Proposal | undefined {
  const [call, ...others] = intent.calls
  const lowered = call && others.length === 0 ? lowerCall(call, token, amount) : undefined
  if (!lowered) return undefined
  const follow = (bound: Bound): Bound => {
    if (bound.kind !== 'send' || bound.token !== token || bound.most <= amount) return bound
    // The least that must arrive keeps its share, rounded up so that it is never looser than was asked.
    const arrives =
      bound.arrives === undefined ? undefined : (bound.arrives * amount + bound.most - 1n) / bound.most
    return { ...bound, least: min(bound.least, amount), most: amount, arrives }
  }
  return { intent: callsIntent(intent.chainId, intent.from, [lowered]), declared: declared?.map(follow) }
}

function lowerCall(call: Call, token: string, amount: bigint): Call | undefined {
  if (isPlainTransfer(call))
    return token === NATIVE && amount < call.value ? { ...call, value: amount } : undefined
  return call.to === token ? lowerTransfer(call, amount) : undefined
}
