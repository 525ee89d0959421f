import { Interface } from 'ethers'
import fc from 'fast-check'
import { type AbiFunction, type AbiParameter, encodeFunctionData, type Hex, parseAbiItem, toHex } from 'viem'
import { describe, expect, test } from 'vitest'
import { fromRequest, toRequest } from '../../../orchestrator/accounts/keeperhub/request.ts'
import { stringify } from '../../../orchestrator/base/index.ts'
import { argumentsToSend, argumentsToSimulate } from '../../../sandbox/keeperhub/arguments.ts'
import { readContractCall } from '../../../sandbox/keeperhub/writes.ts'

const TO = '0x00000000000000000000000000000000000000aa'
const SEED = 20_260_914

type Typed = { parameter: AbiParameter; values: fc.Arbitrary<unknown> }

const hexOf = (minLength: number, maxLength: number) =>
  fc.uint8Array({ minLength, maxLength }).map((bytes) => toHex(bytes))
const bits = fc.integer({ min: 1, max: 32 }).map((bytes) => BigInt(bytes * 8))
const typed = (type: string, values: fc.Arbitrary<unknown>): Typed => ({ parameter: { type }, values })
const awkwardText = fc.constantFrom('', 'true', 'FALSE', '[1]', '0x12', '12', ' ', '\0a', '\ufeffa', 'null')
const names = fc.constantFrom('', 'a', 'a', 'length', '__proto__', 'constructor', 'to')

const { member } = fc.letrec<{ any: Typed; member: Typed }>((tie) => ({
  member: fc
    .tuple(tie('any'), names)
    .map(([{ parameter, values }, name]) => ({ parameter: { ...parameter, name }, values })),
  any: fc.oneof(
    { maxDepth: 3, depthSize: 'medium' },
    fc.oneof(
      fc.constant(typed('bool', fc.boolean())),
      fc.constant(typed('address', hexOf(20, 20))),
      fc.constant(typed('bytes', hexOf(0, 70))),
      fc.constant(typed('string', fc.oneof(awkwardText, fc.string({ unit: 'binary' })))),
      bits.map((size) => typed(`uint${size}`, fc.bigInt(0n, 2n ** size - 1n))),
      bits.map((size) => typed(`int${size}`, fc.bigInt(-(2n ** (size - 1n)), 2n ** (size - 1n) - 1n))),
      fc.integer({ min: 1, max: 32 }).map((size) => typed(`bytes${size}`, hexOf(size, size))),
    ),
    fc
      .tuple(tie('any'), fc.option(fc.integer({ min: 1, max: 3 })))
      .map(([{ parameter, values }, length]) => ({
        parameter: { ...parameter, type: `${parameter.type}[${length ?? ''}]` },
        values: fc.array(values, { minLength: length ?? 0, maxLength: length ?? 3 }),
      })),
    fc.array(tie('member'), { minLength: 1, maxLength: 3 }).map((fields) => ({
      parameter: { type: 'tuple', components: fields.map(({ parameter }) => parameter) },
      values: fc.tuple(...fields.map(({ values }) => values)),
    })),
  ),
}))

const calls = fc.array(member, { maxLength: 4 }).chain((inputs) =>
  fc.record({
    inputs: fc.constant(inputs.map(({ parameter }) => parameter)),
    args: fc.tuple(...inputs.map(({ values }) => values)),
    stateMutability: fc.constantFrom('view', 'pure', 'nonpayable', 'payable'),
    value: fc.oneof(fc.constant(0n), fc.bigInt(0n, 2n ** 128n)),
    damage: fc.option(fc.tuple(fc.nat(), fc.constantFrom('', '01', 'ff', '0000')), { freq: 2 }),
  }),
)

test("all three of KeeperHub's encoders give the order's bytes, or the order is refused", () => {
  const seen = { sent: 0, refused: 0 }
  const property = fc.property(calls, ({ inputs, args, stateMutability, value, damage }) => {
    const abi: AbiFunction = { type: 'function', name: 'act', inputs, outputs: [], stateMutability }
    let data = encodeFunctionData({ abi: [abi], args })
    // viem's decoder loses a leading NUL or byte order mark, so such text may be refused.
    const isPlain = !damage && args.at(-1) !== '' && !/"(\\u0000|\ufeff)/.test(stringify(args))
    if (damage) {
      const at = 10 + 2 * (damage[0] % ((data.length - 8) / 2))
      data = `${data.slice(0, at)}${damage[1]}${data.slice(at + 2)}` as Hex
    }
    const call = { to: TO, value, data } as const
    let request: ReturnType<typeof toRequest>
    try {
      request = toRequest({ chainId: 1, call, abi })
    } catch (error) {
      expect(error).toMatchObject({ code: 'NOT_EXPRESSIBLE' })
      expect(isPlain, `refused a plain call: ${error}`).toBe(false)
      seen.refused++
      return
    }
    if (request.tool !== 'execute_contract_call') throw new Error('calldata was sent as a transfer')
    const { function_name: name, function_args: spelled, abi: abiText } = request.args
    const [only]: [AbiFunction] = JSON.parse(abiText)
    const ethers = new Interface(abiText)
    const write = readContractCall(request.args)

    expect(ethers.encodeFunctionData(name, argumentsToSimulate(only.inputs, JSON.parse(spelled)))).toBe(data)
    expect(ethers.encodeFunctionData(name, argumentsToSend(only.inputs, JSON.parse(spelled)))).toBe(data)
    expect(write.encode('send')).toEqual(call)
    expect(write).toMatchObject({ isRead: false, canBeSponsored: true })
    expect(fromRequest(request)).toEqual({ chainId: 1, call })
    seen.sent++
  })
  fc.assert(property, { seed: SEED, numRuns: 600 })
  expect(seen.sent).toBeGreaterThan(300)
  expect(seen.refused).toBeGreaterThan(50)
})

test.each([
  [1n, '0.000000000000000001'],
  [10n ** 40n + 1n, '10000000000000000000000.000000000000000001'],
])('spells %s wei in ether, exactly', (value, amount) => {
  const request = toRequest({ chainId: 8453, call: { to: TO, value, data: '0x' } })
  expect(request).toEqual({ tool: 'execute_transfer', args: { chain_id: '8453', to_address: TO, amount } })
  expect(fromRequest(request).call.value).toBe(value)
})

describe('refuses with the reason', () => {
  const abi = parseAbiItem('function note(uint256 id, string text)')
  const dataOf = (text: string) => encodeFunctionData({ abi: [abi], args: [1n, text] })

  test.each<[string, Hex, AbiFunction | undefined, RegExp]>([
    ['calldata without an ABI', dataOf('a'), undefined, /no ABI/],
    ['a last argument that is empty', dataOf(''), abi, /empty string/],
    ['a suffix', `${dataOf('a')}beef`, abi, /extra bytes/],
    ['text that is not UTF-8', dataOf('a').replace(/61(0{62})$/, 'ff$1') as Hex, abi, /standard encoding/],
    ['another function', `0xdeadbeef${dataOf('a').slice(10)}`, abi, /0xdeadbeef/],
  ])('%s', (_, data, known, reason) => {
    expect(() => toRequest({ chainId: 1, call: { to: TO, value: 0n, data }, abi: known })).toThrow(reason)
  })
})
