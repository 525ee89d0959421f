import { zeroAddress } from 'viem'
import { lowerAddress, quote } from '../base/index.ts'
import {
  addressProblem,
  InputError,
  type Names,
  parseAmount,
  RESERVED_UNITS,
  resolveToken,
} from '../model/index.ts'
import { createNames } from '../protocols/index.ts'
import type { ListedToken, StarterChoices } from './starter.ts'

/** Asks a person, who may just press Enter. With nobody to ask, it gives nothing. `problem` says why the last answer was no good. */
export type Ask = (question: string, problem?: string) => Promise<string | undefined>

/** Asks until the answer can be read. An empty answer gives nothing. */
export async function askFor<T>(
  ask: Ask,
  question: string,
  read: (answer: string) => T | Promise<T>,
): Promise<T | undefined> {
  for (let problem: string | undefined; ; ) {
    const answer = await ask(question, problem)
    if (!answer) return undefined
    try {
      return await read(answer)
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problem = error.message
    }
  }
}

/** A figure of `asset`, whose unit may be left out, joined to it, or in any case. */
function readAmount(names: Names, asset: string, answer: string): string {
  const [, figure, word] = /^(.*\d)\s*([a-z]*)$/i.exec(answer) ?? []
  if (!figure) throw new InputError('the amount', `${quote(answer)} is not a figure, such as 2.5`)
  const unit = [...RESERVED_UNITS, ...names.addresses.keys()].find(
    (name) => name.toLowerCase() === word?.toLowerCase(),
  )
  const text = `${figure} ${unit ?? (word || asset)}`
  parseAmount(names, text, 'the amount', resolveToken(names, asset, 'the asset'))
  return text
}

/** The few questions that turn the starter policy into one that pays someone. */
export async function interview(ask: Ask, tokens: Record<string, ListedToken>): Promise<StarterChoices> {
  const payee = await askFor(ask, 'Which address may the agent pay? (Enter: only itself)', (answer) => {
    const problem = addressProblem(answer)
    if (problem) throw new InputError('the address', problem)
    if (answer === zeroAddress)
      throw new InputError('the address', 'is the zero address, and what is sent there is lost')
    return answer
  })
  const listed = Object.entries(tokens).map(([name, token]) => ({
    name,
    ...token,
    address: lowerAddress(token.address),
    standard: 'erc20' as const,
    tolerance: 0n,
  }))
  const names = createNames('0x', listed)
  const daily: Record<string, string> = {}
  for (const asset of payee ? ['ETH', ...Object.keys(tokens)] : []) {
    const amount = await askFor(
      ask,
      `How much ${asset} may leave in 24 hours? (Enter: a small amount)`,
      (answer) => readAmount(names, asset, answer),
    )
    if (amount) daily[asset] = amount
  }
  return { payee, daily }
}
