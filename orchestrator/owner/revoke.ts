import { type Address, getAddress } from 'viem'
import { min } from '../base/index.ts'
import { type Head, RpcError, readGrants, type Snapshot, timeAt, viewAt } from '../chain/index.ts'
import { describeGrant } from '../effects/index.ts'
import {
  checkFreeze,
  contractsOf,
  firstPage,
  type Gate,
  observeCurrent,
  policyInForce,
  type Survey,
  sendCancel,
  sendRevoke,
  summarizeUse,
  surveyAllowances,
} from '../gate/index.ts'
import { type Db, grantOf, liveSignatures, readOutstanding } from '../ledger/index.ts'
import {
  type Allowance,
  CAPPED_TOTALS,
  type Decision,
  type Grant,
  grantKey,
  type Names,
  nameOf,
  Refusal,
  resolveAddress,
  risesOf,
  UNLIMITED,
  usableAmount,
} from '../model/index.ts'
import { capInForce, type Policy, totalExposure } from '../policy/index.ts'
import { grantEvents, grantIn, relayerOf } from '../protocols/index.ts'

const LAYERS = ['token', 'permit2', 'operator', 'delegation', 'authorization'] as const

/** Which allowances to take back. With neither name and no `overCap`, all of them. */
export type RevokeSelection = { token?: string; spender?: string; overCap?: boolean }

/** The allowances to take back so that every cap holds: each one over its own, then the largest until the totals fit. */
export function overCap(policy: Policy, snapshot: Snapshot, allowances: readonly Allowance[]): Allowance[] {
  return [...new Set(allowances.map(({ grant }) => grant.token))].flatMap((token) => {
    const { perSpender = 0n, aggregate = 0n } = capInForce(policy.limits, snapshot.caps, token) ?? {}
    const own = allowances
      .filter(({ grant }) => grant.token === token)
      .sort((a, b) => (a.amount < b.amount ? 1 : -1))
    const { bySpender } = totalExposure(own, token)
    let kept = own.filter(
      ({ grant }) => perSpender === UNLIMITED || (bySpender.get(grant.spender) ?? 0n) <= perSpender,
    )
    for (const counts of CAPPED_TOTALS) {
      while (aggregate !== UNLIMITED && totalExposure(kept, token).totalOf(counts) > aggregate) {
        const largest = kept.find(({ grant }) => counts(grant))
        kept = kept.filter((allowance) => allowance !== largest)
      }
    }
    return own.filter((allowance) => !kept.includes(allowance))
  })
}

/** What a revoke did. `remaining` says, in words, each thing selected that may still stand apart from a failed decision. */
export type Revocation = {
  decisions: Decision[]
  coverage: Survey['coverage']
  /** Whether tokens outside the policy were searched too. */
  coversOtherTokens: boolean
  remaining: string[]
}

