import { BASE_SEPOLIA, openWorkspace, scaffold } from '../../orchestrator/workspace/index.ts'
import { type Sandbox, startSandbox } from '../sandbox.ts'
import { throwawayDir } from '../throwaway.ts'
import { sandboxPolicy, stockToken } from '../world.ts'
import { adapts, respects } from './agent-scenes.ts'
import { audit } from './audit-scene.ts'
import { allowances, drip, lie, payment, stranger } from './gate-scenes.ts'
import { editedPolicy, freeze } from './owner-scenes.ts'
import { type Beat, createStage, type Scene, type Venue } from './stage.ts'
import { DEMO_INSIGHT_KEY, guardedBundle, priceEvidence } from './swap-scenes.ts'
import { duplicate, takeover, upgrade } from './watch-scenes.ts'

/** The story, in order. `adapts` spends the last USDC, and `audit` looks back on all the others. */
export const SCENES: Scene[] = [
  payment,
  stranger,
  lie,
  allowances,
  drip,
  editedPolicy,
  freeze,
  upgrade,
  takeover,
  duplicate,
  adapts,
  respects,
  priceEvidence,
  guardedBundle,
  audit,
]

/** The scenes that need no stand-in and no cheat, and so can play on a public chain. */
export const TESTNET_SCENES: Scene<Venue>[] = [
  payment,
  stranger,
  lie,
  allowances,
  drip,
  editedPolicy,
  freeze,
  adapts,
  respects,
  audit,
]

/** A scene as it was played. */
export type PlayedScene = { title: string; beats: Beat[] }

/** Hears the demo as it goes. */
export type Audience = { scene(title: string, number: number): void; beat(beat: Beat): void }

/** Starts the demo's chain, with a workspace in a temporary folder. */
export function startDemo(): Promise<Sandbox> {
  const dir = throwawayDir('demo')
  scaffold(dir, sandboxPolicy())
  return startSandbox({
    dir,
    chainId: BASE_SEPOLIA,
    stock: (cheats, wallet) => stockToken(cheats, wallet, '100'),
  })
}

/** Plays the story. Throws as soon as an outcome is not the one that a scene tells of. */
export async function playDemo<Place extends Venue>(
  sandbox: Place,
  audience: Audience | undefined,
  scenes: Scene<Place>[],
): Promise<PlayedScene[]> {
  const env = { INTERLOCK_OWNER_KEY: sandbox.ownerKey, INSIGHT_API_KEY: DEMO_INSIGHT_KEY }
  const workspace = await openWorkspace({ dir: sandbox.dir, env })
  const played: PlayedScene[] = []
  try {
    const stage = createStage(sandbox, workspace, await workspace.keys.need('owner'), (beat) => {
      played.at(-1)?.beats.push(beat)
      audience?.beat(beat)
    })
    for (const { title, play } of scenes) {
      played.push({ title, beats: [] })
      audience?.scene(title, played.length)
      await play(stage)
    }
    return played
  } finally {
    await workspace.close()
  }
}
