import {
  type Abi,
  type Address,
  encodeFunctionData,
  getAbiItem,
  getAddress,
  type LocalAccount,
  toFunctionSignature,
} from 'viem'
import { type Installation, moduleArguments, type SafeControls, SENTINEL } from '../accounts/index.ts'
import { type Gate, sendAdmin } from '../gate/index.ts'
import { SAFE_ABI } from '../protocols/index.ts'
import type { PrintedCall } from './submit.ts'

/** Deploys a module for the gate's key, or takes up an interrupted run's until `forgetAdmin`. `payer` gets no role by that. */
export async function deployModule(gate: Gate, safe: Address, payer: LocalAccount): Promise<Address> {
  const intent = {
    contract: 'safeModule',
    functionName: 'constructor',
    args: moduleArguments(gate, safe),
  } as const
  return (await sendAdmin(gate, payer, intent, { isResumable: true })).created as Address
}

function safeCall(safe: Address, name: 'enableModule' | 'disableModule', args: Address[]): PrintedCall {
  const item = getAbiItem({ abi: SAFE_ABI, name })
  const data = encodeFunctionData({ abi: [item] as Abi, args })
  return { to: getAddress(safe), value: '0', data, function: toFunctionSignature(item), args }
}

/** The Safe's own call that enables its module, unless it has. */
export function enablingCalls(
  { safe, module }: Installation,
  { modules }: Pick<SafeControls, 'modules'>,
): PrintedCall[] {
  return modules.includes(module) ? [] : [safeCall(safe, 'enableModule', [module])]
}

/** The Safe's own call that disables its module, unless it has. */
export function disablingCalls(
  { safe, module }: Installation,
  { modules }: Pick<SafeControls, 'modules'>,
): PrintedCall[] {
  const place = modules.indexOf(module)
  return place < 0 ? [] : [safeCall(safe, 'disableModule', [modules[place - 1] ?? SENTINEL, module])]
}