/** Takes allowances and rights back and cancels orders, each through the gate. A frozen wallet is a thrown refusal. */
export async function revoke(gate: Gate, selection: RevokeSelection): Promise<Revocation> {
  const standing = await checkFreeze(gate, () => observeCurrent(gate))
  const { snapshot } = standing
  const { head } = snapshot
  const policy = await policyInForce(gate, snapshot.digest)
  const { names } = policy
  const resolve = (field: 'token' | 'spender'): Address | undefined => {
    const text = selection[field]
    return text === undefined ? undefined : resolveAddress(names, text, `--${field}`)
  }
  const [token, spender] = [resolve('token'), resolve('spender')]
  const isSelected = (grant: Grant): boolean =>
    (!token || grant.token === token) && (!spender || grant.spender === spender)
  const { allowances, unreadable, coverage } = await surveyAllowances(gate, names, standing)
  const standard = token && (names.tokens.get(token)?.standard ?? names.rights.get(token))
  const others = selection.overCap || standard ? undefined : await findOtherGrants(gate, names, token, head)
  // A grant that is named in full need not have been found.
  const named = token && spender && !selection.overCap ? LAYERS.map((via) => ({ via, token, spender })) : []
  const unlisted = await readStanding(gate, [...named, ...(others ?? []).filter(isSelected)], head)

  const listed = (selection.overCap ? overCap(policy, snapshot, allowances) : allowances).map(
    ({ grant }) => grant,
  )
  // Any contract can pose as a token, so one outside the policy is called only if it is named.
  const grants = new Map(
    [...listed.filter(isSelected), ...(token ? unlisted : [])].map((grant) => [grantKey(grant), grant]),
  )
  const decisions: Decision[] = []
  for (const grant of grants.size > 0 ? grants.values() : named.slice(0, 1))
    decisions.push(await sendRevoke(gate, grant))

  const orders = (selection.overCap ? [] : await gate.ledger.read(liveSignatures))
    .flatMap(({ uses }) => uses)
    .filter(
      (use) =>
        use.order &&
        [use.party, relayerOf(use.party)].some((party) => isSelected({ ...grantOf(use), spender: party })),
    )
  for (const order of orders) decisions.push(await sendCancel(gate, order))
  const needsSearch = named.length === 0 || standard === 'erc721'
  const isLeft = (grant: Grant): boolean => isSelected(grant) && !grants.has(grantKey(grant))
  const remaining = [
    ...(needsSearch && coverage instanceof Refusal
      ? [`the search for approvals failed, so some may remain: ${coverage.message}`]
      : []),
    ...(needsSearch && token && !standard && !others && !selection.overCap
      ? [
          `${nameOf(names, token)} is not in the policy, and this node cannot search its past at once: add it to the policy, or name a --spender`,
        ]
      : []),
    ...unreadable
      .filter(isLeft)
      .map((grant) => `${describeGrant(names, grant)} cannot be read, so it may stand`),
    ...unlisted
      .filter(isLeft)
      .map(
        (grant) =>
          `${describeGrant(names, grant)} stands, outside the policy: \`interlock revoke --token ${getAddress(grant.token)}\` takes it back`,
      ),
    ...(selection.overCap ? [] : await gate.ledger.read((db) => findComing(db, names, snapshot, isSelected))),
  ]
  return { decisions, coverage, coversOtherTokens: others !== undefined, remaining }
}

/** The grants that events claim on one token outside the policy, or on all. Nothing unless one query gives them. */
async function findOtherGrants(
  gate: Gate,
  names: Names,
  token: Address | undefined,
  head: Head,
): Promise<Grant[] | undefined> {
  const fromBlock = min(gate.settings.scanFromBlock ?? 0n, head.number)
  const filter = { ...grantEvents(names, token && [token]), fromBlock, toBlock: head.number }
  const page = await firstPage(gate.rpc, filter).catch((error) => {
    // A node in trouble must not keep the known allowances from being taken back.
    if (error instanceof RpcError) return undefined
    throw error
  })
  if (page?.toBlock !== head.number) return undefined
  const searched = contractsOf(names)
  return page.logs
    .filter(({ address }) => !searched.includes(address))
    .flatMap((log) => grantIn(log, gate.wallet)?.grant ?? [])
}

async function readStanding({ rpc, wallet }: Gate, grants: readonly Grant[], head: Head): Promise<Grant[]> {
  const distinct = [...new Map(grants.map((grant) => [grantKey(grant), grant])).values()]
  const allowances = await readGrants(viewAt(rpc, head.number), distinct, wallet)
  return distinct.filter((_, index) => usableAmount(allowances[index], BigInt(timeAt(head.timestamp))) > 0n)
}

/** The permits that can still be submitted, and the allowances that had not landed at the snapshot. No revoke stops them. */
async function findComing(
  db: Db,
  names: Names,
  snapshot: Snapshot,
  isSelected: (grant: Grant) => boolean,
): Promise<string[]> {
  const permits = (await liveSignatures(db))
    .flatMap(({ uses }) => uses)
    .filter((use) => use.kind !== 'payment' && !use.order && isSelected(grantOf(use)))
  const approvals = (await readOutstanding(db, snapshot)).unseen
    .flatMap(({ plan }) => risesOf(plan.claim))
    .filter(({ grant }) => isSelected(grant))
  return [
    ...permits.map(
      (use) =>
        `a signed permit can be submitted until Unix time ${use.deadline}, so run this again after that: ${summarizeUse(names, use)}`,
    ),
    ...approvals.map(
      ({ grant }) => `${describeGrant(names, grant)} is being raised, so run this again once that has landed`,
    ),
  ]
}
