import { formatUnits, Interface, parseUnits, TypedDataEncoder } from 'ethers'
import fc from 'fast-check'
import { hashTypedData, maxUint256, type TypedDataDefinition } from 'viem'
import { describe, expect, it } from 'vitest'
import { toJson } from '../../../orchestrator/base/index.ts'
import {
  formatAmount,
  hashOf,
  type Intent,
  parseAction,
  parseAmount,
  propose,
  type TypedData,
} from '../../../orchestrator/model/index.ts'
import { payment, permit, permit2Allowance, permit2Transfer } from '../../support/signatures.ts'
import { accepted, damaged, fuzz, hex, junk, namesWith, TREASURY, USDC, uint, WALLET } from './rig.ts'

const names = namesWith()
const read = (action: unknown): Intent =>
  propose(names, 84532, parseAction(action, 'action'), 'action').intent

describe('an amount', () => {
  it('is what ethers makes of it, and is refused where ethers would have to round', () => {
    const written = fc.stringMatching(/^\d{1,30}(\.\d{1,20}0{0,3})?$/)
    fuzz(fc.tuple(written, fc.integer({ min: 0, max: 24 })), ([text, decimals]) => {
      const amount = accepted(() => parseAmount(namesWith(decimals), `${text} USDC`, 'amount'))
      if (amount === undefined) expect(() => parseUnits(text, decimals)).toThrow('too many decimals')
      else expect(amount).toBe(parseUnits(text, decimals))
    })
  })

  it('survives being written by either library, at any size', () => {
    fuzz(fc.tuple(uint(256), fc.integer({ min: 0, max: 77 })), ([amount, decimals]) => {
      const own = namesWith(decimals)
      for (const text of [formatAmount(own, USDC, amount), `${formatUnits(amount, decimals)} USDC`])
        expect(parseAmount(own, text, 'amount')).toBe(amount)
    })
  })

  it('is refused in every spelling but the documented ones', () => {
    const pieces = fc.constantFrom(
      ...'0017..  -+e,_x١１\u200b',
      '0x',
      ' USDC',
      ' ETH',
      ' usdc',
      '9'.repeat(78),
    )
    const documented = /^(\d+|0x[\da-f]+|\d+(\.\d+)? +USDC)$/
    const check = (text: string): void => {
      const amount = accepted(() => parseAmount(names, text, 'amount', USDC))
      if (amount === undefined) return
      expect(text.trim()).toMatch(documented)
      expect(amount >= 0n && amount <= maxUint256).toBe(true)
    }
    fuzz(fc.string({ unit: pieces, maxLength: 5 }), check, 3_000)
  })
})

describe('an action', () => {
  const TYPES: Record<string, fc.Arbitrary<unknown>> = {
    address: hex(20),
    bool: fc.boolean(),
    uint8: fc.bigInt(-2n, 300n).map(String),
    uint256: uint(256).map(String),
    int8: fc.integer({ min: -130, max: 130 }),
    int256: fc.bigInt(-(2n ** 255n) - 1n, 2n ** 255n).map(String),
    bytes4: fc.oneof(hex(4), hex(4), hex(3)),
    bytes: hex(),
    string: fc.string({ unit: 'grapheme' }),
    'uint16[2]': fc.array(uint(16).map(String), { minLength: 2, maxLength: 3 }),
    '(address,bytes)[]': fc.array(fc.tuple(hex(20), hex()), { maxLength: 2 }),
  }
  const argument = fc.oneof(
    ...Object.entries(TYPES).map(([type, values]) => values.map((value) => ({ type, value }))),
  )

  it('has the calldata that ethers encodes, and is refused where ethers refuses', () => {
    fuzz(
      fc.array(argument, { maxLength: 4 }),
      (given) => {
        const [signature, args] = [`f(${given.map(({ type }) => type)})`, given.map(({ value }) => value)]
        const encode = () => new Interface([`function ${signature}`]).encodeFunctionData('f', args)
        const intent = accepted(() => read({ to: 'USDC', function: signature, args }))
        if (intent) expect(intent.calls).toEqual([{ to: USDC, value: 0n, data: encode() }])
        else expect(encode).toThrow()
      },
      300,
    )
  })

  const call = {
    to: 'USDC',
    function: 'f(address,(int8 a,bytes b)[],uint256)',
    args: ['self', [{ a: -1, b: '0x' }], '1 USDC'],
  }
  const expected = [
    { kind: 'send', asset: 'USDC', max: '2 USDC', to: 'treasury', min: '1 USDC' },
    { kind: 'approve', asset: 'USDC', spender: 'treasury', amount: '0' },
  ]
  const SOUND = [
    { ...call, chainId: 84532, expect: expected, idempotencyKey: 'k', safetyContext: { a: 1 } },
    { calls: [call, { to: TREASURY, value: '1 gwei', data: '0x00' }] },
    { message: { raw: '0x01' } },
  ]

  it('that is damaged gives a well-formed intent or a named error', () => {
    for (const action of SOUND) expect(read(action).from).toBe(WALLET)
    fuzz(
      fc.oneof(junk, ...SOUND.map(damaged)),
      (action) => {
        const intent = accepted(() => read(action))
        if (!intent) return
        expect(hashOf(intent)).toBe(intent.hash)
        for (const { to, value, data } of intent.calls)
          expect(`${to} ${value} ${data}`).toMatch(/^0x[\da-f]{40} \d+ 0x([\da-f]{2})*$/)
      },
      2_000,
    )
  })
})

describe('typed data', () => {
  const forms = (party: `0x${string}`, value: bigint): TypedData[] =>
    [
      permit(USDC, { owner: WALLET, spender: party, value }),
      payment(USDC, { from: WALLET, to: party, value }),
      permit2Allowance(USDC, party, value),
      permit2Transfer(USDC, party, value),
    ].map((form) => toJson(form) as TypedData)

  /** The hash that the wallet would sign, if the gate knows the types. */
  function signedHash(typedData: TypedData): string | undefined {
    const intent = read({ typedData })
    if (intent.kind !== 'typedData' || !intent.uses) return undefined
    return hashTypedData(intent.typedData as unknown as TypedDataDefinition)
  }

  it('is signed under the hash that ethers gives it, and counted for its party and amount', () => {
    fuzz(
      fc.tuple(hex(20), uint(159), fc.nat(3)),
      ([party, amount, form]) => {
        const typedData = forms(party, amount)[form] as TypedData
        expect(signedHash(typedData)).toBe(
          TypedDataEncoder.hash(typedData.domain, typedData.types, typedData.message),
        )
        expect(read({ typedData })).toMatchObject({ uses: [{ token: USDC, party, amount }] })
      },
      60,
    )
  })

  it('that is damaged is known only while its types are whole, and never crashes the reader', () => {
    const cases = forms(TREASURY, 5n).map((sound) => damaged(sound).map((bent) => ({ sound, bent })))
    fuzz(
      fc.oneof(...cases),
      ({ sound, bent }) => {
        if (!accepted(() => signedHash(bent))) return
        expect([bent.primaryType, bent.types]).toEqual([sound.primaryType, sound.types])
      },
      1_500,
    )
  })
})
