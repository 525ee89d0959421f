import { type Address, zeroAddress } from 'viem'
import {
  anchorOf,
  capsOf,
  compileForModule,
  gateOnlyOf,
  type Installation,
  idleRulesOf,
  listedOf,
  type ModuleBudget,
  thiefsFigure,
  tryCompile,
} from '../accounts/index.ts'
import { min } from '../base/index.ts'
import { readTogether, type Snapshot, viewAt } from '../chain/index.ts'
import { type AdminCall, findPolicy, type Gate } from '../gate/index.ts'
import { describeAmount, InputError, UNLIMITED } from '../model/index.ts'
import type { Policy, PolicyWarning } from '../policy/index.ts'

/** The owner's calls that bring a Safe's module in line with a policy, and what the owner should know first. */
export type ModuleAnchoring = { calls: AdminCall[]; notes: string[] }

/** Draws up the module's side of an anchoring. A budget that was lowered on chain stays low unless `raise` is set. */
export async function planModuleAnchor(
  gate: Gate,
  installation: Installation,
  { policy, snapshot, raise }: { policy: Policy; snapshot: Snapshot; raise?: boolean },
): Promise<ModuleAnchoring> {
  const { digest, budgets } = compileForModule(policy)
  const [anchor, onChain, listed] = await readTogether(
    viewAt(gate.rpc, snapshot.head),
    anchorOf(installation),
    capsOf(installation),
    listedOf(installation),
  )
  const inForce = await findPolicy(gate, snapshot.digest)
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

  const calls: AdminCall[] = []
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

/** What keeps a draft from being anchored for the wallet's module, if it has one. */
export function moduleLacks({ account }: Gate, policy: Policy): PolicyWarning[] {
  try {
    if (account.installation) compileForModule(policy)
    return []
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return [{ code: 'UNBOUNDED_IN_SAFE', message: `${error.message}. ${error.hint}` }]
  }
}
