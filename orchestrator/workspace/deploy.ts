import { type Address, getAddress, zeroAddress } from 'viem'
import { lowerAddress } from '../base/index.ts'
import type { Registries } from '../chain/index.ts'
import { InputError } from '../model/index.ts'
import {
  type Affirmation,
  deployRegistries,
  planAffirmation,
  type Roles,
  type Submission,
  submit,
} from '../owner/index.ts'
import { executorDelegates } from './account.ts'
import { CONFIG_FILE, setConfig } from './config.ts'
import type { Workspace } from './workspace.ts'

/** The roles default to the keys within reach. With `print`, the affirmation is left for the owner to make. */
export type DeployOptions = Partial<Roles> & {
  delegates?: readonly Address[]
  print?: boolean
  replace?: boolean
}

/** A new set of registries, and what became of the wallet's affirmation. */
export type Deployment = Roles & Submission & Pick<Affirmation, 'notes'> & { registries: Registries }

/** Deploys the registries, records their addresses and affirms the wallet. */
export async function deployWorkspace(
  workspace: Workspace,
  options: DeployOptions = {},
): Promise<Deployment> {
  const { config, keys, gate } = workspace
  if (config.registries && !options.replace)
    throw new InputError(
      `${CONFIG_FILE}: registries`,
      'is set already',
      'To affirm the wallet in them, run `interlock unfreeze`. To deploy a new set, add --replace.',
    )
  const [ownerKey, guardianKey] = [await keys.find('owner'), await keys.find('guardian')]
  const payer = ownerKey ?? (options.owner && guardianKey) ?? (await keys.need('owner'))
  const owner = options.owner ?? lowerAddress(payer.address)
  const guardian = options.guardian ?? (guardianKey ? lowerAddress(guardianKey.address) : zeroAddress)
  const registries = await deployRegistries(gate, payer, { owner, guardian })
  setConfig(
    workspace.dir,
    'registries',
    Object.fromEntries(Object.entries(registries).map(([name, address]) => [name, getAddress(address)])),
  )
  gate.registries = registries
  const { call, notes } = await planAffirmation(gate, {
    delegates: [...executorDelegates(config), ...(options.delegates ?? [])],
  })
  const isOwnerHere = !options.print && ownerKey && lowerAddress(ownerKey.address) === owner
  return {
    registries,
    owner,
    guardian,
    notes,
    ...(await submit(gate, [call], isOwnerHere ? ownerKey : 'print')),
  }
}
