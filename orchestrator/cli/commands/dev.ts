import { join } from 'node:path'
import { getAddress } from 'viem'
import { type Dev, startDev } from '../../../sandbox/dev.ts'
import { startFork } from '../../../sandbox/fork.ts'
import { describeNode } from '../../../sandbox/provider/model-nodes.ts'
import { DEFAULT_PORT } from '../../monitor/index.ts'
import { consoleLink } from '../../servers/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { integerOption, nodeOption } from '../options.ts'
import { print } from '../output.ts'
import { createProgress } from '../progress.ts'
import { untilSignal } from '../signals.ts'
import { done, field, shellWord } from '../style.ts'
import { nextLines } from '../views/next.ts'

type Options = { port?: string; keeperhub?: boolean; fork?: string; node?: string }

/** `interlock dev`. It reports once the chain is ready, and stays up until a signal. */
export async function run({ dir, json, options }: Invocation<Options>): Promise<number> {
  const { keeperhub, fork: forkUrl } = options
  const common = {
    dir,
    keeperhub,
    node: nodeOption(options.node),
    port: integerOption(options.port, '--port'),
  }
  const signal = untilSignal()
  const progress = createProgress()
  const starting =
    forkUrl === undefined ? startDev(common) : startFork({ ...common, forkUrl, onProgress: progress.report })
  const dev = await Promise.race([signal, starting]).finally(progress.clear)
  if (typeof dev === 'number') return dev
  print(report(dev, forkUrl === undefined ? dir : dev.dir), json)
  await signal
  await dev.stop()
  return EXIT.ok
}

function report({ cheats: _cheats, stop: _stop, ...dev }: Dev, dir: string): Report {
  const overriding = Object.keys(process.env).filter(
    (name) =>
      /^(INTERLOCK_(RPC_URL|DATABASE_URL|\w+_KEY|\w+_KEYSTORE)|KEEPERHUB_API_KEY)$/.test(name) &&
      process.env[name],
  )
  const notes = [
    ...dev.notes,
    ...overriding.map((name) => `Unset ${name}: it would override this workspace.`),
  ]
  const example = dev.actions[0] ? shellWord(join(dir, dev.actions[0])) : 'FILE'
  const held = dev.actions.find((name) => name.includes('vendor'))
  const text = [
    done(`Chain ${dev.chainId} is up at ${dev.rpcUrl}. Ctrl-C stops it.`),
    ...field('Node', dev.node && describeNode(dev.node)),
    ...field('Workspace', dev.dir),
    ...field('Wallet', getAddress(dev.wallet)),
    ...field('KeeperHub', dev.keeperhubUrl && `a stand-in at ${dev.keeperhubUrl}`),
    ...field('Paid API', dev.paidApiUrl),
    ...field('Owner', [getAddress(dev.owner), `export INTERLOCK_OWNER_KEY=${dev.ownerKey}`]),
    ...approverLines(dev),
    ...field('Examples', dev.actions),
    ...notes.flatMap((note) => field('Note', note, 'yellow')),
    ...nextLines(dir, [
      [`check ${example}`, 'in another terminal: a dry run'],
      [`send ${example}`, 'the whole gate'],
      ['status', 'budgets and allowances'],
      ...(held
        ? [[`send ${shellWord(join(dir, held))}`, 'a payment that is held for the approver'] as const]
        : []),
      ['serve', 'the console; with INTERLOCK_TOKEN set, MCP and JSON-RPC too'],
    ]),
  ]
  return { json: { ...dev, notes }, text }
}

function approverLines({ approver }: Pick<Dev, 'approver'>): string[] {
  if (!approver) return []
  return [
    ...field('Approver', [
      `${approver.address}, whose throwaway key a browser's wallet can import:`,
      `export INTERLOCK_APPROVER_KEY=${approver.key}`,
    ]),
    ...field('Console', [
      "once `interlock serve` runs, with an approver's token:",
      consoleLink(`http://127.0.0.1:${DEFAULT_PORT}`, approver.token),
    ]),
  ]
}
