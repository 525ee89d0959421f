import { createServer, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { parentPort, workerData } from 'node:worker_threads'

// A network's delay in front of anvil. It has a thread of its own and leaves batches whole, as a network does.

const { url, delayMs, missingMethod } = workerData

const server = createServer(async (incoming, response) => {
  const [body] = await Promise.all([text(incoming), sleep(delayMs)])
  const post = request(url, { method: 'POST', headers: { 'content-type': 'application/json' } }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  )
  post.on('error', () => response.destroy())
  post.end(missingMethod ? body.replaceAll(missingMethod, 'eth_noSuchMethod') : body)
})
server.listen(0, '127.0.0.1', () => parentPort.postMessage(`http://127.0.0.1:${server.address().port}`))
