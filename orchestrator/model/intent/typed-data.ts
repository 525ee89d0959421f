import { type AbiParameter, type Address, type Hex, hashTypedData, maxUint160, zeroAddress } from 'viem'
import { z } from 'zod'
import { stringify } from '../../base/index.ts'
import { asChainId } from '../retype.ts'
import { parseAmount } from './amounts.ts'
import { parseArgument } from './arguments.ts'
import { PERMIT2, UNLIMITED } from './assets.ts'
import { createEncodingRoom } from './encoded-size.ts'
import { type Names, resolveAddress } from './names.ts'
import type { Use } from './use.ts'

const fieldsSchema = z
  .array(z.strictObject({ name: z.string().max(100), type: z.string().max(100) }))
  .max(100)

/** EIP-712 typed data, as `eth_signTypedData_v4` takes it. */
export const typedDataSchema = z.strictObject({
  domain: z.record(z.string(), z.unknown()),
  types: z.record(z.string(), fieldsSchema),
  primaryType: z.string().max(100),
  message: z.record(z.string(), z.unknown()),
})

/** EIP-712 typed data. */
export type TypedData = z.output<typeof typedDataSchema>

/** x402's spenders on Permit2, on every chain. Only their code holds a transfer to the witness's recipient. */
export const X402_SPENDERS = {
  exact: '0x402085c248eea27d92e8b30b2c58ed07f9e20001',
  upto: '0x4020a4f3b7b90cca423b9fabcc0ce57c6c240002',
} as const satisfies Record<string, Address>

/** Typed data of a known kind, rebuilt from Interlock's own definitions. Only this form is ever signed. */
export type KnownTypedData = { typedData: TypedData; uses: Use[]; owner?: Address }

const AUTHORIZATION =
  'address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce'
const STRUCTS: Record<string, string> = {
  Permit: 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline',
  TransferWithAuthorization: AUTHORIZATION,
  ReceiveWithAuthorization: AUTHORIZATION,
  Order:
    'address sellToken,address buyToken,address receiver,uint256 sellAmount,uint256 buyAmount,uint32 validTo,bytes32 appData,uint256 feeAmount,string kind,bool partiallyFillable,string sellTokenBalance,string buyTokenBalance',
  PermitDetails: 'address token,uint160 amount,uint48 expiration,uint48 nonce',
  PermitSingle: 'PermitDetails details,address spender,uint256 sigDeadline',
  PermitBatch: 'PermitDetails[] details,address spender,uint256 sigDeadline',
  TokenPermissions: 'address token,uint256 amount',
  PermitTransferFrom: 'TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline',
  PermitBatchTransferFrom: 'TokenPermissions[] permitted,address spender,uint256 nonce,uint256 deadline',
  PermitWitnessTransferFrom:
    'TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,Witness witness',
}
const WITNESSES = {
  exact: 'address to,uint256 validAfter',
  upto: 'address to,address facilitator,uint256 validAfter',
}
const DOMAIN = 'string name,string version,uint256 chainId,address verifyingContract'

type Field = { name: string; type: string }
type Values = Record<string, unknown>
type Structs = Record<string, string>

function fieldsOf(definition: string): Field[] {
  return definition
    .split(',')
    .map((field) => ({ name: field.split(' ')[1] as string, type: field.split(' ')[0] as string }))
}

const structIn = (structs: Structs, type: string): string | undefined =>
  Object.hasOwn(structs, type.replace('[]', '')) ? type.replace('[]', '') : undefined

/** A struct's definition, and those of the structs inside it. */
function typesOf(structs: Structs, name: string): TypedData['types'] {
  const fields = fieldsOf(structs[name] as string)
  const inner = fields.flatMap(({ type }) => structIn(structs, type) ?? [])
  return Object.assign({ [name]: fields }, ...inner.map((struct) => typesOf(structs, struct)))
}

function toParameter(structs: Structs, { name, type }: Field): AbiParameter {
  const struct = structIn(structs, type)
  if (!struct) return { name, type }
  return {
    name,
    type: type.replace(struct, 'tuple'),
    components: fieldsOf(structs[struct] as string).map((field) => toParameter(structs, field)),
  }
}

/** Names the members of tuples, which `parseArgument` gives as lists. */
function toValues(structs: Structs, fields: Field[], values: unknown[]): Values {
  return Object.fromEntries(
    fields.map(({ name, type }, index) => {
      const struct = structIn(structs, type)
      const named = (value: unknown): unknown =>
        struct ? toValues(structs, fieldsOf(structs[struct] as string), value as unknown[]) : value
      return [name, type.endsWith('[]') ? (values[index] as unknown[]).map(named) : named(values[index])]
    }),
  )
}

function readStruct(names: Names, structs: Structs, fields: Field[], value: unknown, where: string): Values {
  const components = fields.map((field) => toParameter(structs, field))
  createEncodingRoom().take(components, value, where)
  return toValues(
    structs,
    fields,
    parseArgument(names, { type: 'tuple', components }, value, where) as unknown[],
  )
}

/** The chain that typed data is for; 0 if its domain names none, which would be every chain. */
export function chainOf(names: Names, { domain }: TypedData, where: string): number {
  const { chainId } = domain
  if (chainId == null) return 0
  return Number(parseArgument(names, { type: 'uint256' }, asChainId(chainId), `${where}.domain.chainId`))
}

