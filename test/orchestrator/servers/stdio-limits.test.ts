import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { startChain } from '../../support/chain.ts'
import { spawnCli } from '../../support/cli.ts'
import { closeWorkspaces, setUpWorkspace } from '../../support/workspace.ts'

const chain = await startChain()

afterAll(async () => {
  await closeWorkspaces()
  await chain.stop()
})

test('mcp refuses a 200 MB line before it ends, and a line that is no message, and goes on serving', async () => {
  const { dir, env } = await setUpWorkspace(chain)
  const child = spawnCli(['mcp'], { dir, env })
  const [log, closed] = [text(child.stderr), once(child, 'close')]
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]()
  const next = async () => JSON.parse((await answers.next()).value)
  const write = (data: string | Buffer) => new Promise((resolve) => child.stdin.write(data, resolve))
  const megabyte = Buffer.alloc(1_000_000, 'x')
  try {
    for (let sent = 0; sent < 11; sent++) await write(megabyte)
    expect((await next()).error).toMatchObject({
      code: -32600,
      message: expect.stringContaining('limit of 10000000 bytes'),
    })
    for (let sent = 11; sent < 200; sent++) await write(megabyte)
    await write('\nnot JSON\n{"jsonrpc":"2.0","id":7,')
    await write('"method":"ping"}\n')
    expect((await next()).error.code).toBe(-32700)
    expect(await next()).toEqual({ jsonrpc: '2.0', id: 7, result: {} })
  } finally {
    child.stdin.end()
  }
  expect(await log).toContain('limit of 10000000 bytes')
  expect((await closed)[0]).toBe(0)
})
