import { readBalances, readGrants, timeAt, viewAt } from '../../chain/index.ts'
import { policyGrants } from '../../effects/index.ts'
import { type Booking, knownGrants } from '../../ledger/index.ts'
import { type Allowance, type Grant, grantKey, type Names, Refusal, usableAmount } from '../../model/index.ts'
import { findPolicy, type Gate, isStoreBehind, type Standing } from '../wallet/index.ts'
import { type Coverage, scanAllowances } from './allowance-scan.ts'
import { bookDraws, isShort } from './book.ts'
import type { Scan } from './search.ts'
import { settleSignatures } from './signatures.ts'

/** What a survey may spend on its search. */
export type Effort = Pick<Scan, 'budgetMs' | 'mostPages'>

/** A person's command finishes the search, and cross-checks about an hour of a hosted node's logs. */
const THOROUGH: Effort = { budgetMs: Number.POSITIVE_INFINITY, mostPages: 40 }

/** The wallet's allowances at a block. `coverage` is what was searched, or why the search failed. */
export type Survey = { allowances: Allowance[]; unreadable: Grant[]; coverage: Coverage | Refusal }

/**
 * Finishes the search for allowances, then reads live every grant that it or the ledger found and every one
 * that an address of the policy could hold. `read` has the expired and the empty ones too.
 */
export async function readAllowances(
  gate: Gate,
  scan: Omit<Scan, keyof Effort> & Partial<Effort>,
): Promise<Survey & { read: Allowance[] }> {
  const { names, head } = scan
  const coverage = await scanAllowances(gate, { ...THOROUGH, ...scan }).catch((error) => {
    if (error instanceof Refusal) return error
    throw error
  })
  const known = await gate.ledger.read(knownGrants)
  const listed = [...new Set([...names.tokens.keys(), ...names.rights.keys()])].flatMap((token) =>
    policyGrants(names, token),
  )
  const grants = [...new Map([...known, ...listed].map((grant) => [grantKey(grant), grant])).values()]
  const read = await readGrants(viewAt(gate.rpc, head), grants, gate.wallet)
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
  { effort, ...options }: Pick<Booking, 'isReconciling' | 'lost'> & { effort?: Effort } = {},
): Promise<Survey & Pick<Booking, 'balances'> & { isShort: boolean }> {
  const { snapshot } = standing
  const [{ read: allowances, ...survey }, balances, policy] = await Promise.all([
    readAllowances(gate, { names, head: snapshot.head, snapshot, ...effort }),
    readBalances(viewAt(gate.rpc, snapshot.head), names),
    findPolicy(gate, snapshot.digest),
  ])
  await settleSignatures(gate, snapshot.head)
  const isBehind = await gate.ledger.read((db) => isStoreBehind(db, standing))
  const booking = {
    ...options,
    names,
    limits: policy?.limits,
    snapshot,
    allowances,
    balances,
    isBehind,
  }
  await bookDraws(gate, booking)
  return { ...survey, balances, isShort: await gate.ledger.read((db) => isShort(db, booking)) }
}
