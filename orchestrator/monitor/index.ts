export { type AlertSettings, flushAlerts, runAlerts, sendSample } from './alerts/alerts.ts'
export { type DestinationStatus, readDestinations } from './alerts/backlog.ts'
export { DEFAULT_PORT } from './alerts/console-url.ts'
export type { Destination } from './alerts/destination.ts'
export { discord } from './alerts/discord.ts'
export {
  lastReading,
  needsGas,
  READING_CALLS_PER_DAY,
  readPurses,
  readStoredBudgets,
  takeReading,
} from './alerts/levels.ts'
export { isLowOnGas } from './alerts/shortages.ts'
export { slack } from './alerts/slack.ts'
export { TELEGRAM_URL, telegram } from './alerts/telegram.ts'
export { webhook } from './alerts/webhook.ts'
export { reconcile, reconcileAction } from './reconcile/reconcile.ts'
export type { Report } from './reconcile/report.ts'
export type { ReconcileOptions } from './reconcile/session.ts'
export { callsPerDay } from './watch/cadence.ts'
export { clearSpender } from './watch/clear.ts'
export type { Tick } from './watch/duties.ts'
export type { WatchEvent } from './watch/events.ts'
export { createWatcher, type WatcherOptions } from './watch/watcher.ts'
