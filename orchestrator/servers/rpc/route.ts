import { z } from 'zod'
import { InputError } from '../../model/index.ts'
import type { Interlock } from '../../workspace/index.ts'
import { assertMethod, sendJson } from '../exchange.ts'
import type { Route } from '../http.ts'
import type { Service } from '../service.ts'
import { CODES, ProviderError, toProviderError } from './errors.ts'
import { provide } from './provider.ts'

/** The most requests in a batch: what ethers puts in one. */
const MAX_BATCH = 100

const requestSchema = z.object({
  id: z.union([z.string().max(200), z.number(), z.null()]),
  method: z.string().max(100),
  params: z.unknown().optional(),
})

function failure(id: unknown, { code, message, data }: ProviderError): object {
  return { jsonrpc: '2.0', id, error: { code, message, data } }
}

const invalid = (problem: string): object => failure(null, new ProviderError(CODES.invalidRequest, problem))

async function answer(interlock: Interlock, message: unknown, signal: AbortSignal): Promise<object> {
  const request = requestSchema.safeParse(message).data
  // A notification would be a payment whose outcome nobody hears.
  if (!request) return invalid('a request needs an "id" and a "method"')
  const { id, method, params } = request
  return provide(interlock, method, params, signal).then(
    (result) => ({ jsonrpc: '2.0', id, result }),
    (error) => failure(id, toProviderError(error)),
  )
}

/** `POST /rpc`: JSON-RPC 2.0, singly or in batches. */
export function rpcRoute(interlockFor: Service['interlockFor']): Route {
  return {
    path: '/rpc',
    takesTokenInPath: true,
    async handle(request, response, { readJson, charge, signal, bearer }) {
      const interlock = interlockFor(bearer)
      assertMethod(request, response, 'POST')
      const body = await readJson().catch((error) => {
        if (error instanceof InputError) return new ProviderError(CODES.parse, error.message)
        throw error
      })
      if (body instanceof ProviderError) return sendJson(response, 400, failure(null, body))
      if (!Array.isArray(body)) return sendJson(response, 200, await answer(interlock, body, signal))
      if (body.length === 0 || body.length > MAX_BATCH)
        return sendJson(response, 400, invalid(`a batch holds 1 to ${MAX_BATCH} requests`))
      charge(body.length - 1)
      sendJson(response, 200, await Promise.all(body.map((member) => answer(interlock, member, signal))))
    },
  }
}
