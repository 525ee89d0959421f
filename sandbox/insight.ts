import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { type Address, concat, type Hex, keccak256, parseUnits, zeroHash } from 'viem'
import { generatePrivateKey, type PrivateKeyAccount, privateKeyToAccount } from 'viem/accounts'
import { z } from 'zod'
import { lowerAddress, wireAddress, wireWord } from '../orchestrator/base/index.ts'
import { timeAt } from '../orchestrator/chain/index.ts'
import { messageOf } from '../orchestrator/model/index.ts'
import {
  assetId,
  type CheckReceipt,
  checkReceiptSchema,
  EXECUTION_PATH,
  type ExecutionReceipt,
  evaluatedHash,
  PRE_TRADE_PATH,
  PRICE_DECIMALS,
  receiptDigest,
  requestDigest,
  withEnvelope,
} from '../orchestrator/policy/index.ts'

const LIFETIME = 600
const MAX_REQUEST_BYTES = 100_000

/** Whose key signs. A policy should pin `attester`, mark `sample` and `revoked` so, and not know `unknown`. */
export type InsightSigner = 'attester' | 'sample' | 'revoked' | 'unknown'

/** Ways for the stand-in to go wrong. With none set, it gives a fresh PASS. */
export type InsightFaults = {
  /** Confines the faults to checks of this symbol. */
  only?: string
  /** Fields to sign in place of the true ones. */
  signed?: Partial<CheckReceipt['data']>
  /** Fields to change after signing. */
  tampered?: Partial<CheckReceipt['data']>
  signer?: InsightSigner
  /** How long ago the check was made. A receipt lasts 600 s. */
  ageSeconds?: number
  /** Sends the signed `validUntil` as a string, and a later one in the unsigned envelope. */
  quoteExpiry?: boolean
  nullAttestation?: boolean
  /** Never answers. */
  hang?: boolean
  /** Answers with this status, and an error that repeats the API key. A 3xx points back at the stand-in. */
  status?: number
  /** Adds this many bytes to the answer. */
  padding?: number
}

/** A running stand-in for Insight. Change `faults` and `assets` at any time. */
export type InsightStandIn = {
  url: string
  apiKey: string
  signers: Record<InsightSigner, Address>
  /** By symbol. ETH's address is `NATIVE`, and `usd` is a decimal such as `"2000"`. */
  assets: Record<string, { address: Address; usd: string }>
  faults: InsightFaults
  /** The path and query of each request. */
  requests: string[]
  close(): Promise<void>
}

/** `now` is its clock in seconds, for a chain whose time was moved. */
export type InsightStandInOptions = { assets: InsightStandIn['assets']; now?: () => number }

const querySchema = z.object({
  asset: z.string(),
  destinationAsset: z.string(),
  chainId: z.coerce.number().int(),
  action: z.string(),
  tradeAmountUsd: z.string().regex(/^\d+(\.\d+)?$/),
  schemaVersion: z.literal('3'),
})

const issueSchema = z.object({
  txHash: wireWord,
  taker: wireAddress,
  quotedPrice: z.number(),
  preTradeAttestations: z.object({ source: checkReceiptSchema, destination: checkReceiptSchema }),
})

