import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core'

/** `CHROMIUM_PATH`, or the `chromium` on the PATH. */
export const chromiumPath: string | undefined =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync)

/** Starts a headless Chromium. */
export function launchBrowser(): Promise<Browser> {
  if (!chromiumPath) throw new Error('Chromium was not found: put it on the PATH, or set CHROMIUM_PATH')
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] })
}

/** A tab, with every address that it asked for, and every error, dialog and breach of its policy. */
export type Tab = { page: Page; requests: string[]; faults: string[] }

/** Opens an address in a tab that shares nothing with any other. */
export async function openTab(browser: Browser, url: string, options?: BrowserContextOptions): Promise<Tab> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options })
  const tab: Tab = { page, requests: [], faults: [] }
  page.on('request', (request) => tab.requests.push(request.url()))
  page.on('pageerror', (error) => tab.faults.push(error.message))
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load'))
      tab.faults.push(message.text())
  })
  page.on('dialog', (dialog) => {
    tab.faults.push(`a dialog said ${dialog.message()}`)
    void dialog.dismiss()
  })
  await page.goto(url)
  return tab
}
