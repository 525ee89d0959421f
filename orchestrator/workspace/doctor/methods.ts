import { type Hex, toHex, zeroAddress, zeroHash } from 'viem'
import { z } from 'zod'
import { wireBytes } from '../../base/index.ts'
import {
  estimateGas,
  type Head,
  READER,
  type Rpc,
  RpcError,
  readBlock,
  readReceipt,
  readRollupFee,
  readTip,
  readTransaction,
} from '../../chain/index.ts'
import { messageOf } from '../../model/index.ts'
import { fail, ok, type Result } from './finding.ts'

/** The mend for whatever a node lacks. */
export const OTHER_NODE =
  'Set rpcUrl in interlock.json, or INTERLOCK_RPC_URL, to a node that offers it: see docs/reference/nodes.md.'
/** Returns the block's timestamp. */
const TIME_GETTER: Hex = '0x425f5260205ff3'
const NO_CALL = { to: zeroAddress, value: 0n, data: '0x' } as const

/** Bytes that are no transaction. A node that sends will say so, and one that only reads refuses the method. */
async function trySending(rpc: Rpc): Promise<void> {
  await rpc.request('eth_sendRawTransaction', ['0x02c0'], z.unknown()).catch((error) => {
    if (!(error instanceof RpcError && error.kind === 'rejected')) throw error
  })
}

/** Every method, besides tracing and logs, without which no transaction is priced, sent or followed. */
export async function checkMethods(rpc: Rpc, head: Head): Promise<Result[]> {
  const tries: [purpose: string, attempt: () => Promise<unknown>][] = [
    ['priced', () => readTip(rpc)],
    ['priced', () => estimateGas(rpc, zeroAddress, NO_CALL)],
    ['priced', () => readRollupFee(rpc, head, NO_CALL, 21_000n)],
    ['sent', () => trySending(rpc)],
    ['followed', () => readReceipt(rpc, zeroHash)],
    ['followed', () => readTransaction(rpc, zeroHash)],
    ['followed', () => readBlock(rpc, head.number)],
  ]
  const faults: Result[] = []
  for (const [purpose, attempt] of tries)
    await attempt().catch((error) => {
      faults.push(fail(`no transaction can be ${purpose}: ${messageOf(error)}`, OTHER_NODE))
    })
  return faults.length > 0 ? faults : [ok('transactions can be priced, sent and followed')]
}

/** Every check reads state by block hash, with code and the block's time laid over it. */
export async function checkOverrides(rpc: Rpc, head: Head): Promise<Result> {
  const time = head.timestamp + 1_000n
  const state = { [READER]: { code: TIME_GETTER } }
  const needs: [what: string, params: unknown[], isHonoured: (answer: Hex) => boolean][] = [
    ['a block hash', [{ blockHash: head.hash }], () => true],
    ['state overrides', [{ blockHash: head.hash }, state], (answer) => answer !== '0x'],
    [
      'block overrides',
      [{ blockHash: head.hash }, state, { time: toHex(time) }],
      (answer) => answer === toHex(time, { size: 32 }),
    ],
  ]
  for (const [what, params, isHonoured] of needs) {
    try {
      const answer = await rpc.request('eth_call', [{ to: READER }, ...params], wireBytes)
      if (!isHonoured(answer))
        return fail(`eth_call ignores ${what}, so no effect can be trusted`, OTHER_NODE)
    } catch (error) {
      if (!(error instanceof RpcError) || error.retryable) throw error
      return fail(`eth_call refuses ${what}, so no action can be checked: ${error.nodeMessage}`, OTHER_NODE)
    }
  }
  return ok('eth_call takes a block hash, state overrides and block overrides')
}
