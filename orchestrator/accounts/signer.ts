import { recover } from 'tiny-secp256k1'
import {
  type Address,
  concat,
  getAddress,
  type Hex,
  hashMessage,
  hashTypedData,
  hexToBytes,
  isAddressEqual,
  keccak256,
  type LocalAccount,
  pad,
  parseSignature,
  parseTransaction,
  serializeSignature,
  serializeTransaction,
  type TransactionSerializable,
  type TypedDataDefinition,
  toHex,
} from 'viem'
import { hashAuthorization, publicKeyToAddress } from 'viem/utils'
import { within } from '../base/index.ts'
import { type Call, Refusal, type Terms, toRefusal } from '../model/index.ts'

// An account may be a remote service, so it gets only so long to answer, and its signer is recovered from what it gives.

/** As long as a verdict may be acted on, so a later signature of a transaction would be of no use. */
const SIGNER_TIMEOUT_MS = 30_000
/** Half the curve's order. The chain takes no transaction or authorization with a greater `s` (EIP-2). */
const MAX_S = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n

/** What goes into a transaction. A call with no `to` is a deployment. */
export type TransactionFields = { chainId: number; nonce: number; call: Partial<Call>; terms: Terms }

type SignatureParts = { r?: Hex; s?: Hex; yParity?: number }

/** Signs one EIP-1559 transaction. */
export function signCall(account: LocalAccount, fields: TransactionFields): Promise<Hex> {
  return signTransaction(account, plainTransaction(fields))
}

/** Whether signed bytes are this EIP-1559 transaction, with nothing changed or added. */
export function isSignedCall(signed: Hex, fields: TransactionFields): boolean {
  return unsigned(parseTransaction(signed)) === serializeTransaction(plainTransaction(fields))
}

/** Signs a transaction that also points the account at an EIP-7702 delegate. */
export async function signDelegation(
  account: LocalAccount,
  fields: TransactionFields,
  address: Address,
): Promise<Hex> {
  const { chainId, nonce, call, terms } = fields
  if (!account.signAuthorization)
    throw new Refusal('CANNOT_SIGN', 'this account cannot sign an EIP-7702 authorization')
  // The sender's nonce rises before its own authorization is applied, so that takes the next one.
  const authorizationList = [
    await inTime(account, account.signAuthorization({ address, chainId, nonce: nonce + 1 })),
  ]
  return signTransaction(account, { type: 'eip7702', chainId, nonce, ...call, ...terms, authorizationList })
}

/** Signs bytes as an EIP-191 message. */
export async function signMessage(account: LocalAccount, raw: Hex): Promise<Hex> {
  const hash = hashMessage({ raw })
  const signature = await inTime(account, account.signMessage({ message: { raw } }))
  return checked(account, 'message', hash, signature)
}

/** Signs EIP-712 typed data. */
export async function signTypedData(account: LocalAccount, typedData: TypedDataDefinition): Promise<Hex> {
  const hash = hashTypedData(typedData)
  const signature = await inTime(account, account.signTypedData(typedData))
  return checked(account, 'typed data', hash, signature)
}

/** A signature as contracts take it. A KMS may give the higher of the two values of `s`, or 0 or 1 for `v`. */
function checked(account: LocalAccount, what: string, hash: Hex, given: Hex): Hex {
  let signature = given
  assertSigner(account, what, () => {
    const { r, s, yParity } = parseSignature(given)
    const isHigh = BigInt(s) > MAX_S
    const low = isHigh ? toHex(2n * MAX_S + 1n - BigInt(s), { size: 32 }) : s
    const parts = { r, s: low, yParity: yParity ^ Number(isHigh) }
    signature = serializeSignature(parts)
    return recoverAsChain(hash, parts)
  })
  return signature
}

function plainTransaction({ chainId, nonce, call, terms }: TransactionFields): TransactionSerializable {
  return { type: 'eip1559', chainId, nonce, ...call, ...terms }
}

function unsigned(transaction: TransactionSerializable): Hex {
  return serializeTransaction({
    ...transaction,
    r: undefined,
    s: undefined,
    v: undefined,
    yParity: undefined,
  })
}

async function signTransaction(account: LocalAccount, transaction: TransactionSerializable): Promise<Hex> {
  const signed = await inTime(account, account.signTransaction(transaction))
  assertSigner(account, 'transaction', () => {
    const parsed = parseTransaction(signed)
    return recoverAsChain(keccak256(unsigned(parsed)), parsed)
  })
  for (const authorization of (transaction.authorizationList && parseTransaction(signed).authorizationList) ??
    [])
    assertSigner(account, 'authorization', () =>
      recoverAsChain(hashAuthorization(authorization), authorization),
    )
  return signed
}

/** The signer that a node would find. This is libsecp256k1, since viem's recovery takes several milliseconds of every action. */
function recoverAsChain(hash: Hex, { r, s, yParity }: SignatureParts): Address | undefined {
  if (!r || !s || (yParity !== 0 && yParity !== 1) || BigInt(s) > MAX_S) return undefined
  const key = recover(hexToBytes(hash), hexToBytes(concat([pad(r), pad(s)])), yParity)
  return key ? publicKeyToAddress(toHex(key)) : undefined
}

function assertSigner({ address }: LocalAccount, what: string, findSigner: () => Address | undefined): void {
  let signer: Address | undefined
  try {
    signer = findSigner()
  } catch {
    // The error for malformed bytes may quote them, so it is not passed on.
  }
  if (signer && isAddressEqual(signer, address)) return
  const problem = signer ? `the signature is that of ${signer}` : 'gave no valid signature'
  throw new Refusal(
    'WRONG_SIGNER',
    `the account ${getAddress(address)} was asked to sign the ${what}, but ${problem}`,
    {
      hint: 'Check which key the account signs with, that it signs what it is given, and that its `s` is low (EIP-2).',
    },
  )
}

/** Nothing else holds `signing`, so a signature that comes late is dropped unseen. */
function inTime<T>({ address }: LocalAccount, signing: Promise<T>): Promise<T> {
  const answer = signing.catch((error) => Promise.reject(toRefusal(error)))
  return within(SIGNER_TIMEOUT_MS, answer, () => {
    throw new Refusal(
      'SIGNER_TIMEOUT',
      `the account ${getAddress(address)} gave no signature within ${SIGNER_TIMEOUT_MS / 1000} s`,
      { hint: 'Check the service or device behind the account, and try again.', retryable: true },
    )
  })
}
