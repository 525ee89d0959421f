export { expireHeld, hold, MAX_HELD } from './hold.ts'
