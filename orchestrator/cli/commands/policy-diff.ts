import { count } from '../../base/index.ts'
import { diffPolicy } from '../../owner/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { field } from '../style.ts'

const KINDS = {
  loosens: ['Loosens', 'red'],
  tightens: ['Tightens', 'green'],
  changes: ['Changes', 'yellow'],
} as const

/** `interlock policy diff` */
export function run({ dir }: Invocation): Promise<Report> {
  return withWorkspace(dir, async ({ gate }) => {
    const diff = await diffPolicy(gate)
    const { draftDigest, inForceDigest, changes } = diff
    const text = [
      draftDigest === inForceDigest
        ? 'The draft is the policy in force.'
        : `The draft makes ${count(changes.length, 'change')}.`,
      ...field('In force', inForceDigest ?? 'none'),
      ...field('Draft', draftDigest),
      ...changes.flatMap(({ direction, text: change }) =>
        field(KINDS[direction][0], change, KINDS[direction][1]),
      ),
    ]
    return { json: diff, text }
  })
}
