import { formatEther, getAddress, type Hex } from 'viem'
import { verifyTrail } from '../../audit/index.ts'
import { count } from '../../base/index.ts'
import { type Snapshot, viewAt } from '../../chain/index.ts'
import {
  assertMaySign,
  findPolicy,
  observeCurrent,
  policyInForce,
  type Standing,
  tryDraft,
} from '../../gate/index.ts'
import { proveWritable, startLedger, storeLines } from '../../ledger/index.ts'
import { InputError } from '../../model/index.ts'
import { isLowOnGas, needsGas, readPurses } from '../../monitor/index.ts'
import { draftForChain, findTokenFaults } from '../../owner/index.ts'
import type { Policy } from '../../policy/index.ts'
import type { Workspace } from '../workspace.ts'
import { checkActions } from './actions.ts'
import { checkAlerts } from './alerts.ts'
import { checkAllowances } from './allowances.ts'
import { estimateCost } from './cost.ts'
import { examine, type Finding, fail, ok, type Result, warn } from './finding.ts'
import { checkHookModules } from './hooks.ts'
import { examineNodes } from './node.ts'
import { checkBytecode, checkDelegation, checkRoles } from './registries.ts'
import { rehearse } from './rehearsal.ts'

const failed = (findings: readonly Finding[]): boolean => findings.some(({ verdict }) => verdict === 'fail')

/** Looks for all that is wrong with a workspace. A check that depends on one that failed is left out. */
export async function diagnose(workspace: Workspace): Promise<Finding[]> {
  const findings = await examineGate(workspace)
  if (failed(findings.filter(({ check }) => check === 'store'))) return findings
  return [...findings, ...(await examine('alerts', 'Try again.', () => checkAlerts(workspace)))]
}

async function examineGate(workspace: Workspace): Promise<Finding[]> {
  const { gate } = workspace
  const [nodes, ledger, executor, draft] = await Promise.all([
    examineNodes(workspace),
    examine('store', 'Restore it with `interlock store restore FILE`.', () => checkStore(workspace)),
    examine('executor', 'Check "executor" in interlock.json.', () => checkExecutor(workspace)),
    examine('policy files', 'Mend the file, then run `interlock policy check`.', async () =>
      ok(`they are valid, with ${count(draftForChain(gate).rules.length, 'rule')}`),
    ),
  ])
  const findings = [...nodes, ...ledger, ...executor, ...draft]
  if (failed(nodes.filter(({ check }) => check === 'node'))) return findings
  const registries = await examine('registries', 'Check "registries" in interlock.json.', () =>
    checkBytecode(workspace),
  )
  findings.push(...registries)
  if (failed([...registries, ...ledger])) return findings

  let standing: Standing | undefined
  const freeze = await examine('freeze', 'See `interlock status`.', async () => {
    standing = await observeCurrent(gate)
    await assertMaySign(gate, standing)
    return ok(`the wallet and this store are affirmed, in epoch ${standing.snapshot.epoch}`)
  })
  const snapshot = standing?.snapshot
  if (!snapshot) return [...findings, ...freeze]
  const rest = await Promise.all([
    examine('roles', 'Check the keys in the environment.', () => checkRoles(workspace, snapshot)),
    examine('delegation', 'See `interlock status`.', () => checkDelegation(workspace, snapshot)),
    examine('safe', 'Check "safe" in interlock.json.', () => checkOnChainRules(workspace, snapshot)),
    examine('digest', 'The owner runs `interlock policy anchor`.', () =>
      checkDigest(workspace, snapshot, failed(draft)),
    ),
    examine('tokens', 'Check "tokens" in policy/policy.json.', () => checkTokens(workspace, snapshot)),
    examine('approvals', 'See `interlock status`.', () => checkAllowances(workspace, snapshot)),
    examine('hooks', 'Check "writePolicy" in policy/policy.json.', () =>
      checkHookModules(workspace, snapshot.digest),
    ),
    examine('actions', 'See `interlock status`.', () => checkActions(workspace)),
    examine('gas', 'Try again.', () => checkGas(workspace, snapshot)),
    examine('cost', 'Try again.', () => estimateCost(workspace)),
  ])
  findings.push(...freeze, ...rest.flat())
  if (failed(findings.filter(({ check }) => !check.startsWith('fallback')))) return findings
  const rehearsal = await examine('rehearsal', 'Try again, and see docs/reference/codes.md.', async () =>
    rehearse(gate, needsGas(gate, await readablePolicies(workspace, snapshot.digest))),
  )
  return [...findings, ...rehearsal]
}

