import type { Expect } from './declaration.ts'

/** One line of an effect or of a declaration, as a phrase. */
export function effectInWords(line: Expect): string {
  if (line.kind === 'walletStorage') return "change the wallet's own storage"
  if (line.kind === 'operator')
    return `${line.approved ? 'let' : 'no longer let'} ${line.spender} ${line.via ? `withdraw and borrow for the wallet at` : 'move every'} ${line.asset}`
  const limit = line.kind === 'receive' ? `at least ${line.min}` : `at most ${line.max}`
  const amount = String(line.amount ?? limit)
  const what = line.id === undefined ? line.asset : `${line.asset} #${line.id}`
  const size = amount.endsWith(` ${what}`) ? amount : `${amount} of ${what}`
  if (line.kind === 'receive') return `receive ${size}`
  if (line.kind === 'send') {
    const arrives = line.min === undefined ? '' : `, of which only ${line.min} need arrive`
    return `send ${size}${line.to ? ` to ${line.to}` : ''}${arrives}`
  }
  if (line.via === 'delegation') return `let ${line.spender} borrow ${size} against the wallet`
  return `leave ${line.spender} an allowance of ${size}${line.via ? ' in Permit2' : ''}`
}

function boundInWords(line: Expect): string {
  if (line.kind === 'receive') return effectInWords({ ...line, amount: line.amount ?? line.min })
  if (line.kind === 'approve') return effectInWords({ ...line, amount: line.amount ?? line.max })
  if (line.kind !== 'send') return effectInWords(line)
  return effectInWords({ ...line, amount: line.amount ?? line.max, to: line.to ?? 'anyone' })
}

/** Some bounds at their worst, with what comes in as things stand but that no bound insists on. */
export function worstCaseInWords(effect: readonly Expect[], bounds: readonly Expect[]): string[] {
  const received = (lines: readonly Expect[]): string[] =>
    lines.flatMap((line) => (line.kind === 'receive' ? line.asset : []))
  const unpromised = [...new Set(received(effect))].filter((asset) => !received(bounds).includes(asset))
  return [...bounds.map(boundInWords), ...unpromised.map((asset) => `receive no ${asset}`)]
}
