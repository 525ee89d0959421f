import type { Address } from 'viem'
import {
  allowanceFrom,
  allowanceQuery,
  balanceFrom,
  balanceQuery,
  isSilent,
  readAll,
  type StateView,
  wordOf,
  wordQuery,
} from '../chain/index.ts'
import { type Allowance, type Names, nameOf, Refusal } from '../model/index.ts'
import { TOKEN_GETTERS } from '../protocols/index.ts'
import type { Probes } from './probes.ts'

/** What the getters say in one state, by `balanceKey` and `grantKey`. What has no getter is left out. */
export type Reading = { balances: Map<string, bigint>; allowances: Map<string, Allowance> }

/** Reads every probe in every state, in one round trip. `absent` are listed tokens with no code, and `accruing` bear interest. */
export async function measure(
  names: Names,
  views: readonly StateView[],
  probes: Probes,
): Promise<{ readings: Reading[]; absent: Address[]; accruing: Set<Address> }> {
  const [balances, grants] = [[...probes.balances], [...probes.grants]]
  const fungible = balances.filter(([, { asset }]) => probes.mayAccrue && asset.standard === 'erc20')
  const suspects = [...new Set(fungible.map(([, { asset }]) => asset.address))]
  const queries = [
    ...balances.map(([, { asset, holder }]) => balanceQuery(asset, holder)),
    ...grants.map(([, { grant }]) => allowanceQuery(grant, names.wallet)),
    ...suspects.map((token) => wordQuery(token, TOKEN_GETTERS.scaledBalanceOf, names.wallet)),
  ]
  const answers = await Promise.all(views.map((view) => readAll(view, queries)))
  const readings = views.map((): Reading => ({ balances: new Map(), allowances: new Map() }))
  const absent = new Set<Address>()

  // A getter may start to answer, as a new contract does. One that stops could be hiding a loss.
  const assertReadable = (values: unknown[], vital: boolean, token: Address, getter: string): void => {
    const stops = values.some((value, state) => value === undefined && values[state - 1] !== undefined)
    if (!stops && !(vital && values.at(-1) === undefined)) return
    throw new Refusal(
      'TOKEN_UNREADABLE',
      `the ${getter} of ${nameOf(names, token)} cannot be read, so the effect cannot be verified`,
      {
        hint: 'Check the address. If a token of the policy is broken for good, the owner can remove it.',
      },
    )
  }

  for (const [index, [key, { asset, holder, vital, hasCode }]] of balances.entries()) {
    const hasNoCode =
      !hasCode && names.tokens.has(asset.address) && answers.every((state) => isSilent(state[index]))
    if (hasNoCode) absent.add(asset.address)
    const values = answers.map((state) => (hasNoCode ? 0n : balanceFrom(asset, holder, state[index])))
    assertReadable(values, vital, asset.address, 'balance')
    for (const [state, value] of values.entries())
      if (value !== undefined) readings[state]?.balances.set(key, value)
  }
  for (const [index, [key, { grant, vital }]] of grants.entries()) {
    const values = answers.map((state) => allowanceFrom(grant, state[balances.length + index]))
    assertReadable(values, vital, grant.token, 'allowance')
    for (const [state, value] of values.entries()) if (value) readings[state]?.allowances.set(key, value)
  }
  const scaled = answers[0]?.slice(balances.length + grants.length) ?? []
  const accruing = new Set(suspects.filter((_, index) => wordOf(scaled[index]) !== undefined))
  return { readings, absent: [...absent], accruing }
}
