const MAX_MEMORY_MB = 512
const MAX_ANSWER_LENGTH = 1_000_000

// A thread of its own, so that it also acts on a hook that never yields. It ends the process once
// the gate is gone, or memory runs away; a limit on the heap would miss buffers.
const WATCHDOG = `
  const { workerData: gate } = require('node:worker_threads')
  setInterval(() => {
    if (process.ppid !== gate || process.memoryUsage.rss() > ${MAX_MEMORY_MB} * 2 ** 20)
      process.kill(process.pid, 'SIGKILL')
  }, 100)
`

/**
 * The program that a hook's module runs in; `module-process.ts` is its other end. It is text, and
 * no file, so that it is the same from source, in the bin and in whatever bundles the library.
 */
export const MODULE_HOST: string = `
  import { Worker } from 'node:worker_threads'

  new Worker(${JSON.stringify(WATCHDOG)}, { eval: true, execArgv: [], workerData: process.ppid }).unref()
  const send = process.send.bind(process)
  const describe = (error) => String(error instanceof Error ? error.message : error).slice(0, 1000)
  process.on('uncaughtException', (error) => send({ kind: 'crashed', text: describe(error) }))
  process.on('disconnect', () => process.exit())

  function freeze(value) {
    if (typeof value === 'object' && value !== null) Object.values(value).forEach(freeze)
    return Object.freeze(value)
  }

  function spell(answer) {
    try {
      const text = JSON.stringify(answer, (_, item) => (typeof item === 'bigint' ? String(item) : item))
      return text.length <= ${MAX_ANSWER_LENGTH} ? text : 'null'
    } catch {
      return 'null'
    }
  }

  async function run(hook, { method, argument }) {
    try {
      const answer = await hook[method]?.(method === 'beforeWrite' ? freeze(argument) : argument)
      return { kind: 'answered', text: spell(answer) }
    } catch (error) {
      return { kind: 'threw', text: describe(error) }
    }
  }

  let loading
  process.on('message', async (message) => {
    loading ??= import('data:text/javascript;base64,' + message.source).then(
      (module) => module.default ?? module,
      () => undefined,
    )
    if (message.source !== undefined) return
    const hook = await loading
    const reply =
      typeof hook?.beforeWrite === 'function'
        ? await run(hook, message)
        : { kind: hook ? 'no-hook' : 'not-loaded' }
    // A rejection that the hook did not await is heard first, and voids its answer.
    setImmediate(() => send({ ...reply, id: message.id }))
  })
  send({ kind: 'ready' })
`

/** Why the process may have ended without a word. */
export const SILENT_END: string = `it exited, or took more than ${MAX_MEMORY_MB} MB of memory`
