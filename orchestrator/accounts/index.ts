export {
  type Act,
  type Delegation,
  type Lens,
  readDelegatedActs,
  readPlainAct,
  traceBlock,
  traceTransaction,
  walkNonces,
} from './acts.ts'
export {
  type Executor,
  type Journal,
  type Progress,
  SIMULATION_EXECUTED,
  type Unwrapped,
} from './executor.ts'
export { allowanceCeilings, guardBounds } from './guarded/bounds.ts'
export {
  type Envelope,
  guardGasAllowance,
  guardRuntimeCode,
  unwrapGuarded,
  wrapGuarded,
} from './guarded/envelope.ts'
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
export { createLocalExecutor } from './local/executor.ts'
export { isSignedCall, signCall, signTypedData } from './signer.ts'
