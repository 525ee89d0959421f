export {
  auditAnchorAbi,
  freezeSwitchAbi,
  guardedAccountAbi,
  policyRegistryAbi,
} from '../generated/contracts.ts'
export type { Status } from './admin/status.ts'
export type { AgentRun } from './agent/agent.ts'
export { InputError, InterlockError } from './base/errors.ts'
export type { CanonicalWriteIntent, WritePolicy, WriteVerdict } from './evidence/write-policy.ts'
export type { Action } from './intent/action.ts'
export type { Expect } from './intent/declaration.ts'
export { interlockAccount, interlockTransport } from './servers/viem.ts'
export type { Decision, Stage } from './store/decision.ts'
export { createInterlock, type Interlock, type SendOptions } from './workspace/interlock.ts'
export type { WorkspaceOptions as InterlockOptions } from './workspace/workspace.ts'