/** Reads typed data if every one of its types is exactly a known one. Nothing else can be bounded, so nothing else is signed. */
export function readTypedData(names: Names, given: TypedData, where: string): KnownTypedData | undefined {
  const { primaryType } = given
  if (
    structIn(STRUCTS, primaryType) !== primaryType ||
    ['PermitDetails', 'TokenPermissions'].includes(primaryType)
  )
    return undefined
  const scheme = given.types.Witness?.some(({ name }) => name === 'facilitator') ? 'upto' : 'exact'
  const structs: Structs = { ...STRUCTS, Witness: WITNESSES[scheme] }
  // Go writes every field of a domain, with "" for those that its types leave out.
  const isUnset = (key: string, value: unknown): boolean =>
    value == null || (value === '' && given.types.EIP712Domain?.every(({ name }) => name !== key) === true)
  const givenDomain = Object.fromEntries(
    Object.entries(given.domain).flatMap(([key, value]) =>
      isUnset(key, value) ? [] : [[key, key === 'chainId' ? asChainId(value) : value]],
    ),
  )
  const domainFields = fieldsOf(DOMAIN).filter(({ name }) => name in givenDomain)
  const types = { EIP712Domain: domainFields, ...typesOf(structs, primaryType) }
  const isSame = ([name, fields]: [string, Field[]]): boolean =>
    stringify(
      (given.types[name] ?? (name === 'EIP712Domain' ? fields : [])).map((field) => [field.name, field.type]),
    ) === stringify(fields.map((field) => [field.name, field.type]))
  const isWhole =
    domainFields.length === Object.keys(givenDomain).length && 'verifyingContract' in givenDomain
  if (!isWhole || !Object.entries(types).every(isSame)) return undefined

  const domain = readStruct(names, structs, domainFields, givenDomain, `${where}.domain`)
  const contract = resolveAddress(
    names,
    String(domain.verifyingContract),
    `${where}.domain.verifyingContract`,
  )
  const message = readStruct(
    names,
    structs,
    fieldsOf(STRUCTS[primaryType] as string),
    given.message,
    `${where}.message`,
  )
  // The amount of a token's own permit or payment may only be written in that token's unit.
  if ('value' in message)
    parseAmount(names, given.message.value as string, `${where}.message.value`, contract)
  const isPermit2 = 'details' in message || 'permitted' in message
  if (isPermit2 !== (contract === PERMIT2)) return undefined
  const owner = (message.owner ?? message.from) as Address | undefined
  const typedData = { domain, types, primaryType, message }
  if ('witness' in message) {
    const party = (message.witness as { to: Address }).to
    const uses = usesIn(contract, message).map(
      (use): Use => ({ ...use, kind: 'payment', party, permit2: scheme }),
    )
    return message.spender === X402_SPENDERS[scheme] ? { typedData, uses } : undefined
  }
  if (primaryType !== 'Order') return { typedData, uses: usesIn(contract, message), owner }
  const order = orderIn(names, contract, typedData)
  return order && { typedData, uses: [order] }
}

/** A CoW order. One that draws on or pays into Balancer's vault moves what no allowance shows, so it is not known. */
function orderIn({ wallet }: Names, exchange: Address, typedData: TypedData): Use | undefined {
  const { kind, sellTokenBalance, buyTokenBalance, partiallyFillable, ...rest } = typedData.message
  if (sellTokenBalance !== 'erc20' || buyTokenBalance !== 'erc20' || (kind !== 'sell' && kind !== 'buy'))
    return undefined
  const { sellToken, buyToken, receiver, sellAmount, buyAmount, feeAmount, validTo } = rest as Record<
    'sellToken' | 'buyToken' | 'receiver',
    Address
  > &
    Record<'sellAmount' | 'buyAmount' | 'feeAmount' | 'validTo', bigint>
  return {
    kind: 'order',
    token: sellToken,
    party: exchange,
    amount: sellAmount + feeAmount,
    nonce: BigInt(hashTypedData(typedData as never)),
    deadline: validTo,
    order: {
      buys: buyToken,
      least: buyAmount,
      receiver: receiver === zeroAddress ? wallet : receiver,
      filledAt: kind === 'sell' ? sellAmount : buyAmount,
      isPartial: partiallyFillable === true,
    },
  }
}

function usesIn(contract: Address, message: Values): Use[] {
  const party = (message.spender ?? message.to) as Address
  const { value, nonce, deadline, sigDeadline, validBefore } = message as Record<string, bigint>
  if ('details' in message) {
    const details = [message.details].flat() as {
      token: Address
      amount: bigint
      expiration: bigint
      nonce: bigint
    }[]
    return details.map(({ amount, expiration, ...rest }) => ({
      kind: 'permit2-allowance',
      ...rest,
      party,
      amount: amount === maxUint160 ? UNLIMITED : amount,
      deadline: sigDeadline as bigint,
      expiresAt: expiration,
    }))
  }
  const common = {
    party,
    nonce: BigInt(nonce as bigint | Hex),
    deadline: (deadline ?? validBefore) as bigint,
  }
  if ('permitted' in message) {
    const permitted = [message.permitted].flat() as { token: Address; amount: bigint }[]
    return permitted.map((permission) => ({ kind: 'permit2-transfer', ...permission, ...common }))
  }
  return [
    { kind: 'owner' in message ? 'permit' : 'payment', token: contract, amount: value as bigint, ...common },
  ]
}

/** Whether a use sets an allowance. The others move tokens, once. */
export function isGrant({ kind }: Pick<Use, 'kind'>): boolean {
  return kind === 'permit' || kind === 'permit2-allowance'
}

/** Whether a use moves tokens through Permit2, on the token's allowance to it. */
export function isPermit2Transfer({ kind, permit2 }: Pick<Use, 'kind' | 'permit2'>): boolean {
  return kind === 'permit2-transfer' || permit2 !== undefined
}
