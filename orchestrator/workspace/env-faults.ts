import { parse } from 'dotenv'

const KEYS = ['WALLET', 'GUARDIAN', 'OWNER', 'APPROVER', 'DEMO'].flatMap((role) =>
  ['KEY', 'KEYSTORE', 'PASSWORD', 'PASSWORD_FILE'].map((suffix) => `${role}_${suffix}`),
)
/** `OWNER` and `GUARDIAN` are for `Deploy.s.sol`, since forge reads `.env` too. */
const OTHERS = ['RPC_URL', 'DATABASE_URL', 'TOKEN', 'WEBHOOK_SECRET', 'DEBUG', 'OWNER', 'GUARDIAN']
const OWN = [...KEYS, ...OTHERS].map((name) => `INTERLOCK_${name}`)
const VARIABLES = [...OWN, 'KEEPERHUB_API_KEY', 'INSIGHT_API_KEY']
/** How many letters a misspelt name may be off by. */
const MAX_SLIPS = 2

/** A line of `.env` that is meant for Interlock and would be lost or misread. It quotes nothing of the line. */
export type EnvFault = {
  line: number
  /** The variable that it was meant to set, if that can be told. */
  variable?: string
  problem: string
  hint: string
}

function isWithin(slips: number, a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > slips) return false
  if (!a || !b) return true
  if (a[0] === b[0]) return isWithin(slips, a.slice(1), b.slice(1))
  const edits = [
    [a.slice(1), b],
    [a, b.slice(1)],
    [a.slice(1), b.slice(1)],
  ] as const
  return slips > 0 && edits.some(([left, right]) => isWithin(slips - 1, left, right))
}

/** Another program may well have a name that is close to a service's, so only Interlock's own are guessed at. */
function meantBy(word: string): string | undefined {
  const name = word.toUpperCase()
  return VARIABLES.includes(name) ? name : OWN.find((known) => isWithin(MAX_SLIPS, name, known))
}

const isOurs = (word: string): boolean => /^INTERLOCK_/i.test(word) || meantBy(word) !== undefined

function faultOf(text: string, values: Record<string, string>): Omit<EnvFault, 'line'> | undefined {
  const [key] = Object.keys(parse(text))
  const name = (key ? [key] : /^[^=#]*/.exec(text)?.[0].split(/\W+/))?.find(isOurs)
  if (!name) return undefined
  const variable = meantBy(name)
  if (variable !== name)
    return {
      variable,
      problem: 'names no variable that Interlock has',
      hint: variable
        ? `Did you mean ${variable}?`
        : 'Use a name from docs/configuration.md, or remove the line.',
    }
  const fault = (problem: string, hint: string) => ({ variable, problem: `${name} ${problem}`, hint })
  if (!key) return fault('is not set by this line', `Write it as ${name}=VALUE, or start the line with #.`)
  const written = text.replace(/^[^=:]*./, '')
  const quote = /^\s*(["'`])/.exec(written)?.[1]
  if (quote && values[name]?.startsWith(quote))
    return fault('has a quote that does not close at the end of its value', 'Put one at each end.')
  if (!quote && /^[^#]*(?<!\s)#/.test(written))
    return fault('would be cut short at a #', 'Put the value in quotes, or a space before a comment.')
  return undefined
}

/** Finds what dotenv would pass over in silence. Other programs' lines are theirs to judge. */
export function findEnvFaults(text: string, values: Record<string, string>): EnvFault[] {
  const lines = text.split(/\r\n?|\n/)
  const faults = lines.flatMap((line, index) => {
    const fault = faultOf(line, values)
    return fault ? [{ ...fault, line: index + 1 }] : []
  })
  if (faults.length === 0) return faults
  // A mark before a line becomes a variable, unless the line is inside a quoted value.
  const marks = parse(lines.map((line, index) => `line.${index + 1}=1\n${line}`).join('\n'))
  return faults.filter(({ line }) => marks[`line.${line}`])
}
