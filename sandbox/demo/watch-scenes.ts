import { setTimeout as sleep } from 'node:timers/promises'
import { type Address, formatEther, type Hex, pad, parseEther, toHex, zeroAddress } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { z } from 'zod'
import { readNonce } from '../../orchestrator/chain/index.ts'
import { createWatcher, reconcile } from '../../orchestrator/monitor/index.ts'
import { planAffirmation, submit } from '../../orchestrator/owner/index.ts'
import { PROXY_SLOTS } from '../../orchestrator/protocols/index.ts'
import {
  interlockOf,
  openWorkspace,
  readEnv,
  scaffold,
  setConfig,
} from '../../orchestrator/workspace/index.ts'
import { startKeeperHub } from '../keeperhub/server.ts'
import { type Sandbox, startSandbox } from '../sandbox.ts'
import { throwawayDir } from '../throwaway.ts'
import { approveUsdc, PARTIES, payUsdc, STRANGER, sandboxPolicy, stockToken } from '../world.ts'
import type { Scene, Stage } from './stage.ts'

const walletKeyOf = ({ dir }: Sandbox): Hex => readEnv(dir, {}).INTERLOCK_WALLET_KEY as Hex

/** How long a watcher may take to see what a node that lags shows late. */
const WATCH_MS = 30_000

/** Has a watcher look until it reports an event of this kind. */
async function watchFor(watcher: ReturnType<typeof createWatcher>, kind: string) {
  for (const deadline = Date.now() + WATCH_MS; Date.now() < deadline; await sleep(200)) {
    const found = (await watcher.tick()).events.find(({ event }) => event === kind)
    if (found) return found
  }
  return undefined
}

/** The watcher takes an allowance back from a spender whose code has changed. */
export const upgrade: Scene = {
  title: 'A spender is upgraded after it was approved',
  async play({ say, lands, refused, confirm, gate, sandbox: { cheats } }) {
    const watcher = createWatcher(gate)
    await lands(approveUsdc('exchange', '1 USDC'))
    await watcher.tick()
    say("The sandbox points the exchange's ERC-1967 slot at a stranger's code, as an upgrade would.")
    const change = [PARTIES.exchange, PROXY_SLOTS.implementation, pad(STRANGER)]
    await cheats.rpc.request('anvil_setStorageAt', change, z.unknown())
    await cheats.rpc.request('evm_mine', [], z.unknown())
    const revoked = await watchFor(watcher, 'revoked')
    confirm(
      revoked !== undefined,
      `The watcher revoked it through the gate, and read back that ${revoked?.message}.`,
    )
    await refused(approveUsdc('exchange', '1 USDC'), 'invariants', 'SPENDER_FLAGGED')
  },
}

/** The watcher freezes for a delegation that no poll could have seen in place. */
export const takeover: Scene = {
  title: 'A thief borrows the wallet for one transaction',
  async play({ say, refused, confirm, gate, owner, sandbox }) {
    const { chainId, wallet } = gate
    const { rpc } = sandbox.cheats
    const stolen = privateKeyToAccount(walletKeyOf(sandbox))
    const first = await readNonce(rpc, wallet, 'latest')
    const tuple = async (address: Address, nonce: number) => {
      const { r, s, yParity = 0 } = await stolen.signAuthorization({ address, chainId, nonce })
      return { address, chainId: toHex(chainId), nonce: toHex(nonce), r, s, yParity: toHex(yParity) }
    }
    say(
      'With a stolen key, the thief delegates the wallet (EIP-7702) and undoes it at once. It leaves no log.',
    )
    const [from] = await rpc.request('eth_accounts', [], z.array(z.string()))
    const authorizationList = [await tuple(STRANGER, first), await tuple(zeroAddress, first + 1)]
    await rpc.request('eth_sendTransactionSync', [{ from, to: from, authorizationList }], z.unknown())
    const frozen = await watchFor(createWatcher(gate), 'frozen')
    confirm(frozen?.details?.hash !== undefined, `The guardian told FreezeSwitch that ${frozen?.message}.`)
    await refused(payUsdc('treasury', '5 USDC'), 'freeze', 'DELEGATION_CHANGED')
    say('In earnest the owner would now move the funds to a new key. Here the owner affirms again.')
    await submit(gate, [(await planAffirmation(gate)).call], owner)
  },
}

/** The reconciler finds a second transaction that the executor never mentioned. */
export const duplicate: Scene = {
  title: 'The executor sends one payment twice',
  async play(stage) {
    const dir = throwawayDir('demo')
    scaffold(dir, sandboxPolicy())
    const { chainId } = stage.gate
    const sandbox = await startSandbox({
      dir,
      chainId,
      stock: (cheats, wallet) => stockToken(cheats, wallet, '0'),
    })
    await sendTwice(stage, sandbox).finally(sandbox.stop)
  },
}

async function sendTwice({ say, confirm }: Stage, sandbox: Sandbox): Promise<void> {
  const { dir, rpcUrl, ownerKey, cheats } = sandbox
  const hub = await startKeeperHub({ rpcUrl, walletKey: walletKeyOf(sandbox) })
  try {
    setConfig(dir, 'executor', { kind: 'keeperhub', url: hub.url, pollSeconds: 0.1 })
    const workspace = await openWorkspace({ dir, env: { KEEPERHUB_API_KEY: hub.apiKey } })
    const { gate } = workspace
    try {
      const { call } = await planAffirmation(gate, { delegates: [hub.delegate] })
      await submit(gate, [call], privateKeyToAccount(ownerKey))
      say(
        'Another wallet pays 0.0004 ETH through a stand-in for KeeperHub, which replays a bug once reported of it.',
      )
      say('It sends the payment sponsored, then directly 7 blocks later, and reports only the second.')
      hub.faults.sendTwiceAfterBlocks = 6
      await interlockOf(workspace).send({ to: 'treasury', value: '0.0004 ETH' })
      const { findings, assets, froze } = await reconcile(gate)
      confirm(findings[0]?.class === 'duplicate', `The reconciler finds that ${findings[0]?.reason}.`)
      const paid = await cheats.balanceOf(PARTIES.treasury)
      confirm(
        paid === parseEther('0.0008') && assets[0]?.actual === `${formatEther(paid)} ETH`,
        `Authorized: ${assets[0]?.authorized}. Actual: ${assets[0]?.actual}. The excess counts against the budget.`,
      )
      confirm(froze?.hash !== undefined, 'That wallet is frozen until its owner has looked.')
    } finally {
      await workspace.close()
    }
  } finally {
    await hub.close()
  }
}
