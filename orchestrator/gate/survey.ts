import { Refusal } from '../base/errors.ts'
import { type Head, timeAt } from '../chain/head.ts'
import { allowanceFrom, allowanceQuery } from '../chain/holdings.ts'
import { readAll, viewAt } from '../chain/reader.ts'
import { policyGrants } from '../effects/probes.ts'
import { type Allowance, type Grant, grantKey, usableAmount } from '../intent/assets.ts'
import type { Names } from '../intent/names.ts'
import { type Coverage, scanApprovals } from './approval-scan.ts'
import { absorbAllowances } from './draws.ts'
import type { Gate } from './gate.ts'
import { knownGrants } from './ledger.ts'
import { settleSignatures } from './signatures.ts'

/** The wallet's allowances at a block. `coverage` is what was searched, or why the search failed. */
export type Survey = { allowances: Allowance[]; unreadable: Grant[]; coverage: Coverage | Refusal }

/**
 * Finishes the search for approvals, then reads live every grant that it or the ledger found and every one
 * that an address of the policy could hold. What spenders have drawn is booked on the way.
 */
export async function surveyAllowances(gate: Gate, names: Names, head: Head): Promise<Survey> {
  const coverage = await scanApprovals(gate, names, head.number, Number.POSITIVE_INFINITY).catch((error) => {
    if (error instanceof Refusal) return error
    throw error
  })
  const known = await gate.store.read(knownGrants)
  const listed = [...names.tokens.keys()].flatMap((token) => policyGrants(names, token))
  const grants = [...new Map([...known, ...listed].map((grant) => [grantKey(grant), grant])).values()]
  const answers = await readAll(
    viewAt(gate.rpc, head.number),
    grants.map((grant) => allowanceQuery(grant, gate.wallet)),
  )
  const read = grants.map((grant, index) => allowanceFrom(grant, answers[index]))
  const found = read.filter((allowance) => allowance !== undefined)
  await settleSignatures(gate, head)
  await absorbAllowances(gate, head, found)
  const now = BigInt(timeAt(head.timestamp))
  const knownKeys = new Set(known.map(grantKey))
  return {
    allowances: found.filter((allowance) => usableAmount(allowance, now) > 0n),
    unreadable: grants.filter((grant, index) => !read[index] && knownKeys.has(grantKey(grant))),
    coverage,
  }
}
