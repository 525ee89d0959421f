import { createWatcher, flushAlerts, runAlerts, type Tick, type WatchEvent } from '../../monitor/index.ts'
import { alertSettings, watcherOptions } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { note, print } from '../output.ts'
import { untilSignal } from '../signals.ts'
import { done, wrong } from '../style.ts'
import { eventLine } from '../views/reconciliation.ts'

const problemEvent = (message: string): WatchEvent => ({ event: 'problem', level: 'alert', message })

/** `interlock watch` */
export function run({ dir, json, options }: Invocation<{ once?: boolean }>): Promise<Report> {
  return withWorkspace(dir, async (workspace) => {
    const { gate } = workspace
    const alerts = alertSettings(workspace)
    if (options.once) {
      const tick = await createWatcher(gate, watcherOptions(workspace)).tick()
      const { events, problems } = await flushAlerts(gate, alerts)
      tick.events.push(...events, ...problems.map(problemEvent))
      tick.problems.push(...problems)
      return tickReport(tick)
    }
    const stop = new AbortController()
    void untilSignal().then(() => stop.abort())
    // With --json, standard output is kept for the one document at the end.
    const onEvent = (event: WatchEvent): void => {
      const time = new Date().toISOString()
      if (json) note(JSON.stringify({ time, ...event }))
      else print({ json: event, text: [`${time} ${eventLine(event)}`] }, false)
    }
    const watcher = createWatcher(gate, { ...watcherOptions(workspace), onEvent })
    if (!json) note('Watching, or standing by while another watcher leads. Ctrl-C stops it.')
    const onProblem = (problem: string): void => onEvent(problemEvent(problem))
    await Promise.all([
      watcher.run(stop.signal),
      runAlerts(gate, { ...alerts, onEvent, onProblem }, stop.signal),
    ])
    return { json: { stopped: true }, text: ['Stopped.'] }
  })
}

function lastLine({ block, frozen, problems, unchecked: [first, ...more] }: Tick): string {
  if (problems.length > 0) return wrong('Not caught up: what failed is tried again next time.')
  const state = frozen ? ' The wallet is frozen.' : ''
  if (!first) return done(`Caught up to block ${block}.${state}`)
  const range = `${first.fromBlock} to ${first.toBlock}${more.length > 0 ? ', and others,' : ''}`
  return wrong(
    `Read to block ${block}, but blocks ${range} are unchecked.${state} Run \`interlock reconcile --full\`, on an archive node if you can. The owner's \`interlock unfreeze\` acknowledges them.`,
  )
}

function tickReport(tick: Tick): Report {
  const { events, unchecked } = tick
  // A changed spender has been dealt with, unless its revoke has an alert of its own. A shortage is no fault.
  const isOpen = ({ level, event }: WatchEvent): boolean =>
    level === 'alert' && !event.endsWith('-changed') && event !== 'budget-low' && event !== 'gas-low'
  const exit = events.some(isOpen) || unchecked.length > 0 ? EXIT.blocked : EXIT.ok
  return { json: tick, text: [...events.map(eventLine), lastLine(tick)], exit }
}
