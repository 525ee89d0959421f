export { matchFor, mayBind, policyFor } from './caller-policy.ts'
export { addressInWord, findBreach, lengthOf } from './conditions.ts'
export { diffPolicies } from './diff.ts'
export { policyDigest } from './digest.ts'
export { compileTexts, type DraftTexts, diffTexts, END, setIn } from './edit.ts'
export { readPinned } from './evidence/custom-hooks.ts'
export { createHooks, type Hooks } from './evidence/hooks.ts'
export { EXECUTION_PATH, PRE_TRADE_PATH, withEnvelope } from './evidence/insight-client.ts'
export {
  type CheckReceipt,
  checkReceiptSchema,
  type ExecutionReceipt,
  receiptDigest,
  requestDigest,
} from './evidence/insight-receipt.ts'
export { assetId, evaluatedHash, PRICE_DECIMALS } from './evidence/insight-verify.ts'
export { reverifyRecord, reverifyResult } from './evidence/reverify.ts'
export type { WritePolicy } from './evidence/write-policy.ts'
export { listsHost, rulesForUrl } from './hosts.ts'
export { hasGrown, isFullyApproved, isMet, type Need } from './invariants/approval-needs.ts'
export { checkFees, checkMinBalances, takenBy } from './invariants/balances.ts'
export {
  type Budget,
  type BudgetStanding,
  budgetAmount,
  budgetName,
  type MeterReader,
  recipientBudgets,
  standingBudgets,
  standingsOf,
  usesOf,
} from './invariants/budgets.ts'
export {
  chargeForRest,
  chargesForDraws,
  chargesForFalls,
  type Evidence,
  type Fall,
  isBottomless,
} from './invariants/draws.ts'
export { capInForce, totalExposure } from './invariants/exposure.ts'
export { judgeClaims, type SpendingView } from './invariants/judge.ts'
export { allowedLoss, checkExchange, type Exchange, withDraws } from './invariants/losses.ts'
export { type Commitments, type Drawable, forecastPromises, isGrantable } from './invariants/promises.ts'
export { checkSlots, type SlotReading } from './invariants/storage.ts'
export type { Limits, OutflowCap } from './limits.ts'
export { isCoveredByLosses } from './limits.ts'
export { findLookAlikes } from './look-alikes.ts'
export { MAX_TAG_BYTES, type Match, matchCall } from './match.ts'
export { openArguments } from './open-arguments.ts'
export {
  assertNoOpenWords,
  compilePolicy,
  INVARIANTS_FILE,
  POLICY_FILE,
  type Policy,
  readPolicyText,
} from './policy.ts'
export { defaultActions, familyOf, findPreset } from './presets.ts'
export { NO_PRICES, type Prices, priceSource, readPrices } from './prices.ts'
export { canRevoke, capCovers, openRecipients, type PolicyWarning, type Reach, reachOf } from './reach.ts'
export { nameAndAddress } from './rule-terms.ts'
export type { Rule } from './rules.ts'
export type { Ruling } from './ruling.ts'
export { invariantsSchema, type PolicyFile, policySchema } from './schema.ts'
export { matchSignature, messageText } from './sign-rules.ts'
export { swapWarnings } from './swap-warnings.ts'
export type { PolicyChange } from './terms.ts'
export { distinct } from './venues.ts'
