import { parse } from 'dotenv'

const KEYS = ['WALLET', 'GUARDIAN', 'OWNER', 'APPROVER', 'DEMO'].flatMap((role) =>
  ['KEY', 'KEYSTORE', 'PASSWORD', 'PASSWORD_FILE'].map((suffix) => `${role}_${suffix}`),
)
/** `OWNER` and `GUARDIAN` are for `Deploy.s.sol`, since forge reads `.env` too. */
const OTHERS = ['RPC_URL', 'DATABASE_URL', 'TOKEN', 'WEBHOOK_SECRET', 'DEBUG', 'OWNER', 'GUARDIAN']
const ALERTS = ['SLACK_URL', 'DISCORD_URL', 'TELEGRAM_TOKEN', 'TELEGRAM_CHAT', 'TELEGRAM_URL', 'CONSOLE_URL']
const OWN = [...KEYS, ...OTHERS, ...ALERTS].map((name) => `INTERLOCK_${name}`)
const VARIABLES = [...OWN, 'KEEPERHUB_API_KEY', 'INSIGHT_API_KEY']

/** A line of `.env` that is meant for Interlock and would be lost or misread. It quotes nothing of the line. */
export type EnvFault = {
  line: number
  /** The variable that it names, if Interlock has it. */
  variable?: string
  /** It may be meant to name the store. */
  mayNameStore: boolean
  problem: string
  hint: string
}

const isOurs = (word: string): boolean => /^INTERLOCK_/i.test(word) || VARIABLES.includes(word.toUpperCase())

function faultOf(
  text: string,
  values: Record<string, string>,
): Omit<EnvFault, 'line' | 'mayNameStore'> | undefined {
  if (text.includes('\0')) return { problem: 'is not plain text', hint: 'Save the file as UTF-8.' }
  const [key] = Object.keys(parse(text))
  const name = (key ? [key] : /^[^=#]*/.exec(text)?.[0].split(/\W+/))?.find(isOurs)
  if (!name) return undefined
  if (!VARIABLES.includes(name))
    return {
      problem: 'names no variable that Interlock has',
      hint: 'Use a name from docs/reference/configuration.md, or remove the line.',
    }
  const fault = (problem: string, hint: string) => ({ variable: name, problem: `${name} ${problem}`, hint })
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
    const mayNameStore = /DATABASE_URL|postgres/.test(line) || line.includes('\0')
    return fault ? [{ ...fault, line: index + 1, mayNameStore }] : []
  })
  if (faults.length === 0) return faults
  // A line inside a quoted value is no fault. To find those, put a variable before each line and see which dotenv reads.
  const marks = parse(lines.map((line, index) => `line.${index + 1}=1\n${line}`).join('\n'))
  return faults.filter(({ line }) => marks[`line.${line}`])
}
