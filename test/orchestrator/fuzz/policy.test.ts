import { readFileSync } from 'node:fs'
import { Interface } from 'ethers'
import fc from 'fast-check'
import type { Hex } from 'viem'
import { describe, expect, it } from 'vitest'
import { type Call, parseJsonText, Refusal } from '../../../orchestrator/model/index.ts'
import { compilePolicy, matchCall, type Policy, readPolicyText } from '../../../orchestrator/policy/index.ts'
import { everydayRules } from '../../support/workspace.ts'
import { accepted, damaged, fuzz, hex, TREASURY, USDC, WALLET } from './rig.ts'

describe('JSON text', () => {
  const parse = (text: string): unknown => accepted(() => parseJsonText(text, 'file'))

  it('means what JSON.parse says, unless digits would be lost or a key is reserved', () => {
    fuzz(fc.tuple(fc.jsonValue({ maxDepth: 4, stringUnit: 'binary' }), fc.nat(2)), ([value, indent]) => {
      const text = JSON.stringify(value, null, indent)
      if (parse(text) === undefined)
        expect(() => parseJsonText(text, 'file')).toThrow(/lose digits|__proto__/)
      else expect(parse(text)).toEqual(JSON.parse(text))
    })
  })

  it('is accepted only if it is JSON, comments and trailing commas apart', () => {
    const pieces = fc.constantFrom(...'{}[][],,: \n01-.e"\\\'\u00a0\ufeff', '"a"', '"a":', 'null', '/**/')
    fuzz(
      fc.string({ unit: pieces, maxLength: 7 }),
      (text) => {
        const value = parse(text)
        if (value === undefined) return
        const outside = /("(?:\\.|[^"\\])*")|\/\*\*\/|,(?=(?:\s|\/\*\*\/)*[\]}])/g
        expect(value).toEqual(JSON.parse(text.replace(outside, (_, string) => string ?? ' ')))
      },
      5_000,
    )
  })
})

describe('a policy', () => {
  const everyday = everydayRules(USDC, TREASURY)
  const documents = {
    policy: { version: 1, chainId: 84532, ...everyday.policy },
    invariants: { version: 1, ...everyday.invariants },
  }
  const file = (recipe: string, name: string): unknown =>
    parseJsonText(
      readFileSync(new URL(`../../../policy/recipes/${recipe}/${name}.json`, import.meta.url), 'utf8'),
      name,
    )
  const recipes = ['vendors', 'x402', 'trading'].map((recipe) => ({
    policy: file(recipe, 'policy'),
    invariants: file(recipe, 'invariants'),
  }))
  const token = new Interface(['function transfer(address,uint256)'])
  const transfer = (to: string, amount: bigint): Hex =>
    token.encodeFunctionData('transfer', [to, amount]) as Hex

  function allows(policy: Policy, call: Call): boolean {
    try {
      return matchCall(policy, call).rules.length > 0
    } catch (error) {
      if (error instanceof Refusal) return false
      throw error
    }
  }

  it('that is damaged gives a named error, or a policy that its stored text gives again', () => {
    for (const sound of recipes) expect(compilePolicy(sound, WALLET).rules).not.toEqual([])
    fuzz(
      fc.oneof(...[documents, ...recipes].map(damaged)),
      (bent) => {
        const policy = accepted(() => compilePolicy(bent, WALLET))
        if (policy)
          expect(readPolicyText(policy.text, WALLET)).toMatchObject({
            digest: policy.digest,
            limits: policy.limits,
          })
      },
      1_000,
    )
  })

  it('is opened to a stranger by no damage but the word "any"', () => {
    const stranger = `0x${'5e'.repeat(20)}` as const
    fuzz(damaged(documents), (bent) => {
      const policy = accepted(() => compilePolicy(bent, WALLET))
      if (!policy || policy.text.includes('"any"')) return
      expect(allows(policy, { to: stranger, value: 1n, data: '0x' })).toBe(false)
      expect(allows(policy, { to: USDC, value: 0n, data: transfer(stranger, 1n) })).toBe(false)
    })
  })

  it('allows bent calldata only if ethers writes the same bytes for a transfer within the rule', () => {
    const policy = compilePolicy(documents, WALLET)
    const sound = transfer(TREASURY, 50_000_000n)
    fuzz(
      fc.tuple(fc.nat(68), fc.nat(2), fc.oneof(hex(0), hex(1), hex(2))),
      ([at, cut, put]) => {
        const data = (sound.slice(0, 2 + 2 * at) + put.slice(2) + sound.slice(2 + 2 * (at + cut))) as Hex
        const amount = BigInt(`0x0${data.slice(74, 138)}`)
        const isWithin = amount <= 100_000_000n && data === transfer(TREASURY, amount)
        expect(allows(policy, { to: USDC, value: 0n, data })).toBe(isWithin)
      },
      1_000,
    )
  })
})
