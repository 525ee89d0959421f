import { count } from '../../base/index.ts'
import { describeAmount, type Names, nameOf } from '../../model/index.ts'
import type { Transfer } from '../../protocols/index.ts'

/** How many transfers a finding names. */
const NAMED = 3

/** Adds to a finding's reason who got what. */
export function withRecipients(names: Names, reason: string, sent: readonly Transfer[]): string {
  const named = sent
    .slice(0, NAMED)
    .map(({ asset, amount, to }) => `${describeAmount(names, asset.address, amount)} to ${nameOf(names, to)}`)
  const more = sent.length > NAMED ? `, and made ${count(sent.length - NAMED, 'more transfer')}` : ''
  return named.length > 0 ? `${reason}: it sent ${named.join(', ')}${more}` : reason
}
