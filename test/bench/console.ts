import { createWriteStream, statSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { pathToFileURL } from 'node:url'
import type { Browser } from 'playwright-core'
import { nextEntry } from '../../orchestrator/audit/index.ts'
import { stringify } from '../../orchestrator/base/index.ts'
import type { EntryType } from '../../orchestrator/model/index.ts'
import { consoleRoutes } from '../../orchestrator/servers/console/routes.ts'
import { consoleLink, exportConsole, gateSource, startHttpServer } from '../../orchestrator/servers/index.ts'
import { launchBrowser, openTab } from '../support/browser.ts'
import { startChain } from '../support/chain.ts'
import { playStory, type Story } from '../support/console-story.ts'
import { closeWorkspaces } from '../support/workspace.ts'

// How the console bears a long trail: one real payment's entries, repeated with new ids and hashed into the store.

const ENTRIES = 100_000
const TOKEN = 'a-token-for-the-console-bench'
const WATCH_TASKS = `window.longest = 0
new PerformanceObserver((list) => {
  for (const { duration } of list.getEntries()) longest = Math.max(longest, duration)
}).observe({ type: 'longtask', buffered: true })`
const SCROLL = `(async () => {
  const list = document.querySelector('.list')
  const start = performance.now()
  for (let frame = 0; frame < 120; frame++) {
    list.scrollTop = (frame / 120) * list.scrollHeight
    await new Promise(requestAnimationFrame)
  }
  return (performance.now() - start) / 120
})()`

async function fill({ w, paid }: Story): Promise<void> {
  const trail = await w.trail()
  const pattern = trail.filter(({ payload }) => (payload as { id?: string }).id === paid.id)
  for (let last = trail.at(-1); last && last.seq + 1 < ENTRIES; )
    await w.gate.ledger.write(async ({ sql, scope }) => {
      const rows = Array.from({ length: Math.min(1_000, ENTRIES - 1 - (last?.seq ?? 0)) }, () => {
        const place = (last?.seq ?? 0) + 1
        const { type, payload } = pattern[place % pattern.length] as (typeof pattern)[number]
        const id = `copy-${Math.floor(place / pattern.length)}-`
        const { entry, line } = nextEntry(last, type as EntryType, { ...(payload as object), id })
        last = entry
        return { scope, seq: entry.seq, type, hash: entry.hash, line }
      })
      await sql.insertInto('trail').values(rows).execute()
    })
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return Math.round(performance.now() - start)
}

async function measure(browser: Browser, url: string): Promise<object> {
  const { page, faults } = await openTab(browser, 'about:blank')
  await page.addInitScript(WATCH_TASKS)
  const shows = (text: string | RegExp): Promise<unknown> =>
    page.getByText(text).waitFor({ timeout: 120_000 })
  const verifiedMs = await timed(() =>
    page.goto(url, { timeout: 120_000 }).then(() => shows('Hash chain intact')),
  )
  const timelineMs = await timed(() =>
    page
      .getByRole('link', { name: 'Timeline' })
      .click()
      .then(() => shows(/rows from 100,000/)),
  )
  const frameMs = Math.round(await page.evaluate<number>(SCROLL))
  const searchMs = await timed(() =>
    page
      .getByRole('searchbox')
      .fill('copy-777-')
      .then(() => shows(/^1 row from 100,000/)),
  )
  const longestTaskMs = await page.evaluate<number>('longest')
  await page.close()
  if (faults.length > 0) throw new Error(faults.join('\n'))
  return { verifiedMs, timelineMs, frameMs, searchMs, longestTaskMs }
}

const chain = await startChain()
const browser = await launchBrowser()
try {
  const story = await playStory(chain)
  await fill(story)
  const file = join(story.w.dir, 'audit.html')
  await pipeline(exportConsole(gateSource(story.w.gate)), createWriteStream(file))
  const server = await startHttpServer({ port: 0, token: TOKEN, routes: consoleRoutes(story.w.gate) })
  const served = await measure(browser, consoleLink(server.url, TOKEN)).finally(server.close)
  const exported = await measure(browser, pathToFileURL(file).href)
  const setUp = {
    entries: ENTRIES,
    exportBytes: statSync(file).size,
    cpu: cpus()[0]?.model,
    chromium: browser.version(),
  }
  console.log(stringify({ ...setUp, served, exported }, 2))
} finally {
  await browser.close()
  await closeWorkspaces()
  await chain.stop()
}
