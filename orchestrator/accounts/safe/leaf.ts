import {
  type Address,
  concat,
  encodeAbiParameters,
  type Hex,
  keccak256,
  parseAbiParameters,
  zeroAddress,
  zeroHash,
} from 'viem'
import { chunks } from '../../base/index.ts'
import { type Call, selectorOf, UNLIMITED } from '../../model/index.ts'
import type { ModuleBudget } from './budgets.ts'
import { argumentPath, OPERATION } from './ranges.ts'

// The leaves of contracts/safe/Rule.sol: how they hash, and what they allow.

/** The contract's `Kind`, in order. */
export const KINDS = [
  'Transfer',
  'TransferFrom',
  'Approve',
  'Permit2Approve',
  'Other',
  'PayAnyone',
  'Inner',
] as const

type Range = { path: bigint; min: bigint; max: bigint }

/** One of a rule's leaves. Only `rule` and `parties` are not hashed. */
export type Leaf = {
  rule: string
  /** Whom its charges count against; anyone, if unset. */
  parties?: Address[]
  kind: (typeof KINDS)[number]
  /** The zero address for `PayAnyone`. */
  to: Address
  selector: Hex
  maxValue: bigint
  maxSize: bigint
  ranges: Range[]
  tokens: Address[]
  budgets: ModuleBudget[]
}

const BUDGETS = '(address key, address token, address recipient, uint32 window)[]'
const LEAF = parseAbiParameters(
  `address, uint8, bytes4, uint256, uint256, (uint256 path, uint256 min, uint256 max)[], address[], ${BUDGETS}`,
)
const PAYMENT = parseAbiParameters(`uint256, address, bool, address, uint256, uint256, ${BUDGETS}`)

/** The contract's `Payment` for a leaf that allows only transfers to one recipient, or to anyone, of a range of amounts. */
export function paymentOf({
  kind,
  ranges,
  parties,
}: Leaf): { toAnyone: boolean; min: bigint; max: bigint } | undefined {
  const amounts = ranges.filter(({ path }) => path === argumentPath(1))
  if (kind !== 'Transfer' || (parties?.length ?? 1) !== 1 || amounts.length > 1) return undefined
  return { toAnyone: !parties, min: amounts[0]?.min ?? 0n, max: amounts[0]?.max ?? UNLIMITED }
}

function hashOfPayment(leaf: Leaf): Hex {
  const { toAnyone, min, max } = paymentOf(leaf) as NonNullable<ReturnType<typeof paymentOf>>
  const recipient = leaf.parties?.[0] ?? zeroAddress
  return keccak256(
    encodeAbiParameters(PAYMENT, [UNLIMITED, leaf.to, toAnyone, recipient, min, max, leaf.budgets]),
  )
}

function hashOfRule({ to, kind, selector, maxValue, maxSize, ranges, tokens, budgets }: Leaf): Hex {
  return keccak256(
    encodeAbiParameters(LEAF, [
      to,
      KINDS.indexOf(kind),
      selector,
      maxValue,
      maxSize,
      ranges,
      tokens,
      budgets,
    ]),
  )
}

/** A Merkle tree whose pairs are sorted, as OpenZeppelin's are. A leaf is in it as a rule, and perhaps as a payment too. */
export type Tree = { root: Hex; proofOf(leaf: Leaf): Hex[]; paymentProofOf(leaf: Leaf): Hex[] }

const parentOf = (pair: Hex[]): Hex => (pair.length === 2 ? keccak256(concat(pair.sort())) : (pair[0] as Hex))

/** With no leaves the root is zero, which no leaf hashes to. */
function branchOf(leaves: readonly Leaf[], hashOf: (leaf: Leaf) => Hex): Pick<Tree, 'root' | 'proofOf'> {
  const levels = [leaves.map(hashOf)]
  for (let level = levels[0] as Hex[]; level.length > 1; levels.push(level))
    level = chunks(level, 2).map(parentOf)
  return {
    root: levels.at(-1)?.[0] ?? zeroHash,
    proofOf(leaf) {
      const position = leaves.indexOf(leaf)
      return levels.flatMap((level, height) => level[(position >> height) ^ 1] ?? [])
    },
  }
}

/** Hashes leaves into a tree. Payments have a branch of their own, which keeps their proofs short. */
export function treeOf(leaves: readonly Leaf[]): Tree {
  const [rules, payments] = [branchOf(leaves, hashOfRule), branchOf(leaves.filter(paymentOf), hashOfPayment)]
  return {
    root: parentOf([rules.root, payments.root]),
    proofOf: (leaf) => [...rules.proofOf(leaf), payments.root],
    paymentProofOf: (leaf) => [...payments.proofOf(leaf), rules.root],
  }
}

/**
 * Whether a leaf allows a call that the policy has found canonical, apart from its target. The calls inside a
 * `multicall` are left to the leaves that are chosen for them.
 */
export function allows(leaf: Leaf, { value, data }: Omit<Call, 'to'>): boolean {
  if (value > leaf.maxValue || BigInt(data.length / 2 - 1) > leaf.maxSize) return false
  if (leaf.maxSize > 0n && selectorOf(data) !== leaf.selector) return false
  const bytesAt = (place: number, size: number): Hex =>
    `0x${data.slice(2 + 2 * place, 2 + 2 * (place + size))}`

  function holds(ranges: readonly Range[], path: bigint, base: number, from: number): boolean {
    const [operation, skip = 0, stride = 0, index = 0] = [0n, 8n, 16n, 24n].map((bits) =>
      Number((path >> bits) & 255n),
    )
    const place = from + 32 * skip
    if (bytesAt(place, 32).length < 66) return false
    const word = BigInt(bytesAt(place, 32))
    const [length, content, rest] = [Number(word), place + 32, path >> 32n]
    const isWithin = (found: bigint): boolean => ranges.some(({ min, max }) => found >= min && found <= max)
    const itemHolds = (item: number): boolean =>
      item >= 0 && item < length && holds(ranges, rest, content, content + 32 * item * stride)

    if (operation === OPERATION.word) return isWithin(word)
    if (operation === OPERATION.follow) return holds(ranges, rest, base + length, base + length)
    if (operation === OPERATION.item) return itemHolds(index < 128 ? index : length + index - 256)
    if (operation === OPERATION.hash) return isWithin(BigInt(keccak256(bytesAt(content, length))))
    for (let item = 0; operation === OPERATION.each && item < length; item++)
      if (!itemHolds(item)) return false
    return true
  }

  return [...new Set(leaf.ranges.map(({ path }) => path))].every((path) =>
    holds(
      leaf.ranges.filter((range) => range.path === path),
      path,
      4,
      4,
    ),
  )
}
