import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'

const ROOT = fileURLToPath(new URL('../../../orchestrator', import.meta.url))

/** The homes of such knowledge: protocols, KeeperHub's own contracts, and the hashes of released code. */
const HOMES = ['protocols/', 'accounts/keeperhub/', 'chain/released.ts']

const SELECTOR_OR_TOPIC = /['"`]0x([0-9a-f]{8}|[0-9a-f]{64})(?![0-9a-f])/i
const SIGNATURE =
  /\b(erc\d+Abi|parseAbi|toEventSelector)\b|(parseFunction|toFunctionSelector)\(['"`]|'\w+\([\w,[\]]*\)('| returns )/

it('names selectors, topics and signatures only in protocols/', () => {
  const files = readdirSync(ROOT, { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.ts') && !HOMES.some((home) => file.startsWith(home)),
  )
  const strays = files.flatMap((file) =>
    readFileSync(join(ROOT, file), 'utf8')
      .split('\n')
      .filter(
        (line) => !/^\s*(\/\/|\/?\*)/.test(line) && (SELECTOR_OR_TOPIC.test(line) || SIGNATURE.test(line)),
      )
      .map((line) => `${file}: ${line.trim()}`),
  )
  expect(files.length).toBeGreaterThan(100)
  expect(strays).toEqual([])
})
