import { type Address, getAddress, type Hex, zeroAddress, zeroHash } from 'viem'
import type { SafeStatus } from '../accounts/index.ts'
import { min } from '../base/index.ts'
import { type Snapshot, timeAt } from '../chain/index.ts'
import {
  assertMaySign,
  assertNotFrozen,
  catchUp,
  draftWarning,
  findPolicy,
  type Gate,
  isStoreBehind,
  observeCurrent,
  policyInForce,
  type Standing,
  summarizeUse,
  surveyAllowances,
  tryDraft,
} from '../gate/index.ts'
import {
  actionsWithStatus,
  describeUnreadable,
  findSeq,
  findUnreadable,
  liveSignatures,
  MAX_HELD,
  openActions,
  readAction,
  readFlags,
  readWalletState,
  startLedger,
  trailHead,
} from '../ledger/index.ts'
import {
  agentsIn,
  type Decision,
  Frozen,
  formatAmount,
  formatUsd,
  InputError,
  isVisibleTo,
  nameOf,
  Refusal,
  UNLIMITED,
} from '../model/index.ts'
import { budgetAmount, budgetName, type Policy, type Prices } from '../policy/index.ts'
import { createNames } from '../protocols/index.ts'
import { affirmCall, standingAuthorities } from './affirm.ts'
import { type Gauge, gauge } from './gauge.ts'
import { type AllowanceStatus, readAllowanceStatus } from './status-allowances.ts'
import { readBudgets } from './status-budgets.ts'
import { readValueStatus, type ValueStatus } from './status-value.ts'
import { type PrintedCall, printCall } from './submit.ts'

/** A signature that can still be submitted. `deadline` is in Unix seconds. */
export type LiveSignature = { id: string; summary: string; deadline: string }

/** The wallet as the gate sees it. What could not be read is left out, and `problem` says why. */
export type Status = ValueStatus &
  AllowanceStatus & {
    wallet: Address
    chainId: number
    executor: string
    /** Also true when the chain cannot be read, since nothing would be signed. */
    frozen: boolean
    /** Its cause, and the owner's call that ends it. */
    freeze?: { code: string; reason: string; hint?: string; call?: PrintedCall }
    problem?: { code: string; reason: string; hint?: string }
    block?: string
    epoch?: number
    owner?: Address
    guardian?: Address
    delegate?: Address
    /** The delegate is GuardedAccount. */
    guarded?: boolean
    /** Set if the wallet is a Safe. */
    safe?: SafeStatus
    policy?: { digest?: Hex; version: number; draftDigest?: Hex; isDraftInForce: boolean }
    balances: { asset: string; amount: string; baseUnits: string }[]
    budgets: (Gauge & { kind: string; asset: string; window?: string })[]
    /** All that is owed or may be borrowed on a delegation, against its cap. */
    debt?: Gauge
    /** Signatures that can still be submitted. A freeze does not stop them. */
    signatures: LiveSignature[]
    /** Spenders that get no new allowance until the owner clears them. */
    flagged: { spender: string; reason: string }[]
    /** Actions that wait for the chain or for a person. */
    open: Pick<Decision, 'id' | 'status' | 'summary' | 'reason' | 'waiting'>[]
    audit: { storeId: Hex; entries: number; head: Hex; anchoredEntries?: number }
    warnings: string[]
  }

/**
 * Settles what is open, then reports. A dead node is reported too, with all that the store alone can say.
 * Settling can sign and send; with `settle: false` nothing does. An `agent` is told nothing of another's decisions or budgets.
 */
export async function readStatus(
  gate: Gate,
  { settle = true, agent }: { settle?: boolean; agent?: string } = {},
): Promise<Status> {
  const state = await startLedger(gate.ledger, gate.chainId, gate.sender)
  if (settle) await catchUp(gate)
  const status: Status = {
    wallet: getAddress(gate.wallet),
    chainId: gate.chainId,
    executor: gate.account.executor.name,
    frozen: true,
    balances: [],
    positions: [],
    loans: [],
    budgets: [],
    caps: [],
    allowances: [],
    signatures: [],
    flagged: [],
    open: [],
    audit: { storeId: state.storeId, entries: 0, head: zeroHash },
    warnings: [],
  }
  try {
    const standing = await observeCurrent(gate).catch((error) => {
      status.freeze = freezeOf(() => assertNotFrozen(state))
      throw error
    })
    Object.assign(status, await readRegistryFacts(gate, standing))
    status.audit.anchoredEntries = await countAnchored(gate, standing.snapshot)
    const policy = await policyInForce(gate, standing.snapshot.digest)
    status.warnings.push(...[draftWarning(gate, policy) ?? []].flat())
    const survey = await surveyAllowances(gate, policy.names, standing)
    const { warnings: unknowns, ...granted } = await readAllowanceStatus(
      gate,
      policy,
      standing.snapshot,
      survey,
    )
    Object.assign(status, granted)
    status.warnings.push(...unknowns)
    const { prices, debt, warnings, ...value } = await readValueStatus(
      gate,
      policy,
      standing.snapshot.head,
      survey,
    )
    Object.assign(
      status,
      value,
      debt !== undefined && { debt: gauge('debt', debt, policy.limits.debts?.max ?? 0n, formatUsd) },
    )
    status.warnings.push(...warnings)
    await addFunds(status, gate, policy, standing.snapshot, survey.balances, prices, agent)
    const copy = await gate.account.onChainRules?.read(policy, standing.snapshot.head, survey.allowances)
    status.safe = copy?.status
    if (copy?.problem) throw copy.problem
    // Throws for a guard that is not recognised.
    await gate.account.guards?.isGuard(standing.snapshot.authority, standing.snapshot.head.number)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    status.problem = { code: error.code, reason: error.message, hint: error.hint }
  }
  status.signatures = await readLiveSignatures(gate, agent)
  return gate.ledger.read(async (db) => {
    status.flagged = Object.entries(await readFlags(db)).map(([spender, { reason }]) => ({
      spender: getAddress(spender),
      reason,
    }))
    const held = (await actionsWithStatus(db, 'held', MAX_HELD)).map(({ decision }) => decision)
    const unreadable = await findUnreadable(db)
    status.warnings.push(...unreadable.map(describeUnreadable))
    for (const { id } of [...(await openActions(db)), ...held]) {
      if (unreadable.includes(id)) continue
      const { decision } = await readAction(db, id)
      const { status: current, summary, reason, waiting } = decision
      if (isVisibleTo(agent, decision)) status.open.push({ id, status: current, summary, reason, waiting })
    }
    const { seq = -1, hash = zeroHash } = (await trailHead(db)) ?? {}
    return { ...status, audit: { ...status.audit, entries: seq + 1, head: hash } }
  })
}

