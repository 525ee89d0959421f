import type { Address } from 'viem'
import type { Act, Lens } from '../../accounts/index.ts'
import { addTo, max, sum } from '../../base/index.ts'
import { allowanceFrom, allowanceQuery, ifServed, readAll, viewAt } from '../../chain/index.ts'
import { type Grant, grantKey, isViaPermit2, NEVER_FALLS, UNLIMITED } from '../../model/index.ts'
import { type EventLog, grantIn } from '../../protocols/index.ts'

/** The grant that an event sets, and to how much. Permit2's own layer is left out: it draws on a token's. */
export function allowanceIn(log: EventLog, wallet: Address): { grant: Grant; amount: bigint } | undefined {
  const { grant, stands } = grantIn(log, wallet) ?? {}
  if (!grant || isViaPermit2(grant)) return undefined
  if (!stands) return { grant, amount: 0n }
  if (grant.via === 'operator') return { grant, amount: UNLIMITED }
  return { grant, amount: grant.id === undefined ? BigInt(`0x${log.data.slice(-64)}`) : 1n }
}

/**
 * The most that the holders of some grants can have drawn of each token in a block, by how far their
 * allowances fell. Gives nothing if the node lacks the state.
 */
export async function readDrawable(
  { rpc, wallet }: Lens,
  candidates: readonly Grant[],
  block: { number: bigint; logs: readonly EventLog[]; acts: readonly Act[] },
): Promise<Map<Address, bigint> | undefined> {
  const setIn = (logs: readonly EventLog[]) => logs.flatMap((log) => allowanceIn(log, wallet) ?? [])
  const [set, setByWallet] = [setIn(block.logs), setIn(block.acts.flatMap(({ logs }) => logs))]
  const grants = new Map([...candidates, ...set.map(({ grant }) => grant)].map((one) => [grantKey(one), one]))
  const queries = [...grants.values()].map((grant) => allowanceQuery(grant, wallet))
  if (queries.length === 0) return new Map()
  const answers = await ifServed(
    Promise.all([block.number - 1n, block.number].map((at) => readAll(viewAt(rpc, at), queries))),
  )
  if (!answers) return undefined
  const drawable = new Map<Address, bigint>()
  for (const [index, [key, grant]] of [...grants].entries()) {
    const [before = 0n, after = 0n] = answers.map((all) => allowanceFrom(grant, all[index])?.amount)
    const isOfGrant = (one: { grant: Grant }): boolean => grantKey(one.grant) === key
    // Once an allowance has been set anew, what is left of it says nothing of what was drawn.
    const left = before >= NEVER_FALLS || set.some(isOfGrant) ? 0n : after
    const given = sum(setByWallet.filter(isOfGrant).map(({ amount }) => amount))
    addTo(drawable, grant.token, max(0n, before + given - left))
  }
  return drawable
}
