import { type Action, type Decision, InputError } from '../../../orchestrator/index.ts'
import { createToken } from '../../../orchestrator/owner/index.ts'
import { runCli } from '../../support/cli.ts'
import { ask, connectAgent, httpTransport, type Served } from '../servers/support.ts'

/** An action in the spelling that every door takes: whole addresses, and hex for calldata and value. */
export type RawAction = Record<string, unknown>

/** Sends an action. It gives `executed`, the code of a refusal or a hold, or `BAD_INPUT`. */
export type Send = (action: RawAction) => Promise<string | undefined>

const BAD_INPUT = 'BAD_INPUT'
const outcomeOf = ({ code, status }: Decision): string => code ?? status

function rpcRequest(from: string, action: RawAction): [method: string, ...params: unknown[]] {
  if (action.typedData) return ['eth_signTypedData_v4', from, JSON.stringify(action.typedData)]
  if (action.message) return ['personal_sign', (action.message as { raw: string }).raw, from]
  if (action.calls) return ['wallet_sendCalls', { chainId: 84532, ...action }]
  return ['eth_sendTransaction', { from, ...action }]
}

type Door = (w: Served) => Send | Promise<Send>

const UNNAMED: Record<string, Door> = {
  library: (w) => (action) =>
    w.send(action as Action).then(outcomeOf, (error) => {
      if (error instanceof InputError) return BAD_INPUT
      throw error
    }),

  CLI: (w) => async (action) => {
    const options = { dir: w.dir, env: w.env, input: JSON.stringify(action) }
    const { code, json } = await runCli<Decision>(['send', '-', '--json'], options)
    return code === 2 ? BAD_INPUT : outcomeOf(json)
  },

  async MCP(w) {
    const agent = await connectAgent(httpTransport(w))
    return async (action) => {
      const answer: Decision & { error?: { code: string } } = (await agent.call('send_action', { action }))
        .decision
      return answer.error?.code ?? outcomeOf(answer)
    }
  },

  'JSON-RPC': (w) => async (action) => {
    const { error } = await w.rpc(...rpcRequest(w.wallet.address, action))
    if (!error) return 'executed'
    return error.code === -32602 ? BAD_INPUT : error.data?.code
  },
}

/** A door of the server, entered with the token of the policy's agent `red`. */
function asAgent(door: string): Door {
  return async (w) => {
    const { token } = await createToken(w.gate, 'red', 'agent')
    const rpc: Served['rpc'] = async (method, ...params) =>
      (await ask(`${w.url}/rpc`, token, { jsonrpc: '2.0', id: 1, method, params })).json() as never
    return (UNNAMED[door] as Door)({ ...w, token, rpc })
  }
}

/** Each way in which an agent reaches the gate. */
export const DOORS: Record<string, Door> = {
  ...UNNAMED,
  'MCP with a named token': asAgent('MCP'),
  'JSON-RPC with a named token': asAgent('JSON-RPC'),
}
