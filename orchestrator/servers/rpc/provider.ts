import { getAddress, toHex } from 'viem'
import { z } from 'zod'
import { quote } from '../../base/index.ts'
import { inShareOf } from '../../gate/index.ts'
import { parseRequest } from '../../model/index.ts'
import { GATE, type Interlock } from '../../workspace/index.ts'
import { getCapabilities, sendCalls } from './bundles.ts'
import { CODES, ProviderError, toProviderError } from './errors.ts'
import { askNode, type Method, quantityField } from './method.ts'
import { followBundle, followTransaction } from './receipts.ts'
import { personalSign, signTypedData } from './signatures.ts'
import { estimateGas, sendTransaction } from './transactions.ts'

/** Handed to the node as they are. None changes the chain or keeps state in the node. */
const READS = [
  'eth_blobBaseFee',
  'eth_blockNumber',
  'eth_call',
  'eth_createAccessList',
  'eth_feeHistory',
  'eth_gasPrice',
  'eth_getAccount',
  'eth_getAccountInfo',
  'eth_getBalance',
  'eth_getBlockByHash',
  'eth_getBlockByNumber',
  'eth_getBlockReceipts',
  'eth_getBlockTransactionCountByHash',
  'eth_getBlockTransactionCountByNumber',
  'eth_getCode',
  'eth_getLogs',
  'eth_getProof',
  'eth_getStorageAt',
  'eth_getTransactionByBlockHashAndIndex',
  'eth_getTransactionByBlockNumberAndIndex',
  'eth_getTransactionCount',
  'eth_maxPriorityFeePerGas',
  'eth_simulateV1',
  'eth_syncing',
  'net_listening',
]

const accounts: Method = async ({ gate }) => [getAddress(gate.wallet)]

/** Libraries switch to a chain, or add it, before they send, even when it is the current one. */
const switchChain: Method = async ({ gate, method, params }) => {
  const { chainId } = parseRequest(z.object({ chainId: quantityField }), params[0], method)
  if (chainId === BigInt(gate.chainId)) return null
  throw new ProviderError(CODES.unknownChain, `this gate serves chain ${gate.chainId}, not ${chainId}`)
}

const METHODS = new Map<string, Method>([
  ...READS.map((name): [string, Method] => [name, askNode]),
  ['eth_accounts', accounts],
  ['eth_requestAccounts', accounts],
  ['eth_chainId', async ({ gate }) => toHex(gate.chainId)],
  ['net_version', async ({ gate }) => String(gate.chainId)],
  // Tools that hear "anvil" reach for its administration methods.
  ['web3_clientVersion', async () => 'interlock'],
  ['eth_estimateGas', estimateGas],
  ['eth_getTransactionByHash', followTransaction],
  ['eth_getTransactionReceipt', followTransaction],
  ['eth_sendTransaction', sendTransaction],
  ['personal_sign', personalSign],
  ['eth_signTypedData', signTypedData],
  ['eth_signTypedData_v4', signTypedData],
  ['wallet_addEthereumChain', switchChain],
  ['wallet_switchEthereumChain', switchChain],
  ['wallet_sendCalls', sendCalls],
  ['wallet_getCallsStatus', followBundle],
  ['wallet_getCapabilities', getCapabilities],
])

/** Why some well-known methods are refused. Whatever is in neither list is refused too. */
const REFUSED: [RegExp, string][] = [
  [/^eth_(sendRaw|signTransaction|fillTransaction)/, 'the gate signs and sends; use eth_sendTransaction'],
  [/^eth_sign/, 'it could authorize anything; use personal_sign or eth_signTypedData_v4'],
  [/^(admin|anvil|debug|engine|evm|hardhat|miner|personal|trace|txpool)_/, 'the node is not open to callers'],
]

function refusalOf(method: string): ProviderError {
  const why = REFUSED.find(([pattern]) => pattern.test(method))?.[1]
  if (why) return new ProviderError(CODES.unsupportedMethod, `Interlock refuses ${quote(method)}: ${why}`)
  // In a node's words, which libraries match to fall back, as from filters to polling.
  return new ProviderError(CODES.unknownMethod, `the method ${quote(method)} does not exist/is not available`)
}

/** Answers one EIP-1193 request for a wallet. It throws only `ProviderError`. */
export async function provide(
  interlock: Interlock,
  method: string,
  params: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  const answer = METHODS.get(method)
  if (!answer) throw refusalOf(method)
  const list = params ?? []
  if (!Array.isArray(list)) throw new ProviderError(CODES.invalidParams, 'params: expected a list')
  try {
    return await inShareOf(interlock.agent, () =>
      answer({ interlock, gate: interlock[GATE], method, params: list, signal }),
    )
  } catch (error) {
    throw toProviderError(error)
  }
}
