import { join } from 'node:path'
import { applyEdits, modify } from 'jsonc-parser'
import { z } from 'zod'
import { addressField, chainIdField, InputError, parseInput } from '../model/index.ts'
import { readJsonFile, readTextFile, writeTextFile } from './files.ts'

/** The workspace's configuration file. */
export const CONFIG_FILE = 'interlock.json'

const seconds = z.number().positive().max(86_400)

const executorSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('local') }),
  z.strictObject({
    kind: z.literal('keeperhub'),
    url: z.string().optional().describe("KeeperHub's MCP endpoint."),
    station: addressField.optional().describe("The sponsor's gas station."),
    delegate: addressField.optional().describe("The sponsor's EIP-7702 delegate."),
    pollSeconds: seconds.optional().describe('The pause between two status requests.'),
    quietSeconds: seconds
      .optional()
      .describe('How long a lost reply is waited out before the chain is searched.'),
    requestsPerMinute: z
      .int()
      .positive()
      .optional()
      .describe("This process's share of the key's rate limit."),
  }),
])

/** `interlock.json`: where the wallet is, and how the operator runs its gate. It holds no rule. */
export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  chainId: chainIdField.describe('Every node is checked against it.'),
  rpcUrl: z.string().optional().describe('The node. INTERLOCK_RPC_URL overrides it.'),
  fallbackRpcUrls: z
    .array(z.string())
    .max(10)
    .optional()
    .describe('Up to 10 more nodes, in order of preference.'),
  wallet: addressField.describe("The address of the gate's key."),
  signer: z
    .strictObject({
      module: z
        .string()
        .min(1)
        .describe('Its default export is a viem account, or a function that gives one.'),
    })
    .optional()
    .describe('Its "module" signs in place of INTERLOCK_WALLET_KEY, such as through a KMS.'),
  executor: executorSchema
    .default({ kind: 'local' })
    .describe('Its "kind" says who signs and sends: "local" or "keeperhub".'),
  registries: z
    .strictObject({ freezeSwitch: addressField, policyRegistry: addressField, auditAnchor: addressField })
    .optional()
    .describe('The addresses freezeSwitch, policyRegistry and auditAnchor. `deploy` sets them.'),
  safe: z
    .strictObject({ address: addressField, module: addressField })
    .optional()
    .describe(
      'The Safe that holds the funds, for which "wallet" is only the operator. `safe install` sets it.',
    ),
  waitSeconds: seconds
    .default(30)
    .describe('How long a call waits for its turn, and then for the chain before it answers "unknown".'),
  confirmations: z
    .int()
    .min(1)
    .max(10_000)
    .default(1)
    .describe("Blocks, a transaction's own included, before it has landed."),
  repriceAfterSeconds: seconds
    .default(12)
    .describe('How long a transaction may wait before its fees are raised.'),
  maxHeadAgeSeconds: seconds
    .default(120)
    .describe('A node whose newest block is older is refused, except on a local chain.'),
  scanFromBlock: z
    .int()
    .min(0)
    .optional()
    .describe('Your word that no allowance from before this block still stands.'),
  watch: z
    .strictObject({
      pollSeconds: seconds
        .optional()
        .describe('The pause between two readings: 2 unless given, and 6 while no spender holds anything.'),
      anchorEverySeconds: z
        .number()
        .min(0)
        .optional()
        .describe('How often a trail with news is anchored: 3600 unless given, and 0 for never.'),
      webhookUrl: z.string().optional().describe('Gets alerts, signed with INTERLOCK_WEBHOOK_SECRET.'),
    })
    .optional(),
  reconcile: z
    .strictObject({
      freeze: z
        .boolean()
        .optional()
        .describe('Freeze on a duplicate or unauthorized act; true unless given.'),
    })
    .optional(),
})

/** `interlock.json`, with its defaults. */
export type Config = z.output<typeof configSchema>

/** Reads a workspace's configuration. */
export function readConfig(dir: string): Config {
  const mend = 'Run `interlock init --rpc URL` here, or point --dir at a workspace.'
  const config = parseInput(
    configSchema,
    readJsonFile(join(dir, CONFIG_FILE), CONFIG_FILE, mend),
    CONFIG_FILE,
  )
  if (!config.signer || config.executor.kind === 'local') return config
  throw new InputError(
    `${CONFIG_FILE}: signer`,
    'is for the local executor',
    'Remove it: KeeperHub holds the key.',
  )
}

/** Sets one key of `interlock.json`, or removes it, leaving the rest of the file as its author wrote it. */
export function setConfig(dir: string, key: keyof Config, value: unknown): void {
  const path = join(dir, CONFIG_FILE)
  const text = readTextFile(path, CONFIG_FILE) ?? '{}\n'
  const edits = modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
  writeTextFile(path, applyEdits(text, edits))
}
