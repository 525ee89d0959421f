import { openWorkspace } from '../../orchestrator/workspace/index.ts'
import { type Beat, createStage, DEMO_INSIGHT_KEY, type Scene, type Venue } from './stage.ts'

/** A scene as it was played. */
export type PlayedScene = { title: string; beats: Beat[] }

/** Hears the demo as it goes. */
export type Audience = { scene(title: string, number: number): void; beat(beat: Beat): void }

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
