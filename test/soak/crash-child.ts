import type { Hex, LocalAccount } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { attemptsOf, type Db, findActionByKey } from '../../orchestrator/ledger/index.ts'
import { interlockOf, openWorkspace } from '../../orchestrator/workspace/index.ts'

// Sends one action through the library, and kills itself when its account or its store reaches a point.

const [dir, point = '', text = ''] = process.argv.slice(2)
const action = JSON.parse(text)

function reach(name: string): void {
  if (name === point) process.kill(process.pid, 'SIGKILL')
}

function mortalAccount(key: Hex): LocalAccount {
  const account = privateKeyToAccount(key)
  return {
    ...account,
    async signTransaction(transaction, options) {
      reach('before signing')
      const signed = await account.signTransaction(transaction, options)
      reach('after signing')
      return signed
    },
  }
}

/** The last thing that the store holds of the action. */
async function milestone(db: Db): Promise<string> {
  const row = await findActionByKey(db, action.idempotencyKey)
  if (!row) return 'nothing'
  if (!row.open) return row.answered ? 'the answer' : 'the settlement'
  const [attempt] = await attemptsOf(db, { actionId: row.decision.id, position: 0 })
  if (!attempt) return 'the reservation'
  if (!attempt.memo) return 'the attempt'
  return (attempt.memo as { isSpent?: boolean }).isSpent ? 'the reply' : 'the mark'
}

const key = process.env.INTERLOCK_WALLET_KEY as Hex | undefined
const workspace = await openWorkspace({ dir, account: key && mortalAccount(key) })
const { ledger } = workspace.gate
const { write } = ledger
ledger.write = async (work) => {
  const [result, stored] = await write(async (tx) => {
    const outcome = [await work(tx), await milestone(tx)] as const
    reach(`while storing ${outcome[1]}`)
    return outcome
  })
  reach(`after storing ${stored}`)
  return result
}
const interlock = interlockOf(workspace)
await interlock.send(action)
await interlock.close()
