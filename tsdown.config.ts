import { fileURLToPath } from 'node:url'
import { defineConfig, type Rolldown, type UserConfig } from 'tsdown'
import { bundleConsole } from './console/bundle.ts'
import { readPublishedCode } from './sandbox/published-code.ts'
import { noticesFor } from './script/notices.ts'

const bundled = new Set<string>()

const listBundled: Rolldown.Plugin = {
  name: 'list-bundled',
  renderChunk(_, { moduleIds }) {
    for (const id of moduleIds) bundled.add(id)
  },
}

/** The licences of bundled code ask that their text goes with it. */
const notices: Rolldown.Plugin = {
  name: 'notices',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: noticesFor(bundled) })
  },
}

/** Puts the console's finished script and style in place of the module that builds them. */
const prebuiltConsole: Rolldown.Plugin = {
  name: 'prebuilt-console',
  load: {
    filter: { id: /console[\\/]bundle\.ts$/ },
    handler: async () =>
      `export const bundleConsole = async () => (${JSON.stringify(await bundleConsole([listBundled]))})`,
  },
}

/** Puts the sandbox's borrowed bytecode in place of the module that finds it. */
const prebuiltCode: Rolldown.Plugin = {
  name: 'prebuilt-code',
  load: {
    filter: { id: /sandbox[\\/]published-code\.ts$/ },
    handler: () => `export const readPublishedCode = () => (${JSON.stringify(readPublishedCode())})`,
  },
}

const shared: UserConfig = {
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  checks: { pluginTimings: false },
  plugins: [prebuiltConsole],
}

/** These load files of their own as they run. */
const UNBUNDLED = ['libsql', 'pg', 'tiny-secp256k1']

/** The bin. Its dependencies are bundled, because loading them file by file takes half a second. */
export const cli: UserConfig = {
  ...shared,
  entry: { cli: 'orchestrator/cli/main.ts' },
  plugins: [prebuiltConsole, prebuiltCode, listBundled, notices],
  dts: false,
  minify: true,
  alias: {
    // Its `main` is a UMD file whose own imports no bundler can follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // prom-client requires it. Its CommonJS files use the names that the bundler gives them, and so fail to load.
    '@opentelemetry/api': fileURLToPath(
      new URL('node_modules/@opentelemetry/api/dist/index.mjs', import.meta.url),
    ),
  },
  deps: { alwaysBundle: (id) => !UNBUNDLED.includes(id), neverBundle: UNBUNDLED, onlyBundle: false },
  outputOptions: { chunkFileNames: 'cli/[name]-[hash].js' },
}

/** The library. Its dependencies stay outside, so that a program shares its own viem with it. */
export const library: UserConfig = {
  ...shared,
  entry: { index: 'orchestrator/index.ts' },
  dts: true,
  outputOptions: { chunkFileNames: 'library/[name]-[hash].js' },
}

export default defineConfig([cli, library])
