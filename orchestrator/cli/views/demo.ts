import type { Beat } from '../../../sandbox/demo/stage.ts'
import { done, field, paint, safe } from '../style.ts'
import { verdictLines } from './decision.ts'
import type { Link } from './explorer.ts'

/** One moment of the demo, indented under its scene. */
export function beatLines(beat: Beat, link: Link): string[] {
  if ('say' in beat) return [`   ${safe(beat.say)}`]
  if ('checked' in beat) return [`   ${done(beat.checked)}`]
  const { decision } = beat
  const hashes = decision.transactions.map(({ hash }) => link(hash))
  return [...verdictLines(decision), ...field('Transaction', hashes)].map((line) => `     ${line}`)
}

/** A scene's heading. */
export function sceneLines(title: string, number: number): string[] {
  return ['', paint('bold', `${number}. ${title}`)]
}
