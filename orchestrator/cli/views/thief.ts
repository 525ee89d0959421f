import type { ThiefsFigure } from '../../accounts/index.ts'
import { field } from '../style.ts'

/** What someone with the operator's key could take from a Safe, and what that figure leaves out. */
export function thiefLines({ takes, unmeasured }: ThiefsFigure): string[] {
  const lines = takes.map(({ text }) => `could take ${text}`)
  return [
    ...field('A thief', lines.length > 0 ? lines : 'could take nothing that the module measures'),
    ...field('Unmeasured', unmeasured, 'yellow'),
  ]
}
