export { type AgentRun, runAgent } from './agent.ts'
export { release } from './release.ts'
export { catchUp, lookUp, send } from './send.ts'
export { sendRevoke } from './unwind.ts'
