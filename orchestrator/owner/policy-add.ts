import type { Hex } from 'viem'
import { quote } from '../base/index.ts'
import { readHead, viewAt } from '../chain/index.ts'
import type { Gate } from '../gate/index.ts'
import {
  describeAmount,
  InputError,
  NATIVE,
  resolveAddress,
  resolveToken,
  UNLIMITED,
} from '../model/index.ts'
import {
  type DraftTexts,
  defaultActions,
  END,
  familyOf,
  findPreset,
  type Policy,
  type PolicyWarning,
  reachOf,
} from '../policy/index.ts'
import { createDraftEditor, type DraftEditor, freeName } from './draft-editor.ts'
import { policyWarnings } from './policy-warnings.ts'

/** What to add. Addresses may be names of the draft. */
export type AddOptions = {
  preset: string
  at: string
  assets?: string[]
  allow?: string[]
  markets?: string[]
}

/** The draft with a preset added. `missing` are the limits and prices that it still lacks. */
export type Addition = {
  texts: DraftTexts
  name: string
  allows: string
  missing: PolicyWarning[]
  notes: string[]
}

/** The limits that a draft lacks, in the order to add them. Prices and a loss budget stand in for outflow caps. */
function missingIn(policy: Policy): PolicyWarning[] {
  const warnings = policyWarnings(policy)
  const withCodes = (...codes: string[]): PolicyWarning[] =>
    codes.flatMap((code) => warnings.filter((warning) => warning.code === code))
  const basics = withCodes('NO_PRICE', 'NO_LOSS_LIMIT')
  return [
    ...basics,
    ...withCodes('NO_DEBT_CAP', 'NO_ALLOWANCE_CAP'),
    ...(basics.length > 0 ? [] : withCodes('NO_OUTFLOW_CAP')),
  ]
}

/** Adds a preset to a draft's text, with the tokens and addresses that it reads from the chain. */
export async function addPreset(gate: Gate, original: DraftTexts, options: AddOptions): Promise<Addition> {
  const preset = findPreset(options.preset, 'preset', true)
  const { assets: wanted = [], markets: ids = [] } = options
  const known = Object.keys(preset.actions)
  const unknown = options.allow?.find((action) => !known.includes(action))
  if (unknown !== undefined)
    throw new InputError('--allow', `${preset.name} has no ${quote(unknown)}`, `It has: ${known.join(', ')}.`)
  const malformed = ids.find((id) => !/^0x[0-9a-fA-F]{64}$/.test(id))
  if (malformed !== undefined)
    throw new InputError('--market', `${quote(malformed)} is not an id: write 0x and 64 hex digits`)
  if ((preset.takes === 'markets') !== ids.length > 0)
    throw new InputError(
      '--market',
      ids.length > 0 ? `does not apply to ${preset.name}` : "is missing; give the market's id",
    )
  const editor = createDraftEditor(original, gate.wallet, viewAt(gate.rpc, await readHead(gate.rpc)))
  const at = resolveAddress(editor.policy().names, options.at, '--at')
  const assets = []
  for (const text of wanted) {
    const address = resolveToken(editor.policy().names, text, '--assets')
    assets.push({ address, name: address === NATIVE ? 'ETH' : await editor.addToken(address) })
  }
  const found = await preset.survey({ at, assets, markets: ids as Hex[] }, editor)
  const listed = found.markets ?? found.assets ?? assets.map(({ name }) => name)
  if (listed.length === 0)
    throw new InputError('--assets', 'is missing', "List the draft's tokens by name, and others by address.")
  const lacking = options.allow?.find((action) => found.actions && !found.actions.includes(action))
  if (lacking)
    throw new InputError('--allow', `the contract at --at has no "${lacking}"`, `It has: ${found.actions}.`)
  const allow = options.allow ?? found.actions ?? defaultActions(preset)
  const name = enter(
    editor,
    familyOf(preset),
    { preset: preset.name, at: found.at, allow },
    preset.takes,
    listed,
  )
  const policy = editor.policy()
  return {
    texts: editor.texts(),
    name,
    allows: policy.uses.find((use) => use.name === name)?.words ?? '',
    missing: [...missingIn(policy), ...(gate.account.onChainRules?.lacksIn(policy) ?? [])],
    notes: grossCaps(policy, name),
  }
}

/** A cap that was written with payments in mind would stop the first real deposit. */
function grossCaps({ names, limits, rules }: Policy, use: string): string[] {
  const paid = rules
    .filter((rule) => rule.use === use)
    .flatMap(reachOf)
    .flatMap(({ tokens = [] }) => tokens)
  return limits.outflows
    .filter(({ token, to, rule, max }) => paid.includes(token) && !to && !rule && max < UNLIMITED)
    .map(
      ({ token, max, window }) =>
        `the outflow cap of ${describeAmount(names, token, max)}${window ? ` in ${window.text}` : ''} counts deposits and trades too; to bound only payments, give it a "rule"`,
    )
}

/** Adds to the entry that allows the same at the same contract, or else writes a new one. Gives its name. */
function enter(
  editor: DraftEditor,
  family: string,
  { preset, at, allow }: { preset: string; at: string; allow: string[] },
  key: string,
  listed: readonly unknown[],
): string {
  const { uses, names } = editor.policy()
  const index = uses.findIndex(
    (use) =>
      use.preset.name === preset &&
      use.terms.address === names.addresses.get(at) &&
      String(use.terms.allow.toSorted()) === String(allow.toSorted()),
  )
  const same = uses[index]
  if (same) {
    const had = [...same.terms.assets, ...same.terms.markets].map((item) => JSON.stringify(item))
    for (const item of listed)
      if (!had.includes(JSON.stringify(item))) editor.set('policy', ['use', index, key, END], item)
    return same.name
  }
  const name = freeName(family, (one) => uses.some((use) => use.name === one))
  editor.set('policy', ['use', END], {
    preset,
    name: name === family ? undefined : name,
    at,
    [key]: listed,
    allow,
  })
  return name
}
