import { toHex } from 'viem'
import { z } from 'zod'
import { quote } from '../../base/index.ts'
import { type Gate, observe } from '../../gate/index.ts'
import { findAction, findActionByKey, stepsOf } from '../../ledger/index.ts'
import {
  addressField,
  bytesField,
  type Decision,
  expectListSchema,
  InputError,
  isVisibleTo,
  MAX_CALLS,
  parseRequest,
  storedKey,
} from '../../model/index.ts'
import { CODES, decisionError, ProviderError } from './errors.ts'
import { assertOwnAccount, type Method, quantityField, sendAction } from './method.ts'
import { targetField } from './transactions.ts'

// EIP-5792.

const idField = z.string().min(1).max(200)
const capabilitiesField = z.record(z.string(), z.looseObject({ optional: z.boolean().optional() })).optional()
const ownCapability = z.strictObject({
  expect: expectListSchema.optional(),
  optional: z.boolean().optional(),
})

const bundleSchema = z.strictObject({
  version: z.string().optional(),
  id: idField.optional(),
  from: addressField.optional(),
  chainId: quantityField,
  atomicRequired: z.boolean().optional(),
  calls: z.array(
    z.strictObject({
      to: targetField,
      data: bytesField.optional(),
      value: quantityField.optional(),
      capabilities: capabilitiesField,
    }),
  ),
  capabilities: capabilitiesField,
})

const receiptSchema = z.object({
  logs: z.array(z.object({ address: z.string(), data: z.string(), topics: z.array(z.string()) })),
  status: z.string(),
  blockHash: z.string(),
  blockNumber: z.string(),
  gasUsed: z.string(),
  transactionHash: z.string(),
})

/** A caller's own id for a bundle is its idempotency key. */
const keyOf = (id: string): string => `wallet_sendCalls:${id}`

async function isAtomic(gate: Gate): Promise<boolean> {
  const { account } = gate
  return account.isAtomic === true || account.isAtomic((await observe(gate)).snapshot)
}

async function assertServable(gate: Gate, bundle: z.output<typeof bundleSchema>): Promise<void> {
  const { from, chainId, calls, atomicRequired, capabilities: { interlock: _, ...others } = {} } = bundle
  assertOwnAccount(gate, from)
  if (chainId !== BigInt(gate.chainId))
    throw new ProviderError(CODES.unsupportedChain, `this gate serves chain ${gate.chainId}, not ${chainId}`)
  if (calls.length > MAX_CALLS)
    throw new ProviderError(CODES.bundleTooLarge, `a bundle holds at most ${MAX_CALLS} calls`)
  const needed = [others, ...calls.map(({ capabilities = {} }) => capabilities)]
    .flatMap((capabilities) => Object.entries(capabilities))
    .find(([, { optional }]) => !optional)
  if (needed)
    throw new ProviderError(
      CODES.unsupportedCapability,
      `the capability ${quote(needed[0])} is not supported`,
    )
  if (atomicRequired && calls.length > 1 && !(await isAtomic(gate)))
    throw new ProviderError(
      CODES.notAtomic,
      'this wallet sends calls one at a time; `interlock guard install` makes its bundles atomic',
    )
}

/** `wallet_sendCalls`. A refusal is an error; any other outcome gives an id to follow. */
export const sendCalls: Method = async (call) => {
  const { gate, method, params } = call
  const bundle = parseRequest(bundleSchema, params[0], method)
  const own = parseRequest(
    ownCapability,
    bundle.capabilities?.interlock ?? {},
    `${method}: capabilities.interlock`,
  )
  await assertServable(gate, bundle)
  const decision = await sendAction(call, {
    calls: bundle.calls.map(({ to, data, value }) => ({ to, data, value })),
    expect: own.expect,
    idempotencyKey: bundle.id && keyOf(bundle.id),
  }).catch((error) => {
    const isReused = error instanceof InputError && error.where === 'idempotencyKey'
    throw isReused ? new ProviderError(CODES.duplicateId, 'this id was used for other calls') : error
  })
  if (decision.status === 'blocked') throw decisionError(decision)
  return { id: bundle.id ?? decision.id, capabilities: { interlock: { decision } } }
}

function statusCode({ status, transactions }: Decision): number {
  if (status === 'held' || status === 'unknown') return 100
  if (status === 'executed') return 200
  if (status === 'partial') return 600
  return transactions.some((transaction) => transaction.status === 'reverted') ? 500 : 400
}

/** `wallet_getCallsStatus` */
export const getCallsStatus: Method = async ({ interlock, gate, method, params }) => {
  const id = parseRequest(idField, params[0], `${method}: the id`)
  const action = await gate.ledger.read(
    async (db) => (await findActionByKey(db, storedKey(keyOf(id), interlock.agent))) ?? findAction(db, id),
  )
  if (!action || !isVisibleTo(interlock.agent, action.decision))
    throw new ProviderError(CODES.unknownBundle, `there is no bundle ${quote(id)}`)
  const decision = await interlock.decision(action.decision.id)
  const steps = await gate.ledger.read((db) => stepsOf(db, decision.id))
  const mined = decision.transactions.filter(({ status }) => status === 'success' || status === 'reverted')
  return {
    version: '2.0.0',
    id,
    chainId: toHex(gate.chainId),
    status: statusCode(decision),
    atomic: steps.length > 0 ? steps.length === 1 : await isAtomic(gate),
    receipts: await Promise.all(
      mined.map(({ hash }) => gate.rpc.request('eth_getTransactionReceipt', [hash], receiptSchema)),
    ),
    capabilities: { interlock: { decision } },
  }
}

/** `wallet_getCapabilities` */
export const getCapabilities: Method = async ({ gate, method, params: [account, chains] }) => {
  assertOwnAccount(gate, parseRequest(addressField.nullish(), account, `${method}: the account`))
  const wanted = parseRequest(z.array(quantityField).nullish(), chains, `${method}: the chains`)
  if (wanted && !wanted.includes(BigInt(gate.chainId))) return {}
  const status = (await isAtomic(gate)) ? 'supported' : 'unsupported'
  return { [toHex(gate.chainId)]: { atomic: { status }, interlock: { supported: true } } }
}
