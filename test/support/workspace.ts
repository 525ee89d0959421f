import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Address, toHex } from 'viem'
import { afterAll, expect } from 'vitest'
import type { Entry } from '../../orchestrator/audit/index.ts'
import type { Registries } from '../../orchestrator/chain/index.ts'
import type { Gate } from '../../orchestrator/gate/index.ts'
import type { Action, Decision, Interlock, Stage } from '../../orchestrator/index.ts'
import { trailPages } from '../../orchestrator/ledger/index.ts'
import type { AffirmOptions } from '../../orchestrator/owner/affirm.ts'
import { planAffirmation, planPolicyAnchor, submit } from '../../orchestrator/owner/index.ts'
import { INVARIANTS_FILE, POLICY_FILE } from '../../orchestrator/policy/index.ts'
import {
  CONFIG_FILE,
  deployWorkspace,
  interlockOf,
  openUndeployed,
  openWorkspace,
  type Workspace,
  writeJsonFile,
} from '../../orchestrator/workspace/index.ts'
import type { WorkspaceOptions } from '../../orchestrator/workspace/workspace.ts'
import { startChain, type TestAccount, type TestChain } from './chain.ts'
import { newSchema, SUITE_POSTGRES } from './postgres.ts'

/** The two policy files, less their `version` and `chainId`. */
export type Rules = { policy?: object; invariants?: object }

/** What differs from a plain local wallet with 10 ETH, an owner and a guardian. */
export type SetUp = Rules & {
  /** Laid over `interlock.json`, such as a proxy's `rpcUrl`. */
  config?: object
  /** Laid over the environment. An undefined value removes a key. */
  env?: Record<string, string | undefined>
  wallet?: TestAccount
  options?: Omit<WorkspaceOptions, 'dir' | 'env'>
}

/** A real workspace in a temporary folder: affirmed, with its policy anchored. */
export type TestWorkspace = Interlock & {
  dir: string
  /** The wallet's and guardian's keys. The owner's is left out, as it is in production. */
  env: Record<string, string | undefined>
  wallet: TestAccount
  owner: TestAccount
  guardian: TestAccount
  registries: Registries
  workspace: Workspace
  gate: Gate
  /** Writes the files without anchoring them. What is left out stays as it was. */
  write(rules: Rules): void
  /** Writes the files, and has the owner anchor them. */
  anchor(rules?: Rules & { raise?: boolean }): Promise<void>
  unfreeze(options?: AffirmOptions): Promise<void>
  /** Sends, and asserts that it landed. */
  lands(action: Action): Promise<Decision>
  /** Sends, and asserts that it stopped at a stage, with a code if given, and that the wallet's nonce is unchanged. */
  refuses(action: Action, stage: Stage, code?: string): Promise<Decision>
  trail(): Promise<Entry[]>
  /** Opens the folder again, as a restart after a change to `interlock.json` would. */
  reopen(): Promise<TestWorkspace>
}

type Governance = { owner: TestAccount; guardian: TestAccount; registries?: Registries }

const governance = new WeakMap<TestChain, Governance>()
const opened: { dir: string; close(): Promise<void> }[] = []

/** A temporary folder that `closeWorkspaces` removes. */
export function tempDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'interlock-'))
  opened.push({ dir, close: async () => {} })
  return dir
}

/** Closes and removes every workspace made so far. A file that calls `useChain` need not call it. */
export async function closeWorkspaces(): Promise<void> {
  for (const { dir, close } of opened.splice(0).reverse()) {
    await close()
    rmSync(dir, { recursive: true, force: true })
  }
}

/** Starts a chain for a whole test file. After the file's own `afterAll` hooks, its workspaces are closed and it stops. */
export async function useChain(): Promise<TestChain> {
  const chain = await startChain()
  afterAll(async () => {
    await closeWorkspaces()
    await chain.stop()
  })
  return chain
}

/** A set-up's `env` that keeps its store in SQLite under `npm run test:postgres` too. */
export const ON_SQLITE = { INTERLOCK_DATABASE_URL: undefined }

