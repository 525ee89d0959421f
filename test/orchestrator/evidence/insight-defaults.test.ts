import { afterAll, expect, test } from 'vitest'
import { startChain } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { etherSwapAction, insightSettings, startMarketInsight, swapPolicy } from '../../support/price.ts'
import { deployProtocols } from '../../support/protocols.ts'
import { closeWorkspaces, setUpWorkspace } from '../../support/workspace.ts'

const chain = await startChain()
const market = await deployProtocols(chain)
const insight = await startMarketInsight(market)
const w = await setUpWorkspace(chain, {
  policy: swapPolicy(market, { insight: insightSettings(insight) }),
  invariants: { outflows: [{ asset: 'ETH', max: '10 ETH' }] },
  env: { INSIGHT_API_KEY: insight.apiKey },
})

afterAll(async () => {
  await closeWorkspaces()
  await Promise.all([insight.close(), chain.stop()])
})

test.each([
  [9_727, { status: 'allowed' }],
  [24 * 3600, { status: 'allowed' }],
  [26 * 3600, { code: 'EVIDENCE_STALE' }],
])('by default, data %i s old gives %j', async (maxDataAgeSeconds, outcome) => {
  insight.faults = { signed: { maxDataAgeSeconds } }
  expect(await w.check(etherSwapAction())).toMatchObject(outcome)
})

test('policy check and doctor say that Insight lacks Base Sepolia, but not of a stand-in', LONG, async () => {
  const said = async (...args: string[]) => (await runCli(args, { dir: w.dir, env: w.env })).stdout
  expect(await said('policy', 'check')).not.toContain('Insight lacks')
  // Neither command calls Insight.
  const remote = { ...insightSettings(insight), url: insight.url.replace('http:', 'https:') }
  await w.anchor({ policy: swapPolicy(market, { insight: remote }) })
  for (const text of [await said('policy', 'check'), await said('doctor')])
    expect(text).toContain('Insight lacks Base Sepolia')
})
