// Runs forge, cast or anvil: `node script/foundry.mjs forge test`.
// The commands that npm links for them exit 0 whatever happened, so a failing test would pass.
import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { constants } from 'node:os'

const [tool, ...args] = process.argv.slice(2)
if (!['forge', 'cast', 'anvil'].includes(tool)) {
  console.error('Usage: node script/foundry.mjs forge|cast|anvil [arguments]')
  process.exit(2)
}

const arch = process.arch === 'x64' ? 'amd64' : process.arch
const file = process.platform === 'win32' ? `${tool}.exe` : tool
const binary = createRequire(import.meta.url).resolve(
  `@foundry-rs/${tool}-${process.platform}-${arch}/bin/${file}`,
)

const child = spawn(binary, args, { stdio: 'inherit' })
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal))
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]))
