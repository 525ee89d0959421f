import { z } from 'zod'
import { type Decision, decisionSchema } from '../model/index.ts'
import { markdownText as text } from './markdown-text.ts'

/** The most lines given to a payload. The JSON Lines export has all of it. */
const MAX_FIELDS = 40
const MAX_INLINE_DEPTH = 4

const entrySchema = z.object({
  seq: z.int(),
  timestamp: z.string(),
  type: z.string(),
  payload: z.unknown(),
  hash: z.string(),
})

/** The top of the run log. */
export const RUN_LOG_HEADING: string =
  '# Interlock run log\n\nThe audit trail, oldest entry first, with long values shortened. ' +
  'Only the JSON Lines export can be verified.\n'

/** One line of the trail as a section of the run log. */
export function runLogSection(line: string): string {
  const entry = readLoosely(line)
  if (!entry) return `\n## Unreadable entry\n\n- **Line:** ${text(line)}\n`
  const { seq, timestamp, type, payload, hash } = entry
  const decision = type === 'decision' ? decisionSchema.safeParse(payload).data : undefined
  const title = decision ? `Decision ${decision.status}: ${decision.summary}` : type
  const facts: Fact[] = [
    ['Time', timestamp],
    ...(decision ? decisionFacts(decision) : payloadFacts(payload)),
    ['Entry hash', hash],
  ]
  const items = facts.flatMap(([name, value]) => (value ? `- **${name}:** ${text(value)}\n` : []))
  return `\n## ${seq}. ${text(title)}\n\n${items.join('')}`
}

/** A label, which is Markdown, and a value, which is not. */
type Fact = [string, string | undefined]

function readLoosely(line: string): z.output<typeof entrySchema> | undefined {
  try {
    return entrySchema.parse(JSON.parse(line))
  } catch {
    return undefined
  }
}

function decisionFacts(decision: Decision): Fact[] {
  const { stage, code, declared = [], effect, transactions, warnings } = decision
  return [
    ['Decision', decision.id],
    [
      'Stages',
      decision.stages.map(({ stage, verdict }) => `${stage} ${verdict.replace('-', ' ')}`).join(', '),
    ],
    ['Stopped at', stage && (code ? `${stage} (${code})` : stage)],
    ['Reason', decision.reason],
    ['What would change it', decision.hint],
    ['Rules', decision.rules.join(', ')],
    ['Checked at block', decision.block],
    ...declared.map((bound): Fact => ['Declared', describeEffect(bound)]),
    ...effect.map((observed): Fact => ['Effect', describeEffect(observed)]),
    ...transactions.map(
      ({ hash, status, block }): Fact => [
        'Transaction',
        `${hash} ${status}${block ? ` in block ${block}` : ''}`,
      ],
    ),
    ...warnings.map((warning): Fact => ['Warning', warning]),
    ['Intent hash', decision.intentHash],
  ]
}

function describeEffect({ kind, ...fields }: Decision['effect'][number]): string {
  return `${kind} ${inline(fields, 0)}`
}

function payloadFacts(payload: unknown): Fact[] {
  if (typeof payload !== 'object' || payload === null) return [['Payload', String(payload)]]
  const fields = Object.entries(payload)
  const facts = fields.slice(0, MAX_FIELDS).map(([key, value]): Fact => [text(key.trim()), inline(value, 1)])
  return fields.length > MAX_FIELDS ? [...facts, ['Not shown', `${fields.length - MAX_FIELDS} more`]] : facts
}

function inline(value: unknown, depth: number): string {
  if (typeof value !== 'object' || value === null) return String(value)
  if (depth > MAX_INLINE_DEPTH) return '…'
  const parts = Array.isArray(value)
    ? value.map((item) => inline(item, depth + 1))
    : Object.entries(value).map(([key, item]) => `${key}: ${inline(item, depth + 1)}`)
  return depth === 1 ? parts.join(', ') : `(${parts.join(', ')})`
}
