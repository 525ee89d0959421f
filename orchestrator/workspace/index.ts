export { reviewersOf, walletOf } from './account.ts'
export { alertSettings } from './alert-settings.ts'
export { backUp, type Copy, moveToPostgres, restore } from './backup.ts'
export { CONFIG_FILE, type Config, readConfig, setConfig } from './config.ts'
export { deployWorkspace } from './deploy.ts'
export { diagnose } from './doctor/doctor.ts'
export { readDraft, readDraftAlone, readDraftTexts } from './draft.ts'
export { type Env, readEnv } from './env.ts'
export { readJsonFile, readTextFile, writeJsonFile, writeTextFile } from './files.ts'
export { initWorkspace } from './init.ts'
export { GATE, type Interlock, interlockOf, PURCHASE, type SendOptions } from './interlock.ts'
export { SCHEMA_DIR, schemaRef, writeJsonSchemas } from './json-schemas.ts'
export { createKeys, type Keys } from './keys.ts'
export { installSafe, removeSafe, type SafeChange } from './safe.ts'
export { scaffold } from './scaffold.ts'
export { BASE_SEPOLIA, KNOWN_TOKENS, type PolicyFiles, SEPOLIA_USDC } from './starter.ts'
export { reconcileOptions, watcherOptions } from './watch-options.ts'
export {
  nodeUrls,
  openInEmergency,
  openUndeployed,
  openWorkspace,
  STORE_FILE,
  type Workspace,
} from './workspace.ts'
