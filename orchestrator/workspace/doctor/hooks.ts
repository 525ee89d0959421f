import type { Hex } from 'viem'
import { quote } from '../../base/index.ts'
import { findPolicy, tryDraft } from '../../gate/index.ts'
import { InputError, messageOf } from '../../model/index.ts'
import { beyondInsight } from '../../owner/index.ts'
import { type Policy, readPinned } from '../../policy/index.ts'
import type { Workspace } from '../workspace.ts'
import { fail, ok, type Result, warn } from './finding.ts'

const MEND =
  'Restore the file, or put its `sha256sum` in policy/policy.json; the owner then runs `interlock policy anchor`.'

function modulesOf(policy: Policy | InputError | undefined): { path: string; sha256: string }[] {
  if (!policy || policy instanceof InputError || policy.writePolicy.mode === 'off') return []
  const hooks = new Set(policy.writePolicy.targets.map(({ hook }) => hook))
  return [...hooks].filter((hook) => hook.kind === 'module')
}

/** Compares each hook module with the hash that the policy in force pins, and the draft's. None is run. Warns if Insight lacks the chain. */
export async function checkHookModules({ dir, gate }: Workspace, digest: Hex): Promise<Result[]> {
  const inForce = await findPolicy(gate, digest)
  const pinned = modulesOf(inForce)
  const drafted = modulesOf(tryDraft(gate)).filter(
    ({ path, sha256 }) => !pinned.some((one) => one.path === path && one.sha256 === sha256),
  )
  const judge = (modules: typeof pinned, which: string, otherwise: typeof fail): Promise<Result>[] =>
    modules.map(({ path, sha256 }) =>
      readPinned(dir, path, sha256).then(
        () => ok(`${quote(path)} has the SHA-256 pinned in ${which}`),
        (error) => otherwise(`in ${which}, ${messageOf(error)}`, MEND),
      ),
    )
  const results = await Promise.all([
    ...judge(pinned, 'the policy in force', inForce?.writePolicy.mode === 'enforce' ? fail : warn),
    ...judge(drafted, 'the policy files', warn),
  ])
  const unserved = (inForce ? beyondInsight(inForce) : []).map(({ message }) =>
    warn(
      message,
      'Change "writePolicy" in policy/policy.json; the owner then runs `interlock policy anchor`.',
    ),
  )
  const problems = [...results.filter(({ verdict }) => verdict !== 'ok'), ...unserved]
  return problems.length > 0 ? problems : results
}
