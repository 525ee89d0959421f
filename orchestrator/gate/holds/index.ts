export { expireHeld, hold } from './hold.ts'
export { awaitsNextTry, findHeldPayment, replaceEarlierTry } from './next-try.ts'
export { keepWaiting, refuseApproved } from './waiting.ts'
