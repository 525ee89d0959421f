import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { Rolldown } from 'tsdown'

/** The page's code, as it is put inline. */
export type Bundle = { script: string; style: string }

const source = (name: string): string => fileURLToPath(new URL(`browser/${name}`, import.meta.url))

/** Bundles `browser/`. The build replaces this module with its result, so the package needs no bundler. */
export async function bundleConsole(plugins: Rolldown.Plugin[] = []): Promise<Bundle> {
  const shims = source('node-shims.ts')
  const { output } = await Rolldown.build({
    input: source('main.ts'),
    platform: 'browser',
    plugins,
    // The verifier's modules also hold code for files and stores, of which nothing is kept.
    resolve: { alias: { 'node:crypto': shims } },
    external: /^node:(?!crypto$)/,
    shimMissingExports: true,
    treeshake: { moduleSideEffects: (id) => id.endsWith('no-eval.ts') },
    transform: { inject: { Buffer: [shims, 'Buffer'] } },
    checks: { pluginTimings: false },
    output: { format: 'esm', minify: true },
    write: false,
  })
  const [{ code }] = output
  if (/["'`]node:/.test(code))
    throw new Error("the console's script needs a module of Node, which browsers lack")
  if (/<\/script|<!--/i.test(code)) throw new Error("the console's script would end its own element")
  // It must run before the rest of the page has loaded, which a module cannot. Rolldown's own `iife` leaves some
  // of viem's modules uninitialized.
  const script = `(()=>{"use strict";${code}})()`
  // An HTML parser drops carriage returns, and the policy's hash must be of what is left.
  return { script, style: (await readFile(source('style.css'), 'utf8')).replaceAll('\r', '') }
}
