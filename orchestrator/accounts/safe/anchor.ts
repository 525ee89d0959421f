import { type Address, zeroAddress } from 'viem'
import { min } from '../../base/index.ts'
import { type Rpc, readTogether, type Snapshot, viewAt } from '../../chain/index.ts'
import { describeAmount, InputError, UNLIMITED } from '../../model/index.ts'
import type { Policy, PolicyWarning } from '../../policy/index.ts'
import type { ModuleBudget } from './budgets.ts'
import { compileForModule, tryCompile } from './compile.ts'
import { gateOnlyOf, idleRulesOf, thiefsFigure } from './figure.ts'
import { anchorOf, capsOf, type Installation, listedOf } from './state.ts'

/** A policy to anchor, and the one `inForce` if its text is known. A budget that was lowered on chain stays low unless `raise` is set. */
export type AnchorRequest = {
  policy: Policy
  inForce: Policy | undefined
  snapshot: Snapshot
  raise?: boolean
}

type AnchorCall =
  | { contract: 'safeModule'; functionName: 'list'; args: readonly unknown[] }
  | { contract: 'policyRegistry'; functionName: 'setPolicy'; args: readonly unknown[] }

/** The owner's calls that bring a Safe's module in line with a policy, and what the owner should know first. */
export type ModuleAnchoring = { calls: AnchorCall[]; notes: string[] }

/** Draws up the module's side of an anchoring. */
export async function planModuleAnchor(
  rpc: Rpc,
  installation: Installation,
  { policy, inForce, snapshot, raise }: AnchorRequest,
): Promise<ModuleAnchoring> {
  const { digest, budgets } = compileForModule(policy)
  const [anchor, onChain, listed] = await readTogether(
    viewAt(rpc, snapshot.head),
    anchorOf(installation),
    capsOf(installation),
    listedOf(installation),
  )
  const anchored = inForce && tryCompile(inForce)?.budgets
  const notes: string[] = []
  const loweredAt = (key: Address): bigint => {
    const standing = onChain.get(key) ?? UNLIMITED
    // With the old text unknown, any cap may be a lowered one.
    const set = anchored?.find((one) => one.key === key)?.cap ?? UNLIMITED
    return anchor.lowerings > 0n && standing < set ? standing : UNLIMITED
  }
  const capOf = ({ key, cap, token, name, recipient, rule, window }: ModuleBudget): bigint => {
    // A budget's key moves when a longer one on the same spending comes or goes.
    const former = anchored?.find(
      (one) =>
        one.token === token && one.recipient === recipient && one.rule === rule && one.window === window,
    )
    const standing = min(loweredAt(key), loweredAt(former?.key ?? key))
    if (raise || standing >= cap) return cap
    const [low, high] = [standing, cap].map((amount) => describeAmount(policy.names, token, amount))
    notes.push(
      `The budget for ${name} stays at ${low}, as lowered on chain. \`--raise\` would make it ${high}.`,
    )
    return standing
  }
  const caps = new Map(budgets.map((budget) => [budget.key, capOf(budget)]))

  const calls: AnchorCall[] = []
  const isListed = ({ key, window }: ModuleBudget): boolean => listed.get(key) === window
  // It comes first, so that no new budget is in force before it has taken over what was spent.
  if (listed.size !== budgets.length || !budgets.every(isListed)) {
    const shown = budgets.map(({ key, token, recipient, window }) => ({ key, token, recipient, window }))
    const heirOf = budgets.map((budget) => (isListed(budget) ? zeroAddress : (budget.longer ?? zeroAddress)))
    calls.push({ contract: 'safeModule', functionName: 'list', args: [shown, heirOf] })
  }
  if (
    anchor.digest !== digest ||
    onChain.size !== caps.size ||
    [...caps].some(([key, cap]) => onChain.get(key) !== cap)
  ) {
    const entries = [...caps].map(([token, cap]) => ({ token, perSpender: cap, aggregate: cap }))
    calls.push({
      contract: 'policyRegistry',
      functionName: 'setPolicy',
      args: [installation.module, digest, entries, anchor.lowerings],
    })
  }

  const takes = thiefsFigure(policy, caps).takes.map(({ text }) => text)
  notes.push(
    `A thief with the operator's key could take ${takes.join('; ') || 'nothing that the module measures'}.`,
    ...gateOnlyOf(policy).map((what) => `Only the gate enforces ${what}.`),
    ...idleRulesOf(policy).map((what) => `The ${what}.`),
  )
  return { calls, notes }
}

/** What keeps a draft from being anchored for a module. */
export function moduleLacks(policy: Policy): PolicyWarning[] {
  try {
    compileForModule(policy)
    return []
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return [{ code: 'UNBOUNDED_IN_SAFE', message: `${error.message}. ${error.hint}` }]
  }
}
