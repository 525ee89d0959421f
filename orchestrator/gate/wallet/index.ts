export {
  type AdminCall,
  type AdminIntent,
  type AdminResult,
  CONTRACTS,
  encodeAdmin,
  sendAdmin,
} from './admin-call.ts'
export { isStoreBehind, restoredNote } from './behind.ts'
export { type ChainFreeze, freezeCall, freezeChain, freezeStore, freezeWallet } from './freeze.ts'
export { createGate, type Gate, type GateParts, type ProgressReport } from './gate.ts'
export { isGuard, kindOfDelegate, recordedGuards, recordGuard, wrapSteps } from './guarded.ts'
export { journalFor } from './journal.ts'
export {
  assertMaySign,
  assertNotFrozen,
  assertTrusted,
  checkFreeze,
  findStoreFault,
  movedNote,
} from './may-sign.ts'
export { chainNow, observe, type Standing, staleSnapshot } from './observe.ts'
export { draftWarning, findPolicy, keepPolicy, policyInForce, tryDraft } from './policies.ts'
export { redateFuture } from './redate.ts'
