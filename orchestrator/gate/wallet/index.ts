export {
  type AdminCall,
  type AdminIntent,
  type AdminOptions,
  type AdminResult,
  CONTRACTS,
  encodeAdmin,
  findDeployed,
  sendAdmin,
} from './admin-call.ts'
export { CATCH_UP_MS, readHeadAfterAdmin } from './admin-head.ts'
export { observeCurrent } from './current.ts'
export {
  afterOtherFreezes,
  type ChainFreeze,
  freezeCall,
  freezeChain,
  freezeStoreThen,
  freezeWallet,
} from './freeze.ts'
export { type Gate, hasOperator, type ProgressReport, perGate, type Settings } from './gate.ts'
export { journalFor } from './journal.ts'
export {
  assertMaySign,
  assertNotFrozen,
  assertStillStands,
  assertTrusted,
  checkFreeze,
  findStoreFault,
  isStoreBehind,
} from './may-sign.ts'
export { chainNow, isFarBehind, newestBlock, observe, type Standing } from './observe.ts'
export { draftWarning, findPolicy, policyInForce, tryDraft } from './policies.ts'
