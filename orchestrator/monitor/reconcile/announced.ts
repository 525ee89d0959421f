import type { Address } from 'viem'
import { addTo, sum } from '../../base/index.ts'
import { grantKey, NEVER_FALLS } from '../../model/index.ts'
import type { EventLog, Transfer } from '../../protocols/index.ts'
import type { Books } from './books.ts'
import { allowanceIn } from './drawable.ts'

// Many tokens announce what is left of an allowance at each draw, with the event that a permit emits too.
// If the node lacks the state, the two are told apart by following each allowance's size from event to event.

/**
 * Records one transaction's `Approval` events in the books. Gives the tokens whose events a draw cannot
 * explain: they raise an allowance, or lower allowances by less than was `drawn`.
 */
export function followAnnouncements(
  books: Books,
  wallet: Address,
  logs: readonly EventLog[],
  drawn: readonly Transfer[],
): Set<Address> {
  const [raised, fallen] = [new Set<Address>(), new Map<Address, bigint>()]
  let known = books.allowances ?? []
  for (const { grant, amount } of logs.flatMap((log) => allowanceIn(log, wallet) ?? [])) {
    const [key, { token }] = [grantKey(grant), grant]
    const was = known.find((one) => one.key === key)?.amount ?? 0n
    if (amount > was) raised.add(token)
    else addTo(fallen, token, was >= NEVER_FALLS ? was : was - amount)
    known = known.filter((one) => one.key !== key)
    if (amount > 0n && grant.id === undefined) known.push({ key, token, amount })
  }
  for (const token of new Set(drawn.map(({ asset }) => asset.address))) {
    const total = sum(drawn.filter(({ asset }) => asset.address === token).map(({ amount }) => amount))
    if (total <= (fallen.get(token) ?? 0n)) continue
    raised.add(token)
    // This token lowers allowances in silence, so its finite figures are out of date.
    if (!logs.some((log) => allowanceIn(log, wallet)?.grant.token === token))
      known = known.filter((one) => one.token !== token || one.amount >= NEVER_FALLS)
  }
  books.allowances = known
  return raised
}
