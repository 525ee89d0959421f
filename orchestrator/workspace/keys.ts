import { resolve } from 'node:path'
import type { Hex, LocalAccount } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { InputError } from '../model/index.ts'
import type { Env } from './env.ts'
import { readJsonFile, readTextFile } from './files.ts'

/** Whose key. Each has `INTERLOCK_<ROLE>_KEY`, or `_KEYSTORE` with `_PASSWORD` or `_PASSWORD_FILE`. */
export type Role = 'wallet' | 'guardian' | 'owner' | 'approver' | 'demo'

/** The keys within reach. Each is read when first asked for, and no error ever repeats one. */
export type Keys = {
  has(role: Role): boolean
  find(role: Role): Promise<LocalAccount | undefined>
  /** Throws an `InputError` that names the variable if the key is missing. */
  need(role: Role): Promise<LocalAccount>
}

const variable = (role: Role, suffix: string): string => `INTERLOCK_${role.toUpperCase()}_${suffix}`

/** Gives access to the keys that an environment names. Relative paths start at `dir`. */
export function createKeys(dir: string, env: Env): Keys {
  const loaded = new Map<Role, Promise<LocalAccount>>()
  const has = (role: Role): boolean => Boolean(env[variable(role, 'KEY')] ?? env[variable(role, 'KEYSTORE')])
  const need = (role: Role): Promise<LocalAccount> => {
    const account = loaded.get(role) ?? loadAccount(dir, env, role)
    loaded.set(role, account)
    return account
  }
  return { has, need, find: async (role) => (has(role) ? need(role) : undefined) }
}

async function loadAccount(dir: string, env: Env, role: Role): Promise<LocalAccount> {
  const [keyName, storeName] = [variable(role, 'KEY'), variable(role, 'KEYSTORE')]
  const [key, keystore] = [env[keyName]?.trim(), env[storeName]]
  if (key && keystore)
    throw new InputError(keyName, `is set together with ${storeName}`, 'Keep one of the two.')
  if (!key && !keystore) {
    const where =
      role === 'owner'
        ? 'in the environment for this command, or add --print'
        : 'in the environment or in .env'
    throw new InputError(keyName, 'is not set', `Set it, or ${storeName}, ${where}.`)
  }
  const digits = (key ?? (await decryptKeystore(dir, env, role))).replace(/^0x/i, '')
  try {
    return privateKeyToAccount(`0x${digits}`)
  } catch {
    throw new InputError(
      keyName,
      `is not a private key (it has ${digits.length} characters after any 0x)`,
      'A key is 64 hex digits, with straight quotes or none.',
    )
  }
}

async function decryptKeystore(dir: string, env: Env, role: Role): Promise<Hex> {
  const [storeName, passwordName, fileName] = [
    variable(role, 'KEYSTORE'),
    variable(role, 'PASSWORD'),
    variable(role, 'PASSWORD_FILE'),
  ]
  const document = readJsonFile(
    resolve(dir, env[storeName] ?? ''),
    storeName,
    'Give the path of a file from `cast wallet import`. A ~ in .env is not expanded.',
  )
  const file = env[fileName]
  const password = file
    ? readTextFile(resolve(dir, file), fileName)?.replace(/\r?\n$/, '')
    : env[passwordName]
  if (password === undefined)
    throw new InputError(
      file ? fileName : passwordName,
      file ? 'names no file' : 'is not set',
      `${storeName} needs ${passwordName} or ${fileName}.`,
    )
  const Keystore = await import('ox/Keystore')
  try {
    const keystore = document as Parameters<typeof Keystore.decrypt>[0]
    return Keystore.decrypt(keystore, await Keystore.toKeyAsync(keystore, { password }))
  } catch {
    throw new InputError(
      storeName,
      'cannot be decrypted',
      'Check the password, and that the file is a version 3 keystore.',
    )
  }
}
