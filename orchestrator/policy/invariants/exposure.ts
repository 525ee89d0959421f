import type { Address } from 'viem'
import { addTo, max, min, sum } from '../../base/index.ts'
import {
  CAPPED_TOTALS,
  type Claim,
  describeAmount,
  type Grant,
  grantKey,
  type Names,
  nameOf,
  Refusal,
  risesOf,
  UNLIMITED,
} from '../../model/index.ts'
import type { AllowanceCap, Limits } from '../limits.ts'

/** What a spender can draw under one grant. */
export type Exposure = { grant: Grant; amount: bigint }

/** The caps that PolicyRegistry holds, by token. */
export type RegistryCaps = ReadonlyMap<Address, AllowanceCap>

/** The lower of the policy's cap and the registry's. A token missing from the registry is capped at zero. */
export function capInForce(limits: Limits, registry: RegistryCaps, token: Address): AllowanceCap | undefined {
  const written = limits.allowances.get(token)
  if (!written) return undefined
  const { perSpender = 0n, aggregate = 0n } = registry.get(token) ?? {}
  return {
    ...written,
    perSpender: min(written.perSpender, perSpender),
    aggregate: min(written.aggregate, aggregate),
  }
}

/** A token's exposure by spender, and a way to take each of its `CAPPED_TOTALS`. */
export function totalExposure(
  exposures: Iterable<Exposure>,
  token: Address,
): { bySpender: Map<Address, bigint>; totalOf(counts: (grant: Grant) => boolean): bigint } {
  const own = [...exposures].filter(({ grant }) => grant.token === token)
  const bySpender = new Map<Address, bigint>()
  for (const { grant, amount } of own) addTo(bySpender, grant.spender, amount)
  const totalOf = (counts: (grant: Grant) => boolean): bigint =>
    sum(own.filter(({ grant }) => counts(grant)).map(({ amount }) => amount))
  return { bySpender, totalOf }
}

/** What `checkExposure` judges. */
export type ExposureFigures = {
  claims: readonly Claim[]
  /** Ledger entries that the snapshot does not include. */
  pending: readonly Claim[]
  /** Every known allowance at the snapshot. */
  exposures: readonly Exposure[]
  registryCaps: RegistryCaps
}

/** Refuses a step that raises a spender's allowance, or a token's total, above its cap. */
export function checkExposure(names: Names, limits: Limits, figures: ExposureFigures): void {
  const state = new Map(figures.exposures.map((exposure) => [grantKey(exposure.grant), exposure]))
  // A pending step that was to lower an allowance raises it if the spender has drawn since, so take the higher figure.
  for (const { grant, after } of figures.pending.flatMap(({ approvals }) => approvals)) {
    state.set(grantKey(grant), { grant, amount: max(after, state.get(grantKey(grant))?.amount ?? 0n) })
  }
  for (const claim of figures.claims) {
    const earlier = [...state.values()]
    for (const { grant, after } of claim.approvals) state.set(grantKey(grant), { grant, amount: after })
    for (const token of new Set(risesOf(claim).map(({ grant }) => grant.token))) {
      const cap = capInForce(limits, figures.registryCaps, token)
      if (!cap)
        throw new Refusal(
          'NO_ALLOWANCE_CAP',
          `${nameOf(names, token)} has no allowance cap, so it cannot be approved`,
          {
            hint: 'The owner can add a cap to "allowances" in invariants.json; "unlimited" is a cap.',
            wanted: { limit: 'perSpender', token, amount: 0n },
          },
        )
      const [before, after] = [totalExposure(earlier, token), totalExposure(state.values(), token)]
      const assertWithin = (
        field: 'perSpender' | 'aggregate',
        was: bigint,
        becomes: bigint,
        whose: string,
      ): void => {
        if (becomes <= was || becomes <= cap[field] || cap[field] === UNLIMITED) return
        const lowered =
          cap[field] < (limits.allowances.get(token)?.[field] ?? 0n) ? ', as lowered in PolicyRegistry' : ''
        const [amount, limit] = [becomes, cap[field]].map((figure) => describeAmount(names, token, figure))
        const isTotal = field === 'aggregate'
        throw new Refusal(
          isTotal ? 'AGGREGATE_ALLOWANCE_CAP' : 'SPENDER_ALLOWANCE_CAP',
          `${whose} would be ${amount}, above the ${isTotal ? 'aggregate' : 'per-spender'} cap of ${limit}${lowered}`,
          {
            hint: `Approve less${isTotal ? ', revoke another allowance (see `interlock status`)' : ''}, or have the owner raise the cap.`,
            details: { cap: String(cap[field]), before: String(was), after: String(becomes) },
            wanted: { limit: field, token, cap: cap[field], amount: becomes },
          },
        )
      }
      for (const [spender, amount] of after.bySpender) {
        assertWithin(
          'perSpender',
          before.bySpender.get(spender) ?? 0n,
          amount,
          `the allowance of ${nameOf(names, spender)}`,
        )
      }
      for (const counts of CAPPED_TOTALS)
        assertWithin('aggregate', before.totalOf(counts), after.totalOf(counts), 'all allowances together')
    }
  }
}
