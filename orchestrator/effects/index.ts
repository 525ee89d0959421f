export { type Appraisal, appraiseCalls, appraiseUses, assertPositionsKept } from './appraise.ts'
export { claimOf, loggedLoss, lossesOf, sentOf, shareOut, unloggedLosses, worstCase } from './claim.ts'
export { type Declaration, describeGrant, findMismatches } from './compare.ts'
export { declarationsFor } from './declarations.ts'
export { describeBounds, describeEffects } from './describe.ts'
export { type Effect, isRevoke, type Measured, netOf, type Outcome, outcomeOf, ROUNDING } from './effect.ts'
export {
  type Forecast,
  forecastCalls,
  forecastWithin,
  hasReverted,
  type PricedCall,
  priceCall,
} from './forecast.ts'
export { measure, type Reading } from './measure.ts'
export {
  delegatedIn,
  isIndebted,
  type Positions,
  readPositions,
  totalDebt,
} from './positions.ts'
export { balanceKey, chooseProbes, policyGrants, walletTransfers } from './probes.ts'
export { type Arrival, joinEffects, joinOutcome } from './resumed.ts'
export { withPayees, worstBounds } from './worst-case.ts'
