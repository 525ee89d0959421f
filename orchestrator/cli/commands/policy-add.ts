import { join } from 'node:path'
import { addPreset } from '../../owner/index.ts'
import { diffTexts, POLICY_FILE } from '../../policy/index.ts'
import { openUndeployed, readDraftTexts, writeTextFile } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done, field, warningLines } from '../style.ts'

type Options = { at: string; assets?: string; allow?: string; market?: string[] }

const listOf = (text: string | undefined): string[] | undefined => text?.split(',').map((item) => item.trim())

/** `interlock policy add` */
export function run({ dir, args: [preset = ''], options }: Invocation<Options>): Promise<Report> {
  const { at, assets, allow, market: markets } = options
  return withWorkspace(
    dir,
    async ({ gate }) => {
      const before = readDraftTexts(dir)
      const request = { preset, at, assets: listOf(assets), allow: listOf(allow), markets }
      const { texts, name, allows, missing, notes } = await addPreset(gate, before, request)
      writeTextFile(join(dir, POLICY_FILE), texts.policy)
      const next = `${missing.length > 0 ? 'Add what is missing. Then run' : 'Run'} \`interlock policy diff\` and \`interlock policy anchor\`.`
      const text = [
        done(`${POLICY_FILE} has the preset "${name}"`),
        ...field('Allows', `The wallet ${allows}`),
        ...missing.flatMap(({ message }) => field('Missing', message, 'yellow')),
        ...warningLines(notes),
        ...field('Next', next),
      ]
      return {
        json: { name, allows, missing, notes, diff: diffTexts(POLICY_FILE, before.policy, texts.policy) },
        text,
      }
    },
    openUndeployed,
  )
}
