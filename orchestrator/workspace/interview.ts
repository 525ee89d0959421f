import { InputError } from '../base/errors.ts'
import { lowerAddress } from '../base/wire.ts'
import { parseAmount } from '../intent/amounts.ts'
import { addressProblem } from '../intent/fields.ts'
import { createNames } from '../intent/names.ts'
import type { ListedToken, StarterChoices } from './starter.ts'

/** Asks a person, who may just press Enter. With nobody to ask, it gives nothing. `problem` says why the last answer was no good. */
export type Ask = (question: string, problem?: string) => Promise<string | undefined>

/** Asks until the answer can be read. An empty answer gives nothing. */
async function askFor<T>(ask: Ask, question: string, read: (answer: string) => T): Promise<T | undefined> {
  for (let problem: string | undefined; ; ) {
    const answer = await ask(question, problem)
    if (!answer) return undefined
    try {
      return read(answer)
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problem = error.message
    }
  }
}

/** The few questions that turn the starter policy into one that pays someone. */
export async function interview(ask: Ask, tokens: Record<string, ListedToken>): Promise<StarterChoices> {
  const payee = await askFor(ask, 'Which address may the agent pay? (Enter: only itself)', (answer) => {
    const problem = addressProblem(answer)
    if (problem) throw new InputError('the address', problem)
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
      (answer) => {
        const text = answer.endsWith(` ${asset}`) ? answer : `${answer} ${asset}`
        parseAmount(names, text, 'the amount')
        return text
      },
    )
    if (amount) daily[asset] = amount
  }
  return { payee, daily }
}
