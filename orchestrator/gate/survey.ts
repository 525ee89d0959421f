import { Refusal } from '../base/errors.ts'
import { type Head, timeAt } from '../chain/head.ts'
import { allowanceFrom, allowanceQuery, readBalances } from '../chain/holdings.ts'
import { readAll, viewAt } from '../chain/reader.ts'
import { policyGrants } from '../effects/probes.ts'
import { type Allowance, type Grant, grantKey, usableAmount } from '../intent/assets.ts'
import type { Names } from '../intent/names.ts'
import { type Coverage, scanApprovals } from './approval-scan.ts'
import { isStoreBehind } from './behind.ts'
import { type Booking, bookDraws } from './draws.ts'
import type { Gate } from './gate.ts'
import { knownGrants } from './ledger.ts'
import type { Standing } from './observe.ts'
import { findPolicy } from './policies.ts'
import { settleSignatures } from './signatures.ts'

/** The wallet's allowances at a block. `coverage` is what was searched, or why the search failed. */
export type Survey = { allowances: Allowance[]; unreadable: Grant[]; coverage: Coverage | Refusal }

/**
 * Finishes the search for approvals, then reads live every grant that it or the ledger found and every one
 * that an address of the policy could hold. `read` has the expired and the empty ones too.
 */
export async function readAllowances(
  gate: Gate,
  names: Names,
  head: Head,
): Promise<Survey & { read: Allowance[] }> {
  const coverage = await scanApprovals(gate, names, head.number, Number.POSITIVE_INFINITY).catch((error) => {
    if (error instanceof Refusal) return error
    throw error
  })
  const known = await gate.store.read(knownGrants)
  const listed = [...names.tokens.keys()].flatMap((token) => policyGrants(names, token))
  const grants = [...new Map([...known, ...listed].map((grant) => [grantKey(grant), grant])).values()]
  const answers = await readAll(
    viewAt(gate.rpc, head),
    grants.map((grant) => allowanceQuery(grant, gate.wallet)),
  )
  const read = grants.map((grant, index) => allowanceFrom(grant, answers[index]))
  const found = read.filter((allowance) => allowance !== undefined)
  const now = BigInt(timeAt(head.timestamp))
  const knownKeys = new Set(known.map(grantKey))
  return {
    allowances: found.filter((allowance) => usableAmount(allowance, now) > 0n),
    unreadable: grants.filter((grant, index) => !read[index] && knownKeys.has(grantKey(grant))),
    coverage,
    read: found,
  }
}

/** Reads the wallet's allowances, and books what has left it outside the gate. */
export async function surveyAllowances(
  gate: Gate,
  names: Names,
  standing: Standing,
  options: Pick<Booking, 'isReconciling' | 'lost'> = {},
): Promise<Survey & Pick<Booking, 'balances'>> {
  const { snapshot } = standing
  const [{ read: allowances, ...survey }, balances, policy] = await Promise.all([
    readAllowances(gate, names, snapshot.head),
    readBalances(viewAt(gate.rpc, snapshot.head), names),
    findPolicy(gate, snapshot.digest),
  ])
  await settleSignatures(gate, snapshot.head)
  const isBehind = await gate.store.read((db) => isStoreBehind(db, gate, standing))
  await bookDraws(gate, {
    ...options,
    names,
    limits: policy?.limits,
    snapshot,
    allowances,
    balances,
    isBehind,
  })
  return { ...survey, balances }
}
