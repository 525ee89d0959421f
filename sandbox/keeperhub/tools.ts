import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { getAddress } from 'viem'
import { z } from 'zod'
import { DEFAULT_DAILY_CAP_WEI } from '../../orchestrator/accounts/index.ts'
import { digestOf } from '../../orchestrator/base/index.ts'
import { messageOf } from '../../orchestrator/model/index.ts'
import { createExecutions } from './executions.ts'
import { createRateLimit, type Faults } from './faults.ts'
import { createIdempotency } from './idempotency.ts'
import { type Rest, RestError, toToolResult } from './rest.ts'
import type { Sender } from './sender.ts'
import { simulate } from './simulator.ts'
import { contractCallSchema, readContractCall, readTransfer, transferSchema, type Write } from './writes.ts'

/** What the service calls itself in `initialize`. */
export const SERVER_INFO = { name: 'keeperhub', version: '1.2.0' } as const

type WriteArgs = { chain_id: string; simulate?: boolean; idempotency_key?: string }

/** One organisation's tools. The result builds an MCP server for one session; all of them share its state. */
export function createTools(sender: Sender, faults: Faults, closing: AbortSignal): () => McpServer {
  const executions = createExecutions(sender, faults, closing)
  const once = createIdempotency()
  const admits = createRateLimit()
  const ok = (body: object): Rest => ({ status: 200, body })

  function countCall(): void {
    if (!admits(faults.toolCallsPerMinute)) throw new RestError(429, 'Rate limit exceeded')
  }

  // The checks come in the service's order.
  async function execute(args: WriteArgs, read: () => Write | Promise<Write>): Promise<Rest> {
    const { simulate: asksDryRun, idempotency_key: key, ...body } = args
    const isDryRun = asksDryRun === true && !faults.ignoreSimulate
    if (!isDryRun && faults.readOnlyKey) {
      throw new RestError(403, 'insufficient_scope', {
        required_scope: 'mcp:write',
        granted_scope: 'mcp:read',
      })
    }
    countCall()
    if (!isDryRun && faults.monthlyQuotaSpent) throw new RestError(429, 'Monthly execution limit exceeded')
    if (args.chain_id !== String(sender.chainId))
      throw new RestError(400, 'Unsupported chain', { field: 'chainId' })
    const write = await read()
    if (write.isRead) return ok({ result: (await sender.client.call(write.encode('simulate'))).data ?? null })
    if (isDryRun) return simulate(sender, faults, write)
    if (executions.inFlight() >= faults.executionsInFlight)
      throw new RestError(429, 'Too many concurrent executions')
    return once(key && `${write.type}:${key}`, digestOf(body), () => executions.run(write))
  }

  return () => {
    const server = new McpServer(SERVER_INFO)
    function offer<Args>(
      name: string,
      schema: z.ZodType<Args>,
      route: (args: Args) => Rest | Promise<Rest>,
    ): void {
      server.registerTool(name, { inputSchema: schema }, async (args) => {
        try {
          return toToolResult(await route(args as Args), faults)
        } catch (error) {
          const failure = error instanceof RestError ? error : new RestError(500, messageOf(error))
          return toToolResult(failure.rest, faults)
        }
      })
    }
    offer('execute_transfer', transferSchema, (args) => execute(args, () => readTransfer(args, sender)))
    offer('execute_contract_call', contractCallSchema, (args) => execute(args, () => readContractCall(args)))
    offer('get_direct_execution_status', z.object({ execution_id: z.string() }), (args) => {
      countCall()
      return executions.status(args.execution_id)
    })
    offer('list_integrations', z.object({}), () =>
      ok([
        { id: 'wallet', name: 'Wallet', type: 'web3', address: getAddress(sender.wallet), isManaged: true },
      ]),
    )
    offer('list_action_schemas', z.object({}), () =>
      ok({
        chains: [
          { chainId: sender.chainId, name: 'Anvil', symbol: 'ETH', chainType: 'evm', isTestnet: true },
        ],
      }),
    )
    offer('get_spending_limits', z.object({}), () => {
      const usingDefaultDailyCap = faults.dailyCapWei === DEFAULT_DAILY_CAP_WEI
      return ok({
        dailyCapWei: usingDefaultDailyCap ? null : faults.dailyCapWei,
        dailyUsedWei: executions.usedTodayWei(),
        ...(faults.replies === 'new' && { effectiveDailyCapWei: faults.dailyCapWei, usingDefaultDailyCap }),
      })
    })
    return server
  }
}
