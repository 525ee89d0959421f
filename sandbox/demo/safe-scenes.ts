import { type Address, createWalletClient, type Hex, http, parseUnits } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { safeModuleAbi, sandboxSafeBytecode } from '../../generated/contracts.ts'
import { carry, wrapForModule } from '../../orchestrator/accounts/index.ts'
import { wireBytes } from '../../orchestrator/base/index.ts'
import { describeRevert, RpcError, toRpcCall } from '../../orchestrator/chain/index.ts'
import { actionRequest } from '../../orchestrator/gate/index.ts'
import type { Call } from '../../orchestrator/model/index.ts'
import { createWatcher, reconcile } from '../../orchestrator/monitor/index.ts'
import { planAffirmation, readStatus, submit } from '../../orchestrator/owner/index.ts'
import { matchCall } from '../../orchestrator/policy/index.ts'
import {
  type Env,
  installSafe,
  interlockOf,
  openWorkspace,
  readEnv,
  scaffold,
  setConfig,
  type Workspace,
} from '../../orchestrator/workspace/index.ts'
import { startKeeperHub } from '../keeperhub/server.ts'
import { type Sandbox, startSandbox } from '../sandbox.ts'
import { throwawayDir } from '../throwaway.ts'
import { PARTIES, payUsdc, STRANGER, sandboxPolicy, stockToken, USDC } from '../world.ts'
import type { Scene, Stage } from './stage.ts'

const dollars = (whole: string): bigint => parseUnits(whole, 6)
const operatorKeyOf = ({ dir }: Sandbox): Hex => readEnv(dir, {}).INTERLOCK_WALLET_KEY as Hex

async function inWorkspace<T>(
  { dir }: Sandbox,
  env: Env,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await openWorkspace({ dir, env })
  return work(workspace).finally(workspace.close)
}

/** Plays on a chain of its own, whose workspace pays the treasury from a Safe that holds 10,000 USDC. */
async function withSafe(
  { gate: { chainId } }: Stage,
  play: (sandbox: Sandbox) => Promise<void>,
): Promise<void> {
  const dir = throwawayDir('demo')
  const rule = {
    name: 'pay-usdc',
    to: ['USDC'],
    function: 'transfer(address to, uint256 amount)',
    args: { to: { in: ['treasury'] }, amount: { max: '100 USDC' } },
  }
  scaffold(dir, {
    policy: { ...sandboxPolicy().policy, rules: [rule] },
    invariants: { version: 1, outflows: [{ asset: 'USDC', max: '150 USDC', window: '24h' }] },
  })
  const sandbox = await startSandbox({
    dir,
    chainId,
    stock: (cheats, wallet) => stockToken(cheats, wallet, '0'),
  })
  try {
    const { cheats, owner, ownerKey } = sandbox
    const safe = await cheats.deployAs(owner, sandboxSafeBytecode)
    await cheats.callAs(owner, USDC, 'mint(address,uint256)', [safe, dollars('10000')])
    const { module } = await inWorkspace(sandbox, { INTERLOCK_OWNER_KEY: ownerKey }, (workspace) =>
      installSafe(workspace, { safe }),
    )
    await cheats.callAs(owner, safe, 'enableModule(address)', [module])
    await play(sandbox)
  } finally {
    await sandbox.stop()
  }
}

