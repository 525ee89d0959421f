import type { Mutant } from './mutant.ts'

/** An alert that pings, leaks, repeats or floods. */
export const ALERTS: Mutant[] = (
  [
    [
      'slack-markup',
      'slack',
      'plain(bodyOf(alert, TEXT_LENGTH, escapeMarkup))',
      "{ type: 'mrkdwn', text: bodyOf(alert, TEXT_LENGTH, String) }",
      'delivery',
      'words as text',
    ],
    ['discord-fence', 'discord', ".replaceAll('`', \"'\")", '', 'delivery', 'words as text'],
    [
      'telegram-markup',
      'telegram',
      'after.length, escapeMarkup)',
      'after.length, String)',
      'delivery',
      'words as text',
    ],
    ['secret', 'post', "text.replaceAll(secret, '…')", 'text', 'delivery', 'one that fails'],
    ['replicas', 'courier', 'isAlive(delivery.holder) || ', '', 'delivery', 'once across replicas'],
    ['pause', 'courier', 'if (waitMs > 0)', 'if (false)', 'delivery', 'as long as each service asks'],
    ['loop', 'refusals', 'told && !hasNewCode', 'false', 'raising', 'a loop of refusals'],
    ['flapping', 'alert', 'if (details.repeat) return undefined', '', 'raising', 'comes and goes'],
    ['place', 'courier', '.read)) === undefined)', '.read)) === null)', 'delivery', 'has had nothing yet'],
    ['page', 'chat', "answer.text.trimStart().startsWith('<')", 'false', 'delivery', 'to a web page'],
    ['listeners', 'alerts', '  setMaxListeners(0, signal)', '', 'delivery', 'one that fails'],
    ['idle', 'alerts', 'IDLE_FACTOR * readingMs', 'readingMs', 'raising', 'every five minutes'],
    ['repeat', 'shortages', '!isLow || marks[key]', '!isLow', 'raising', 'at 80%'],
  ] as const
).map(([name, file, remove, put, testFile, test]) => ({
  name: `alerts-${name}`,
  file: `orchestrator/monitor/alerts/${file}.ts`,
  remove,
  put,
  caughtBy: [`test/orchestrator/alerts/${testFile}.test.ts`, test],
}))
