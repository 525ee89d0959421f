import { type Address, encodeDeployData, getAddress, toHex } from 'viem'
import { safeModuleAbi, safeModuleBytecode } from '../../../generated/contracts.ts'
import { wireBytes } from '../../base/index.ts'
import { type Head, readTogether, type Snapshot, viewAt } from '../../chain/index.ts'
import { InputError, Refusal } from '../../model/index.ts'
import type { Policy } from '../../policy/index.ts'
import type { Remark } from '../account.ts'
import { controlsOf, type Installation, rulersOf, type SafeControls, type Site } from './state.ts'
import { readSafeStatus } from './status.ts'

const VERSIONS = ['1.4.1', '1.5.0']

/** Reads a Safe, and throws an `InputError` about `where` unless a module could bind the gate's key in it. */
export async function examineSafe(
  site: Site,
  safe: Address,
  head: Head,
  where: string,
): Promise<SafeControls> {
  const [controls] = await readTogether(viewAt(site.rpc, head), controlsOf(safe)).catch((error) => {
    if (!(error instanceof Refusal) || error.code !== 'SAFE_UNREADABLE') throw error
    throw new InputError(
      where,
      `${getAddress(safe)} is no Safe on chain ${site.chainId}`,
      'Create the Safe first, and give its address.',
    )
  })
  if (!VERSIONS.includes(controls.version))
    throw new InputError(
      where,
      `is a Safe of version ${controls.version}, and the module is for ${VERSIONS.join(' and ')}`,
      'Update the Safe in its settings.',
    )
  const operator = getAddress(site.sender)
  if (controls.owners.includes(site.sender))
    throw new InputError(
      where,
      `the operator ${operator} is one of the Safe's owners, so its key could sign around the module`,
      "Remove it from the Safe's owners, or give the gate a key of its own.",
    )
  if (controls.modules.includes(site.sender))
    throw new InputError(
      where,
      `the operator ${operator} is itself one of the Safe's modules, so nothing bounds its key`,
      'Have the Safe disable it.',
    )
  const [rulers] = await readTogether(viewAt(site.rpc, head), rulersOf(site.registries))
  if (rulers.includes(site.sender))
    throw new InputError(
      where,
      `the operator ${operator} owns a registry or has been offered one, so its key could set its own rules or end a freeze`,
      'Make the Safe the owner of both registries: transferOwnership(), then acceptOwnership().',
    )
  return controls
}

/** What the module of this Safe, key and registries is deployed with. */
export function moduleArguments(
  { sender, registries }: Site,
  safe: Address,
): [Address, Address, Address, Address] {
  return [safe, sender, registries.freezeSwitch, registries.policyRegistry]
}

/** Whether an address holds, byte for byte, the code that deploying a module for this Safe, key and registries would give. */
export async function isOwnModule(
  site: Site,
  { safe, module }: Pick<Installation, 'safe' | 'module'>,
  head: Head,
): Promise<boolean> {
  const args = moduleArguments(site, safe)
  const data = encodeDeployData({ abi: safeModuleAbi, bytecode: safeModuleBytecode, args })
  const [expected, found] = await Promise.all([
    site.rpc.request('eth_call', [{ data }, toHex(head.number)], wireBytes),
    site.rpc.request('eth_getCode', [module, toHex(head.number)], wireBytes),
  ])
  return found !== '0x' && found === expected
}

/** Throws unless a module is genuine, enabled and in step with the policy, and is the operator's only way in. */
export async function examineInstallation(
  site: Site,
  installation: Installation,
  policy: Policy | undefined,
  { head, owner }: Snapshot,
): Promise<Remark[]> {
  const { safe, module } = installation
  const { version, modules } = await examineSafe(site, safe, head, 'interlock.json: safe.address')
  if (!(await isOwnModule(site, installation, head)))
    throw new InputError(
      'interlock.json: safe.module',
      `${getAddress(module)} does not hold this release's module for this Safe, operator and registries`,
      'Run `interlock safe remove`, and then `interlock safe install`.',
    )
  const problem = policy && (await readSafeStatus(site, installation, policy, head, [])).problem
  if (problem) throw problem

  const remarks: Remark[] = [
    { text: `the Safe ${version} has the module, and the operator is none of its owners` },
  ]
  const others = modules.filter((one) => one !== module).map((one) => getAddress(one))
  if (others.length > 0)
    remarks.push({
      text: `the Safe has other modules, which no budget here bounds: ${others.join(', ')}`,
      mend: "Check that none of them takes orders from the operator's key.",
    })
  if (owner !== safe)
    remarks.push({
      text: `the registries' owner, ${getAddress(owner)}, sets the rules and so can spend the Safe`,
      mend: 'Make the Safe the owner of both registries: transferOwnership(), then acceptOwnership().',
    })
  return remarks
}
