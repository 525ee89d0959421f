import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import type { InputError } from '../../../orchestrator/model/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import {
  type Env,
  openInEmergency,
  openWorkspace,
  readEnv,
  setConfig,
} from '../../../orchestrator/workspace/index.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { closeWorkspaces, setUpWorkspace, tempDir } from '../../support/workspace.ts'

afterAll(closeWorkspaces)

async function read(text: string): Promise<Env> {
  const dir = tempDir()
  writeFileSync(join(dir, '.env'), text)
  return readEnv(dir, {})
}

it.each([
  ['INTERLOCK_DATABASE_URL postgres://u:s3cret@db/x?sslmode=require', 'INTERLOCK_DATABASE_URL=VALUE'],
  ['set INTERLOCK_WALLET_KEY=s3cret', 'INTERLOCK_WALLET_KEY=VALUE'],
  ['$env:KEEPERHUB_API_KEY = "s3cret"', 'KEEPERHUB_API_KEY=VALUE'],
  ['INTERLOCK_DATBASE_URL=s3cret', 'no variable'],
  ['interlock_token=s3cret', 'no variable'],
  [Buffer.from('INTERLOCK_TOKEN=s3cret', 'utf16le').toString(), 'as UTF-8'],
  ['INTERLOCK_PG=s3cret', 'no variable'],
  ['INTERLOCK_TOKENs3cret', 'no variable'],
  ['INTERLOCK_TOKEN=s3cret#s3cret', 'cut short at a #'],
  ['export INTERLOCK_WALLET_PASSWORD=#s3cret', 'cut short at a #'],
  ['INTERLOCK_TOKEN="s3cret', 'quote'],
])('names the line and the cause of %s, and not the value', async (line, cause) => {
  const error = (await read(`# keys\r\nOTHER="a\r\nb"\r\n${line}\r\n`).catch(
    (thrown) => thrown,
  )) as InputError
  const said = `${error.message} ${error.hint}`
  expect(said).toMatch(/^\.env: line 4: /)
  expect(said).toContain(cause)
  expect(said).not.toMatch(/s3cret/i)
})

it('reads a byte-order mark and CRLF like a clean file', async () => {
  const env = await read('\ufeffINTERLOCK_TOKEN=a\r\nINTERLOCK_DEBUG=1\r\n')
  expect(env).toEqual({ INTERLOCK_TOKEN: 'a', INTERLOCK_DEBUG: '1' })
})

it("leaves comments, quoted and multi-line values and other programs' lines alone", async () => {
  const lines = [
    '# set INTERLOCK_TOKEN first',
    'export INTERLOCK_TOKEN = "a#b" # why',
    'INTERLOCK_RPC_URL=http://node # why',
    'INTERLOCK_DATABASE_URL= # none',
    "INTERLOCK_WALLET_PASSWORD='one",
    "INTERLOCK_TWO'",
    'NOTES="',
    'set INTERLOCK_TOKEN',
    '"',
    'INTERLOCK_OWNER=0x1',
    'MY_INTERLOCK_URL=a#b',
    'USES: INTERLOCK_TOKEN',
    'source other.env',
  ]
  expect(await read(lines.join('\n'))).toMatchObject({
    INTERLOCK_TOKEN: 'a#b',
    INTERLOCK_RPC_URL: 'http://node',
    INTERLOCK_WALLET_PASSWORD: 'one\nINTERLOCK_TWO',
  })
})

describe('in an emergency', () => {
  let chain: TestChain
  beforeAll(async () => {
    chain = await startChain()
  })
  afterAll(() => chain.stop())

  it('a bad line stops a freeze only if it may be the one that names the store', async () => {
    const w = await setUpWorkspace(chain)
    const write = (text: string): void => writeFileSync(join(w.dir, '.env'), text)
    for (const line of ['INTERLOCK_DATBASE_URL=postgres://db', 'INTERLOCK_PG=postgres://db']) {
      write(`INTERLOCK_TOKEN=a#b\n${line}`)
      await expect(openInEmergency({ dir: w.dir, env: {} })).rejects.toThrow(/line 2: .*which store/)
    }

    write(
      'INTERLOCK_TOKEN=a#b\nINTERLOCK_RPC_URL="http://node\nset INTERLOCK_WALLET_KEY=1\nINTERLOCK_DEBGU=1',
    )
    await expect(openWorkspace({ dir: w.dir })).rejects.toThrow('line 1')
    const { gate, skipped, close } = await openInEmergency({ dir: w.dir, env: w.env })
    expect(await freeze(gate, 'now', [gate.guardian]).finally(close)).toHaveProperty('hash')
    expect(skipped).toHaveLength(4)
    expect(await w.status()).toMatchObject({ freeze: { code: 'FROZEN' } })
  })

  it('the store is frozen though the bad line was the only one to name a node', async () => {
    const w = await setUpWorkspace(chain)
    setConfig(w.dir, 'rpcUrl', undefined)
    writeFileSync(join(w.dir, '.env'), `set INTERLOCK_RPC_URL=${chain.url}`)
    const { gate, close } = await openInEmergency({ dir: w.dir, env: w.env })
    expect(await freeze(gate, 'now', [gate.guardian]).finally(close)).toHaveProperty('problem')
    expect(await w.status()).toMatchObject({ freeze: { code: 'FROZEN' } })
  })
})
