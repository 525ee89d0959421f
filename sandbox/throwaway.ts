import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** A temporary folder. It is removed when the process exits, so that no late write can bring it back. */
export function throwawayDir(purpose: string): string {
  const dir = mkdtempSync(join(tmpdir(), `interlock-${purpose}-`))
  process.once('exit', () => rmSync(dir, { recursive: true, force: true }))
  return dir
}
