import { inspect } from 'node:util'
import { toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { z } from 'zod'
import { wireQuantity } from '../../../orchestrator/base/index.ts'
import { createRpc, type Rpc } from '../../../orchestrator/chain/index.ts'
import { faultOfError, statedRangeOf } from '../../../orchestrator/chain/rpc/faults.ts'
import { backoffMs } from '../../../orchestrator/chain/rpc/rpc.ts'
import { InputError } from '../../../orchestrator/model/index.ts'
import { type Anvil, startAnvil } from '../../../sandbox/anvil.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { behindProxy, failureOf, rawServer, rpcFor } from './rig.ts'

const HEAD = 5n
const anything = z.unknown()
const addressOf = (n: number): string => toHex(0x1000 + n, { size: 20 })
const head = (rpc: Rpc): Promise<bigint> => rpc.request('eth_blockNumber', [], wireQuantity)
const upTo = (length: number): bigint[] => Array.from({ length }, (_, n) => BigInt(n))
/** Account n holds n wei, so an answer given to the wrong request shows. */
const balances = (rpc: Rpc, length: number): Promise<bigint[]> =>
  Promise.all(
    upTo(length).map((n) => rpc.request('eth_getBalance', [addressOf(Number(n)), 'latest'], wireQuantity)),
  )

let anvil: Anvil
beforeAll(async () => {
  anvil = await startAnvil()
  const rpc = createRpc({ urls: [anvil.url] })
  await Promise.all(
    upTo(25).map((n) => rpc.request('anvil_setBalance', [addressOf(Number(n)), toHex(n)], anything)),
  )
  await rpc.request('anvil_mine', [toHex(HEAD)], anything)
  rpc.close()
})
afterAll(() => anvil.stop())

async function deadUrl(): Promise<string> {
  const { proxy } = await behindProxy(anvil.url)
  await proxy.close()
  return proxy.url
}

describe('batches', () => {
  it('sends one turn of requests, and the chain check, in one round trip', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url, { batchLimit: 10, delayMs: 200 }, { chainId: 84532 })
    const alone = rpc.request('eth_blockNumber', [], wireQuantity, { alone: true })
    expect(await Promise.all([balances(rpc, 25), alone])).toEqual([upTo(25), HEAD])
    expect(proxy.batches.toSorted((a, b) => a - b)).toEqual([1, 6, 10, 10])
    expect(proxy.roundTrips).toBe(1)
    await head(rpc)
    expect(proxy.roundTrips).toBe(2)
    expect(proxy.calls.filter((call) => call.method === 'eth_chainId')).toHaveLength(1)
  })

  it.each([
    [3, [3, 3]],
    [0, [1, 1, 1, 1, 1, 1]],
  ])('learns a limit of %i', async (batchLimit, batches) => {
    const { rpc, proxy } = await behindProxy(anvil.url, { batchLimit })
    expect(await balances(rpc, 12)).toEqual(upTo(12))
    proxy.reset()
    await balances(rpc, 6)
    expect(proxy.batches).toEqual(batches)
  })

  it("does not let one member's flood fail its neighbours", async () => {
    const flood = { result: 'f'.repeat(17 << 20) }
    const { rpc } = await behindProxy(anvil.url, {
      intercept: ({ method }) => (method === 'flood' ? flood : undefined),
    })
    const [error, number] = await Promise.all([failureOf(rpc.request('flood', [], anything)), head(rpc)])
    expect([error.code, number]).toEqual(['NODE_ANSWER_TOO_LARGE', HEAD])
  })
})

describe('the chain check', () => {
  it('names both ids, and lets no transaction out', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url, {}, { chainId: 8453 })
    await expect(rpc.request('eth_sendRawTransaction', ['0x00'], anything)).rejects.toThrow(InputError)
    expect(proxy.calls.map((call) => call.method)).toEqual(['eth_chainId'])
    await expect(head(rpc)).rejects.toThrow(/^interlock.json: rpcUrl: .* chain 84532, but chainId is 8453$/)
  })

  it('covers a fallback', async () => {
    await expect(head(rpcFor({ urls: [await deadUrl(), anvil.url], chainId: 1 }))).rejects.toThrow(
      /fallback node/,
    )
  })
})

