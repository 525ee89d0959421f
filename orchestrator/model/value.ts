import { type Address, formatUnits } from 'viem'

/** One dollar, and a health factor of 1. Both have 18 decimals. */
export const ONE: bigint = 10n ** 18n
/** A rate is the worth of this many base units of a token. */
export const RATE_UNITS: bigint = 10n ** 36n

/** What an amount of a token is worth at a rate. */
export function worthOf(amount: bigint, rate: bigint): bigint {
  return (amount * rate) / RATE_UNITS
}

/** A sum in dollars. What lies past six decimals is shown to be cut. */
export function formatUsd(amount: bigint): string {
  return `${cut(amount, 6)} USD`
}

/** A health factor, to four decimals. */
export function formatHealth(health: bigint): string {
  return cut(health, 4)
}

function cut(figure: bigint, decimals: number): string {
  const unit = 10n ** BigInt(18 - decimals)
  return `${formatUnits(figure / unit, decimals)}${figure % unit === 0n ? '' : '…'}`
}

/** The running total of what the gate's own actions and signatures lost, in dollars. */
export const LOSS_METER = 'losses'

/** The running total of a token that left outside the gate. It is priced when a budget is judged. */
export function drawMeter(token: Address): string {
  return `drawn:${token}`
}

/** The running total of a token that was borrowed or put up for sale under a rule. */
export function stakeMeter(token: Address, rule: string): string {
  return `staked:${token}:rule:${rule}`
}

/** The running total of a token that the gate's own orders let a relayer draw. */
export function saleMeter(token: Address, relayer: Address): string {
  return `sold:${token}:to:${relayer}`
}
