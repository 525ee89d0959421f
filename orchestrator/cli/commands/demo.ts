import { type Audience, playDemo } from '../../../sandbox/demo/demo.ts'
import type { Scene, Venue } from '../../../sandbox/demo/stage.ts'
import { startOnTestnet, TESTNET_SCENES } from '../../../sandbox/demo/testnet.ts'
import { InputError } from '../../model/index.ts'
import type { Invocation, Report } from '../command.ts'
import { nodeOption } from '../options.ts'
import { print } from '../output.ts'
import { untilSignal } from '../signals.ts'
import { done } from '../style.ts'
import { beatLines, sceneLines } from '../views/demo.ts'
import { linkFor } from '../views/explorer.ts'
import { nextLines } from '../views/next.ts'

/** `interlock demo` */
export async function run({
  json,
  options,
}: Invocation<{ rpc?: string; node?: string }>): Promise<Report | number> {
  const { rpc } = options
  const node = nodeOption(options.node)
  if (rpc !== undefined && node)
    throw new InputError(
      '--node',
      'cannot go with --rpc',
      'Give one of them: a model node has a chain of its own.',
    )
  if (rpc === undefined) {
    // Loaded here, so that a demo with a funded key loads no stand-in.
    const { MODEL_NODE_SCENES, SCENES, startDemo } = await import('../../../sandbox/demo/local.ts')
    const where = node ? `a throwaway chain behind a ${node} plan's limits` : 'a throwaway chain'
    return play(json, where, () => startDemo(node), node ? MODEL_NODE_SCENES : SCENES)
  }
  return play(json, 'a testnet', () => startOnTestnet(rpc, process.env), TESTNET_SCENES)
}

async function play<Place extends Venue>(
  json: boolean,
  where: string,
  start: () => Promise<Place>,
  story: Scene<Place>[],
): Promise<Report | number> {
  const signal = untilSignal()
  const show = (text: string[]): void => void (json || print({ json: undefined, text }, false))
  show([`Interlock stands between an agent and its wallet's signature. Setting up on ${where}…`])
  const venue = await Promise.race([signal, start()])
  if (typeof venue === 'number') return venue
  show([done('The owner has deployed the registries, affirmed the wallet and anchored its policy.')])
  const link = linkFor({ chainId: venue.chainId, rpc: new URL(venue.rpcUrl) })
  const audience: Audience = {
    scene: (title, number) => show(sceneLines(title, number)),
    beat: (beat) => show(beatLines(beat, link)),
  }
  const scenes = await Promise.race([signal, playDemo(venue, audience, story)]).finally(venue.stop)
  if (typeof scenes === 'number') return scenes
  const text = [
    '',
    done(`All ${scenes.length} scenes went as told, with real transactions on ${where}.`),
    ...nextLines('.', [['dev --dir sandbox', 'a local chain with the same policy, for you to try']]),
  ]
  return { json: { ok: true, scenes }, text }
}
