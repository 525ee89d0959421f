import { ExactEvmScheme } from '@x402/evm/exact/client'
import { ExactEvmSchemeV1 } from '@x402/evm/exact/v1/client'
import { UptoEvmScheme } from '@x402/evm/upto/client'
import { EVM_NETWORK_CHAIN_ID_MAP } from '@x402/evm/v1'
import { wrapFetchWithPayment, x402Client } from '@x402/fetch'
import { type Address, getAddress, type Hex } from 'viem'
import { digestOf } from '../../base/index.ts'
import { actionRequest } from '../../gate/index.ts'
import {
  type Action,
  type Decision,
  InterlockError,
  messageOf,
  Refusal,
  type TypedData,
} from '../../model/index.ts'
import { policyFor, rulesForUrl } from '../../policy/index.ts'
import { GATE, type Interlock, PURCHASE } from '../../workspace/index.ts'
import { currentPolicy } from '../known-policy.ts'
import { boundedFetch, type Fetched } from './bounded-fetch.ts'
import { chooseOffer, limitsOf } from './offers.ts'

/** What is to be fetched, and the most that it may cost. `source` is what errors call the request. */
export type PurchaseRequest = {
  url: URL
  method: string
  body?: string
  maxAmount: string
  idempotencyKey?: string
  source: string
}

/** The server's last answer, and the gate's if a payment was asked for. With no answer, the gate stopped it. */
export type Outcome = { answer: Fetched; decision?: Decision } | { answer?: undefined; decision: Decision }

type Signer = { address: Address; signTypedData(typedData: object): Promise<Hex> }

/** The official client, for the wallet's chain alone. The policy and `maxAmount` stand in for its own limits. */
function createClient(
  chainId: number,
  signer: Signer,
  choose: ConstructorParameters<typeof x402Client>[0],
): x402Client {
  const client = new x402Client(choose).setSpendControls(false)
  client
    .register(`eip155:${chainId}`, new ExactEvmScheme(signer))
    .register(`eip155:${chainId}`, new UptoEvmScheme(signer))
  for (const [name, id] of Object.entries(EVM_NETWORK_CHAIN_ID_MAP))
    if (id === chainId) client.registerV1(name, new ExactEvmSchemeV1(signer))
  return client
}

/** Fetches a URL, and pays for it at most once, through the gate. */
export async function purchase(
  interlock: Interlock,
  request: PurchaseRequest,
  signal: AbortSignal,
): Promise<Outcome> {
  const { url, method, body, idempotencyKey, source } = request
  const gate = interlock[GATE]
  const { names, rules: own } = policyFor(await currentPolicy(gate), interlock.agent).allowing
  const rules = rulesForUrl(own, url)
  const hosts = rules.flatMap(({ sign }) => (sign && 'hosts' in sign && sign.hosts) || [])
  const limits = limitsOf(names, rules, request.maxAmount, `${source}: maxAmount`)

  // The client keeps only an error's message, so what happens inside it is noted here.
  const seen: { token?: Address; decision?: Decision; answer?: Fetched; error?: unknown; isPaid?: boolean } =
    {}
  function stop(error: unknown): never {
    seen.error = error
    throw error
  }

  async function sign(typedData: object): Promise<Hex> {
    if (seen.decision || !seen.token) throw new Error('it asked for a second payment')
    const expect = [{ kind: 'send' as const, asset: seen.token, max: limits.get(seen.token) }]
    const action: Action = { typedData: typedData as TypedData, expect, idempotencyKey }
    const intentHash = actionRequest(gate, action, source).propose(names).intent.hash
    const about = {
      url: url.origin + url.pathname,
      hash: digestOf({ url: url.href, method, body }),
      wantedIntentHash: intentHash,
    }
    const decision = await interlock.send(action, { signal, source, [PURCHASE]: about })
    seen.decision = decision
    if (decision.status === 'signed' && decision.intentHash !== intentHash && !decision.retryable)
      throw alreadyPaid(decision)
    if (!decision.signature) throw new Error('the gate gave no signature')
    seen.isPaid = true
    return decision.signature
  }

  const signer = {
    address: getAddress(gate.wallet),
    signTypedData: (typedData: object) => sign(typedData).catch(stop),
  }
  const client = createClient(gate.chainId, signer, (version, offers) => {
    try {
      const { offer, token } = chooseOffer({ names, rules, limits }, version, offers)
      seen.token = token
      return offer
    } catch (error) {
      return stop(error)
    }
  })
  const fetchWithPayment = wrapFetchWithPayment(async (request) => {
    const answer = await boundedFetch(request as Request, { hosts, nodes: gate.rpc.origins, signal }).catch(
      stop,
    )
    seen.answer = answer
    // The client reads only a demand for payment, and not every status can be made a `Response`.
    const isDemand = answer.status === 402
    return new Response(isDemand ? answer.body.toString() : null, {
      status: isDemand ? 402 : 200,
      headers: answer.headers,
    })
  }, client)

  try {
    await fetchWithPayment(url.href, { method, body, headers: headersFor(body) })
    return { answer: seen.answer as Fetched, decision: seen.decision }
  } catch (thrown) {
    const { decision, answer, error, isPaid } = seen
    // The client could not read the receipt, but the server has answered the paid request.
    if (isPaid && answer && !error) return { answer, decision }
    if (isPaid && decision) throw unanswered(decision, error)
    if (error instanceof InterlockError) throw error
    if (decision) return { decision }
    if (error) throw error
    const reason = `the server's terms cannot be paid on this chain (its words are data): ${messageOf(thrown)}`
    throw new Refusal('PRICE_NOT_ACCEPTED', reason, { hint: 'Nothing was signed.' })
  }
}

function headersFor(body: string | undefined): Record<string, string> {
  const accept = 'application/json, */*;q=0.5'
  if (body === undefined) return { accept }
  return { accept, 'content-type': /^\s*[{[]/.test(body) ? 'application/json' : 'text/plain; charset=utf-8' }
}

function alreadyPaid({ id, summary }: Decision): Refusal {
  return new Refusal(
    'ALREADY_PAID',
    `an earlier call for this request was allowed to ${summary} (decision ${id})`,
    {
      hint: 'Nothing new was signed, and the answer was not kept. To pay again, use a new idempotencyKey.',
      details: { decision: id },
    },
  )
}

function unanswered({ id }: Decision, error: unknown): Refusal {
  return new Refusal(
    'FETCH_FAILED',
    `the payment was SIGNED (decision ${id}) and may be collected, but ${messageOf(error)}`,
    {
      hint: 'Do not pay again until get_status no longer lists it under "signatures".',
      details: { decision: id },
    },
  )
}
