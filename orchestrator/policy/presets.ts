import { quote } from '../base/index.ts'
import { InputError, type Names, nameOf, parseInput, resolveAddress } from '../model/index.ts'
import { PRESETS, type Preset, type PresetTerms } from '../protocols/index.ts'
import { listedToken } from './listed-token.ts'
import { type RuleInput, ruleSchema, type UseInput } from './schema.ts'

/** An entry of `use`, with the rules that it stands for. `words` say what they allow. */
export type Expansion = {
  name: string
  preset: Preset
  terms: PresetTerms
  words: string
  rules: RuleInput[]
}

/** A preset by its name and version. Without a version, its newest, if `mayBeNewest`. */
export function findPreset(name: string, where: string, mayBeNewest = false): Preset {
  const newest = PRESETS.findLast((preset) => familyOf(preset) === name.split('@')[0])
  const found =
    PRESETS.find((preset) => preset.name === name) ?? (mayBeNewest && !name.includes('@') && newest)
  if (found) return found
  const hint = newest ? `Write "${newest.name}".` : `There are: ${PRESETS.map((one) => one.name).join(', ')}.`
  throw new InputError(where, `${quote(name)} is not a preset with its version`, hint)
}

/** A preset's name without its version. */
export function familyOf({ name }: Preset): string {
  return name.slice(0, name.indexOf('@'))
}

/** What an entry allows unless it says otherwise. */
export function defaultActions({ actions }: Preset): string[] {
  return Object.keys(actions).filter((action) => action !== 'borrow')
}

/** Expands one entry of `use` into ordinary rules. */
export function expandUse(names: Names, input: UseInput, where: string): Expansion {
  const preset = findPreset(input.preset, `${where}.preset`)
  const { name = familyOf(preset), at, markets = [], allow = defaultActions(preset), approval } = input
  const other = preset.takes === 'assets' ? 'markets' : 'assets'
  if (!input[preset.takes])
    throw new InputError(`${where}.${preset.takes}`, 'is missing', '`interlock policy add` writes it.')
  if (input[other])
    throw new InputError(`${where}.${other}`, `does not apply to ${preset.name}`, 'Remove it.')
  const unknown = allow.find((action) => !Object.hasOwn(preset.actions, action))
  if (unknown !== undefined)
    throw new InputError(
      `${where}.allow`,
      `${preset.name} has no ${quote(unknown)}`,
      `It has: ${Object.keys(preset.actions).join(', ')}.`,
    )
  const assets = (input.assets ?? []).map(
    (text, index) => listedToken(names, text, `${where}.assets[${index}]`).name,
  )
  const terms = { at, address: resolveAddress(names, at, `${where}.at`), assets, markets, allow }
  const rules = preset.rules(terms).map((written): RuleInput => {
    const rule = parseInput(ruleSchema, written, where)
    return { ...rule, name: `${name}.${rule.name}`, ...(approval && !rule.revokes && { approval }) }
  })
  return { name, preset, terms, words: inWords(names, preset, terms, rules), rules }
}

function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`
}

/** The things that an entry lists, each in a few words. */
export function subjectsOf({ assets, markets }: PresetTerms): string[] {
  const share = (lltv: string): number => Number(BigInt(lltv) / 10n ** 14n) / 100
  return [
    ...assets,
    ...markets.map(
      ({ loan, collateral, lltv, oracle, irm }) =>
        `the market of ${loan} against ${collateral} (up to ${share(lltv)}%, oracle ${oracle}, rate model ${irm})`,
    ),
  ]
}

function inWords(names: Names, { actions, promise }: Preset, terms: PresetTerms, rules: RuleInput[]): string {
  const verbs = Object.entries(actions).flatMap(([action, verb]) =>
    terms.allow.includes(action) ? verb : [],
  )
  const noLoans = actions.borrow && !terms.allow.includes('borrow') ? '; it may not borrow' : ''
  const what = `${listed(verbs)} ${listed(subjectsOf(terms))}`
  const approves = rules.some(({ name }) => name.endsWith('.approve'))
  const allowances = approves ? ', and give the allowances that this takes' : ''
  return `may ${what} at ${nameOf(names, terms.address)}${allowances}: ${promise}${noLoans}`
}
