import { join } from 'node:path'
import { writeJsonFile } from '../../orchestrator/workspace/index.ts'
import { type Figure, medians, ratioFigure } from './figure.ts'
import { PAYMENT, type Rig, runNode } from './rig.ts'

/** The bin from start to exit. `check` exits with 0 only if the action is allowed. */
export async function startUp(rig: Rig): Promise<Figure[]> {
  const payer = await rig.newPayer()
  await payer.lands(PAYMENT)
  const file = join(payer.dir, 'payment.json')
  writeJsonFile(file, PAYMENT)
  const { node, help, check } = await medians(
    {
      node: () => runNode(['-e', '']),
      help: () => runNode([rig.cli, '--help']),
      check: () => runNode([rig.cli, 'check', file, '--dir', payer.dir]),
    },
    { warmUp: 2, rounds: 31 },
  )
  return [
    ratioFigure('interlock --help', help, [node, 'node -e ""'], 2),
    ratioFigure('interlock check', check, [node, 'node -e ""'], 6),
  ]
}
