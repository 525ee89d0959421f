import { createInterface } from 'node:readline/promises'
import { unlessAborted } from '../base/index.ts'
import { Refusal } from '../model/index.ts'
import { note } from './output.ts'
import { wrong } from './style.ts'

/** Asks a person at the terminal. With no terminal nobody is asked, and there is no answer. */
export async function ask(question: string, problem?: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined
  if (problem) note(wrong(problem))
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  try {
    return (await terminal.question(`${question} `)).trim()
  } catch (error) {
    // Ctrl-C and Ctrl-D abort the question.
    unlessAborted(error as Error)
    throw cancelled()
  } finally {
    terminal.close()
  }
}

/** Goes on only if the person at the terminal says yes. A script has said so by running the command. */
export async function confirm(question: string): Promise<void> {
  if (!/^y(es)?$/i.test((await ask(`${question} [y/N]`)) ?? 'yes')) throw cancelled()
}

function cancelled(): Refusal {
  return new Refusal('CANCELLED', 'cancelled; nothing was changed')
}
