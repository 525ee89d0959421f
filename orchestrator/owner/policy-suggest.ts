import { type Address, getAddress, zeroAddress } from 'viem'
import { lowerAddress, quote } from '../base/index.ts'
import { readHead, timeAt, viewAt } from '../chain/index.ts'
import { checkPolicy, type Gate, rehearse } from '../gate/index.ts'
import { findAction, trailEvents } from '../ledger/index.ts'
import { InputError, nameOf, PAYLOADS, type Proposal, parseFunction, Refusal } from '../model/index.ts'
import {
  type DraftTexts,
  diffPolicies,
  diffTexts,
  END,
  findLookAlikes,
  INVARIANTS_FILE,
  POLICY_FILE,
  type Policy,
  type PolicyChange,
  type Rule,
} from '../policy/index.ts'
import { createDraftEditor, type DraftEditor } from './draft-editor.ts'
import { raiseLimit } from './suggest-limits.ts'
import { allowCalls, allowSignature, type Signed } from './suggest-rules.ts'

/** The narrowest edit of the draft that would allow a refused action. */
export type Suggestion = {
  id: string
  summary: string
  /** A unified diff of the two files; empty if the draft needs no edit, or none would do. */
  diff: string[]
  changes: PolicyChange[]
  /** What to check before taking it. */
  warnings: string[]
  /** Why the action would still be refused, if it would. */
  remaining?: { code: string; reason: string; hint?: string }
}

/** Each round mends one refusal, and a bundle of 16 calls can meet several for each. */
const MAX_ROUNDS = 100
const BY_RULE = [
  'TARGET_NOT_ALLOWED',
  'FUNCTION_NOT_ALLOWED',
  'ARGUMENT_NOT_ALLOWED',
  'VALUE_TOO_HIGH',
  'ASSET_NOT_ALLOWED',
  'CALLDATA_NOT_CANONICAL',
]
/** A call that reverts today, as one does before its approval, still shows which rule it needs. */
const NOT_POLICY = [
  'WOULD_REVERT',
  'INSUFFICIENT_BALANCE',
  'SIGNATURE_SPENT',
  'APPROVAL_PENDING',
  'DEBT_PENDING',
]

/** What was asked, and by which agent. */
type Asked = Proposal & { agent?: string }

async function findRefused(gate: Gate, id: string): Promise<{ proposal: Asked; summary: string }> {
  const { status, agent, summary = '' } = (await gate.ledger.read((db) => findAction(db, id)))?.decision ?? {}
  if (!status) throw new InputError('id', `there is no decision ${quote(id)}`, 'Copy it from the refusal.')
  if (status !== 'blocked') throw new InputError('id', `decision ${id} is ${status}, not refused`)
  const decision = PAYLOADS.decision.pick({ id: true, proposal: true })
  for await (const { payload } of trailEvents(gate.ledger, { decision }))
    if (payload.id === id && payload.proposal) return { proposal: { ...payload.proposal, agent }, summary }
  throw new InputError(
    'id',
    `the trail does not hold what decision ${id} asked for`,
    'Only a request of up to 8 KB is kept.',
  )
}

/** Gives an agent the draft's rules that allow its action, if its own do not. */
function grantRules(gate: Gate, editor: DraftEditor, { agent, ...proposal }: Asked): boolean {
  const policy = editor.policy()
  const own = agent === undefined ? undefined : policy.agents.get(agent)
  if (!agent || !own) return false
  const allowing = (asker?: string): Rule[] => {
    try {
      const request = { propose: () => proposal, hash: proposal.intent.hash, agent: asker }
      return checkPolicy(gate, policy, proposal, request).rules
    } catch (error) {
      if (error instanceof Refusal) return []
      throw error
    }
  }
  const lacking = allowing(agent).length > 0 ? undefined : allowing().find((rule) => !own.has(rule))
  if (lacking) editor.set('policy', ['agents', agent, 'rules', END], lacking.name)
  return lacking !== undefined
}

