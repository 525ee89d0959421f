// Writes generated/schemas from the zod schemas that Interlock validates with, and docs/codes.md from its codes.
import { rmSync, writeFileSync } from 'node:fs'
import { CODE_TABLE, type Explanation } from '../orchestrator/model/codes.ts'
import { writeJsonSchemas } from '../orchestrator/workspace/index.ts'

const folder = 'generated/schemas'
rmSync(folder, { recursive: true, force: true })
writeJsonSchemas(folder)

const INTRODUCTION = `<!-- Generated from orchestrator/model/codes.ts by \`npm run generate\`. -->

# Refusal codes

A decision's \`code\` is for programs. Its \`reason\` gives the rule and the numbers, its \`hint\` what would change the answer, and \`retryable\` whether waiting alone can. Treat a code that you do not know as a refusal: your own [write policy](price-evidence.md) can refuse with any code.

Codes are listed by the stage that most often gives them. Those under \`execute\` start with the decision's status. The last two tables list errors that are not decisions.
`

const tables = Object.entries<Record<string, Explanation>>(CODE_TABLE).map(([place, codes]) => {
  const rows = Object.entries(codes).map(
    ([code, [meaning, mend]]) => `| \`${code}\` | ${meaning} | ${mend} |\n`,
  )
  return `\n## ${place}\n\n| Code | Means | What to do |\n| --- | --- | --- |\n${rows.join('')}`
})
writeFileSync('docs/codes.md', INTRODUCTION + tables.join(''))
