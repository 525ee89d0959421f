import { setTimeout as sleep } from 'node:timers/promises'
import {
  formatBlock,
  formatEther,
  formatTransaction,
  formatTransactionReceipt,
  getAddress,
  type RpcTransactionReceipt,
  toHex,
} from 'viem'
import { z } from 'zod'
import { wireQuantity } from '../../base/index.ts'
import { readHead, readTip } from '../../chain/index.ts'
import { type Gate, readForCaller } from '../../gate/index.ts'
import { nameField, Refusal, resolveAddress } from '../../model/index.ts'
import { provide } from '../rpc/provider.ts'
import { readNames } from './contract-tools.ts'
import { networkNames } from './networks.ts'
import { defineTool, KINDS, readResult, type Tool, type ToolCall } from './tool.ts'

const POLL_MS = 500

const txHash = z.string().regex(/^0x[0-9a-fA-F]{64}$/, 'expected 0x and 64 hex digits')
const blockIdentifier = z.string().regex(/^(\d{1,18}|0x[0-9a-fA-F]{64})$/, 'expected a block number or hash')

const quantity = (gate: Gate, method: string, ...params: unknown[]): Promise<bigint> =>
  readForCaller(gate, () => gate.rpc.request(method, params, wireQuantity))

/** Something from the node, in viem's form. */
async function fetchOne<Raw>(
  call: ToolCall,
  method: string,
  params: unknown[],
  format: (raw: Raw) => object,
) {
  const raw = await provide(call.interlock, method, params)
  if (raw) return readResult(format(raw as Raw))
  throw new Refusal('NOT_FOUND', 'the node does not have it, or not yet', {
    retryable: true,
    hint: 'A transaction that is still pending must not be sent again.',
  })
}

const waitForTransaction = defineTool(
  KINDS.read,
  'Wait for a transaction. The status is "confirmed", "failed", or "pending" if the wait ran out.',
  { txHash, confirmations: z.int().min(1).max(10_000).optional() },
  async ({ txHash, confirmations = 1 }, { interlock, gate, network, signal }) => {
    const deadline = Date.now() + gate.settings.waitMs
    for (; !signal.aborted && Date.now() < deadline; await sleep(POLL_MS)) {
      const raw = await provide(interlock, 'eth_getTransactionReceipt', [txHash])
      if (!raw) continue
      const { status, blockNumber, gasUsed } = formatTransactionReceipt(raw as RpcTransactionReceipt)
      if ((await quantity(gate, 'eth_blockNumber')) - blockNumber + 1n < confirmations) continue
      const outcome = status === 'success' ? 'confirmed' : 'failed'
      return readResult({ network, txHash, status: outcome, blockNumber, gasUsed, confirmations })
    }
    return readResult({
      network,
      txHash,
      status: 'pending',
      message: 'It may still land. Do not send it again.',
    })
  },
)

/** evm-mcp-server's tools that read the wallet and the chain. */
export const CHAIN_TOOLS: Record<string, Tool> = {
  get_wallet_address: defineTool(KINDS.local, "The wallet's address.", {}, async (_, { gate }) =>
    readResult({ address: getAddress(gate.wallet), message: 'Interlock gates all that this wallet signs.' }),
  ),
  get_supported_networks: defineTool(
    KINDS.local,
    "The names of the wallet's one chain.",
    {},
    async (_, { gate }) => readResult({ supportedNetworks: networkNames(gate.chainId) }),
  ),
  get_chain_info: defineTool(
    KINDS.read,
    "The chain's id and newest block.",
    {},
    async (_, { gate, network }) => {
      const blockNumber = await quantity(gate, 'eth_blockNumber')
      return readResult({ network, chainId: gate.chainId, blockNumber, rpcUrl: gate.rpc.origin })
    },
  ),
  get_gas_price: defineTool(
    KINDS.read,
    'Gas prices. The gate sets its own.',
    {},
    async (_, { gate, network }) => {
      const [{ baseFeePerGas }, priorityFeePerGas] = await Promise.all([
        readHead(gate.rpc),
        readTip(gate.rpc),
      ])
      return readResult({ network, baseFeePerGas, priorityFeePerGas, currency: 'wei' })
    },
  ),
  get_balance: defineTool(
    KINDS.read,
    "An address's balance of the chain's own coin.",
    { address: nameField },
    async ({ address }, { gate, name, network }) => {
      const holder = resolveAddress(await readNames(gate), address, `${name}: address`)
      const wei = await quantity(gate, 'eth_getBalance', holder, 'latest')
      return readResult({ network, address, balance: { wei, ether: formatEther(wei) } })
    },
  ),
  get_transaction: defineTool(KINDS.read, 'A transaction, by its hash.', { txHash }, (args, call) =>
    fetchOne(call, 'eth_getTransactionByHash', [args.txHash], formatTransaction),
  ),
  get_transaction_receipt: defineTool(
    KINDS.read,
    "A mined transaction's receipt.",
    { txHash },
    (args, call) => fetchOne(call, 'eth_getTransactionReceipt', [args.txHash], formatTransactionReceipt),
  ),
  wait_for_transaction: waitForTransaction,
  get_block: defineTool(KINDS.read, 'A block, by number or hash.', { blockIdentifier }, (args, call) => {
    const id = args.blockIdentifier
    return id.startsWith('0x')
      ? fetchOne(call, 'eth_getBlockByHash', [id, false], formatBlock)
      : fetchOne(call, 'eth_getBlockByNumber', [toHex(BigInt(id)), false], formatBlock)
  }),
  get_latest_block: defineTool(KINDS.read, 'The newest block.', {}, (_, call) =>
    fetchOne(call, 'eth_getBlockByNumber', ['latest', false], formatBlock),
  ),
}
