export { type ApprovalRequest, approvalRequestSchema, toTypedData } from './approval-request.ts'
export { isVisibleTo, ROLES, type Role } from './callers.ts'
export {
  ACTION_METER,
  agentsIn,
  countedUnder,
  FEE_METER,
  meterCharges,
  meterClaims,
  meterDraws,
  meterWorth,
  namesOtherAgent,
  outflowMeter,
  partsOf,
  recipientOf,
  risesOf,
  sentBy,
  underOwnRules,
} from './claim.ts'
export { type Code, foreignCode } from './codes.ts'
export {
  type Decision,
  decisionSchema,
  isBusy,
  isPurchase,
  STAGES,
  type Stage,
  type Wait,
  waitInWords,
  withVerdict,
} from './decision.ts'
export {
  Frozen,
  InputError,
  InterlockError,
  messageOf,
  NotYet,
  Refusal,
  toRefusal,
  type Wanted,
} from './errors.ts'
export { ignoreRefusal } from './expected.ts'
export {
  type Action,
  actionSchema,
  idempotencyKeyField,
  MAX_ACTION_BYTES,
  MAX_CALLS,
  OWN_KEY_PREFIX,
  parseAction,
  type SafetyContext,
  storedKey,
  writtenKey,
} from './intent/action.ts'
export {
  describeAmount,
  formatAmount,
  parseAmount,
  parseWholeTokens,
  RESERVED_UNITS,
  unitOf,
} from './intent/amounts.ts'
export { encodeCall, parseArgument } from './intent/arguments.ts'
export {
  type Allowance,
  type Asset,
  assetKey,
  CAPPED_TOTALS,
  ETHER,
  type Grant,
  grantKey,
  isRight,
  isSecondLayerOf,
  isToPermit2,
  isViaPermit2,
  NATIVE,
  NEVER_FALLS,
  PERMIT2,
  type Right,
  UNLIMITED,
  usableAmount,
} from './intent/assets.ts'
export type { Call, Terms } from './intent/call.ts'
export { isBuilderCode, isPlainTransfer } from './intent/call.ts'
export {
  type Bound,
  type Expect,
  exactly,
  expectListSchema,
  expectSchema,
  type Range,
  type ReceiveBound,
  resolveBounds,
  type SendBound,
} from './intent/declaration.ts'
export { effectInWords, worstCaseInWords } from './intent/effect-words.ts'
export { createEncodingRoom, type EncodingRoom, encodedSize } from './intent/encoded-size.ts'
export {
  addressField,
  addressProblem,
  amountField,
  bytesField,
  chainIdField,
  type Duration,
  durationField,
  isHexBytes,
  nameField,
} from './intent/fields.ts'
export {
  componentsOf,
  type Decoded,
  decodeCanonical,
  elementOf,
  type Fn,
  memberOf,
  parseFunction,
  selectorIn,
  selectorOf,
  wordAt,
} from './intent/functions.ts'
export { callsIntent, hashOf, type Intent, type Proposal, paymentTerms, propose } from './intent/intent.ts'
export type { DecodedCall, EventLog, KnownFunction, Lending } from './intent/known-function.ts'
export {
  type Names,
  nameOf,
  type Price,
  pegOf,
  resolveAddress,
  resolveAddresses,
  resolveToken,
  type Token,
  tokensWithBalance,
} from './intent/names.ts'
export {
  isGrant,
  isPermit2Transfer,
  type TypedData,
  typedDataSchema,
  X402_SPENDERS,
} from './intent/typed-data.ts'
export { USE_KINDS, type Use, useRecord } from './intent/use.ts'
export { assertBounded, decodeText, parseJsonText, parseRequestText, withExactNumbers } from './json-text.ts'
export type { Attempt, Order } from './order.ts'
export { parseInput } from './parse.ts'
export {
  type AllowanceChange,
  boundRecord,
  type Charge,
  type Claim,
  chargeRecord,
  claimRecord,
  grantRecord,
  intentRecord,
  isConsumed,
  type Part,
  type Plan,
  planRecord,
  resultRecord,
  type StepResult,
  type Worth,
} from './records.ts'
export { asChainId, JSON_TEXT_FIELDS, parseRequest } from './retype.ts'
export {
  assertReviewHolds,
  type PolicyResult,
  policyResultSchema,
  type WriteReview,
} from './review.ts'
export {
  type EntryType,
  type EventSchemas,
  PAYLOADS,
  type TrailEvent,
  type TrailPayload,
} from './trail-events.ts'
export {
  drawMeter,
  formatHealth,
  formatUsd,
  LOSS_METER,
  ONE,
  RATE_UNITS,
  saleMeter,
  stakeMeter,
  worthOf,
} from './value.ts'
export type { Getter, Holdings, Position, RateOf, Venue, Words } from './venue.ts'
