import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import type { Page } from 'playwright-core'
import { getAddress } from 'viem'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type Entry, nextEntry } from '../../../orchestrator/audit/index.ts'
import type { EntryType } from '../../../orchestrator/model/index.ts'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { approvalRequest, approve, freeze, signApproval } from '../../../orchestrator/owner/index.ts'
import { consoleRoutes } from '../../../orchestrator/servers/console/routes.ts'
import type { HttpServer, Route } from '../../../orchestrator/servers/http.ts'
import {
  type ConsoleSource,
  consoleLink,
  exportConsole,
  fileSource,
  gateSource,
  sourceRoutes,
  startHttpServer,
} from '../../../orchestrator/servers/index.ts'
import { openWorkspace } from '../../../orchestrator/workspace/index.ts'
import { chromiumPath } from '../../support/browser.ts'
import { STRANGER } from '../../support/chain.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { card, go, looksRight, rows, says, textOf, useBrowser } from '../../support/console.ts'
import { playStory, type Story } from '../../support/console-story.ts'
import { LONG } from '../../support/long.ts'
import { tempDir, transfer, useChain } from '../../support/workspace.ts'

const TOKEN = 'a+token/for=the&console#tests'
const SCRIPT = '</script><img src=x onerror=alert(1)><!--'

const chain = await useChain()
let story: Story
let url: string
const servers: HttpServer[] = []

async function serve(routes: Route[]): Promise<string> {
  const server = await startHttpServer({ port: 0, token: TOKEN, routes })
  servers.push(server)
  return server.url
}

function trailFile(lines: unknown[]): string {
  const path = join(tempDir(), 'trail.jsonl')
  writeFileSync(
    path,
    lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n'),
  )
  return path
}

/** Hashes entries into a chain afresh, as a forger would. */
function rehash(entries: { type: string; payload: unknown }[]): Entry[] {
  const made: Entry[] = []
  for (const { type, payload } of entries) made.push(nextEntry(made.at(-1), type as EntryType, payload).entry)
  return made
}

beforeAll(async () => {
  story = await playStory(chain)
  url = await serve(consoleRoutes(story.w.gate))
})

afterAll(async () => {
  await Promise.all(servers.map(({ close }) => close()))
})

describe("the console's routes", () => {
  const headers = { authorization: `Bearer ${TOKEN}` }

  it('give the page to anyone, and data only for the token and only to GET', async () => {
    const page = await fetch(url)
    expect(page.headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'sha256-[^ ]+';.*frame-ancestors 'none'$/,
    )
    expect(await page.text()).not.toContain(story.w.wallet.address.slice(2))
    const status = async (path: string, init?: RequestInit): Promise<number> =>
      (await fetch(`${url}${path}`, init)).status
    expect(await status('/console/facts')).toBe(401)
    expect(await status(`/console/trail?token=${encodeURIComponent(TOKEN)}`)).toBe(401)
    expect(await status('/console/trail', { headers })).toBe(200)
    expect(await status('/console/trail', { headers, method: 'POST' })).toBe(405)
    expect(await status('/console/trail?after=1e9', { headers })).toBe(400)
    expect(await status('/console/other', { headers })).toBe(404)
    expect(await status('/other')).toBe(404)
  })

  it('share one reading of the chain among all who poll', async () => {
    const source = gateSource(story.w.gate)
    const [first, second] = await Promise.all([source.facts(), source.facts()])
    expect(first.history?.anchors).toHaveLength(1)
    expect(second).toBe(first)
  })

  it('do not send an approved action that `status` would send', async () => {
    const { w, approver } = story
    const { id } = await w.send(transfer('USDC', 'vendor', '101 USDC'))
    const keyless = await openWorkspace({ dir: w.dir, env: {} })
    const approval = await signApproval(approver.account, (await approvalRequest(w.gate, id)).request)
    await approve(keyless.gate, id, approval).finally(keyless.close)
    const nonce = await chain.nonce(w.wallet.address)
    await gateSource(w.gate).facts()
    expect(await chain.nonce(w.wallet.address)).toBe(nonce)
    await w.status()
    expect(await chain.nonce(w.wallet.address)).toBe(nonce + 1)
  })

  it('refuse a file that is not UTF-8, and name the cause', async () => {
    const path = join(tempDir(), 'trail.jsonl')
    writeFileSync(path, '\ufeff{"seq":0}\n', 'utf16le')
    await expect(fileSource(path)).rejects.toThrow(/UTF-16/)
  })
})

