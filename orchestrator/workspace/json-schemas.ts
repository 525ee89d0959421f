import { join } from 'node:path'
import { z } from 'zod'
import { actionSchema, decisionSchema } from '../model/index.ts'
import { invariantsSchema, policySchema } from '../policy/index.ts'
import { configSchema } from './config.ts'
import { writeJsonFile } from './files.ts'

/** Where a workspace keeps its own copy of the schemas, so that editors need no network. */
export const SCHEMA_DIR = '.schemas'

const SCHEMAS = {
  interlock: configSchema,
  policy: policySchema,
  invariants: invariantsSchema,
  action: actionSchema,
  decision: decisionSchema,
}

/** The `$schema` of a workspace's file. `root` leads from that file's folder to the workspace. */
export function schemaRef(name: keyof typeof SCHEMAS, root: '.' | '..'): string {
  return `${root}/${SCHEMA_DIR}/${name}.schema.json`
}

/** Writes a JSON Schema for each kind of file into a folder. */
export function writeJsonSchemas(folder: string): void {
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    const document = z.toJSONSchema(schema, {
      target: 'draft-7',
      io: 'input',
      unrepresentable: 'any',
      override({ zodSchema, jsonSchema }) {
        // The library takes a bigint where a file has an integer. Left open, it would let any value pass.
        if (zodSchema._zod.def.type === 'bigint') jsonSchema.type = 'integer'
      },
    })
    writeJsonFile(join(folder, `${name}.schema.json`), document)
  }
}
