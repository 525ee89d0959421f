import { getAddress } from 'viem'
import { printable } from '../../base/index.ts'
import { InterlockError, messageOf } from '../../model/index.ts'
import { DEFAULT_PORT } from '../../monitor/index.ts'
import { assertServable, serve } from '../../servers/index.ts'
import { openWorkspace, readEnv, type Workspace } from '../../workspace/index.ts'
import { EXIT, type Invocation } from '../command.ts'
import { log } from '../log.ts'
import { integerOption } from '../options.ts'
import { print } from '../output.ts'
import { untilSignal } from '../signals.ts'
import { done, field } from '../style.ts'

type Options = { port?: string; host?: string; allowHost?: string[]; workspace?: string[]; watch?: boolean }

/** Opens and checks one of several workspaces, so that an error can name its folder. */
async function openOneOfMany(dir: string): Promise<Workspace> {
  let workspace: Workspace | undefined
  try {
    // Several wallets cannot share one key or token, so each .env wins over the environment.
    workspace = await openWorkspace({ dir, env: { ...process.env, ...readEnv(dir, {}) } })
    await assertServable(workspace)
    return workspace
  } catch (error) {
    await workspace?.close()
    if (error instanceof InterlockError) error.message = `${printable(dir)}: ${error.message}`
    throw error
  }
}

/** `interlock serve`. It reports once it listens, and drains at a signal. */
export async function run({ dir, json, options }: Invocation<Options>): Promise<number> {
  const { host, allowHost: allowedHosts, workspace: dirs = [dir], watch } = options
  const port = integerOption(options.port, '--port') ?? DEFAULT_PORT
  const workspaces: Workspace[] = []
  try {
    for (const dir of dirs)
      workspaces.push(await (dirs.length > 1 ? openOneOfMany(dir) : openWorkspace({ dir })))
    const { url, close } = await serve(workspaces, { host, port, allowedHosts, watch, log })
    const signal = untilSignal()
    const wallets = workspaces.map(({ gate }) => ({ wallet: getAddress(gate.wallet), chainId: gate.chainId }))
    const text = [
      done(
        `Serving at ${url}, behind ${workspaces.some(({ env }) => env.INTERLOCK_TOKEN) ? 'INTERLOCK_TOKEN' : 'named tokens'}. Ctrl-C stops it.`,
      ),
      ...field('MCP', `${url}/mcp`),
      ...field('JSON-RPC', `${url}/rpc`),
      ...field('Console', `${url}/`),
      ...wallets.flatMap(({ wallet, chainId }) => field('Wallet', `${wallet} on chain ${chainId}`)),
    ]
    print({ json: { url, wallets }, text }, json)
    await signal
    log('info', 'draining')
    await close()
    log('info', 'stopped')
    return EXIT.ok
  } finally {
    const warn = (error: unknown): void => log('warn', 'close', { problem: messageOf(error) })
    await Promise.all(workspaces.map(({ close }) => close().catch(warn)))
  }
}
