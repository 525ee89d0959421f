import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Address } from 'viem'
import { z } from 'zod'
import { sha256 } from '../orchestrator/base/index.ts'
import { createRpc, RpcError } from '../orchestrator/chain/index.ts'
import { InputError, parseInput } from '../orchestrator/model/index.ts'
import {
  CONFIG_FILE,
  readConfig,
  readJsonFile,
  readTextFile,
  STORE_FILE,
  writeJsonFile,
} from '../orchestrator/workspace/index.ts'

const MARKER_FILE = '.interlock/dev.json'
const ELSEWHERE =
  'Choose an empty folder with --dir. To rehearse a real workspace, use `interlock dev --fork URL`.'

const markerSchema = z.object({ rpcUrl: z.string(), wallet: z.string(), secretsHash: z.string() })

/** Records what a sandbox is about to write, so that the next one can tell it from a real workspace. */
export function markAsSandbox(
  dir: string,
  facts: { rpcUrl: string; wallet: Address; secrets: string },
): void {
  const { secrets, ...rest } = facts
  const path = join(dir, MARKER_FILE)
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeJsonFile(path, { ...rest, secretsHash: sha256(secrets) })
}

/** Removes what a sandbox that has ended left in a folder. Throws, removing nothing, if any of it may be real. */
export async function clearOldSandbox(dir: string): Promise<void> {
  const has = (name: string): boolean => existsSync(join(dir, name))
  const marker = has(MARKER_FILE)
    ? parseInput(markerSchema, readJsonFile(join(dir, MARKER_FILE), MARKER_FILE, ELSEWHERE), MARKER_FILE)
    : undefined
  const isOurs: Record<string, () => boolean> = {
    [CONFIG_FILE]() {
      const { rpcUrl, wallet } = readConfig(dir)
      return rpcUrl === marker?.rpcUrl && wallet === marker?.wallet
    },
    '.env': () => sha256(readTextFile(join(dir, '.env'), '.env') ?? '') === marker?.secretsHash,
    [STORE_FILE]: () => has(CONFIG_FILE),
  }
  const real = Object.entries(isOurs).find(([name, check]) => has(name) && !(marker && check()))?.[0]
  if (real)
    throw new InputError(real, 'is not as `interlock dev` left it, so it is not overwritten', ELSEWHERE)
  if (marker && (await isUp(marker)))
    throw new InputError(
      CONFIG_FILE,
      `belongs to a chain that still runs at ${marker.rpcUrl}`,
      'Stop it, or use --dir.',
    )
  for (const name of [STORE_FILE, `${STORE_FILE}-wal`, `${STORE_FILE}-shm`, '.env', CONFIG_FILE])
    rmSync(join(dir, name), { force: true })
}

/** Another chain may have the port by now, but only that one has funded that wallet. */
async function isUp({ rpcUrl, wallet }: z.output<typeof markerSchema>): Promise<boolean> {
  const rpc = createRpc({ urls: [rpcUrl], timeoutMs: 2_000 })
  return rpc
    .request('eth_getBalance', [wallet, 'latest'], z.string(), { retry: false })
    .then(
      (balance) => balance !== '0x0',
      // A model node that is busy is there all the same.
      (error) => error instanceof RpcError && error.kind === 'rate-limited',
    )
    .finally(rpc.close)
}
