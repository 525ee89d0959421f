import { type Address, type Hex, hashTypedData, recoverAddress } from 'viem'
import { z } from 'zod'
import { lowerAddress, wireAddress, wireBytes, wireWord } from '../../base/index.ts'
import { type Code, Refusal } from '../../model/index.ts'
import type { TrustedKey } from '../price-settings.ts'

// Insight's signed receipts. Only `data` is signed, so the layouts are built in and the envelope is dropped.

/** Anyone can have this key sign a PASS over made-up data, so no policy can make it trusted. */
const PUBLISHED_SAMPLE_KEY: Address = '0xa41d5ee795d95b87b3aa988150fc2d5e5fe5a534'

// A quoted integer signs like a plain one. It is read once, for the hash and for every check alike.
const uint = z.union([
  z.int().min(0),
  z
    .string()
    .regex(/^\d{1,16}$/)
    .transform(Number)
    .pipe(z.int()),
])
const text = z.string().max(128)
const uint8 = z.int().min(0).max(255)
const int = z.int()
const bool = z.boolean()
const word = wireWord

const SOLIDITY_TYPES = new Map<z.ZodType, string>([
  [uint, 'uint256'],
  [uint8, 'uint8'],
  [int, 'int256'],
  [text, 'string'],
  [bool, 'bool'],
  [word, 'bytes32'],
  [wireAddress, 'address'],
])

/** `OracleSafetyCheck` in signing order. Version 2 lacks the last field. */
const checkFields = {
  verdict: text,
  sourceAssetId: text,
  destinationAssetId: text,
  subjectChainId: uint,
  action: text,
  tradeAmountUsd: uint,
  consensusPrice: uint,
  maxDeviationBps: uint,
  manipulationRiskBps: uint,
  participantCount: uint,
  requiredParticipantCount: uint,
  coverageStatus: text,
  independenceStatus: text,
  sourceGroupCount: uint,
  crossProviderAgreementBps: uint,
  maxStablecoinDepegBps: uint,
  maxDataAgeSeconds: uint,
  recommendedMaxPositionUsd: uint,
  reasonCodesHash: word,
  requestHash: word,
  evaluationScope: text,
  evaluatedAssetIdsHash: word,
  providerObservationsHash: word,
  validUntil: uint,
  checkedAt: uint,
  schemaVersion: uint,
  requiredSourceGroupCount: uint,
}

/** `ExecutionReceipt` version 5 in signing order. */
const executionFields = {
  bindingMode: text,
  claimRole: text,
  subject: wireAddress,
  taker: wireAddress,
  preTradeUid: word,
  destinationPreTradeUid: word,
  preTradeUidsHash: word,
  requestHash: word,
  sourceAssetId: text,
  destinationAssetId: text,
  subjectChainId: uint,
  settlementChainId: uint,
  action: text,
  quotedPrice: uint,
  executedPrice: uint,
  priceScale: uint8,
  quoteBasis: text,
  quoteBlockNumber: uint,
  quoteVenueIndependent: bool,
  priceDeltaBps: int,
  maxSlippageBps: uint,
  slippageSatisfied: bool,
  quotedAmountUsd: uint,
  executedAmountUsd: uint,
  actualFeeUsd: uint,
  measuredFieldsHash: word,
  fillStatus: text,
  priceExecutionStatus: text,
  txHash: word,
  blockNumber: uint,
  executedAt: uint,
  preTradeSignedAt: uint,
  attestationAgeAtExecSeconds: uint,
  priceStateAgeAtExecSeconds: uint,
  participantCount: uint,
  requiredParticipantCount: uint,
  sourceGroupCount: uint,
  requiredSourceGroupCount: uint,
  independenceSatisfied: bool,
  mevRiskBps: uint,
  reasonCodesHash: word,
  validUntil: uint,
  schemaVersion: uint,
  environment: text,
  profileId: word,
}

const envelope = {
  uid: word,
  attester: wireAddress,
  signature: wireBytes.refine((hex) => hex.length === 132),
}

/** A pre-trade receipt. Version 2 is read too, so that it can be refused by name. */
export const checkReceiptSchema = z.object({
  ...envelope,
  data: z.object(checkFields).partial({ requiredSourceGroupCount: true }),
})
/** A receipt of a fill. */
export const executionReceiptSchema = z.object({ ...envelope, data: z.object(executionFields) })

/** A pre-trade receipt, not yet verified. */
export type CheckReceipt = z.output<typeof checkReceiptSchema>
/** A receipt of a fill, not yet verified. */
export type ExecutionReceipt = z.output<typeof executionReceiptSchema>

function digest(name: string, version: number, primaryType: string, fields: object, data: object): Hex {
  const members = Object.entries(fields)
    .filter(([field]) => field in data)
    .map(([field, schema]) => ({ name: field, type: SOLIDITY_TYPES.get(schema) as string }))
  const domain = { name, version: String(version), chainId: 1 }
  return hashTypedData({ domain, types: { [primaryType]: members }, primaryType, message: { ...data } })
}

/** The EIP-712 digest of a receipt's data: its `uid`, and what its attester signs. */
export function receiptDigest(data: CheckReceipt['data'] | ExecutionReceipt['data']): Hex {
  return 'verdict' in data
    ? digest('Insight Oracle Safety', data.schemaVersion, 'OracleSafetyCheck', checkFields, data)
    : digest('Insight Execution', 1, 'ExecutionReceipt', executionFields, data)
}

/** What a pre-trade check was asked. The amount is in millionths of a dollar. */
export type CheckRequest = Pick<
  CheckReceipt['data'],
  'subjectChainId' | 'sourceAssetId' | 'destinationAssetId' | 'action' | 'tradeAmountUsd'
>

/** The `requestHash` that a receipt for this request must carry. */
export function requestDigest(request: CheckRequest): Hex {
  const fields = {
    subjectChainId: uint,
    sourceAssetId: text,
    destinationAssetId: text,
    action: text,
    tradeAmountUsd: uint,
  }
  return digest('Insight Canonical Pre-Trade Request', 1, 'CanonicalPreTradeRequest', fields, request)
}

/** Throws a `Refusal` unless a pinned key, unrevoked, in its window and no sample, signed this receipt. */
export async function assertAuthentic(
  { uid, attester, signature, data }: CheckReceipt | ExecutionReceipt,
  keys: readonly TrustedKey[],
): Promise<void> {
  const hash = receiptDigest(data)
  const signer = await recoverAddress({ hash, signature }).then(lowerAddress, () => undefined)
  if (hash !== uid || signer !== attester)
    throw new Refusal('EVIDENCE_BAD_SIGNATURE', "the receipt's signature does not match its data")
  const key = keys.find(({ address }) => address === signer)
  const refuse = (code: Code, why: string): Refusal =>
    new Refusal(code, `the receipt's signer ${signer} ${why}`)
  if (signer === PUBLISHED_SAMPLE_KEY || key?.sample) throw refuse('EVIDENCE_SAMPLE_KEY', 'is a sample key')
  if (!key) throw refuse('EVIDENCE_UNKNOWN_KEY', 'is not pinned in the policy')
  if (key.revoked) throw refuse('EVIDENCE_REVOKED_KEY', 'is revoked')
  const signedAt = 'verdict' in data ? data.checkedAt : data.executedAt
  if (signedAt < key.from || signedAt > key.until)
    throw refuse('EVIDENCE_KEY_OUTSIDE_WINDOW', 'was not valid when it signed')
}
