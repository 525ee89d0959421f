import { max } from '../base/index.ts'
import type { Snapshot } from '../chain/index.ts'
import { describeGrant } from '../effects/index.ts'
import type { Gate, Survey } from '../gate/index.ts'
import { liveSignatures } from '../ledger/index.ts'
import { CAPPED_TOTALS, formatAmount, type Grant, grantKey, nameOf, Refusal } from '../model/index.ts'
import { capInForce, type Policy, totalExposure } from '../policy/index.ts'
import { type Gauge, gauge } from './gauge.ts'
import { overCap } from './revoke.ts'

/** What spenders may take of the wallet. */
export type AllowanceStatus = {
  /** Each token's allowances together, against the aggregate cap in force. */
  caps: (Gauge & { token: string; perSpender: string })[]
  allowances: {
    token: string
    spender: string
    via: Grant['via']
    id?: string
    amount: string
    baseUnits: string
    expiresAt?: string
    isOverCap: boolean
  }[]
  /** The blocks that were searched for allowances, and what that leaves out. */
  scan?: { fromBlock?: string; toBlock?: string; notScanned: string }
}

/** Holds a survey's allowances, and the permits that are still live, against their caps. */
export async function readAllowanceStatus(
  gate: Gate,
  policy: Policy,
  snapshot: Snapshot,
  survey: Survey,
): Promise<AllowanceStatus & { warnings: string[] }> {
  const { names, limits } = policy
  const { allowances, unreadable, coverage } = survey
  const excessive = overCap(policy, snapshot, allowances)
  const listed = allowances.map((allowance) => {
    const { grant, amount, expiresAt } = allowance
    return {
      token: nameOf(names, grant.token),
      spender: nameOf(names, grant.spender),
      via: grant.via,
      id: grant.id?.toString(),
      amount: formatAmount(names, grant.token, amount),
      baseUnits: String(amount),
      expiresAt: expiresAt?.toString(),
      isOverCap: excessive.includes(allowance),
    }
  })
  const signed = (await gate.ledger.read(liveSignatures))
    .flatMap(({ claim }) => claim.approvals)
    .map(({ grant, after }) => ({ grant, amount: after }))
    .sort((a, b) => (a.amount < b.amount ? -1 : 1))
  // Of several permits over one nonce, the largest counts.
  const largest = new Map(signed.map((one) => [grantKey(one.grant), one]))
  const caps = [...limits.allowances.keys()].map((token) => {
    const { perSpender = 0n, aggregate = 0n } = capInForce(limits, snapshot.caps, token) ?? {}
    const show = (amount: bigint): string => formatAmount(names, token, amount)
    const { totalOf } = totalExposure([...allowances, ...largest.values()], token)
    const total = max(0n, ...CAPPED_TOTALS.map(totalOf))
    return {
      ...gauge(`${nameOf(names, token)} allowances`, total, aggregate, show),
      token: nameOf(names, token),
      perSpender: show(perSpender),
    }
  })
  const warnings = unreadable.map((grant) => `${describeGrant(names, grant)} cannot be read`)
  if (coverage instanceof Refusal) {
    const cost = gate.account.history.allowsOutsideActs
      ? 'the list of allowances may be short'
      : 'no allowance can rise'
    warnings.push(`${cost} until the search for approvals is done. ${coverage.hint ?? ''}`.trim())
  }
  return { caps, allowances: listed, scan: describeCoverage(coverage), warnings }
}

function describeCoverage(coverage: Survey['coverage']): AllowanceStatus['scan'] {
  if (coverage instanceof Refusal)
    return { notScanned: `the search for approvals failed, so this list may be short: ${coverage.message}` }
  const earlier = coverage.from > 0n ? `blocks before ${coverage.from} (see "scanFromBlock"), and ` : ''
  return {
    fromBlock: String(coverage.from),
    toBlock: String(coverage.to),
    notScanned: `${earlier}tokens outside the policy`,
  }
}
