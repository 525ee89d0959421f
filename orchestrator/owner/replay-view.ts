import {
  type Charge,
  type Claim,
  grantKey,
  meterCharges,
  meterClaims,
  partsOf,
  risesOf,
  sentBy,
  underOwnRules,
} from '../model/index.ts'
import type { Drawable, Policy, SpendingView } from '../policy/index.ts'

/** What would have been spent and granted under a draft, kept in memory. Times are in seconds. */
export type ReplayState = {
  view(): SpendingView
  /** Holds an action's claims against the budgets until it ends. */
  reserve(id: string, claims: readonly Claim[]): void
  /** Swaps an action's reservation for what it really spent. With `landed`, its allowances stand. */
  settle(
    id: string,
    outcome: { charges?: readonly Charge[]; landed: boolean; fee?: bigint; taken?: bigint },
    time: number,
  ): void
  draw(charges: readonly Charge[], time: number): void
}

/** Starts with nothing spent and nothing granted. */
export function createReplayState({ limits }: Policy): ReplayState {
  const meters = new Map<string, { time: number; total: bigint }[]>()
  const open = new Map<string, readonly Claim[]>()
  const allowances = new Map<string, Drawable>()
  /** The draft's rules for each spender's latest allowance, which its draws count under. */
  const grantedUnder = new Map<string, string[]>()

  function charge(amounts: ReadonlyMap<string, bigint>, time: number): void {
    for (const [meter, amount] of amounts) {
      const rows = meters.get(meter) ?? []
      const last = rows.at(-1)
      rows.push({ time: Math.max(time, last?.time ?? 0), total: (last?.total ?? 0n) + amount })
      meters.set(meter, rows)
    }
  }

  async function spentSince(meter: string, since = -1): Promise<bigint> {
    const rows = meters.get(meter) ?? []
    let [low, high] = [0, rows.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((rows[middle]?.time ?? 0) <= since) low = middle + 1
      else high = middle
    }
    return (rows.at(-1)?.total ?? 0n) - (rows[low - 1]?.total ?? 0n)
  }

  return {
    view() {
      const reserved = [...open.values()].flat()
      const exposures = [...allowances.values()]
      // Only a signature costs no fee.
      const signatures = [...open].flatMap(([actionId, [claim]]) =>
        claim?.fee === 0n ? { actionId, claim } : [],
      )
      const inFlight = [...open.values()].filter(([claim]) => claim?.fee !== 0n).flat()
      const commitments = { allowances: exposures, signatures, inFlight }
      return {
        spentSince,
        reserved,
        pending: reserved,
        commitments,
        exposures,
        registryCaps: limits.allowances,
      }
    },
    reserve: (id, claims) => void open.set(id, claims),
    settle(id, { charges, landed, fee = 0n, taken }, time) {
      const claims = open.get(id)
      if (!claims) return
      open.delete(id)
      const outflows = charges?.flatMap((spent) => underOwnRules(claims, spent))
      const totals = meterClaims(
        claims.map((claim, index) => ({
          ...claim,
          outflows: [],
          parts: undefined,
          fee: index === 0 ? fee : 0n,
        })),
      )
      charge(
        meterCharges(
          outflows ?? sentBy(claims).map((one) => ({ ...one, amount: taken ?? one.amount })),
          totals,
        ),
        time,
      )
      for (const claim of landed ? claims : []) {
        for (const { grant: signed, before, after } of claim.approvals) {
          const grant = { ...signed, signature: undefined }
          const rules = after > before ? claim.rules : (allowances.get(grantKey(grant))?.rules ?? [])
          allowances.set(grantKey(grant), { grant, amount: after, rules })
        }
        for (const part of partsOf(claim))
          for (const { grant } of risesOf(part)) grantedUnder.set(grant.token + grant.spender, part.rules)
      }
    },
    draw(charges, time) {
      for (const [key, { grant, amount, rules }] of allowances) {
        const drawn = charges.find(({ token, to }) => token === grant.token && to === grant.spender)?.amount
        if (drawn) allowances.set(key, { grant, rules, amount: amount > drawn ? amount - drawn : 0n })
      }
      const renamed = charges.map((one) => ({
        ...one,
        rules: grantedUnder.get(one.token + one.to) ?? one.rules,
      }))
      charge(meterCharges(renamed), time)
    },
  }
}
