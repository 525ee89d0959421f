export { expireHeld, hold } from './hold.ts'
export { awaitsNextTry, findHeldPayment } from './next-try.ts'
