import fc from 'fast-check'
import { type Address, toHex, zeroAddress } from 'viem'
import { expect, it } from 'vitest'
import { max, min, sum } from '../../../orchestrator/base/index.ts'
import { type Claim, type Grant, meterClaims, Refusal } from '../../../orchestrator/model/index.ts'
import { compilePolicy } from '../../../orchestrator/policy/index.ts'
import { budgetsFor, checkBudgets } from '../../../orchestrator/policy/invariants/budgets.ts'
import { checkExposure } from '../../../orchestrator/policy/invariants/exposure.ts'
import { LONG } from '../../support/long.ts'
import { approve, transfer } from '../../support/workspace.ts'
import { used, useRig } from '../effects/rig.ts'

const SEED = 84_532
const [PER_SPENDER, AGGREGATE, OUTFLOW, PER_RECIPIENT] = [6n, 10n, 20n, 12n]
const invariants = {
  allowances: [{ token: 'T', perSpender: String(PER_SPENDER), aggregate: String(AGGREGATE) }],
  outflows: [
    { asset: 'T', max: String(OUTFLOW) },
    { asset: 'T', max: String(PER_RECIPIENT), perRecipient: true },
  ],
}
const address = (n: number): Address => toHex(0xbeef0 + n, { size: 20 })
const token = address(9)
const { names, limits } = compilePolicy(
  {
    policy: { version: 1, chainId: 1, tokens: { T: { address: token, decimals: 0 } }, rules: [] },
    invariants: { version: 1, ...invariants },
  },
  address(8),
)
const party = fc.integer({ min: 0, max: 2 })
const amount = fc.bigInt(0n, 8n)
const grantOf = (n: number): Grant => ({ via: 'token', token, spender: address(n) })
const NOTHING: Claim = { outflows: [], approvals: [], fee: 0n, rules: [], isRevoke: false }

const fits = (amounts: bigint[], each: bigint, all: bigint): boolean =>
  max(0n, ...amounts) <= each && sum(amounts) <= all

function approval(n: number, before: bigint, after: bigint): Claim {
  return { ...NOTHING, approvals: [{ grant: grantOf(n), before, after }], isRevoke: after < before }
}

function passes(claim: Claim, allowances: bigint[], pending: Claim[], booked: Claim[]): boolean {
  const meters = meterClaims(booked)
  const uses = budgetsFor(limits, [claim]).map((budget) => ({
    ...budget,
    used: meters.get(budget.meter) ?? 0n,
  }))
  const exposures = allowances.map((held, n) => ({ grant: grantOf(n), amount: held }))
  try {
    checkExposure(names, limits, { claims: [claim], pending, exposures, registryCaps: limits.allowances })
    checkBudgets(names, limits, [claim], uses, { allowances: [], signatures: [], inFlight: [] })
    return true
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

it('no order of approvals, payments, draws and landings passes a cap', () => {
  const event = fc.record({
    kind: fc.constantFrom('approve', 'approve', 'approve', 'pay', 'land', 'land', 'draw'),
    n: party,
    amount,
  })
  const holds = fc.property(fc.array(event, { maxLength: 60, size: 'max' }), (events) => {
    const [allowances, paid] = [
      [0n, 0n, 0n],
      [0n, 0n, 0n],
    ]
    const [pending, booked]: [Claim[], Claim[]] = [[], []]
    let held = true
    const land = (): void => {
      const { approvals, outflows } = pending.shift() ?? NOTHING
      for (const { grant, after } of approvals) allowances[Number(grant.spender) - 0xbeef0] = after
      for (const charge of outflows)
        paid[Number(charge.to) - 0xbeef0] = (paid[Number(charge.to) - 0xbeef0] ?? 0n) + charge.amount
      held &&= fits(allowances, PER_SPENDER, AGGREGATE) && fits(paid, PER_RECIPIENT, OUTFLOW)
    }
    for (const { kind, n, amount } of events) {
      const standing = allowances[n] ?? 0n
      if (kind === 'land') land()
      else if (kind === 'draw') allowances[n] = standing - min(standing, amount)
      else {
        const payment = { ...NOTHING, outflows: [{ token, amount, to: address(n), rules: [] }] }
        const claim = kind === 'pay' ? payment : approval(n, standing, amount)
        if (passes(claim, allowances, pending, booked)) for (const list of [pending, booked]) list.push(claim)
      }
    }
    while (pending.length > 0) land()
    return held
  })
  fc.assert(holds, { seed: SEED, numRuns: 1000 })
})

it('lowering an allowance is never refused, however far over its caps the wallet is', () => {
  const large = fc.bigInt(0n, 100n)
  const rises = fc.array(fc.tuple(party, large))
  const holds = fc.property(
    fc.tuple(large, large, large),
    party,
    large,
    rises,
    large,
    (allowances, n, wanted, others, spent) => {
      const before = allowances[n] ?? 0n
      const pending = others.map(([other, after]) => approval(other, allowances[other] ?? 0n, after))
      const booked = [{ ...NOTHING, outflows: [{ token, amount: spent, to: address(n), rules: [] }] }]
      return passes(approval(n, before, min(before, wanted)), allowances, pending, booked)
    },
  )
  fc.assert(holds, { seed: SEED, numRuns: 2000 })
})

const rig = useRig()

it(
  'concurrent actions and draws through the real gate pass no cap on chain, and all are booked',
  LONG,
  async () => {
    const { chain } = rig
    const real = await chain.deployToken('T', 0)
    const shops: Address[] = []
    while (shops.length < 3) shops.push(await chain.deploy('Shop', [real, 0n, zeroAddress, 0n]))
    const action = fc.record({ isApproval: fc.boolean(), n: party, amount: fc.bigInt(1n, 7n) })
    const round = fc.record({ actions: fc.array(action, { minLength: 3, maxLength: 4 }), n: party, amount })
    const holds = fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 3 }), async (rounds) => {
      const w = await rig.open({ tokens: { T: { address: real, decimals: 0 } }, invariants })
      const self = w.wallet.address
      await rig.mint(real, self, 1000n)
      const standing = () => Promise.all(shops.map((shop) => chain.allowance(real, self, shop)))
      const lost = async () => 1000n - (await chain.balanceOf(real, self))
      for (const { actions, n, amount } of rounds) {
        const before = await lost()
        const decisions = await Promise.all(
          actions.map((one) =>
            w.send((one.isApproval ? approve : transfer)('T', shops[one.n] as Address, one.amount)),
          ),
        )
        for (const { status, code } of decisions) expect(code ?? status).toMatch(/^executed$|_CAP$/)
        const allowances = await standing()
        expect(fits(allowances, PER_SPENDER, AGGREGATE)).toBe(true)
        expect(await lost()).toBeLessThanOrEqual(max(before, OUTFLOW))
        await chain.write(shops[n] as Address, 'draw(address,address,uint256)', [
          real,
          self,
          min(amount, allowances[n] ?? 0n),
        ])
      }
      for (const [n, held] of (await standing()).entries())
        if (held > 0n) await w.lands(approve('T', shops[n] as Address, 0n))
      expect(await used(w, 'T outflow')).toBe(await lost())
    })
    await fc.assert(holds, { seed: SEED, numRuns: 3, endOnFailure: true })
  },
)
