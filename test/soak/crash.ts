import { parseArgs } from 'node:util'
import { z } from 'zod'
import { parseInput } from '../../orchestrator/model/index.ts'
import { startChain } from '../support/chain.ts'
import { closeRigs, type Rig, SHAPES, setUpRig } from '../support/executors.ts'
import { buildChild, killPoints, playRound, seeded } from './crash-round.ts'

// npm run soak:crash -- [--seed TEXT] [--count N]

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '500' } },
})
const count = parseInput(z.coerce.number().int().min(1), values.count, '--count')
const startedAt = Date.now()
let played = 0
let hasFailed = false

/** Each shape has a wallet of its own, so they run side by side. */
async function playShare(rig: Rig, child: string): Promise<void> {
  const all = killPoints(rig.shape)
  for (let round = SHAPES.indexOf(rig.shape); round < count && !hasFailed; round += SHAPES.length) {
    const random = seeded(`${values.seed}:${round}`)
    const points = Array.from({ length: random(5) === 0 ? 2 : 1 }, () => all[random(all.length)] as string)
    await playRound(rig, { child, points, isDisturbed: random(2) === 0, random }).catch((error) => {
      hasFailed = true
      console.error(`round ${round} failed (${rig.shape}, killed ${points.join(', then ')}):`, error)
    })
    if (++played % 50 === 0) console.log(`${played} of ${count}`)
  }
}

const [chain, child] = await Promise.all([startChain(), buildChild()])
try {
  const usdc = await chain.deployToken('USDC', 6)
  const rigs: Rig[] = []
  for (const shape of SHAPES) rigs.push(await setUpRig(chain, usdc, shape))
  await Promise.all(rigs.map((rig) => playShare(rig, child.path)))
} finally {
  child.remove()
  await closeRigs()
  await chain.stop()
}
const seconds = Math.round((Date.now() - startedAt) / 1000)
console.log(
  `seed ${values.seed}: ${hasFailed ? 'FAILED' : `${played} rounds each paid and charged once`}, in ${seconds} s`,
)
process.exitCode = Number(hasFailed)
