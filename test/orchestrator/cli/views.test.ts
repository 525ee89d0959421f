import { expect, test } from 'vitest'
import { createProgress } from '../../../orchestrator/cli/progress.ts'
import { linkFor } from '../../../orchestrator/cli/views/explorer.ts'

test.each([
  [8453, 'https://mainnet.base.org', 'https://basescan.org/tx/0x01'],
  [84532, 'https://sepolia.base.org', 'https://sepolia.basescan.org/tx/0x01'],
  [84532, 'http://127.0.0.1:8545', '0x01'],
  [5, 'https://node.example', '0x01'],
])('a transaction on chain %i at %s is shown as %s', (chainId, origin, shown) => {
  expect(linkFor({ chainId, rpc: { origin } })('0x01')).toBe(shown)
})

test('off a terminal, progress is a plain line now and then', () => {
  const written: string[] = []
  let seconds = 0
  const stream = { isTTY: false, write: (line: string) => written.push(line) }
  const { report } = createProgress(stream as unknown as NodeJS.WriteStream, () => seconds * 1000)
  for (; seconds <= 12; seconds++) report({ task: 'Searching', done: BigInt(seconds), total: 12n })
  expect(written).toEqual(['Searching: 41% (5 of 12)\n', 'Searching: 83% (10 of 12)\n'])
})
