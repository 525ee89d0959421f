import { type Address, type Hex, keccak256, pad, toHex } from 'viem'
import type { Registries } from './registries.ts'

// What users have deployed outlives the compiler that built it, so its code is known by these hashes.
// Add each release's, and remove none.
const RELEASED: Record<keyof Registries | 'guard', readonly Hex[]> = {
  freezeSwitch: ['0x8a68f53b2e3b44ee2a078cbac5c5706526178bb159a093372ae078c010675932'],
  policyRegistry: ['0x12b1ce609064a4c939a000d96ff73ce9f9fc88e15966966287e49352c879b1b5'],
  auditAnchor: ['0x037d7c90265b9192076e9084b52e5b94e1c40adda5750e4f655476ae5137c692'],
  guard: ['0x0614edb19ab205ccbd086d6fe3b2b8cfa8fc5810fffdccfdba95f67208154b77'],
}

/** The two registries whose addresses a guard holds in its code. */
export type GuardRegistries = Pick<Registries, 'freezeSwitch' | 'policyRegistry'>

/** Whether code is that of a released registry. */
export function isReleasedRegistry(name: keyof Registries, code: Hex): boolean {
  return RELEASED[name].includes(keccak256(code))
}

/** Whether code is a released guard for these registries. It is hashed as text, with each registry's name in place of its address. */
export function isReleasedGuard(code: Hex, { freezeSwitch, policyRegistry }: GuardRegistries): boolean {
  const word = (address: Address): string => pad(address).slice(2)
  const named = code
    .replaceAll(word(freezeSwitch), '<freezeSwitch>')
    .replaceAll(word(policyRegistry), '<policyRegistry>')
  return RELEASED.guard.includes(keccak256(toHex(named)))
}
