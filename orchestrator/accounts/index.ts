export { type Account, type ControlChange, type History, type Route, STEP_BY_STEP } from './account.ts'
export {
  type Act,
  type Lens,
  lensOf,
  readDelegatedActs,
  readPlainAct,
  readProvenAct,
  traceBlock,
  traceTransaction,
} from './acts.ts'
export { type Journal, type Progress, SIMULATION_EXECUTED, type Unwrapped } from './executor.ts'
export { guardBounds } from './guarded/bounds.ts'
export { createKeeperHubAccount } from './keeperhub/account.ts'
export {
  DEFAULT_DAILY_CAP_WEI,
  KEEPERHUB_URL,
  SPONSOR_DELEGATE,
  SPONSOR_NONCE_SLOT,
  SPONSOR_STATION,
  STABLECOIN_LIMIT_USD,
} from './keeperhub/constants.ts'
export { executionTypedData } from './keeperhub/sponsored.ts'
export { keeperHubWarnings } from './keeperhub/warnings.ts'
export { createLocalAccount, type LocalOptions } from './local/account.ts'
export { countOwnersActs } from './owners-acts.ts'
export type { Verified } from './plans.ts'
export { createSafeAccount } from './safe/account.ts'
export { batchFile } from './safe/batch-file.ts'
export { compileForModule, tryCompile } from './safe/compile.ts'
export { carry, wrapForModule } from './safe/envelope.ts'
export { type CopyReview, reviewForModule, type ThiefsFigure } from './safe/figure.ts'
export { examineSafe, isOwnModule, moduleArguments } from './safe/inspect.ts'
export { controlsOf, type Installation, type SafeControls, SENTINEL } from './safe/state.ts'
export type { SafeStatus } from './safe/status.ts'
export { isSignedCall, signCall, signTypedData } from './signer.ts'
