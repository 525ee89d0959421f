import { type Address, getAddress } from 'viem'
import { compileForModule, controlsOf, examineSafe, isOwnModule, tryCompile } from '../accounts/index.ts'
import { count, lowerAddress } from '../base/index.ts'
import { readTogether, type Snapshot, viewAt } from '../chain/index.ts'
import { catchUp, changeWallet, findPolicy, type Gate, observeCurrent } from '../gate/index.ts'
import {
  actionsWithStatus,
  forgetAdmin,
  liveAllowances,
  liveSignatures,
  openActions,
  recordEvent,
  recordModule,
} from '../ledger/index.ts'
import { InputError } from '../model/index.ts'
import { deployModule, disablingCalls, enablingCalls, type Submission, submit } from '../owner/index.ts'
import { readPolicyText } from '../policy/index.ts'
import { installationOf } from './account.ts'
import { CONFIG_FILE, type Config, setConfig } from './config.ts'
import { readDraft } from './draft.ts'
import { openWorkspace, type Workspace } from './workspace.ts'

/** `module` is one that is deployed already. With `print`, the owner's key signs nothing but the deployment. */
export type InstallOptions = { safe?: Address; module?: Address; print?: boolean }

/** How far a Safe's module has come. `calls` are for the Safe to make, in one transaction. */
export type SafeChange = Submission & { safe: Address; module: Address; notes: string[] }

/** What is open was checked for the old wallet, and would be settled against the new one. */
async function assertQuiet(gate: Gate, where: string): Promise<void> {
  await catchUp(gate)
  const open = await gate.ledger.read(async (db) => [
    ...(await openActions(db)),
    ...(await actionsWithStatus(db, 'held', 1)),
    ...(await liveSignatures(db)),
  ])
  if (open.length > 0)
    throw new InputError(
      where,
      'the wallet has actions that are open or held, or signatures that are live',
      '`interlock status` lists them. Try again once they have ended.',
    )
}

/**
 * Deploys and records a module for a Safe, and anchors the policy in force for it. From then on the workspace's
 * wallet is the Safe. Run again, it gives what is still undone.
 */
export async function installSafe(workspace: Workspace, options: InstallOptions): Promise<SafeChange> {
  const { dir, config, env, gate } = workspace
  const { safe = config.safe?.address, module = config.safe?.module } = options
  if (!safe) throw new InputError('--safe', 'is missing', "Give the Safe's address.")
  if (config.safe && (config.safe.address !== safe || config.safe.module !== module))
    throw new InputError(
      `${CONFIG_FILE}: safe`,
      'names another Safe or module',
      'Run `interlock safe remove` first.',
    )
  const { snapshot } = await observeCurrent(gate)
  const controls = await examineSafe(gate, safe, snapshot.head, '--safe')
  if (module && !(await isOwnModule(gate, { safe, module }, snapshot.head)))
    throw new InputError(
      options.module ? '--module' : `${CONFIG_FILE}: safe.module`,
      "does not hold this release's module for this Safe, operator and registries",
      'Check the address, or leave it out to deploy one.',
    )
  const notes = config.safe ? [] : await adopt(workspace, snapshot, safe, module)

  const installed = await openWorkspace({ dir, env })
  try {
    const installation = installationOf(installed.config.safe as NonNullable<Config['safe']>, gate)
    const anchored = await anchor(installed, options)
    const enabling = enablingCalls(installation, controls)
    await recordPrinted(installed.gate, enabling)
    if (snapshot.owner !== safe)
      notes.push(
        `The registries' owner, ${getAddress(snapshot.owner)}, sets the rules and so can spend the Safe. Make the Safe their owner, unless that key is as well kept.`,
      )
    return {
      safe,
      module: installation.module,
      sent: anchored.sent,
      calls: [...anchored.calls, ...enabling],
      notes: [...anchored.notes, ...notes],
    }
  } finally {
    await installed.close()
  }
}

