import { execFile } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { promisify } from 'node:util'
import { openModelNode } from '../support/model-node.ts'
import { setUpUndeployed } from '../support/undeployed.ts'
import { duration, type Figure, percentile, timed } from './figure.ts'
import type { Rig } from './rig.ts'

const RUNS = 5
/** The three registries. */
const CONTRACTS = 3

/** `deploy` on 200 ms blocks while a third of requests lag 2 blocks: whole, and killed at each transaction in turn. */
export async function deployUnderLag({ chain, cli }: Rig): Promise<Figure[]> {
  const model = await openModelNode(chain)
  const { node } = model

  /** Its time, if it ended well and paid for each contract once. The first try dies as its nth transaction is sent. */
  async function deploy(killAtSend?: number): Promise<number | undefined> {
    const { dir, env, contractsPaidFor } = await setUpUndeployed(chain, { rpcUrl: node.url })
    const start = () => promisify(execFile)(process.execPath, [cli, 'deploy'], { cwd: dir, env })
    if (killAtSend !== undefined) {
      const doomed = start()
      const sent = new Set<unknown>()
      node.faults.intercept = ({ method, params }) => {
        if (method === 'eth_sendRawTransaction' && sent.add(params[0]).size === killAtSend)
          doomed.child.kill('SIGKILL')
        return undefined
      }
      const wasKilled = await doomed.then(
        () => false,
        ({ signal }) => signal === 'SIGKILL',
      )
      node.faults.intercept = undefined
      if (!wasKilled) return undefined
    }
    const ms = await timed(start).catch(() => undefined)
    return (await contractsPaidFor()).length === CONTRACTS ? ms : undefined
  }

  async function inTurn(kills: (number | undefined)[]): Promise<number[]> {
    const times: (number | undefined)[] = []
    for (const kill of kills) times.push(await deploy(kill))
    return times.filter((ms) => ms !== undefined)
  }

  const summary = (times: number[], of: number): string =>
    `${times.length} of ${of} succeed, in ${duration(percentile(times, 0.5))}`
  try {
    await model.start({})
    const uninterrupted = Array.from({ length: RUNS }, () => undefined)
    const baseline = `${summary(await inTurn(uninterrupted), RUNS)}, with no lag`
    node.faults.lag = () => (randomInt(3) === 0 ? 2 : 0)
    const kills = [1, 2, 3, 4]
    const [whole, resumed] = [await inTurn(uninterrupted), await inTurn(kills)]
    const target = 'all, paying for each contract once'
    return [
      {
        work: 'Deploy, a third of requests lagging',
        measured: summary(whole, RUNS),
        baseline,
        target,
        holds: whole.length === RUNS,
      },
      {
        work: 'The same, killed and run again',
        measured: summary(resumed, kills.length),
        baseline,
        target,
        holds: resumed.length === kills.length,
      },
    ]
  } finally {
    await model.stop().finally(model.close)
  }
}
