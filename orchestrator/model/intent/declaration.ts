import type { Address } from 'viem'
import { z } from 'zod'
import { InputError } from '../errors.ts'
import { parseAmount } from './amounts.ts'
import { type Grant, NATIVE, UNLIMITED } from './assets.ts'
import { type AmountInput, amountField, nameField } from './fields.ts'
import { type Names, resolveAddress, resolveToken } from './names.ts'

const amount = amountField.optional()
const asset = { asset: nameField, id: amount }

/** One line of `expect`, and of a decision's `effect`. */
export const expectSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('send'),
    ...asset,
    amount,
    max: amount,
    to: nameField.optional(),
    min: amount,
  }),
  z.strictObject({ kind: z.literal('receive'), ...asset, amount, min: amount }),
  z.strictObject({
    kind: z.literal('approve'),
    ...asset,
    spender: nameField,
    amount,
    max: amount,
    via: z.enum(['permit2', 'delegation']).optional(),
  }),
  z.strictObject({
    kind: z.literal('operator'),
    asset: nameField,
    spender: nameField,
    approved: z.boolean(),
    via: z.literal('authorization').optional(),
  }),
  z.strictObject({ kind: z.literal('walletStorage') }),
])

/** A list of `expect` lines. */
export const expectListSchema: z.ZodArray<typeof expectSchema> = z.array(expectSchema).max(200)

/** One line of `expect` as written. */
export type Expect = z.input<typeof expectSchema>

/** Bounds on a figure, ends included. If `isLoose` they are nobody's limit, and the trace says what to expect. */
export type Range = { least: bigint; most: bigint; isLoose?: true }

/** The wallet's net loss of a token. With `to`, `arrives` of it must get there; all of it if that is unset. */
export type SendBound = { kind: 'send'; token: Address; id?: bigint; to?: Address; arrives?: bigint } & Range
/** The wallet's net gain of a token. */
export type ReceiveBound = { kind: 'receive'; token: Address; id?: bigint } & Range
/** An allowance's size afterwards. */
export type ApproveBound = { kind: 'approve'; grant: Grant } & Range

/** One line of a declaration, with names and units resolved. */
export type Bound = SendBound | ReceiveBound | ApproveBound | { kind: 'walletStorage' }

/** A range of one value. */
export function exactly(value: bigint): Range {
  return { least: value, most: value }
}

/** Resolves `expect` lines against the policy's names. */
export function resolveBounds(names: Names, lines: readonly Expect[], where: string): Bound[] {
  return lines.map((line, index) => resolveBound(names, line, `${where}[${index}]`))
}

function resolveBound(names: Names, line: Expect, where: string): Bound {
  if (line.kind === 'walletStorage') return line
  const token = resolveToken(names, line.asset, `${where}.asset`)
  const read = (field: string, input?: AmountInput): bigint | undefined =>
    input === undefined ? undefined : parseAmount(names, input, `${where}.${field}`, token)
  if (line.kind === 'operator') {
    const grant: Grant = {
      via: line.via ?? (names.rights.get(token) === 'authorization' ? 'authorization' : 'operator'),
      token,
      spender: resolveAddress(names, line.spender, `${where}.spender`),
    }
    return { kind: 'approve', grant, ...exactly(line.approved ? UNLIMITED : 0n) }
  }
  const id = line.id === undefined ? undefined : parseAmount(names, line.id, `${where}.id`)
  const [limitName, limit] =
    line.kind === 'receive' ? ['min', read('min', line.min)] : ['max', read('max', line.max)]
  // One NFT needs no amount.
  const exact = read('amount', line.amount) ?? (id !== undefined && limit === undefined ? 1n : undefined)
  if ((exact === undefined) === (limit === undefined))
    throw new InputError(where, `needs exactly one of "amount" and "${limitName}"`)
  const open =
    line.kind === 'receive' ? { least: limit ?? 0n, most: UNLIMITED } : { least: 0n, most: limit ?? 0n }
  const range = exact === undefined ? open : exactly(exact)
  if (line.kind === 'receive') return { kind: 'receive', token, id, ...range }
  if (line.kind === 'send') {
    if (line.min !== undefined && line.to === undefined)
      throw new InputError(`${where}.min`, 'is the least that must arrive, so it needs "to"')
    const to = line.to === undefined ? undefined : resolveAddress(names, line.to, `${where}.to`)
    return { kind: 'send', token, id, to, arrives: read('min', line.min), ...range }
  }
  if (token === NATIVE) throw new InputError(`${where}.asset`, 'ETH has no allowances; name a token')
  if (line.via && id !== undefined)
    throw new InputError(`${where}.id`, `does not apply to "via": "${line.via}"`, 'Remove it.')
  const spender = resolveAddress(names, line.spender, `${where}.spender`)
  const via = line.via ?? (names.rights.get(token) === 'delegation' ? 'delegation' : 'token')
  return { kind: 'approve', grant: { via, token, spender, id }, ...range }
}
