import {
  type AbiFunction,
  type Address,
  getAbiItem,
  getAddress,
  type Hex,
  type LocalAccount,
  toFunctionSignature,
} from 'viem'
import { type Json, toJson } from '../base/index.ts'
import {
  type AdminCall,
  type AdminOptions,
  type AdminResult,
  CONTRACTS,
  encodeAdmin,
  type Gate,
  observeCurrent,
  sendAdmin,
} from '../gate/index.ts'
import { recordEvent } from '../ledger/index.ts'
import { ignoreRefusal } from '../model/index.ts'

/** A call for a Safe or a hardware wallet to make. */
export type PrintedCall = { to: Address; value: '0'; data: Hex; function: string; args: Json }

/** What became of some owner's calls: they were sent, or are left for the owner to make. */
export type Submission = { sent: AdminResult[]; calls: PrintedCall[] }

/** An admin call in the form that other wallets take. */
export function printCall(gate: Gate, call: AdminCall): PrintedCall {
  const { to, data } = encodeAdmin(gate, call)
  const item = getAbiItem({
    abi: CONTRACTS[call.contract].abi as readonly AbiFunction[],
    name: call.functionName,
  })
  return {
    to: getAddress(to as Address),
    value: '0',
    data,
    function: toFunctionSignature(item as AbiFunction),
    args: toJson(call.args),
  }
}

/** Sends calls with a key or, with `'print'`, gives them back. Either way the trail records them. */
export async function submit(
  gate: Gate,
  calls: readonly AdminCall[],
  signer: LocalAccount | 'print',
  options?: AdminOptions,
): Promise<Submission> {
  if (signer === 'print') {
    const printed = calls.map((call) => printCall(gate, call))
    await gate.ledger.write((tx) => recordEvent(tx, 'admin', { event: 'printed', calls: printed }))
    return { sent: [], calls: printed }
  }
  const sent: AdminResult[] = []
  for (const call of calls) sent.push(await sendAdmin(gate, signer, call, options))
  // They have landed whether or not the node can show it yet, and the next action will see them.
  await observeCurrent(gate).catch(ignoreRefusal)
  return { sent, calls: [] }
}
