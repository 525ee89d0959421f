import { zeroAddress } from 'viem'
import { z } from 'zod'
import { type Decision, PAYLOADS } from '../model/index.ts'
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

const loggedDecision = PAYLOADS.decision.omit({ proposal: true, charges: true })

/** The top of the run log. */
export const RUN_LOG_HEADING: string =
  '# Interlock run log\n\nThe audit trail, oldest entry first, with long values shortened. ' +
  'Only the JSON Lines export can be verified.\n'

/** One line of the trail as a section of the run log. */
export function runLogSection(line: string): string {
  const entry = readLoosely(line)
  if (!entry) return `\n## Unreadable entry\n\n- **Line:** ${text(line)}\n`
  const { seq, timestamp, type, payload, hash } = entry
  const decision = type === 'decision' ? loggedDecision.safeParse(payload).data : undefined
  const title = decision ? `Decision ${decision.status}: ${decision.summary}` : type
  const facts: Fact[] = [
    ['Time', timestamp],
    ['What happened', explainEntry(type, payload)],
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

/** A sentence for the entries whose fields alone would mislead. */
function explainEntry(type: string, payload: unknown): string | undefined {
  if (type === 'omitted')
    return 'Too many refusals and dry runs came to store them all, so these were only counted.'
  if (type === 'admin' && PAYLOADS.admin.safeParse(payload).data?.event === 'recovered')
    return 'The store had no record of these transactions of the wallet. What they spent was charged to the budgets.'
  const draw = type === 'draw' ? PAYLOADS.draw.safeParse(payload).data : undefined
  if (!draw) return undefined
  if (draw.undone?.length) return 'A reorg undid an earlier draw, so its amount was given back to the budget.'
  return draw.charges.some(({ to }) => to === zeroAddress)
    ? 'This left the wallet by no action in the store. The zero address stands for a recipient that is not known.'
    : 'A spender drew this from the wallet.'
}

function decisionFacts(decision: z.output<typeof loggedDecision>): Fact[] {
  const { cut, stage, code, declared = [], effect, transactions, warnings } = decision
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
    ['Shortened', cut && `the whole record had ${cut.bytes} bytes and the hash ${cut.hash}`],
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
