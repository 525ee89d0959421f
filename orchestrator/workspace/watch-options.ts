import type { ReconcileOptions, WatcherOptions } from '../monitor/index.ts'
import type { Workspace } from './workspace.ts'

type Settings = Pick<Workspace, 'config'>

/** How a workspace is reconciled. */
export function reconcileOptions({ config: { reconcile } }: Settings): ReconcileOptions {
  return { freeze: reconcile?.freeze }
}

/** How a workspace is watched. */
export function watcherOptions(workspace: Settings): WatcherOptions {
  const { pollSeconds, anchorEverySeconds } = workspace.config.watch ?? {}
  return { ...reconcileOptions(workspace), pollSeconds, anchorEverySeconds }
}
