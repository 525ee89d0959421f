import { formatUnits, getAddress, isAddress } from 'viem'
import { NATIVE } from '../../orchestrator/model/intent/assets.ts'
import type { ShowAmount } from './summary.ts'
import { type Fields, fields, parseLoosely, shorten, text, units } from './values.ts'

/** The names and decimals of the policy in force, as the trail tells it. Nothing here comes from a token. */
export type Vocabulary = {
  show: ShowAmount
  /** The name of a token or a party, or else its address. */
  nameOf(address: unknown): string
  /** A party's name with the ends of its address, or else the whole address. */
  party(address: unknown): string
  /** The names of the tokens and parties whose address fits a pattern. */
  namesAt(pattern: RegExp): string[]
  /** Whether a word is the unit of amounts, in any case. */
  isUnit(word: string): boolean
  take(type: string, payload: Fields): void
}

/** Starts with ETH alone. */
export function createVocabulary(): Vocabulary {
  const texts = new Map<string, string>()
  // A token that a later policy drops stays, since its past outflow is still shown.
  const tokens = new Map<string, { name: string; decimals: number }>([
    [NATIVE, { name: 'ETH', decimals: 18 }],
  ])
  const parties = new Map<string, string>()
  let inForce: string | undefined

  const keyOf = (address: unknown): string => text(address).toLowerCase()

  function learn(policyText = ''): void {
    const policy = fields(fields(parseLoosely(policyText)).policy)
    parties.clear()
    for (const [name, address] of Object.entries(fields(policy.addresses))) parties.set(keyOf(address), name)
    for (const [name, token] of Object.entries(fields(policy.tokens))) {
      const { address, decimals = 0 } = fields(token)
      if (/^\d\d?$/.test(text(decimals))) tokens.set(keyOf(address), { name, decimals: Number(decimals) })
    }
  }

  return {
    nameOf: (address) => tokens.get(keyOf(address))?.name ?? parties.get(keyOf(address)) ?? text(address),
    party(address) {
      const name = parties.get(keyOf(address))
      const spelled = isAddress(keyOf(address)) ? getAddress(keyOf(address)) : text(address)
      return name ? `${name} (${shorten(spelled)})` : spelled
    },
    namesAt: (pattern) =>
      [...parties, ...[...tokens].map(([address, { name }]) => [address, name] as const)].flatMap(
        ([address, name]) => (pattern.test(address) ? name : []),
      ),
    isUnit: (word) => [{ name: 'USD' }, ...tokens.values()].some(({ name }) => keyOf(name) === keyOf(word)),
    show(token, amount) {
      const known = tokens.get(keyOf(token))
      if (!known) return `${units(amount)} base units of ${text(token)}`
      return `${formatUnits(units(amount), known.decimals)} ${known.name}`
    },
    take(type, payload) {
      const digest = text(payload.digest)
      if (type === 'policy') texts.set(digest, text(payload.text))
      else if (type === 'registry' && digest !== inForce) inForce = digest
      else return
      // A text may be stored long before it is anchored, or only afterwards.
      if (digest === inForce) learn(texts.get(digest))
    },
  }
}
