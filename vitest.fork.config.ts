import { defineConfig } from 'vitest/config'

// A fork fetches each slot from its node when it is first read, so these tests are slow.
export default defineConfig({ test: { include: ['test/fork/*.test.ts'], testTimeout: 600_000 } })
