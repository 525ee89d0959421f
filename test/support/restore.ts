import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { createInterlock, type Interlock } from '../../orchestrator/index.ts'
import { type CliResult, runCli } from './cli.ts'
import type { TestWorkspace } from './workspace.ts'

/** What `unfreeze --json` says. */
export type Unfrozen = { lost: { hash: string; summary: string }[]; notes: string[] }

/** A SQLite workspace as its operator handles it: by the command line, and by stopping and starting the gate. */
export type Operated = {
  gate: Interlock
  restart(): Promise<void>
  backUp(): Promise<string>
  /** Loses the store, puts a backup in its place, and starts the gate again. */
  restore(backup: string): Promise<void>
  unfreeze(...flags: string[]): Promise<CliResult<Unfrozen>>
}

/** Takes a workspace over. The caller closes `gate` in the end. */
export function operate(w: TestWorkspace): Operated {
  const { dir, env } = w
  let backups = 0
  const run = async (...args: string[]): Promise<void> => {
    const { code, stderr } = await runCli(args, { dir, env })
    expect(code, stderr).toBe(0)
  }
  const restart = async (meanwhile?: () => Promise<void>): Promise<void> => {
    await operated.gate.close()
    await meanwhile?.()
    operated.gate = await createInterlock({ dir, env })
  }
  const operated: Operated = {
    gate: w,
    restart: () => restart(),
    async backUp() {
      const file = `backup-${++backups}.db`
      await run('store', 'backup', file)
      return file
    },
    restore: (backup) =>
      restart(async () => {
        const folder = join(dir, '.interlock')
        for (const file of readdirSync(folder)) if (file.startsWith('store.db')) rmSync(join(folder, file))
        await run('store', 'restore', backup)
      }),
    unfreeze: (...flags) =>
      runCli(['unfreeze', '--json', ...flags], { dir, env: { ...env, INTERLOCK_OWNER_KEY: w.owner.key } }),
  }
  return operated
}
