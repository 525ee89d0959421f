import {
  type Abi,
  type Address,
  encodeDeployData,
  encodeFunctionData,
  getContractAddress,
  type Hex,
  keccak256,
  type LocalAccount,
  stringToHex,
  toHex,
} from 'viem'
import {
  auditAnchorAbi,
  auditAnchorBytecode,
  freezeSwitchAbi,
  freezeSwitchBytecode,
  guardedAccountAbi,
  guardedAccountBytecode,
  policyRegistryAbi,
  policyRegistryBytecode,
  safeModuleAbi,
  safeModuleBytecode,
} from '../../../generated/contracts.ts'
import { isSignedCall, signCall } from '../../accounts/index.ts'
import { createQueues, lowerAddress, max, wireQuantity } from '../../base/index.ts'
import {
  describeRevert,
  feesAt,
  RpcError,
  readNonce,
  readTip,
  readTransaction,
  sendSigned,
  toRpcCall,
  withHeadroom,
  withinBlock,
} from '../../chain/index.ts'
import {
  type AdminAttempt,
  readAdminAttempts,
  recordAdminLanding,
  recordEvent,
  saveAdminAttempts,
  saveAdminBlock,
} from '../../ledger/index.ts'
import { InputError, InterlockError, ignoreRefusal, Refusal } from '../../model/index.ts'
import { readHeadAfterAdmin } from './admin-head.ts'
import { type AdminLanding, awaitLanding, findLanding } from './admin-landing.ts'
import { type Gate, perGate } from './gate.ts'

/** Interlock's own contracts. */
export const CONTRACTS = {
  freezeSwitch: { abi: freezeSwitchAbi, bytecode: freezeSwitchBytecode },
  policyRegistry: { abi: policyRegistryAbi, bytecode: policyRegistryBytecode },
  auditAnchor: { abi: auditAnchorAbi, bytecode: auditAnchorBytecode },
  guardedAccount: { abi: guardedAccountAbi, bytecode: guardedAccountBytecode },
  safeModule: { abi: safeModuleAbi, bytecode: safeModuleBytecode },
} satisfies Record<string, { abi: Abi; bytecode: Hex }>

/** All that an owner's or guardian's key is ever asked to sign. It stands in for stages 0 to 3. */
const ADMIN_FUNCTIONS = {
  freezeSwitch: ['freeze', 'affirm', 'setGuardian'],
  policyRegistry: ['setPolicy', 'lowerCaps', 'setGuardian'],
  auditAnchor: ['anchorKeyed'],
  safeModule: ['list'],
} as const

type Registry = keyof typeof ADMIN_FUNCTIONS

/** A call of a registry, or of a Safe's module, by the owner or guardian. */
export type AdminCall = {
  [name in Registry]: {
    contract: name
    functionName: (typeof ADMIN_FUNCTIONS)[name][number]
    args: readonly unknown[]
  }
}[Registry]

/** A registry call, or the deployment of one of Interlock's own contracts. */
export type AdminIntent =
  AdminCall | { contract: keyof typeof CONTRACTS; functionName: 'constructor'; args: readonly unknown[] }

/** An admin intent that has landed. `created` is a deployment's address. */
export type AdminResult = {
  contract: string
  functionName: string
  hash: Hex
  block: bigint
  created?: Address
}

/** The target and calldata of an admin intent, for whoever signs it. */
export function encodeAdmin(
  gate: Gate,
  { contract, functionName, args }: AdminIntent,
): { to?: Address; data: Hex } {
  const abi: Abi = CONTRACTS[contract].abi
  if (functionName === 'constructor')
    return { data: encodeDeployData({ abi, args, bytecode: CONTRACTS[contract].bytecode }) }
  if (!(ADMIN_FUNCTIONS[contract] as readonly string[]).includes(functionName))
    throw new Refusal('FUNCTION_NOT_ALLOWED', `${functionName} is not an admin function of ${contract}`)
  const addresses: Partial<Record<Registry, Address>> = { ...gate.account.contracts, ...gate.registries }
  const to = addresses[contract]
  if (!to) throw new Refusal('FUNCTION_NOT_ALLOWED', 'this workspace has no module')
  return { to, data: encodeFunctionData({ abi, functionName, args }) }
}