/** Makes the Safe the workspace's wallet, with a new module unless one is given. */
async function adopt(
  { dir, gate, keys }: Workspace,
  snapshot: Snapshot,
  safe: Address,
  given: Address | undefined,
): Promise<string[]> {
  await assertQuiet(gate, '--safe')
  const inForce = await findPolicy(gate, snapshot.digest)
  // With neither policy fit for the module, installing it would only stop the wallet.
  if (inForce && !tryCompile(readPolicyText(inForce.text, safe))) compileForModule(readDraft(dir, safe))

  const payer = keys.has('guardian') && !keys.has('owner') ? 'guardian' : 'owner'
  const module = given ?? (await deployModule(gate, safe, await keys.need(payer)))
  const standing = (await gate.ledger.read(liveAllowances)).length
  await gate.ledger.write((tx) => recordModule(tx, { safe, module }))
  await changeWallet(gate, safe, snapshot)
  setConfig(dir, 'safe', { address: getAddress(safe), module: getAddress(module) })
  await gate.ledger.write((tx) => forgetAdmin(tx, ['safeModule']))
  return [
    'Start every running server and watcher again, so that they act for the Safe.',
    `Nothing guards what the operator ${getAddress(gate.sender)} holds itself${standing > 0 ? `, and its ${count(standing, 'allowance')} will go unwatched` : ''}. Leave it only ETH for gas.`,
  ]
}

/** Anchors the policy in force for the module: by the owner's key, or among the Safe's calls if the Safe is the owner. */
async function anchor(
  { gate, keys }: Workspace,
  { print }: InstallOptions,
): Promise<Submission & { notes: string[] }> {
  const { snapshot } = await observeCurrent(gate)
  const policy = await findPolicy(gate, snapshot.digest)
  const later = {
    sent: [],
    calls: [],
    notes: ['Nothing can be sent until the owner runs `interlock policy anchor`.'],
  }
  const { onChainRules } = gate.account
  if (!policy || !onChainRules || onChainRules.lacksIn(policy).length > 0) return later
  const { calls, notes } = await onChainRules.planAnchor({ policy, inForce: policy, snapshot })
  if (calls.length === 0) return { sent: [], calls: [], notes }
  if (snapshot.owner === gate.wallet) return { ...(await submit(gate, calls, 'print')), notes }
  const key = print ? undefined : await keys.find('owner')
  if (!key || lowerAddress(key.address) !== snapshot.owner) return later
  return { ...(await submit(gate, calls, key)), notes }
}

async function recordPrinted({ ledger }: Gate, calls: Submission['calls']): Promise<void> {
  if (calls.length > 0) await ledger.write((tx) => recordEvent(tx, 'admin', { event: 'printed', calls }))
}

/** Gives the Safe's call that disables its module. Once that has been made, it makes the key the wallet again. */
export async function removeSafe({ dir, config, gate }: Workspace): Promise<SafeChange> {
  if (!config.safe)
    throw new InputError(`${CONFIG_FILE}: safe`, 'is not set', 'This workspace has no module to remove.')
  const installation = installationOf(config.safe, gate)
  const { safe, module } = installation
  const { snapshot } = await observeCurrent(gate)
  const [controls] = await readTogether(viewAt(gate.rpc, snapshot.head), controlsOf(safe))
  const calls = disablingCalls(installation, controls)
  await recordPrinted(gate, calls)
  if (calls.length > 0) return { safe, module, sent: [], calls, notes: [] }

  await assertQuiet(gate, `${CONFIG_FILE}: safe`)
  await gate.ledger.write((tx) => recordModule(tx, installation))
  await changeWallet(gate, gate.sender, (await observeCurrent(gate)).snapshot)
  setConfig(dir, 'safe', undefined)
  return { safe, module, sent: [], calls, notes: ['Start every running server and watcher again.'] }
}
