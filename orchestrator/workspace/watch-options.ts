import { InputError } from '../model/index.ts'
import type { ReconcileOptions, WatcherOptions, Webhook } from '../monitor/index.ts'
import { CONFIG_FILE } from './config.ts'
import type { Workspace } from './workspace.ts'

const MIN_SECRET_LENGTH = 16

type Settings = Pick<Workspace, 'config' | 'env'>

/** The configured webhook, if there is one. An error never repeats its URL, which may hold a token. */
export function webhookOf({ config, env }: Settings): Webhook | undefined {
  const url = config.watch?.webhookUrl
  if (url === undefined) return undefined
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  if (!parsed || !['http:', 'https:'].includes(parsed.protocol) || parsed.username || parsed.password)
    throw new InputError(
      `${CONFIG_FILE}: watch.webhookUrl`,
      'is not an http or https URL with no user name or password',
      'Write it like https://alerts.example/interlock.',
    )
  const secret = env.INTERLOCK_WEBHOOK_SECRET ?? ''
  if (secret.length >= MIN_SECRET_LENGTH) return { url, secret }
  throw new InputError(
    'INTERLOCK_WEBHOOK_SECRET',
    `is not set, or is shorter than ${MIN_SECRET_LENGTH} characters`,
    'It signs the webhook. `openssl rand -hex 32` makes one.',
  )
}

/** How a workspace is reconciled. */
export function reconcileOptions({ config: { reconcile } }: Settings): ReconcileOptions {
  return { freeze: reconcile?.freeze }
}

/** How a workspace is watched. */
export function watcherOptions(workspace: Settings): WatcherOptions {
  const { pollSeconds, anchorEverySeconds } = workspace.config.watch ?? {}
  return { ...reconcileOptions(workspace), pollSeconds, anchorEverySeconds, webhook: webhookOf(workspace) }
}
