import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, it, onTestFinished, vi } from 'vitest'
import { InputError } from '../../../orchestrator/model/index.ts'
import { startAnvil } from '../../../sandbox/anvil.ts'
import { LONG } from '../../support/long.ts'

const isUp = (url: string): Promise<boolean> => fetch(url).then(Boolean, () => false)

it("refuses a busy port, stops, and keeps a fork URL's path out of its error", async () => {
  const anvil = await startAnvil()
  onTestFinished(anvil.stop)
  await expect(startAnvil({ port: Number(new URL(anvil.url).port) })).rejects.toThrow(InputError)
  await anvil.stop()
  expect(await isUp(anvil.url)).toBe(false)
  const failure = await startAnvil({ forkUrl: `${anvil.url}/v2/pathkey1` }).catch(String)
  expect(failure).toContain(`could not fork ${anvil.url}`)
  expect(failure).not.toContain('pathkey1')
})

it.each(['exit', 'SIGTERM'] as const)('ends with its parent on %s', LONG, async (ending) => {
  const script = `
    import { startAnvil } from '${new URL('../../../sandbox/anvil.ts', import.meta.url)}'
    console.log((await startAnvil()).url)
    process.stdin.on('data', () => process.exit())`
  const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script])
  const url = String(await once(parent.stdout, 'data')).trim()
  expect(await isUp(url)).toBe(true)
  if (ending === 'exit') parent.stdin.write('\n')
  else parent.kill(ending)
  expect(await once(parent, 'exit')).toEqual(ending === 'exit' ? [0, null] : [null, ending])
  await vi.waitFor(async () => expect(await isUp(url)).toBe(false), 10_000)
})