/** Edits the draft until the action passes, and gives the refusal that no edit mends, if there is one. */
async function mend(
  gate: Gate,
  editor: DraftEditor,
  proposal: Asked,
  { functions, now, warnings }: { functions: Signed[]; now: bigint; warnings: string[] },
): Promise<Refusal | undefined> {
  let [declaresTrace, hasSignRule] = [false, false]
  for (let round = 1; ; round++) {
    const refusal = await rehearse(gate, editor.policy(), proposal, declaresTrace).then(
      () => undefined,
      (error) => (error instanceof Refusal ? error : Promise.reject(error)),
    )
    if (!refusal || round === MAX_ROUNDS) return refusal
    const before = JSON.stringify(editor.texts())
    if (refusal.code === 'EFFECT_MISMATCH' && !proposal.declared && !declaresTrace) {
      declaresTrace = true
      warnings.push(`the action must also declare its effect as "expect": ${refusal.message}`)
      continue
    }
    if (!refusal.wanted && grantRules(gate, editor, proposal)) continue
    if (refusal.wanted) await raiseLimit(editor, refusal.wanted, proposal.agent)
    else if (BY_RULE.includes(refusal.code)) allowCalls(editor, proposal.intent.calls, functions)
    else if (refusal.code === 'SIGNATURE_NOT_ALLOWED' && !hasSignRule)
      hasSignRule = await allowSignature(editor, proposal.intent, now)
    if (JSON.stringify(editor.texts()) === before) return refusal
  }
}

function strangersIn(before: Policy, after: Policy, added: string): string[] {
  const written = (added.match(/(?<=0x(0{24})?)[0-9a-f]{40}(?![0-9a-f])/gi) ?? []).map((digits) =>
    lowerAddress(`0x${digits}`),
  )
  const isNew = (address: Address): boolean => !before.names.mentioned.has(address) && address !== zeroAddress
  const twins = findLookAlikes([...before.names.mentioned, ...written])
  return [...new Set(written)]
    .filter((address) => isNew(address) && after.names.mentioned.has(address))
    .map((address) => {
      const twin = twins.find((one) => one.address === address)?.twin
      const poisoned = twin ? `, and looks like ${nameOf(before.names, twin)}` : ''
      return `${getAddress(address)} is not in the policy${poisoned}. It comes from the refused action, so check whose it is`
    })
}

/** Works out all that a refused action needs of the draft, by trying it on today's chain. It changes nothing. */
export async function suggestEdit(
  gate: Gate,
  texts: DraftTexts,
  id: string,
  signatures: string[] = [],
): Promise<Suggestion> {
  const functions = signatures.map((signature) => ({ ...parseFunction(signature, '--function'), signature }))
  const { proposal, summary } = await findRefused(gate, id)
  const head = await readHead(gate.rpc)
  const editor = createDraftEditor(texts, gate.wallet, viewAt(gate.rpc, head))
  const [before, warnings] = [editor.policy(), [] as string[]]
  const refusal = await mend(gate, editor, proposal, {
    functions,
    now: BigInt(timeAt(head.timestamp)),
    warnings,
  })
  const lacksSignature = refusal && ['TARGET_NOT_ALLOWED', 'FUNCTION_NOT_ALLOWED'].includes(refusal.code)
  const hint = lacksSignature
    ? 'Calldata does not name its function: give the signature with --function.'
    : refusal?.hint
  const remaining = refusal && { code: refusal.code, reason: refusal.message, hint }
  if (refusal && !NOT_POLICY.includes(refusal.code))
    return { id, summary, diff: [], changes: [], warnings: [], remaining }
  const edited = editor.texts()
  const diff = [
    ...diffTexts(POLICY_FILE, texts.policy, edited.policy),
    ...diffTexts(INVARIANTS_FILE, texts.invariants, edited.invariants),
  ]
  const changes = diff.length > 0 ? diffPolicies(before, editor.policy()) : []
  warnings.push(
    ...strangersIn(before, editor.policy(), diff.filter((line) => line.startsWith('+')).join('\n')),
  )
  const unlimited = ({ policy, invariants }: DraftTexts): number =>
    `${policy}${invariants}`.split('"unlimited"').length
  if (unlimited(edited) > unlimited(texts))
    warnings.push('it needs a limit of "unlimited": have the action ask for an amount instead')
  return { id, summary, diff, changes, warnings, remaining }
}
