import { getAddress } from 'viem'
import type { Snapshot } from '../../chain/index.ts'
import { findPolicy } from '../../gate/index.ts'
import { examineSafe, isOwnModule, readSafeStatus } from '../../owner/index.ts'
import { CONFIG_FILE } from '../config.ts'
import type { Workspace } from '../workspace.ts'
import { fail, ok, type Result, warn } from './finding.ts'

/** A Safe's module is genuine, enabled and in step with the policy, and it is the operator's only way in. */
export async function checkSafe({ gate }: Workspace, snapshot: Snapshot): Promise<Result[]> {
  const { installation } = gate.account
  if (!installation) return []
  const { safe, module } = installation
  const { version, modules } = await examineSafe(gate, safe, snapshot.head, `${CONFIG_FILE}: safe.address`)
  if (!(await isOwnModule(gate, installation, snapshot.head)))
    return [
      fail(
        `${getAddress(module)} does not hold this release's module for this Safe, operator and registries`,
        'Run `interlock safe remove`, and then `interlock safe install`.',
      ),
    ]
  const policy = await findPolicy(gate, snapshot.digest)
  const problem = policy && (await readSafeStatus(gate, policy, snapshot, []))?.problem
  if (problem) throw problem

  const results = [ok(`the Safe ${version} has the module, and the operator is none of its owners`)]
  const others = modules.filter((one) => one !== module).map((one) => getAddress(one))
  if (others.length > 0)
    results.push(
      warn(
        `the Safe has other modules, which no budget here bounds: ${others.join(', ')}`,
        "Check that none of them takes orders from the operator's key.",
      ),
    )
  if (snapshot.owner !== safe)
    results.push(
      warn(
        `the registries' owner, ${getAddress(snapshot.owner)}, sets the rules and so can spend the Safe`,
        'Make the Safe the owner of both registries: transferOwnership(), then acceptOwnership().',
      ),
    )
  return results
}
