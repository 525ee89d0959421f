export { ABANDONED, conclude, costOf, transactionsOf } from './conclude.ts'
export { exportTrail } from './export.ts'
export { endHeld } from './held.ts'
export { type Holder, holderRecord, isAlive, withHolder } from './holder.ts'
export { createLedger, type Database, type Db, type Ledger, type Tx } from './ledger.ts'
export { grantsInMotion, knownGrants, type Resumption, readOutstanding, readUses } from './outstanding.ts'
export { ENTRY_BYTES, NO_ROOM, roomForAnswer, roomForRequest } from './room.ts'
export {
  type ActionRow,
  actionsWithStatus,
  findAction,
  findActionByKey,
  openActions,
  openPartialActions,
  readAction,
  saveAction,
  unansweredActions,
  unreadableActions,
} from './rows/actions.ts'
export {
  allGrants,
  liveAllowances,
  readAllowance,
  saveAllowance,
  type TrackedAllowance,
} from './rows/allowances.ts'
export { addAttempt, attemptsOf, type StoredAttempt, updateAttempt } from './rows/attempts.ts'
export { clearSpenderFlag, flagSpender, readFlags } from './rows/flags.ts'
export { bookedSince, countBooked, doubtBalances, type Look, type Looks, looksNote } from './rows/looks.ts'
export { chargeMeters, meterSince, metersDatedAfter, redateMeter, refundMeter } from './rows/meters.ts'
export { defineNote, type Note } from './rows/notes.ts'
export { ownsNoncesBelow, ownsPermits } from './rows/own-nonces.ts'
export { findPolicyText, savePolicyText } from './rows/policies.ts'
export {
  addSignature,
  type Followed,
  followedSignatures,
  liveSignatures,
  moveSignature,
  type SignatureRow,
  type SignatureState,
  signaturesEndedAfter,
} from './rows/signatures.ts'
export {
  countSentSteps,
  findStepByAnyHash,
  findStepByTransaction,
  isUndecided,
  nonceUses,
  openSteps,
  type Step,
  saveStep,
  stepsOf,
  stepsSettledAfter,
  superseded,
} from './rows/steps.ts'
export { trailPage } from './rows/trail-page.ts'
export { findWalletState, readWalletState, saveWalletState, type WalletState } from './rows/wallet-state.ts'
export { copyWallet } from './sql/copy.ts'
export { StoreFailure } from './sql/failures.ts'
export { openSqlite } from './sql/sqlite.ts'
export {
  append,
  eventsAfter,
  findSeq,
  parseEvent,
  renameStore,
  startLedger,
  storeLines,
  trailEvents,
  trailHead,
  trailPages,
} from './trail.ts'
export { assertReservationsKnown, describeUnreadable, findUnreadable, UNREADABLE_HINT } from './unreadable.ts'
