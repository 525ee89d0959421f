import type { CommandSpec } from './command.ts'

/** Every command, under its heading in `--help`. To add one, write its file in `commands/` and a row here. */
export const COMMANDS: Record<string, CommandSpec[]> = {
  'Act:': [
    {
      usage: 'check <file>',
      summary: 'Dry-run an action through stages 0 to 4 ("-" reads standard input)',
      load: () => import('./commands/check.ts'),
    },
    {
      usage: 'send <file>',
      summary: 'Put an action through the whole gate ("-" reads standard input)',
      options: { '--adapt': 'if a transfer is above the balance, try again with what is there' },
      load: () => import('./commands/send.ts'),
    },
    {
      usage: 'show <id>',
      summary: 'Show a decision as it now stands',
      load: () => import('./commands/show.ts'),
    },
    {
      usage: 'status',
      summary: 'Show the freeze, policy, budgets and allowances',
      load: () => import('./commands/status.ts'),
    },
  ],
}

/** The first words that several commands share. */
export const GROUPS: Record<string, string> = {
  policy: 'Check, compare, replay and anchor the policy files',
  guardian: 'Name the key that may freeze and lower caps',
  audit: 'Export, verify and anchor the trail',
}
