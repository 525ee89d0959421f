import { count } from '../../base/index.ts'
import { type DestinationStatus, readDestinations } from '../../monitor/index.ts'
import { alertSettings } from '../alert-settings.ts'
import type { Workspace } from '../workspace.ts'
import { fail, ok, type Result, warn } from './finding.ts'

/** A process that delivers would have tried an alert of this age. */
const OVERDUE_MS = 60_000

function judge({ destination, undelivered, oldestAt, problem, failingSince }: DestinationStatus): Result {
  const waiting = `${count(undelivered, 'alert')} undelivered`
  if (problem)
    return fail(
      `${destination} has failed since ${failingSince}, with ${waiting}: ${problem}`,
      'Mend its setting, try it with `interlock alerts test`, and restart the server.',
    )
  if (oldestAt && Date.now() - Date.parse(oldestAt) > OVERDUE_MS)
    return warn(
      `${destination} has ${waiting}, the oldest from ${oldestAt}`,
      'Keep `interlock serve` or `interlock watch` running, with this setting.',
    )
  return ok(`${destination} is set up, and no delivery has failed; \`interlock alerts test\` sends a sample`)
}

/** Says how each destination is doing. It sends nothing. */
export async function checkAlerts(workspace: Workspace): Promise<Result[]> {
  const statuses = await readDestinations(workspace.gate, alertSettings(workspace).destinations)
  return statuses.length > 0 ? statuses.map(judge) : [ok('none is sent: no chat or webhook is set up')]
}