describe('retries', () => {
  it.each<[string, Faults, number]>([
    ['a rate limit on two members', { rateLimit: { times: 2 } }, 6],
    ['a rate limit under HTTP 429', { rateLimit: { times: 1, status: 429 } }, 8],
    ['an outage', { outage: 1 }, 8],
  ])('outlasts %s', async (_, faults, calls) => {
    const { rpc, proxy } = await behindProxy(anvil.url, faults, { chainId: undefined })
    expect(await balances(rpc, 4)).toEqual(upTo(4))
    expect(proxy.calls).toHaveLength(calls)
  })

  it('checks the chain again after the check itself failed', async () => {
    const { rpc } = await behindProxy(anvil.url, { outage: 1 }, { chainId: 84532 })
    expect(await head(rpc)).toBe(HEAD)
  })

  it('does not ask again before Retry-After allows', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url, {
      rateLimit: { times: 1, status: 429, retryAfterSeconds: 60 },
    })
    const error = await failureOf(head(rpc))
    expect(error).toMatchObject({ code: 'NODE_RATE_LIMITED', retryable: true, rpcCode: -32016 })
    expect(backoffMs(error, 1)).toBeGreaterThan(60_000)
    expect(proxy.calls).toHaveLength(1)
  })

  it('asks a lagging node for the same block', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url, { lag: 2 })
    proxy.faults.lag = () => (proxy.calls.length < 3 ? 2 : 0)
    const call = { method: 'eth_getBalance', params: [addressOf(7), toHex(HEAD)] }
    expect(await rpc.request(call.method, call.params, wireQuantity)).toBe(7n)
    expect(proxy.calls).toEqual([call, call, call])
  })

  it('survives a dropped connection, unless told to send once', async () => {
    const { rpc, proxy } = await behindProxy(anvil.url)
    proxy.faults.intercept = () => (proxy.calls.length % 2 ? 'drop' : undefined)
    expect(await head(rpc)).toBe(HEAD)
    const once = rpc.request('eth_sendRawTransaction', ['0x00'], anything, { retry: false })
    expect((await failureOf(once)).kind).toBe('unreachable')
    expect(proxy.calls).toHaveLength(3)
  })

  it('gives up on a dead node, a hanging one, and once closed', async () => {
    expect((await failureOf(head(rpcFor({ urls: [await deadUrl()] })))).nodeMessage).toBe('ECONNREFUSED')
    const urls = [await rawServer(() => {})]
    expect((await failureOf(head(rpcFor({ urls, timeoutMs: 50 })))).code).toBe('NODE_TIMEOUT')
    const rpc = rpcFor({ urls })
    const open = rpc.request('eth_blockNumber', [], anything, { alone: true })
    rpc.close()
    expect((await failureOf(open)).message).toMatch(/closed/)
  })

  it.each<[Faults, string]>([
    [{ missingMethods: ['eth_getBalance'] }, 'rpc method is unsupported'],
    [{ stateBlocks: 2 }, 'missing trie node'],
  ])('does not repeat what a node cannot serve: %o', async (faults, words) => {
    const { rpc, proxy } = await behindProxy(anvil.url, faults)
    const error = await failureOf(rpc.request('eth_getBalance', [addressOf(1), '0x1'], wireQuantity))
    expect(error).toMatchObject({
      kind: 'unsupported',
      retryable: false,
      message: expect.stringContaining(words),
    })
    expect(proxy.calls).toHaveLength(1)
  })

  it.each(['over rate limit', 'method not supported', 'header not found', 'maximum 1 calls in 1 batch'])(
    'takes a revert that says "%s" for a revert',
    async (words) => {
      const text = Buffer.from(words).toString('hex').padEnd(64, '0')
      const data = `0x08c379a0${toHex(32, { size: 32 }).slice(2)}${toHex(words.length, { size: 32 }).slice(2)}${text}`
      // Reverts with its calldata.
      const overrides = { [addressOf(0)]: { code: '0x365f5f37365ffd' } }
      const { rpc, proxy } = await behindProxy(anvil.url)
      const call = rpc.request('eth_call', [{ to: addressOf(0), data }, 'latest', overrides], anything)
      const [error] = await Promise.all([failureOf(call), head(rpc)])
      expect(error).toMatchObject({ kind: 'rejected', data, nodeMessage: expect.stringContaining(words) })
      expect(proxy.batches).toEqual([2])
    },
  )
})

describe('fallbacks', () => {
  it('moves past an outage and stays there', async () => {
    const { proxy } = await behindProxy(anvil.url, { outage: true })
    const rpc = rpcFor({ urls: [await deadUrl(), proxy.url, anvil.url] })
    expect([await head(rpc), await head(rpc)]).toEqual([HEAD, HEAD])
    expect(proxy.calls).toHaveLength(1)
  })

  it('leaves time for the fallback when the first node hangs', async () => {
    expect(await head(rpcFor({ urls: [await rawServer(() => {}), anvil.url], timeoutMs: 1200 }))).toBe(HEAD)
  })

  it('borrows a missing method, and reports it missing if the fallback is dead', async () => {
    const { proxy } = await behindProxy(anvil.url, { missingMethods: ['eth_blockNumber'] })
    expect(await head(rpcFor({ urls: [proxy.url, anvil.url] }))).toBe(HEAD)
    expect((await failureOf(head(rpcFor({ urls: [proxy.url, await deadUrl()] })))).kind).toBe('unsupported')
  })
})

