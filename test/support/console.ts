import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'
import type { LocalAccount } from 'viem'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import { launchBrowser, openTab, type Tab } from './browser.ts'

const DESKTOP = { width: 1280, height: 900 }
const PHONE = { width: 360, height: 740 }
/** What the page asks of its own server. */
const OWN_PATHS = /#.*|(console\/(facts|trail)\?after=-?\d+(&mark=\w+)?|approvals\/\w+(\/reject)?|freeze)$/

/** Options for a tab on a phone. */
export const ON_PHONE: BrowserContextOptions = { viewport: PHONE, hasTouch: true, isMobile: true }

/**
 * Shares one browser among a suite's tests, and gives the way to open a tab. Whatever a test did, its pages must have
 * run no foreign script, broken no policy and asked nothing of anyone else.
 */
export function useBrowser(): (address: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser
  const tabs: (Tab & { home: string })[] = []
  beforeAll(async () => {
    browser = await launchBrowser()
  })
  afterAll(() => browser.close())
  afterEach(async () => {
    const done = tabs.splice(0)
    await Promise.all(done.map(({ page }) => page.close()))
    for (const { requests, faults, home } of done) {
      expect(faults).toEqual([])
      expect(requests.map((request) => request.replace(OWN_PATHS, ''))).toEqual(requests.map(() => home))
    }
  })
  return async (address, options) => {
    const tab = await openTab(browser, address, options)
    tabs.push({ ...tab, home: address.replace(/#.*/, '') })
    return tab.page
  }
}

/** The text of a page or a part of it, on one line. */
export async function textOf(where: Page | Locator): Promise<string> {
  return (await ('goto' in where ? where.locator('#app') : where).innerText()).replace(/\s+/g, ' ')
}

/** Waits until a page or a part of it has shown each text. */
export async function says(where: Page | Locator, ...texts: (string | RegExp)[]): Promise<void> {
  for (const text of texts) await expect.poll(() => textOf(where), { timeout: 30_000 }).toMatch(text)
}

/** Goes to a view by its tab. */
export const go = (page: Page, view: string): Promise<void> =>
  page.getByRole('navigation').getByText(view).click()

/** A card by its title. */
export const card = (page: Page, name: string): Locator =>
  page.locator('section', { has: page.getByRole('heading', { name, exact: true }) })

/** The timeline's rows that are in sight. */
export const rows = (page: Page): Locator => page.getByRole('listbox').getByRole('option')

/** Presses a button. */
export const press = (where: Page | Locator, name: string): Promise<void> =>
  where.getByRole('button', { name, exact: true }).click()

/** The amounts that are drawn on two lines, and how far the page or its dialog scrolls sideways. */
const LAYOUT_FAULTS = `(() => {
  const broken = []
  const walker = document.createTreeWalker(document.getElementById('app'), NodeFilter.SHOW_TEXT)
  while (walker.nextNode())
    for (const { 0: amount, index } of walker.currentNode.data.matchAll(/\\b[\\d.]+ (USDC?|ETH)\\b/g)) {
      const range = new Range()
      range.setStart(walker.currentNode, index)
      range.setEnd(walker.currentNode, index + amount.indexOf(' '))
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(amount)
    }
  const boxes = [document.documentElement, ...document.querySelectorAll('.sheet, .card:not(.browse)')]
  return [...broken, ...boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className + ' overflows')]
})()`

/**
 * Checks what a page shows at a desktop's size and at a phone's: each text, no backtick, and no broken layout.
 * With `CONSOLE_SHOTS` set to a folder, it leaves a picture of each there.
 */
export async function looksRight(page: Page, name: string, ...texts: (string | RegExp)[]): Promise<void> {
  const [own, folder] = [page.viewportSize() ?? DESKTOP, process.env.CONSOLE_SHOTS]
  for (const [device, size] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(size)
    await says(page, ...texts)
    if (folder) {
      mkdirSync(folder, { recursive: true })
      await page.waitForTimeout(300)
      const fullPage = (await page.getByRole('dialog').count()) === 0
      await page.screenshot({ path: join(folder, `${name}-${device}.png`), fullPage, caret: 'initial' })
    }
    expect(await textOf(page)).not.toContain('`')
    expect(await page.evaluate(LAYOUT_FAULTS), `${name} on a ${device}`).toEqual([])
  }
  await page.setViewportSize(own)
}

/** A stand-in for a wallet in the browser. A test may change it at any time. */
export type BrowserWallet = {
  account: LocalAccount
  chainId: number
  /** The chains that it can switch to. */
  chains: number[]
  /** The method that its person says no to. */
  declines?: string
  /** Every method that it was asked for. */
  asked: string[]
}

async function answer(wallet: BrowserWallet, method: string, params: unknown[]): Promise<object> {
  wallet.asked.push(method)
  const refusal = (code: number, message: string) => ({ error: { code, message } })
  if (method === wallet.declines) return refusal(4001, 'User rejected the request.')
  if (method === 'eth_requestAccounts') return { result: [wallet.account.address.toLowerCase()] }
  if (method === 'eth_chainId') return { result: `0x${wallet.chainId.toString(16)}` }
  const chainId = Number((params[0] as { chainId: string }).chainId)
  if (method === 'wallet_addEthereumChain') return { result: void wallet.chains.push(chainId) }
  if (method === 'wallet_switchEthereumChain') {
    if (!wallet.chains.includes(chainId)) return refusal(4902, 'Unrecognized chain ID.')
    wallet.chainId = chainId
    return { result: null }
  }
  if (method !== 'eth_signTypedData_v4') return refusal(4200, 'Unsupported method.')
  const typedData = JSON.parse(params[1] as string)
  // Real wallets take the domain's type from the request, and sign only for the chain that they are on.
  if (!typedData.types.EIP712Domain || typedData.domain.chainId !== wallet.chainId)
    return refusal(-32602, 'Invalid typed data.')
  return { result: await wallet.account.signTypedData(typedData) }
}

/** Puts a wallet into an open page, which announces itself by EIP-6963. Its key stays outside the page. */
export async function addWallet(page: Page, name: string, account: LocalAccount): Promise<BrowserWallet> {
  const wallet: BrowserWallet = { account, chainId: 84532, chains: [84532], asked: [] }
  await page.exposeFunction(`ask${name}`, (method: string, params: unknown[]) =>
    answer(wallet, method, params),
  )
  await page.evaluate(`(() => {
    const request = async ({ method, params = [] }) => {
      const { result, error } = await ask${name}(method, params)
      if (error) throw Object.assign(new Error(error.message), { code: error.code })
      return result
    }
    const detail = { info: { uuid: '${name}', name: '${name}', rdns: 'test.${name}', icon: 'data:,' }, provider: { request } }
    const announce = () => dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail }))
    addEventListener('eip6963:requestProvider', announce)
    announce()
  })()`)
  return wallet
}
