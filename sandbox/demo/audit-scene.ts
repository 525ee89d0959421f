import { text } from 'node:stream/consumers'
import { verifyTrail } from '../../orchestrator/audit/index.ts'
import { exportTrail } from '../../orchestrator/ledger/index.ts'
import { anchorTrail } from '../../orchestrator/owner/index.ts'
import { STRANGER } from '../world.ts'
import type { Scene, Venue } from './stage.ts'

/** The trail is anchored and verified, and forgeries are caught. */
export const audit: Scene<Venue> = {
  title: 'The record cannot be rewritten',
  async play({ say, confirm, gate, newestBlock }) {
    const verify = async (lines: string[]) =>
      verifyTrail({
        lines: [lines],
        chain: { rpc: gate.rpc, ...gate.registries, least: await newestBlock() },
      })
    say('Every decision above is in a hash-chained trail. Its head goes on chain, through the gate.')
    const { hash, seq } = await anchorTrail(gate)
    confirm(hash !== undefined, `Entry ${seq} is anchored in ${hash}.`)

    say('An auditor needs only the exported file, a node and two addresses.')
    const lines = (await text(exportTrail(gate.ledger, 'jsonl'))).trimEnd().split('\n')
    const { ok, entries, anchoredEntries } = await verify(lines)
    confirm(
      ok && anchoredEntries === seq + 1,
      `All ${entries} entries verify, and the anchor covers ${seq + 1}.`,
    )

    say('Someone hides the attempt to pay the stranger: first by editing it, then by cutting the file short.')
    const at = lines.findIndex((line) => line.includes(STRANGER))
    const [edit] = (await verify(lines.map((line) => line.replace(STRANGER, 'treasury')))).problems
    confirm(edit?.seq === at, `The edit is caught at entry ${at}: ${edit?.reason}.`)
    const [cut] = (await verify(lines.slice(0, at))).problems
    confirm(cut?.code.includes('ANCHOR') === true, `The cut is caught: ${cut?.reason}.`)
  },
}
