import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Address, Hex } from 'viem'
import { privateKeyToAddress } from 'viem/accounts'
import { z } from 'zod'
import { wireWord } from '../orchestrator/base/index.ts'
import { parseInput } from '../orchestrator/model/index.ts'
import { createToken, DEV_APPROVER } from '../orchestrator/owner/index.ts'
import { openWorkspace, readJsonFile, writeTextFile } from '../orchestrator/workspace/index.ts'
import { newKey } from './govern.ts'

const KEY_FILE = '.interlock/dev-approver.json'

/** Someone to try approvals as: a key to import into a browser's wallet, and a token for the console. */
export type DevApprover = { address: Address; key: Hex; token: string }

/** The folder's approver, or a new one. The policy names it and outlives a restart, so the key does too. */
export function approverKeyOf(dir: string): Omit<DevApprover, 'token'> {
  const path = join(dir, KEY_FILE)
  const saved = existsSync(path) && readJsonFile(path, KEY_FILE, 'Delete it.')
  const { key } = saved ? parseInput(z.object({ key: wireWord }), saved, KEY_FILE) : newKey()
  return { key, address: privateKeyToAddress(key) }
}

/** Keeps an approver's key for the next start. */
export function keepApproverKey(dir: string, key: Hex): void {
  const path = join(dir, KEY_FILE)
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeTextFile(path, `${JSON.stringify({ key })}\n`, 0o600)
}

/** Makes an approver's token in a sandbox's store. */
export async function createApproverToken(dir: string): Promise<string> {
  // Not the process's environment, which may name a real database.
  const { gate, close } = await openWorkspace({ dir, env: {} })
  return (await createToken(gate, DEV_APPROVER, 'approver').finally(close)).token
}
