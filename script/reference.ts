// Fills the parts of docs/reference that stand between `<!-- generated: NAME -->` and `<!-- end -->`.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { COMMANDS } from '../orchestrator/cli/table.ts'
import { CODE_TABLE, type Explanation } from '../orchestrator/model/codes.ts'
import { TOOLS } from '../orchestrator/servers/mcp/server.ts'
import { configSchema } from '../orchestrator/workspace/config.ts'

type Schema = z.core.JSONSchema.JSONSchema

const code = (text: string): string => `\`${text}\``
const schemaOf = (schema: z.ZodType): Schema =>
  z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
const partsOf = ({ properties = {} }: Schema): [string, Schema][] =>
  Object.entries(properties as Record<string, Schema>)

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('')
}

function codes(): string {
  return Object.entries<Record<string, Explanation>>(CODE_TABLE)
    .map(([place, explained]) => {
      const rows = Object.entries(explained).map(([name, explanation]) => [code(name), ...explanation])
      return `## ${place}\n\n${table(['Code', 'Means', 'What to do'], rows)}`
    })
    .join('\n')
}

function commands(): string {
  return Object.entries(COMMANDS)
    .map(([heading, specs]) => {
      const rows = specs.map(({ usage, summary, options = {} }) => {
        const flags = Object.entries(options).map(([flag, help]) => `${code(flag)} ${help}`)
        return [code(usage), [summary, ...flags].join('<br>')]
      })
      return `## ${heading.replace(':', '')}\n\n${table(['Command', 'Does'], rows)}`
    })
    .join('\n')
}

function settingsIn(schema: Schema, prefix = ''): string[][] {
  return partsOf(schema).flatMap(([key, part]) => {
    if (!part.description) return settingsIn(part, `${prefix}${key}.`)
    const fallback = part.default === undefined ? '' : ` Default: ${code(JSON.stringify(part.default))}.`
    return [[code(prefix + key), part.description + fallback]]
  })
}

function tools(): string {
  const rows = [...TOOLS].map(([name, tool]) => {
    const schema = schemaOf(tool.schema)
    const names = partsOf(schema).flatMap(([key]) =>
      key === 'network' ? [] : code(schema.required?.includes(key) ? key : `${key}?`),
    )
    return [code(name), names.join(', ')]
  })
  return table(['Tool', 'Arguments'], rows)
}

const PARTS: Record<string, () => string> = {
  codes,
  commands,
  tools,
  settings: () => table(['Key', 'Meaning'], settingsIn(schemaOf(configSchema))),
}

for (const page of readdirSync('docs/reference').map((name) => `docs/reference/${name}`)) {
  const filled = readFileSync(page, 'utf8').replace(
    /(?<=<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)/gs,
    (_, name: string) => {
      const write = PARTS[name]
      if (!write) throw new Error(`${page}: nothing generates "${name}"`)
      return `\n${write()}\n`
    },
  )
  writeFileSync(page, filled)
}