async function checkStore({ gate, env }: Workspace): Promise<Result> {
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  await gate.ledger.write(proveWritable)
  const { entries, problems } = await verifyTrail({ lines: storeLines(gate.ledger) })
  const [problem] = problems
  if (problem)
    return fail(
      `its trail is broken: ${problem.reason}`,
      'See `interlock audit verify`, and restore a backup with `interlock store restore FILE`.',
    )
  return ok(
    `${env.INTERLOCK_DATABASE_URL ? 'PostgreSQL' : 'SQLite'} can be written, and its trail of ${count(entries, 'entry', 'entries')} is whole`,
  )
}

async function checkExecutor({ gate }: Workspace): Promise<Result> {
  const { executor } = gate.account
  await executor.unlock?.()
  return ok((await executor.examine?.()) ?? `the ${executor.name} executor is set up`)
}

async function checkOnChainRules({ gate }: Workspace, snapshot: Snapshot): Promise<Result[]> {
  const remarks = await gate.account.onChainRules?.examine(await findPolicy(gate, snapshot.digest), snapshot)
  return (remarks ?? []).map(({ text, mend }) => (mend ? warn(text, mend) : ok(text)))
}

async function checkDigest(
  { gate }: Workspace,
  { digest, policyVersion }: Snapshot,
  isDraftBroken: boolean,
): Promise<Result> {
  const { rules } = await policyInForce(gate, digest)
  if (rules.length === 0)
    return fail(
      'the policy in force has no rule, so it allows no action',
      'Add a rule to policy/policy.json; the owner then runs `interlock policy anchor`.',
    )
  if (!isDraftBroken && gate.draft().digest === digest)
    return ok(`the files are the policy in force, version ${policyVersion}`)
  return warn(
    'the files differ from the policy in force',
    'See `interlock policy diff`; the owner then runs `interlock policy anchor`.',
  )
}

/** The policy in force and the draft, as far as each can be read. Other checks report one that cannot. */
async function readablePolicies({ gate }: Workspace, digest: Hex): Promise<Policy[]> {
  return [await findPolicy(gate, digest), tryDraft(gate)].filter(
    (policy): policy is Policy => policy !== undefined && !(policy instanceof InputError),
  )
}

async function checkTokens(workspace: Workspace, { head, digest }: Snapshot): Promise<Result[]> {
  const policies = await readablePolicies(workspace, digest)
  const view = viewAt(workspace.gate.rpc, head.number)
  const distinct = new Map(policies.map((policy) => [policy.digest, policy.names]))
  const faults = await Promise.all([...distinct.values()].map((names) => findTokenFaults(view, names)))
  const problems = faults
    .flat()
    .map(({ name, field, problem, mend }) =>
      fail(
        `${name} ${problem} (the draft or the one in force)`,
        `See tokens.${name}.${field} in policy/policy.json. ${mend} The owner then runs \`interlock policy anchor\`.`,
      ),
    )
  if (problems.length === 0) return [ok('every token matches the chain')]
  return [...new Map(problems.map((problem) => [problem.text, problem])).values()]
}

async function checkGas(workspace: Workspace, snapshot: Snapshot): Promise<Result[]> {
  const { gate } = workspace
  const isNeeded = needsGas(gate, await readablePolicies(workspace, snapshot.digest))
  return (await readPurses(gate, snapshot)).map((purse) => {
    const { payer, address, balance, perTransaction } = purse
    const held = `the ${payer} holds ${formatEther(balance)} ETH`
    const isEmpty = balance < perTransaction
    if (!isEmpty && !(isLowOnGas(purse) && (isNeeded || payer === 'guardian'))) return ok(held)
    return (isEmpty && isNeeded && payer !== 'guardian' ? fail : warn)(
      `${held}, and a transaction may need ${formatEther(perTransaction)}`,
      `Send ETH to ${getAddress(address)}.`,
    )
  })
}
