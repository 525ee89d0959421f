import { type Address, getAddress } from 'viem'
import { z } from 'zod'
import { count, storedBigint, wireAddress } from '../../base/index.ts'
import { InputError, InterlockError } from '../../model/index.ts'
import { createKeeperHubClient, type KeeperHubClient } from './client.ts'
import { problemOf } from './reply.ts'
import { badKey, type Endpoint } from './session.ts'
import { DEFAULT_TIMING } from './timing.ts'

const walletsSchema = z
  .array(z.looseObject({ type: z.string() }))
  .transform((entries): unknown => entries.filter(({ type }) => type === 'web3'))
  .pipe(z.array(z.object({ address: wireAddress })))
const chainsSchema = z.object({ chains: z.array(z.object({ chainId: z.number() })) })
const limitsSchema = z.object({
  effectiveDailyCapWei: storedBigint.nullish(),
  dailyCapWei: storedBigint.nullish(),
})

/** What an API key leads to. `dailyCapWei` is undefined when KeeperHub reports no cap. */
export type Discovery = { wallet: Address; dailyCapWei: bigint | undefined }

/** Finds the organisation's wallet and daily cap, and checks that KeeperHub serves the chain. Sends nothing. */
export async function discoverKeeperHub(options: Endpoint & { chainId: number }): Promise<Discovery> {
  const client = createKeeperHubClient(options, DEFAULT_TIMING)
  try {
    await client.connect()
    const [wallets, { chains }, limits] = await Promise.all([
      ask(client, 'list_integrations', walletsSchema),
      ask(client, 'list_action_schemas', chainsSchema, { category: 'web3', includeChains: true }),
      ask(client, 'get_spending_limits', limitsSchema),
    ])
    const [wallet] = wallets
    if (!wallet || wallets.length > 1) {
      throw new InputError(
        'KEEPERHUB_API_KEY',
        `its organisation has ${count(wallets.length, 'wallet')}`,
        'Set up exactly one wallet for the organisation in KeeperHub.',
      )
    }
    if (!chains.some(({ chainId }) => chainId === options.chainId)) {
      const served = chains.map(({ chainId }) => chainId).join(', ')
      throw new InputError(
        'chainId',
        `KeeperHub does not serve chain ${options.chainId}`,
        `It serves ${served}.`,
      )
    }
    return {
      wallet: wallet.address,
      dailyCapWei: limits.effectiveDailyCapWei ?? limits.dailyCapWei ?? undefined,
    }
  } finally {
    await client.close()
  }
}

/** Throws unless the API key leads to this wallet. */
export async function examineKey(options: Endpoint & { chainId: number; wallet: Address }): Promise<string> {
  const { wallet } = await discoverKeeperHub(options)
  if (wallet === options.wallet) return `KeeperHub takes the API key, and holds ${getAddress(wallet)}`
  throw new InputError(
    'KEEPERHUB_API_KEY',
    `is for the wallet ${getAddress(wallet)}, not ${getAddress(options.wallet)}`,
    "Set it to that wallet's organisation's key.",
  )
}

async function ask<T>(client: KeeperHubClient, tool: string, schema: z.ZodType<T>, args = {}): Promise<T> {
  const reply = await client.read(tool, args)
  if (reply.status === 401 || reply.status === 403) throw badKey(`KeeperHub answered ${problemOf(reply)}`)
  const parsed = schema.safeParse(reply.body)
  if (reply.status === 200 && parsed.success) return parsed.data
  throw new InterlockError('KEEPERHUB_UNREACHABLE', `KeeperHub's ${tool} answered ${problemOf(reply)}`)
}
