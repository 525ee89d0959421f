import { once } from 'node:events'
import { type OutgoingHttpHeaders, request } from 'node:http'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { afterEach, expect, test } from 'vitest'
import { sendJson } from '../../../orchestrator/servers/exchange.ts'
import type { HttpOptions, HttpServer, Route } from '../../../orchestrator/servers/http.ts'
import { startHttpServer } from '../../../orchestrator/servers/index.ts'

const TOKEN = 'a-token-that-is-long-enough'
const bearer = { authorization: `Bearer ${TOKEN}` }
const echo: Route = {
  path: '/echo',
  handle: async (_, response, { readJson }) => sendJson(response, 200, await readJson()),
}
const page: Route = {
  path: '/page',
  isPublic: true,
  handle: async (_, response) => sendJson(response, 200, 'page'),
}
const servers: HttpServer[] = []

async function start(options: Partial<HttpOptions> = {}): Promise<HttpServer> {
  const server = await startHttpServer({ port: 0, token: TOKEN, routes: [echo, page], ...options })
  servers.push(server)
  return server
}

async function post(url: string, headers: OutgoingHttpHeaders = {}, body = '1') {
  const [response] = await once(request(url, { method: 'POST', headers, agent: false }).end(body), 'response')
  return { status: response.statusCode, body: JSON.parse(await text(response)) }
}

afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())))

test('binds to loopback, and takes its token as a bearer or in the URL', async () => {
  const lines: string[] = []
  const { url, close } = await start({ host: '', log: (...line) => lines.push(JSON.stringify(line)) })
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/)
  expect(await post(`${url}/echo`, bearer, '[2]')).toEqual({ status: 200, body: [2] })
  expect((await post(`${url.replace('//', `//agent:${TOKEN}@`)}/echo`)).status).toBe(200)
  for (const authorization of ['', 'Bearer', `Bearer ${TOKEN}x`, TOKEN, `Basic ${btoa(':')}`])
    expect((await post(`${url}/echo`, { authorization })).status).toBe(401)
  expect((await post(`${url}/page`)).status).toBe(200)
  expect((await post(`${url}/${TOKEN}?token=${TOKEN}`)).status).toBe(404)
  await close()
  expect(lines).toHaveLength(9)
  expect(lines.join()).not.toContain(TOKEN)
})

test('does not start with a missing or short token, or on a port in use', async () => {
  await expect(start({ token: undefined })).rejects.toThrow('is not set')
  await expect(start({ token: 'secret' })).rejects.toThrow('shorter than 24')
  await expect(start({ port: Number(new URL((await start()).url).port) })).rejects.toThrow('EADDRINUSE')
})

test('turns away a foreign Host or Origin, on public routes too', async () => {
  const { url } = await start({ allowedHosts: ['gate.test'] })
  const status = async (headers: OutgoingHttpHeaders) => (await post(`${url}/page`, headers)).status
  for (const host of ['other.test', 'localhost.other.test', 'other.test@localhost'])
    expect(await status({ host })).toBe(403)
  for (const origin of ['http://other.test', 'null', 'http://127.0.0.1:1'])
    expect(await status({ origin })).toBe(403)
  expect(await status({ origin: url })).toBe(200)
  expect(await status({ host: 'gate.test', origin: 'https://gate.test' })).toBe(200)
})

test('bounds a body, whether or not its length is stated', async () => {
  const { url } = await start({ limits: { bodyBytes: 100 } })
  const body = JSON.stringify('x'.repeat(200))
  expect((await post(`${url}/echo`, bearer, body)).status).toBe(413)
  expect((await post(`${url}/echo`, { ...bearer, 'transfer-encoding': 'chunked' }, body)).status).toBe(413)
  expect((await post(`${url}/echo`, bearer, '{"a":1,"a":2}')).body.error.message).toContain('appears twice')
})

test("strangers and other tokens do not use up a caller's allowance", async () => {
  const other = { ...echo, token: `${TOKEN}-2` }
  const { url } = await start({ routes: [echo, other, page], limits: { burst: 2, perSecond: 0 } })
  const thrice = async (path: string, headers = {}) =>
    (await Promise.all([1, 2, 3].map(() => post(url + path, headers)))).map(({ status }) => status).sort()
  expect(await thrice('/echo')).toEqual([401, 401, 401])
  expect(await thrice('/page')).toEqual([200, 200, 429])
  expect(await thrice('/echo', { authorization: `Bearer ${other.token}` })).toEqual([200, 200, 429])
  expect(await thrice('/echo', bearer)).toEqual([200, 200, 429])
})

test('drops a client that never finishes its request', async () => {
  const { url } = await start({ limits: { slowClientMs: 100 } })
  const socket = connect(Number(new URL(url).port), '127.0.0.1')
  socket.write(
    `POST /echo HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${TOKEN}\r\ncontent-length: 9\r\n\r\n1`,
  )
  expect(await text(socket)).toContain('408')
})

test.each([
  ['lets a request finish', 60_000, 200],
  ['cuts off one that outlasts the drain', 0, 'ECONNRESET'],
])('closing %s', async (_, drainMs, outcome) => {
  const events = new EventTarget()
  let wasAborted: boolean | undefined
  const handle: Route['handle'] = async (_, response, { signal }) => {
    events.dispatchEvent(new Event('started'))
    await (drainMs ? once(events, 'closing') : once(signal, 'abort'))
    wasAborted = signal.aborted
    sendJson(response, 200, 'done')
  }
  const server = await start({ routes: [{ path: '/slow', handle }], limits: { drainMs } })
  const answer = post(`${server.url}/slow`, bearer).then(
    ({ status }) => status,
    ({ code }) => code,
  )
  await once(events, 'started')
  const closing = server.close()
  await expect(post(`${server.url}/slow`, bearer)).rejects.toThrow('ECONNREFUSED')
  events.dispatchEvent(new Event('closing'))
  await closing
  expect([await answer, wasAborted]).toEqual([outcome, drainMs === 0])
})
