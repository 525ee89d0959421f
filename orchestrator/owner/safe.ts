import {
  type Abi,
  type Address,
  encodeDeployData,
  encodeFunctionData,
  getAbiItem,
  getAddress,
  type LocalAccount,
  toFunctionSignature,
  toHex,
} from 'viem'
import { controlsOf, type Installation, rulersOf, type SafeControls, SENTINEL } from '../accounts/index.ts'
import { wireBytes } from '../base/index.ts'
import { type Head, readTogether, viewAt } from '../chain/index.ts'
import { CONTRACTS, type Gate, sendAdmin } from '../gate/index.ts'
import { InputError, Refusal } from '../model/index.ts'
import { SAFE_ABI } from '../protocols/index.ts'
import type { PrintedCall } from './submit.ts'

const VERSIONS = ['1.4.1', '1.5.0']

/** Reads a Safe, and throws an `InputError` about `where` unless a module could bind the gate's key in it. */
export async function examineSafe(
  gate: Gate,
  safe: Address,
  head: Head,
  where: string,
): Promise<SafeControls> {
  const [controls] = await readTogether(viewAt(gate.rpc, head), controlsOf(safe)).catch((error) => {
    if (!(error instanceof Refusal) || error.code !== 'SAFE_UNREADABLE') throw error
    throw new InputError(
      where,
      `${getAddress(safe)} is no Safe on chain ${gate.chainId}`,
      'Create the Safe first, and give its address.',
    )
  })
  if (!VERSIONS.includes(controls.version))
    throw new InputError(
      where,
      `is a Safe of version ${controls.version}, and the module is for ${VERSIONS.join(' and ')}`,
      'Update the Safe in its settings.',
    )
  const operator = getAddress(gate.sender)
  if (controls.owners.includes(gate.sender))
    throw new InputError(
      where,
      `the operator ${operator} is one of the Safe's owners, so its key could sign around the module`,
      "Remove it from the Safe's owners, or give the gate a key of its own.",
    )
  if (controls.modules.includes(gate.sender))
    throw new InputError(
      where,
      `the operator ${operator} is itself one of the Safe's modules, so nothing bounds its key`,
      'Have the Safe disable it.',
    )
  const [rulers] = await readTogether(viewAt(gate.rpc, head), rulersOf(gate.registries))
  if (rulers.includes(gate.sender))
    throw new InputError(
      where,
      `the operator ${operator} owns a registry or has been offered one, so its key could set its own rules or end a freeze`,
      'Make the Safe the owner of both registries: transferOwnership(), then acceptOwnership().',
    )
  return controls
}

function constructorArgs({ sender, registries }: Gate, safe: Address): Address[] {
  return [safe, sender, registries.freezeSwitch, registries.policyRegistry]
}

/** Deploys a module for the gate's key, or takes up an interrupted run's until `forgetAdmin`. `payer` gets no role by that. */
export async function deployModule(gate: Gate, safe: Address, payer: LocalAccount): Promise<Address> {
  const intent = {
    contract: 'safeModule',
    functionName: 'constructor',
    args: constructorArgs(gate, safe),
  } as const
  return (await sendAdmin(gate, payer, intent, { isResumable: true })).created as Address
}

/** Whether an address holds, byte for byte, the code that deploying a module for this Safe, key and registries would give. */
export async function isOwnModule(
  gate: Gate,
  { safe, module }: Pick<Installation, 'safe' | 'module'>,
  head: Head,
): Promise<boolean> {
  const { abi, bytecode } = CONTRACTS.safeModule
  const data = encodeDeployData({ abi: abi as Abi, bytecode, args: constructorArgs(gate, safe) })
  const [expected, found] = await Promise.all([
    gate.rpc.request('eth_call', [{ data }, toHex(head.number)], wireBytes),
    gate.rpc.request('eth_getCode', [module, toHex(head.number)], wireBytes),
  ])
  return found !== '0x' && found === expected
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
