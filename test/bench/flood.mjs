// A process of its own, so that its memory is the gate's alone: `node flood.mjs LIBRARY DIR COUNT`.
import { pathToFileURL } from 'node:url'

const [library, dir, count] = process.argv.slice(2)
const { createInterlock } = await import(pathToFileURL(library).href)
const interlock = await createInterlock({ dir })
const start = performance.now()
const answers = await Promise.all(
  Array.from({ length: Number(count) }, async (_, index) => {
    const args = ['treasury', String(10_000 + index)]
    const { code, status } = await interlock.send({ to: 'USDC', function: 'transfer(address,uint256)', args })
    return { outcome: code ?? status, ms: performance.now() - start }
  }),
)
await interlock.close()
console.log(JSON.stringify({ answers, peakKb: process.resourceUsage().maxRSS }))