/** Serves Insight's pre-trade checks and execution receipts on loopback, signed with throwaway keys. */
export async function startInsight({ assets, now = timeAt }: InsightStandInOptions): Promise<InsightStandIn> {
  const accounts = { attester: newKey(), sample: newKey(), revoked: newKey(), unknown: newKey() }

  async function attest(data: CheckReceipt['data'] | ExecutionReceipt['data'], faults: InsightFaults) {
    const account = accounts[faults.signer ?? 'attester']
    const uid = receiptDigest(data)
    const signed = { uid, attester: account.address, signature: await account.sign({ hash: uid }), data }
    return {
      ...withEnvelope(signed as CheckReceipt),
      ...(faults.quoteExpiry && { validUntil: now() + LIFETIME }),
      data: {
        ...data,
        ...faults.tampered,
        ...(faults.quoteExpiry && { validUntil: String(data.validUntil) }),
      },
    }
  }

  /** No response means that the request is left hanging. */
  async function answer(incoming: IncomingMessage): Promise<Response | undefined> {
    const url = new URL(incoming.url ?? '/', standIn.url)
    standIn.requests.push(url.pathname + url.search)
    const { only } = standIn.faults
    const faults = only === undefined || only === url.searchParams.get('asset') ? standIn.faults : {}
    if (faults.hang) return undefined
    if (faults.status) return failure(faults.status, 'INTERNAL_ERROR', `failed for ${standIn.apiKey}`)
    if (incoming.headers['x-api-key'] !== standIn.apiKey) return failure(401, 'UNAUTHORIZED')
    if (![PRE_TRADE_PATH, EXECUTION_PATH].includes(url.pathname)) return failure(404, 'NOT_FOUND')
    const isCheck = url.pathname === PRE_TRADE_PATH
    if (!isCheck && !(Number(incoming.headers['content-length']) <= MAX_REQUEST_BYTES))
      return failure(413, 'VALIDATION_ERROR')
    const at = now() - (faults.ageSeconds ?? 0)
    const data = isCheck
      ? checkData(standIn.assets, querySchema.parse(Object.fromEntries(url.searchParams)), at, faults)
      : executionData(issueSchema.parse(await json(incoming)), at)
    const attestation = faults.nullAttestation ? null : await attest(data, faults)
    // The unsigned verdict is always PASS, to catch a client that reads it.
    const unsigned = { verdict: 'PASS', warnings: [' '.repeat(faults.padding ?? 0)] }
    return Response.json({ success: true, data: { ...unsigned, attestation } })
  }

  const server = createServer(async (incoming, outgoing) => {
    const response = await answer(incoming).catch((error) =>
      failure(400, 'VALIDATION_ERROR', messageOf(error)),
    )
    if (response)
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const signers = Object.entries(accounts).map(([name, { address }]) => [name, lowerAddress(address)])
  const standIn: InsightStandIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey: `ins_${randomBytes(16).toString('hex')}`,
    signers: Object.fromEntries(signers),
    assets,
    faults: {},
    requests: [],
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
  return standIn
}

function newKey(): PrivateKeyAccount {
  return privateKeyToAccount(generatePrivateKey())
}

function failure(status: number, code: string, message = code): Response {
  const headers = status < 400 ? { location: '/moved' } : undefined
  return Response.json({ success: false, error: { code, message } }, { status, headers })
}

function checkData(
  assets: InsightStandIn['assets'],
  query: z.output<typeof querySchema>,
  checkedAt: number,
  { signed }: InsightFaults,
): CheckReceipt['data'] {
  const idOf = (symbol: string): string => {
    const address = assets[symbol]?.address
    return address ? assetId(query.chainId, address) : `unresolved:${symbol}@${query.chainId}`
  }
  const usd = assets[query.asset]?.usd
  const request = {
    subjectChainId: query.chainId,
    sourceAssetId: idOf(query.asset),
    destinationAssetId: idOf(query.destinationAsset),
    action: query.action,
    tradeAmountUsd: Number(parseUnits(query.tradeAmountUsd, 6)),
    ...signed,
  }
  return {
    verdict: usd ? 'PASS' : 'BLOCK',
    consensusPrice: Number(parseUnits(usd ?? '0', PRICE_DECIMALS)),
    maxDeviationBps: 12,
    manipulationRiskBps: 300,
    participantCount: 5,
    requiredParticipantCount: 3,
    coverageStatus: 'SUFFICIENT',
    independenceStatus: 'ASSESSED',
    sourceGroupCount: 4,
    crossProviderAgreementBps: 9_980,
    maxStablecoinDepegBps: 0,
    maxDataAgeSeconds: 10,
    recommendedMaxPositionUsd: 1e12,
    reasonCodesHash: zeroHash,
    requestHash: requestDigest(request),
    evaluationScope: 'SOURCE_ASSET_ONLY',
    evaluatedAssetIdsHash: evaluatedHash(request.sourceAssetId),
    providerObservationsHash: zeroHash,
    validUntil: checkedAt + LIFETIME,
    checkedAt,
    schemaVersion: 3,
    requiredSourceGroupCount: 2,
    ...request,
  }
}

/** The stand-in reads no chain, so it leaves the fill's price undetermined. */
function executionData(issue: z.output<typeof issueSchema>, executedAt: number): ExecutionReceipt['data'] {
  const { source, destination } = issue.preTradeAttestations
  const { data } = source
  const uids: Hex[] = [source.uid, destination.uid]
  return {
    bindingMode: 'VERIFIED',
    claimRole: 'THIRD_PARTY_OBSERVATION',
    subject: issue.taker,
    taker: issue.taker,
    preTradeUid: source.uid,
    destinationPreTradeUid: destination.uid,
    preTradeUidsHash: keccak256(concat(uids)),
    requestHash: data.requestHash,
    sourceAssetId: data.sourceAssetId,
    destinationAssetId: data.destinationAssetId,
    subjectChainId: data.subjectChainId,
    settlementChainId: data.subjectChainId,
    action: 'SWAP',
    quotedPrice: Math.round(issue.quotedPrice * 10 ** PRICE_DECIMALS),
    executedPrice: 0,
    priceScale: PRICE_DECIMALS,
    quoteBasis: 'UNSPECIFIED',
    quoteBlockNumber: 0,
    quoteVenueIndependent: false,
    priceDeltaBps: 0,
    maxSlippageBps: 50,
    slippageSatisfied: false,
    quotedAmountUsd: data.tradeAmountUsd,
    executedAmountUsd: 0,
    actualFeeUsd: 0,
    measuredFieldsHash: zeroHash,
    fillStatus: 'FULL',
    priceExecutionStatus: 'UNDETERMINED',
    txHash: issue.txHash,
    blockNumber: 0,
    executedAt,
    preTradeSignedAt: data.checkedAt,
    attestationAgeAtExecSeconds: Math.max(0, executedAt - data.checkedAt),
    priceStateAgeAtExecSeconds: 0,
    participantCount: data.participantCount,
    requiredParticipantCount: 3,
    sourceGroupCount: data.sourceGroupCount,
    requiredSourceGroupCount: 2,
    independenceSatisfied: true,
    mevRiskBps: 0,
    reasonCodesHash: zeroHash,
    validUntil: executedAt + LIFETIME,
    schemaVersion: 5,
    environment: 'sandbox',
    profileId: zeroHash,
  }
}