/** What a thief can do with the key and the policy's text: call the module with the leaf that comes nearest. */
function thiefWith(
  sandbox: Sandbox,
  { gate, config }: Workspace,
): (to: string, amount: string) => Promise<string> {
  const account = privateKeyToAccount(operatorKeyOf(sandbox))
  const client = createWalletClient({ account, transport: http(sandbox.rpcUrl) })
  const policy = gate.draft()
  const transfer = (to: string, amount: string): Call =>
    actionRequest(gate, payUsdc(to, amount), 'theft').propose(policy.names).intent.calls[0] as Call
  const listed = carry(policy, matchCall(policy, transfer('treasury', '1 USDC')))
  let id = 0n
  return async (to, amount) => {
    const module = config.safe?.module as Address
    const { call } = wrapForModule(module, policy, id++, [{ ...listed, call: transfer(to, amount) }])
    try {
      await gate.rpc.request('eth_call', [toRpcCall(gate.sender, call), 'latest'], wireBytes)
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      return describeRevert(error.data, error.nodeMessage, safeModuleAbi).replace(/\(.*/, '')
    }
    return (await client.sendTransactionSync({ ...call, chain: null })).status
  }
}

/** With the funds in a Safe, a stolen key is held to the budget and the listed payee, and is then frozen out. */
export const stolenKey: Scene = {
  title: 'The key is stolen, and the funds are in a Safe',
  play: (stage) =>
    withSafe(stage, (sandbox) =>
      inWorkspace(sandbox, {}, async (workspace) => {
        const { say, confirm } = stage
        const { gate } = workspace
        say(
          "Another workspace keeps 10,000 USDC in a stand-in for a Safe. Its key is only the module's operator.",
        )
        const [take] = (await readStatus(gate)).safe?.thief?.takes ?? []
        confirm(
          take?.text === '150 USDC a day, to treasury',
          `Its status says that a thief could take ${take?.text}.`,
        )

        say('A thief takes the key, and calls the module with no gate in between.')
        const steal = thiefWith(sandbox, workspace)
        const toThief = await steal(STRANGER, '100 USDC')
        confirm(toThief === 'RuleNotAnchored', `100 USDC to the thief: the chain refuses (${toThief}).`)
        confirm(
          (await steal('treasury', '100 USDC')) === 'success',
          '100 USDC to the listed payee: it lands.',
        )
        const tooMuch = await steal('treasury', '100 USDC')
        confirm(tooMuch === 'OverBudget', `100 USDC more: the chain refuses (${tooMuch}).`)

        const frozen = (await createWatcher(gate).tick()).events.find(({ event }) => event === 'frozen')
        confirm(
          frozen?.details?.hash !== undefined,
          `The guardian told FreezeSwitch that ${frozen?.message}.`,
        )
        const afterwards = await steal('treasury', '1 USDC')
        confirm(afterwards === 'OperatorFrozen', `Now even 1 USDC is refused (${afterwards}).`)
        const kept = await sandbox.cheats.balanceOf(gate.wallet, USDC)
        confirm(kept === dollars('9900'), 'The Safe still holds 9,900 USDC, and the thief has none.')
      }),
    ),
}

/** Each action's id works once, so an executor that sends twice pays once. */
export const paidOnce: Scene = {
  title: 'The executor sends twice again, and a Safe pays once',
  play: (stage) =>
    withSafe(stage, async (sandbox) => {
      const { dir, rpcUrl, ownerKey, cheats } = sandbox
      const hub = await startKeeperHub({ rpcUrl, walletKey: operatorKeyOf(sandbox) })
      setConfig(dir, 'executor', { kind: 'keeperhub', url: hub.url, pollSeconds: 0.1 })
      await inWorkspace(sandbox, { KEEPERHUB_API_KEY: hub.apiKey }, async (workspace) => {
        const { gate } = workspace
        const { call } = await planAffirmation(gate, { delegates: [hub.delegate] })
        await submit(gate, [call], privateKeyToAccount(ownerKey))

        stage.say(
          "KeeperHub's stand-in is now a Safe's operator, and replays the same bug on a payment of 40 USDC.",
        )
        hub.faults.sendTwiceAfterBlocks = 6
        const { status } = await interlockOf(workspace).send(payUsdc('treasury', '40 USDC'))
        const { findings } = await reconcile(gate)
        stage.confirm(findings[0]?.class === 'duplicate', `The reconciler finds that ${findings[0]?.reason}.`)
        const paid = await cheats.balanceOf(PARTIES.treasury, USDC)
        stage.confirm(
          status === 'executed' && paid === dollars('40'),
          "The module had used the action's id, so the treasury got 40 USDC, once.",
        )
      }).finally(hub.close)
    }),
}
