import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fork/**', 'test/upgrade/**'],
    tags: [
      { name: 'long', description: 'End-to-end runs and sweeps, which `npm test` leaves out' },
      {
        name: 'slow',
        description: 'Whole files that `npm test` leaves out. Unlike long tests, they run on PostgreSQL too',
      },
    ],
    globalSetup: 'test/support/build-cli.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Loading viem afresh for every file would double the run.
    isolate: false,
    maxWorkers: 3,
  },
})
