import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { messageOf } from '../../orchestrator/model/index.ts'
import type { openShop, Reply, ShopOptions } from './shop.ts'

/** Serves a sample x402 API on loopback. It loads nothing and touches no chain until it is first asked. */
export async function startPaidApi(options: ShopOptions): Promise<{ url: string; close(): void }> {
  let shop: ReturnType<typeof openShop> | undefined
  const server = createServer(async (request, response) => {
    shop ??= import('./shop.ts').then((loaded) => loaded.openShop(options))
    const { status, headers, body } = await shop
      .then((sell) => sell(request, new URL(url + request.url)))
      .catch((error): Reply => ({ status: 500, headers: {}, body: { error: messageOf(error) } }))
    response
      .setHeader('content-type', 'application/json')
      .writeHead(status, headers)
      .end(JSON.stringify(body ?? {}))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { url, close: () => server.close().closeAllConnections() }
}
