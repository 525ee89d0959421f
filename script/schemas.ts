// Writes generated/schemas from the zod schemas that Interlock validates with.
import { rmSync } from 'node:fs'
import { writeJsonSchemas } from '../orchestrator/workspace/index.ts'

const folder = 'generated/schemas'
rmSync(folder, { recursive: true, force: true })
writeJsonSchemas(folder)
