export {
  auditAnchorAbi,
  freezeSwitchAbi,
  guardedAccountAbi,
  policyRegistryAbi,
} from '../generated/contracts.ts'
export type { AgentRun } from './gate/requests/agent.ts'
export type { Decision, Stage } from './model/decision.ts'
export { InputError, InterlockError } from './model/errors.ts'
export type { Action } from './model/intent/action.ts'
export type { Expect } from './model/intent/declaration.ts'
export type { Status } from './owner/status.ts'
export type { CanonicalWriteIntent, WritePolicy, WriteVerdict } from './policy/evidence/write-policy.ts'
export { interlockAccount, interlockTransport } from './servers/viem.ts'
export { createInterlock, type Interlock, type SendOptions } from './workspace/interlock.ts'
export type { WorkspaceOptions as InterlockOptions } from './workspace/workspace.ts'
