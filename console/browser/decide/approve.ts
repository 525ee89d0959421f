import {
  type ApprovalRequest,
  approvalRequestSchema,
  toTypedData,
} from '../../../orchestrator/model/approval-request.ts'
import { describeRequest } from '../../../orchestrator/owner/approval-words.ts'
import { isAmong, stillNeeded } from '../action-state.ts'
import type { Hold } from '../actions.ts'
import { type Child, h } from '../dom.ts'
import { phrases } from '../effects.ts'
import { demandsOf } from '../hold.ts'
import { actionHref } from '../listing.ts'
import { aside, code, facts, notice, prose } from '../parts.ts'
import { payloadOf } from '../row.ts'
import { type Fields, items, shorten } from '../values.ts'
import type { Sheet } from './sheet.ts'
import { accountsOf, discoverWallets, signWith, switchTo, type Wallet } from './wallets.ts'

const TITLE = 'Approve this action?'

/** The request for a held action, if its intent hashes to what is signed and to what the trail holds. */
async function readRequest({ ask }: Sheet, id: string, hold: Hold): Promise<ApprovalRequest> {
  const request = approvalRequestSchema.safeParse((await ask<Fields>(`approvals/${id}`)).request).data
  if (!request)
    throw new Error('The server sent something that is no request for an approval. Do not sign it')
  const { decision, intentHash } = toTypedData(request).message
  if (decision !== id || intentHash !== payloadOf(hold.row).intentHash)
    throw new Error('The server asks for the approval of another action than the trail holds. Do not sign it')
  return request
}

/** All that is signed, in the words that `interlock approve` uses, and who must sign it. */
function requestView(request: ApprovalRequest, demands: Child): Child {
  const { action, intent, effect, worstCase, wallet, expires } = describeRequest(request)
  const sections = intent.filter(([, lines]) => lines.length > 0)
  return [
    h('p', 'subject', action),
    facts({
      'Would now': phrases(effect),
      'At worst': h('div', 'worst', phrases(worstCase)),
      Wallet: wallet,
      Expires: prose(expires),
      Needs: demands,
    }),
    sections.map(([label, lines]) =>
      h(
        'div',
        'intent',
        h('h3', {}, label),
        lines.map((line) => h('pre', {}, line)),
      ),
    ),
    aside(
      'This browser hashed the action again. Your wallet must show this intentHash: ',
      code(request.message.intentHash),
    ),
  ]
}

/** The account whose signature would count. */
function chooseAccount({ model }: Sheet, wallet: Wallet, accounts: string[], hold: Hold): string {
  const { party } = model.trail.names
  const wanted = hold.demands
    .flatMap((demand) => (stillNeeded(hold, demand) > 0 ? items(demand.approvers) : []))
    .filter((approver) => !isAmong(hold.approvedBy, approver))
  const account = accounts.find((one) => isAmong(wanted, one))
  if (account) return account
  const [first] = accounts
  if (!first) throw new Error(`${wallet.name} offers no account. Unlock it, and try again`)
  const fault = isAmong(hold.approvedBy, first)
    ? 'has approved this already'
    : 'is not an approver that this needs'
  const others = [...new Set(wanted.map(party))].join(' or ')
  throw new Error(
    `The account ${shorten(party(first))} ${fault}. In ${wallet.name}, connect ${others || 'another'} to this page, and try again`,
  )
}

function signButton(sheet: Sheet, wallet: Wallet, request: ApprovalRequest, hold: Hold): HTMLElement {
  const { decision: id } = request.message
  const element = h('button', { type: 'button' }, `Sign with ${wallet.name}`)
  const sign = async (say: (progress: string) => void): Promise<void> => {
    say(`Waiting for ${wallet.name}…`)
    const present = sheet.model.trail.actions.byId.get(id)?.hold ?? hold
    const approver = chooseAccount(sheet, wallet, await accountsOf(wallet), present)
    await switchTo(wallet, request.domain.chainId)
    const signature = await signWith(wallet, approver, toTypedData(request))
    // Whoever closed the dialog has changed their mind, whatever the wallet does afterwards.
    if (sheet.closed.aborted) return
    say('Signed. With the last approval, the gate checks the action again and sends it…')
    await sheet.ask(`approvals/${id}`, { approver, signature })
    await sheet.refresh()
    sheet.finish(actionHref(id))
  }
  element.addEventListener('click', () => void sheet.attempt(sign))
  return element
}

/** Shows what would be signed, and has a wallet of this browser sign it. */
export function askToApprove(sheet: Sheet, id: string): void {
  const hold = sheet.model.trail.actions.byId.get(id)?.hold
  sheet.show(TITLE, undefined)
  void sheet.attempt(async (say) => {
    if (!hold) throw new Error('This action is not held')
    say('Reading the request…')
    const request = await readRequest(sheet, id, hold)
    const content = requestView(request, demandsOf(sheet.model, hold))
    const none = notice(
      'wait',
      'This browser has no wallet.',
      prose(
        `Open this page in one that has, such as the browser in your wallet's app, or run \`interlock approve ${id}\`.`,
      ),
    )
    discoverWallets((wallets) => {
      const buttons = wallets.map((wallet) => signButton(sheet, wallet, request, hold))
      sheet.show(TITLE, [wallets.length === 0 && none, content], buttons)
    }, sheet.closed)
  })
}
