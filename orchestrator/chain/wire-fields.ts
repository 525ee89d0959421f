import { z } from 'zod'
import { wireQuantity } from '../base/index.ts'

/** The OP stack's deposit: a transaction made on L1, with no signature and no L2 fee. */
export const DEPOSIT_TYPE = 0x7e

/** A quantity that counts things, such as an index or a nonce. */
export const wireCount: z.ZodType<number> = wireQuantity.transform(Number)

/** The block hash of something pending or preconfirmed. */
export const unsealedHash: z.ZodType<string | null> = z.literal([null, `0x${'0'.repeat(64)}`])
