import fc from 'fast-check'
import { type Address, type Hex, toHex } from 'viem'
import { InputError, type Names } from '../../../orchestrator/model/index.ts'
import { createNames } from '../../../orchestrator/protocols/index.ts'

export const WALLET: Address = `0x${'a1'.repeat(20)}`
export const USDC: Address = `0x${'c0'.repeat(20)}`
export const TREASURY: Address = `0x${'7e'.repeat(20)}`

/** A vocabulary with one token and one name. */
export const namesWith = (decimals = 6): Names =>
  createNames(
    WALLET,
    [{ name: 'USDC', address: USDC, standard: 'erc20', decimals, tolerance: 0n }],
    [['treasury', TREASURY]],
  )

/** Checks a property on the same inputs every time. `FUZZ_SEED` and `FUZZ_RUNS` search further. */
export function fuzz<T>(inputs: fc.Arbitrary<T>, check: (input: T) => void, runs = 500): void {
  const { FUZZ_SEED = 84532, FUZZ_RUNS = runs } = process.env
  fc.assert(
    fc.property(inputs, (input) => void check(input)),
    { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) },
  )
}

/** What a parser gives, or nothing if it names a fault in its input. Any other error is a crash, and is thrown. */
export function accepted<T>(parse: () => T): T | undefined {
  try {
    return parse()
  } catch (error) {
    if (error instanceof InputError) return undefined
    throw error
  }
}

/** Hex of this many bytes, or of any short length. */
export const hex = (size?: number): fc.Arbitrary<Hex> =>
  fc.uint8Array({ minLength: size, maxLength: size ?? 40 }).map((bytes) => toHex(bytes))

/** An unsigned integer of this many bits. */
export const uint = (bits: number): fc.Arbitrary<bigint> => fc.bigInt(0n, 2n ** BigInt(bits) - 1n)

const KEYS = ['__proto__', 'constructor', 'toString', 'toJSON', 'length', 'in', 'max', 'raw', 'calls', 'to']
const WORDS = [
  '',
  ' ',
  '0x',
  '0x0',
  '-1',
  '1e3',
  '1.5',
  'any',
  'self',
  'unlimited',
  'ETH',
  'USDC',
  '1 ETH',
  '1 USDC',
]

/** Any JSON value, leaning to those that mean something to a parser or to JavaScript. */
export const junk: fc.Arbitrary<unknown> = fc.oneof(
  fc.constantFrom(...WORDS, ...KEYS, WALLET, 'f(uint8[0])', 'f(())', '\ud800', '9'.repeat(80)),
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 53, 1e300, [], {}, [[]], [null]),
  fc.constantFrom(...KEYS).map((key) => JSON.parse(`{"${key}":1}`)),
  fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value))),
)

type Tree = Record<string, unknown>
const isTree = (value: unknown): value is Tree => typeof value === 'object' && value !== null

/** The path of every member of a value, at any depth. */
function pathsIn(value: unknown): string[][] {
  if (!isTree(value)) return []
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])])
}

/** A sound JSON document with one member replaced or removed. Wholly random input would never get past the first check. */
export function damaged<T>(document: T): fc.Arbitrary<T> {
  const edits = fc.tuple(fc.constantFrom(...pathsIn(document)), fc.option(junk, { nil: undefined }))
  return edits.map(([path, value]) => {
    const copy = structuredClone(document)
    const parent = path.slice(0, -1).reduce((tree, key) => tree[key] as Tree, copy as Tree)
    parent[path.at(-1) as string] = value
    return JSON.parse(JSON.stringify(copy))
  })
}
