import { type Audience, playDemo, startDemo } from '../../sandbox/demo/demo.ts'
import type { Invocation, Report } from '../command.ts'
import { print } from '../output.ts'
import { untilSignal } from '../signals.ts'
import { done } from '../style.ts'
import { beatLines, sceneLines } from '../views/demo.ts'
import { nextLines } from '../views/next.ts'

/** `interlock demo` */
export async function run({ json }: Invocation): Promise<Report | number> {
  const signal = untilSignal()
  const show = (text: string[]): void => void (json || print({ json: undefined, text }, false))
  const audience: Audience = {
    scene: (title, number) => show(sceneLines(title, number)),
    beat: (beat) => show(beatLines(beat)),
  }
  show(["Interlock stands between an agent and its wallet's signature. Starting a throwaway chain…"])
  const sandbox = await Promise.race([signal, startDemo()])
  if (typeof sandbox === 'number') return sandbox
  show([done('The owner has deployed the registries, affirmed the wallet and anchored its policy.')])
  const scenes = await Promise.race([signal, playDemo(sandbox, audience)]).finally(sandbox.stop)
  if (typeof scenes === 'number') return scenes
  const text = [
    '',
    done(
      `All ${scenes.length} scenes went as told, with real transactions on a local chain that is now gone.`,
    ),
    ...nextLines('.', [['dev --dir sandbox', 'the same chain and policy, for you to try']]),
  ]
  return { json: { ok: true, scenes }, text }
}
