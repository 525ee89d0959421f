export { expireHeld, hold } from './hold.ts'
