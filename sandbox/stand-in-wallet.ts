import { join } from 'node:path'
import { type Address, parseEther } from 'viem'
import { readHead } from '../orchestrator/chain/index.ts'
import { describeGrant } from '../orchestrator/effects/index.ts'
import { type Gate, readAllowances, type Survey } from '../orchestrator/gate/index.ts'
import { startLedger } from '../orchestrator/ledger/index.ts'
import {
  type Allowance,
  messageOf,
  type Names,
  PERMIT2,
  Refusal,
  type Token,
} from '../orchestrator/model/index.ts'
import { CONFIG_FILE, type Config, openUndeployed, writeJsonFile } from '../orchestrator/workspace/index.ts'
import type { Cheats } from './cheats.ts'
import { throwawayDir } from './throwaway.ts'

/** How far back allowances to spenders outside the policy are looked for, unless `scanFromBlock` says. */
const LOOKBACK_BLOCKS = 10_000

type Job = Pick<Gate, 'onProgress'> & { config: Config; names: Names; standIn: Address }

/** On a fork, gives a stand-in what the real wallet holds and has approved. Says what it could not carry over. */
export async function copyHoldings(cheats: Cheats, job: Job): Promise<string[]> {
  const { names, standIn } = job
  const { allowances, unreadable, coverage } = await survey(cheats, job)
  const notes = [
    coverage instanceof Refusal
      ? `Only allowances to the policy's addresses were looked for: ${coverage.message}`
      : `Allowances to addresses outside the policy were looked for from block ${coverage.from}.`,
    ...unreadable.map((grant) => `Not carried over: ${describeGrant(names, grant)} cannot be read.`),
  ]
  const failed = (what: string) => (error: unknown) =>
    notes.push(`Not carried over: ${what} (${messageOf(error)}).`)

  const ether = await cheats.balanceOf(names.wallet)
  await cheats.setBalance(names.wallet, parseEther('10'))
  for (const token of names.tokens.values())
    if (token.standard === 'erc20')
      await moveBalance(cheats, job, token).catch(failed(`all of the ${token.name}`))
  for (const allowance of allowances)
    await grantAgain(cheats, standIn, allowance).catch(failed(describeGrant(names, allowance.grant)))
  await Promise.all([names.wallet, standIn].map((address) => cheats.setBalance(address, ether)))
  return notes
}

/** Surveys the real wallet as `status` would, with a store that is thrown away. */
async function survey({ rpc }: Cheats, { config, names, onProgress }: Job): Promise<Survey> {
  const dir = throwawayDir('survey')
  const head = await readHead(rpc)
  const { chainId, wallet, scanFromBlock = Math.max(0, Number(head.number) - LOOKBACK_BLOCKS) } = config
  writeJsonFile(join(dir, CONFIG_FILE), { chainId, wallet, rpcUrl: rpc.origin, scanFromBlock })
  const { gate, close } = await openUndeployed({ dir, env: {}, onProgress })
  try {
    await startLedger(gate.ledger, chainId, wallet)
    return await readAllowances(gate, { names, head })
  } finally {
    await close()
  }
}

async function moveBalance(cheats: Cheats, { names, standIn }: Job, { address }: Token): Promise<void> {
  const balance = await cheats.balanceOf(names.wallet, address)
  if (balance === 0n) return
  await cheats.callAs(names.wallet, address, 'transfer(address,uint256)', [standIn, balance])
  const arrived = await cheats.balanceOf(standIn, address)
  if (arrived !== balance) throw new Error(`${arrived} of ${balance} base units arrived`)
}

async function grantAgain(
  cheats: Cheats,
  from: Address,
  { grant, amount, expiresAt }: Allowance,
): Promise<void> {
  const { via, token, spender, id } = grant
  if (id !== undefined) throw new Error('it is for one NFT')
  if (via === 'operator')
    return cheats.callAs(from, token, 'setApprovalForAll(address,bool)', [spender, true])
  if (via === 'token') return cheats.callAs(from, token, 'approve(address,uint256)', [spender, amount])
  return cheats.callAs(from, PERMIT2, 'approve(address,address,uint160,uint48)', [
    token,
    spender,
    amount,
    expiresAt,
  ])
}
