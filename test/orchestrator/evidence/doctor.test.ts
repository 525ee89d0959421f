import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, it, onTestFinished } from 'vitest'
import { sha256 } from '../../../orchestrator/base/index.ts'
import { diagnose } from '../../../orchestrator/workspace/index.ts'
import { STRANGER, startChain } from '../../support/chain.ts'
import { closeWorkspaces, setUpWorkspace } from '../../support/workspace.ts'

afterAll(closeWorkspaces)

it('doctor fails for a hook module that is not the one pinned, and does not run it', async () => {
  const chain = await startChain()
  onTestFinished(chain.stop)
  const pinning = (source: string) => ({
    rules: [],
    writePolicy: {
      mode: 'enforce',
      targets: [{ chainId: 84532, contract: STRANGER, selectors: ['buy()'], policy: 'mine' }],
      policies: { mine: { kind: 'module', path: 'hook.mjs', sha256: sha256(source) } },
    },
  })
  const [first, edited] = ['throw 1', 'throw 2']
  const w = await setUpWorkspace(chain, { policy: pinning(first) })
  const findingsWith = async (source: string) => {
    writeFileSync(join(w.dir, 'hook.mjs'), source)
    return (await diagnose(w.workspace)).filter(({ check }) => check === 'hooks')
  }
  const failure = { verdict: 'fail', text: expect.stringContaining('SHA-256') }
  expect(await findingsWith(first)).toMatchObject([{ verdict: 'ok' }])
  expect(await findingsWith(edited)).toMatchObject([failure])
  w.write({ policy: pinning(edited) })
  expect(await findingsWith(edited)).toMatchObject([failure])
  expect(await findingsWith(first)).toMatchObject([{ verdict: 'warn' }])
})
