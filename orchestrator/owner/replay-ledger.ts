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
import {
  budgetsFor,
  checkBudgets,
  checkExposure,
  checkFees,
  type Drawable,
  type Exposure,
  type Policy,
} from '../policy/index.ts'

/** The ledger as it would have been under a draft, kept in memory. Times are in seconds. */
export type ReplayLedger = {
  /** Throws the `Refusal` that the draft's invariants would give. */
  check(claims: readonly Claim[], time: number): void
  /** Holds an action's claims against the budgets until it ends. */
  reserve(id: string, claims: readonly Claim[]): void
  /** Swaps an action's reservation for what it really spent. With `landed`, its approvals stand. */
  settle(
    id: string,
    outcome: { charges?: readonly Charge[]; landed: boolean; fee?: bigint },
    time: number,
  ): void
  draw(charges: readonly Charge[], time: number): void
  spentSince(meter: string, since?: number): bigint
  reserved(): Claim[]
  exposures(): Exposure[]
}

/** Starts with nothing spent and nothing approved. */
export function createReplayLedger({ names, limits }: Policy): ReplayLedger {
  const meters = new Map<string, { time: number; total: bigint }[]>()
  const open = new Map<string, readonly Claim[]>()
  const allowances = new Map<string, Drawable>()
  /** The draft's rules for each spender's latest approval, which its draws count under. */
  const grantedUnder = new Map<string, string[]>()
  const reserved = (): Claim[] => [...open.values()].flat()

  function charge(amounts: ReadonlyMap<string, bigint>, time: number): void {
    for (const [meter, amount] of amounts) {
      const rows = meters.get(meter) ?? []
      const last = rows.at(-1)
      rows.push({ time: Math.max(time, last?.time ?? 0), total: (last?.total ?? 0n) + amount })
      meters.set(meter, rows)
    }
  }

  function spentSince(meter: string, since = -1): bigint {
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
    spentSince,
    reserved,
    exposures: () => [...allowances.values()],
    reserve: (id, claims) => void open.set(id, claims),
    check(claims, time) {
      const pending = reserved()
      const exposures = [...allowances.values()]
      checkExposure(names, limits, { claims, pending, exposures, registryCaps: limits.allowances })
      checkFees(names, limits, claims)
      const held = meterClaims(pending)
      const uses = budgetsFor(limits, claims).map((budget) => ({
        ...budget,
        used:
          spentSince(budget.meter, budget.window && time - budget.window.seconds) +
          (held.get(budget.meter) ?? 0n),
      }))
      const isSignature = ([, [claim]]: [string, readonly Claim[]]): boolean => claim?.fee === 0n
      const signatures = [...open]
        .filter(isSignature)
        .map(([actionId, [claim]]) => ({ actionId, claim: claim as Claim }))
      const inFlight = [...open].filter((entry) => !isSignature(entry)).flatMap(([, own]) => own)
      checkBudgets(names, limits, claims, uses, { allowances: exposures, signatures, inFlight })
    },
    settle(id, { charges, landed, fee = 0n }, time) {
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
      charge(meterCharges(outflows ?? sentBy(claims), totals), time)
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
