import type { TestOptions } from 'vitest'

/**
 * Moves a test from `npm test` to `npm run test:long`. It is for end-to-end runs and for sweeps.
 */
export const LONG: TestOptions = { tags: ['long'] }

/** `LONG` for some of a sweep's cases. */
export const longIf = (isLong: boolean): TestOptions => (isLong ? LONG : {})