describe('answers', () => {
  it.each([
    ['a web page', '<html>', 'malformed'],
    ['nothing', '', 'malformed'],
    ['no result', '{"id":1}', 'malformed'],
    ["another request's result", '{"id":2,"result":"0x1"}', 'malformed'],
    ['two results', '[{"id":1,"result":"0x1"},{"id":1,"result":"0x2"}]', 'malformed'],
    ['a result of another shape', '{"id":1,"result":"five"}', 'malformed'],
    ['endless nesting', `{"id":1,"result":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, 'too-large'],
  ])('refuses %s', async (_, body, kind) => {
    const url = await rawServer((_request, response) => response.end(body))
    expect((await failureOf(head(rpcFor({ urls: [url] })))).kind).toBe(kind)
  })

  it('does not count brackets inside strings as nesting', async () => {
    const result = `"${'['.repeat(5000)}`
    const { rpc } = await behindProxy(anvil.url, { intercept: () => ({ result }) })
    expect(await rpc.request('web3_clientVersion', [], z.string())).toBe(result)
  })

  it('refuses a body past the limit without waiting for its end', async () => {
    const url = await rawServer((_request, response) => response.write(Buffer.alloc(17 << 20, ' ')))
    expect((await failureOf(head(rpcFor({ urls: [url] })))).kind).toBe('too-large')
  })

  it('sends basic authentication, and repeats no secret that the node echoes', async () => {
    let credentials = ''
    const url = await rawServer((request, response) => {
      const { authorization = '' } = request.headers
      credentials = atob(authorization.replace('Basic ', ''))
      const message = `\u001b[2J ${request.url} ${authorization} ${credentials} key PATHKEY1 or querykey2`
      response.writeHead(401).end(JSON.stringify({ error: { code: -32000, message } }))
    })
    const rpc = rpcFor({ urls: [`${url.replace('//', '//alice:p%40ssword@')}/v2/pathkey1?key=querykey2`] })
    const error = await failureOf(head(rpc))
    expect(credentials).toBe('alice:p@ssword')
    expect([error.kind, error.retryable, rpc.origin]).toEqual(['unreachable', false, url])
    expect(error.nodeMessage).toBe('\\u{1b}[2J …… Basic … … key … or …')
    expect(inspect(error)).not.toMatch(/pathkey|querykey|ssword|alice/i)
  })

  it('names a bad URL by its field alone', () => {
    expect(() => createRpc({ urls: [anvil.url, 'wss://node.invalid/key'] })).toThrow(
      /^interlock.json: fallbackRpcUrls\[0\]: is not an http or https URL$/,
    )
  })

  it.each([
    [-32614, 'eth_getLogs is limited to a 10,000 range', 'range', 10_000n],
    [-32602, 'range 20000 exceeds limit of 10000', 'range', 10_000n],
    [-32602, 'please query at most 1000 blocks', 'range', 1000n],
    [-32701, 'exceed maximum block range: 50000', 'range', 50_000n],
    [-32602, 'query exceeds max block range 100000', 'range', 100_000n],
    [-32602, 'query exceeds max results 20000, retry with the range 1-9', 'too-large'],
    [-32005, 'query returned more than 10000 results', 'too-large'],
    [-32020, 'backend response too large', 'too-large'],
    [-32005, 'limit exceeded', 'rate-limited'],
    [-32602, 'block range extends beyond current head block', 'lagging'],
    [-32001, 'block not found: 0x10', 'lagging'],
    [-32000, 'block #16 not found', 'lagging'],
    [-32603, 'block has not been executed yet', 'lagging'],
    [-32602, 'distance to target block exceeds maximum proof window', 'unsupported'],
    [-32001, 'transaction not found', 'rejected'],
    [-32602, 'BlockOutOfRangeError: block height is 5 but requested was 6', 'lagging'],
    [-32602, 'BlockOutOfRangeError: block height is 5000 but requested was 6', 'unsupported'],
    [-32600, 'debug_traceCall is not available on the Free tier', 'unsupported'],
    [-32602, 'unsupported tracer type', 'unsupported'],
    [-32000, 'transaction type not supported', 'rejected'],
    [-32003, 'nonce too low', 'rejected'],
  ])('reads %i "%s" as %s', (code, message, kind, limit = undefined) => {
    expect(faultOfError({ code, message }, 'eth_getLogs', 200).kind).toBe(kind)
    expect(statedRangeOf(message)).toBe(limit)
  })
})
