import { type Readable, Transform, type Writable } from 'node:stream'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js'
import { withExactNumbers } from '../../model/index.ts'
import type { Log } from '../http.ts'

/** Far above any tool's own limit, whose refusal can name the request. */
const MAX_LINE_BYTES = 10_000_000
const NEWLINE = 0x0a

/** MCP over a pair of streams. A line that is too long or is no message gets an error, and the next is served. */
export function stdioTransport(input: Readable, output: Writable, log: Log): StdioServerTransport {
  const refuse = (code: ErrorCode, message: string): void => {
    log('warn', message)
    // The line was never read, so its id is not known.
    void transport.send({ jsonrpc: '2.0', error: { code, message } })
  }
  const lines = boundedLines(() =>
    refuse(
      ErrorCode.InvalidRequest,
      `a line is longer than the limit of ${MAX_LINE_BYTES} bytes, and is skipped`,
    ),
  )
  const transport = new StdioServerTransport(input.pipe(lines), output)
  transport.onerror = () => refuse(ErrorCode.ParseError, 'a line is not a JSON-RPC message, and is skipped')
  transport.onclose = () => input.unpipe(lines)
  return transport
}

/** Passes on whole lines. One that passes the limit is reported at once, and none of it is kept. */
function boundedLines(onTooLong: () => void): Transform {
  let parts: Buffer[] = []
  let length = 0
  return new Transform({
    readableObjectMode: true,
    transform(chunk: Buffer, _, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length
        const wasWithin = length <= MAX_LINE_BYTES
        length += end - start
        if (length <= MAX_LINE_BYTES) {
          parts.push(chunk.subarray(start, end))
        } else if (wasWithin) {
          parts = []
          onTooLong()
        }
        if (chunk[end - 1] === NEWLINE) {
          // The SDK would round a long number in silence.
          if (parts.length > 0) this.push(Buffer.from(withExactNumbers(Buffer.concat(parts).toString())))
          parts = []
          length = 0
        }
        start = end
      }
      done()
    },
  })
}
