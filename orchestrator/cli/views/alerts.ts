import { count } from '../../base/index.ts'
import type { DestinationStatus } from '../../monitor/index.ts'
import { field } from '../style.ts'

function inWords({ destination, undelivered, problem, failingSince }: DestinationStatus): string {
  const waiting = undelivered > 0 ? `${count(undelivered, 'alert')} undelivered` : 'nothing undelivered'
  return `${destination}: ${problem ? `FAILING since ${failingSince}, ${waiting}: ${problem}` : waiting}`
}

/** How each destination of alerts is doing. */
export function alertLines(statuses: readonly DestinationStatus[]): string[] {
  return field('Alerts', statuses.map(inWords), statuses.some(({ problem }) => problem) ? 'red' : undefined)
}
