import type { CommandSpec } from './command.ts'

const PRINT = {
  '--print': "give the owner's calls in place of sending them, for a Safe or a hardware wallet",
}
const DELEGATE = { '--delegate <address>...': 'accept this EIP-7702 delegate (may be repeated)' }

/** Every command, under its heading in `--help`. To add one, write its file in `commands/` and a row here. */
export const COMMANDS: Record<string, CommandSpec[]> = {
  'Start:': [
    {
      usage: 'demo',
      summary: 'Play the whole story on a throwaway chain',
      options: {
        '--rpc <url>': 'play it on a testnet, paid for by INTERLOCK_DEMO_KEY',
        '--node <plan>': "play it on 200 ms blocks, behind a provider's limits: hosted or free",
      },
      load: () => import('./commands/demo.ts'),
    },
    {
      usage: 'dev',
      summary: 'Run a local chain with a ready workspace',
      options: {
        '--port <number>': "the chain's port (default: any free one)",
        '--node <plan>': "200 ms blocks, behind a provider's limits: hosted or free",
        '--keeperhub': 'send through a local stand-in for KeeperHub',
        '--fork <url>': "rehearse this workspace's policy on a fork, without its keys",
      },
      load: () => import('./commands/dev.ts'),
    },
    {
      usage: 'init',
      summary: 'Write a workspace for the wallet in the environment',
      options: {
        '--rpc <url>': 'the node (default: INTERLOCK_RPC_URL)',
        '--executor <kind>': 'local (default) or keeperhub',
        '--signer <file>': "a module in the workspace that gives the wallet's account, such as a KMS's",
        '--keeperhub-url <url>': "KeeperHub's MCP endpoint",
      },
      load: () => import('./commands/init.ts'),
    },
    {
      usage: 'deploy',
      summary: 'Deploy the registries and affirm the wallet',
      options: {
        '--owner <address>': "default: INTERLOCK_OWNER_KEY's address",
        '--guardian <address>': "default: INTERLOCK_GUARDIAN_KEY's address, or none",
        ...DELEGATE,
        ...PRINT,
        '--replace': 'deploy a new set although interlock.json has one',
      },
      load: () => import('./commands/deploy.ts'),
    },
    {
      usage: 'doctor',
      summary: 'Find what is wrong with the set-up, and say how to mend it',
      load: () => import('./commands/doctor.ts'),
    },
  ],
  'Act:': [
    {
      usage: 'check <file>',
      summary: 'Dry-run an action through stages 0 to 4 ("-" reads standard input)',
      load: () => import('./commands/check.ts'),
    },
    {
      usage: 'send <file>',
      summary: 'Put an action through the whole gate ("-" reads standard input)',
      options: {
        '--adapt': 'if a transfer is above the balance, try again with what is there',
        '--reconcile': 'then check the chain against what was authorized',
      },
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
    {
      usage: 'revoke',
      summary: 'Take approvals back, through the gate',
      options: {
        '--token <name>': "only this token's",
        '--spender <name>': "only this spender's",
        '--over-cap': 'only as many as it takes for every cap to hold',
        '--all': 'every approval that is found',
      },
      load: () => import('./commands/revoke.ts'),
    },
  ],
  'Serve an agent:': [
    {
      usage: 'mcp',
      summary: 'Be an MCP server on standard input and output',
      options: { '--agent <name>': "act as this one of the policy's agents" },
      load: () => import('./commands/mcp.ts'),
    },
    {
      usage: 'serve',
      summary: 'Serve /mcp, /rpc and the console, behind tokens',
      options: {
        '--port <number>': 'default: 8787; 0 takes any free one',
        '--host <address>': 'where to listen (default: 127.0.0.1)',
        '--allow-host <name>...': 'accept this name in the Host header (may be repeated)',
        '--workspace <folder>...': 'in place of --dir; each has its own token (may be repeated)',
        '--watch': 'run the watcher in this process too',
      },
      load: () => import('./commands/serve.ts'),
    },
    {
      usage: 'token create <name>',
      summary: 'Make a bearer token, which is shown once',
      options: { '--role <role>': 'agent, viewer or approver' },
      required: ['role'],
      load: async () => ({ run: (await import('./commands/token.ts')).create }),
    },
    {
      usage: 'token list',
      summary: 'List the named tokens',
      load: async () => ({ run: (await import('./commands/token.ts')).list }),
    },
    {
      usage: 'token revoke <name>',
      summary: 'End a token at once, on every replica',
      load: async () => ({ run: (await import('./commands/token.ts')).revoke }),
    },
  ],
  'Govern:': [
    {
      usage: 'policy add <preset>',
      summary: 'Add aave-v3, morpho-blue, erc4626, uniswap or cow to the draft',
      options: {
        '--at <address>': "the protocol's contract",
        '--assets <list>': 'tokens, by name or address, with commas between',
        '--allow <list>': 'what the wallet may do (default: all but borrow)',
        '--market <id>...': 'a Morpho market; may be repeated',
      },
      required: ['at'],
      load: () => import('./commands/policy-add.ts'),
    },
    {
      usage: 'policy suggest <id>',
      summary: 'Show the narrowest edit that would allow a refused action',
      options: { '--function <signature>...': 'a function that no rule or protocol names' },
      load: () => import('./commands/policy-suggest.ts'),
    },
    {
      usage: 'policy check',
      summary: 'Validate the policy files and print their digest',
      load: () => import('./commands/policy-check.ts'),
    },
    {
      usage: 'policy diff',
      summary: 'Say what the draft loosens and tightens',
      load: () => import('./commands/policy-diff.ts'),
    },
    {
      usage: 'policy replay',
      summary: 'Show which past decisions the draft would change',
      options: { '--limit <number>': 'only the newest so many decisions' },
      load: () => import('./commands/policy-replay.ts'),
    },
    {
      usage: 'policy anchor',
      summary: "Put the draft's digest and caps on chain (owner)",
      options: { '--raise': 'also raise caps that were lowered on chain', ...PRINT },
      load: () => import('./commands/policy-anchor.ts'),
    },
    {
      usage: 'approve <id>',
      summary: 'Agree to a held action (approver)',
      options: {
        '--yes': 'do not ask first',
        '--url <url>': 'reach the workspace through `interlock serve`, with INTERLOCK_TOKEN',
        '--print': 'give the typed data to sign elsewhere',
        '--request <file>': 'sign what --print gave, with no workspace',
        '--signature <hex>': 'hand in a signature that was made elsewhere',
        '--approver <address>': 'the contract wallet that the signature is for',
      },
      load: () => import('./commands/approve.ts'),
    },
    {
      usage: 'reject <id>',
      summary: 'Turn a held action down',
      options: {
        '--reason <text>': 'why; the agent is told',
        '--url <url>': 'reach the workspace through `interlock serve`, with INTERLOCK_TOKEN',
      },
      load: () => import('./commands/reject.ts'),
    },
    {
      usage: 'freeze',
      summary: 'Stop the wallet',
      options: { '--reason <text>': 'why; it goes into the trail and on chain' },
      required: ['reason'],
      load: () => import('./commands/freeze.ts'),
    },
    {
      usage: 'unfreeze',
      summary: 'Affirm the wallet again (owner)',
      options: {
        ...DELEGATE,
        '--drop-delegate <address>...': 'stop accepting this delegate (may be repeated)',
        '--new-store': 'accept this store; what a lost one had spent can be spent again',
        ...PRINT,
      },
      load: () => import('./commands/unfreeze.ts'),
    },
    {
      usage: 'guard install',
      summary: 'Have the chain enforce the verified bounds of every action (owner)',
      options: PRINT,
      load: async () => ({ run: (await import('./commands/guard.ts')).install }),
    },
    {
      usage: 'guard remove',
      summary: 'Make it a plain wallet again (owner)',
      options: PRINT,
      load: async () => ({ run: (await import('./commands/guard.ts')).remove }),
    },
    {
      usage: 'safe install',
      summary: 'Keep the funds in a Safe, whose module holds even a stolen key to the policy (owner)',
      options: {
        '--safe <address>': 'the Safe',
        '--module <address>': 'a module that is deployed already (default: deploy one)',
        ...PRINT,
      },
      load: async () => ({ run: (await import('./commands/safe.ts')).install }),
    },
    {
      usage: 'safe remove',
      summary: "Have the Safe disable its module, and make the gate's key the wallet again",
      options: PRINT,
      load: async () => ({ run: (await import('./commands/safe.ts')).remove }),
    },
    {
      usage: 'guardian set <address>',
      summary: 'Name the guardian, or "none" (owner)',
      options: PRINT,
      load: () => import('./commands/guardian-set.ts'),
    },
  ],
  'Watch:': [
    {
      usage: 'watch',
      summary: 'Follow the chain: revoke from changed spenders, and freeze on a bypass',
      options: { '--once': 'catch up and exit' },
      load: () => import('./commands/watch.ts'),
    },
    {
      usage: 'watch clear <spender>',
      summary: 'Accept a flagged spender as it now is (owner)',
      options: PRINT,
      load: () => import('./commands/watch-clear.ts'),
    },
    {
      usage: 'reconcile',
      summary: 'Compare all that the wallet did with all that was authorized',
      options: { '--full': 'read it all again, and not just what is new since the last report' },
      load: () => import('./commands/reconcile.ts'),
    },
    {
      usage: 'alerts test',
      summary: 'Send a sample alert to each chat and webhook that is set up',
      load: () => import('./commands/alerts-test.ts'),
    },
  ],
  'Review:': [
    {
      usage: 'audit export',
      summary: 'Write the trail to standard output',
      options: {
        '--format <format>': 'jsonl (default), markdown or html',
        '--out <file>': 'write it to a file',
      },
      load: () => import('./commands/audit-export.ts'),
    },
    {
      usage: 'audit verify [file]',
      summary: 'Check the store or an exported file against its anchors',
      options: {
        '--rpc <url>': 'a node, for an auditor with no workspace',
        '--freeze-switch <address>': 'goes with --rpc',
        '--audit-anchor <address>': 'goes with --rpc',
        '--wallet <address>': 'whose trail it must be',
        '--offline': 'check the hashes only; a trail that was cut short or hashed again passes',
      },
      load: () => import('./commands/audit-verify.ts'),
    },
    {
      usage: 'audit view [file]',
      summary: 'Open the store or an exported file in the console, with no key',
      options: { '--port <number>': 'the port on loopback (default: any free one)' },
      load: () => import('./commands/audit-view.ts'),
    },
    {
      usage: 'audit anchor',
      summary: "Commit the trail's head on chain",
      load: () => import('./commands/audit-anchor.ts'),
    },
  ],
  'Keep:': [
    {
      usage: 'store backup <file>',
      summary: 'Copy the ledger and trail to a new file',
      load: async () => ({ run: (await import('./commands/store.ts')).backUpStore }),
    },
    {
      usage: 'store restore <file>',
      summary: "Put a backup in the store's place",
      load: async () => ({ run: (await import('./commands/store.ts')).restoreStore }),
    },
    {
      usage: 'store move',
      summary: 'Move the SQLite store to INTERLOCK_DATABASE_URL',
      load: async () => ({ run: (await import('./commands/store.ts')).moveStore }),
    },
  ],
}

/** The first words that several commands share. */
export const GROUPS: Record<string, string> = {
  policy: 'Edit, check, compare, replay and anchor the policy files',
  guard: 'Install and remove the EIP-7702 guard',
  safe: "Install and remove a Safe's module",
  guardian: 'Name the key that may freeze and lower caps',
  audit: 'Export, verify and anchor the trail',
  watch: 'Follow the chain',
  alerts: 'Try the destinations of alerts',
  token: 'Make, list and revoke named tokens',
  store: 'Back up, restore and move the store',
}
