import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Abi,
  type Address,
  encodeDeployData,
  encodeFunctionData,
  getContractAddress,
  type Hex,
  keccak256,
  type LocalAccount,
} from 'viem'
import { z } from 'zod'
import {
  auditAnchorAbi,
  auditAnchorBytecode,
  freezeSwitchAbi,
  freezeSwitchBytecode,
  guardedAccountAbi,
  guardedAccountBytecode,
  policyRegistryAbi,
  policyRegistryBytecode,
} from '../../../generated/contracts.ts'
import { isSignedCall, signCall } from '../../accounts/index.ts'
import { createQueues, lowerAddress } from '../../base/index.ts'
import {
  describeRevert,
  estimateGas,
  feesAt,
  type Receipt,
  RpcError,
  readHead,
  readNonce,
  readReceipt,
  readTip,
  readTransaction,
  withHeadroom,
} from '../../chain/index.ts'
import { recordEvent } from '../../ledger/index.ts'
import { InputError, InterlockError, ignoreRefusal, Refusal } from '../../model/index.ts'
import { type Gate, perGate } from './gate.ts'

/** Interlock's own contracts. */
export const CONTRACTS = {
  freezeSwitch: { abi: freezeSwitchAbi, bytecode: freezeSwitchBytecode },
  policyRegistry: { abi: policyRegistryAbi, bytecode: policyRegistryBytecode },
  auditAnchor: { abi: auditAnchorAbi, bytecode: auditAnchorBytecode },
  guardedAccount: { abi: guardedAccountAbi, bytecode: guardedAccountBytecode },
} satisfies Record<string, { abi: Abi; bytecode: Hex }>

/** All that an owner's or guardian's key is ever asked to sign. It stands in for stages 0 to 3. */
const ADMIN_FUNCTIONS = {
  freezeSwitch: ['freeze', 'affirm', 'setGuardian'],
  policyRegistry: ['setPolicy', 'lowerCaps', 'setGuardian'],
  auditAnchor: ['anchorKeyed'],
} as const

type Registry = keyof typeof ADMIN_FUNCTIONS

/** A call of a registry by its owner or guardian. */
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
  return { to: gate.registries[contract], data: encodeFunctionData({ abi, functionName, args }) }
}

/** Each key signs one at a time, apart from the others, so that no stalled signer holds up a freeze. */
const signingOf = perGate(() => createQueues<Address>())

/** Simulates an admin intent, records it, signs it locally and waits for it to land. */
export async function sendAdmin(
  gate: Gate,
  account: LocalAccount,
  intent: AdminIntent,
): Promise<AdminResult> {
  const { rpc, ledger, chainId } = gate
  const { contract, functionName } = intent
  const from = lowerAddress(account.address)
  if (from === gate.wallet)
    throw new InputError(
      `${contract}.${functionName}`,
      "cannot be signed with the wallet's own key",
      'The owner and the guardian each need a key of their own.',
    )
  const call = encodeAdmin(gate, intent)
  const explain = (error: unknown): never => {
    if (!(error instanceof RpcError) || error.kind !== 'rejected') throw error
    if (/insufficient funds/i.test(error.nodeMessage))
      throw new Refusal(
        'INSUFFICIENT_BALANCE',
        `${from} cannot pay the gas for ${contract}.${functionName}`,
        { hint: 'Send it some ETH.' },
      )
    const why = describeRevert(error.data, error.nodeMessage, CONTRACTS[contract].abi)
    throw new Refusal('WOULD_REVERT', `${contract}.${functionName} from ${from} would fail: ${why}`)
  }

  return signingOf(gate)(from, async () => {
    const [head, tip, nonce, gas] = await Promise.all([
      readHead(rpc),
      readTip(rpc),
      readNonce(rpc, from, 'pending'),
      estimateGas(rpc, from, call).catch(explain),
    ])
    const terms = { ...feesAt(head, tip), gas: withHeadroom(gas) }
    await ledger.write((tx) =>
      recordEvent(tx, 'admin', { event: 'authorized', ...intent, from, to: call.to, nonce, terms }),
    )
    const fields = { chainId, nonce, call, terms }
    const signed = await signCall(account, fields)
    if (!isSignedCall(signed, fields))
      throw new Refusal(
        'INTENT_CHANGED',
        `${from} signed another transaction than the ${contract}.${functionName} it was given`,
      )
    const hash = keccak256(signed)
    await rpc.request('eth_sendRawTransaction', [signed], z.unknown()).catch(async (error) => {
      if (error instanceof RpcError && /already (known|imported)/i.test(error.nodeMessage)) return
      // After a lost reply, the node refuses the repeat of a transaction that it took.
      if (!(await readTransaction(rpc, hash).catch(ignoreRefusal))) explain(error)
    })
    return { hash, nonce }
  }).then(async ({ hash, nonce }) => {
    const { status, blockNumber: block } = await waitForReceipt(gate, hash)
    await ledger.write((tx) =>
      recordEvent(tx, 'admin', { event: status, contract, functionName, hash, block }),
    )
    if (status !== 'success')
      throw new InterlockError('REVERTED', `${contract}.${functionName} reverted in ${hash}`)
    const created = call.to ? undefined : lowerAddress(getContractAddress({ from, nonce: BigInt(nonce) }))
    return { contract, functionName, hash, block, created }
  })
}

/** Waits until the node's head includes the transaction too, so that the next read sees it. */
async function waitForReceipt({ rpc, settings }: Gate, hash: Hex): Promise<Receipt> {
  const deadline = Date.now() + settings.waitMs
  for (let pause = 10; Date.now() < deadline; pause = Math.min(pause * 2, 500)) {
    const receipt = await readReceipt(rpc, hash)
    if (receipt && (await readHead(rpc)).number >= receipt.blockNumber) return receipt
    await sleep(pause)
  }
  throw new InterlockError('PENDING', `transaction ${hash} was sent and has not landed yet`, {
    hint: 'Look it up, and run `interlock status` before you try again.',
  })
}
