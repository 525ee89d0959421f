import { type Address, getAddress, type Hex, hexToString } from 'viem'
import { readAll, type StateView, wordOf, wordQuery } from '../chain/index.ts'
import { InputError, NATIVE, parseJsonText, RESERVED_UNITS } from '../model/index.ts'
import {
  compileTexts,
  type DraftTexts,
  POLICY_FILE,
  type Policy,
  type PolicyFile,
  setIn,
} from '../policy/index.ts'
import { type Surveyor, TOKEN_GETTERS } from '../protocols/index.ts'

/** The longest answer that is read: a reserve of Aave's. */
const MAX_BYTES = 512

/** A draft's two texts as they are edited. Each edit must leave them valid. */
export type DraftEditor = Surveyor & {
  texts(): DraftTexts
  policy(): Policy
  /** `policy.json` as it is written. */
  written(): Partial<Pick<PolicyFile, 'tokens'>> & Partial<Record<'rules' | 'use', Record<string, unknown>[]>>
  set(file: keyof DraftTexts, path: readonly (string | number)[], value: unknown): void
  /** An address as a rule would write it. */
  spell(address: Address): string
}

/** A name like `wanted` that is not taken. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted
  for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`
  return name
}

/** Starts editing a draft. Nothing is written to disk. */
export function createDraftEditor(original: DraftTexts, wallet: Address, view: StateView): DraftEditor {
  const texts = { ...original }
  let compiled: Policy | undefined
  const policy = (): Policy => {
    compiled ??= compileTexts(texts, wallet)
    return compiled
  }
  const set: DraftEditor['set'] = (file, path, value) => {
    texts[file] = setIn(texts[file], path, value)
    compiled = undefined
  }
  const written = (): ReturnType<DraftEditor['written']> => parseJsonText(texts.policy, POLICY_FILE) as never
  const unused = (name: string): string =>
    freeName(
      name,
      (one) => policy().names.addresses.has(one) || [...RESERVED_UNITS, 'any', 'unlimited'].includes(one),
    )
  const fail = (option: string, problem: string): never => {
    throw new InputError(option, problem, 'Check the address, and that it is for this chain.')
  }

  async function addToken(
    address: Address,
    fields: Record<string, unknown> = {},
    wanted?: string,
  ): Promise<string> {
    const { names } = policy()
    const known = names.tokens.get(address)?.name
    if (known) {
      const entry: Record<string, unknown> = written().tokens?.[known] ?? {}
      for (const [key, value] of Object.entries(fields))
        if (!(key in entry)) set('policy', ['tokens', known, key], value)
      return known
    }
    const label = names.labels.get(address)
    if (label)
      throw new InputError(
        `${POLICY_FILE}: addresses.${label}`,
        'is a token',
        'Move it to "tokens", or remove it.',
      )
    const getters = [TOKEN_GETTERS.decimals, TOKEN_GETTERS.symbol]
    const [places, symbol] = await readAll(
      view,
      getters.map((getter) => wordQuery(address, getter)),
    )
    const decimals = wordOf(places)
    if (decimals === undefined || decimals > 36n)
      return fail(getAddress(address), 'does not answer decimals() as a token does')
    // A token chooses its own symbol, so only plain letters and digits of it are kept.
    const text = hexToString(`0x${symbol?.ok ? symbol.data.slice(2).slice(-64) : ''}` as Hex).replace(
      /[^A-Za-z0-9]/g,
      '',
    )
    const name = unused(wanted ?? (/^[A-Za-z]/.test(text) ? text : 'token'))
    set('policy', ['tokens', name], { address: getAddress(address), decimals: Number(decimals), ...fields })
    return name
  }

  return {
    texts: () => ({ ...texts }),
    policy,
    written,
    set,
    fail,
    addToken,
    spell: (address) =>
      address === NATIVE ? 'ETH' : (policy().names.labels.get(address) ?? getAddress(address)),
    addAddress(address, wanted) {
      const known = policy().names.labels.get(address)
      const name = known ?? unused(wanted)
      if (!known) set('policy', ['addresses', name], getAddress(address))
      return name
    },
    async read(getter) {
      const [answer] = await readAll(view, [{ ...wordQuery(...getter), isTotal: true }], MAX_BYTES)
      return answer?.ok
        ? (answer.data.slice(2).match(/.{64}/g) ?? []).map((word) => BigInt(`0x${word}`))
        : undefined
    },
  }
}
