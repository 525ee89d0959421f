import type { Hex } from 'viem'
import { isDevNode, type StateView, viewAt } from '../chain/index.ts'
import { type AdminCall, findPolicy, type Gate, observeCurrent } from '../gate/index.ts'
import { recordPolicy } from '../ledger/index.ts'
import { describeAmount, InputError, UNLIMITED } from '../model/index.ts'
import { assertNoOpenWords, POLICY_FILE, type Policy } from '../policy/index.ts'
import { findTokenFaults } from './token-check.ts'

/** The owner's calls that put the draft in force: none if it is in force already. */
export type PolicyAnchoring = { digest: Hex; calls: AdminCall[]; notes: string[] }

/** The draft, which must be for the workspace's chain. */
export function draftForChain(gate: Gate): Policy {
  const draft = gate.draft()
  if (draft.chainId === gate.chainId) return draft
  throw new InputError(
    `${POLICY_FILE}: chainId`,
    `is ${draft.chainId}, but the workspace is on chain ${gate.chainId}`,
    'Addresses mean nothing on another chain: check each, then correct it.',
  )
}

/** The name under which the policy of `interlock dev` lists its approver. */
export const DEV_APPROVER = 'dev-approver'

/** That approver's key is printed and kept in the clear, and a policy that began in `dev` may be taken anywhere. */
async function assertNoDevApprover({ rpc }: Gate, { names }: Policy): Promise<void> {
  if (names.addresses.has(DEV_APPROVER) && !(await isDevNode(rpc)))
    throw new InputError(
      `${POLICY_FILE}: addresses.${DEV_APPROVER}`,
      'is the throwaway approver of `interlock dev`, and this is not a local chain',
      "Remove it, and list a real approver's address under another name.",
    )
}

/** Wrong decimals would scale every amount and every cap alike, so no later check could notice. */
async function assertTokensMatch(view: StateView, { names }: Policy): Promise<void> {
  const [fault, ...more] = await findTokenFaults(view, names)
  if (!fault) return
  const others = more.map(({ name, problem }) => `; ${name} ${problem}`).slice(0, 5)
  throw new InputError(
    `${POLICY_FILE}: tokens.${fault.name}.${fault.field}`,
    `${fault.name} ${fault.problem}${others.join('')}`,
    fault.mend,
  )
}

/** Keeps the draft's text and draws up its anchoring. A cap that was lowered on chain stays low unless `raise` is set. */
export async function planPolicyAnchor(
  gate: Gate,
  options: { raise?: boolean } = {},
): Promise<PolicyAnchoring> {
  const draft = draftForChain(gate)
  const { snapshot } = await observeCurrent(gate)
  if (draft.digest !== snapshot.digest) assertNoOpenWords(draft)
  await assertNoDevApprover(gate, draft)
  await assertTokensMatch(viewAt(gate.rpc, snapshot.head.number), draft)
  const inForce = await findPolicy(gate, snapshot.digest)
  const notes: string[] = []
  const caps = [...draft.limits.allowances].map(([token, wanted]) => {
    const choose = (field: 'perSpender' | 'aggregate'): bigint => {
      const onChain = snapshot.caps.get(token)?.[field]
      // With the old text unknown, any cap may be a lowered one.
      const anchored = inForce ? (inForce.limits.allowances.get(token)?.[field] ?? 0n) : UNLIMITED
      if (
        options.raise ||
        onChain === undefined ||
        snapshot.lowerings === 0 ||
        onChain >= anchored ||
        onChain >= wanted[field]
      )
        return wanted[field]
      const [low, high] = [onChain, wanted[field]].map((amount) => describeAmount(draft.names, token, amount))
      notes.push(`The ${field} cap stays at ${low}, as lowered on chain. \`--raise\` would make it ${high}.`)
      return onChain
    }
    return { token, perSpender: choose('perSpender'), aggregate: choose('aggregate') }
  })
  const copy = await gate.account.onChainRules?.planAnchor({
    policy: draft,
    inForce,
    snapshot,
    raise: options.raise,
  })
  await gate.ledger.write((tx) => recordPolicy(tx, draft))
  const isCurrent =
    snapshot.digest === draft.digest &&
    caps.length === snapshot.caps.size &&
    caps.every(
      ({ token, perSpender, aggregate }) =>
        snapshot.caps.get(token)?.perSpender === perSpender &&
        snapshot.caps.get(token)?.aggregate === aggregate,
    )
  const call: AdminCall = {
    contract: 'policyRegistry',
    functionName: 'setPolicy',
    args: [gate.sender, draft.digest, caps, BigInt(snapshot.lowerings)],
  }
  return {
    digest: draft.digest,
    calls: [...(isCurrent ? [] : [call]), ...(copy?.calls ?? [])],
    notes: [...notes, ...(copy?.notes ?? [])],
  }
}
