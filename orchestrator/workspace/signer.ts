import { existsSync } from 'node:fs'
import { join, resolve, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Address, getAddress, isAddress, type LocalAccount } from 'viem'
import { lowerAddress, printable, within, withoutUrlPaths } from '../base/index.ts'
import { InputError, Refusal } from '../model/index.ts'
import { CONFIG_FILE } from './config.ts'
import type { Env } from './env.ts'

const WHERE = `${CONFIG_FILE}: signer.module`
const LOAD_TIMEOUT_MS = 30_000
const SIGNING = ['signTransaction', 'signMessage', 'signTypedData'] as const
const SECRET_NAME = /KEY|SECRET|TOKEN|PASS|CREDENTIAL|AUTH|URL/i

/** A service's error may repeat the credentials that it was given, and a reason goes to the agent and the trail. */
function withoutSecrets(error: unknown, env: Env): string {
  const { shortMessage, message = error } = Object(error) as { shortMessage?: unknown; message?: unknown }
  let text = withoutUrlPaths(String(shortMessage ?? message))
  for (const [name, value = ''] of Object.entries(env))
    if (SECRET_NAME.test(name) && value.trim().length >= 8) text = text.replaceAll(value.trim(), `<${name}>`)
  return printable(text.replace(/(0x)?[0-9a-f]{64,}/gi, '<bytes>'))
}

function isAccount(value: unknown): value is LocalAccount {
  const account = Object(value) as Record<string, unknown>
  return (
    isAddress(String(account.address), { strict: false }) &&
    SIGNING.every((name) => typeof account[name] === 'function')
  )
}

/** Turns each failure to sign into a refusal. */
function refusing(account: LocalAccount, env: Env): LocalAccount {
  async function ask<T>(sign: () => Promise<T>): Promise<T> {
    try {
      return await sign()
    } catch (error) {
      throw new Refusal('SIGNER_FAILED', `the signer failed: ${withoutSecrets(error, env)}`, {
        hint: 'Check the service behind signer.module, and try again.',
        retryable: true,
      })
    }
  }
  const authorize = account.signAuthorization?.bind(account)
  return {
    ...account,
    address: account.address,
    signTransaction: (transaction) => ask(() => account.signTransaction(transaction)),
    signMessage: (message) => ask(() => account.signMessage(message)),
    signTypedData: (typedData) => ask(() => account.signTypedData(typedData)),
    signAuthorization: authorize && ((authorization) => ask(() => authorize(authorization))),
  }
}

/** Loads the viem account that a module gives. Throws an `InputError` if it gives none. */
export async function loadSigner(dir: string, module: string, env: Env): Promise<LocalAccount> {
  const path = resolve(dir, module)
  if (path.startsWith(join(dir, 'policy') + sep))
    throw new InputError(
      WHERE,
      'is under policy/, which an agent may be able to edit',
      'Put it beside interlock.json.',
    )
  if (!existsSync(path))
    throw new InputError(
      WHERE,
      `${printable(module)} does not exist`,
      'Give its path from the workspace, such as "./signer.mjs".',
    )
  const loading = import(pathToFileURL(path).href).then(({ default: given }) =>
    typeof given === 'function' ? given({ env }) : given,
  )
  const account: unknown = await within(LOAD_TIMEOUT_MS, loading, () => {
    throw new Error(`it took more than ${LOAD_TIMEOUT_MS / 1000} s`)
  }).catch((error) => {
    throw new InputError(
      WHERE,
      `gave no account: ${withoutSecrets(error, env)}`,
      'Check the module and its service.',
    )
  })
  if (isAccount(account)) return refusing(account, env)
  throw new InputError(
    WHERE,
    'its default export is no viem account, nor a function that gives one',
    `An account has address, ${SIGNING.join(', ')}. See viem's toAccount.`,
  )
}

/** Loads a wallet's signer when it is first needed. After a failure it is tried again. */
export function lazySigner(
  dir: string,
  module: string,
  env: Env,
  wallet: Address,
): () => Promise<LocalAccount> {
  let loaded: Promise<LocalAccount> | undefined
  async function load(): Promise<LocalAccount> {
    const account = await loadSigner(dir, module, env)
    if (lowerAddress(account.address) === wallet) return account
    throw new InputError(
      WHERE,
      `gives the account ${getAddress(account.address)}, but wallet is ${getAddress(wallet)}`,
      "Use that wallet's key.",
    )
  }
  return () => {
    loaded ??= load().catch((error) => {
      loaded = undefined
      throw error
    })
    return loaded
  }
}
