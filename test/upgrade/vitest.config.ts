import { defineConfig } from 'vitest/config'

export default defineConfig({ test: { include: ['test/upgrade/*.test.ts'], testTimeout: 180_000 } })
