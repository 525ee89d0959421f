import { describe, expect, it } from 'vitest'
import { summarize } from '../../../console/browser/summary.ts'
import { GENESIS } from '../../../orchestrator/audit/entry.ts'
import { fileLines, runLogSection, verifyTrail } from '../../../orchestrator/audit/index.ts'
import { MAX_LINE_BYTES } from '../../../orchestrator/audit/lines.ts'
import { markdownText } from '../../../orchestrator/audit/markdown-text.ts'
import { canonicalJson, sha256 } from '../../../orchestrator/base/index.ts'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import { createHooks } from '../../../orchestrator/policy/index.ts'
import { insightSettings, startMarketInsight, swapAction, swapPolicy } from '../../support/price.ts'
import { compile, HEAD, intentOf, MARKET, WALLET } from '../evidence/rig.ts'
import { asFile, chained, codesOf, type Draft } from './rig.ts'

const STORE = { type: 'store', payload: { storeId: sha256('id'), chainId: 84532, wallet: WALLET } }
const notes = [1, 2, 3, 4, 5].map((n) => ({
  type: 'watch',
  payload: { n, text: 'é€😀 "a":\\', 10: 1, 9: 2 },
}))
const LINES = chained([STORE, ...notes])
const at = (seq: number): string => LINES[seq] as string
const verify = (lines: string[]) => verifyTrail({ lines: asFile(lines.join('\n')) })
const forged = (seq: number): string[] => chained([{ type: 'watch', payload: {} }], JSON.parse(at(seq - 1)))

describe('RFC 8785', () => {
  it('spells numbers, text and literals as in section 3.2.2', () => {
    const input = String.raw`{"numbers":[333333333.33333329,1E30,4.50,2e-3,0.000000000000000000000000001],"string":"\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/","literals":[null,true,false]}`
    expect(canonicalJson(JSON.parse(input))).toBe(
      String.raw`{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],"string":"€$\u000f\nA'B\"\\\\\"/"}`,
    )
  })

  it('sorts keys by UTF-16 code units as in section 3.2.3', () => {
    const sorted = ['\r', '1', '\u0080', '\u00f6', '\u20ac', '\u{1f600}', '\ufb33']
    expect(canonicalJson(Object.fromEntries(sorted.toReversed().map((key) => [key, 0])))).toBe(
      `{${sorted.map((key) => `${JSON.stringify(key)}:0`).join()}}`,
    )
  })
})

describe('a file', () => {
  const respell = (line: string): string =>
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).reverse()), null, 1)
      .replaceAll('\n', ' ')
      .replace('é', '\\u00E9')

  it.each([
    ['as exported', `${LINES.join('\n')}\n`],
    ['with a mark, CRLF and blank lines', `\ufeff${LINES.join('\r\n\r\n')}\r\n \r\n`],
    ['in another spelling', LINES.map(respell).join('\n')],
  ])('verifies %s', async (_, content) => {
    expect(await verifyTrail({ lines: asFile(content) })).toMatchObject({
      ok: true,
      entries: 6,
      unanchoredEntries: 6,
      head: JSON.parse(at(5)).hash,
      wallet: WALLET,
    })
  })

  it.each([
    ['UTF-16', Buffer.from(`\ufeff${LINES.join('\n')}`, 'utf16le'), /UTF-16/],
    ['big-endian UTF-16', Buffer.from(`\ufeff${LINES.join('\n')}`, 'utf16le').swap16(), /UTF-16/],
    ['pretty-printed', JSON.stringify(JSON.parse(at(0)), null, 2), /pretty-printed/],
    ['an array', `[${LINES.join()}]`, /one entry on each line/],
    ['ended by CR alone', LINES.join('\r'), /carriage return/],
    ['one endless line', 'x'.repeat(MAX_LINE_BYTES + 1), /longer than the limit/],
  ])('names the cause when it is %s', async (_, content, reason) => {
    const { problems } = await verifyTrail({ lines: asFile(content, 65_536) })
    expect(problems).toMatchObject([{ line: 1, reason: expect.stringMatching(reason) }])
  })

  it('is never ok when empty, missing or of another wallet', async () => {
    expect(codesOf(await verify(['', ' ']))).toEqual(['EMPTY'])
    await expect(verifyTrail({ lines: fileLines('no-such.jsonl') })).rejects.toThrow(
      /no-such.jsonl: cannot be read/,
    )
    const report = await verifyTrail({ lines: [LINES], expect: { wallet: MARKET.dai } })
    expect(codesOf(report)).toEqual(['WRONG_WALLET'])
  })

  it.each([
    ['altered', LINES.with(3, at(3).replace('"n":3', '"n":9')), 'ALTERED', 1],
    ['altered and hashed again', LINES.toSpliced(3, 1, ...forged(3)), 'BROKEN_LINK', 1],
    ['deleted', LINES.toSpliced(3, 1), 'MISSING', 1],
    ['swapped', LINES.toSpliced(3, 2, at(4), at(3)), 'MISSING', 2],
    ['inserted', LINES.toSpliced(3, 0, ...forged(3)), 'OUT_OF_ORDER', 1],
    ['pushed on by a copy of an earlier one', LINES.toSpliced(3, 0, at(1)), 'OUT_OF_ORDER', 1],
    ['pushed on by a copy of the one before', LINES.toSpliced(3, 0, at(2)), 'OUT_OF_ORDER', 1],
    ['cut off', LINES.with(3, at(3).slice(0, 99)), 'MALFORMED', 1],
    ['given a second key', LINES.with(3, at(3).replace('"n":3', '"\\u006e":9,"n":3')), 'MALFORMED', 1],
    ['given an extra key', LINES.with(3, at(3).replace(/}$/, ',"z":1}')), 'MALFORMED', 1],
  ])('reports an entry that was %s at its seq', async (_, lines, code, total) => {
    const { ok, problems } = await verify(lines)
    expect([ok, problems.length]).toEqual([false, total])
    expect(problems[0]).toMatchObject({ seq: 3, code })
  })

  it.each(
    [
      '{"a":1,"a":2}',
      '{"b":1,"a":2}',
      '{"9":1,"10":2}',
      '{"a": 1}',
      '1.0',
      '"\\u0061"',
      '1e999',
      `${'['.repeat(20_000)}${']'.repeat(20_000)}`,
    ].map((payload) => [payload.slice(0, 16), payload]),
  )('refuses the payload %s under the hash of its own bytes', async (_, payload) => {
    const line = (text: string): string => {
      const body = `"payload":${text},"prevHash":"${GENESIS}","seq":0,"timestamp":"","type":"watch"}`
      return `{"hash":"${sha256(`{${body}`)}",${body}`
    }
    expect((await verify([line('{"a":1}')])).ok).toBe(true)
    expect((await verify([line(payload)])).ok).toBe(false)
  })

  it('verifies price receipts and policy texts again, with the service gone', async () => {
    const insight = await startMarketInsight(MARKET)
    const policy = compile(swapPolicy(MARKET, { insight: insightSettings(insight), timeoutMs: 20_000 }))
    const hooks = createHooks({
      rpc: createRpc({ urls: [insight.url] }),
      dir: '.',
      insightApiKey: insight.apiKey,
    })
    const review = await hooks
      .beforeWrite(policy, intentOf(policy, swapAction()), { head: HEAD })
      .finally(() => insight.close())
    const { digest, text } = policy
    const kept = { type: 'policy', payload: { digest, text } }
    const before = { type: 'evidence', payload: { digest, phase: 'before', review } }
    const after = {
      type: 'evidence',
      payload: { digest, phase: 'after', record: { ...review.results[0], txHash: GENESIS } },
    }
    const check = (...drafts: Draft[]) => verify(chained([STORE, ...drafts]))
    const edit = (draft: Draft, from: RegExp, to: string): Draft =>
      JSON.parse(JSON.stringify(draft).replace(from, to))

    expect(await check(kept, before, after)).toMatchObject({ ok: true, evidenceChecked: 2 })
    for (const evidence of [before, after])
      expect(codesOf(await check(kept, edit(evidence, /"PASS"/, '"CAUTION"')))).toEqual(['EVIDENCE_INVALID'])
    expect(codesOf(await check(edit(kept, /enforce/, 'warn'), before))).toEqual([
      'POLICY_MISMATCH',
      'EVIDENCE_INVALID',
    ])
  })
})