if (!chromiumPath)
  console.warn("The console's browser tests are skipped: install chromium, or set CHROMIUM_PATH.")

describe.skipIf(!chromiumPath)('the console in Chromium', LONG, () => {
  const open = useBrowser()
  const show = async (source: ConsoleSource): Promise<Page> =>
    open(consoleLink(await serve(sourceRoutes(source)), TOKEN))

  it('shows the standing, gauges, outflow and what is pending, under a path prefix', async () => {
    const { w, held } = story
    const prefixed = consoleRoutes(w.gate).map((route) => ({ ...route, path: `/wallets/one${route.path}` }))
    const base = `${await serve(prefixed)}/wallets/one`
    const page = await open(consoleLink(base, TOKEN))
    const { audit, budgets } = await w.status()
    await says(
      page,
      'Not frozen',
      'Matches the chain',
      'Hash chain intact',
      `Anchored through entry ${Number(audit.anchoredEntries) - 1} `,
    )
    expect(page.url()).toBe(`${base}/`)
    const gauge = (name: string): Promise<string | null> =>
      page.getByRole('meter', { name }).getAttribute('aria-valuetext')
    const spent = budgets.find(({ asset }) => asset === 'USDC')?.used as string
    expect(await gauge('USDC outflow in 7d')).toBe(`${spent} of 2000 USDC, and 40 USDC held by allowances`)
    expect(await gauge('USDC allowances')).toBe('40 USDC of 100 USDC')
    await says(card(page, 'Allowances'), 'router 25 USDC', 'router (signed, not yet used) 15 USDC')
    // One payment was declared at 10 USDC more than it took.
    await says(
      card(page, 'Outflow over time'),
      `Authorized ${Number.parseInt(spent, 10) + 10} USDC Actual ${spent}`,
    )
    await looksRight(page, 'overview', /one bar is 1 second/)
    expect(await textOf(page)).not.toContain(' per ')
    await go(page, 'Pending')
    await says(
      card(page, 'Held for a person'),
      '250 USDC',
      '1 of treasurer (0x',
      `interlock approve ${held.id}`,
    )
    expect(await page.locator('.held').count()).toBe(1)
    await says(card(page, 'Live signatures'), 'permit of 15 USDC router (0x')
  })

  it('asks for the token, again if it is wrong, and keeps it over a reload', async () => {
    const page = await open(`${url}/`)
    await page.getByLabel('Token').fill('not the token')
    await page.keyboard.press('Enter')
    await says(page, 'refused that token')
    await page.getByLabel('Token').fill(TOKEN)
    await page.keyboard.press('Enter')
    await says(page, 'Hash chain intact')
    await page.reload()
    await says(page, 'Hash chain intact')
  })

  it('filters the timeline, opens a decision by keyboard, and follows the trail live', async () => {
    const page = await open(consoleLink(url, TOKEN))
    await says(page, 'Hash chain intact')
    await page.keyboard.press('/')
    await page.keyboard.type(story.paid.id.toUpperCase())
    await page.getByLabel('Show').selectOption('status:executed')
    await says(page.getByRole('status'), /^1 row from/)
    await page.getByLabel('Show').press('Tab')
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Enter')
    const entry = page.locator('article:focus')
    await says(
      entry,
      'freeze pass policy pass effect pass invariants pass simulate pass execute pass',
      'Declared Observed send at most 50 USDC to vendor send 40 USDC',
      'INVOICE_FOUND',
      `${story.paid.transactions[0]?.hash} success`,
      'History',
      'covered by an anchor on chain',
    )
    expect(await entry.locator('a[href^="http"]').count()).toBe(0)
    await page.keyboard.press('Escape')
    expect(await page.locator('[role=listbox]:focus').count()).toBe(1)

    await page.getByRole('searchbox').fill('')
    await page.getByLabel('Show').selectOption('trouble')
    await says(page.getByRole('status'), /^1 row from/)
    await story.w.refuses({ to: 'vendor', value: '0.7 ETH' }, 'invariants')
    await says(rows(page).first(), '0.7 ETH')
    await rows(page).first().click()
    await says(page.getByRole('article'), 'invariants refused simulate not reached', 'OUTFLOW_CAP')
  })

  it('draws only the rows in sight of a long trail, and fits a phone', async () => {
    const long = rehash(
      Array.from({ length: 4_500 }, (_, n) => ({ type: 'novel', payload: { n, wide: 'w'.repeat(200) } })),
    )
    const address = await serve(sourceRoutes(await fileSource(trailFile(long))))
    const page = await open(consoleLink(address, TOKEN), {
      viewport: { width: 360, height: 740 },
      colorScheme: 'dark',
    })
    await go(page, 'Timeline')
    await says(page, '4,500 rows from 4,500 entries', 'n: 4499')
    expect(await rows(page).count()).toBeLessThan(20)
    await page.getByRole('listbox').press('End')
    await says(page.getByRole('article'), 'Entry 0,')
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360)
    await page.getByRole('link', { name: '← Timeline' }).click()
    await says(rows(page).last(), '#0')
    await rows(page).last().click()
    await go(page, 'Pending')
    await says(page, /No action is waiting for the chain.$/)
  })

  it('marks the first entry that was altered, removed or replaced, and how far anchors still reach', async () => {
    const trail = await story.w.trail()
    const facts = await gateSource(story.w.gate).facts()
    const at = trail.findIndex(({ type }) => type === 'decision')
    const altered = JSON.stringify(trail[at]).replaceAll('40 USDC', '4 USDC')
    const replaced = nextEntry(trail[at - 1], 'decision', {}).entry
    const lines: unknown[] = trail
    const cases: [unknown[], ...string[]][] = [
      [lines.with(at, altered), `Broken at entry ${at} `, 'so it was altered', 'No anchor covers'],
      [lines.toSpliced(at, 1), `entry ${at} was deleted`],
      [lines.toSpliced(at + 3, 0, trail[1]), `Broken at entry ${at + 3} `, 'moved, repeated or inserted'],
      [lines.with(at, replaced), `Broken at entry ${at} `, 'replaced and hashed again'],
      [lines.with(-1, '{"seq":'), `Broken at entry ${trail.length - 1} `, 'Anchored through entry'],
      [rehash(trail.toSpliced(at, 1)), 'Disagrees with the chain', 'lacks 1 anchored head'],
    ]
    let file: ConsoleSource = await fileSource(trailFile(trail))
    const page = await show({
      facts: async () => facts,
      page: (after) => file.page(after),
      holds: async () => true,
    })
    await says(page, 'Hash chain intact')
    for (const [tampered, ...texts] of cases) {
      file = await fileSource(trailFile(tampered))
      await page.reload()
      await says(page, ...texts)
    }
    file = await fileSource(trailFile(lines.with(at, altered)))
    await page.reload()
    await page.getByRole('link', { name: 'Show the entry' }).click()
    await says(page.locator('.broken[aria-selected=true]'), '4 USDC', `#${at} `)
  })

  it('shows a forged file of any shape as text, and links only true hashes', async () => {
    const { paid } = story
    const hash = paid.transactions[0]?.hash
    const policy = { tokens: { [`${SCRIPT}\u202e`]: { address: 'token', decimals: 2 } } }
    const types = ['decision', 'settlement', 'signature', 'reconciliation', 'watch', 'freeze', '__proto__']
    const odd = {
      id: {},
      status: 'held',
      stages: 7,
      effect: [null],
      uses: [3],
      findings: [[]],
      approval: 'x',
    }
    const forged = rehash([
      { type: 'store', payload: { chainId: 84532, wallet: SCRIPT } },
      { type: 'policy', payload: { digest: 'one', text: JSON.stringify({ policy }) } },
      { type: 'registry', payload: { digest: 'one' } },
      { type: 'draw', payload: { charges: [{ token: 'token', amount: '150' }] } },
      ...types.flatMap((type) => [null, odd].map((payload) => ({ type, payload }))),
      {
        type: 'decision',
        payload: {
          ...paid,
          transactions: [{ hash }, { hash: `${hash}/../x` }, { hash: 'javascript:alert(1)' }],
        },
      },
    ])
    const page = await show(await fileSource(trailFile(forged)))
    await says(page, 'Hash chain intact', 'Not compared with anchors', `1.5 ${SCRIPT}\\u{202e}`)
    for (const view of ['Pending', 'Findings', 'Timeline']) await go(page, view)
    await page.getByRole('listbox').press('End')
    for (const _ of forged) await page.keyboard.press('ArrowUp')
    const links = page.locator('a:not([href^="#"])')
    expect(await links.count()).toBe(1)
    expect(await links.getAttribute('href')).toBe(`https://sepolia.basescan.org/tx/${hash}`)
  })

  it('counts a step once, though it was authorized twice and landed again after a reorg', async () => {
    const trail = await story.w.trail()
    const [authorized, landed] = ['authorization', 'settlement'].map((name) =>
      trail.find(({ type }) => type === name),
    ) as [Entry, Entry]
    const undone = { type: 'settlement', payload: { id: story.paid.id, position: 0, state: 'reorged' } }
    const policies = trail.filter(({ type }) => type === 'policy' || type === 'registry')
    const page = await show(
      await fileSource(trailFile(rehash([...policies, authorized, authorized, landed, undone, landed]))),
    )
    await says(page, 'Authorized 50 USDC Actual 40 USDC')
  })

  it('takes decimals from the policy in force, not the last one stored', async () => {
    const stored = (digest: string, decimals: number) => ({
      type: 'policy',
      payload: {
        digest,
        text: JSON.stringify({ policy: { tokens: { USDC: { address: 'usdc', decimals } } } }),
      },
    })
    const anchored = (digest: string) => ({ type: 'registry', payload: { digest } })
    const drawn = { type: 'draw', payload: { charges: [{ token: 'usdc', amount: '12500000' }] } }
    for (const entries of [
      [
        stored('right', 6),
        anchored('right'),
        drawn,
        stored('wrong', 18),
        anchored('wrong'),
        anchored('right'),
      ],
      [anchored('right'), stored('right', 6), drawn, stored('never anchored', 18)],
    ]) {
      const page = await show(await fileSource(trailFile(rehash(entries))))
      await says(page, 'Hash chain intact')
      expect(await card(page, 'Outflow over time').innerText()).toMatch(/\s12\.5 USDC/)
    }
  })

  it('is served by `audit view` with no usable key, and says that it is stale while that is paused', async () => {
    const env = { INTERLOCK_WALLET_KEY: 'unusable', INTERLOCK_GUARDIAN_KEY: 'unusable' }
    const child = spawnCli(['audit', 'view'], { dir: story.w.dir, env })
    const closed = once(child, 'close')
    try {
      const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), closed])
      const page = await open(/http:\S+#token=\w+/.exec(line)?.[0] as string)
      await says(page, 'Not frozen', 'Anchored through entry', / live /)
      expect(await page.getByRole('button').count()).toBe(0)
      child.kill('SIGSTOP')
      await looksRight(page, 'stale', 'Stale. The server does not answer', 'Wallet Not known')
      expect(await textOf(page)).not.toMatch(/ live |Not frozen/)
      expect(await page.locator('.tile.good, header .good').count()).toBe(0)
      child.kill('SIGCONT')
      await says(page, / live /, 'Not frozen')
      child.kill()
      await says(page, 'The server does not answer')
    } finally {
      child.kill('SIGCONT')
      child.kill()
    }
    expect((await closed)[0]).toBe(0)
  })

  it('finds what a person means by an address, a shortened one, a number or an amount', async () => {
    const { w, vendor } = story
    for (const amount of ['0.0009', '0.009', '0.00091'])
      await w.lands({ to: 'vendor', value: `${amount} ETH` })
    await w.refuses(transfer('USDC', STRANGER, '140 USDC'), 'policy')
    const page = await open(consoleLink(url, TOKEN))
    await go(page, 'Timeline')
    async function found(words: string): Promise<string[]> {
      await page.getByRole('searchbox').fill(words)
      await says(page.getByRole('status'), /entries$/)
      return rows(page).locator('.title').allInnerTexts()
    }
    const paid = 'USDC.transfer(vendor, 40 USDC)'
    for (const words of ['40 USDC', '40.00usdc', '40'])
      expect(await found(`${words} transfer`), words).toEqual([paid])
    expect(await found('0.0009 eth')).toEqual(['0.0009 ETH to vendor'])
    const [start, end] = [getAddress(vendor).slice(0, 6), vendor.slice(-4)]
    for (const words of [getAddress(vendor), `${start}…${end}`, `${start}...${end}`]) {
      expect(await found(`${words} transfer executed`), words).toContain(paid)
      expect(await found(`${words} blocked`), words).toContain('0.2 ETH to vendor')
      expect(await found(`${words} approve(`), words).not.toContain('USDC.approve(router, 25 USDC)')
    }
    expect(await found(STRANGER)).toEqual([expect.stringContaining('140 USDC')])
    expect(await found('prevHash')).toEqual([])
    expect(await found('#27')).toHaveLength(1)
    await says(rows(page), '#27 ')
    await found('vendor')
    await looksRight(page, 'search', '0.009 ETH to vendor')
  })

  it('flags an export that was cut or damaged, and vouches for none of its figures', async () => {
    await story.w.check({ to: 'vendor', value: '1 wei' })
    const whole = await text(exportConsole(gateSource(story.w.gate)))
    const file = join(tempDir(), 'audit.html')
    writeFileSync(
      file,
      whole.replace(/"amount":"[\d.]+ USDC"(?=[^\]]*\],"positions")/, '"amount":"7654321 USDC"'),
    )
    const page = await open(pathToFileURL(file).href)
    await says(card(page, 'Balances'), "the exporter's word", '7654321 USDC')
    await looksRight(page, 'export', 'Hash chain intact', /Budgets the exporter's word/)
    expect(await page.locator('.tile.good').count()).toBe(0)

    const cut = whole.replace(/(class="lines">)(.*)(<\/script>)/, (_, start, lines, end) =>
      [start, JSON.stringify(JSON.parse(lines).slice(0, -1)), end].join(''),
    )
    const recounted = cut.replaceAll(/"entries":(\d+)/g, (_, entries) => `"entries":${entries - 1}`)
    const cases = {
      cut: [cut, /This file is cut short: it was made with \d+ entries/],
      recounted: [recounted, 'This file is cut short: it lacks the entry'],
      quoted: [whole.replace('class="lines">["', '$&"'), /^This file is damaged/],
      misshapen: [whole.replace('"balances":[', '"balances":7,"was":['), /^This file is damaged/],
      halved: [whole.slice(0, whole.length / 2), /^This file is damaged/],
      unfinished: [whole.slice(0, -500), /^This file is damaged/],
      headed: [whole.slice(0, whole.indexOf('<style>')), /^This file is damaged/],
    } as const
    for (const [name, [content, shown]] of Object.entries(cases)) {
      writeFileSync(file, content)
      await page.reload()
      await looksRight(page, `export-${name}`, shown)
      expect(await textOf(page)).not.toContain('Hash chain intact')
    }
  })

  it('keeps script in a revert string and a freeze reason as text, live and in the export with its findings', async () => {
    const { w, usdc } = story
    const reverted = '<script>alert(1)</script>\\u{1b}[2J'
    const frozen = `Frozen the wallet is frozen: ${SCRIPT}\\u{202e}`
    const live = await open(consoleLink(url, TOKEN))
    await says(live, 'Not frozen')
    await w.refuses({ to: 'hostile', function: 'fail()' }, 'simulate')
    await freeze(w.gate, `${SCRIPT}\u202e`, [w.gate.guardian])
    await says(live, frozen, reverted)

    await chain.write(usdc, 'transfer(address,uint256)', [w.owner.address, 70_000_000n], {
      from: w.wallet.address,
    })
    await createWatcher(w.gate, { anchorEverySeconds: 0 }).tick()
    await reconcile(w.gate)
    const out = join(w.dir, 'audit.html')
    expect(await runCli(['audit', 'export', '--format', 'html', '--out', out], { dir: w.dir })).toMatchObject(
      { code: 0 },
    )
    expect(readFileSync(out, 'utf8')).toContain("connect-src 'none'")
    const exported = await open(pathToFileURL(out).href)
    await says(
      exported,
      SCRIPT,
      reverted,
      'Hash chain intact',
      'Anchored through',
      /Exported at 20\d\d-.* UTC, block \d+/,
      'drawn or bypassed 70 USDC',
    )
    await go(exported, 'Findings')
    await says(
      card(exported, 'Latest reconciliation'),
      'unauthorized:',
      `it sent 70 USDC to ${w.owner.account.address}`,
      'Lost 70 USDC',
      'USDC over',
    )
    await looksRight(exported, 'findings')
    expect(await card(exported, 'Watcher alerts').getByRole('link').count()).toBeGreaterThan(0)
    for (const page of [live, exported]) expect(await page.locator('#app script, img').count()).toBe(0)
  })
})
