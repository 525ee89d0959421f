export { actionRequest, callsRequest, checkPolicy, summarizeUse } from './check/index.ts'
export {
  contractsOf,
  type Effort,
  FEW_PAGES,
  findStandingLook,
  firstPage,
  passQuietBlocks,
  readAllowances,
  type Survey,
  scanAllowances,
  scanGrants,
  surveyAllowances,
} from './draws/index.ts'
export { expireHeld } from './holds/index.ts'
export { findEarlier, recover, stopRecovery } from './lifecycle/index.ts'
export { type AgentRun, catchUp, lookUp, release, runAgent, send, sendRevoke } from './requests/index.ts'
export {
  type AdminCall,
  type AdminIntent,
  type AdminResult,
  assertMaySign,
  assertNotFrozen,
  type ChainFreeze,
  CONTRACTS,
  checkFreeze,
  draftWarning,
  encodeAdmin,
  findPolicy,
  findStoreFault,
  freezeCall,
  freezeChain,
  freezeWallet,
  type Gate,
  isStoreBehind,
  newestBlock,
  observe,
  type ProgressReport,
  policyInForce,
  type Standing,
  sendAdmin,
  tryDraft,
} from './wallet/index.ts'
