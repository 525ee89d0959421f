import { InputError } from '../../model/index.ts'
import { sendSample } from '../../monitor/index.ts'
import { alertSettings, openUndeployed, type Workspace } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { done, wrong } from '../style.ts'

async function test(workspace: Workspace): Promise<Report> {
  const settings = alertSettings(workspace)
  if (settings.destinations.length === 0)
    throw new InputError(
      'alerts',
      'have nowhere to go',
      'Set INTERLOCK_SLACK_URL, INTERLOCK_DISCORD_URL, or INTERLOCK_TELEGRAM_TOKEN with INTERLOCK_TELEGRAM_CHAT; or "watch.webhookUrl" in interlock.json.',
    )
  const destinations = await sendSample(workspace.gate, settings)
  const isOk = destinations.every(({ problem }) => !problem)
  return {
    json: { ok: isOk, destinations },
    text: destinations.map(({ destination, problem }) =>
      problem ? wrong(`${destination}: ${problem}`) : done(`${destination}: it took the sample.`),
    ),
    exit: isOk ? EXIT.ok : EXIT.blocked,
  }
}

/** `interlock alerts test`. It needs no node and no key. */
export function run({ dir }: Invocation): Promise<Report> {
  return withWorkspace(dir, test, openUndeployed)
}
