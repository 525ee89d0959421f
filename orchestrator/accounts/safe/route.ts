import { size } from 'viem'
import { sum } from '../../base/index.ts'
import { type Rpc, readTogether, type Tracer, viewAt } from '../../chain/index.ts'
import { lossesOf, outcomeOf, priceCall } from '../../effects/index.ts'
import { type Ledger, readAdminBlock, staleSnapshot } from '../../ledger/index.ts'
import { type Call, type Claim, grantKey, type Plan, Refusal } from '../../model/index.ts'
import type { Route } from '../account.ts'
import { byCall, claimsOfCalls } from '../guarded/plan.ts'
import { partOf, planSteps, toPlans, type Verified } from '../plans.ts'
import { carryAll } from './admit.ts'
import { assertRoom, chargesOf, type MeterCharge } from './charges.ts'
import { compileForModule } from './compile.ts'
import { type Carried, isGranting, statedBy, unwrapForModule, wrapForModule } from './envelope.ts'
import { takeId } from './records.ts'
import { moduleDisabled, moduleOutOfStep } from './refusals.ts'
import { rehearse } from './rehearse.ts'
import { anchorOf, type Gauged, gaugesOf, type Installation, modulesOf } from './state.ts'

/** What a route through the module works with. */
export type ModuleParts = {
  rpc: Rpc
  ledger: Ledger
  tracer: Tracer
  installation: Installation
  mayBeSponsored: boolean
}

// Each figure takes every account and slot to be cold, and every slot that is written to be empty.
const GAS = {
  /** The freeze, both digests and the id. */
  action: 50_000n,
  /** The Safe's own work, a payee's new account, and a transferred token's balance twice. */
  call: 55_000n,
  measuredToken: 30_000n,
  meter: 40_000n,
  /** Setting an allowance back to zero, and reading it twice. */
  grant: 60_000n,
  /** One byte of the envelope: as calldata, hashed, copied and logged. */
  byte: 50n,
  /** One word of a call whose size varies, held against one range. */
  comparison: 300n,
}

function gasBeyond(carried: readonly Carried[], envelope: Call, meters: number): bigint {
  const own = carried.map((one) => {
    const leaves = [one.leaf, ...one.inner]
    const ranges = sum(leaves.map((leaf) => BigInt(leaf.ranges.length + 1)))
    const words = BigInt(Math.ceil(size(one.call.data) / 32))
    return (
      GAS.call +
      GAS.measuredToken * BigInt(one.leaf.tokens.length) +
      (isGranting(one) ? GAS.grant : 0n) +
      GAS.comparison * ranges * (words + 10n)
    )
  })
  return GAS.action + sum(own) + GAS.meter * BigInt(meters) + GAS.byte * BigInt(size(envelope.data))
}

/** One pass's route for a Safe's calls: one transaction of the operator, which the module checks again. */
export function createModuleRoute(parts: ModuleParts): Route {
  let last: { verified: Verified; carried: Carried[]; charges: MeterCharge[]; gauges: Gauged[] } | undefined
  const planned = (): NonNullable<typeof last> => {
    if (!last) throw new Error('the route has made no plan')
    return last
  }
  return {
    isEnforced: false,
    async plan(verified) {
      const { ruling, measured } = verified
      const carried = carryAll(ruling.policy, ruling.matches)
      const losses = carried.map((_, index) => lossesOf(outcomeOf(measured, index, index + 1)))
      const charges = chargesOf(ruling.policy.names, carried, losses)
      const [gauges, plan] = await Promise.all([
        readGauges(parts, verified, charges),
        planEnvelope(parts, verified, carried, charges),
      ])
      last = { verified, carried, charges, gauges }
      return [plan]
    },
    assertRoom(ahead) {
      const { verified, charges, gauges } = planned()
      const pending = ahead.flatMap(({ metered = [] }) => metered)
      assertRoom(verified.ruling.policy.names, charges, gauges, {
        pending,
        now: Number(verified.measured.head.timestamp),
      })
    },
    rehearse: ({ order }) => rehearse(parts, planned().verified, planned().carried, order),
  }
}

/** Reads the meters that an action is charged on. Refuses unless the module would take its rules and its targets. */
async function readGauges(
  { rpc, ledger, installation }: ModuleParts,
  { ruling, measured }: Verified,
  charges: readonly MeterCharge[],
): Promise<Gauged[]> {
  const [modules, anchor, gauges] = await readTogether(
    viewAt(rpc, measured.head),
    modulesOf(installation.safe),
    anchorOf(installation),
    gaugesOf(installation, charges),
  )
  if (!modules.includes(installation.module)) throw moduleDisabled(installation)
  if (anchor.digest !== compileForModule(ruling.policy).digest) {
    // An anchoring is several transactions, and a node that lags may show only the first.
    const isBehind = measured.head.number < (await ledger.read(readAdminBlock))
    throw isBehind ? staleSnapshot("the node does not show the owner's last change yet") : moduleOutOfStep()
  }
  if (ruling.intent.calls.some(({ to }) => modules.includes(to)))
    throw new Refusal(
      'RESERVED_TARGET',
      "no action may call one of the Safe's modules, whatever the policy says",
    )
  return gauges
}

async function planEnvelope(
  { rpc, ledger, installation }: ModuleParts,
  verified: Verified,
  carried: readonly Carried[],
  charges: readonly MeterCharge[],
): Promise<Plan> {
  const { ruling, measured, replaces, epoch } = verified
  // An action keeps its id, so that of two attempts only one can pay.
  const id = (replaces && unwrapForModule(replaces.call)?.id) ?? (await takeId(ledger, epoch))
  const { call, abi } = wrapForModule(installation.module, ruling.policy, id, carried)
  if (replaces?.isHandedOver && replaces.call.data !== call.data)
    throw new Refusal(
      'INTENT_CHANGED',
      "the module's rules have changed since it was handed to the executor, and it now reverts",
    )

  // The calls run three levels deeper, at each of which the EVM holds back a 64th of the gas.
  const own = (sum(measured.steps.map(({ terms }) => terms.gas)) * 21n) / 20n
  const step = await priceCall(rpc, measured, call, own + gasBeyond(carried, call, charges.length))

  const [plan] = toPlans(verified, [partOf(verified, 0, carried.length, step)]) as [Plan]
  const [only] = carried.length === 1 ? planSteps(verified) : []
  const claim = only
    ? { ...only.claim, fee: step.fee }
    : byCall(cleared(plan.claim, carried), claimsOfCalls(verified))
  return {
    ...plan,
    order: { ...plan.order, from: installation.operator, abi },
    claim,
    metered: charges.map(({ meter, amount }) => ({ meter, amount })),
  }
}

/** A bundle's claim once the module has cleared the allowances that it gave. */
function cleared(claim: Claim, carried: readonly Carried[]): Claim {
  const given = carried.filter(isGranting).map((one) => {
    const { token, party: spender } = statedBy(one) as NonNullable<ReturnType<typeof statedBy>>
    return grantKey({ via: one.leaf.kind === 'Approve' ? 'token' : 'permit2', token, spender })
  })
  const approvals = claim.approvals.map((change) =>
    given.includes(grantKey(change.grant)) ? { ...change, after: 0n } : change,
  )
  return { ...claim, approvals: approvals.filter(({ before, after }) => before + after > 0n) }
}