describe('the run log', () => {
  const HOSTILE =
    '<script>x</script> ![a](http://e.co) [b]: c www.e.co a@e.co ` | **b** _i_ &lt; \\\n# h\u001b[2J'

  it('keeps hostile text as text, in keys and in types it does not know', () => {
    const [line = ''] = chained([{ type: HOSTILE, payload: { [HOSTILE]: { list: [HOSTILE] } } }])
    const section = runLogSection(line)
    expect(section).not.toMatch(/[<|]|\]\(|[^\P{Cc}\n]/u)
    const rows = section.trim().split(/\n+/)
    expect(rows).toHaveLength(4)
    for (const row of rows)
      expect(row.replace(/`[^`]+`/g, '').replace(/^## |^- \*\*|:\*\* /g, '')).not.toMatch(
        /[`*_[\]#&\\]|e\.co/,
      )
    expect(runLogSection('<b>')).toContain('Unreadable entry')
  })

  const [token, hash] = [MARKET.dai, `0x${'ab'.repeat(32)}`]
  const drawn = (to: string) => ({ block: '7', charges: [{ token, amount: '5', to, rules: [] }] })
  const shortened = {
    ...{ id: 'a', status: 'blocked', frozen: false, retryable: false, intentHash: hash, summary: 'pay' },
    ...{ stages: [], rules: [], effect: [], warnings: [], transactions: [], cut: { bytes: 9000, hash } },
  }

  it.each([
    ['draw', drawn(WALLET), /A spender drew/, /Drawn by a spender: 5/],
    ['draw', drawn(`0x${'0'.repeat(40)}`), /recipient that is not known/, /outside the gate: 5/],
    [
      'draw',
      { block: '7', charges: [], undone: [{ token, amount: '5' }] },
      /reorg undid/,
      /undid a draw of 5/,
    ],
    ['admin', { event: 'recovered', transactions: [hash] }, /had no record/, /Charged 1 transaction/],
    ['omitted', { since: 'noon', counts: { FROZEN: 3 } }, /only counted/, /only counted FROZEN: 3/],
    ['decision', shortened, /whole record had 9000 bytes/, /record shortened/],
  ])('explains a %s entry, and so does the console', (type, payload, inLog, inConsole) => {
    const [line = ''] = chained([{ type, payload }])
    expect(runLogSection(line)).toMatch(inLog)
    const { title, note } = summarize(type, payload, (_, amount) => String(amount))
    expect(`${title} ${note}`).toMatch(inConsole)
  })

  it('leaves a plain sentence alone', () => {
    const reason = 'rule "pay-eth": 0.0012 ETH in 24h would pass the cap (OUTFLOW_CAP)'
    expect(markdownText(reason)).toBe(reason)
  })
})
