import { InputError } from '../../model/index.ts'
import { initWorkspace } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { choiceOption } from '../options.ts'
import { ask } from '../prompt.ts'
import { done, field } from '../style.ts'
import { nextLines } from '../views/next.ts'

type Options = { rpc?: string; executor?: string; keeperhubUrl?: string; signer?: string }

/** `interlock init` */
export async function run({ dir, json, options }: Invocation<Options>): Promise<Report> {
  const kind = choiceOption(options.executor, '--executor', ['local', 'keeperhub'])
  if (kind === 'local' && options.keeperhubUrl !== undefined)
    throw new InputError('--keeperhub-url', 'is for the keeperhub executor', 'Add --executor keeperhub.')
  if (kind !== 'local' && options.signer !== undefined)
    throw new InputError('--signer', 'is for the local executor', 'Leave it out: KeeperHub holds the key.')
  const executor = kind === 'local' ? { kind } : { kind, url: options.keeperhubUrl }
  const result = await initWorkspace({
    dir,
    rpcUrl: options.rpc,
    executor,
    signer: options.signer,
    ask: json ? undefined : ask,
  })
  const text = [
    done(`A workspace for ${result.wallet} on chain ${result.chainId}, ${kind} executor`),
    ...field('Wrote', result.written.join(', ')),
    ...field('Kept', result.kept.join(', ') || undefined),
    ...result.notes.flatMap((note) => field('Note', note, 'yellow')),
    ...nextLines(dir, [
      ['policy check', 'after you edit the files in policy/'],
      ['deploy', "with INTERLOCK_OWNER_KEY set: a funded key that is not the wallet's"],
      ['policy anchor', 'with the same key, to put the policy in force'],
    ]),
  ]
  return { json: result, text }
}
