import type { Address, Hex } from 'viem'
import { quote } from '../base/index.ts'
import { InputError, type Names, parseFunction, resolveAddress } from '../model/index.ts'
import { compilePriceSettings, type PriceSettings } from './price-settings.ts'
import type { WritePolicyInput } from './write-policy-schema.ts'

/** Long enough for two round trips to a price service, and short enough to leave the snapshot fresh. */
const DEFAULT_TIMEOUT_MS = 5_000

/** One entry of `writePolicy.policies`, resolved. */
export type HookSettings = { name: string; timeoutMs: number } & (
  | ({ kind: 'price-safety' } & PriceSettings)
  | { kind: 'module'; path: string; sha256: string }
  | { kind: 'registered' }
)

/** The functions of one contract that a hook must see. */
export type WriteTarget = {
  chainId: number
  contract: Address
  selectors: ReadonlySet<Hex>
  hook: HookSettings
}

/** `writePolicy`, resolved. */
export type WriteSettings = {
  mode: 'off' | 'warn' | 'enforce'
  targets: WriteTarget[]
  hooks: ReadonlyMap<string, HookSettings>
}

/** Resolves `writePolicy`. It is checked in every mode, so that turning it on brings no surprise. */
export function compileWritePolicy(
  names: Names,
  chainId: number,
  input: WritePolicyInput,
  where: string,
): WriteSettings {
  const hooks = new Map<string, HookSettings>()
  for (const [name, hook] of Object.entries(input.policies ?? {})) {
    const common = { name, timeoutMs: hook.timeoutMs ?? DEFAULT_TIMEOUT_MS }
    hooks.set(
      name,
      hook.kind === 'price-safety'
        ? { ...compilePriceSettings(names, hook, `${where}.policies.${name}`), ...common, kind: hook.kind }
        : { ...hook, ...common },
    )
  }
  const targets = (input.targets ?? []).map((target, index): WriteTarget => {
    const at = `${where}.targets[${index}]`
    if (target.chainId !== chainId)
      throw new InputError(
        `${at}.chainId`,
        `is ${target.chainId}, but the policy is for chain ${chainId}, so nothing would be checked`,
        `Check the contract's address on that chain, then set it to ${chainId}.`,
      )
    const hook = hooks.get(target.policy)
    if (!hook)
      throw new InputError(
        `${at}.policy`,
        `${quote(target.policy)} is not under "policies"`,
        'Add it there, with its "kind": "price-safety", "module" or "registered".',
      )
    const selectors = target.selectors.map((text, item) => parseSelector(text, `${at}.selectors[${item}]`))
    const contract = resolveAddress(names, target.contract, `${at}.contract`)
    return { chainId: target.chainId, contract, selectors: new Set(selectors), hook }
  })
  return { mode: input.mode ?? 'off', targets, hooks }
}

function parseSelector(text: string, where: string): Hex {
  if (!text.startsWith('0x')) return parseFunction(text, where).selector
  if (/^0x[0-9a-fA-F]{8}$/.test(text)) return text.toLowerCase() as Hex
  throw new InputError(
    where,
    `${quote(text)} is not a selector`,
    'Write 0x and 8 hex digits, or a signature.',
  )
}
