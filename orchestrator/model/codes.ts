/** What a code means, and what mends it. Both are Markdown, with links relative to `docs/reference/`. */
export type Explanation = readonly [meaning: string, mend: string]

const RETRY = 'Try again'
const OTHER_NODE = 'Use another [node](nodes.md)'
const RETRY_NODE = 'Try again, or add a fallback [node](nodes.md)'
const RUNBOOK = 'See the [runbook](../guides/runbook.md#the-wallet-is-frozen)'
const NEW_RULE = 'Change the action, or the owner changes the rules'
const BUDGET = 'Ask for less or wait, or the owner raises the cap'
const ALLOWANCE = 'Ask for less or revoke one, or the owner raises the cap'
const AGAIN = 'Send the action again'
const TRUSTED_KEYS = 'The owner checks the trusted keys'
const HOOK = 'Mend the hook'

/** Every code that Interlock raises, by where it arises. `docs/reference/codes.md` is generated from this table. */
export const CODE_TABLE = {
  'any stage': {
    NODE_UNREACHABLE: ['The node cannot be reached, after retries and fallbacks', RETRY_NODE],
    NODE_TIMEOUT: ['The node did not answer in time', RETRY_NODE],
    NODE_RATE_LIMITED: ['The node keeps limiting requests', RETRY_NODE],
    NODE_LAGGING: ['The node does not have a block or receipt yet', RETRY_NODE],
    NODE_UNSUPPORTED: ['The node does not serve a method', OTHER_NODE],
    NODE_RANGE: ['The node does not serve that range of blocks', OTHER_NODE],
    NODE_REJECTED: ['The node rejected a request', 'Read its words in the reason'],
    NODE_MALFORMED: ["The node's answer cannot be used", OTHER_NODE],
    NODE_ANSWER_TOO_LARGE: ["The node's answer is past the size limit", 'Ask for less at once'],
    STORE_UNAVAILABLE: ['The store cannot be read or written', 'Check the disk or database, and try again'],
    STORE_UNREADABLE: ['A row is damaged, or a newer Interlock wrote it', 'Upgrade, or restore a backup'],
    INTERNAL_ERROR: ['A bug stopped a read or write of the store. That write was undone', 'Report it'],
    STALE_SNAPSHOT: ['The node is behind, or the registries changed during the check', RETRY],
    BUSY: [
      'More is waiting than can start within `waitSeconds`',
      'Send it again after `details.retryAfterSeconds`',
    ],
    CHECK_FAILED: ['A check threw', RETRY],
    CHECK_TIMEOUT: ['A check took too long', RETRY],
  },
  freeze: {
    FROZEN: ['The wallet is frozen on chain', RUNBOOK],
    NOT_AFFIRMED: ['The owner has not affirmed this wallet', 'The owner runs `interlock unfreeze`'],
    DELEGATION_CHANGED: ["The wallet's code is not what the owner affirmed", RUNBOOK],
    NONCE_UNEXPLAINED: ["The wallet's nonce moved, and the gate did not move it", RUNBOOK],
    WRONG_STORE: ['The owner affirmed another store', RUNBOOK],
    STORE_ROLLED_BACK: ['The store lacks entries that it anchored', RUNBOOK],
    STORE_RESTORED: ['The store was restored from a backup', RUNBOOK],
    STORE_MOVED: ['This SQLite store was moved to PostgreSQL', 'Set `INTERLOCK_DATABASE_URL`'],
    REGISTRY_UNREADABLE: ['An address under `registries` is not that registry', 'Correct the address'],
    REORG: ['A reorg undid an earlier transaction, or replaced a block that was being read', RETRY],
    NONCE_GAP: ['A reorg left a nonce unused', '`interlock status` or the next action closes the gap'],
  },
  policy: {
    NO_POLICY: ['No digest is anchored', 'The owner runs `interlock policy anchor`'],
    UNKNOWN_POLICY: ['No known text has the anchored digest', 'Put that text back, or anchor the draft'],
    NOT_ANCHORED: ['The action uses a name that only the draft has', 'The owner anchors the draft'],
    UNKNOWN_AGENT: [
      'The policy in force does not name the [agent](../guides/several-agents.md)',
      'The owner adds it to `agents`',
    ],
    WRONG_CHAIN: ['The action is for another chain', "Use the policy's chain"],
    TARGET_NOT_ALLOWED: ['No rule allows the target. The nearest rules are named', NEW_RULE],
    FUNCTION_NOT_ALLOWED: ['No rule allows the function', NEW_RULE],
    ARGUMENT_NOT_ALLOWED: ['No rule allows an argument', NEW_RULE],
    VALUE_TOO_HIGH: ['No rule allows that much ETH', NEW_RULE],
    CALLDATA_NOT_CANONICAL: ['The calldata is not exactly the encoding of its arguments', 'Encode it again'],
    RESERVED_TARGET: ['It calls a registry, or the wallet itself with calldata', "Use the owner's commands"],
    CALL_NOT_UNDERSTOOD: [
      "A protocol's call holds a command that is not known, or would leave funds behind",
      'Build the call without it',
    ],
    ASSET_NOT_ALLOWED: ["A trade involves a token outside its rule's `assets`", NEW_RULE],
    SWAP_OUTPUT_NOT_TO_WALLET: ['A swap pays someone else', 'Make the wallet its recipient'],
    MULTICALL_NOT_UNDERSTOOD: ['A `multicall` cannot be opened', 'Send the calls one by one'],
    HOST_NOT_ALLOWED: [
      'No `payment` rule lists the host, or the private address behind it, for [`pay_url`](../guides/x402.md)',
      NEW_RULE,
    ],
    SIGNATURE_NOT_ALLOWED: ['No rule allows the [signature](policy.md#signatures)', NEW_RULE],
    UNKNOWN_TYPED_DATA: ['The typed data is of no known kind', 'See [signatures](policy.md#signatures)'],
    SAFE_CANNOT_SIGN: [
      'Nothing signs for a [Safe](../guides/safe.md)',
      'Send a bundle, or use a wallet of its own for x402',
    ],
    ALLOWANCE_ALONE: [
      "A Safe's module clears every allowance when the action ends",
      'Send it in a bundle with its use',
    ],
    MODULE_WOULD_REFUSE: ["The policy allows the call, and a Safe's module does not", 'See the hint'],
    RAW_HASH: ['The message is a hash or binary data, which could authorize anything', 'Sign typed data'],
  },
  effect: {
    EFFECT_MISMATCH: ['It does something other than was declared', 'Compare `effect` with `declared`'],
    NOT_A_REVOKE: ['Only a revoke rule matches, and it lowers nothing or does more', NEW_RULE],
    TOKEN_UNREADABLE: ['A balance, allowance or nonce that matters cannot be read', 'Check the token'],
    TRACE_TOO_LARGE: ['The trace is past a [limit](../internals/effects.md)', 'Split the action'],
    NO_TRACE_SOURCE: ['The node cannot trace', OTHER_NODE],
    FEE_UNKNOWN: ["The chain's L1 fee cannot be bounded", RETRY],
    APPROVAL_PENDING: ['An earlier change of an allowance must land before this can be traced', RETRY],
    DELEGATION_PENDING: ['An earlier change of delegate must land before this can be traced', RETRY],
    DELEGATE_NOT_ALLOWED: ['The delegate is not an affirmed guard', 'See [the guard](../guides/guard.md)'],
    GUARD_UNRECOGNISED: [
      "The wallet's delegate is a guard whose code is not known",
      'See [the guard](../guides/guard.md#a-guard-that-is-not-recognised)',
    ],
    MODULE_DISABLED: [
      'The Safe has not enabled its module, or it was halted',
      '`interlock safe install` gives the call',
    ],
    MODULE_OUT_OF_STEP: [
      "The rules anchored for a Safe's module are not the policy's",
      'The owner runs `interlock policy anchor`',
    ],
    SAFE_UNREADABLE: ['An address under `safe` is no Safe, or no module', 'Correct the address'],
    SWAP_LIMIT_NOT_ENFORCED: [
      "Neither a swap's calldata nor the guard enforces its declared `min` or `max`",
      '[Put the limit in the calldata](protocols.md#swaps)',
    ],
    NO_MINIMUM_OUTPUT: ['Nothing bounds what a swap gives', 'Set a minimum output'],
    NO_MAXIMUM_INPUT: ['Nothing bounds what a swap takes', 'Set a maximum input'],
    NOT_OWN_POSITION: ["A call adds to someone else's position", "Use one of the wallet's own"],
    ORDER_NOT_SEEN: [
      'A pre-signature is for an order whose terms the gate has not seen',
      'Send the order as `typedData` first',
    ],
    WRONG_DOMAIN: ["The typed data's domain is not the contract's own", 'Correct the domain'],
    SIGNATURE_SPENT: ['The nonce is used, or the deadline has passed', 'Use a new nonce or deadline'],
  },
  invariants: {
    OUTFLOW_CAP: [
      'A budget would be passed. `details` has `cap`, `used`, `asked`, `left`, what allowances are `promised`, and for a Safe `freesAt`',
      BUDGET,
    ],
    FEE_WINDOW_CAP: ['The budget for fees would be passed. `details` is as above', BUDGET],
    ACTION_CAP: ['There would be too many actions. `details` is as above', BUDGET],
    SPENDER_ALLOWANCE_CAP: ["One spender's allowance would pass its cap", ALLOWANCE],
    AGGREGATE_ALLOWANCE_CAP: ["A token's allowances together would pass their cap", ALLOWANCE],
    LOSS_PER_ACTION: [
      'An exchange could lose more than `losses.perAction`',
      'Tighten its limits, or find a better price',
    ],
    LOSS_CAP: ['The action would pass a [loss budget](budgets.md#losses)', BUDGET],
    PRICE_UNAVAILABLE: ['A price that the action needs is stale, not positive or unreadable', RETRY],
    NO_PRICE: ['A debt or a position is in a token with no price', 'The owner gives the token a `price`'],
    NO_DEBT_CAP: ['A debt would rise, and debts have no cap', 'The owner sets `debts.max`'],
    DEBT_CAP: ['Debts would pass `debts.max`', 'Borrow less or repay, or the owner raises the cap'],
    HEALTH_TOO_LOW: [
      'A health factor would fall below `debts.minHealth`',
      'Borrow or withdraw less, or add collateral',
    ],
    DEBT_PENDING: ['Another action that weakens a loan has not landed', RETRY],
    POSITION_UNREADABLE: ['A lender does not show what the wallet owes', 'Check the address, or try again'],
    NO_OUTFLOW_CAP: ['The asset has no outflow cap, so it cannot leave', 'The owner adds one'],
    NO_ALLOWANCE_CAP: ['The asset has no allowance cap, so none can be granted', 'The owner adds one'],
    FEE_CAP: ['The fee could pass the cap for one action', 'Wait for lower fees, or the owner raises it'],
    MIN_BALANCE: ['A balance would fall below its minimum', 'Send less, or fund the wallet'],
    STORAGE_CHANGED: ['A watched storage slot has changed, or would', 'The owner checks the contract'],
    SPENDER_FLAGGED: ['The [watcher](watcher.md) saw the spender change', '`interlock watch clear`'],
    SCAN_BEHIND: ['The search for old allowances has not finished', '`interlock status` finishes it'],
    PAST_UNKNOWN: ["The node cannot show the wallet's old allowances", 'The owner sets `scanFromBlock`'],
    ACTION_UNREADABLE: ['What an open action reserved cannot be read, so only revokes go', 'See the hint'],
  },
  'invariants, from a write policy': {
    PRICE_OUT_OF_TOLERANCE: ['The calldata allows too poor a rate', 'Tighten the limit of the swap'],
    TOKEN_NOT_IN_POLICY: ['The swap has a token that cannot be priced', 'The owner adds the token'],
    CALLDATA_NOT_UNDERSTOOD: ['No decoder knows the call', 'See [protocols](protocols.md)'],
    ORACLE_VERDICT: ["The oracle's verdict is adverse", RETRY],
    SEQUENCER_DOWN: ['The sequencer is down, or only just back', RETRY],
    EVIDENCE_DIVERGENT: ['The sources disagree', RETRY],
    EVIDENCE_NO_QUORUM: ['Too few sources answered', RETRY],
    EVIDENCE_UNAVAILABLE: ['The source gave no evidence', 'Check its settings, or try again'],
    EVIDENCE_TIMEOUT: ['The source did not answer in time', RETRY],
    EVIDENCE_STALE: ['The evidence is too old', RETRY],
    EVIDENCE_EXPIRED: ['The evidence expired before signing', AGAIN],
    EVIDENCE_INVALID: ['The evidence is malformed', 'Check the source'],
    EVIDENCE_MISMATCH: ['The evidence is for another trade', 'Check the source'],
    EVIDENCE_BAD_SIGNATURE: ['The evidence is forged', 'Check the source'],
    EVIDENCE_UNKNOWN_KEY: ['Its key is not known', TRUSTED_KEYS],
    EVIDENCE_REVOKED_KEY: ['Its key is revoked', TRUSTED_KEYS],
    EVIDENCE_SAMPLE_KEY: ['Its key is only for samples', TRUSTED_KEYS],
    EVIDENCE_KEY_OUTSIDE_WINDOW: ['Its key was not valid at that time', TRUSTED_KEYS],
    HOOK_UNAVAILABLE: ['Your own hook is missing', 'Register it, or correct its path'],
    HOOK_TIMEOUT: ['Your own hook was too slow', HOOK],
    HOOK_FAILED: ['Your own hook threw or crashed', HOOK],
    HOOK_INVALID: ['Your own hook gave no verdict', HOOK],
  },
  simulate: {
    INSUFFICIENT_BALANCE: ['The wallet cannot pay. `details` has `shortfall` and `available`', 'Fund it'],
    WOULD_REVERT: ["The call reverts. The reason is the contract's own", 'Change the call'],
    RENEWED: [
      'A later try of the same [payment](../guides/x402.md#held-payments) took its place, and it pays nothing',
      'See that try. If it took an approval, it is in `details.renewedAs`',
    ],
    CANNOT_SIGN: ['The executor or account cannot make this kind of signature', 'Use one that can'],
    WRONG_SIGNER: ['The account signed with another key, or gave no valid signature', 'Check the account'],
    SIGNER_FAILED: ['The [signer module](../guides/signers.md) gave an error in place of a signature', RETRY],
    SIGNER_TIMEOUT: ['The account gave no signature within 30 s. A later one is dropped', RETRY],
    SIMULATION_EXECUTED: ['KeeperHub sent what it was asked to simulate. The wallet is frozen', RUNBOOK],
    NOT_EXPRESSIBLE: ['KeeperHub cannot take the call', 'See [KeeperHub](../guides/keeperhub.md)'],
    SIMULATOR_UNAVAILABLE: ["KeeperHub's simulator is down", RETRY],
    WRONG_WALLET: ['KeeperHub holds another wallet', 'Check `KEEPERHUB_API_KEY`'],
    KEEPERHUB_UNREACHABLE: ['KeeperHub gave no usable answer', RETRY],
    KEEPERHUB_KEY: ['KeeperHub does not accept the key for this', 'Check `KEEPERHUB_API_KEY`'],
    KEEPERHUB_LIMIT: ["The call passes one of KeeperHub's limits", 'See [KeeperHub](../guides/keeperhub.md)'],
    KEEPERHUB_REFUSED: ['KeeperHub said no', 'Read its words in the reason'],
  },
  execute: {
    APPROVAL_REQUIRED: ['`held`: it waits for [people](../guides/approval.md)', '`interlock approve`'],
    REJECTED: ['`blocked`: a person said no', 'Ask them why'],
    APPROVAL_EXPIRED: ['`blocked`: nobody answered in time', AGAIN],
    APPROVAL_VOID: [
      '`blocked`: a freeze or new policy came first. `partial`: a later step needs an approval that it lacks',
      'Send again what has not landed',
    ],
    TOO_MANY_HELD: ['`blocked`: too many actions wait for approval', 'Approve or reject some'],
    INTENT_CHANGED: ['`blocked`: what would be sent or approved is not what was checked', AGAIN],
    SUPERSEDED: ['`blocked`: another process, a freeze or a new policy took over', '`interlock show`'],
    CALLER_LEFT: ['`blocked`: the caller went away before anything was signed', AGAIN],
    TRAIL_FULL: [
      '`blocked`: signatures and held actions are [filling the store too fast](trail.md#what-a-caller-can-make-it-store)',
      'Wait',
    ],
    PENDING: ['`unknown`: the chain has not decided', 'Ask `interlock show` later'],
    ABANDONED: [
      '`unknown`: it was never seen on chain and is no longer followed. Its budget stays spent',
      'See [recovery](../internals/recovery.md)',
    ],
    REVERTED: ['`failed`: it reverted on chain', 'Check the action again'],
    EXPIRED: ['`blocked`: KeeperHub did not take the request within a day', AGAIN],
    NOT_SENT: ['`failed`: it was never signed', AGAIN],
    CANCELLED: ['`failed`: it was given up', 'See [recovery](../internals/recovery.md)'],
    REPLACED: ['`failed`, or `unknown` if that may have paid: another transaction took its nonce', RUNBOOK],
    FOREIGN_CALLER: ['As `REPLACED`: the call came from another sender', RUNBOOK],
    OTHER_CALL: ['As `REPLACED`: another call was made in its place', RUNBOOK],
  },
  commands: {
    BAD_INPUT: ['An argument, file or setting is wrong', 'Mend the field that is named'],
    USAGE: ['The command line is wrong', 'See `--help`'],
    NOT_HELD: ['`approve` or `reject` names an action that is not held', '`interlock show`'],
    NOT_AN_APPROVER: ["The signature is not an approver's", "Sign with an approver's key"],
    STORE_BEHIND: ['`unfreeze` cannot read what the wallet did that the store lacks', 'See the hint'],
    SERVER_UNREACHABLE: ['The Interlock server did not answer', 'Check its URL'],
    FREEZE_NOT_SENT: ['The watcher could not freeze the wallet on chain', '`interlock freeze`'],
    ANVIL_MISSING: ['anvil is not installed for this platform', 'See the hint'],
    ANVIL_FAILED: ['anvil did not start', 'Read its words in the message'],
    DEMO_FAILED: ['The demo did not go as it expects', 'Report it'],
  },
  servers: {
    UNAUTHORIZED: ['The token is missing or wrong', 'Send the bearer token'],
    FORBIDDEN: ["The request's host or origin, or its token's role, is not allowed", 'Read the message'],
    NOT_FOUND: ['There is no such path, or the node lacks what was asked for', 'Check the request'],
    METHOD_NOT_ALLOWED: ['The path does not take this HTTP method', 'See the `allow` header'],
    TOO_LARGE: ['The body is past the size limit', 'Send less'],
    RATE_LIMITED: ['There are too many requests. This one was not looked at', RETRY],
    DRAINING: ['The server is shutting down', RETRY],
    FETCH_FAILED: [
      '`pay_url` got no answer, or none in time',
      'Read the message: it says whether a payment was signed',
    ],
    PRICE_NOT_ACCEPTED: [
      'A server asks for more than `maxAmount`, or in a token or form that no rule allows',
      'Read the message',
    ],
    ALREADY_PAID: [
      "An earlier call was given this payment's signature, so nothing new was signed",
      'Use a new key to pay again',
    ],
    BAD_RETURN: ['A contract returned something other than its function says', 'Check the function'],
    RESULT_TOO_LARGE: ["A tool's answer is past the size limit", 'Ask for less'],
  },
} as const satisfies Record<string, Record<string, Explanation>>

/** A key of `CODE_TABLE`. */
export type ListedCode = {
  [Place in keyof typeof CODE_TABLE]: keyof (typeof CODE_TABLE)[Place]
}[keyof typeof CODE_TABLE]

/** A code that came from outside this program: a user's hook, another server, or a stored row. */
export type ForeignCode = string & { readonly isForeign: true }

/** The code of an error. */
export type Code = ListedCode | ForeignCode

/** Lets an error carry a code that the table need not list. Never give it a literal. */
export function foreignCode(code: string): ForeignCode {
  return code as ForeignCode
}
