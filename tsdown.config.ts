import { build, defineConfig, type Rolldown, type UserConfig } from 'tsdown'
import { bundleConsole } from './console/bundle.ts'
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

/** Code from V8's cache cannot `import()`, so the launcher hands it a function that does. */
const launcherImports: Rolldown.Plugin = {
  name: 'launcher-imports',
  transform: {
    filter: { id: /custom-hooks\.ts$/ },
    handler: (code) => code.replace('await import(', 'await importModule('),
  },
}

const shared: UserConfig = {
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  checks: { pluginTimings: false },
  plugins: [prebuiltConsole],
}

const launcher: UserConfig = {
  ...shared,
  entry: { cli: 'orchestrator/cli/launcher.ts' },
  dts: false,
  clean: false,
}

/**
 * The bin. Its dependencies are bundled, because loading them file by file takes half a second,
 * and as CommonJS, whose compiled code the launcher can keep.
 */
export const cli: UserConfig = {
  ...shared,
  entry: { main: 'orchestrator/cli/main.ts' },
  format: 'cjs',
  plugins: [prebuiltConsole, launcherImports, listBundled, notices],
  checks: { ...shared.checks, legacyCjs: false },
  dts: false,
  minify: true,
  // jsonc-parser's `main` is a UMD file whose own imports no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  deps: { alwaysBundle: (id) => !/^(libsql|pg)$/.test(id), neverBundle: ['libsql', 'pg'], onlyBundle: false },
  outputOptions: { entryFileNames: 'cli/[name].cjs', chunkFileNames: 'cli/[name]-[hash].cjs' },
  hooks: {
    'build:done': async ({ options: { outDir } }) =>
      void (await build({ ...launcher, outDir, config: false, logLevel: 'warn' })),
  },
}

const library: UserConfig = {
  ...shared,
  entry: { index: 'orchestrator/index.ts' },
  dts: true,
  outputOptions: { chunkFileNames: 'library/[name]-[hash].js' },
}

export default defineConfig([cli, library])
