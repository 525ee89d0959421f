import { createHash } from 'node:crypto'
import { type Bundle, bundleConsole } from '../../../console/bundle.ts'
import { stringify } from '../../base/index.ts'
import type { ConsoleSource } from './source.ts'

/** The page, cut where an export's data goes, and its Content-Security-Policy. */
export type Page = { before: string; after: string; policy: string }

let bundle: Promise<Bundle> | undefined

/** `connect` is where the page may send requests. */
export async function buildPage(connect: "'self'" | "'none'"): Promise<Page> {
  bundle ??= bundleConsole()
  const { script, style } = await bundle
  const pin = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`
  const policy = [
    "default-src 'none'",
    `script-src ${pin(script)}`,
    `style-src ${pin(style)}`,
    `connect-src ${connect}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ')
  const damage =
    connect === "'none'"
      ? '<strong>This file is damaged.</strong> It was cut short or edited, so nothing in it is shown. Export it again.'
      : '<strong>The console is not running.</strong> If this stays, reload the page.'
  // That comes first, so that a file shows it wherever it is cut. The script hides it.
  const before = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Interlock</title>
<link rel="icon" href="data:,">
</head>
<body>
<div id="app"><noscript><p class="card gate">The console needs JavaScript, with which it verifies the trail.</p></noscript>
<p id="damaged" class="notice bad gate" role="alert">${damage}</p></div>
<style>${style}</style>
<script>${script}</script>
`
  return { before, after: '</body>\n</html>\n', policy }
}

/** With no `<` in it, nothing in the data can end its element. */
function dataBlock(attribute: string, value: unknown): string {
  return `<script type="application/json" ${attribute}>${stringify(value).replaceAll('<', '\\u003c')}</script>\n`
}

/**
 * The console as one file that holds the trail and the chain's facts, and can make no request.
 *
 * @example await pipeline(exportConsole(gateSource(gate)), createWriteStream('audit.html'))
 */
export async function* exportConsole(source: ConsoleSource): AsyncGenerator<string> {
  const { before, after } = await buildPage("'none'")
  // The facts come first, so that every head that they call anchored is in the trail that follows.
  yield before + dataBlock('id="facts"', await source.facts())
  let entries = 0
  for (let cursor = -1, hasMore = true; hasMore; ) {
    const page = await source.page(cursor)
    yield dataBlock('class="lines"', page.lines)
    cursor = page.last
    hasMore = page.hasMore
    entries += page.lines.length
  }
  yield dataBlock('id="end"', { entries }) + after
}