/**
 * With `isResumable`, the store keeps each attempt until `forgetAdmin`. The same intent then takes up a transaction
 * that an interrupted run has sent, and is not paid for again.
 */
export type AdminOptions = { isResumable?: boolean }

/** One intent on its way. Any of `attempts` may still land. */
type Sending = {
  gate: Gate
  account: LocalAccount
  from: Address
  intent: AdminIntent
  call: ReturnType<typeof encodeAdmin>
  attempts: AdminAttempt[]
  /** The name under which the store keeps the attempts, if it does. */
  key: string | undefined
}

/** Each key signs one at a time, apart from the others, so that no stalled signer holds up a freeze. */
const signingOf = perGate(() => createQueues<Address>())

function keyOf(gate: Gate, intent: AdminIntent): string {
  const { to, data } = encodeAdmin(gate, intent)
  return `${intent.contract}:${keccak256(stringToHex(`${to ?? ''}${data}`))}`
}

function createdBy({ from, nonce }: AdminAttempt): Address {
  return lowerAddress(getContractAddress({ from, nonce: BigInt(nonce) }))
}

/** Where a resumable deployment has landed, unless it has been forgotten. It asks only the store. */
export async function findDeployed(gate: Gate, intent: AdminIntent): Promise<Address | undefined> {
  const key = keyOf(gate, intent)
  const attempts = await gate.ledger.read((db) => readAdminAttempts(db, key))
  const landed = attempts.find(({ landedIn }) => landedIn !== undefined)
  return landed && createdBy(landed)
}

/** Simulates an admin intent, records it, signs it locally and waits for it to land. */
export async function sendAdmin(
  gate: Gate,
  account: LocalAccount,
  intent: AdminIntent,
  { isResumable = false }: AdminOptions = {},
): Promise<AdminResult> {
  const { contract, functionName } = intent
  const from = lowerAddress(account.address)
  if (from === gate.sender)
    throw new InputError(
      `${contract}.${functionName}`,
      "cannot be signed with the wallet's own key",
      'The owner and the guardian each need a key of their own.',
    )
  const call = encodeAdmin(gate, intent)
  const key = isResumable ? keyOf(gate, intent) : undefined
  const attempts = key ? await gate.ledger.read((db) => readAdminAttempts(db, key)) : []
  const { attempt, status, block } = await land({ gate, account, from, intent, call, attempts, key })
  const { hash } = attempt
  await gate.ledger.write((tx) =>
    recordAdminLanding(tx, { contract, functionName, key, attempt, status, block }),
  )
  if (status !== 'success')
    throw new InterlockError('REVERTED', `${contract}.${functionName} reverted in ${hash}`)
  // A node can give a receipt a moment before its head includes the block.
  await readHeadAfterAdmin(gate).catch(ignoreRefusal)
  return { contract, functionName, hash, block, created: call.to ? undefined : createdBy(attempt) }
}

/** A node that lags gives a nonce that is used. A later one is signed only once the chain shows who used it. */
async function land(sending: Sending): Promise<AdminLanding> {
  const { gate, from, key } = sending
  let deadline: number | undefined
  for (;;) {
    if (sending.attempts.length > 0) {
      const head = await readHeadAfterAdmin(gate)
      const { landing, open } = await findLanding(gate.rpc, sending.attempts, head)
      if (landing) return landing
      sending.attempts = open
    }
    const sendAgain = await signingOf(gate)(from, () => signAndSend(sending))
    deadline ??= Date.now() + gate.settings.waitMs
    const outcome = await awaitLanding(gate.rpc, sending.attempts, { deadline, sendAgain })
    if (outcome.state === 'landed') return outcome.landing
    if (outcome.state === 'pending' || Date.now() >= deadline) {
      const hint = key
        ? 'Run the same command again: it takes up from there.'
        : 'Look it up, and run `interlock status` before you try again.'
      const { hash } = sending.attempts.at(-1) as AdminAttempt
      throw new InterlockError('PENDING', `transaction ${hash} was sent and has not landed yet`, { hint })
    }
    sending.attempts = []
    await gate.ledger.write((tx) => saveAdminBlock(tx, outcome.block))
  }
}