/** Sets up a new wallet. All wallets on one chain share its registries, owner and guardian. */
export async function setUpWorkspace(chain: TestChain, setUp: SetUp = {}): Promise<TestWorkspace> {
  const roles = governance.get(chain) ?? {
    owner: await chain.newAccount(),
    guardian: await chain.newAccount(),
  }
  governance.set(chain, roles)
  const { owner, guardian } = roles
  const wallet = setUp.wallet ?? (await chain.newAccount())
  const chainId = chain.client.chain.id
  const dir = tempDir()
  const env = {
    INTERLOCK_WALLET_KEY: wallet.key,
    INTERLOCK_GUARDIAN_KEY: guardian.key,
    ...(SUITE_POSTGRES && { INTERLOCK_DATABASE_URL: await newSchema(SUITE_POSTGRES) }),
    ...setUp.env,
  }
  const write = ({ policy, invariants }: Rules): void => {
    if (policy) writeJsonFile(join(dir, POLICY_FILE), { version: 1, chainId, ...policy })
    if (invariants) writeJsonFile(join(dir, INVARIANTS_FILE), { version: 1, ...invariants })
  }
  write({ policy: setUp.policy ?? { rules: [] }, invariants: setUp.invariants ?? {} })
  const config = {
    chainId,
    rpcUrl: chain.url,
    wallet: wallet.address,
    registries: roles.registries,
    ...setUp.config,
  }
  writeJsonFile(join(dir, CONFIG_FILE), config)

  const isFirst = !roles.registries
  if (isFirst) {
    const bare = await openUndeployed({ dir, env: { ...env, INTERLOCK_OWNER_KEY: owner.key } })
    roles.registries = (
      await deployWorkspace(bare, { guardian: guardian.address }).finally(bare.close)
    ).registries
  }
  const opening = await openFolder(chain, { dir, env, wallet, owner, guardian, write }, setUp.options)
  if (!isFirst) await opening.unfreeze({ delegates: opening.gate.account.delegates })
  await opening.anchor()
  return opening
}

async function openFolder(
  chain: TestChain,
  folder: Pick<TestWorkspace, 'dir' | 'env' | 'wallet' | 'owner' | 'guardian' | 'write'>,
  options: SetUp['options'],
): Promise<TestWorkspace> {
  const { dir, env, wallet, owner, write } = folder
  const workspace = await openWorkspace({ ...options, dir, env })
  const { gate } = workspace
  const interlock = interlockOf(workspace)
  opened.push({ dir, close: interlock.close })

  const unfreeze = async (options?: AffirmOptions): Promise<void> => {
    await submit(gate, [(await planAffirmation(gate, options)).call], owner.account)
  }
  const anchor = async (rules: Rules & { raise?: boolean } = {}): Promise<void> => {
    write(rules)
    await submit(gate, (await planPolicyAnchor(gate, rules)).calls, owner.account)
  }

  return {
    ...interlock,
    ...folder,
    ...{ registries: gate.registries, workspace, gate, anchor, unfreeze },
    reopen: () => openFolder(chain, folder, options),
    async lands(action) {
      const decision = await interlock.send(action)
      expect(decision, decision.reason).toMatchObject({ status: 'executed' })
      return decision
    },
    async refuses(action, stage, code) {
      const nonce = await chain.nonce(wallet.address)
      const decision = await interlock.send(action)
      expect(decision, decision.reason).toMatchObject({
        status: 'blocked',
        stage,
        ...(code && { code }),
        transactions: [],
      })
      expect(await chain.client.getTransactionCount({ address: wallet.address, blockTag: 'pending' })).toBe(
        nonce,
      )
      return decision
    },
    async trail() {
      const entries: Entry[] = []
      for await (const lines of trailPages(gate.ledger))
        entries.push(...lines.map((line) => JSON.parse(line)))
      return entries
    },
  }
}

/** A rule that lets the wallet call one function of some targets with any arguments. */
export function openRule(name: string, to: string[], signature: string, extra: object = {}): object {
  const inner = signature.slice(signature.indexOf('(') + 1, -1)
  const count = inner === '' ? 0 : inner.replace(/\((?:[^()]|\([^()]*\))*\)/g, '').split(',').length
  return {
    name,
    to,
    function: signature,
    args: Object.fromEntries(Array.from({ length: count }, (_, index) => [index, 'any'])),
    ...extra,
  }
}

/** The rules, caps and names of the design's example, for a 6-decimal token and three spenders. */
export function everydayRules(usdc: Address, treasury: Address): Required<Rules> {
  const spenders = Object.fromEntries([1, 2, 3].map((n) => [`spender${n}`, toHex(0xbeef0 + n, { size: 20 })]))
  return {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury, ...spenders },
      rules: [
        { name: 'pay-eth', to: ['treasury', 'self'], maxValue: '100 ETH' },
        {
          name: 'pay-usdc',
          to: ['USDC'],
          function: 'transfer(address to, uint256 amount)',
          args: { to: { in: ['treasury'] }, amount: { max: '100 USDC' } },
        },
        {
          name: 'approve',
          to: ['USDC'],
          function: 'approve(address spender, uint256 amount)',
          args: { spender: { in: Object.keys(spenders) } },
        },
        { name: 'revoke', revokes: true },
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC' }],
      outflows: [
        { asset: 'ETH', max: '0.001 ETH', window: '24h' },
        { asset: 'USDC', max: '500 USDC', window: '7d' },
      ],
    },
  }
}

/** A token transfer. */
export function transfer(token: string, to: string, amount: string | bigint): Action & { to: string } {
  return { to: token, function: 'transfer(address,uint256)', args: [to, amount] }
}

/** An approval. */
export function approve(token: string, spender: string, amount: string | bigint): Action & { to: string } {
  return { to: token, function: 'approve(address,uint256)', args: [spender, amount] }
}
