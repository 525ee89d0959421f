import type { Gate } from '../../orchestrator/gate/index.ts'
import { deliver } from '../../orchestrator/monitor/alerts/courier.ts'
import { discord } from '../../orchestrator/monitor/index.ts'
import { startReceivers } from './chat-services.ts'

/** The messages that a chat gets of a wallet's trail, since this was last asked. */
export async function toldOf(gate: Gate): Promise<string[]> {
  const { discord: chat } = await startReceivers()
  const { problem } = await deliver(gate, discord(chat.url))
  if (problem) throw new Error(problem)
  return chat.shown.map(({ text }) => text)
}
