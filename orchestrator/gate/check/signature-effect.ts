import { type Address, hashDomain } from 'viem'
import { sum } from '../../base/index.ts'
import {
  readAll,
  readNoncesSpent,
  type StateView,
  timeAt,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import {
  appraiseUses,
  chooseProbes,
  describeBounds,
  describeEffects,
  type Effect,
  measure,
  type Outcome,
  readPositions,
} from '../../effects/index.ts'
import { grantOf, knownGrants } from '../../ledger/index.ts'
import {
  type Bound,
  type Claim,
  countedUnder,
  grantKey,
  isGrant,
  nameOf,
  Refusal,
  type TypedData,
  type Use,
} from '../../model/index.ts'
import type { Ruling } from '../../policy/index.ts'
import { PERMIT_GETTERS } from '../../protocols/index.ts'
import type { Context, Examined } from './context.ts'
import { assertHolds, readSlots } from './effect.ts'
import type { Findings } from './run.ts'

/** What a signature would let its holder do, and what its caller declared. */
export function describeSignature({ policy: { names }, intent, declared }: Ruling): Findings {
  const { effects } = outcomeOfUses((intent.kind === 'typedData' && intent.uses) || [])
  return { effect: describeEffects(names, effects), declared: declared && describeBounds(names, declared) }
}

/** Stage 2 for a signature. Its effect is what its holder could do with it, which the message says in full. */
export async function checkSignatureEffect({
  gate,
  ruling,
  standing,
  lookahead,
}: Context): Promise<Examined> {
  const { policy, intent, declared } = ruling
  const { names } = policy
  const { head } = standing.snapshot
  const uses = (intent.kind === 'typedData' && intent.uses) || []
  const outcome = outcomeOfUses(uses)

  if (declared) assertHolds(names, { bounds: declared, closed: true, author: 'its "expect"' }, outcome, '')

  const coverage = await lookahead.scan(ruling)
  const view = viewAt(gate.rpc, head.number)
  const granted = uses
    .filter(isGrant)
    .map((use): Bound => ({ kind: 'approve', grant: grantOf(use), least: 0n, most: use.amount }))
  const probes = chooseProbes(names, [], granted, await gate.ledger.read(knownGrants))
  const [{ readings }, { prices }, spent] = await Promise.all([
    measure(names, [view], probes),
    readPositions(policy, [view], [], timeAt(head.timestamp)),
    readNoncesSpent(view, gate.wallet, uses),
    intent.kind === 'typedData' && assertDomain(view, intent.typedData),
  ])
  for (const [index, { kind, token, nonce, deadline, permit2 }] of uses.entries()) {
    const what = `the ${kind} of ${nameOf(names, token)}`
    if (spent[index] === undefined)
      throw new Refusal(
        'TOKEN_UNREADABLE',
        `the contract does not show whether ${what} is used, so it could not be followed`,
        {
          hint: `Check that it supports ${kind === 'payment' && !permit2 ? 'ERC-3009' : 'this kind of permit'}.`,
        },
      )
    if (spent[index] && kind === 'order')
      throw new Refusal('SIGNATURE_SPENT', `${what} has been filled or cancelled`, {
        hint: 'Give it another "validTo".',
      })
    if (spent[index])
      throw new Refusal('SIGNATURE_SPENT', `nonce ${nonce} of ${what} has been used`, {
        hint: 'Read the next nonce from the chain.',
      })
    if (deadline < head.timestamp)
      throw new Refusal('SIGNATURE_SPENT', `the deadline of ${what} has passed`, {
        hint: 'Deadlines are Unix seconds.',
      })
  }
  const rules = countedUnder(ruling.rules, ruling.agent)
  const appraisal = appraiseUses(ruling, uses, prices)
  const worth = appraisal.worthOf(0, 1)
  const claim: Claim = {
    ...(worth && { worth }),
    outflows: uses
      // An order's relayer draws on an allowance, which is charged as any draw is.
      .filter((use) => !isGrant(use) && !use.order)
      .map(({ token, amount, party }) => ({ token, amount, to: party, rules })),
    // It stands beside the allowance on chain, which can be drawn first and which a revoke does not take with it.
    // Of several over one nonce only one can be used, so they share a key and the largest counts.
    approvals: uses.filter(isGrant).map((use, index) => ({
      grant: { ...grantOf(use), signature: `${use.nonce}.${index}` },
      before: 0n,
      after: use.amount,
    })),
    fee: 0n,
    rules,
    isRevoke: false,
  }
  return {
    plans: [],
    claims: [claim],
    readings,
    prices,
    appraisal,
    runsCode: false,
    slots: readSlots(ruling, [view]),
    coverage,
  }
}

/** Under another domain a signature could never be used, yet would count against the caps until its deadline. */
async function assertDomain(view: StateView, { domain, types }: TypedData): Promise<void> {
  const getters = [PERMIT_GETTERS.domainSeparator, PERMIT_GETTERS.orderDomain]
  const answers = await readAll(
    view,
    getters.map((getter) => wordQuery(domain.verifyingContract as Address, getter)),
  )
  const separator = wordOf(answers[0]) ?? wordOf(answers[1])
  if (separator === undefined || separator === BigInt(hashDomain({ domain: domain as never, types }))) return
  throw new Refusal(
    'WRONG_DOMAIN',
    "the domain is not the contract's own, so the signature would be useless",
    {
      hint: 'Take "name" and "version" from the contract\'s name() and version(), or its eip712Domain().',
    },
  )
}

function outcomeOfUses(uses: readonly Use[]): Outcome {
  const total = (some: readonly Use[]): bigint => sum(some.map(({ amount }) => amount))
  return {
    effects: [
      ...uses.map(
        (use): Effect =>
          isGrant(use)
            ? { kind: 'approve', grant: grantOf(use), before: 0n, after: use.amount, isNew: true }
            : {
                kind: 'send',
                asset: { standard: 'erc20', address: use.token },
                amount: use.amount,
                to: use.kind === 'payment' ? use.party : undefined,
              },
      ),
      ...uses.flatMap(({ order }): Effect[] =>
        order
          ? [{ kind: 'receive', asset: { standard: 'erc20', address: order.buys }, amount: order.least }]
          : [],
      ),
    ],
    transfers: [],
    arrived: (token, _id, holder) =>
      total(uses.filter((use) => use.kind === 'payment' && use.token === token && use.party === holder)),
    allowanceAfter: (grant) =>
      total(uses.filter((use) => isGrant(use) && grantKey(grantOf(use)) === grantKey(grant))),
  }
}