/** Adds an attempt and broadcasts it. Gives a way to broadcast it again. */
async function signAndSend(sending: Sending): Promise<() => Promise<void>> {
  const { gate, account, from, intent, call, key } = sending
  const { rpc, ledger, chainId } = gate
  const head = await readHeadAfterAdmin(gate)
  // At `latest`, a node that lags would price a call of a new contract as one of an empty address.
  const estimate = [toRpcCall(from, call), toHex(head.number)]
  const [tip, sealed, pending, gas] = await Promise.all([
    readTip(rpc),
    readNonce(rpc, from, head.number),
    readNonce(rpc, from, 'pending'),
    rpc.request('eth_estimateGas', estimate, wireQuantity).catch((error) => {
      throw explain(sending, error)
    }),
  ])
  const open = sending.attempts.filter((attempt) => attempt.from === from).map(({ nonce }) => nonce)
  const nonce = Math.min(Math.max(sealed, pending), ...open)
  const terms = { ...feesAt(head, tip), gas: max(gas, withinBlock(head, withHeadroom(gas))) }
  await ledger.write((tx) =>
    recordEvent(tx, 'admin', { event: 'authorized', ...intent, from, to: call.to, nonce, terms }),
  )
  const fields = { chainId, nonce, call, terms }
  const signed = await signCall(account, fields)
  if (!isSignedCall(signed, fields))
    throw new Refusal(
      'INTENT_CHANGED',
      `${from} signed another transaction than the ${intent.contract}.${intent.functionName} it was given`,
    )
  const hash = keccak256(signed)
  const attempts = [...sending.attempts, { from, nonce, hash, after: head.number }]
  if (key) await ledger.write((tx) => saveAdminAttempts(tx, key, attempts))
  sending.attempts = attempts
  await broadcast(sending, signed)
  return () => broadcast(sending, signed)
}

/** The pool's words for a nonce that is taken, or whose turn has not come. The chain decides what that means. */
const NONCE_CONTESTED = /already (known|imported)|nonce|replacement|in-flight transaction limit/i

/** Throws only if the node has turned the transaction down for good. */
async function broadcast(sending: Sending, signed: Hex): Promise<void> {
  const { rpc } = sending.gate
  await sendSigned(rpc, signed).catch(async (error) => {
    if (!(error instanceof RpcError)) throw error
    if (error.retryable || NONCE_CONTESTED.test(error.nodeMessage)) return
    // After a lost reply, the node may refuse the repeat of a transaction that it took.
    if (!(await readTransaction(rpc, keccak256(signed)).catch(ignoreRefusal))) throw explain(sending, error)
  })
}

function explain({ from, intent: { contract, functionName } }: Sending, error: unknown): unknown {
  if (!(error instanceof RpcError) || error.kind !== 'rejected') return error
  if (/insufficient funds/i.test(error.nodeMessage))
    return new Refusal('INSUFFICIENT_BALANCE', `${from} cannot pay the gas for ${contract}.${functionName}`, {
      hint: 'Send it some ETH.',
    })
  const why = describeRevert(error.data, error.nodeMessage, CONTRACTS[contract].abi)
  return new Refusal('WOULD_REVERT', `${contract}.${functionName} from ${from} would fail: ${why}`, {
    hint: why.includes('StaleAffirmation')
      ? 'The wallet was frozen again meanwhile. See why with `interlock status`, and try again.'
      : undefined,
  })
}
