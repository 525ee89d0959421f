export type { Account, Route } from './account.ts'
export {
  type Act,
  type Lens,
  lensOf,
  readDelegatedActs,
  readPlainAct,
  traceBlock,
  traceTransaction,
} from './acts.ts'
export { type Journal, type Progress, SIMULATION_EXECUTED, type Unwrapped } from './executor.ts'
export { guardBounds } from './guarded/bounds.ts'
export { recordedGuards, recordGuard } from './guarded/recognition.ts'
export { createKeeperHubAccount } from './keeperhub/account.ts'
export {
  DEFAULT_DAILY_CAP_WEI,
  KEEPERHUB_URL,
  SPONSOR_DELEGATE,
  SPONSOR_NONCE_SLOT,
  SPONSOR_STATION,
  STABLECOIN_LIMIT_USD,
} from './keeperhub/constants.ts'
export { reportIn, wasTurnedDown } from './keeperhub/history.ts'
export { executionTypedData } from './keeperhub/sponsored.ts'
export { keeperHubWarnings } from './keeperhub/warnings.ts'
export { createLocalAccount, type LocalOptions } from './local/account.ts'
export type { Verified } from './plans.ts'
export { isSignedCall, signCall, signTypedData } from './signer.ts'
