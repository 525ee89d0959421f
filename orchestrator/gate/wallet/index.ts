export {
  type AdminCall,
  type AdminIntent,
  type AdminResult,
  CONTRACTS,
  encodeAdmin,
  sendAdmin,
} from './admin-call.ts'
export { type ChainFreeze, freezeCall, freezeChain, freezeWallet } from './freeze.ts'
export { type Gate, type ProgressReport, perGate, type Settings } from './gate.ts'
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
export { chainNow, newestBlock, observe, type Standing } from './observe.ts'
export { draftWarning, findPolicy, policyInForce, tryDraft } from './policies.ts'