/** The signatures that the ledger last knew to be live. It needs no node. */
export async function readLiveSignatures(gate: Gate, agent?: string): Promise<LiveSignature[]> {
  const { seen } = await gate.ledger.read(readWalletState)
  const names = (seen && (await findPolicy(gate, seen.digest)))?.names ?? createNames(gate.wallet)
  const live = await gate.ledger.read(liveSignatures)
  return live
    .filter(({ claim }) => isVisibleTo(agent, { agent: agentsIn(claim.rules)[0] }))
    .flatMap(({ actionId: id, uses }) =>
      uses.map((use) => ({ id, summary: summarizeUse(names, use), deadline: String(use.deadline) })),
    )
}

function freezeOf(check: () => void): Status['freeze'] {
  try {
    check()
    return undefined
  } catch (error) {
    if (!(error instanceof Frozen)) throw error
    return { code: error.code, reason: error.message, hint: error.hint }
  }
}

async function readRegistryFacts(gate: Gate, standing: Standing): Promise<Partial<Status>> {
  const { snapshot, state } = standing
  const failure = await assertMaySign(gate, standing).catch((error: unknown) => error)
  const freeze = freezeOf(() => {
    if (failure) throw failure
  })
  // The plain call would accept this store with no word on budgets, or leave an unknown delegate frozen.
  const isPlain =
    !freeze?.code.includes('STORE') &&
    !(await gate.ledger.read((db) => isStoreBehind(db, standing))) &&
    snapshot.authority &&
    standingAuthorities(snapshot).includes(snapshot.authority)
  const call = isPlain
    ? printCall(gate, affirmCall(gate, snapshot, standingAuthorities(snapshot), state.storeId))
    : undefined
  const draft = tryDraft(gate)
  const draftDigest = draft instanceof InputError ? undefined : draft.digest
  const unlessZero = (address?: Address): Address | undefined =>
    address && address !== zeroAddress ? getAddress(address) : undefined
  return {
    frozen: freeze !== undefined,
    freeze: freeze && { ...freeze, call },
    block: String(snapshot.head.number),
    epoch: snapshot.epoch,
    owner: getAddress(snapshot.owner),
    guardian: unlessZero(snapshot.guardian),
    delegate: unlessZero(snapshot.authority),
    guarded: (await gate.account.guards?.kindOf(snapshot.authority, snapshot.head.number)) === 'guard',
    policy: {
      digest: snapshot.digest === zeroHash ? undefined : snapshot.digest,
      version: snapshot.policyVersion,
      draftDigest,
      isDraftInForce: draftDigest === snapshot.digest,
    },
  }
}

function countAnchored(gate: Gate, { anchors }: Snapshot): Promise<number> {
  return gate.ledger.read(async (db) => {
    let anchored = 0
    for (const { digest } of anchors) anchored = Math.max(anchored, ((await findSeq(db, digest)) ?? -1) + 1)
    return anchored
  })
}

async function addFunds(
  status: Status,
  gate: Gate,
  policy: Policy,
  snapshot: Snapshot,
  balances: ReadonlyMap<Address, bigint>,
  prices: Prices,
  agent: string | undefined,
): Promise<void> {
  const { names } = policy
  for (const token of [...names.tokens.values()].filter(
    ({ standard, debtOf }) => standard !== 'erc1155' && !debtOf,
  )) {
    const balance = balances.get(token.address)
    if (balance === undefined) status.warnings.push(`the balance of ${token.name} cannot be read`)
    else
      status.balances.push({
        asset: token.name,
        amount: formatAmount(names, token.address, balance),
        baseUnits: String(balance),
      })
  }
  const now = timeAt(snapshot.head.timestamp)
  const uses = await gate.ledger.read((db) =>
    readBudgets(db, policy, { moment: snapshot, now, prices, agent }),
  )
  status.budgets = uses.map((use) => {
    const asset = use.kind === 'losses' ? 'USD' : nameOf(names, use.token)
    const name = budgetName(names, use)
    const show = (amount: bigint): string => budgetAmount(names, use, amount)
    const figures = gauge(name, use.used, use.max, show)
    return {
      ...figures,
      ...(use.promised > 0n && {
        promised: show(min(use.promised, UNLIMITED)),
        left: gauge(name, use.used + use.promised, use.max, show).left,
        baseUnits: { ...figures.baseUnits, promised: String(use.promised) },
      }),
      kind: use.kind,
      asset,
      window: use.window?.text,
    }
  })
}
