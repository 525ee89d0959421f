import type { Expect } from '../../orchestrator/model/intent/declaration.ts'
import { effectInWords, worstCaseInWords } from '../../orchestrator/model/intent/effect-words.ts'
import { type Child, h } from './dom.ts'
import { aside, MAX_LISTED, table } from './parts.ts'
import { type Fields, records, text } from './values.ts'

/** Lines of an effect with every member as text, so that a forged one can be put into words too. */
function linesOf(lines: unknown): Expect[] {
  const plain = (line: Fields): Fields =>
    Object.fromEntries(
      Object.entries(line).map(([key, value]) => [key, value === false ? false : text(value)]),
    )
  return records(lines).slice(0, MAX_LISTED).map(plain) as Expect[]
}

/** Phrases, one below the other. */
export function phrases(all: readonly string[]): Child {
  return (all.length > 0 ? all : ['move nothing']).map((phrase) => h('p', {}, phrase))
}

/** What a held decision was traced to do. */
export function tracedEffect({ effect }: Fields): Child {
  return phrases(linesOf(effect).map(effectInWords))
}

/** The most that a held decision's approvers agree to. */
export function worstCase({ effect, declared }: Fields, approval: Fields): Child {
  return phrases(worstCaseInWords(linesOf(effect), linesOf(approval.worstCase ?? declared ?? effect)))
}

/** Lines the two sides up by kind, asset and spender, so that a line with no partner stands out. */
export function declaredAndObserved(decision: Fields): Child {
  const keyOf = ({ kind, asset, id, spender, via }: Fields): string =>
    [kind, asset, id, spender, via].map(text).join()
  const [declared, observed] = [linesOf(decision.declared), linesOf(decision.effect)]
  const wasTraced = decision.source !== undefined || observed.length > 0
  const side = (lines: Expect[], key: string, ifNone: string): Child => {
    const matching = lines.filter((line) => keyOf(line) === key)
    return matching.length > 0 ? phrases(matching.map(effectInWords)) : aside(ifNone)
  }
  const rows = [...new Set([...declared, ...observed].map(keyOf))].map((key) => [
    side(declared, key, 'not declared'),
    side(observed, key, wasTraced ? 'not observed' : 'not traced'),
  ])
  const none = wasTraced ? 'Nothing was declared, and nothing was observed.' : 'It was not traced.'
  return h('div', 'effects', h('h3', {}, 'Effect'), table(['Declared', 'Observed'], rows) ?? aside(none))
}
