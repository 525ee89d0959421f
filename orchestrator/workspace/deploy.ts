import { type Address, getAddress, type LocalAccount, zeroAddress } from 'viem'
import { lowerAddress } from '../base/index.ts'
import type { Registries } from '../chain/index.ts'
import { observeCurrent } from '../gate/index.ts'
import { forgetAdmin } from '../ledger/index.ts'
import { InputError } from '../model/index.ts'
import {
  type Affirmation,
  deployRegistries,
  isDeploymentUnfinished,
  planAffirmation,
  type Roles,
  type Submission,
  submit,
} from '../owner/index.ts'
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

/** Deploys the registries, records their addresses and affirms the wallet. Run again, it does what is still undone. */
export async function deployWorkspace(
  workspace: Workspace,
  options: DeployOptions = {},
): Promise<Deployment> {
  const { config, keys, gate } = workspace
  if (config.safe)
    throw new InputError(
      `${CONFIG_FILE}: safe`,
      'has a module that is bound to the present registries',
      'Run `interlock safe remove` first.',
    )
  const [ownerKey, guardianKey] = [await keys.find('owner'), await keys.find('guardian')]
  const ownerHere = ownerKey && lowerAddress(ownerKey.address)
  const guardian = options.guardian ?? (guardianKey ? lowerAddress(guardianKey.address) : zeroAddress)
  const named = options.owner ?? ownerHere
  if (config.registries && !options.replace) {
    if (!named || !(await isDeploymentUnfinished(gate, { owner: named, guardian })))
      throw new InputError(
        `${CONFIG_FILE}: registries`,
        'is set already',
        'To affirm the wallet in them, run `interlock unfreeze`. To deploy a new set, add --replace.',
      )
  }
  const payer = ownerKey ?? (options.owner && guardianKey) ?? (await keys.need('owner'))
  const owner = named ?? lowerAddress(payer.address)
  const registries = await deployRegistries(gate, payer, { owner, guardian })
  setConfig(
    workspace.dir,
    'registries',
    Object.fromEntries(Object.entries(registries).map(([name, address]) => [name, getAddress(address)])),
  )
  gate.registries = registries
  const signer = !options.print && ownerKey && ownerHere === owner ? ownerKey : 'print'
  const affirmation = await affirmOnce(workspace, options, signer)
  await gate.ledger.write((tx) => forgetAdmin(tx, Object.keys(registries)))
  return { registries, owner, guardian, ...affirmation }
}

/** A second affirmation would end any freeze that has come since the first. */
async function affirmOnce(
  { gate }: Workspace,
  { delegates = [] }: DeployOptions,
  signer: LocalAccount | 'print',
): Promise<Submission & Pick<Affirmation, 'notes'>> {
  const done = { sent: [], calls: [], notes: [] }
  if ((await observeCurrent(gate)).snapshot.epoch > 0) return done
  const { call, notes, epoch } = await planAffirmation(gate, {
    delegates: [...(gate.account.delegates ?? []), ...delegates],
  })
  return epoch > 1 ? done : { notes, ...(await submit(gate, [call], signer, { isResumable: true })) }
}
