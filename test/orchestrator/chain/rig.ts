import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expect, onTestFinished } from 'vitest'
import { createRpc, type Rpc, RpcError } from '../../../orchestrator/chain/index.ts'
import type { RpcOptions } from '../../../orchestrator/chain/rpc/rpc.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'

/** A client that is closed with the current test. */
export function rpcFor(options: RpcOptions): Rpc {
  const rpc = createRpc(options)
  onTestFinished(rpc.close)
  return rpc
}

/** A proxy and a client behind it, both closed with the current test. */
export async function behindProxy(
  url: string,
  faults: Faults = {},
  options: Partial<RpcOptions> = {},
): Promise<{ rpc: Rpc; proxy: RpcProxy }> {
  const proxy = await startProxy(url, faults)
  onTestFinished(proxy.close)
  return { proxy, rpc: rpcFor({ urls: [proxy.url], ...options }) }
}

/** The URL of a loopback server for answers that are not JSON-RPC. */
export async function rawServer(listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** The RpcError that a request must fail with. */
export async function failureOf(request: Promise<unknown>): Promise<RpcError> {
  const outcome = await request.catch((error: unknown) => error)
  expect(outcome).toBeInstanceOf(RpcError)
  return outcome as RpcError
}
