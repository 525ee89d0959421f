export { type AccessToken, accessTokens, addAccessToken, revokeAccessTokens } from './access-tokens.ts'
export type { Actuals } from './actions/allowances.ts'
export { recordAgentRun, recordAnswer } from './actions/answers.ts'
export { rememberAttempt, storeAttempt } from './actions/attempts.ts'
export { ABANDONED } from './actions/conclude.ts'
export {
  type Authorization,
  issueSignature,
  type Origin,
  reserveAction,
  reserveAgain,
} from './actions/enter.ts'
export { recordReview } from './actions/evidence.ts'
export { markFollowed, markHanded, markLeft, markLost, markTold } from './actions/hearing.ts'
export {
  endHeld,
  holdAction,
  MAX_HELD,
  recordApproval,
  recordRejection,
  recordWaiting,
} from './actions/held.ts'
export { releaseLease, takeLease, type Waiting } from './actions/leases.ts'
export { GAP_RULE, recordGaps, reserveGap, unusedNonces } from './actions/nonce-gaps.ts'
export {
  awaitsHandOver,
  recordHandOver,
  renewPayment,
  replacePurchase,
  withdrawPayment,
} from './actions/renewal.ts'
export { reopenStep } from './actions/reopen.ts'
export { type Closing, type Drop, dropStep, type Failure, landStep } from './actions/settle.ts'
export { type ActionState, phaseOf, readActionState, type Sent } from './actions/state.ts'
export { recordUnwinding } from './actions/unwinding.ts'
export {
  type AdminAttempt,
  forgetAdmin,
  readAdminAttempts,
  readAdminBlock,
  recordAdminLanding,
  saveAdminAttempts,
  saveAdminBlock,
} from './admin.ts'
export { type Booking, bookSighting, type DrawEvents } from './draws/book.ts'
export {
  type Departure,
  type Difference,
  departuresIn,
  findDifferences,
  needsEvents,
  outsideEvents,
} from './draws/departures.ts'
export { readLooks, restartLooks, saveFirstLook } from './draws/looks.ts'
export { findOrigin, readBookedAfter } from './draws/origin.ts'
export { bookExcess, bookLoss, bookLost } from './draws/outside.ts'
export {
  type Past,
  passQuietBlocks,
  readSearch,
  recordSearch,
  type Search,
  type Stretch,
  type WalletMark,
} from './draws/search.ts'
export { recordEvent, recordPolicy } from './events.ts'
export { exportTrail } from './export.ts'
export { type FreezeCause, freezeStore } from './freeze.ts'
export {
  type Accepted,
  markMoved,
  markRestored,
  outline,
  readDrawnUp,
  readFormerId,
  recordAcceptance,
  wasMoved,
  wasRestored,
} from './identity.ts'
export { defineTurn, isAlive, type Lease, leaseRecord, withLease } from './lease.ts'
export { createLedger, type Database, type Db, type Ledger, type Tx } from './ledger.ts'
export { openFile, openServer } from './open.ts'
export { grantsInMotion, knownGrants, type Moment, type Resumption, readOutstanding } from './outstanding.ts'
export { redateFuture } from './redate.ts'
export { absorbed, acceptedBlockOf, recordObservation, seenOf, staleSnapshot } from './registries.ts'
export { NO_ROOM } from './room.ts'
export {
  type ActionRow,
  actionsWithStatus,
  findAction,
  findActionByKey,
  openActions,
  openPartialActions,
  readAction,
  unansweredActions,
  unansweredHolds,
  unreadableActions,
} from './rows/actions.ts'
export { allGrants, liveAllowances, readAllowance, type TrackedAllowance } from './rows/allowances.ts'
export { attemptsOf, type StoredAttempt } from './rows/attempts.ts'
export { clearSpenderFlag, flagSpender, readFlags } from './rows/flags.ts'
export type { Look, Looks } from './rows/looks.ts'
export { meterReachedAt, meterSince, recipientMeters } from './rows/meters.ts'
export { defineNote, type Note } from './rows/notes.ts'
export { ownsNoncesBelow, ownsPermits } from './rows/own-nonces.ts'
export { findPolicyText, policyDigests } from './rows/policies.ts'
export {
  type Followed,
  followedSignatures,
  liveSignatures,
  type SignatureRow,
  type SignatureState,
  signaturesEndedAfter,
} from './rows/signatures.ts'
export {
  countUnnumberedSteps,
  findStepByAnyHash,
  findStepByTransaction,
  isUndecided,
  nonceUses,
  openSteps,
  type Step,
  stepsOf,
  stepsSettledAfter,
  superseded,
} from './rows/steps.ts'
export { trailPage } from './rows/trail-page.ts'
export { findWalletState, proveWritable, readWalletState, type WalletState } from './rows/wallet-state.ts'
export { grantOf, moveSignatures } from './signatures.ts'
export { copyWallet } from './sql/copy.ts'
export { StoreFailure } from './sql/failures.ts'
export {
  eventsAfter,
  findSeq,
  parseEvent,
  startLedger,
  storeLines,
  trailEvents,
  trailHead,
  trailPages,
} from './trail.ts'
export { assertReservationsKnown, describeUnreadable, findUnreadable, UNREADABLE_HINT } from './unreadable.ts'
export {
  findSafeOf,
  recordedGuards,
  recordGuard,
  recordModule,
  takeModuleSerial,
} from './wallet-contracts.ts'
