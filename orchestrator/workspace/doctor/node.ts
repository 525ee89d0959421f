import { pad, zeroAddress } from 'viem'
import { count, max } from '../../base/index.ts'
import {
  blocksIn,
  createRpc,
  createTracer,
  type Head,
  ifServed,
  isDevNode,
  type LogPage,
  PLAIN_GAS,
  READER,
  type Rpc,
  readHead,
  readNonce,
  readSlot,
  scanLogs,
  viewAt,
} from '../../chain/index.ts'
import { PERMIT2 } from '../../model/index.ts'
import { nodeUrls, type Workspace } from '../workspace.ts'
import { examine, type Finding, fail, ok, type Result, warn } from './finding.ts'
import { checkMethods, checkOverrides, OTHER_NODE } from './methods.ts'

/** How long a watcher may be down, with the node still able to show what it missed in a few requests. */
const PROBED_SECONDS = 1_800
const COMFORTABLE_RANGE = 500n

/** Checks every configured node by itself, so that a broken fallback is found before it is needed. */
export async function examineNodes(workspace: Workspace): Promise<Finding[]> {
  const findings = nodeUrls(workspace.config, workspace.env).map(async (url, index) => {
    const rpc = createRpc({ urls: [url], chainId: workspace.config.chainId })
    const name = (check: string): string => (index === 0 ? check : `fallback ${index} ${check}`)
    let head: Head | undefined
    const reached = await examine(
      name('node'),
      'Check rpcUrl in interlock.json, and that the node is up.',
      async () => {
        head = await readHead(rpc)
        return freshness(workspace, rpc, head)
      },
    )
    const at = head
    const abilities = at && [
      examine(name('trace'), OTHER_NODE, () => traceSupport(workspace, rpc, at)),
      examine(name('methods'), OTHER_NODE, () => checkMethods(rpc, at)),
      examine(name('overrides'), OTHER_NODE, () => checkOverrides(rpc, at)),
      examine(name('limits'), OTHER_NODE, () => limits(workspace, rpc, at)),
    ]
    return [...reached, ...(await Promise.all(abilities ?? []).finally(rpc.close)).flat()]
  })
  return (await Promise.all(findings)).flat()
}

async function freshness({ config }: Workspace, rpc: Rpc, head: Head): Promise<Result> {
  const age = Math.floor(Date.now() / 1000) - Number(head.timestamp)
  if (age > config.maxHeadAgeSeconds && !(await isDevNode(rpc)))
    return fail(
      `${rpc.origin} has no block newer than ${age} s`,
      "Use a node that is in sync, and check this machine's clock.",
    )
  return ok(`${rpc.origin} serves chain ${config.chainId}, at block ${head.number}`)
}

async function traceSupport({ gate }: Workspace, rpc: Rpc, head: Head): Promise<Result> {
  const terms = { gas: PLAIN_GAS, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n }
  const { source, views } = await createTracer(rpc)({
    from: gate.sender,
    head,
    steps: [{ call: { to: zeroAddress, value: 0n, data: '0x' }, terms }],
  })
  await Promise.all([viewAt(rpc, head.number), ...views].map((view) => readSlot(view, READER, pad('0x'))))
  if (source === 'debug_traceCall') return ok('debug_traceCall works')
  return warn(
    'there is no debug_traceCall, so eth_simulateV1 is used, which shows no inner calls',
    OTHER_NODE,
  )
}

async function limits({ gate }: Workspace, rpc: Rpc, head: Head): Promise<Result[]> {
  const fromBlock = max(0n, head.number - (await blocksIn(rpc, PROBED_SECONDS)) + 1n)
  const pages = scanLogs(rpc, {
    address: [PERMIT2],
    topics: [null, pad(gate.sender)],
    fromBlock,
    toBlock: head.number,
  })
  const page: LogPage | undefined = (await pages.next()).value
  await pages.return(undefined)
  if (!page) throw new Error('the node gave no logs')
  const range = page.toBlock - page.fromBlock + 1n
  const isNarrow = page.toBlock < head.number && range < COMFORTABLE_RANGE
  const logs =
    page.toBlock < head.number
      ? `logs come ${count(range, 'block')} at a time`
      : `logs for the last ${count(range, 'block')} come at once`
  const keepsState = (await ifServed(readNonce(rpc, gate.sender, fromBlock))) !== undefined
  return [
    isNarrow
      ? warn(`${logs}, so quiet blocks stay unchecked, and the search of a wallet's past is slow`, OTHER_NODE)
      : ok(logs),
    ...(keepsState
      ? []
      : [
          warn(
            'old state is not kept, so blocks that no watcher followed may stay unchecked',
            'Keep `interlock watch` running, or use an archive node.',
          ),
        ]),
  ]
}
