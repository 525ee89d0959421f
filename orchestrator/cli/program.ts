import { Command, CommanderError, Option } from 'commander'
import manifest from '../../package.json' with { type: 'json' }
import { quote } from '../base/index.ts'
import { InterlockError } from '../model/index.ts'
import { type CommandSpec, EXIT } from './command.ts'
import { print } from './output.ts'
import { COMMANDS, GROUPS } from './table.ts'

/** Parses the command line, runs the command and prints its report. Gives the exit code. */
export async function runProgram(words: string[], json: boolean): Promise<number> {
  let exit: number = EXIT.ok
  let help = ''
  const program = new Command('interlock')
    .description(manifest.description)
    .version(manifest.version)
    .option('--dir <folder>', 'the workspace (default: the current folder)')
    .option('--json', 'write one JSON document to standard output')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), outputError: () => {} })

  for (const [heading, specs] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading)
    for (const spec of specs) {
      const command = addCommand(program, spec).action(async () => {
        const { run } = await spec.load()
        const dir: string = program.opts().dir ?? '.'
        const result = await run({ args: command.args, options: command.opts() as never, dir, json })
        exit = typeof result === 'number' ? result : print(result, json)
      })
    }
  }
  program.commandsGroup('Help:').helpCommand(true)

  try {
    await program.parseAsync(words, { from: 'user' })
    return exit
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    if (error.exitCode !== 0) throw usageMistake(error, program)
    return print({ json: { text: help.trimEnd() }, text: [help.trimEnd()] }, json)
  }
}

function addCommand(program: Command, { usage, summary, options = {}, required }: CommandSpec): Command {
  const [first = '', ...rest] = usage.split(' ')
  const group = rest.length > 0 ? GROUPS[first] : undefined
  const parent = group ? (childOf(program, first) ?? program.command(first).description(group)) : program
  const command = parent.command(group ? rest.join(' ') : usage).description(summary)
  for (const [flags, description] of Object.entries(options)) {
    const option = new Option(flags.replace(/\.\.\.$/, ''), description)
    if (flags.endsWith('...')) option.argParser((value, earlier: string[] = []) => [...earlier, value])
    command.addOption(option.makeOptionMandatory(required?.includes(option.name()) ?? false))
  }
  return command
}

function childOf(parent: Command, name: string | undefined): Command | undefined {
  return parent.commands.find((command) => command.name() === name)
}

function usageMistake({ code, message }: CommanderError, program: Command): InterlockError {
  const first = childOf(program, program.args[0])
  const second = first && childOf(first, program.args[1])
  const path = [program, first, second].flatMap((command) => command?.name() ?? []).join(' ')
  // The word at fault is repeated, and it may be a key that was pasted in the wrong place.
  const problem = message
    .replace(/^error: /, '')
    .replace('\n(Did', ' (did')
    .replace(/'([^']{64,})'/g, (_, word) => quote(word))
  return new InterlockError('USAGE', code === 'commander.help' ? 'name a command' : problem, {
    hint: `See \`${path} --help\`.`,
  })
}
