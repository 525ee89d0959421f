import { defineConfig } from 'vitest/config'
import base from '../vitest.config.ts'

const FOLDERS = ['gate', 'owner', 'accounts', 'watch', 'reconcile', 'alerts']

/** The gate's tests again, with every workspace's store in PostgreSQL. */
export default defineConfig({
  test: {
    ...base.test,
    include: FOLDERS.map((folder) => `test/orchestrator/${folder}/**/*.test.ts`),
    globalSetup: ['test/support/build-cli.ts', 'test/support/postgres.ts'],
  },
})
