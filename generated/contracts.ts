import type { Hex } from 'viem'

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// AuditAnchor
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const auditAnchorAbi = [
  {
    type: 'function',
    inputs: [{ name: 'digest', internalType: 'bytes32', type: 'bytes32' }],
    name: 'anchor',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'key', internalType: 'bytes32', type: 'bytes32' },
      { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'anchorKeyed',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'author', internalType: 'address', type: 'address' },
      { name: 'key', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'headCount',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'author', internalType: 'address', type: 'address' },
      { name: 'key', internalType: 'bytes32', type: 'bytes32' },
      { name: 'start', internalType: 'uint256', type: 'uint256' },
      { name: 'limit', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'heads',
    outputs: [
      {
        name: 'page',
        internalType: 'struct AuditAnchor.Head[]',
        type: 'tuple[]',
        components: [
          { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
          { name: 'blockNumber', internalType: 'uint64', type: 'uint64' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'author', internalType: 'address', type: 'address' },
      { name: 'key', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'keyedDigest',
    outputs: [{ name: '', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'author', internalType: 'address', type: 'address' }],
    name: 'lastDigest',
    outputs: [{ name: '', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'author', internalType: 'address', type: 'address' },
      { name: 'key', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'lastHead',
    outputs: [
      {
        name: 'head',
        internalType: 'struct AuditAnchor.Head',
        type: 'tuple',
        components: [
          { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
          { name: 'blockNumber', internalType: 'uint64', type: 'uint64' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'author',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      { name: 'key', internalType: 'bytes32', type: 'bytes32', indexed: true },
      {
        name: 'digest',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: false,
      },
      {
        name: 'index',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Anchored',
  },
  { type: 'error', inputs: [], name: 'ZeroDigest' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// FreezeSwitch
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const freezeSwitchAbi = [
  {
    type: 'constructor',
    inputs: [
      { name: 'initialOwner', internalType: 'address', type: 'address' },
      { name: 'initialGuardian', internalType: 'address', type: 'address' },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'MAX_AUTHORITIES',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'MAX_REASON_BYTES',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'acceptOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address', type: 'address' },
      { name: 'authorities', internalType: 'address[]', type: 'address[]' },
      { name: 'storeId', internalType: 'bytes32', type: 'bytes32' },
      { name: 'freezesSeen', internalType: 'uint64', type: 'uint64' },
    ],
    name: 'affirm',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'affirmationsOf',
    outputs: [
      {
        name: '',
        internalType: 'struct FreezeSwitch.Affirmation[]',
        type: 'tuple[]',
        components: [
          { name: 'storeId', internalType: 'bytes32', type: 'bytes32' },
          { name: 'blockNumber', internalType: 'uint64', type: 'uint64' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address', type: 'address' },
      { name: 'reason', internalType: 'string', type: 'string' },
    ],
    name: 'freeze',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardian',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardianHistory',
    outputs: [{ name: '', internalType: 'address[]', type: 'address[]' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'isFrozen',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'owner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'pendingOwner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'renounceOwnership',
    outputs: [],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [{ name: 'newGuardian', internalType: 'address', type: 'address' }],
    name: 'setGuardian',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'stateOf',
    outputs: [
      {
        name: '',
        internalType: 'struct FreezeSwitch.WalletState',
        type: 'tuple',
        components: [
          { name: 'flagged', internalType: 'bool', type: 'bool' },
          { name: 'epoch', internalType: 'uint64', type: 'uint64' },
          { name: 'freezeCount', internalType: 'uint64', type: 'uint64' },
          { name: 'affirmedBlock', internalType: 'uint64', type: 'uint64' },
          { name: 'affirmedAt', internalType: 'uint64', type: 'uint64' },
          { name: 'storeId', internalType: 'bytes32', type: 'bytes32' },
          { name: 'reason', internalType: 'string', type: 'string' },
          { name: 'authorities', internalType: 'address[]', type: 'address[]' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'newOwner', internalType: 'address', type: 'address' }],
    name: 'transferOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'wallet',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      { name: 'epoch', internalType: 'uint64', type: 'uint64', indexed: false },
      {
        name: 'storeId',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: false,
      },
      {
        name: 'authorities',
        internalType: 'address[]',
        type: 'address[]',
        indexed: false,
      },
    ],
    name: 'Affirmed',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'wallet',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      { name: 'by', internalType: 'address', type: 'address', indexed: true },
      {
        name: 'freezeCount',
        internalType: 'uint64',
        type: 'uint64',
        indexed: false,
      },
      {
        name: 'reason',
        internalType: 'string',
        type: 'string',
        indexed: false,
      },
    ],
    name: 'Frozen',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'GuardianSet',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferStarted',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferred',
  },
  {
    type: 'error',
    inputs: [
      { name: 'count', internalType: 'uint256', type: 'uint256' },
      { name: 'max', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'BadAuthorityCount',
  },
  {
    type: 'error',
    inputs: [{ name: 'authority', internalType: 'address', type: 'address' }],
    name: 'DuplicateAuthority',
  },
  {
    type: 'error',
    inputs: [{ name: 'caller', internalType: 'address', type: 'address' }],
    name: 'NotGuardianOrOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'OwnableInvalidOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'OwnableUnauthorizedAccount',
  },
  {
    type: 'error',
    inputs: [
      { name: 'length', internalType: 'uint256', type: 'uint256' },
      { name: 'max', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ReasonTooLong',
  },
  { type: 'error', inputs: [], name: 'RenouncingDisabled' },
  {
    type: 'error',
    inputs: [
      { name: 'freezesSeen', internalType: 'uint64', type: 'uint64' },
      { name: 'freezeCount', internalType: 'uint64', type: 'uint64' },
    ],
    name: 'StaleAffirmation',
  },
  {
    type: 'error',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'WalletIsOwner',
  },
  { type: 'error', inputs: [], name: 'ZeroStoreId' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// GasStation
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const gasStationAbi = [
  {
    type: 'constructor',
    inputs: [{ name: 'delegate', internalType: 'address', type: 'address' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address payable', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'payload', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'execute',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  { type: 'error', inputs: [], name: 'NotDelegated' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// GasStationDelegate
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const gasStationDelegateAbi = [
  { type: 'receive', stateMutability: 'payable' },
  {
    type: 'function',
    inputs: [],
    name: 'eip712Domain',
    outputs: [
      { name: 'fields', internalType: 'bytes1', type: 'bytes1' },
      { name: 'name', internalType: 'string', type: 'string' },
      { name: 'version', internalType: 'string', type: 'string' },
      { name: 'chainId', internalType: 'uint256', type: 'uint256' },
      { name: 'verifyingContract', internalType: 'address', type: 'address' },
      { name: 'salt', internalType: 'bytes32', type: 'bytes32' },
      { name: 'extensions', internalType: 'uint256[]', type: 'uint256[]' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'payload', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'execute',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'isValidSignature',
    outputs: [{ name: '', internalType: 'bytes4', type: 'bytes4' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'uint256[]', type: 'uint256[]' },
      { name: '', internalType: 'uint256[]', type: 'uint256[]' },
      { name: '', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'onERC1155BatchReceived',
    outputs: [{ name: '', internalType: 'bytes4', type: 'bytes4' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'uint256', type: 'uint256' },
      { name: '', internalType: 'uint256', type: 'uint256' },
      { name: '', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'onERC1155Received',
    outputs: [{ name: '', internalType: 'bytes4', type: 'bytes4' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'uint256', type: 'uint256' },
      { name: '', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'onERC721Received',
    outputs: [{ name: '', internalType: 'bytes4', type: 'bytes4' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'interfaceId', internalType: 'bytes4', type: 'bytes4' }],
    name: 'supportsInterface',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'error',
    inputs: [{ name: 'expected', internalType: 'uint128', type: 'uint128' }],
    name: 'BadNonce',
  },
  { type: 'error', inputs: [], name: 'BadSignature' },
  { type: 'error', inputs: [], name: 'Expired' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// GasStationSafe
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const gasStationSafeAbi = [
  {
    type: 'constructor',
    inputs: [{ name: 'signer', internalType: 'address', type: 'address' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'data', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'execute',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  { type: 'error', inputs: [], name: 'NotSigner' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// Governed
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const governedAbi = [
  {
    type: 'function',
    inputs: [],
    name: 'acceptOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardian',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardianHistory',
    outputs: [{ name: '', internalType: 'address[]', type: 'address[]' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'owner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'pendingOwner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'renounceOwnership',
    outputs: [],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [{ name: 'newGuardian', internalType: 'address', type: 'address' }],
    name: 'setGuardian',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'newOwner', internalType: 'address', type: 'address' }],
    name: 'transferOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'GuardianSet',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferStarted',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferred',
  },
  {
    type: 'error',
    inputs: [{ name: 'caller', internalType: 'address', type: 'address' }],
    name: 'NotGuardianOrOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'OwnableInvalidOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'OwnableUnauthorizedAccount',
  },
  { type: 'error', inputs: [], name: 'RenouncingDisabled' },
  {
    type: 'error',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'WalletIsOwner',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// GuardedAccount
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const guardedAccountAbi = [
  {
    type: 'constructor',
    inputs: [
      {
        name: 'freezeSwitch_',
        internalType: 'contract FreezeSwitch',
        type: 'address',
      },
      {
        name: 'policyRegistry_',
        internalType: 'contract PolicyRegistry',
        type: 'address',
      },
    ],
    stateMutability: 'nonpayable',
  },
  { type: 'fallback', stateMutability: 'payable' },
  { type: 'receive', stateMutability: 'payable' },
  {
    type: 'function',
    inputs: [
      {
        name: 'calls',
        internalType: 'struct GuardedAccount.Call[]',
        type: 'tuple[]',
        components: [
          { name: 'to', internalType: 'address', type: 'address' },
          { name: 'value', internalType: 'uint256', type: 'uint256' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
        ],
      },
      { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
      { name: 'deadline', internalType: 'uint256', type: 'uint256' },
      {
        name: 'balances',
        internalType: 'struct GuardedAccount.BalanceBound[]',
        type: 'tuple[]',
        components: [
          {
            name: 'kind',
            internalType: 'enum GuardedAccount.BalanceKind',
            type: 'uint8',
          },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'id', internalType: 'uint256', type: 'uint256' },
          { name: 'holder', internalType: 'address', type: 'address' },
          { name: 'maxLoss', internalType: 'uint256', type: 'uint256' },
          { name: 'minGain', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'kept', internalType: 'address[]', type: 'address[]' },
      {
        name: 'allowances',
        internalType: 'struct GuardedAccount.AllowanceBound[]',
        type: 'tuple[]',
        components: [
          {
            name: 'kind',
            internalType: 'enum GuardedAccount.AllowanceKind',
            type: 'uint8',
          },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'id', internalType: 'uint256', type: 'uint256' },
          { name: 'spender', internalType: 'address', type: 'address' },
          { name: 'most', internalType: 'uint256', type: 'uint256' },
        ],
      },
    ],
    name: 'execute',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'freezeSwitch',
    outputs: [
      { name: '', internalType: 'contract FreezeSwitch', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'hash', internalType: 'bytes32', type: 'bytes32' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'isValidSignature',
    outputs: [{ name: '', internalType: 'bytes4', type: 'bytes4' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'policyRegistry',
    outputs: [
      { name: '', internalType: 'contract PolicyRegistry', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'id', internalType: 'bytes4', type: 'bytes4' }],
    name: 'supportsInterface',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'pure',
  },
  {
    type: 'error',
    inputs: [
      {
        name: 'bound',
        internalType: 'struct GuardedAccount.AllowanceBound',
        type: 'tuple',
        components: [
          {
            name: 'kind',
            internalType: 'enum GuardedAccount.AllowanceKind',
            type: 'uint8',
          },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'id', internalType: 'uint256', type: 'uint256' },
          { name: 'spender', internalType: 'address', type: 'address' },
          { name: 'most', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'AllowanceOutOfBounds',
  },
  {
    type: 'error',
    inputs: [
      {
        name: 'bound',
        internalType: 'struct GuardedAccount.BalanceBound',
        type: 'tuple',
        components: [
          {
            name: 'kind',
            internalType: 'enum GuardedAccount.BalanceKind',
            type: 'uint8',
          },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'id', internalType: 'uint256', type: 'uint256' },
          { name: 'holder', internalType: 'address', type: 'address' },
          { name: 'maxLoss', internalType: 'uint256', type: 'uint256' },
          { name: 'minGain', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'start', internalType: 'uint256', type: 'uint256' },
      { name: 'end', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'BalanceOutOfBounds',
  },
  {
    type: 'error',
    inputs: [
      { name: 'deadline', internalType: 'uint256', type: 'uint256' },
      { name: 'timestamp', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'DeadlinePassed',
  },
  { type: 'error', inputs: [], name: 'FnSelectorNotRecognized' },
  {
    type: 'error',
    inputs: [
      { name: 'target', internalType: 'address', type: 'address' },
      { name: 'selector', internalType: 'bytes4', type: 'bytes4' },
    ],
    name: 'GetterFailed',
  },
  {
    type: 'error',
    inputs: [
      { name: 'caller', internalType: 'address', type: 'address' },
      { name: 'origin', internalType: 'address', type: 'address' },
    ],
    name: 'NotTheWallet',
  },
  {
    type: 'error',
    inputs: [
      { name: 'verified', internalType: 'bytes32', type: 'bytes32' },
      { name: 'inForce', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'PolicyChanged',
  },
  {
    type: 'error',
    inputs: [{ name: 'index', internalType: 'uint256', type: 'uint256' }],
    name: 'SelfCall',
  },
  {
    type: 'error',
    inputs: [
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'start', internalType: 'uint256', type: 'uint256' },
      { name: 'end', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'TokenLost',
  },
  { type: 'error', inputs: [], name: 'WalletFrozen' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// IPermit2
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const iPermit2Abi = [
  {
    type: 'function',
    inputs: [
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint160', type: 'uint160' },
      { name: 'expiration', internalType: 'uint48', type: 'uint48' },
    ],
    name: 'approve',
    outputs: [],
    stateMutability: 'nonpayable',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// ISafe
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const iSafeAbi = [
  {
    type: 'function',
    inputs: [
      { name: 'previous', internalType: 'address', type: 'address' },
      { name: 'module', internalType: 'address', type: 'address' },
    ],
    name: 'disableModule',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'data', internalType: 'bytes', type: 'bytes' },
      { name: 'operation', internalType: 'uint8', type: 'uint8' },
    ],
    name: 'execTransactionFromModule',
    outputs: [{ name: 'success', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'start', internalType: 'address', type: 'address' },
      { name: 'size', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'getModulesPaginated',
    outputs: [
      { name: '', internalType: 'address[]', type: 'address[]' },
      { name: '', internalType: 'address', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'module', internalType: 'address', type: 'address' }],
    name: 'isModuleEnabled',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'isOwner',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// IWitnessTransfer
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const iWitnessTransferAbi = [
  {
    type: 'function',
    inputs: [
      {
        name: 'permit',
        internalType: 'struct SignedTransfer',
        type: 'tuple',
        components: [
          {
            name: 'permitted',
            internalType: 'struct TokenAmount',
            type: 'tuple',
            components: [
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'amount', internalType: 'uint256', type: 'uint256' },
            ],
          },
          { name: 'nonce', internalType: 'uint256', type: 'uint256' },
          { name: 'deadline', internalType: 'uint256', type: 'uint256' },
        ],
      },
      {
        name: 'delivery',
        internalType: 'struct Delivery',
        type: 'tuple',
        components: [
          { name: 'to', internalType: 'address', type: 'address' },
          { name: 'amount', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'witness', internalType: 'bytes32', type: 'bytes32' },
      { name: 'witnessType', internalType: 'string', type: 'string' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'permitWitnessTransferFrom',
    outputs: [],
    stateMutability: 'nonpayable',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// PolicyRegistry
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const policyRegistryAbi = [
  {
    type: 'constructor',
    inputs: [
      { name: 'initialOwner', internalType: 'address', type: 'address' },
      { name: 'initialGuardian', internalType: 'address', type: 'address' },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'acceptOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address', type: 'address' },
      { name: 'token', internalType: 'address', type: 'address' },
    ],
    name: 'capOf',
    outputs: [
      { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
      { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'capsOf',
    outputs: [
      {
        name: 'caps',
        internalType: 'struct PolicyRegistry.Cap[]',
        type: 'tuple[]',
        components: [
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
          { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'digestOf',
    outputs: [{ name: '', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardian',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'guardianHistory',
    outputs: [{ name: '', internalType: 'address[]', type: 'address[]' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address', type: 'address' },
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
      { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'lowerCaps',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'owner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'pendingOwner',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'policyOf',
    outputs: [
      { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
      { name: 'version', internalType: 'uint64', type: 'uint64' },
      { name: 'lowerings', internalType: 'uint64', type: 'uint64' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'renounceOwnership',
    outputs: [],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [{ name: 'newGuardian', internalType: 'address', type: 'address' }],
    name: 'setGuardian',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'wallet', internalType: 'address', type: 'address' },
      { name: 'digest', internalType: 'bytes32', type: 'bytes32' },
      {
        name: 'caps',
        internalType: 'struct PolicyRegistry.Cap[]',
        type: 'tuple[]',
        components: [
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
          { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'loweringsSeen', internalType: 'uint64', type: 'uint64' },
    ],
    name: 'setPolicy',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'newOwner', internalType: 'address', type: 'address' }],
    name: 'transferOwnership',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'wallet',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'token',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      { name: 'by', internalType: 'address', type: 'address', indexed: true },
      {
        name: 'perSpender',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
      {
        name: 'aggregate',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
      {
        name: 'lowerings',
        internalType: 'uint64',
        type: 'uint64',
        indexed: false,
      },
    ],
    name: 'CapsLowered',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newGuardian',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'GuardianSet',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferStarted',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'previousOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'newOwner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'OwnershipTransferred',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'wallet',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'digest',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: true,
      },
      {
        name: 'version',
        internalType: 'uint64',
        type: 'uint64',
        indexed: false,
      },
      {
        name: 'caps',
        internalType: 'struct PolicyRegistry.Cap[]',
        type: 'tuple[]',
        components: [
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
          { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
        ],
        indexed: false,
      },
    ],
    name: 'PolicySet',
  },
  {
    type: 'error',
    inputs: [
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'perSpender', internalType: 'uint256', type: 'uint256' },
      { name: 'aggregate', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'CapWouldRise',
  },
  {
    type: 'error',
    inputs: [{ name: 'token', internalType: 'address', type: 'address' }],
    name: 'DuplicateToken',
  },
  {
    type: 'error',
    inputs: [{ name: 'caller', internalType: 'address', type: 'address' }],
    name: 'NotGuardianOrOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'OwnableInvalidOwner',
  },
  {
    type: 'error',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'OwnableUnauthorizedAccount',
  },
  { type: 'error', inputs: [], name: 'RenouncingDisabled' },
  {
    type: 'error',
    inputs: [
      { name: 'loweringsSeen', internalType: 'uint64', type: 'uint64' },
      { name: 'lowerings', internalType: 'uint64', type: 'uint64' },
    ],
    name: 'StalePolicy',
  },
  {
    type: 'error',
    inputs: [{ name: 'wallet', internalType: 'address', type: 'address' }],
    name: 'WalletIsOwner',
  },
  { type: 'error', inputs: [], name: 'ZeroDigest' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// Reader
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const readerAbi = [
  {
    type: 'function',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'balanceOf',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'codeOf',
    outputs: [{ name: '', internalType: 'bytes', type: 'bytes' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'nextCreation',
    outputs: [{ name: 'created', internalType: 'address', type: 'address' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'queries',
        internalType: 'struct Reader.Query[]',
        type: 'tuple[]',
        components: [
          { name: 'target', internalType: 'address', type: 'address' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
        ],
      },
      { name: 'gasEach', internalType: 'uint256', type: 'uint256' },
      { name: 'maxBytes', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'pulse',
    outputs: [
      { name: 'number', internalType: 'uint256', type: 'uint256' },
      { name: 'timestamp', internalType: 'uint256', type: 'uint256' },
      { name: 'parentHash', internalType: 'bytes32', type: 'bytes32' },
      {
        name: 'answers',
        internalType: 'struct Reader.Answer[]',
        type: 'tuple[]',
        components: [
          { name: 'ok', internalType: 'bool', type: 'bool' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
        ],
      },
      { name: 'created', internalType: 'address', type: 'address' },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'queries',
        internalType: 'struct Reader.Query[]',
        type: 'tuple[]',
        components: [
          { name: 'target', internalType: 'address', type: 'address' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
        ],
      },
      { name: 'gasEach', internalType: 'uint256', type: 'uint256' },
      { name: 'maxBytes', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'read',
    outputs: [
      {
        name: 'answers',
        internalType: 'struct Reader.Answer[]',
        type: 'tuple[]',
        components: [
          { name: 'ok', internalType: 'bool', type: 'bool' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'key', internalType: 'bytes32', type: 'bytes32' }],
    name: 'slot',
    outputs: [{ name: 'value', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'data', internalType: 'bytes', type: 'bytes' },
      { name: 'heights', internalType: 'uint256[]', type: 'uint256[]' },
    ],
    name: 'witness',
    outputs: [
      { name: 'output', internalType: 'bytes', type: 'bytes' },
      {
        name: 'evidence',
        internalType: 'struct Reader.Evidence',
        type: 'tuple',
        components: [
          { name: 'number', internalType: 'uint256', type: 'uint256' },
          { name: 'timestamp', internalType: 'uint256', type: 'uint256' },
          { name: 'hashes', internalType: 'bytes32[]', type: 'bytes32[]' },
          { name: 'recorded', internalType: 'bytes32[]', type: 'bytes32[]' },
        ],
      },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'error',
    inputs: [{ name: 'index', internalType: 'uint256', type: 'uint256' }],
    name: 'NotEnoughGas',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// Rules
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const rulesAbi = [] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SafeModule
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const safeModuleAbi = [
  {
    type: 'constructor',
    inputs: [
      { name: 'safe_', internalType: 'contract ISafe', type: 'address' },
      { name: 'operator_', internalType: 'address', type: 'address' },
      {
        name: 'freezeSwitch_',
        internalType: 'contract FreezeSwitch',
        type: 'address',
      },
      {
        name: 'policyRegistry_',
        internalType: 'contract PolicyRegistry',
        type: 'address',
      },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'EACH_RECIPIENT',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'NATIVE',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'budgets',
    outputs: [
      {
        name: 'all',
        internalType: 'struct SafeModule.Standing[]',
        type: 'tuple[]',
        components: [
          {
            name: 'budget',
            internalType: 'struct Budget',
            type: 'tuple',
            components: [
              { name: 'key', internalType: 'address', type: 'address' },
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'recipient', internalType: 'address', type: 'address' },
              { name: 'window', internalType: 'uint32', type: 'uint32' },
            ],
          },
          { name: 'cap', internalType: 'uint256', type: 'uint256' },
          { name: 'spent', internalType: 'uint256', type: 'uint256' },
          { name: 'left', internalType: 'uint256', type: 'uint256' },
          {
            name: 'meter',
            internalType: 'struct Meter',
            type: 'tuple',
            components: [
              { name: 'amount0', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt0', internalType: 'uint32', type: 'uint32' },
              { name: 'amount1', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt1', internalType: 'uint32', type: 'uint32' },
              { name: 'amount2', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt2', internalType: 'uint32', type: 'uint32' },
              { name: 'amount3', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt3', internalType: 'uint32', type: 'uint32' },
            ],
          },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'id', internalType: 'uint256', type: 'uint256' },
      {
        name: 'calls',
        internalType: 'struct Call[]',
        type: 'tuple[]',
        components: [
          { name: 'to', internalType: 'address', type: 'address' },
          { name: 'value', internalType: 'uint256', type: 'uint256' },
          { name: 'data', internalType: 'bytes', type: 'bytes' },
          {
            name: 'rules',
            internalType: 'struct Rule[]',
            type: 'tuple[]',
            components: [
              { name: 'kind', internalType: 'enum Kind', type: 'uint8' },
              { name: 'selector', internalType: 'bytes4', type: 'bytes4' },
              { name: 'maxValue', internalType: 'uint256', type: 'uint256' },
              { name: 'maxSize', internalType: 'uint256', type: 'uint256' },
              {
                name: 'ranges',
                internalType: 'struct Range[]',
                type: 'tuple[]',
                components: [
                  { name: 'path', internalType: 'uint256', type: 'uint256' },
                  { name: 'min', internalType: 'uint256', type: 'uint256' },
                  { name: 'max', internalType: 'uint256', type: 'uint256' },
                ],
              },
              { name: 'tokens', internalType: 'address[]', type: 'address[]' },
              {
                name: 'budgets',
                internalType: 'struct Budget[]',
                type: 'tuple[]',
                components: [
                  { name: 'key', internalType: 'address', type: 'address' },
                  { name: 'token', internalType: 'address', type: 'address' },
                  {
                    name: 'recipient',
                    internalType: 'address',
                    type: 'address',
                  },
                  { name: 'window', internalType: 'uint32', type: 'uint32' },
                ],
              },
              { name: 'proof', internalType: 'bytes32[]', type: 'bytes32[]' },
            ],
          },
        ],
      },
    ],
    name: 'execute',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'freezeSwitch',
    outputs: [
      { name: '', internalType: 'contract FreezeSwitch', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'halt',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'id', internalType: 'uint256', type: 'uint256' }],
    name: 'isUsed',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'shown',
        internalType: 'struct Budget[]',
        type: 'tuple[]',
        components: [
          { name: 'key', internalType: 'address', type: 'address' },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'recipient', internalType: 'address', type: 'address' },
          { name: 'window', internalType: 'uint32', type: 'uint32' },
        ],
      },
      { name: 'heirOf', internalType: 'address[]', type: 'address[]' },
    ],
    name: 'list',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'listed',
    outputs: [
      {
        name: '',
        internalType: 'struct Budget[]',
        type: 'tuple[]',
        components: [
          { name: 'key', internalType: 'address', type: 'address' },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'recipient', internalType: 'address', type: 'address' },
          { name: 'window', internalType: 'uint32', type: 'uint32' },
        ],
      },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'operator',
    outputs: [{ name: '', internalType: 'address', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'id', internalType: 'uint256', type: 'uint256' },
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'recipient', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
      {
        name: 'payment',
        internalType: 'struct Payment',
        type: 'tuple',
        components: [
          { name: 'toAnyone', internalType: 'bool', type: 'bool' },
          { name: 'min', internalType: 'uint256', type: 'uint256' },
          { name: 'max', internalType: 'uint256', type: 'uint256' },
          {
            name: 'budgets',
            internalType: 'struct Budget[]',
            type: 'tuple[]',
            components: [
              { name: 'key', internalType: 'address', type: 'address' },
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'recipient', internalType: 'address', type: 'address' },
              { name: 'window', internalType: 'uint32', type: 'uint32' },
            ],
          },
          { name: 'proof', internalType: 'bytes32[]', type: 'bytes32[]' },
        ],
      },
    ],
    name: 'pay',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'policyRegistry',
    outputs: [
      { name: '', internalType: 'contract PolicyRegistry', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'safe',
    outputs: [{ name: '', internalType: 'contract ISafe', type: 'address' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'budget',
        internalType: 'struct Budget',
        type: 'tuple',
        components: [
          { name: 'key', internalType: 'address', type: 'address' },
          { name: 'token', internalType: 'address', type: 'address' },
          { name: 'recipient', internalType: 'address', type: 'address' },
          { name: 'window', internalType: 'uint32', type: 'uint32' },
        ],
      },
      { name: 'recipient', internalType: 'address', type: 'address' },
    ],
    name: 'standingOf',
    outputs: [
      {
        name: '',
        internalType: 'struct SafeModule.Standing',
        type: 'tuple',
        components: [
          {
            name: 'budget',
            internalType: 'struct Budget',
            type: 'tuple',
            components: [
              { name: 'key', internalType: 'address', type: 'address' },
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'recipient', internalType: 'address', type: 'address' },
              { name: 'window', internalType: 'uint32', type: 'uint32' },
            ],
          },
          { name: 'cap', internalType: 'uint256', type: 'uint256' },
          { name: 'spent', internalType: 'uint256', type: 'uint256' },
          { name: 'left', internalType: 'uint256', type: 'uint256' },
          {
            name: 'meter',
            internalType: 'struct Meter',
            type: 'tuple',
            components: [
              { name: 'amount0', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt0', internalType: 'uint32', type: 'uint32' },
              { name: 'amount1', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt1', internalType: 'uint32', type: 'uint32' },
              { name: 'amount2', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt2', internalType: 'uint32', type: 'uint32' },
              { name: 'amount3', internalType: 'uint96', type: 'uint96' },
              { name: 'chargedAt3', internalType: 'uint32', type: 'uint32' },
            ],
          },
        ],
      },
    ],
    stateMutability: 'view',
  },
  { type: 'event', anonymous: false, inputs: [], name: 'Halted' },
  {
    type: 'error',
    inputs: [
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
    ],
    name: 'AllowanceStands',
  },
  {
    type: 'error',
    inputs: [{ name: 'to', internalType: 'address', type: 'address' }],
    name: 'CallFailed',
  },
  { type: 'error', inputs: [], name: 'CallNotAllowed' },
  {
    type: 'error',
    inputs: [{ name: 'id', internalType: 'uint256', type: 'uint256' }],
    name: 'IdUsed',
  },
  {
    type: 'error',
    inputs: [
      { name: 'token', internalType: 'address', type: 'address' },
      { name: 'recipient', internalType: 'address', type: 'address' },
    ],
    name: 'NoBudget',
  },
  {
    type: 'error',
    inputs: [{ name: 'caller', internalType: 'address', type: 'address' }],
    name: 'NotOperator',
  },
  {
    type: 'error',
    inputs: [{ name: 'caller', internalType: 'address', type: 'address' }],
    name: 'NotPolicyOwner',
  },
  { type: 'error', inputs: [], name: 'OperatorFrozen' },
  {
    type: 'error',
    inputs: [{ name: 'operator', internalType: 'address', type: 'address' }],
    name: 'OperatorIsOwner',
  },
  {
    type: 'error',
    inputs: [
      { name: 'key', internalType: 'address', type: 'address' },
      { name: 'asked', internalType: 'uint256', type: 'uint256' },
      { name: 'left', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'OverBudget',
  },
  { type: 'error', inputs: [], name: 'ReentrancyGuardReentrantCall' },
  {
    type: 'error',
    inputs: [{ name: 'to', internalType: 'address', type: 'address' }],
    name: 'ReservedTarget',
  },
  { type: 'error', inputs: [], name: 'RuleNotAnchored' },
  {
    type: 'error',
    inputs: [
      { name: 'bits', internalType: 'uint8', type: 'uint8' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'SafeCastOverflowedUintDowncast',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxRouter
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxRouterAbi = [
  {
    type: 'function',
    inputs: [
      {
        name: 'params',
        internalType: 'struct SandboxRouter.ExactInputSingleParams',
        type: 'tuple',
        components: [
          { name: 'tokenIn', internalType: 'contract IERC20', type: 'address' },
          {
            name: 'tokenOut',
            internalType: 'contract IERC20',
            type: 'address',
          },
          { name: 'fee', internalType: 'uint24', type: 'uint24' },
          { name: 'recipient', internalType: 'address', type: 'address' },
          { name: 'amountIn', internalType: 'uint256', type: 'uint256' },
          {
            name: 'amountOutMinimum',
            internalType: 'uint256',
            type: 'uint256',
          },
          {
            name: 'sqrtPriceLimitX96',
            internalType: 'uint160',
            type: 'uint160',
          },
        ],
      },
    ],
    name: 'exactInputSingle',
    outputs: [{ name: 'amountOut', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'error',
    inputs: [{ name: 'token', internalType: 'address', type: 'address' }],
    name: 'SafeERC20FailedOperation',
  },
  {
    type: 'error',
    inputs: [
      { name: 'amountOut', internalType: 'uint256', type: 'uint256' },
      { name: 'amountOutMinimum', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'TooLittleReceived',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxSafe
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxSafeAbi = [
  { type: 'receive', stateMutability: 'payable' },
  {
    type: 'function',
    inputs: [],
    name: 'VERSION',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'enabled', internalType: 'address', type: 'address' }],
    name: 'enableModule',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'data', internalType: 'bytes', type: 'bytes' },
      { name: 'operation', internalType: 'uint8', type: 'uint8' },
    ],
    name: 'execTransactionFromModule',
    outputs: [{ name: 'success', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: '', internalType: 'address', type: 'address' },
      { name: '', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'getModulesPaginated',
    outputs: [
      { name: 'all', internalType: 'address[]', type: 'address[]' },
      { name: '', internalType: 'address', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'getOwners',
    outputs: [{ name: 'all', internalType: 'address[]', type: 'address[]' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: '', internalType: 'uint256', type: 'uint256' },
      { name: 'words', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'getStorageAt',
    outputs: [{ name: '', internalType: 'bytes', type: 'bytes' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'getThreshold',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [{ name: 'one', internalType: 'address', type: 'address' }],
    name: 'isModuleEnabled',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'one', internalType: 'address', type: 'address' }],
    name: 'isOwner',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'nonce',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'module',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
    ],
    name: 'ExecutionFromModuleSuccess',
  },
  { type: 'error', inputs: [], name: 'NotAllowed' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxToken
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxTokenAbi = [
  {
    type: 'constructor',
    inputs: [
      { name: 'name_', internalType: 'string', type: 'string' },
      { name: 'symbol_', internalType: 'string', type: 'string' },
      { name: 'decimals_', internalType: 'uint8', type: 'uint8' },
    ],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'DOMAIN_SEPARATOR',
    outputs: [{ name: '', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
    ],
    name: 'allowance',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'approve',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'authorizationState',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'balanceOf',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'cancelAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'decimals',
    outputs: [{ name: '', internalType: 'uint8', type: 'uint8' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'eip712Domain',
    outputs: [
      { name: 'fields', internalType: 'bytes1', type: 'bytes1' },
      { name: 'name', internalType: 'string', type: 'string' },
      { name: 'version', internalType: 'string', type: 'string' },
      { name: 'chainId', internalType: 'uint256', type: 'uint256' },
      { name: 'verifyingContract', internalType: 'address', type: 'address' },
      { name: 'salt', internalType: 'bytes32', type: 'bytes32' },
      { name: 'extensions', internalType: 'uint256[]', type: 'uint256[]' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'mint',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'name',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'nonces',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'deadline', internalType: 'uint256', type: 'uint256' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'permit',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'receiveWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'symbol',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'totalSupply',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transfer',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transferFrom',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'transferWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'owner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'spender',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Approval',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'authorizer',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'nonce',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: true,
      },
    ],
    name: 'AuthorizationCanceled',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'authorizer',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'nonce',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: true,
      },
    ],
    name: 'AuthorizationUsed',
  },
  { type: 'event', anonymous: false, inputs: [], name: 'EIP712DomainChanged' },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      { name: 'from', internalType: 'address', type: 'address', indexed: true },
      { name: 'to', internalType: 'address', type: 'address', indexed: true },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Transfer',
  },
  { type: 'error', inputs: [], name: 'ECDSAInvalidSignature' },
  {
    type: 'error',
    inputs: [{ name: 'length', internalType: 'uint256', type: 'uint256' }],
    name: 'ECDSAInvalidSignatureLength',
  },
  {
    type: 'error',
    inputs: [{ name: 's', internalType: 'bytes32', type: 'bytes32' }],
    name: 'ECDSAInvalidSignatureS',
  },
  {
    type: 'error',
    inputs: [
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'allowance', internalType: 'uint256', type: 'uint256' },
      { name: 'needed', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC20InsufficientAllowance',
  },
  {
    type: 'error',
    inputs: [
      { name: 'sender', internalType: 'address', type: 'address' },
      { name: 'balance', internalType: 'uint256', type: 'uint256' },
      { name: 'needed', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC20InsufficientBalance',
  },
  {
    type: 'error',
    inputs: [{ name: 'approver', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidApprover',
  },
  {
    type: 'error',
    inputs: [{ name: 'receiver', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidReceiver',
  },
  {
    type: 'error',
    inputs: [{ name: 'sender', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidSender',
  },
  {
    type: 'error',
    inputs: [{ name: 'spender', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidSpender',
  },
  {
    type: 'error',
    inputs: [{ name: 'deadline', internalType: 'uint256', type: 'uint256' }],
    name: 'ERC2612ExpiredSignature',
  },
  {
    type: 'error',
    inputs: [
      { name: 'signer', internalType: 'address', type: 'address' },
      { name: 'owner', internalType: 'address', type: 'address' },
    ],
    name: 'ERC2612InvalidSigner',
  },
  {
    type: 'error',
    inputs: [
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC3009InvalidAuthorizationTime',
  },
  { type: 'error', inputs: [], name: 'ERC3009InvalidSignature' },
  {
    type: 'error',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'ERC3009UsedAuthorization',
  },
  {
    type: 'error',
    inputs: [
      { name: 'account', internalType: 'address', type: 'address' },
      { name: 'currentNonce', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'InvalidAccountNonce',
  },
  { type: 'error', inputs: [], name: 'InvalidShortString' },
  {
    type: 'error',
    inputs: [
      { name: 'bits', internalType: 'uint8', type: 'uint8' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'SafeCastOverflowedUintDowncast',
  },
  {
    type: 'error',
    inputs: [{ name: 'str', internalType: 'string', type: 'string' }],
    name: 'StringTooLong',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxUsdc
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxUsdcAbi = [
  {
    type: 'constructor',
    inputs: [{ name: 'name_', internalType: 'string', type: 'string' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'DOMAIN_SEPARATOR',
    outputs: [{ name: '', internalType: 'bytes32', type: 'bytes32' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
    ],
    name: 'allowance',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'approve',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'authorizationState',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'account', internalType: 'address', type: 'address' }],
    name: 'balanceOf',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'cancelAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'cancelAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'decimals',
    outputs: [{ name: '', internalType: 'uint8', type: 'uint8' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'eip712Domain',
    outputs: [
      { name: 'fields', internalType: 'bytes1', type: 'bytes1' },
      { name: 'name', internalType: 'string', type: 'string' },
      { name: 'version', internalType: 'string', type: 'string' },
      { name: 'chainId', internalType: 'uint256', type: 'uint256' },
      { name: 'verifyingContract', internalType: 'address', type: 'address' },
      { name: 'salt', internalType: 'bytes32', type: 'bytes32' },
      { name: 'extensions', internalType: 'uint256[]', type: 'uint256[]' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'mint',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'name',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [{ name: 'owner', internalType: 'address', type: 'address' }],
    name: 'nonces',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'deadline', internalType: 'uint256', type: 'uint256' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'permit',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'owner', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'deadline', internalType: 'uint256', type: 'uint256' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'permit',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'receiveWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'receiveWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'symbol',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'totalSupply',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transfer',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transferFrom',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'transferWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
      { name: 'v', internalType: 'uint8', type: 'uint8' },
      { name: 'r', internalType: 'bytes32', type: 'bytes32' },
      { name: 's', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'transferWithAuthorization',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'version',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'view',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'owner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'spender',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Approval',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'authorizer',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'nonce',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: true,
      },
    ],
    name: 'AuthorizationCanceled',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'authorizer',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'nonce',
        internalType: 'bytes32',
        type: 'bytes32',
        indexed: true,
      },
    ],
    name: 'AuthorizationUsed',
  },
  { type: 'event', anonymous: false, inputs: [], name: 'EIP712DomainChanged' },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      { name: 'from', internalType: 'address', type: 'address', indexed: true },
      { name: 'to', internalType: 'address', type: 'address', indexed: true },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Transfer',
  },
  {
    type: 'error',
    inputs: [
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'allowance', internalType: 'uint256', type: 'uint256' },
      { name: 'needed', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC20InsufficientAllowance',
  },
  {
    type: 'error',
    inputs: [
      { name: 'sender', internalType: 'address', type: 'address' },
      { name: 'balance', internalType: 'uint256', type: 'uint256' },
      { name: 'needed', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC20InsufficientBalance',
  },
  {
    type: 'error',
    inputs: [{ name: 'approver', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidApprover',
  },
  {
    type: 'error',
    inputs: [{ name: 'receiver', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidReceiver',
  },
  {
    type: 'error',
    inputs: [{ name: 'sender', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidSender',
  },
  {
    type: 'error',
    inputs: [{ name: 'spender', internalType: 'address', type: 'address' }],
    name: 'ERC20InvalidSpender',
  },
  {
    type: 'error',
    inputs: [
      { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
      { name: 'validBefore', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'ERC3009InvalidAuthorizationTime',
  },
  { type: 'error', inputs: [], name: 'ERC3009InvalidSignature' },
  {
    type: 'error',
    inputs: [
      { name: 'authorizer', internalType: 'address', type: 'address' },
      { name: 'nonce', internalType: 'bytes32', type: 'bytes32' },
    ],
    name: 'ERC3009UsedAuthorization',
  },
  {
    type: 'error',
    inputs: [
      { name: 'account', internalType: 'address', type: 'address' },
      { name: 'currentNonce', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'InvalidAccountNonce',
  },
  { type: 'error', inputs: [], name: 'InvalidShortString' },
  { type: 'error', inputs: [], name: 'PermitExpired' },
  {
    type: 'error',
    inputs: [
      { name: 'bits', internalType: 'uint8', type: 'uint8' },
      { name: 'value', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'SafeCastOverflowedUintDowncast',
  },
  {
    type: 'error',
    inputs: [{ name: 'str', internalType: 'string', type: 'string' }],
    name: 'StringTooLong',
  },
  { type: 'error', inputs: [], name: 'WrongSigner' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxWeth
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxWethAbi = [
  { type: 'receive', stateMutability: 'payable' },
  {
    type: 'function',
    inputs: [
      { name: 'holder', internalType: 'address', type: 'address' },
      { name: 'spender', internalType: 'address', type: 'address' },
    ],
    name: 'allowance',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'spender', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'approve',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'holder', internalType: 'address', type: 'address' }],
    name: 'balanceOf',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [],
    name: 'decimals',
    outputs: [{ name: '', internalType: 'uint8', type: 'uint8' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'deposit',
    outputs: [],
    stateMutability: 'payable',
  },
  {
    type: 'function',
    inputs: [],
    name: 'name',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'symbol',
    outputs: [{ name: '', internalType: 'string', type: 'string' }],
    stateMutability: 'pure',
  },
  {
    type: 'function',
    inputs: [],
    name: 'totalSupply',
    outputs: [{ name: '', internalType: 'uint256', type: 'uint256' }],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transfer',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      { name: 'from', internalType: 'address', type: 'address' },
      { name: 'to', internalType: 'address', type: 'address' },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'transferFrom',
    outputs: [{ name: '', internalType: 'bool', type: 'bool' }],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [{ name: 'amount', internalType: 'uint256', type: 'uint256' }],
    name: 'withdraw',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'owner',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'spender',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Approval',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'holder',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'amount',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Deposit',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      { name: 'from', internalType: 'address', type: 'address', indexed: true },
      { name: 'to', internalType: 'address', type: 'address', indexed: true },
      {
        name: 'value',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Transfer',
  },
  {
    type: 'event',
    anonymous: false,
    inputs: [
      {
        name: 'holder',
        internalType: 'address',
        type: 'address',
        indexed: true,
      },
      {
        name: 'amount',
        internalType: 'uint256',
        type: 'uint256',
        indexed: false,
      },
    ],
    name: 'Withdrawal',
  },
  { type: 'error', inputs: [], name: 'AllowanceTooLow' },
  { type: 'error', inputs: [], name: 'BalanceTooLow' },
  { type: 'error', inputs: [], name: 'FailedCall' },
  {
    type: 'error',
    inputs: [
      { name: 'balance', internalType: 'uint256', type: 'uint256' },
      { name: 'needed', internalType: 'uint256', type: 'uint256' },
    ],
    name: 'InsufficientBalance',
  },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// SandboxX402
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const sandboxX402Abi = [
  {
    type: 'function',
    inputs: [],
    name: 'PERMIT2',
    outputs: [
      { name: '', internalType: 'contract IWitnessTransfer', type: 'address' },
    ],
    stateMutability: 'view',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'permit',
        internalType: 'struct SignedTransfer',
        type: 'tuple',
        components: [
          {
            name: 'permitted',
            internalType: 'struct TokenAmount',
            type: 'tuple',
            components: [
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'amount', internalType: 'uint256', type: 'uint256' },
            ],
          },
          { name: 'nonce', internalType: 'uint256', type: 'uint256' },
          { name: 'deadline', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'owner', internalType: 'address', type: 'address' },
      {
        name: 'witness',
        internalType: 'struct SandboxX402.ExactWitness',
        type: 'tuple',
        components: [
          { name: 'to', internalType: 'address', type: 'address' },
          { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'settle',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  {
    type: 'function',
    inputs: [
      {
        name: 'permit',
        internalType: 'struct SignedTransfer',
        type: 'tuple',
        components: [
          {
            name: 'permitted',
            internalType: 'struct TokenAmount',
            type: 'tuple',
            components: [
              { name: 'token', internalType: 'address', type: 'address' },
              { name: 'amount', internalType: 'uint256', type: 'uint256' },
            ],
          },
          { name: 'nonce', internalType: 'uint256', type: 'uint256' },
          { name: 'deadline', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'amount', internalType: 'uint256', type: 'uint256' },
      { name: 'owner', internalType: 'address', type: 'address' },
      {
        name: 'witness',
        internalType: 'struct SandboxX402.UptoWitness',
        type: 'tuple',
        components: [
          { name: 'to', internalType: 'address', type: 'address' },
          { name: 'facilitator', internalType: 'address', type: 'address' },
          { name: 'validAfter', internalType: 'uint256', type: 'uint256' },
        ],
      },
      { name: 'signature', internalType: 'bytes', type: 'bytes' },
    ],
    name: 'settle',
    outputs: [],
    stateMutability: 'nonpayable',
  },
  { type: 'error', inputs: [], name: 'NotTheFacilitator' },
  { type: 'error', inputs: [], name: 'TooEarly' },
] as const

//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////
// Bytecode
//////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////////

export const auditAnchorBytecode: Hex =
  '0x6080604052348015600e575f5ffd5b5061068f8061001c5f395ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c80635774b05f116100585780635774b05f146101085780638dd8c30714610128578063e03dc8971461013b578063eecdf92714610150575f5ffd5b80630ebda6631461007e578063108ba06f146100a757806313bfacd4146100c8575b5f5ffd5b61009161008c3660046104b2565b610163565b60405161009e91906104e8565b60405180910390f35b6100ba6100b5366004610549565b610292565b60405190815260200161009e565b6100ba6100d6366004610549565b73ffffffffffffffffffffffffffffffffffffffff919091165f90815260208181526040808320938352929052205490565b61011b610116366004610549565b6102a7565b60405161009e9190610571565b6100ba610136366004610592565b610348565b61014e6101493660046105ab565b61035a565b005b61014e61015e3660046105cb565b61046b565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020818152604080832086845290915290208054606091906101a99084908681039081111502610478565b67ffffffffffffffff8111156101c1576101c16105e2565b60405190808252806020026020018201604052801561020557816020015b604080518082019091525f80825260208201528152602001906001900390816101df5790505b5091505f5b8251811015610288578161021e828761063c565b8154811061022e5761022e61064f565b5f91825260209182902060408051808201909152600290920201805482526001015467ffffffffffffffff169181019190915283518490839081106102755761027561064f565b602090810291909101015260010161020a565b5050949350505050565b5f61029d83836102a7565b5190505b92915050565b6040805180820182525f808252602080830182905273ffffffffffffffffffffffffffffffffffffffff8616825281815283822085835290529190912080541561034157805481906102fb9060019061067c565b8154811061030b5761030b61064f565b5f91825260209182902060408051808201909152600290920201805482526001015467ffffffffffffffff169181019190915291505b5092915050565b5f61035382826102a7565b5192915050565b5f819003610394576040517f506f3a1b00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b335f81815260208181526040808320868452825280832081518083019092528582524367ffffffffffffffff9081168385019081528254600180820185558488529590962093516002909602909301948555915193830180547fffffffffffffffffffffffffffffffffffffffffffffffff0000000000000000169490921693909317905581549192859290917f964499b5aa997d8953c200d0ba94ded7cdcd167fe3e62819f065a1fdf121713691869161044e9161067c565b6040805192835260208301919091520160405180910390a3505050565b6104755f8261035a565b50565b5f8282188284100282185b9392505050565b803573ffffffffffffffffffffffffffffffffffffffff811681146104ad575f5ffd5b919050565b5f5f5f5f608085870312156104c5575f5ffd5b6104ce8561048a565b966020860135965060408601359560600135945092505050565b602080825282518282018190525f918401906040840190835b8181101561053e576105288385518051825260209081015167ffffffffffffffff16910152565b6020939093019260409290920191600101610501565b509095945050505050565b5f5f6040838503121561055a575f5ffd5b6105638361048a565b946020939093013593505050565b8151815260208083015167ffffffffffffffff1690820152604081016102a1565b5f602082840312156105a2575f5ffd5b6104838261048a565b5f5f604083850312156105bc575f5ffd5b50508035926020909101359150565b5f602082840312156105db575f5ffd5b5035919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b808201808211156102a1576102a161060f565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b818103818111156102a1576102a161060f56'

export const auditAnchorDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b506004361061007a575f3560e01c80635774b05f116100585780635774b05f146101085780638dd8c30714610128578063e03dc8971461013b578063eecdf92714610150575f5ffd5b80630ebda6631461007e578063108ba06f146100a757806313bfacd4146100c8575b5f5ffd5b61009161008c3660046104b2565b610163565b60405161009e91906104e8565b60405180910390f35b6100ba6100b5366004610549565b610292565b60405190815260200161009e565b6100ba6100d6366004610549565b73ffffffffffffffffffffffffffffffffffffffff919091165f90815260208181526040808320938352929052205490565b61011b610116366004610549565b6102a7565b60405161009e9190610571565b6100ba610136366004610592565b610348565b61014e6101493660046105ab565b61035a565b005b61014e61015e3660046105cb565b61046b565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020818152604080832086845290915290208054606091906101a99084908681039081111502610478565b67ffffffffffffffff8111156101c1576101c16105e2565b60405190808252806020026020018201604052801561020557816020015b604080518082019091525f80825260208201528152602001906001900390816101df5790505b5091505f5b8251811015610288578161021e828761063c565b8154811061022e5761022e61064f565b5f91825260209182902060408051808201909152600290920201805482526001015467ffffffffffffffff169181019190915283518490839081106102755761027561064f565b602090810291909101015260010161020a565b5050949350505050565b5f61029d83836102a7565b5190505b92915050565b6040805180820182525f808252602080830182905273ffffffffffffffffffffffffffffffffffffffff8616825281815283822085835290529190912080541561034157805481906102fb9060019061067c565b8154811061030b5761030b61064f565b5f91825260209182902060408051808201909152600290920201805482526001015467ffffffffffffffff169181019190915291505b5092915050565b5f61035382826102a7565b5192915050565b5f819003610394576040517f506f3a1b00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b335f81815260208181526040808320868452825280832081518083019092528582524367ffffffffffffffff9081168385019081528254600180820185558488529590962093516002909602909301948555915193830180547fffffffffffffffffffffffffffffffffffffffffffffffff0000000000000000169490921693909317905581549192859290917f964499b5aa997d8953c200d0ba94ded7cdcd167fe3e62819f065a1fdf121713691869161044e9161067c565b6040805192835260208301919091520160405180910390a3505050565b6104755f8261035a565b50565b5f8282188284100282185b9392505050565b803573ffffffffffffffffffffffffffffffffffffffff811681146104ad575f5ffd5b919050565b5f5f5f5f608085870312156104c5575f5ffd5b6104ce8561048a565b966020860135965060408601359560600135945092505050565b602080825282518282018190525f918401906040840190835b8181101561053e576105288385518051825260209081015167ffffffffffffffff16910152565b6020939093019260409290920191600101610501565b509095945050505050565b5f5f6040838503121561055a575f5ffd5b6105638361048a565b946020939093013593505050565b8151815260208083015167ffffffffffffffff1690820152604081016102a1565b5f602082840312156105a2575f5ffd5b6104838261048a565b5f5f604083850312156105bc575f5ffd5b50508035926020909101359150565b5f602082840312156105db575f5ffd5b5035919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b808201808211156102a1576102a161060f565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b818103818111156102a1576102a161060f56'

export const freezeSwitchBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b50604051611a94380380611a9483398101604081905261002e916101e0565b8181816001600160a01b03811661005e57604051631e4fbdf760e01b81525f600482015260240160405180910390fd5b6100678161007a565b5061007181610096565b50505050610211565b600180546001600160a01b03191690556100938161010d565b50565b600280546001600160a01b038381166001600160a01b0319831681179093551690156100c9576100c760038361015c565b505b816001600160a01b0316816001600160a01b03167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b5f80546001600160a01b038381166001600160a01b0319831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f610170836001600160a01b038416610179565b90505b92915050565b5f8181526001830160205260408120546101be57508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155610173565b505f610173565b80516001600160a01b03811681146101db575f5ffd5b919050565b5f5f604083850312156101f1575f5ffd5b6101fa836101c5565b9150610208602084016101c5565b90509250929050565b6118768061021e5f395ff3fe608060405234801561000f575f5ffd5b50600436106100f0575f3560e01c806375c93b7811610093578063abb9db7611610063578063abb9db76146101e4578063e30c3978146101f7578063e583983614610208578063f2fde38b1461022b575f5ffd5b806375c93b781461019957806379ba5097146101b95780638a0dac4a146101c15780638da5cb5b146101d4575f5ffd5b8063452a9320116100ce578063452a93201461013e57806345b4903a146101695780634dcebcd514610189578063715018a614610191575f5ffd5b8063267feb6e146100f45780633cefc404146101125780633f4f906714610129575b5f5ffd5b6100fc61023e565b60405161010991906110f8565b60405180910390f35b61011b61010081565b604051908152602001610109565b61013c610137366004611157565b61024f565b005b600254610151906001600160a01b031681565b6040516001600160a01b039091168152602001610109565b61017c6101773660046111d7565b6103bb565b6040516101099190611281565b61011b601081565b61013c610588565b6101ac6101a73660046111d7565b6105ba565b6040516101099190611357565b61013c610644565b61013c6101cf3660046111d7565b6106a1565b5f546001600160a01b0316610151565b61013c6101f23660046113c0565b6106b2565b6001546001600160a01b0316610151565b61021b6102163660046111d7565b6109cb565b6040519015158152602001610109565b61013c6102393660046111d7565b610a2c565b606061024a6003610ab4565b905090565b610257610ac7565b806101008111156102a4576040517f1e421fbf0000000000000000000000000000000000000000000000000000000081526004810182905261010060248201526044015b60405180910390fd5b6102ad84610b35565b6001600160a01b0384165f90815260056020526040902080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001908117808355829060099061031890849067ffffffffffffffff69010000000000000000009091041661145d565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff1602179055508383826003019182610351929190611576565b50805460405133916001600160a01b038816917f63f5e1b0f9f6fd3e5c070d98115f974256dc024b984174091de1361c0e5a446d916103ac91690100000000000000000090910467ffffffffffffffff16908990899061168c565b60405180910390a35050505050565b60408051610100810182525f8082526020820181905291810182905260608082018390526080820183905260a082019290925260c0810182905260e08101919091526001600160a01b0382165f9081526005602090815260409182902082516101008082018552825460ff81161515835290810467ffffffffffffffff9081169483019490945269010000000000000000008104841694820194909452710100000000000000000000000000000000009093048216606084015260018101549091166080830152600281015460a083015260038101805460c0840191906104a1906114cf565b80601f01602080910402602001604051908101604052809291908181526020018280546104cd906114cf565b80156105185780601f106104ef57610100808354040283529160200191610518565b820191905f5260205f20905b8154815290600101906020018083116104fb57829003601f168201915b505050505081526020016004820180548060200260200160405190810160405280929190818152602001828054801561057857602002820191905f5260205f20905b81546001600160a01b0316815260019091019060200180831161055a575b5050505050815250509050919050565b6040517f975e482100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6001600160a01b0381165f908152600660209081526040808320805482518185028101850190935280835260609492939192909184015b82821015610639575f84815260209081902060408051808201909152600285029091018054825260019081015467ffffffffffffffff168284015290835290920191016105f1565b505050509050919050565b60015433906001600160a01b03168114610695576040517f118cdaa70000000000000000000000000000000000000000000000000000000081526001600160a01b038216600482015260240161029b565b61069e81610bde565b50565b6106a9610c0f565b61069e81610c56565b6106ba610c0f565b6001600160a01b0385165f9081526005602052604090206106e25f546001600160a01b031690565b6001600160a01b0316866001600160a01b031603610737576040517f95fe14950000000000000000000000000000000000000000000000000000000081526001600160a01b038716600482015260240161029b565b5f839003610771576040517f323be60100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b805467ffffffffffffffff838116690100000000000000000090920416146107ea5780546040517f93afc28800000000000000000000000000000000000000000000000000000000815267ffffffffffffffff80851660048301526901000000000000000000909204909116602482015260440161029b565b6107f5868686610ce5565b80547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00168082556001908290829061083d908290610100900467ffffffffffffffff1661145d565b82546101009290920a67ffffffffffffffff81810219909316918316021790915582547fffffffffffffff0000000000000000ffffffffffffffffffffffffffffffffff1671010000000000000000000000000000000000438316021783556001830180547fffffffffffffffffffffffffffffffffffffffffffffffff0000000000000000164290921691909117905550600281018390556108e3600382015f6110b2565b6001600160a01b0386165f81815260066020908152604080832081518083018352888152865471010000000000000000000000000000000000900467ffffffffffffffff90811682860190815283546001808201865594885295909620915160029095029091019384559351920180547fffffffffffffffffffffffffffffffffffffffffffffffff00000000000000001692841692909217909155835490517f864d379d3e61079765baffb5f16b1fa6c415cd77cebdf82e20bc5648506cf701926109bb926101009004169087908a908a906116e9565b60405180910390a2505050505050565b5f5f5f6109d784610ec7565b91509150811580610a0d57506001600160a01b038085165f9081526007602090815260408083209385168352929052205460ff16155b80610a2457505f546001600160a01b038581169116145b949350505050565b610a34610c0f565b600180546001600160a01b0383167fffffffffffffffffffffffff00000000000000000000000000000000000000009091168117909155610a7c5f546001600160a01b031690565b6001600160a01b03167f38d16b8cac22d99fc7c124b9cd0de2d3fa1faef420bfe791d8c362d765e2270060405160405180910390a350565b60605f610ac083610f89565b9392505050565b6002545f906001600160a01b031633148015610ae257503315155b905080158015610afc57505f546001600160a01b03163314155b1561069e576040517fd53780c400000000000000000000000000000000000000000000000000000000815233600482015260240161029b565b6001600160a01b0381165f908152600560205260408120600401905b8154811015610bd9576001600160a01b0383165f9081526007602052604081208354909190849084908110610b8857610b8861174f565b5f9182526020808320909101546001600160a01b03168352820192909252604001902080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00169055600101610b51565b505050565b600180547fffffffffffffffffffffffff000000000000000000000000000000000000000016905561069e81610fe2565b5f546001600160a01b03163314610c54576040517f118cdaa700000000000000000000000000000000000000000000000000000000815233600482015260240161029b565b565b600280546001600160a01b038381167fffffffffffffffffffffffff000000000000000000000000000000000000000083168117909355169015610ca157610c9f600383611049565b505b816001600160a01b0316816001600160a01b03167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b80801580610cf35750601081115b15610d34576040517fefd0b349000000000000000000000000000000000000000000000000000000008152600481018290526010602482015260440161029b565b610d3d84610b35565b5f5b81811015610e9a576001600160a01b0385165f90815260076020526040812090858584818110610d7157610d7161174f565b9050602002016020810190610d8691906111d7565b6001600160a01b0316815260208101919091526040015f205460ff1615610e0c57838382818110610db957610db961174f565b9050602002016020810190610dce91906111d7565b6040517ff794550b0000000000000000000000000000000000000000000000000000000081526001600160a01b03909116600482015260240161029b565b6001600160a01b0385165f908152600760205260408120600191868685818110610e3857610e3861174f565b9050602002016020810190610e4d91906111d7565b6001600160a01b0316815260208101919091526040015f2080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0016911515919091179055600101610d3f565b506001600160a01b0384165f908152600560205260409020600401610ec083858361177c565b5050505050565b5f806001600160a01b0383163b60178114610ee65715935f9350915050565b5f846001600160a01b0316803b806020016040519081016040528181525f908060200190933c610f159061180a565b6001600160a01b03604882901c16935090507fffffff000000000000000000000000000000000000000000000000000000000081167fef01000000000000000000000000000000000000000000000000000000000000148015610f8057506001600160a01b03831615155b93505050915091565b6060815f01805480602002602001604051908101604052809291908181526020018280548015610fd657602002820191905f5260205f20905b815481526020019060010190808311610fc2575b50505050509050919050565b5f80546001600160a01b038381167fffffffffffffffffffffffff0000000000000000000000000000000000000000831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f61105d836001600160a01b038416611066565b90505b92915050565b5f8181526001830160205260408120546110ab57508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155611060565b505f611060565b5080546110be906114cf565b5f825580601f106110cd575050565b601f0160209004905f5260205f2090610c5491905f5b80821115610bd9575f818401556001016110e3565b602080825282518282018190525f918401906040840190835b818110156111385783516001600160a01b0316835260209384019390920191600101611111565b509095945050505050565b6001600160a01b038116811461069e575f5ffd5b5f5f5f60408486031215611169575f5ffd5b833561117481611143565b9250602084013567ffffffffffffffff81111561118f575f5ffd5b8401601f8101861361119f575f5ffd5b803567ffffffffffffffff8111156111b5575f5ffd5b8660208284010111156111c6575f5ffd5b939660209190910195509293505050565b5f602082840312156111e7575f5ffd5b8135610ac081611143565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b5f8151808452602084019350602083015f5b828110156112775781516001600160a01b0316865260209586019590910190600101611250565b5093949350505050565b602081528151151560208201525f60208301516112aa604084018267ffffffffffffffff169052565b50604083015167ffffffffffffffff8116606084015250606083015167ffffffffffffffff8116608084015250608083015167ffffffffffffffff811660a08401525060a083015160c083015260c083015161010060e08401526113126101208401826111f2565b905060e08401517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08483030161010085015261134e828261123e565b95945050505050565b602080825282518282018190525f918401906040840190835b818110156111385783518051845260209081015167ffffffffffffffff168185015290930192604090920191600101611370565b803567ffffffffffffffff811681146113bb575f5ffd5b919050565b5f5f5f5f5f608086880312156113d4575f5ffd5b85356113df81611143565b9450602086013567ffffffffffffffff8111156113fa575f5ffd5b8601601f8101881361140a575f5ffd5b803567ffffffffffffffff811115611420575f5ffd5b8860208260051b8401011115611434575f5ffd5b6020919091019450925060408601359150611451606087016113a4565b90509295509295909350565b67ffffffffffffffff8181168382160190811115611060577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b600181811c908216806114e357607f821691505b60208210810361151a577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b5f5b82811015610bd9575f82820155600101611522565b601f821115610bd95782821115610bd957805f5260205f20601f840160051c602085101561156257505f5b610ec081601f860160051c03828401611520565b67ffffffffffffffff83111561158e5761158e6114a2565b6115a28361159c83546114cf565b83611537565b5f601f8411600181146115f2575f85156115bc5750838201355b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff600387901b1c1916600186901b178355610ec0565b5f838152602081207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08716915b8281101561163f578685013582556020948501946001909201910161161f565b508682101561167a577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff60f88860031b161c19848701351681555b505060018560011b0183555050505050565b67ffffffffffffffff8416815260406020820152816040820152818360608301375f818301606090810191909152601f9092017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016010192915050565b67ffffffffffffffff851681526020810184905260606040820181905281018290525f8360808301825b8581101561174357823561172681611143565b6001600160a01b0316825260209283019290910190600101611713565b50979650505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b67ffffffffffffffff831115611794576117946114a2565b680100000000000000008311156117ad576117ad6114a2565b8054838255808410156117d157815f528360205f20016117cf85830382611520565b505b5081815f5260205f205f5b858110156118025782356117ef81611143565b82820155602092909201916001016117dc565b505050505050565b805160208201517fffffffffffffffffffffffffffffffffffffffffffffff00000000000000000081169190601782101561186f577fffffffffffffffffffffffffffffffffffffffffffffff000000000000000000808360170360031b1b82161692505b505091905056'

export const freezeSwitchDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b50600436106100f0575f3560e01c806375c93b7811610093578063abb9db7611610063578063abb9db76146101e4578063e30c3978146101f7578063e583983614610208578063f2fde38b1461022b575f5ffd5b806375c93b781461019957806379ba5097146101b95780638a0dac4a146101c15780638da5cb5b146101d4575f5ffd5b8063452a9320116100ce578063452a93201461013e57806345b4903a146101695780634dcebcd514610189578063715018a614610191575f5ffd5b8063267feb6e146100f45780633cefc404146101125780633f4f906714610129575b5f5ffd5b6100fc61023e565b60405161010991906110f8565b60405180910390f35b61011b61010081565b604051908152602001610109565b61013c610137366004611157565b61024f565b005b600254610151906001600160a01b031681565b6040516001600160a01b039091168152602001610109565b61017c6101773660046111d7565b6103bb565b6040516101099190611281565b61011b601081565b61013c610588565b6101ac6101a73660046111d7565b6105ba565b6040516101099190611357565b61013c610644565b61013c6101cf3660046111d7565b6106a1565b5f546001600160a01b0316610151565b61013c6101f23660046113c0565b6106b2565b6001546001600160a01b0316610151565b61021b6102163660046111d7565b6109cb565b6040519015158152602001610109565b61013c6102393660046111d7565b610a2c565b606061024a6003610ab4565b905090565b610257610ac7565b806101008111156102a4576040517f1e421fbf0000000000000000000000000000000000000000000000000000000081526004810182905261010060248201526044015b60405180910390fd5b6102ad84610b35565b6001600160a01b0384165f90815260056020526040902080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001908117808355829060099061031890849067ffffffffffffffff69010000000000000000009091041661145d565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff1602179055508383826003019182610351929190611576565b50805460405133916001600160a01b038816917f63f5e1b0f9f6fd3e5c070d98115f974256dc024b984174091de1361c0e5a446d916103ac91690100000000000000000090910467ffffffffffffffff16908990899061168c565b60405180910390a35050505050565b60408051610100810182525f8082526020820181905291810182905260608082018390526080820183905260a082019290925260c0810182905260e08101919091526001600160a01b0382165f9081526005602090815260409182902082516101008082018552825460ff81161515835290810467ffffffffffffffff9081169483019490945269010000000000000000008104841694820194909452710100000000000000000000000000000000009093048216606084015260018101549091166080830152600281015460a083015260038101805460c0840191906104a1906114cf565b80601f01602080910402602001604051908101604052809291908181526020018280546104cd906114cf565b80156105185780601f106104ef57610100808354040283529160200191610518565b820191905f5260205f20905b8154815290600101906020018083116104fb57829003601f168201915b505050505081526020016004820180548060200260200160405190810160405280929190818152602001828054801561057857602002820191905f5260205f20905b81546001600160a01b0316815260019091019060200180831161055a575b5050505050815250509050919050565b6040517f975e482100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6001600160a01b0381165f908152600660209081526040808320805482518185028101850190935280835260609492939192909184015b82821015610639575f84815260209081902060408051808201909152600285029091018054825260019081015467ffffffffffffffff168284015290835290920191016105f1565b505050509050919050565b60015433906001600160a01b03168114610695576040517f118cdaa70000000000000000000000000000000000000000000000000000000081526001600160a01b038216600482015260240161029b565b61069e81610bde565b50565b6106a9610c0f565b61069e81610c56565b6106ba610c0f565b6001600160a01b0385165f9081526005602052604090206106e25f546001600160a01b031690565b6001600160a01b0316866001600160a01b031603610737576040517f95fe14950000000000000000000000000000000000000000000000000000000081526001600160a01b038716600482015260240161029b565b5f839003610771576040517f323be60100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b805467ffffffffffffffff838116690100000000000000000090920416146107ea5780546040517f93afc28800000000000000000000000000000000000000000000000000000000815267ffffffffffffffff80851660048301526901000000000000000000909204909116602482015260440161029b565b6107f5868686610ce5565b80547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00168082556001908290829061083d908290610100900467ffffffffffffffff1661145d565b82546101009290920a67ffffffffffffffff81810219909316918316021790915582547fffffffffffffff0000000000000000ffffffffffffffffffffffffffffffffff1671010000000000000000000000000000000000438316021783556001830180547fffffffffffffffffffffffffffffffffffffffffffffffff0000000000000000164290921691909117905550600281018390556108e3600382015f6110b2565b6001600160a01b0386165f81815260066020908152604080832081518083018352888152865471010000000000000000000000000000000000900467ffffffffffffffff90811682860190815283546001808201865594885295909620915160029095029091019384559351920180547fffffffffffffffffffffffffffffffffffffffffffffffff00000000000000001692841692909217909155835490517f864d379d3e61079765baffb5f16b1fa6c415cd77cebdf82e20bc5648506cf701926109bb926101009004169087908a908a906116e9565b60405180910390a2505050505050565b5f5f5f6109d784610ec7565b91509150811580610a0d57506001600160a01b038085165f9081526007602090815260408083209385168352929052205460ff16155b80610a2457505f546001600160a01b038581169116145b949350505050565b610a34610c0f565b600180546001600160a01b0383167fffffffffffffffffffffffff00000000000000000000000000000000000000009091168117909155610a7c5f546001600160a01b031690565b6001600160a01b03167f38d16b8cac22d99fc7c124b9cd0de2d3fa1faef420bfe791d8c362d765e2270060405160405180910390a350565b60605f610ac083610f89565b9392505050565b6002545f906001600160a01b031633148015610ae257503315155b905080158015610afc57505f546001600160a01b03163314155b1561069e576040517fd53780c400000000000000000000000000000000000000000000000000000000815233600482015260240161029b565b6001600160a01b0381165f908152600560205260408120600401905b8154811015610bd9576001600160a01b0383165f9081526007602052604081208354909190849084908110610b8857610b8861174f565b5f9182526020808320909101546001600160a01b03168352820192909252604001902080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00169055600101610b51565b505050565b600180547fffffffffffffffffffffffff000000000000000000000000000000000000000016905561069e81610fe2565b5f546001600160a01b03163314610c54576040517f118cdaa700000000000000000000000000000000000000000000000000000000815233600482015260240161029b565b565b600280546001600160a01b038381167fffffffffffffffffffffffff000000000000000000000000000000000000000083168117909355169015610ca157610c9f600383611049565b505b816001600160a01b0316816001600160a01b03167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b80801580610cf35750601081115b15610d34576040517fefd0b349000000000000000000000000000000000000000000000000000000008152600481018290526010602482015260440161029b565b610d3d84610b35565b5f5b81811015610e9a576001600160a01b0385165f90815260076020526040812090858584818110610d7157610d7161174f565b9050602002016020810190610d8691906111d7565b6001600160a01b0316815260208101919091526040015f205460ff1615610e0c57838382818110610db957610db961174f565b9050602002016020810190610dce91906111d7565b6040517ff794550b0000000000000000000000000000000000000000000000000000000081526001600160a01b03909116600482015260240161029b565b6001600160a01b0385165f908152600760205260408120600191868685818110610e3857610e3861174f565b9050602002016020810190610e4d91906111d7565b6001600160a01b0316815260208101919091526040015f2080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0016911515919091179055600101610d3f565b506001600160a01b0384165f908152600560205260409020600401610ec083858361177c565b5050505050565b5f806001600160a01b0383163b60178114610ee65715935f9350915050565b5f846001600160a01b0316803b806020016040519081016040528181525f908060200190933c610f159061180a565b6001600160a01b03604882901c16935090507fffffff000000000000000000000000000000000000000000000000000000000081167fef01000000000000000000000000000000000000000000000000000000000000148015610f8057506001600160a01b03831615155b93505050915091565b6060815f01805480602002602001604051908101604052809291908181526020018280548015610fd657602002820191905f5260205f20905b815481526020019060010190808311610fc2575b50505050509050919050565b5f80546001600160a01b038381167fffffffffffffffffffffffff0000000000000000000000000000000000000000831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f61105d836001600160a01b038416611066565b90505b92915050565b5f8181526001830160205260408120546110ab57508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155611060565b505f611060565b5080546110be906114cf565b5f825580601f106110cd575050565b601f0160209004905f5260205f2090610c5491905f5b80821115610bd9575f818401556001016110e3565b602080825282518282018190525f918401906040840190835b818110156111385783516001600160a01b0316835260209384019390920191600101611111565b509095945050505050565b6001600160a01b038116811461069e575f5ffd5b5f5f5f60408486031215611169575f5ffd5b833561117481611143565b9250602084013567ffffffffffffffff81111561118f575f5ffd5b8401601f8101861361119f575f5ffd5b803567ffffffffffffffff8111156111b5575f5ffd5b8660208284010111156111c6575f5ffd5b939660209190910195509293505050565b5f602082840312156111e7575f5ffd5b8135610ac081611143565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b5f8151808452602084019350602083015f5b828110156112775781516001600160a01b0316865260209586019590910190600101611250565b5093949350505050565b602081528151151560208201525f60208301516112aa604084018267ffffffffffffffff169052565b50604083015167ffffffffffffffff8116606084015250606083015167ffffffffffffffff8116608084015250608083015167ffffffffffffffff811660a08401525060a083015160c083015260c083015161010060e08401526113126101208401826111f2565b905060e08401517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08483030161010085015261134e828261123e565b95945050505050565b602080825282518282018190525f918401906040840190835b818110156111385783518051845260209081015167ffffffffffffffff168185015290930192604090920191600101611370565b803567ffffffffffffffff811681146113bb575f5ffd5b919050565b5f5f5f5f5f608086880312156113d4575f5ffd5b85356113df81611143565b9450602086013567ffffffffffffffff8111156113fa575f5ffd5b8601601f8101881361140a575f5ffd5b803567ffffffffffffffff811115611420575f5ffd5b8860208260051b8401011115611434575f5ffd5b6020919091019450925060408601359150611451606087016113a4565b90509295509295909350565b67ffffffffffffffff8181168382160190811115611060577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b600181811c908216806114e357607f821691505b60208210810361151a577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b5f5b82811015610bd9575f82820155600101611522565b601f821115610bd95782821115610bd957805f5260205f20601f840160051c602085101561156257505f5b610ec081601f860160051c03828401611520565b67ffffffffffffffff83111561158e5761158e6114a2565b6115a28361159c83546114cf565b83611537565b5f601f8411600181146115f2575f85156115bc5750838201355b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff600387901b1c1916600186901b178355610ec0565b5f838152602081207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08716915b8281101561163f578685013582556020948501946001909201910161161f565b508682101561167a577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff60f88860031b161c19848701351681555b505060018560011b0183555050505050565b67ffffffffffffffff8416815260406020820152816040820152818360608301375f818301606090810191909152601f9092017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016010192915050565b67ffffffffffffffff851681526020810184905260606040820181905281018290525f8360808301825b8581101561174357823561172681611143565b6001600160a01b0316825260209283019290910190600101611713565b50979650505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b67ffffffffffffffff831115611794576117946114a2565b680100000000000000008311156117ad576117ad6114a2565b8054838255808410156117d157815f528360205f20016117cf85830382611520565b505b5081815f5260205f205f5b858110156118025782356117ef81611143565b82820155602092909201916001016117dc565b505050505050565b805160208201517fffffffffffffffffffffffffffffffffffffffffffffff00000000000000000081169190601782101561186f577fffffffffffffffffffffffffffffffffffffffffffffff000000000000000000808360170360031b1b82161692505b505091905056'

export const gasStationBytecode: Hex =
  '0x60a0604052348015600e575f5ffd5b50604051610375380380610375833981016040819052602b91603b565b6001600160a01b03166080526066565b5f60208284031215604a575f5ffd5b81516001600160a01b0381168114605f575f5ffd5b9392505050565b6080516102f861007d5f395f608e01526102f85ff3fe608060405234801561000f575f5ffd5b5060043610610029575f3560e01c80639aefaff81461002d575b5f5ffd5b61004061003b3660046101ef565b610042565b005b6040517fef0100000000000000000000000000000000000000000000000000000000000060208201527fffffffffffffffffffffffffffffffffffffffff0000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000060601b166023820152603701604051602081830303815290604052805190602001208573ffffffffffffffffffffffffffffffffffffffff16803b806020016040519081016040528181525f908060200190933c805190602001201461013f576040517f9ccd6d7600000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6040517fb61d27f600000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff86169063b61d27f690610197908790879087908790600401610288565b5f604051808303815f87803b1580156101ae575f5ffd5b505af11580156101c0573d5f5f3e3d5ffd5b505050505050505050565b73ffffffffffffffffffffffffffffffffffffffff811681146101ec575f5ffd5b50565b5f5f5f5f5f60808688031215610203575f5ffd5b853561020e816101cb565b9450602086013561021e816101cb565b935060408601359250606086013567ffffffffffffffff811115610240575f5ffd5b8601601f81018813610250575f5ffd5b803567ffffffffffffffff811115610266575f5ffd5b886020828401011115610277575f5ffd5b959894975092955050506020019190565b73ffffffffffffffffffffffffffffffffffffffff8516815283602082015260606040820152816060820152818360808301375f818301608090810191909152601f9092017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0160101939250505056'

export const gasStationDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b5060043610610029575f3560e01c80639aefaff81461002d575b5f5ffd5b61004061003b3660046101ef565b610042565b005b6040517fef0100000000000000000000000000000000000000000000000000000000000060208201527fffffffffffffffffffffffffffffffffffffffff0000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000060601b166023820152603701604051602081830303815290604052805190602001208573ffffffffffffffffffffffffffffffffffffffff16803b806020016040519081016040528181525f908060200190933c805190602001201461013f576040517f9ccd6d7600000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6040517fb61d27f600000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff86169063b61d27f690610197908790879087908790600401610288565b5f604051808303815f87803b1580156101ae575f5ffd5b505af11580156101c0573d5f5f3e3d5ffd5b505050505050505050565b73ffffffffffffffffffffffffffffffffffffffff811681146101ec575f5ffd5b50565b5f5f5f5f5f60808688031215610203575f5ffd5b853561020e816101cb565b9450602086013561021e816101cb565b935060408601359250606086013567ffffffffffffffff811115610240575f5ffd5b8601601f81018813610250575f5ffd5b803567ffffffffffffffff811115610266575f5ffd5b886020828401011115610277575f5ffd5b959894975092955050506020019190565b73ffffffffffffffffffffffffffffffffffffffff8516815283602082015260606040820152816060820152818360808301375f818301608090810191909152601f9092017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0160101939250505056'

export const gasStationDelegateBytecode: Hex =
  '0x610120604052348015610010575f5ffd5b50306080524660a052606080610060604080518082018252600d81526c544b47617344656c656761746560981b60208083019190915282518084019093526003835262312e3160e81b9083015291565b815160209283012081519183019190912060c082905260e0819052604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f8152938401929092529082015246606082015230608082015260a0902061010052506100c99050565b60805160a05160c05160e05161010051610f616101065f395f61071a01525f6107d401525f6107ae01525f61075e01525f61073b0152610f615ff3fe608060405260043610610071575f3560e01c806384b0196e1161004c57806384b0196e14610143578063b61d27f61461016a578063bc197c811461018b578063f23a6e61146101cf575f5ffd5b806301ffc9a71461007c578063150b7a02146100b05780631626ba7e14610124575f5ffd5b3661007857005b5f5ffd5b348015610087575f5ffd5b5061009b6100963660046108ca565b610213565b60405190151581526020015b60405180910390f35b3480156100bb575f5ffd5b506100f36100ca366004610a3e565b7f150b7a0200000000000000000000000000000000000000000000000000000000949350505050565b6040517fffffffff0000000000000000000000000000000000000000000000000000000090911681526020016100a7565b34801561012f575f5ffd5b506100f361013e366004610ae7565b6102ab565b34801561014e575f5ffd5b5061015761030b565b6040516100a79796959493929190610b7b565b348015610175575f5ffd5b50610189610184366004610c3a565b6103b3565b005b348015610196575f5ffd5b506100f36101a5366004610d10565b7fbc197c810000000000000000000000000000000000000000000000000000000095945050505050565b3480156101da575f5ffd5b506100f36101e9366004610dbf565b7ff23a6e610000000000000000000000000000000000000000000000000000000095945050505050565b5f7fffffffff0000000000000000000000000000000000000000000000000000000082167f4e2312e00000000000000000000000000000000000000000000000000000000014806102a557507f01ffc9a7000000000000000000000000000000000000000000000000000000007fffffffff000000000000000000000000000000000000000000000000000000008316145b92915050565b5f6102b78484846106ec565b6102e1577fffffffff00000000000000000000000000000000000000000000000000000000610303565b7f1626ba7e000000000000000000000000000000000000000000000000000000005b949350505050565b7f0f000000000000000000000000000000000000000000000000000000000000006060805f8080836103a1604080518082018252600d81527f544b47617344656c6567617465000000000000000000000000000000000000006020808301919091528251808401909352600383527f312e3100000000000000000000000000000000000000000000000000000000009083015291565b97989097965046955030945091925090565b5f6103c2605160418486610e13565b6103cb91610e3a565b60801c90505f6103df605560518587610e13565b6103e891610ea0565b60e01c90505f7f06bb52ccb5d61c4f9c5baafc0affaba32c4d02864c91221ad411291324aeea2e83838989610420896055818d610e13565b60405161042e929190610f05565b6040519081900381206104999695949392916020019586526fffffffffffffffffffffffffffffffff94909416602086015263ffffffff92909216604085015273ffffffffffffffffffffffffffffffffffffffff166060840152608083015260a082015260c00190565b6040516020818303038152906040528051906020012090506104cf6104bd82610718565b6104ca60415f888a610e13565b6106ec565b610505576040517f5cd5d23300000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b8163ffffffff16421115610545576040517f203d82d800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b7f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100546fffffffffffffffffffffffffffffffff8481169116146105ef577f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100546040517fb2a9e0d00000000000000000000000000000000000000000000000000000000081526fffffffffffffffffffffffffffffffff909116600482015260240160405180910390fd5b6105fa836001610f14565b7f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a110080547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166fffffffffffffffffffffffffffffffff929092169190911790555f8073ffffffffffffffffffffffffffffffffffffffff891688610681886055818c610e13565b60405161068f929190610f05565b5f6040518083038185875af1925050503d805f81146106c9576040519150601f19603f3d011682016040523d82523d5f602084013e6106ce565b606091505b5091509150816106e1576106e18161082e565b505050505050505050565b5f306106f9858585610836565b73ffffffffffffffffffffffffffffffffffffffff1614949350505050565b7f00000000000000000000000000000000000000000000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000030147f000000000000000000000000000000000000000000000000000000000000000046141661080b5750604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f81527f000000000000000000000000000000000000000000000000000000000000000060208201527f00000000000000000000000000000000000000000000000000000000000000009181019190915246606082015230608082015260a090205b6719010000000000005f5280601a5281603a52604260182090505f603a52919050565b805181602001fd5b5f6040518260408114610851576041811461089157506108c2565b60208581013560ff81901c601b0190915285356040527f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff166060526108a2565b60408501355f1a6020526040856040375b50845f526020604060805f60015afa505f6060523d606018519150806040525b509392505050565b5f602082840312156108da575f5ffd5b81357fffffffff0000000000000000000000000000000000000000000000000000000081168114610909575f5ffd5b9392505050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610933575f5ffd5b919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b604051601f82017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016810167ffffffffffffffff811182821017156109ac576109ac610938565b604052919050565b5f82601f8301126109c3575f5ffd5b813567ffffffffffffffff8111156109dd576109dd610938565b610a0e60207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f84011601610965565b818152846020838601011115610a22575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f60808587031215610a51575f5ffd5b610a5a85610910565b9350610a6860208601610910565b925060408501359150606085013567ffffffffffffffff811115610a8a575f5ffd5b610a96878288016109b4565b91505092959194509250565b5f5f83601f840112610ab2575f5ffd5b50813567ffffffffffffffff811115610ac9575f5ffd5b602083019150836020828501011115610ae0575f5ffd5b9250929050565b5f5f5f60408486031215610af9575f5ffd5b83359250602084013567ffffffffffffffff811115610b16575f5ffd5b610b2286828701610aa2565b9497909650939450505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f610bb560e0830189610b2f565b8281036040840152610bc78189610b2f565b6060840188905273ffffffffffffffffffffffffffffffffffffffff8716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b81811015610c29578351835260209384019390920191600101610c0b565b50909b9a5050505050505050505050565b5f5f5f5f60608587031215610c4d575f5ffd5b610c5685610910565b935060208501359250604085013567ffffffffffffffff811115610c78575f5ffd5b610c8487828801610aa2565b95989497509550505050565b5f82601f830112610c9f575f5ffd5b813567ffffffffffffffff811115610cb957610cb9610938565b8060051b610cc960208201610965565b91825260208185018101929081019086841115610ce4575f5ffd5b6020860192505b83831015610d06578235825260209283019290910190610ceb565b9695505050505050565b5f5f5f5f5f60a08688031215610d24575f5ffd5b610d2d86610910565b9450610d3b60208701610910565b9350604086013567ffffffffffffffff811115610d56575f5ffd5b610d6288828901610c90565b935050606086013567ffffffffffffffff811115610d7e575f5ffd5b610d8a88828901610c90565b925050608086013567ffffffffffffffff811115610da6575f5ffd5b610db2888289016109b4565b9150509295509295909350565b5f5f5f5f5f60a08688031215610dd3575f5ffd5b610ddc86610910565b9450610dea60208701610910565b93506040860135925060608601359150608086013567ffffffffffffffff811115610da6575f5ffd5b5f5f85851115610e21575f5ffd5b83861115610e2d575f5ffd5b5050820193919092039150565b80357fffffffffffffffffffffffffffffffff000000000000000000000000000000008116906010841015610e99577fffffffffffffffffffffffffffffffff00000000000000000000000000000000808560100360031b1b82161691505b5092915050565b80357fffffffff000000000000000000000000000000000000000000000000000000008116906004841015610e99577fffffffff00000000000000000000000000000000000000000000000000000000808560040360031b1b82161691505092915050565b818382375f9101908152919050565b6fffffffffffffffffffffffffffffffff81811683821601908111156102a5577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd'

export const gasStationDelegateDeployedBytecode: Hex =
  '0x608060405260043610610071575f3560e01c806384b0196e1161004c57806384b0196e14610143578063b61d27f61461016a578063bc197c811461018b578063f23a6e61146101cf575f5ffd5b806301ffc9a71461007c578063150b7a02146100b05780631626ba7e14610124575f5ffd5b3661007857005b5f5ffd5b348015610087575f5ffd5b5061009b6100963660046108ca565b610213565b60405190151581526020015b60405180910390f35b3480156100bb575f5ffd5b506100f36100ca366004610a3e565b7f150b7a0200000000000000000000000000000000000000000000000000000000949350505050565b6040517fffffffff0000000000000000000000000000000000000000000000000000000090911681526020016100a7565b34801561012f575f5ffd5b506100f361013e366004610ae7565b6102ab565b34801561014e575f5ffd5b5061015761030b565b6040516100a79796959493929190610b7b565b348015610175575f5ffd5b50610189610184366004610c3a565b6103b3565b005b348015610196575f5ffd5b506100f36101a5366004610d10565b7fbc197c810000000000000000000000000000000000000000000000000000000095945050505050565b3480156101da575f5ffd5b506100f36101e9366004610dbf565b7ff23a6e610000000000000000000000000000000000000000000000000000000095945050505050565b5f7fffffffff0000000000000000000000000000000000000000000000000000000082167f4e2312e00000000000000000000000000000000000000000000000000000000014806102a557507f01ffc9a7000000000000000000000000000000000000000000000000000000007fffffffff000000000000000000000000000000000000000000000000000000008316145b92915050565b5f6102b78484846106ec565b6102e1577fffffffff00000000000000000000000000000000000000000000000000000000610303565b7f1626ba7e000000000000000000000000000000000000000000000000000000005b949350505050565b7f0f000000000000000000000000000000000000000000000000000000000000006060805f8080836103a1604080518082018252600d81527f544b47617344656c6567617465000000000000000000000000000000000000006020808301919091528251808401909352600383527f312e3100000000000000000000000000000000000000000000000000000000009083015291565b97989097965046955030945091925090565b5f6103c2605160418486610e13565b6103cb91610e3a565b60801c90505f6103df605560518587610e13565b6103e891610ea0565b60e01c90505f7f06bb52ccb5d61c4f9c5baafc0affaba32c4d02864c91221ad411291324aeea2e83838989610420896055818d610e13565b60405161042e929190610f05565b6040519081900381206104999695949392916020019586526fffffffffffffffffffffffffffffffff94909416602086015263ffffffff92909216604085015273ffffffffffffffffffffffffffffffffffffffff166060840152608083015260a082015260c00190565b6040516020818303038152906040528051906020012090506104cf6104bd82610718565b6104ca60415f888a610e13565b6106ec565b610505576040517f5cd5d23300000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b8163ffffffff16421115610545576040517f203d82d800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b7f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100546fffffffffffffffffffffffffffffffff8481169116146105ef577f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100546040517fb2a9e0d00000000000000000000000000000000000000000000000000000000081526fffffffffffffffffffffffffffffffff909116600482015260240160405180910390fd5b6105fa836001610f14565b7f34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a110080547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166fffffffffffffffffffffffffffffffff929092169190911790555f8073ffffffffffffffffffffffffffffffffffffffff891688610681886055818c610e13565b60405161068f929190610f05565b5f6040518083038185875af1925050503d805f81146106c9576040519150601f19603f3d011682016040523d82523d5f602084013e6106ce565b606091505b5091509150816106e1576106e18161082e565b505050505050505050565b5f306106f9858585610836565b73ffffffffffffffffffffffffffffffffffffffff1614949350505050565b7f00000000000000000000000000000000000000000000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000030147f000000000000000000000000000000000000000000000000000000000000000046141661080b5750604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f81527f000000000000000000000000000000000000000000000000000000000000000060208201527f00000000000000000000000000000000000000000000000000000000000000009181019190915246606082015230608082015260a090205b6719010000000000005f5280601a5281603a52604260182090505f603a52919050565b805181602001fd5b5f6040518260408114610851576041811461089157506108c2565b60208581013560ff81901c601b0190915285356040527f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff166060526108a2565b60408501355f1a6020526040856040375b50845f526020604060805f60015afa505f6060523d606018519150806040525b509392505050565b5f602082840312156108da575f5ffd5b81357fffffffff0000000000000000000000000000000000000000000000000000000081168114610909575f5ffd5b9392505050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610933575f5ffd5b919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b604051601f82017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016810167ffffffffffffffff811182821017156109ac576109ac610938565b604052919050565b5f82601f8301126109c3575f5ffd5b813567ffffffffffffffff8111156109dd576109dd610938565b610a0e60207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f84011601610965565b818152846020838601011115610a22575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f60808587031215610a51575f5ffd5b610a5a85610910565b9350610a6860208601610910565b925060408501359150606085013567ffffffffffffffff811115610a8a575f5ffd5b610a96878288016109b4565b91505092959194509250565b5f5f83601f840112610ab2575f5ffd5b50813567ffffffffffffffff811115610ac9575f5ffd5b602083019150836020828501011115610ae0575f5ffd5b9250929050565b5f5f5f60408486031215610af9575f5ffd5b83359250602084013567ffffffffffffffff811115610b16575f5ffd5b610b2286828701610aa2565b9497909650939450505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f610bb560e0830189610b2f565b8281036040840152610bc78189610b2f565b6060840188905273ffffffffffffffffffffffffffffffffffffffff8716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b81811015610c29578351835260209384019390920191600101610c0b565b50909b9a5050505050505050505050565b5f5f5f5f60608587031215610c4d575f5ffd5b610c5685610910565b935060208501359250604085013567ffffffffffffffff811115610c78575f5ffd5b610c8487828801610aa2565b95989497509550505050565b5f82601f830112610c9f575f5ffd5b813567ffffffffffffffff811115610cb957610cb9610938565b8060051b610cc960208201610965565b91825260208185018101929081019086841115610ce4575f5ffd5b6020860192505b83831015610d06578235825260209283019290910190610ceb565b9695505050505050565b5f5f5f5f5f60a08688031215610d24575f5ffd5b610d2d86610910565b9450610d3b60208701610910565b9350604086013567ffffffffffffffff811115610d56575f5ffd5b610d6288828901610c90565b935050606086013567ffffffffffffffff811115610d7e575f5ffd5b610d8a88828901610c90565b925050608086013567ffffffffffffffff811115610da6575f5ffd5b610db2888289016109b4565b9150509295509295909350565b5f5f5f5f5f60a08688031215610dd3575f5ffd5b610ddc86610910565b9450610dea60208701610910565b93506040860135925060608601359150608086013567ffffffffffffffff811115610da6575f5ffd5b5f5f85851115610e21575f5ffd5b83861115610e2d575f5ffd5b5050820193919092039150565b80357fffffffffffffffffffffffffffffffff000000000000000000000000000000008116906010841015610e99577fffffffffffffffffffffffffffffffff00000000000000000000000000000000808560100360031b1b82161691505b5092915050565b80357fffffffff000000000000000000000000000000000000000000000000000000008116906004841015610e99577fffffffff00000000000000000000000000000000000000000000000000000000808560040360031b1b82161691505092915050565b818382375f9101908152919050565b6fffffffffffffffffffffffffffffffff81811683821601908111156102a5577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd'

export const gasStationSafeBytecode: Hex =
  '0x60a0604052348015600e575f5ffd5b50604051610266380380610266833981016040819052602b91603b565b6001600160a01b03166080526066565b5f60208284031215604a575f5ffd5b81516001600160a01b0381168114605f575f5ffd5b9392505050565b6080516101e961007d5f395f605a01526101e95ff3fe608060405234801561000f575f5ffd5b5060043610610029575f3560e01c8063b61d27f61461002d575b5f5ffd5b61004061003b36600461013d565b610042565b005b3373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016146100b1576040517fa1b035c800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f8573ffffffffffffffffffffffffffffffffffffffff168585856040516100db9291906101da565b5f6040518083038185875af1925050503d805f8114610115576040519150601f19603f3d011682016040523d82523d5f602084013e61011a565b606091505b50915091508161012d5761012d81610135565b505050505050565b805181602001fd5b5f5f5f5f60608587031215610150575f5ffd5b843573ffffffffffffffffffffffffffffffffffffffff81168114610173575f5ffd5b935060208501359250604085013567ffffffffffffffff811115610195575f5ffd5b8501601f810187136101a5575f5ffd5b803567ffffffffffffffff8111156101bb575f5ffd5b8760208284010111156101cc575f5ffd5b949793965060200194505050565b818382375f910190815291905056'

export const gasStationSafeDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b5060043610610029575f3560e01c8063b61d27f61461002d575b5f5ffd5b61004061003b36600461013d565b610042565b005b3373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016146100b1576040517fa1b035c800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f8573ffffffffffffffffffffffffffffffffffffffff168585856040516100db9291906101da565b5f6040518083038185875af1925050503d805f8114610115576040519150601f19603f3d011682016040523d82523d5f602084013e61011a565b606091505b50915091508161012d5761012d81610135565b505050505050565b805181602001fd5b5f5f5f5f60608587031215610150575f5ffd5b843573ffffffffffffffffffffffffffffffffffffffff81168114610173575f5ffd5b935060208501359250604085013567ffffffffffffffff811115610195575f5ffd5b8501601f810187136101a5575f5ffd5b803567ffffffffffffffff8111156101bb575f5ffd5b8760208284010111156101cc575f5ffd5b949793965060200194505050565b818382375f910190815291905056'

export const guardedAccountBytecode: Hex =
  '0x60c060405234801561000f575f5ffd5b5060405161186b38038061186b83398101604081905261002e9161005c565b6001600160a01b039182166080521660a052610094565b6001600160a01b0381168114610059575f5ffd5b50565b5f5f6040838503121561006d575f5ffd5b825161007881610045565b602084015190925061008981610045565b809150509250929050565b60805160a0516117a86100c35f395f818161012f015261062d01525f81816101a301526104a501526117a85ff3fe60806040526004361061005d575f3560e01c80631c4dd7d0116100425780631c4dd7d0146101215780639f1af18414610174578063bcad23e91461019557610064565b806301ffc9a71461009d5780631626ba7e146100d157610064565b3661006457005b5f3560e01c63bc197c81811463f23a6e6182141763150b7a028214171561008f57806020526020603cf35b50633c10b94e5f526004601cfd5b3480156100a8575f5ffd5b506100bc6100b73660046111cf565b6101c7565b60405190151581526020015b60405180910390f35b3480156100dc575f5ffd5b506100f06100eb36600461120e565b6102f7565b6040517fffffffff0000000000000000000000000000000000000000000000000000000090911681526020016100c8565b34801561012c575f5ffd5b507f00000000000000000000000000000000000000000000000000000000000000005b60405173ffffffffffffffffffffffffffffffffffffffff90911681526020016100c8565b34801561017f575f5ffd5b5061019361018e36600461134f565b610385565b005b3480156101a0575f5ffd5b507f000000000000000000000000000000000000000000000000000000000000000061014f565b5f7fffffffff0000000000000000000000000000000000000000000000000000000082167f01ffc9a700000000000000000000000000000000000000000000000000000000148061025957507fffffffff0000000000000000000000000000000000000000000000000000000082167f1626ba7e00000000000000000000000000000000000000000000000000000000145b806102a557507fffffffff0000000000000000000000000000000000000000000000000000000082167f150b7a0200000000000000000000000000000000000000000000000000000000145b806102f157507fffffffff0000000000000000000000000000000000000000000000000000000082167f4e2312e000000000000000000000000000000000000000000000000000000000145b92915050565b5f80306103058686866103e1565b73ffffffffffffffffffffffffffffffffffffffff1614801561032d575061032b610475565b155b90508061035a577fffffffff0000000000000000000000000000000000000000000000000000000061037c565b7f1626ba7e000000000000000000000000000000000000000000000000000000005b95945050505050565b61038f8888610528565b5f61039a8787610700565b90505f6103a7868661079d565b90506103b38c8c610843565b6103be888884610955565b6103c9868683610a1a565b6103d38484610b01565b505050505050505050505050565b5f60405182604081146103fc576041811461043c575061046d565b60208581013560ff81901c601b0190915285356040527f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff1660605261044d565b60408501355f1a6020526040856040375b50845f526020604060805f60015afa505f6060523d606018519150806040525b509392505050565b6040517fe58398360000000000000000000000000000000000000000000000000000000081523060048201525f907f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff169063e583983690602401602060405180830381865afa1580156104ff573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105239190611432565b905090565b33301415806105375750323014155b1561057b576040517f4a2e7cd20000000000000000000000000000000000000000000000000000000081523360048201523260248201526044015b60405180910390fd5b804211156105be576040517f83f2ba2000000000000000000000000000000000000000000000000000000000815260048101829052426024820152604401610572565b6105c6610475565b156105fd576040517f5f8d235100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6040517f4d9c54c60000000000000000000000000000000000000000000000000000000081523060048201525f907f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff1690634d9c54c690602401602060405180830381865afa158015610687573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906106ab9190611451565b905082811415806106ba575080155b156106fb576040517fbf9a322f0000000000000000000000000000000000000000000000000000000081526004810184905260248101829052604401610572565b505050565b60608167ffffffffffffffff81111561071b5761071b611468565b604051908082528060200260200182016040528015610744578160200160208202803683370190505b5090505f5b828110156107965761077184848381811061076657610766611495565b905060c00201610b7e565b82828151811061078357610783611495565b6020908102919091010152600101610749565b5092915050565b60608167ffffffffffffffff8111156107b8576107b8611468565b6040519080825280602002602001820160405280156107e1578160200160208202803683370190505b5090505f5b828110156107965761081e84848381811061080357610803611495565b905060200201602081019061081891906114e6565b30610cd3565b82828151811061083057610830611495565b60209081029190910101526001016107e6565b5f5b818110156106fb573683838381811061086057610860611495565b90506020028101906108729190611501565b90505f368161088460208501856114e6565b610891604086018661153d565b9194509250905073ffffffffffffffffffffffffffffffffffffffff8316301480156108bc57508015155b156108f6576040517ffd80247600000000000000000000000000000000000000000000000000000000815260048101869052602401610572565b61093a83856020013584848080601f0160208091040260200160405190810160405280939291908181526020018383808284375f92019190915250610d1f92505050565b61094657610946610d34565b50505050806001019050610845565b5f5b82811015610a14573684848381811061097257610972611495565b905060c0020190505f5f84848151811061098e5761098e611495565b602002602001015161099f84610b7e565b9092509050808211818303028282118383030260808501358211806109c757508460a0013581105b15610a04578484846040517fc5d0605a0000000000000000000000000000000000000000000000000000000081526004016105729392919061160c565b5050505050806001019050610957565b50505050565b5f5b82811015610a14575f610a3a85858481811061080357610803611495565b9050828281518110610a4e57610a4e611495565b6020026020010151811015610af857848483818110610a6f57610a6f611495565b9050602002016020810190610a8491906114e6565b838381518110610a9657610a96611495565b60209081029190910101516040517f4a73f06000000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9092166004830152602482015260448101829052606401610572565b50600101610a1c565b5f5b818110156106fb5736838383818110610b1e57610b1e611495565b905060a0020190505f610b3082610d3f565b90508160800135811115610b745781816040517fbcfdf1090000000000000000000000000000000000000000000000000000000081526004016105729291906116ab565b5050600101610b03565b5f808080610b8f6020860186611735565b610b9f60408701602088016114e6565b610baf60808801606089016114e6565b919450925090506001836003811115610bca57610bca6115aa565b03610bd95761037c8282610cd3565b5f836003811115610bec57610bec6115aa565b03610c105773ffffffffffffffffffffffffffffffffffffffff1631949350505050565b6002836003811115610c2457610c246115aa565b03610c8c5773ffffffffffffffffffffffffffffffffffffffff8116610c72837f6352211e00000000000000000000000000000000000000000000000000000000600160408a01355f610f13565b14610c7d575f610c80565b60015b60ff1695945050505050565b61037c827efdd58e00000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff851660408a0135610f13565b5f610d18837f70a0823100000000000000000000000000000000000000000000000000000000600173ffffffffffffffffffffffffffffffffffffffff861685610f13565b9392505050565b5f5f5f83516020850186885af1949350505050565b6040513d5f823e3d81fd5b5f808080610d506020860186611735565b610d6060408701602088016114e6565b610d7060808801606089016114e6565b91945092509050305f846003811115610d8b57610d8b6115aa565b03610de157610dd7837fdd62ed3e00000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff808616908716610f13565b9695505050505050565b6001846003811115610df557610df56115aa565b03610e7d575f610e42847fe985e9c500000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff808716908816610f13565b90508015610e70577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff610e72565b5f5b979650505050505050565b6002846003811115610e9157610e916115aa565b03610efa5773ffffffffffffffffffffffffffffffffffffffff8216610edf847f081812fc00000000000000000000000000000000000000000000000000000000600160408b01355f610f13565b14610eea575f610eed565b60015b60ff169695505050505050565b610dd783610f0e6080890160608a016114e6565b610fc3565b5f5f60405186815284600482015283602482015260205f60208802600401838b5afa5f519350601f3d11169150819050610fb9576040517f30e5332800000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff881660048201527fffffffff0000000000000000000000000000000000000000000000000000000087166024820152604401610572565b5095945050505050565b6040805130602482015273ffffffffffffffffffffffffffffffffffffffff8481166044830152831660648083019190915282518083039091018152608490910182526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f927da1050000000000000000000000000000000000000000000000000000000017905290515f9190829081906e22d473030f116ddee9f6b43ac78ba390611073908590611750565b5f60405180830381855afa9150503d805f81146110ab576040519150601f19603f3d011682016040523d82523d5f602084013e6110b0565b606091505b50915091508115806110c3575060608151105b15611131576040517f30e533280000000000000000000000000000000000000000000000000000000081526e22d473030f116ddee9f6b43ac78ba360048201527f927da105000000000000000000000000000000000000000000000000000000006024820152604401610572565b5f5f828060200190518101906111479190611766565b915091508065ffffffffffff16421115611168575f955050505050506102f1565b73ffffffffffffffffffffffffffffffffffffffff828116146111a1578173ffffffffffffffffffffffffffffffffffffffff166111c3565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff5b98975050505050505050565b5f602082840312156111df575f5ffd5b81357fffffffff0000000000000000000000000000000000000000000000000000000081168114610d18575f5ffd5b5f5f5f60408486031215611220575f5ffd5b83359250602084013567ffffffffffffffff81111561123d575f5ffd5b8401601f8101861361124d575f5ffd5b803567ffffffffffffffff811115611263575f5ffd5b866020828401011115611274575f5ffd5b939660209190910195509293505050565b5f5f83601f840112611295575f5ffd5b50813567ffffffffffffffff8111156112ac575f5ffd5b6020830191508360208260051b85010111156112c6575f5ffd5b9250929050565b5f5f83601f8401126112dd575f5ffd5b50813567ffffffffffffffff8111156112f4575f5ffd5b60208301915083602060c0830285010111156112c6575f5ffd5b5f5f83601f84011261131e575f5ffd5b50813567ffffffffffffffff811115611335575f5ffd5b60208301915083602060a0830285010111156112c6575f5ffd5b5f5f5f5f5f5f5f5f5f5f60c08b8d031215611368575f5ffd5b8a3567ffffffffffffffff81111561137e575f5ffd5b61138a8d828e01611285565b909b5099505060208b0135975060408b0135965060608b013567ffffffffffffffff8111156113b7575f5ffd5b6113c38d828e016112cd565b90975095505060808b013567ffffffffffffffff8111156113e2575f5ffd5b6113ee8d828e01611285565b90955093505060a08b013567ffffffffffffffff81111561140d575f5ffd5b6114198d828e0161130e565b915080935050809150509295989b9194979a5092959850565b5f60208284031215611442575f5ffd5b81518015158114610d18575f5ffd5b5f60208284031215611461575f5ffd5b5051919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b73ffffffffffffffffffffffffffffffffffffffff811681146114e3575f5ffd5b50565b5f602082840312156114f6575f5ffd5b8135610d18816114c2565b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa1833603018112611533575f5ffd5b9190910192915050565b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112611570575f5ffd5b83018035915067ffffffffffffffff82111561158a575f5ffd5b6020019150368190038213156112c6575f5ffd5b600481106114e3575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b600481106114e3577f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b6101008101843561161c8161159e565b611625816115d7565b82526020850135611635816114c2565b73ffffffffffffffffffffffffffffffffffffffff166020830152604085810135908301526060850135611668816114c2565b73ffffffffffffffffffffffffffffffffffffffff1660608301526080858101359083015260a0948501359482019490945260c081019290925260e09091015290565b60c0810183356116ba8161159e565b6116c3816115d7565b825260208401356116d3816114c2565b73ffffffffffffffffffffffffffffffffffffffff166020830152604084810135908301526060840135611706816114c2565b73ffffffffffffffffffffffffffffffffffffffff1660608301526080938401359382019390935260a0015290565b5f60208284031215611745575f5ffd5b8135610d188161159e565b5f82518060208501845e5f920191825250919050565b5f5f60408385031215611777575f5ffd5b8251611782816114c2565b602084015190925065ffffffffffff8116811461179d575f5ffd5b80915050925092905056'

export const guardedAccountDeployedBytecode: Hex =
  '0x60806040526004361061005d575f3560e01c80631c4dd7d0116100425780631c4dd7d0146101215780639f1af18414610174578063bcad23e91461019557610064565b806301ffc9a71461009d5780631626ba7e146100d157610064565b3661006457005b5f3560e01c63bc197c81811463f23a6e6182141763150b7a028214171561008f57806020526020603cf35b50633c10b94e5f526004601cfd5b3480156100a8575f5ffd5b506100bc6100b73660046111cf565b6101c7565b60405190151581526020015b60405180910390f35b3480156100dc575f5ffd5b506100f06100eb36600461120e565b6102f7565b6040517fffffffff0000000000000000000000000000000000000000000000000000000090911681526020016100c8565b34801561012c575f5ffd5b507f00000000000000000000000000000000000000000000000000000000000000005b60405173ffffffffffffffffffffffffffffffffffffffff90911681526020016100c8565b34801561017f575f5ffd5b5061019361018e36600461134f565b610385565b005b3480156101a0575f5ffd5b507f000000000000000000000000000000000000000000000000000000000000000061014f565b5f7fffffffff0000000000000000000000000000000000000000000000000000000082167f01ffc9a700000000000000000000000000000000000000000000000000000000148061025957507fffffffff0000000000000000000000000000000000000000000000000000000082167f1626ba7e00000000000000000000000000000000000000000000000000000000145b806102a557507fffffffff0000000000000000000000000000000000000000000000000000000082167f150b7a0200000000000000000000000000000000000000000000000000000000145b806102f157507fffffffff0000000000000000000000000000000000000000000000000000000082167f4e2312e000000000000000000000000000000000000000000000000000000000145b92915050565b5f80306103058686866103e1565b73ffffffffffffffffffffffffffffffffffffffff1614801561032d575061032b610475565b155b90508061035a577fffffffff0000000000000000000000000000000000000000000000000000000061037c565b7f1626ba7e000000000000000000000000000000000000000000000000000000005b95945050505050565b61038f8888610528565b5f61039a8787610700565b90505f6103a7868661079d565b90506103b38c8c610843565b6103be888884610955565b6103c9868683610a1a565b6103d38484610b01565b505050505050505050505050565b5f60405182604081146103fc576041811461043c575061046d565b60208581013560ff81901c601b0190915285356040527f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff1660605261044d565b60408501355f1a6020526040856040375b50845f526020604060805f60015afa505f6060523d606018519150806040525b509392505050565b6040517fe58398360000000000000000000000000000000000000000000000000000000081523060048201525f907f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff169063e583983690602401602060405180830381865afa1580156104ff573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105239190611432565b905090565b33301415806105375750323014155b1561057b576040517f4a2e7cd20000000000000000000000000000000000000000000000000000000081523360048201523260248201526044015b60405180910390fd5b804211156105be576040517f83f2ba2000000000000000000000000000000000000000000000000000000000815260048101829052426024820152604401610572565b6105c6610475565b156105fd576040517f5f8d235100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6040517f4d9c54c60000000000000000000000000000000000000000000000000000000081523060048201525f907f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff1690634d9c54c690602401602060405180830381865afa158015610687573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906106ab9190611451565b905082811415806106ba575080155b156106fb576040517fbf9a322f0000000000000000000000000000000000000000000000000000000081526004810184905260248101829052604401610572565b505050565b60608167ffffffffffffffff81111561071b5761071b611468565b604051908082528060200260200182016040528015610744578160200160208202803683370190505b5090505f5b828110156107965761077184848381811061076657610766611495565b905060c00201610b7e565b82828151811061078357610783611495565b6020908102919091010152600101610749565b5092915050565b60608167ffffffffffffffff8111156107b8576107b8611468565b6040519080825280602002602001820160405280156107e1578160200160208202803683370190505b5090505f5b828110156107965761081e84848381811061080357610803611495565b905060200201602081019061081891906114e6565b30610cd3565b82828151811061083057610830611495565b60209081029190910101526001016107e6565b5f5b818110156106fb573683838381811061086057610860611495565b90506020028101906108729190611501565b90505f368161088460208501856114e6565b610891604086018661153d565b9194509250905073ffffffffffffffffffffffffffffffffffffffff8316301480156108bc57508015155b156108f6576040517ffd80247600000000000000000000000000000000000000000000000000000000815260048101869052602401610572565b61093a83856020013584848080601f0160208091040260200160405190810160405280939291908181526020018383808284375f92019190915250610d1f92505050565b61094657610946610d34565b50505050806001019050610845565b5f5b82811015610a14573684848381811061097257610972611495565b905060c0020190505f5f84848151811061098e5761098e611495565b602002602001015161099f84610b7e565b9092509050808211818303028282118383030260808501358211806109c757508460a0013581105b15610a04578484846040517fc5d0605a0000000000000000000000000000000000000000000000000000000081526004016105729392919061160c565b5050505050806001019050610957565b50505050565b5f5b82811015610a14575f610a3a85858481811061080357610803611495565b9050828281518110610a4e57610a4e611495565b6020026020010151811015610af857848483818110610a6f57610a6f611495565b9050602002016020810190610a8491906114e6565b838381518110610a9657610a96611495565b60209081029190910101516040517f4a73f06000000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9092166004830152602482015260448101829052606401610572565b50600101610a1c565b5f5b818110156106fb5736838383818110610b1e57610b1e611495565b905060a0020190505f610b3082610d3f565b90508160800135811115610b745781816040517fbcfdf1090000000000000000000000000000000000000000000000000000000081526004016105729291906116ab565b5050600101610b03565b5f808080610b8f6020860186611735565b610b9f60408701602088016114e6565b610baf60808801606089016114e6565b919450925090506001836003811115610bca57610bca6115aa565b03610bd95761037c8282610cd3565b5f836003811115610bec57610bec6115aa565b03610c105773ffffffffffffffffffffffffffffffffffffffff1631949350505050565b6002836003811115610c2457610c246115aa565b03610c8c5773ffffffffffffffffffffffffffffffffffffffff8116610c72837f6352211e00000000000000000000000000000000000000000000000000000000600160408a01355f610f13565b14610c7d575f610c80565b60015b60ff1695945050505050565b61037c827efdd58e00000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff851660408a0135610f13565b5f610d18837f70a0823100000000000000000000000000000000000000000000000000000000600173ffffffffffffffffffffffffffffffffffffffff861685610f13565b9392505050565b5f5f5f83516020850186885af1949350505050565b6040513d5f823e3d81fd5b5f808080610d506020860186611735565b610d6060408701602088016114e6565b610d7060808801606089016114e6565b91945092509050305f846003811115610d8b57610d8b6115aa565b03610de157610dd7837fdd62ed3e00000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff808616908716610f13565b9695505050505050565b6001846003811115610df557610df56115aa565b03610e7d575f610e42847fe985e9c500000000000000000000000000000000000000000000000000000000600273ffffffffffffffffffffffffffffffffffffffff808716908816610f13565b90508015610e70577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff610e72565b5f5b979650505050505050565b6002846003811115610e9157610e916115aa565b03610efa5773ffffffffffffffffffffffffffffffffffffffff8216610edf847f081812fc00000000000000000000000000000000000000000000000000000000600160408b01355f610f13565b14610eea575f610eed565b60015b60ff169695505050505050565b610dd783610f0e6080890160608a016114e6565b610fc3565b5f5f60405186815284600482015283602482015260205f60208802600401838b5afa5f519350601f3d11169150819050610fb9576040517f30e5332800000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff881660048201527fffffffff0000000000000000000000000000000000000000000000000000000087166024820152604401610572565b5095945050505050565b6040805130602482015273ffffffffffffffffffffffffffffffffffffffff8481166044830152831660648083019190915282518083039091018152608490910182526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f927da1050000000000000000000000000000000000000000000000000000000017905290515f9190829081906e22d473030f116ddee9f6b43ac78ba390611073908590611750565b5f60405180830381855afa9150503d805f81146110ab576040519150601f19603f3d011682016040523d82523d5f602084013e6110b0565b606091505b50915091508115806110c3575060608151105b15611131576040517f30e533280000000000000000000000000000000000000000000000000000000081526e22d473030f116ddee9f6b43ac78ba360048201527f927da105000000000000000000000000000000000000000000000000000000006024820152604401610572565b5f5f828060200190518101906111479190611766565b915091508065ffffffffffff16421115611168575f955050505050506102f1565b73ffffffffffffffffffffffffffffffffffffffff828116146111a1578173ffffffffffffffffffffffffffffffffffffffff166111c3565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff5b98975050505050505050565b5f602082840312156111df575f5ffd5b81357fffffffff0000000000000000000000000000000000000000000000000000000081168114610d18575f5ffd5b5f5f5f60408486031215611220575f5ffd5b83359250602084013567ffffffffffffffff81111561123d575f5ffd5b8401601f8101861361124d575f5ffd5b803567ffffffffffffffff811115611263575f5ffd5b866020828401011115611274575f5ffd5b939660209190910195509293505050565b5f5f83601f840112611295575f5ffd5b50813567ffffffffffffffff8111156112ac575f5ffd5b6020830191508360208260051b85010111156112c6575f5ffd5b9250929050565b5f5f83601f8401126112dd575f5ffd5b50813567ffffffffffffffff8111156112f4575f5ffd5b60208301915083602060c0830285010111156112c6575f5ffd5b5f5f83601f84011261131e575f5ffd5b50813567ffffffffffffffff811115611335575f5ffd5b60208301915083602060a0830285010111156112c6575f5ffd5b5f5f5f5f5f5f5f5f5f5f60c08b8d031215611368575f5ffd5b8a3567ffffffffffffffff81111561137e575f5ffd5b61138a8d828e01611285565b909b5099505060208b0135975060408b0135965060608b013567ffffffffffffffff8111156113b7575f5ffd5b6113c38d828e016112cd565b90975095505060808b013567ffffffffffffffff8111156113e2575f5ffd5b6113ee8d828e01611285565b90955093505060a08b013567ffffffffffffffff81111561140d575f5ffd5b6114198d828e0161130e565b915080935050809150509295989b9194979a5092959850565b5f60208284031215611442575f5ffd5b81518015158114610d18575f5ffd5b5f60208284031215611461575f5ffd5b5051919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b73ffffffffffffffffffffffffffffffffffffffff811681146114e3575f5ffd5b50565b5f602082840312156114f6575f5ffd5b8135610d18816114c2565b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa1833603018112611533575f5ffd5b9190910192915050565b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112611570575f5ffd5b83018035915067ffffffffffffffff82111561158a575f5ffd5b6020019150368190038213156112c6575f5ffd5b600481106114e3575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b600481106114e3577f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b6101008101843561161c8161159e565b611625816115d7565b82526020850135611635816114c2565b73ffffffffffffffffffffffffffffffffffffffff166020830152604085810135908301526060850135611668816114c2565b73ffffffffffffffffffffffffffffffffffffffff1660608301526080858101359083015260a0948501359482019490945260c081019290925260e09091015290565b60c0810183356116ba8161159e565b6116c3816115d7565b825260208401356116d3816114c2565b73ffffffffffffffffffffffffffffffffffffffff166020830152604084810135908301526060840135611706816114c2565b73ffffffffffffffffffffffffffffffffffffffff1660608301526080938401359382019390935260a0015290565b5f60208284031215611745575f5ffd5b8135610d188161159e565b5f82518060208501845e5f920191825250919050565b5f5f60408385031215611777575f5ffd5b8251611782816114c2565b602084015190925065ffffffffffff8116811461179d575f5ffd5b80915050925092905056'

export const policyRegistryBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b506040516114c23803806114c283398101604081905261002e916101e0565b8181816001600160a01b03811661005e57604051631e4fbdf760e01b81525f600482015260240160405180910390fd5b6100678161007a565b5061007181610096565b50505050610211565b600180546001600160a01b03191690556100938161010d565b50565b600280546001600160a01b038381166001600160a01b0319831681179093551690156100c9576100c760038361015c565b505b816001600160a01b0316816001600160a01b03167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b5f80546001600160a01b038381166001600160a01b0319831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f610170836001600160a01b038416610179565b90505b92915050565b5f8181526001830160205260408120546101be57508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155610173565b505f610173565b80516001600160a01b03811681146101db575f5ffd5b919050565b5f5f604083850312156101f1575f5ffd5b6101fa836101c5565b9150610208602084016101c5565b90509250929050565b6112a48061021e5f395ff3fe608060405234801561000f575f5ffd5b50600436106100e5575f3560e01c80638a0dac4a11610088578063e30c397811610063578063e30c39781461025d578063e676bcd41461027b578063f2fde38b1461029b578063f514d6e5146102ae575f5ffd5b80638a0dac4a1461021a5780638da5cb5b1461022d5780639128d8001461024a575f5ffd5b8063452a9320116100c3578063452a9320146101825780634d9c54c6146101c7578063715018a61461020a57806379ba509714610212575f5ffd5b80631e0302e4146100e9578063267feb6e146100fe5780632d7012101461011c575b5f5ffd5b6100fc6100f7366004610f8c565b61032c565b005b6101066104f9565b6040516101139190610fcb565b60405180910390f35b61016d61012a366004611023565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260056020908152604080832093909416825260049092019091522080546001909101549091565b60408051928352602083019190915201610113565b6002546101a29073ffffffffffffffffffffffffffffffffffffffff1681565b60405173ffffffffffffffffffffffffffffffffffffffff9091168152602001610113565b6101fc6101d5366004611054565b73ffffffffffffffffffffffffffffffffffffffff165f9081526005602052604090205490565b604051908152602001610113565b6100fc61050a565b6100fc61053c565b6100fc610228366004611054565b6105b3565b5f5473ffffffffffffffffffffffffffffffffffffffff166101a2565b6100fc610258366004611084565b6105c4565b60015473ffffffffffffffffffffffffffffffffffffffff166101a2565b61028e610289366004611054565b610805565b604051610113919061111f565b6100fc6102a9366004611054565b6109aa565b6103066102bc366004611054565b73ffffffffffffffffffffffffffffffffffffffff165f9081526005602052604090208054600190910154909167ffffffffffffffff808316926801000000000000000090041690565b6040805193845267ffffffffffffffff9283166020850152911690820152606001610113565b610334610a59565b73ffffffffffffffffffffffffffffffffffffffff8085165f9081526005602090815260408083209387168352600484019091529020805484118061037c5750806001015483115b156103e457805460018201546040517f2cc985af00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff88166004820152602481019290925260448201526064015b60405180910390fd5b8381556001808201849055828101805460089061041890849068010000000000000000900467ffffffffffffffff16611188565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff1602179055503373ffffffffffffffffffffffffffffffffffffffff168573ffffffffffffffffffffffffffffffffffffffff168773ffffffffffffffffffffffffffffffffffffffff167f172f69c2fff481b44a9497bb5dd91c4d07e10666b6a97d8c7fb827a80231d1e887878760010160089054906101000a900467ffffffffffffffff166040516104e993929190928352602083019190915267ffffffffffffffff16604082015260600190565b60405180910390a4505050505050565b60606105056003610ae1565b905090565b6040517f975e482100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600154339073ffffffffffffffffffffffffffffffffffffffff1681146105a7576040517f118cdaa700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff821660048201526024016103db565b6105b081610af4565b50565b6105bb610b25565b6105b081610b79565b6105cc610b25565b73ffffffffffffffffffffffffffffffffffffffff85165f90815260056020526040902061060e5f5473ffffffffffffffffffffffffffffffffffffffff1690565b73ffffffffffffffffffffffffffffffffffffffff168673ffffffffffffffffffffffffffffffffffffffff160361068a576040517f95fe149500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff871660048201526024016103db565b5f8590036106c4576040517f506f3a1b00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600181015467ffffffffffffffff8381166801000000000000000090920416146107415760018101546040517f47f9a0eb00000000000000000000000000000000000000000000000000000000815267ffffffffffffffff84811660048301526801000000000000000090920490911660248201526044016103db565b61074c818585610c2f565b848155600180820180545f9061076d90849067ffffffffffffffff16611188565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff160217905550848673ffffffffffffffffffffffffffffffffffffffff167f2239e7250fd708cc7d89514cc5f44788f70b30661b55b23ad30ea2c1a1ed48a6836001015f9054906101000a900467ffffffffffffffff1687876040516107f5939291906111cd565b60405180910390a3505050505050565b73ffffffffffffffffffffffffffffffffffffffff81165f9081526005602052604081206060919061083990600201610ae1565b9050805167ffffffffffffffff8111156108555761085561124a565b6040519080825280602002602001820160405280156108bd57816020015b6108aa60405180606001604052805f73ffffffffffffffffffffffffffffffffffffffff1681526020015f81526020015f81525090565b8152602001906001900390816108735790505b5091505f5b81518110156109a3575f5f61092e868585815181106108e3576108e3611277565b602002602001015173ffffffffffffffffffffffffffffffffffffffff9182165f90815260056020908152604080832093909416825260049092019091522080546001909101549091565b91509150604051806060016040528085858151811061094f5761094f611277565b602002602001015173ffffffffffffffffffffffffffffffffffffffff1681526020018381526020018281525085848151811061098e5761098e611277565b602090810291909101015250506001016108c2565b5050919050565b6109b2610b25565b6001805473ffffffffffffffffffffffffffffffffffffffff83167fffffffffffffffffffffffff00000000000000000000000000000000000000009091168117909155610a145f5473ffffffffffffffffffffffffffffffffffffffff1690565b73ffffffffffffffffffffffffffffffffffffffff167f38d16b8cac22d99fc7c124b9cd0de2d3fa1faef420bfe791d8c362d765e2270060405160405180910390a350565b6002545f9073ffffffffffffffffffffffffffffffffffffffff1633148015610a8157503315155b905080158015610aa857505f5473ffffffffffffffffffffffffffffffffffffffff163314155b156105b0576040517fd53780c40000000000000000000000000000000000000000000000000000000081523360048201526024016103db565b60605f610aed83610dbf565b9392505050565b600180547fffffffffffffffffffffffff00000000000000000000000000000000000000001690556105b081610e18565b5f5473ffffffffffffffffffffffffffffffffffffffff163314610b77576040517f118cdaa70000000000000000000000000000000000000000000000000000000081523360048201526024016103db565b565b6002805473ffffffffffffffffffffffffffffffffffffffff8381167fffffffffffffffffffffffff000000000000000000000000000000000000000083168117909355169015610bd157610bcf600383610e8c565b505b8173ffffffffffffffffffffffffffffffffffffffff168173ffffffffffffffffffffffffffffffffffffffff167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b5f610c3c84600201610ae1565b90505f5b8151811015610ca357846004015f838381518110610c6057610c60611277565b60209081029190910181015173ffffffffffffffffffffffffffffffffffffffff1682528101919091526040015f90812081815560019081019190915501610c40565b50610cb084600201610eb6565b5f5b82811015610db85736848483818110610ccd57610ccd611277565b606002919091019150610cf29050610ce86020830183611054565b6002880190610e8c565b610d4e57610d036020820182611054565b6040517f22ae449400000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff90911660048201526024016103db565b60408051808201825260208084018035835292840135908201529060048801905f90610d7a9085611054565b73ffffffffffffffffffffffffffffffffffffffff1681526020808201929092526040015f2082518155910151600191820155919091019050610cb2565b5050505050565b6060815f01805480602002602001604051908101604052809291908181526020018280548015610e0c57602002820191905f5260205f20905b815481526020019060010190808311610df8575b50505050509050919050565b5f805473ffffffffffffffffffffffffffffffffffffffff8381167fffffffffffffffffffffffff0000000000000000000000000000000000000000831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f610ead8373ffffffffffffffffffffffffffffffffffffffff8416610ebf565b90505b92915050565b6105b081610f0b565b5f818152600183016020526040812054610f0457508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155610eb0565b505f610eb0565b5f610f14825490565b90505f5b81811015610f5d57826001015f845f018381548110610f3957610f39611277565b905f5260205f20015481526020019081526020015f205f9055806001019050610f18565b50505f9055565b803573ffffffffffffffffffffffffffffffffffffffff81168114610f87575f5ffd5b919050565b5f5f5f5f60808587031215610f9f575f5ffd5b610fa885610f64565b9350610fb660208601610f64565b93969395505050506040820135916060013590565b602080825282518282018190525f918401906040840190835b8181101561101857835173ffffffffffffffffffffffffffffffffffffffff16835260209384019390920191600101610fe4565b509095945050505050565b5f5f60408385031215611034575f5ffd5b61103d83610f64565b915061104b60208401610f64565b90509250929050565b5f60208284031215611064575f5ffd5b610ead82610f64565b803567ffffffffffffffff81168114610f87575f5ffd5b5f5f5f5f5f60808688031215611098575f5ffd5b6110a186610f64565b945060208601359350604086013567ffffffffffffffff8111156110c3575f5ffd5b8601601f810188136110d3575f5ffd5b803567ffffffffffffffff8111156110e9575f5ffd5b8860206060830284010111156110fd575f5ffd5b602091909101935091506111136060870161106d565b90509295509295909350565b602080825282518282018190525f918401906040840190835b8181101561101857835173ffffffffffffffffffffffffffffffffffffffff8151168452602081015160208501526040810151604085015250606083019250602084019350600181019050611138565b67ffffffffffffffff8181168382160190811115610eb0577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b67ffffffffffffffff8416815260406020820181905281018290525f8360608301825b8581101561123f5773ffffffffffffffffffffffffffffffffffffffff61121684610f64565b1682526020838101359083015260408084013590830152606092830192909101906001016111f0565b509695505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd'

export const policyRegistryDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b50600436106100e5575f3560e01c80638a0dac4a11610088578063e30c397811610063578063e30c39781461025d578063e676bcd41461027b578063f2fde38b1461029b578063f514d6e5146102ae575f5ffd5b80638a0dac4a1461021a5780638da5cb5b1461022d5780639128d8001461024a575f5ffd5b8063452a9320116100c3578063452a9320146101825780634d9c54c6146101c7578063715018a61461020a57806379ba509714610212575f5ffd5b80631e0302e4146100e9578063267feb6e146100fe5780632d7012101461011c575b5f5ffd5b6100fc6100f7366004610f8c565b61032c565b005b6101066104f9565b6040516101139190610fcb565b60405180910390f35b61016d61012a366004611023565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260056020908152604080832093909416825260049092019091522080546001909101549091565b60408051928352602083019190915201610113565b6002546101a29073ffffffffffffffffffffffffffffffffffffffff1681565b60405173ffffffffffffffffffffffffffffffffffffffff9091168152602001610113565b6101fc6101d5366004611054565b73ffffffffffffffffffffffffffffffffffffffff165f9081526005602052604090205490565b604051908152602001610113565b6100fc61050a565b6100fc61053c565b6100fc610228366004611054565b6105b3565b5f5473ffffffffffffffffffffffffffffffffffffffff166101a2565b6100fc610258366004611084565b6105c4565b60015473ffffffffffffffffffffffffffffffffffffffff166101a2565b61028e610289366004611054565b610805565b604051610113919061111f565b6100fc6102a9366004611054565b6109aa565b6103066102bc366004611054565b73ffffffffffffffffffffffffffffffffffffffff165f9081526005602052604090208054600190910154909167ffffffffffffffff808316926801000000000000000090041690565b6040805193845267ffffffffffffffff9283166020850152911690820152606001610113565b610334610a59565b73ffffffffffffffffffffffffffffffffffffffff8085165f9081526005602090815260408083209387168352600484019091529020805484118061037c5750806001015483115b156103e457805460018201546040517f2cc985af00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff88166004820152602481019290925260448201526064015b60405180910390fd5b8381556001808201849055828101805460089061041890849068010000000000000000900467ffffffffffffffff16611188565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff1602179055503373ffffffffffffffffffffffffffffffffffffffff168573ffffffffffffffffffffffffffffffffffffffff168773ffffffffffffffffffffffffffffffffffffffff167f172f69c2fff481b44a9497bb5dd91c4d07e10666b6a97d8c7fb827a80231d1e887878760010160089054906101000a900467ffffffffffffffff166040516104e993929190928352602083019190915267ffffffffffffffff16604082015260600190565b60405180910390a4505050505050565b60606105056003610ae1565b905090565b6040517f975e482100000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600154339073ffffffffffffffffffffffffffffffffffffffff1681146105a7576040517f118cdaa700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff821660048201526024016103db565b6105b081610af4565b50565b6105bb610b25565b6105b081610b79565b6105cc610b25565b73ffffffffffffffffffffffffffffffffffffffff85165f90815260056020526040902061060e5f5473ffffffffffffffffffffffffffffffffffffffff1690565b73ffffffffffffffffffffffffffffffffffffffff168673ffffffffffffffffffffffffffffffffffffffff160361068a576040517f95fe149500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff871660048201526024016103db565b5f8590036106c4576040517f506f3a1b00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600181015467ffffffffffffffff8381166801000000000000000090920416146107415760018101546040517f47f9a0eb00000000000000000000000000000000000000000000000000000000815267ffffffffffffffff84811660048301526801000000000000000090920490911660248201526044016103db565b61074c818585610c2f565b848155600180820180545f9061076d90849067ffffffffffffffff16611188565b92506101000a81548167ffffffffffffffff021916908367ffffffffffffffff160217905550848673ffffffffffffffffffffffffffffffffffffffff167f2239e7250fd708cc7d89514cc5f44788f70b30661b55b23ad30ea2c1a1ed48a6836001015f9054906101000a900467ffffffffffffffff1687876040516107f5939291906111cd565b60405180910390a3505050505050565b73ffffffffffffffffffffffffffffffffffffffff81165f9081526005602052604081206060919061083990600201610ae1565b9050805167ffffffffffffffff8111156108555761085561124a565b6040519080825280602002602001820160405280156108bd57816020015b6108aa60405180606001604052805f73ffffffffffffffffffffffffffffffffffffffff1681526020015f81526020015f81525090565b8152602001906001900390816108735790505b5091505f5b81518110156109a3575f5f61092e868585815181106108e3576108e3611277565b602002602001015173ffffffffffffffffffffffffffffffffffffffff9182165f90815260056020908152604080832093909416825260049092019091522080546001909101549091565b91509150604051806060016040528085858151811061094f5761094f611277565b602002602001015173ffffffffffffffffffffffffffffffffffffffff1681526020018381526020018281525085848151811061098e5761098e611277565b602090810291909101015250506001016108c2565b5050919050565b6109b2610b25565b6001805473ffffffffffffffffffffffffffffffffffffffff83167fffffffffffffffffffffffff00000000000000000000000000000000000000009091168117909155610a145f5473ffffffffffffffffffffffffffffffffffffffff1690565b73ffffffffffffffffffffffffffffffffffffffff167f38d16b8cac22d99fc7c124b9cd0de2d3fa1faef420bfe791d8c362d765e2270060405160405180910390a350565b6002545f9073ffffffffffffffffffffffffffffffffffffffff1633148015610a8157503315155b905080158015610aa857505f5473ffffffffffffffffffffffffffffffffffffffff163314155b156105b0576040517fd53780c40000000000000000000000000000000000000000000000000000000081523360048201526024016103db565b60605f610aed83610dbf565b9392505050565b600180547fffffffffffffffffffffffff00000000000000000000000000000000000000001690556105b081610e18565b5f5473ffffffffffffffffffffffffffffffffffffffff163314610b77576040517f118cdaa70000000000000000000000000000000000000000000000000000000081523360048201526024016103db565b565b6002805473ffffffffffffffffffffffffffffffffffffffff8381167fffffffffffffffffffffffff000000000000000000000000000000000000000083168117909355169015610bd157610bcf600383610e8c565b505b8173ffffffffffffffffffffffffffffffffffffffff168173ffffffffffffffffffffffffffffffffffffffff167fc3ce29e3ab42e524b6f6f1b4d3674898d503ee3577a64ac87b555904ebc1413860405160405180910390a35050565b5f610c3c84600201610ae1565b90505f5b8151811015610ca357846004015f838381518110610c6057610c60611277565b60209081029190910181015173ffffffffffffffffffffffffffffffffffffffff1682528101919091526040015f90812081815560019081019190915501610c40565b50610cb084600201610eb6565b5f5b82811015610db85736848483818110610ccd57610ccd611277565b606002919091019150610cf29050610ce86020830183611054565b6002880190610e8c565b610d4e57610d036020820182611054565b6040517f22ae449400000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff90911660048201526024016103db565b60408051808201825260208084018035835292840135908201529060048801905f90610d7a9085611054565b73ffffffffffffffffffffffffffffffffffffffff1681526020808201929092526040015f2082518155910151600191820155919091019050610cb2565b5050505050565b6060815f01805480602002602001604051908101604052809291908181526020018280548015610e0c57602002820191905f5260205f20905b815481526020019060010190808311610df8575b50505050509050919050565b5f805473ffffffffffffffffffffffffffffffffffffffff8381167fffffffffffffffffffffffff0000000000000000000000000000000000000000831681178455604051919092169283917f8be0079c531659141344cd1fd0a4f28419497f9722a3daafe3b4186f6b6457e09190a35050565b5f610ead8373ffffffffffffffffffffffffffffffffffffffff8416610ebf565b90505b92915050565b6105b081610f0b565b5f818152600183016020526040812054610f0457508154600181810184555f848152602080822090930184905584548482528286019093526040902091909155610eb0565b505f610eb0565b5f610f14825490565b90505f5b81811015610f5d57826001015f845f018381548110610f3957610f39611277565b905f5260205f20015481526020019081526020015f205f9055806001019050610f18565b50505f9055565b803573ffffffffffffffffffffffffffffffffffffffff81168114610f87575f5ffd5b919050565b5f5f5f5f60808587031215610f9f575f5ffd5b610fa885610f64565b9350610fb660208601610f64565b93969395505050506040820135916060013590565b602080825282518282018190525f918401906040840190835b8181101561101857835173ffffffffffffffffffffffffffffffffffffffff16835260209384019390920191600101610fe4565b509095945050505050565b5f5f60408385031215611034575f5ffd5b61103d83610f64565b915061104b60208401610f64565b90509250929050565b5f60208284031215611064575f5ffd5b610ead82610f64565b803567ffffffffffffffff81168114610f87575f5ffd5b5f5f5f5f5f60808688031215611098575f5ffd5b6110a186610f64565b945060208601359350604086013567ffffffffffffffff8111156110c3575f5ffd5b8601601f810188136110d3575f5ffd5b803567ffffffffffffffff8111156110e9575f5ffd5b8860206060830284010111156110fd575f5ffd5b602091909101935091506111136060870161106d565b90509295509295909350565b602080825282518282018190525f918401906040840190835b8181101561101857835173ffffffffffffffffffffffffffffffffffffffff8151168452602081015160208501526040810151604085015250606083019250602084019350600181019050611138565b67ffffffffffffffff8181168382160190811115610eb0577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b67ffffffffffffffff8416815260406020820181905281018290525f8360608301825b8581101561123f5773ffffffffffffffffffffffffffffffffffffffff61121684610f64565b1682526020838101359083015260408084013590830152606092830192909101906001016111f0565b509695505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd'

export const readerBytecode: Hex =
  '0x6080604052348015600e575f5ffd5b50610cbb8061001c5f395ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c8063ac1c863311610058578063ac1c863314610101578063b4a6a60a14610121578063bc9dabf414610133578063f7d8638a14610154575f5ffd5b80631b1595ba1461007e5780632cfc2716146100ab57806370a08231146100cb575b5f5ffd5b61009161008c3660046106e7565b610181565b6040516100a2959493929190610811565b60405180910390f35b6100be6100b9366004610885565b6101c1565b6040516100a291906108a5565b6100f36100d9366004610885565b73ffffffffffffffffffffffffffffffffffffffff163190565b6040519081526020016100a2565b61011461010f3660046106e7565b6101fb565b6040516100a291906108b7565b6100f361012f3660046108c9565b5490565b6101466101413660046108e0565b610339565b6040516100a29291906109b2565b61015c6105e7565b60405173ffffffffffffffffffffffffffffffffffffffff90911681526020016100a2565b5f5f5f60605f610193898989896101fb565b915043426101a2600183610a44565b40846101ac6105e7565b94509450945094509450945094509450945094565b60608173ffffffffffffffffffffffffffffffffffffffff16803b806020016040519081016040528181525f908060200190933c92915050565b60605f613a9861020c603f86610a5d565b6102169086610a95565b6102209190610a95565b90508467ffffffffffffffff81111561023b5761023b610aa8565b60405190808252806020026020018201604052801561028057816020015b604080518082019091525f8152606060208201528152602001906001900390816102595790505b5091505f5b8581101561032f575f8787838181106102a0576102a0610ad5565b90506020028101906102b29190610b02565b6102bb90610bb6565b9050825a10156102fe576040517f5e31f8600000000000000000000000000000000000000000000000000000000081526004810183905260240160405180910390fd5b6103098187876105f1565b84838151811061031b5761031b610ad5565b602090810291909101015250600101610285565b5050949350505050565b606061036460405180608001604052805f81526020015f815260200160608152602001606081525090565b60408051608081018252438152426020820152849181018267ffffffffffffffff81111561039457610394610aa8565b6040519080825280602002602001820160405280156103bd578160200160208202803683370190505b5081526020018267ffffffffffffffff8111156103dc576103dc610aa8565b604051908082528060200260200182016040528015610405578160200160208202803683370190505b50905291505f5b8181101561055d5785858281811061042657610426610ad5565b90506020020135408360400151828151811061044457610444610ad5565b60209081029190910101525f8071f90827f1c53a10cb7a02335b17532000293588888581811061047657610476610ad5565b9050602002013560405160200161048f91815260200190565b604080517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0818403018152908290526104c791610c7f565b5f60405180830381855afa9150503d805f81146104ff576040519150601f19603f3d011682016040523d82523d5f602084013e610504565b606091505b5091509150818015610517575080516020145b1561055357808060200190518101906105309190610c95565b8560600151848151811061054657610546610ad5565b6020026020010181815250505b505060010161040c565b505f3073ffffffffffffffffffffffffffffffffffffffff168888604051610586929190610cac565b5f604051808303815f865af19150503d805f81146105bf576040519150601f19603f3d011682016040523d82523d5f602084013e6105c4565b606091505b509450905080156105d65750506105de565b835160208501fd5b94509492505050565b5f5f5f5ff0905090565b604080518082019091525f8152606060208201528351602080860151805190915f918291829182918601878bfa91503d90505f8682106106315786610633565b815b67ffffffffffffffff81111561064b5761064b610aa8565b6040519080825280601f01601f191660200182016040528015610675576020820181803683370190505b50905080515f602083013e6040805180820190915292151583526020830152509695505050505050565b5f5f83601f8401126106af575f5ffd5b50813567ffffffffffffffff8111156106c6575f5ffd5b6020830191508360208260051b85010111156106e0575f5ffd5b9250929050565b5f5f5f5f606085870312156106fa575f5ffd5b843567ffffffffffffffff811115610710575f5ffd5b61071c8782880161069f565b90989097506020870135966040013595509350505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b5f82825180855260208501945060208160051b830101602085015f5b83811015610805577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0858403018852815180511515845260208101519050604060208501526107ee6040850182610734565b6020998a019990945092909201915060010161079c565b50909695505050505050565b85815284602082015283604082015260a060608201525f61083560a0830185610780565b905073ffffffffffffffffffffffffffffffffffffffff831660808301529695505050505050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610880575f5ffd5b919050565b5f60208284031215610895575f5ffd5b61089e8261085d565b9392505050565b602081525f61089e6020830184610734565b602081525f61089e6020830184610780565b5f602082840312156108d9575f5ffd5b5035919050565b5f5f5f5f604085870312156108f3575f5ffd5b843567ffffffffffffffff811115610909575f5ffd5b8501601f81018713610919575f5ffd5b803567ffffffffffffffff81111561092f575f5ffd5b876020828401011115610940575f5ffd5b60209182019550935085013567ffffffffffffffff811115610960575f5ffd5b61096c8782880161069f565b95989497509550505050565b5f8151808452602084019350602083015f5b828110156109a857815186526020958601959091019060010161098a565b5093949350505050565b604081525f6109c46040830185610734565b828103602084015283518152602084015160208201526040840151608060408301526109f36080830182610978565b905060608501518282036060840152610a0c8282610978565b979650505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b81810381811115610a5757610a57610a17565b92915050565b5f82610a90577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b500490565b80820180821115610a5757610a57610a17565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc1833603018112610b34575f5ffd5b9190910192915050565b6040805190810167ffffffffffffffff81118282101715610b6157610b61610aa8565b60405290565b604051601f82017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016810167ffffffffffffffff81118282101715610bae57610bae610aa8565b604052919050565b5f60408236031215610bc6575f5ffd5b610bce610b3e565b610bd78361085d565b8152602083013567ffffffffffffffff811115610bf2575f5ffd5b830136601f820112610c02575f5ffd5b803567ffffffffffffffff811115610c1c57610c1c610aa8565b610c4d60207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f84011601610b67565b818152366020838501011115610c61575f5ffd5b816020840160208301375f6020928201830152908301525092915050565b5f82518060208501845e5f920191825250919050565b5f60208284031215610ca5575f5ffd5b5051919050565b818382375f910190815291905056'

export const readerDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b506004361061007a575f3560e01c8063ac1c863311610058578063ac1c863314610101578063b4a6a60a14610121578063bc9dabf414610133578063f7d8638a14610154575f5ffd5b80631b1595ba1461007e5780632cfc2716146100ab57806370a08231146100cb575b5f5ffd5b61009161008c3660046106e7565b610181565b6040516100a2959493929190610811565b60405180910390f35b6100be6100b9366004610885565b6101c1565b6040516100a291906108a5565b6100f36100d9366004610885565b73ffffffffffffffffffffffffffffffffffffffff163190565b6040519081526020016100a2565b61011461010f3660046106e7565b6101fb565b6040516100a291906108b7565b6100f361012f3660046108c9565b5490565b6101466101413660046108e0565b610339565b6040516100a29291906109b2565b61015c6105e7565b60405173ffffffffffffffffffffffffffffffffffffffff90911681526020016100a2565b5f5f5f60605f610193898989896101fb565b915043426101a2600183610a44565b40846101ac6105e7565b94509450945094509450945094509450945094565b60608173ffffffffffffffffffffffffffffffffffffffff16803b806020016040519081016040528181525f908060200190933c92915050565b60605f613a9861020c603f86610a5d565b6102169086610a95565b6102209190610a95565b90508467ffffffffffffffff81111561023b5761023b610aa8565b60405190808252806020026020018201604052801561028057816020015b604080518082019091525f8152606060208201528152602001906001900390816102595790505b5091505f5b8581101561032f575f8787838181106102a0576102a0610ad5565b90506020028101906102b29190610b02565b6102bb90610bb6565b9050825a10156102fe576040517f5e31f8600000000000000000000000000000000000000000000000000000000081526004810183905260240160405180910390fd5b6103098187876105f1565b84838151811061031b5761031b610ad5565b602090810291909101015250600101610285565b5050949350505050565b606061036460405180608001604052805f81526020015f815260200160608152602001606081525090565b60408051608081018252438152426020820152849181018267ffffffffffffffff81111561039457610394610aa8565b6040519080825280602002602001820160405280156103bd578160200160208202803683370190505b5081526020018267ffffffffffffffff8111156103dc576103dc610aa8565b604051908082528060200260200182016040528015610405578160200160208202803683370190505b50905291505f5b8181101561055d5785858281811061042657610426610ad5565b90506020020135408360400151828151811061044457610444610ad5565b60209081029190910101525f8071f90827f1c53a10cb7a02335b17532000293588888581811061047657610476610ad5565b9050602002013560405160200161048f91815260200190565b604080517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0818403018152908290526104c791610c7f565b5f60405180830381855afa9150503d805f81146104ff576040519150601f19603f3d011682016040523d82523d5f602084013e610504565b606091505b5091509150818015610517575080516020145b1561055357808060200190518101906105309190610c95565b8560600151848151811061054657610546610ad5565b6020026020010181815250505b505060010161040c565b505f3073ffffffffffffffffffffffffffffffffffffffff168888604051610586929190610cac565b5f604051808303815f865af19150503d805f81146105bf576040519150601f19603f3d011682016040523d82523d5f602084013e6105c4565b606091505b509450905080156105d65750506105de565b835160208501fd5b94509492505050565b5f5f5f5ff0905090565b604080518082019091525f8152606060208201528351602080860151805190915f918291829182918601878bfa91503d90505f8682106106315786610633565b815b67ffffffffffffffff81111561064b5761064b610aa8565b6040519080825280601f01601f191660200182016040528015610675576020820181803683370190505b50905080515f602083013e6040805180820190915292151583526020830152509695505050505050565b5f5f83601f8401126106af575f5ffd5b50813567ffffffffffffffff8111156106c6575f5ffd5b6020830191508360208260051b85010111156106e0575f5ffd5b9250929050565b5f5f5f5f606085870312156106fa575f5ffd5b843567ffffffffffffffff811115610710575f5ffd5b61071c8782880161069f565b90989097506020870135966040013595509350505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b5f82825180855260208501945060208160051b830101602085015f5b83811015610805577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0858403018852815180511515845260208101519050604060208501526107ee6040850182610734565b6020998a019990945092909201915060010161079c565b50909695505050505050565b85815284602082015283604082015260a060608201525f61083560a0830185610780565b905073ffffffffffffffffffffffffffffffffffffffff831660808301529695505050505050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610880575f5ffd5b919050565b5f60208284031215610895575f5ffd5b61089e8261085d565b9392505050565b602081525f61089e6020830184610734565b602081525f61089e6020830184610780565b5f602082840312156108d9575f5ffd5b5035919050565b5f5f5f5f604085870312156108f3575f5ffd5b843567ffffffffffffffff811115610909575f5ffd5b8501601f81018713610919575f5ffd5b803567ffffffffffffffff81111561092f575f5ffd5b876020828401011115610940575f5ffd5b60209182019550935085013567ffffffffffffffff811115610960575f5ffd5b61096c8782880161069f565b95989497509550505050565b5f8151808452602084019350602083015f5b828110156109a857815186526020958601959091019060010161098a565b5093949350505050565b604081525f6109c46040830185610734565b828103602084015283518152602084015160208201526040840151608060408301526109f36080830182610978565b905060608501518282036060840152610a0c8282610978565b979650505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b81810381811115610a5757610a57610a17565b92915050565b5f82610a90577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b500490565b80820180821115610a5757610a57610a17565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc1833603018112610b34575f5ffd5b9190910192915050565b6040805190810167ffffffffffffffff81118282101715610b6157610b61610aa8565b60405290565b604051601f82017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016810167ffffffffffffffff81118282101715610bae57610bae610aa8565b604052919050565b5f60408236031215610bc6575f5ffd5b610bce610b3e565b610bd78361085d565b8152602083013567ffffffffffffffff811115610bf2575f5ffd5b830136601f820112610c02575f5ffd5b803567ffffffffffffffff811115610c1c57610c1c610aa8565b610c4d60207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f84011601610b67565b818152366020838501011115610c61575f5ffd5b816020840160208301375f6020928201830152908301525092915050565b5f82518060208501845e5f920191825250919050565b5f60208284031215610ca5575f5ffd5b5051919050565b818382375f910190815291905056'

export const rulesBytecode: Hex =
  '0x601f6032600b8282823980515f1a607314602657634e487b7160e01b5f525f60045260245ffd5b305f52607381538281f3fe730000000000000000000000000000000000000000301460806040525f5ffd'

export const rulesDeployedBytecode: Hex =
  '0x730000000000000000000000000000000000000000301460806040525f5ffd'

export const safeModuleBytecode: Hex =
  '0x610100604052348015610010575f5ffd5b506040516143cb3803806143cb83398101604081905261002f916100fd565b6040516317aa5fb760e11b81526001600160a01b038481166004830152851690632f54bf6e90602401602060405180830381865afa158015610073573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906100979190610159565b156100c4576040516318e9ba1b60e01b81526001600160a01b038416600482015260240160405180910390fd5b6001600160a01b0393841660805291831660a052821660c0521660e05261017f565b6001600160a01b03811681146100fa575f5ffd5b50565b5f5f5f5f60808587031215610110575f5ffd5b845161011b816100e6565b602086015190945061012c816100e6565b604086015190935061013d816100e6565b606086015190925061014e816100e6565b939692955090935050565b5f60208284031215610169575f5ffd5b81518015158114610178575f5ffd5b9392505050565b60805160a05160c05160e0516141946102375f395f81816101730152818161056a0152818161110f015281816111a6015281816113d70152611f7c01525f818161026b01528181610fa1015261139c01525f818161020101528181610eb701528181610f7501526110e701525f818161012101528181610d0f01528181610e1f015281816113120152818161148b0152818161182201528181611bae01528181611ce10152818161206a01526121f701526141945ff3fe608060405234801561000f575f5ffd5b50600436106100e5575f3560e01c806337ed664e116100885780635ed7ca5b116100635780635ed7ca5b14610243578063a0cf0aea1461024b578063bcad23e914610266578063e961bb5b1461028d575f5ffd5b806337ed664e146101e7578063570ca735146101fc5780635aa190a514610223575f5ffd5b80631a5826be116100c35780631a5826be1461015b5780631c4dd7d01461016e578063336ccba51461019557806336da4510146101d4575f5ffd5b80630edf63fd146100e95780631747a57b146100fe578063186f03541461011c575b5f5ffd5b6100fc6100f736600461328e565b61029b565b005b6101066103e2565b6040516101139190613305565b60405180910390f35b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6040516001600160a01b039091168152602001610113565b6100fc6101693660046133dc565b61048d565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6101c46101a3366004613424565b600881901c5f90815260208190526040902054600160ff9092161c81161490565b6040519015158152602001610113565b6100fc6101e236600461343b565b610568565b6101ef61093e565b60405161011391906135fd565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6102366102313660046136af565b610ad3565b6040516101139190613756565b6100fc610cbb565b61014373eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee81565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6101436001600160a01b0381565b6102a3610eac565b6102ab610f10565b5f5f6102b687610f45565b90925090506102dd6102c9848888611221565b6102d66080860186613765565b85856112af565b82602001358410806102f25750826040013584115b15610329576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b61033286611310565b6040516001600160a01b0386166024820152604481018590526103b59087905f9060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167fa9059cbb000000000000000000000000000000000000000000000000000000001790528888611450565b93506103d1876103c860608601866137c9565b5f8a8a8a611539565b50506103db611603565b5050505050565b60606002805480602002602001604051908101604052809291908181526020015f905b82821015610484575f848152602090819020604080516080810182526003860290920180546001600160a01b039081168452600180830154821685870152600290920154908116928401929092527401000000000000000000000000000000000000000090910463ffffffff1660608301529083529092019101610405565b50505050905090565b610495610eac565b61049d610f10565b5f5f6104a885610f45565b915091505f5b83811015610519576104e48585838181106104cb576104cb61382d565b90506020028101906104dd919061385a565b848461162d565b610511868686848181106104fa576104fa61382d565b905060200281019061050c919061385a565b6118cd565b6001016104ae565b505f5b83811015610558576105508585838181106105395761053961382d565b905060200281019061054b919061385a565b611a6b565b60010161051c565b505050610563611603565b505050565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316638da5cb5b6040518163ffffffff1660e01b8152600401602060405180830381865afa1580156105c4573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105e891906138a6565b6001600160a01b0316336001600160a01b031614610639576040517f59a7a1850000000000000000000000000000000000000000000000000000000081523360048201526024015b60405180910390fd5b61064460025f6131f3565b5f5b838110156103db57368585838181106106615761066161382d565b600280546001810182555f91909152608090910292909201925082916003027f405787fa12a823e0f2b7631cc41b3ba8828b3321ca811111fa75cd3aa3bb5ace0190506106ae82826138c1565b505f90506001816106c260208501856139df565b6001600160a01b0316815260208082019290925260409081015f908120818052909252812091506001818787878181106106fe576106fe61382d565b905060200201602081019061071391906139df565b6001600160a01b0316815260208082019290925260409081015f9081208180529092529020905061075b8261074e60808601606087016139fa565b610756611dae565b611dbd565b61076f8261074e60808701606088016139fa565b1115610930578060015f61078660208701876139df565b6001600160a01b0316815260208082019290925260409081015f9081208180529092529020815481547fffffffffffffffffffffffffffffffffffffffff0000000000000000000000008082166bffffffffffffffffffffffff9384169081178555855463ffffffff6c0100000000000000000000000091829004811682027fffffffffffffffffffffffffffffffff0000000000000000000000000000000095861690931792909217808755875470010000000000000000000000000000000090819004871681027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff80841682178a558a547c010000000000000000000000000000000000000000000000000000000090819004871681027bffffffffffffffffffffffffffffffffffffffffffffffffffffffff9384166fffffffffffffffffffffffffffffffff96871617178b5560019b8c0180549c909b0180549889169c8b169c8d1781558b54879004881690960297909816909a1795909517808455885482900490971602978616881782559554849004909116909202941691909216179190911790555b505050806001019050610646565b60025460609067ffffffffffffffff81111561095c5761095c613640565b604051908082528060200260200182016040528015610a1957816020015b610a066040805161012081019091525f60a0820181815260c0830182905260e08301829052610100830191909152819081525f6020808301829052604080840183905260608085018490528151610100810183528481529283018490529082018390528101829052608081810183905260a0820183905260c0820183905260e082019290925291015290565b81526020019060019003908161097a5790505b5090505f5b8151811015610acf57610aaa60028281548110610a3d57610a3d61382d565b5f918252602080832060408051608081018252600390940290910180546001600160a01b0390811685526001820154811693850193909352600201549182169083015263ffffffff7401000000000000000000000000000000000000000090910416606082015290610ad3565b828281518110610abc57610abc61382d565b6020908102919091010152600101610a1e565b5090565b610b5f6040805161012081019091525f60a0820181815260c0830182905260e08301829052610100830191909152819081525f6020808301829052604080840183905260608085018490528151610100810183528481529283018490529082018390528101829052608081810183905260a0820183905260c0820183905260e082019290925291015290565b82516001600160a01b03165f90815260016020526040808220908501518290610b889086611f1b565b6001600160a01b03166001600160a01b031681526020019081526020015f2090505f5f610bb7865f0151611f38565b610bc8848860600151610756611dae565b915091506040518060a00160405280878152602001838152602001828152602001610bf38484611ffe565b8152604080516101008101825286546bffffffffffffffffffffffff808216835263ffffffff6c0100000000000000000000000080840482166020868101919091527001000000000000000000000000000000008086048516978701979097527c010000000000000000000000000000000000000000000000000000000094859004831660608701526001909b01548084166080870152908104821660a086015294850490911660c0840152920490911660e082015294019390935250909150505b92915050565b610cc3610eac565b610ccb610f10565b60015b6040517fcc2f84520000000000000000000000000000000000000000000000000000000081526001600160a01b038281166004830152600160248301525f917f00000000000000000000000000000000000000000000000000000000000000009091169063cc2f8452906044015f60405180830381865afa158015610d55573d5f5f3e3d5ffd5b505050506040513d5f823e601f3d908101601f19168201604052610d7c9190810190613a15565b509050306001600160a01b0316815f81518110610d9b57610d9b61382d565b60200260200101516001600160a01b031603610db75750610dd9565b805f81518110610dc957610dc961382d565b6020026020010151915050610cce565b6040517f1ee9080f6b55ca44ce58681c8162e6c1ac1c47e1da791a4a1c1ec6186d8af1f3905f90a16040516001600160a01b0382166024820152306044820152610ea1907f0000000000000000000000000000000000000000000000000000000000000000905f9060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167fe009cfde0000000000000000000000000000000000000000000000000000000017905261203a565b50610eaa611603565b565b336001600160a01b037f00000000000000000000000000000000000000000000000000000000000000001614610eaa576040517f76c6c93a000000000000000000000000000000000000000000000000000000008152336004820152602401610630565b610f18612126565b610eaa60017f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f005b9061217f565b6040517fe58398360000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301525f9182917f0000000000000000000000000000000000000000000000000000000000000000169063e583983690602401602060405180830381865afa158015610fe6573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061100a9190613ae9565b15611041576040517f462d5a5600000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600883901c5f90815260208190526040902054600160ff851682901c8116900361109a576040517f14bc44ee00000000000000000000000000000000000000000000000000000000815260048101859052602401610630565b600884901c5f9081526020819052604090819020600160ff87161b83179055517f4d9c54c60000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301527f00000000000000000000000000000000000000000000000000000000000000001690634d9c54c690602401602060405180830381865afa158015611154573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906111789190613b04565b6040517f4d9c54c60000000000000000000000000000000000000000000000000000000081523060048201527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031690634d9c54c690602401602060405180830381865afa1580156111f3573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906112179190613b04565b9250925050915091565b5f806112306020860186613b1b565b9050801561123c575f92505b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff848285602089013560408a013561127760608c018c6137c9565b60405160200161128e989796959493929190613bcf565b604051602081830303815290604052805190602001209150505b9392505050565b5f6112bb858588612186565b9050816112d182855f9182526020526040902090565b14611308576040517f9d16c79f00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b505050505050565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316148061135857506001600160a01b03811630145b1561139a576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0382166004820152602401610630565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316148061140b57507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316145b1561144d576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0382166004820152602401610630565b50565b5f5f61145b876121c7565b905061146887878761203a565b5f611472886121c7565b9050818114801561148257505f84115b80156114c057507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316856001600160a01b031614155b15611502576040517f201be1910000000000000000000000000000000000000000000000000000000081526001600160a01b0389166004820152602401610630565b81811080156115195750836115178284613c55565b115b611523578361152d565b61152d8183613c55565b98975050505050505050565b80156115fa575f5f5b868110156115ad573688888381811061155d5761155d61382d565b905060800201905061157081878761226b565b61157a57506115a5565b600192506115a38a888361159d61159760608301604084016139df565b8a611f1b565b886122f1565b505b600101611542565b50806115f8576040517f30db5fd30000000000000000000000000000000000000000000000000000000081526001600160a01b03808616600483015284166024820152604401610630565b505b50505050505050565b610eaa5f7f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f00610f3f565b5f61163b60208501856139df565b90505f5b61164c6060860186613765565b90508110156116de57366116636060870187613765565b838181106116735761167361382d565b90506020028101906116859190613c68565b90506116d56116c1600561169c6020850185613cc7565b60068111156116ad576116ad613c9a565b146116b857846116ba565b5f5b839061240c565b6116ce60e0840184613765565b88886112af565b5060010161163f565b50366116ed6060860186613765565b5f8181106116fd576116fd61382d565b905060200281019061170f9190613c68565b905060066117206020830183613cc7565b600681111561173157611731613c9a565b03611768576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b611782856117796040820182613ce5565b84929190612494565b6117b8576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6117c182611310565b60046117d06020830183613cc7565b60068111156117e1576117e1613c9a565b1015801561188b57506040517f2d9ad53d0000000000000000000000000000000000000000000000000000000081526001600160a01b0383811660048301527f00000000000000000000000000000000000000000000000000000000000000001690632d9ad53d90602401602060405180830381865afa158015611867573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061188b9190613ae9565b156103db576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0383166004820152602401610630565b366118db6060830183613765565b5f8181106118eb576118eb61382d565b90506020028101906118fd9190613c68565b9050600161190e6020830183613cc7565b600681111561191f5761191f613c9a565b11611a22575f806119336020840184613cc7565b600681111561194457611944613c9a565b14611950576024611953565b60045b60ff1690505f61196f6119696040860186613ce5565b84612628565b90505f6119f261198260208701876139df565b60208701356119946040890189613ce5565b8080601f0160208091040260200160405190810160405280939291908181526020018383808284375f920191909152508892506119ed91506119d99050896020613d46565b6119e660408d018d613ce5565b9091612630565b611450565b9050611a1a86611a0560c08701876137c9565b5f611a1360208b018b6139df565b8787611539565b505050611a2d565b611a2d838383612655565b61056383611a3e60c08401846137c9565b5f73eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee611a6160208901896139df565b8860200135611539565b5f5f5f611a7784612861565b925092509250805f03611a8a5750505050565b6003611a996060860186613765565b5f818110611aa957611aa961382d565b9050602002810190611abb9190613c68565b611ac9906020810190613cc7565b6006811115611ada57611ada613c9a565b03611b7e57611b79611aef60208601866139df565b6040516001600160a01b038087166024830152851660448201525f60648201819052608482018190529060a40160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f87517c450000000000000000000000000000000000000000000000000000000017905261203a565b611da8565b6040517fdd62ed3e0000000000000000000000000000000000000000000000000000000081526001600160a01b037f00000000000000000000000000000000000000000000000000000000000000008116600483015283811660248301525f919085169063dd62ed3e90604401602060405180830381865afa158015611c06573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611c2a9190613b04565b1115611da8576040516001600160a01b03831660248201525f60448201819052611cb19185919060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f095ea7b30000000000000000000000000000000000000000000000000000000017905261203a565b6040517fdd62ed3e0000000000000000000000000000000000000000000000000000000081526001600160a01b037f00000000000000000000000000000000000000000000000000000000000000008116600483015283811660248301525f919085169063dd62ed3e90604401602060405180830381865afa158015611d39573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611d5d9190613b04565b1115611da8576040517f0877c6450000000000000000000000000000000000000000000000000000000081526001600160a01b03808516600483015283166024820152604401610630565b50505050565b5f611db84261294c565b905090565b60018301545f90611e189070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff168585612995565b60018501546bffffffffffffffffffffffff91821691611e5391908116906c01000000000000000000000000900463ffffffff168686612995565b85546bffffffffffffffffffffffff91821691611eaf917001000000000000000000000000000000008104909116907c0100000000000000000000000000000000000000000000000000000000900463ffffffff168787612995565b86546bffffffffffffffffffffffff91821691611ee791908116906c01000000000000000000000000900463ffffffff168888612995565b6bffffffffffffffffffffffff16611eff9190613d46565b611f099190613d46565b611f139190613d46565b949350505050565b5f6001600160a01b0383811614611f32575f6112a8565b50919050565b6040517f2d7012100000000000000000000000000000000000000000000000000000000081523060048201526001600160a01b0382811660248301525f91829182917f000000000000000000000000000000000000000000000000000000000000000090911690632d701210906044016040805180830381865afa158015611fc2573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611fe69190613d59565b91509150808210611ff75780611f13565b5092915050565b5f6bffffffffffffffffffffffff831115612023576bffffffffffffffffffffffff92505b828210612030575f6112a8565b6112a88284613c55565b6040517f468721a70000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000169063468721a7906120a5908690869086905f90600401613d7b565b6020604051808303815f875af11580156120c1573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906120e59190613ae9565b610563576040517f201be1910000000000000000000000000000000000000000000000000000000081526001600160a01b0384166004820152602401610630565b7f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f005c15610eaa576040517f3ee5aeb500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b80825d5050565b5f81815b848110156121be576121b4828787848181106121a8576121a861382d565b905060200201356129c4565b915060010161218a565b50949350505050565b6040517f70a082310000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301525f91908316906370a0823190602401602060405180830381865afa158015612247573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610cb59190613b04565b5f6001600160a01b03831661228660408601602087016139df565b6001600160a01b03161461229b57505f6112a8565b5f6122ac60608601604087016139df565b90506001600160a01b03811615806122cc57506001600160a01b03818116145b806122e85750826001600160a01b0316816001600160a01b0316145b95945050505050565b5f6122ff60208501856139df565b90505f85600381111561231457612314613c9a565b146123295761232686828588866129f0565b91505b815f0361233657506103db565b6001600160a01b038082165f9081526001602090815260408083209387168352929052908120908061236e60808801606089016139fa565b612376611dae565b915091505f61239761238786611f38565b612392868686611dbd565b611ffe565b9050808611156123ec576040517f8a678fbf0000000000000000000000000000000000000000000000000000000081526001600160a01b03861660048201526024810187905260448101829052606401610630565b6124008484846123fb8a612a9d565b612aee565b50505050505050505050565b5f8161241b6020850185613cc7565b61242b6040860160208701613dd1565b604086013560608701356124426080890189613e10565b61244f60a08b018b613765565b61245c60c08d018d6137c9565b6040516020016124769b9a99989796959493929190613eb1565b60405160208183030381529060405280519060200120905092915050565b5f60608501356040860135602086013511156124b3575f915050611f13565b808311156124c4575f915050611f13565b5f811180156125395750600483108061253957506124e86040870160208801613dd1565b7fffffffff00000000000000000000000000000000000000000000000000000000166125148486613f91565b7fffffffff000000000000000000000000000000000000000000000000000000001614155b15612547575f915050611f13565b365f6125566080890189613e10565b915091505f5b81811015612619575f8383838181106125775761257761382d565b606002919091013591505f905061258f836001613d46565b90505b83811080156125ba5750818585838181106125af576125af61382d565b9050606002015f0135145b156125cf576125c881613ff6565b9050612592565b6125fe8a8a8a6125e185888a8c61402d565b876040518060400160405280600481526020016004815250612e71565b612610575f9650505050505050611f13565b915061255c9050565b50600198975050505050505050565b5f611f138484845b5f83828461263f826020613d46565b9261264c93929190614057565b611f139161407e565b5f5f5f61266185612861565b919450925090506126b08661267960c08701876137c9565b600261268860208a018a613cc7565b600681111561269957612699613c9a565b146126a55760026126a8565b60015b878787611539565b365f6126bf60a0870187613765565b90925090505f8167ffffffffffffffff8111156126de576126de613640565b604051908082528060200260200182016040528015612707578160200160208202803683370190505b5090505f5b82811015612768576127438484838181106127295761272961382d565b905060200201602081019061273e91906139df565b6121c7565b8282815181106127555761275561382d565b602090810291909101015260010161270c565b506127c461277960208a018a6139df565b60208a013561278b60408c018c613ce5565b8080601f0160208091040260200160405190810160405280939291908181526020018383808284375f9201919091525061203a92505050565b5f5b82811015612400576128058282815181106127e3576127e361382d565b60200260200101516128008686858181106127295761272961382d565b612fa8565b94506128598a61281860c08b018b6137c9565b600388888781811061282c5761282c61382d565b905060200201602081019061284191906139df565b8e5f01602081019061285391906139df565b8b611539565b6001016127c6565b5f8080806128726060860186613765565b5f8181106128825761288261382d565b90506020028101906128949190613c68565b6128a2906020810190613cc7565b9050365f6128b36040880188613ce5565b909250905060028360068111156128cc576128cc613c9a565b03612904576128de60208801886139df565b6128ea83836004612628565b6128f684846024612630565b955095509550505050612945565b600383600681111561291857612918613c9a565b036129415761292982826004612628565b61293583836024612628565b6128f684846044612630565b5050505b9193909250565b5f63ffffffff821115610acf576040517f6dfcc6500000000000000000000000000000000000000000000000000000000081526020600482015260248101839052604401610630565b5f6129a963ffffffff808516908616613d46565b8263ffffffff16106129bb575f6122e8565b50929392505050565b5f8183106129de575f8281526020849052604090206112a8565b5f8381526020839052604090206112a8565b5f5f612a2587878787604051602001612a0c94939291906140ba565b6040516020818303038152906040528051906020012090565b90505f612a5a888888604051602001612a0c939291909283526001600160a01b03918216602084015216604082015260600190565b90505f612a6885845c613d46565b9050612a74838261217f565b612a7f81835c612fa8565b93508315612a9157612a91828261217f565b50505095945050505050565b5f6bffffffffffffffffffffffff821115610acf576040517f6dfcc6500000000000000000000000000000000000000000000000000000000081526060600482015260248101839052604401610630565b5f6004612b02600363ffffffff8716614124565b612b0d906001613d46565b612b1d9063ffffffff8616614124565b612b279190614137565b9050805f03612bda578454612b64906bffffffffffffffffffffffff8116906c01000000000000000000000000900463ffffffff16868686612fb9565b85547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166c0100000000000000000000000063ffffffff8616027fffffffffffffffffffffffffffffffffffffffff00000000000000000000000016176bffffffffffffffffffffffff919091161785556103db565b80600103612cc5578454612c399070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff16868686612fb9565b85546fffffffffffffffffffffffffffffffff167c010000000000000000000000000000000000000000000000000000000063ffffffff8616027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff16177001000000000000000000000000000000006bffffffffffffffffffffffff92909216919091021785556103db565b80600203612d81576001850154612d04906bffffffffffffffffffffffff8116906c01000000000000000000000000900463ffffffff16868686612fb9565b6001860180547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166c0100000000000000000000000063ffffffff8716027fffffffffffffffffffffffffffffffffffffffff00000000000000000000000016176bffffffffffffffffffffffff929092169190911790556103db565b6001850154612ddb9070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff16868686612fb9565b6001860180546bffffffffffffffffffffffff909216700100000000000000000000000000000000027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff63ffffffff87167c010000000000000000000000000000000000000000000000000000000002166fffffffffffffffffffffffffffffffff909316929092179190911790555050505050565b5f80612e8560ff600886901c16602061414a565b8360200151612e949190613d46565b90505f612ea2898984612630565b905060ff851680612ec257612eb8888884612fdb565b9350505050612f9d565b60018103612f00578451612ed7908390613d46565b9250612eb88b8b8b8b8b60208c901c60405180604001604052808b81526020018b815250612e71565b612f0b602084613d46565b92506002811480612f1c5750600381145b15612f3157612eb88b8b8b8b8b8b898961303c565b60048103612f7457612eb888888c868d612f4b8883613d46565b92612f5893929190614057565b604051612f66929190614161565b604051908190039020612fdb565b612f978b8b858c612f858783613d46565b92612f9293929190614057565b613130565b93505050505b979650505050505050565b5f80828403848111159081026122e8565b5f81612fc787878787612995565b612fd19190614170565b9695505050505050565b5f5f5b838110156130325736858583818110612ff957612ff961382d565b905060600201905080602001358410158015613019575080604001358411155b15613029576001925050506112a8565b50600101612fde565b505f949350505050565b5f5f60028560ff16036130af575060ff601885901c166080811061306d578261306782610100613c55565b11613072565b828110155b15613080575f91505061152d565b608081106130a15761309481610100613c55565b61309e9084613c55565b90505b6130ac816001613d46565b92505b82811015613120575f6040518060400160405280868152602001601088901c60ff168460206130de919061414a565b6130e8919061414a565b6130f29088613d46565b905290506131098b8b8b8b8b60208c901c87612e71565b613117575f9250505061152d565b506001016130af565b5060019998505050505050505050565b5f60015b6131416060860186613765565b90508110156130325760066131596060870187613765565b838181106131695761316961382d565b905060200281019061317b9190613c68565b613189906020810190613cc7565b600681111561319a5761319a613c9a565b1480156131dc57506131dc6131b26060870187613765565b838181106131c2576131c261382d565b90506020028101906131d49190613c68565b868686612494565b156131eb5760019150506112a8565b600101613134565b5080545f8255600302905f5260205f2090610eaa91905f5b808211156105635780830180547fffffffffffffffffffffffff00000000000000000000000000000000000000009081168255600182018054909116905560020180547fffffffffffffffff00000000000000000000000000000000000000000000000016905560030161320b565b6001600160a01b038116811461144d575f5ffd5b5f5f5f5f5f60a086880312156132a2575f5ffd5b8535945060208601356132b48161327a565b935060408601356132c48161327a565b925060608601359150608086013567ffffffffffffffff8111156132e6575f5ffd5b860160a081890312156132f7575f5ffd5b809150509295509295909350565b602080825282518282018190525f918401906040840190835b81811015613389576133738385516001600160a01b0381511682526001600160a01b0360208201511660208301526001600160a01b03604082015116604083015263ffffffff60608201511660608301525050565b602093909301926080929092019160010161331e565b509095945050505050565b5f5f83601f8401126133a4575f5ffd5b50813567ffffffffffffffff8111156133bb575f5ffd5b6020830191508360208260051b85010111156133d5575f5ffd5b9250929050565b5f5f5f604084860312156133ee575f5ffd5b83359250602084013567ffffffffffffffff81111561340b575f5ffd5b61341786828701613394565b9497909650939450505050565b5f60208284031215613434575f5ffd5b5035919050565b5f5f5f5f6040858703121561344e575f5ffd5b843567ffffffffffffffff811115613464575f5ffd5b8501601f81018713613474575f5ffd5b803567ffffffffffffffff81111561348a575f5ffd5b8760208260071b840101111561349e575f5ffd5b60209182019550935085013567ffffffffffffffff8111156134be575f5ffd5b6134ca87828801613394565b95989497509550505050565b6135238282516001600160a01b0381511682526001600160a01b0360208201511660208301526001600160a01b03604082015116604083015263ffffffff60608201511660608301525050565b60208101516080830152604081015160a0830152606081015160c083015260808101516bffffffffffffffffffffffff81511660e084015263ffffffff6020820151166101008401526bffffffffffffffffffffffff604082015116610120840152606081015161359d61014085018263ffffffff169052565b5060808101516bffffffffffffffffffffffff81166101608501525060a081015163ffffffff81166101808501525060c08101516bffffffffffffffffffffffff81166101a08501525060e0015163ffffffff81166101c0840152505050565b602080825282518282018190525f918401906040840190835b81811015613389576136298385516134d6565b602093909301926101e09290920191600101613616565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b604051601f8201601f1916810167ffffffffffffffff8111828210171561369657613696613640565b604052919050565b63ffffffff8116811461144d575f5ffd5b5f5f82840360a08112156136c1575f5ffd5b60808112156136ce575f5ffd5b506040516080810167ffffffffffffffff811182821017156136f2576136f2613640565b60405283356137008161327a565b815260208401356137108161327a565b602082015260408401356137238161327a565b604082015260608401356137368161369e565b60608201529150608083013561374b8161327a565b809150509250929050565b6101e08101610cb582846134d6565b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613798575f5ffd5b83018035915067ffffffffffffffff8211156137b2575f5ffd5b6020019150600581901b36038213156133d5575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe18436030181126137fc575f5ffd5b83018035915067ffffffffffffffff821115613816575f5ffd5b6020019150600781901b36038213156133d5575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8183360301811261388c575f5ffd5b9190910192915050565b80516138a18161327a565b919050565b5f602082840312156138b6575f5ffd5b81516112a88161327a565b81356138cc8161327a565b81547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b03821617825550602082013561390c8161327a565b6001820180547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b038316179055506002810160408301356139548161327a565b81547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b0382161782555060608301356139948161369e565b81547fffffffffffffffff00000000ffffffffffffffffffffffffffffffffffffffff1660a09190911b77ffffffff0000000000000000000000000000000000000000161790555050565b5f602082840312156139ef575f5ffd5b81356112a88161327a565b5f60208284031215613a0a575f5ffd5b81356112a88161369e565b5f5f60408385031215613a26575f5ffd5b825167ffffffffffffffff811115613a3c575f5ffd5b8301601f81018513613a4c575f5ffd5b805167ffffffffffffffff811115613a6657613a66613640565b8060051b613a766020820161366d565b91825260208184018101929081019088841115613a91575f5ffd5b6020850194505b83851015613abf5784519250613aad8361327a565b82825260209485019490910190613a98565b8096505050505050613ad360208401613896565b90509250929050565b801515811461144d575f5ffd5b5f60208284031215613af9575f5ffd5b81516112a881613adc565b5f60208284031215613b14575f5ffd5b5051919050565b5f60208284031215613b2b575f5ffd5b81356112a881613adc565b8183526020830192505f815f5b84811015613bc5578135613b568161327a565b6001600160a01b031686526020820135613b6f8161327a565b6001600160a01b031660208701526040820135613b8b8161327a565b6001600160a01b031660408701526060820135613ba78161369e565b63ffffffff1660608701526080958601959190910190600101613b43565b5093949350505050565b8881526001600160a01b038816602082015286151560408201526001600160a01b03861660608201528460808201528360a082015260e060c08201525f613c1a60e083018486613b36565b9a9950505050505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b81810381811115610cb557610cb5613c28565b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0183360301811261388c575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b5f60208284031215613cd7575f5ffd5b8135600781106112a8575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613d18575f5ffd5b83018035915067ffffffffffffffff821115613d32575f5ffd5b6020019150368190038213156133d5575f5ffd5b80820180821115610cb557610cb5613c28565b5f5f60408385031215613d6a575f5ffd5b505080516020909101519092909150565b6001600160a01b0385168152836020820152608060408201525f8351806080840152806020860160a085015e5f60a0828501015260a0601f19601f83011684010191505060ff8316606083015295945050505050565b5f60208284031215613de1575f5ffd5b81357fffffffff00000000000000000000000000000000000000000000000000000000811681146112a8575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613e43575f5ffd5b83018035915067ffffffffffffffff821115613e5d575f5ffd5b60200191506060810236038213156133d5575f5ffd5b8183526020830192505f815f5b84811015613bc5578135613e938161327a565b6001600160a01b031686526020958601959190910190600101613e80565b5f61010082016001600160a01b038e16835260078d10613ed357613ed3613c9a565b602083018d90527fffffffff000000000000000000000000000000000000000000000000000000008c166040840152606083018b9052608083018a905261010060a08401528790528761012083015f5b89811015613f555782358252602080840135908301526040808401359083015260609283019290910190600101613f23565b5083810360c0850152613f6981888a613e73565b91505082810360e0840152613f7f818587613b36565b9e9d5050505050505050505050505050565b80357fffffffff000000000000000000000000000000000000000000000000000000008116906004841015611ff7577fffffffff00000000000000000000000000000000000000000000000000000000808560040360031b1b82161691505092915050565b5f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff820361402657614026613c28565b5060010190565b5f5f8585111561403b575f5ffd5b83861115614047575f5ffd5b5050606083020193919092039150565b5f5f85851115614065575f5ffd5b83861115614071575f5ffd5b5050820193919092039150565b80356020831015610cb5577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff602084900360031b1b1692915050565b8481526001600160a01b0384811660208301528316604082015260808101600483106140e8576140e8613c9a565b82606083015295945050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b5f82614132576141326140f7565b500490565b5f82614145576141456140f7565b500690565b8082028115828204841417610cb557610cb5613c28565b818382375f9101908152919050565b6bffffffffffffffffffffffff8181168382160190811115610cb557610cb5613c2856'

export const safeModuleDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b50600436106100e5575f3560e01c806337ed664e116100885780635ed7ca5b116100635780635ed7ca5b14610243578063a0cf0aea1461024b578063bcad23e914610266578063e961bb5b1461028d575f5ffd5b806337ed664e146101e7578063570ca735146101fc5780635aa190a514610223575f5ffd5b80631a5826be116100c35780631a5826be1461015b5780631c4dd7d01461016e578063336ccba51461019557806336da4510146101d4575f5ffd5b80630edf63fd146100e95780631747a57b146100fe578063186f03541461011c575b5f5ffd5b6100fc6100f736600461328e565b61029b565b005b6101066103e2565b6040516101139190613305565b60405180910390f35b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6040516001600160a01b039091168152602001610113565b6100fc6101693660046133dc565b61048d565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6101c46101a3366004613424565b600881901c5f90815260208190526040902054600160ff9092161c81161490565b6040519015158152602001610113565b6100fc6101e236600461343b565b610568565b6101ef61093e565b60405161011391906135fd565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6102366102313660046136af565b610ad3565b6040516101139190613756565b6100fc610cbb565b61014373eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee81565b6101437f000000000000000000000000000000000000000000000000000000000000000081565b6101436001600160a01b0381565b6102a3610eac565b6102ab610f10565b5f5f6102b687610f45565b90925090506102dd6102c9848888611221565b6102d66080860186613765565b85856112af565b82602001358410806102f25750826040013584115b15610329576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b61033286611310565b6040516001600160a01b0386166024820152604481018590526103b59087905f9060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167fa9059cbb000000000000000000000000000000000000000000000000000000001790528888611450565b93506103d1876103c860608601866137c9565b5f8a8a8a611539565b50506103db611603565b5050505050565b60606002805480602002602001604051908101604052809291908181526020015f905b82821015610484575f848152602090819020604080516080810182526003860290920180546001600160a01b039081168452600180830154821685870152600290920154908116928401929092527401000000000000000000000000000000000000000090910463ffffffff1660608301529083529092019101610405565b50505050905090565b610495610eac565b61049d610f10565b5f5f6104a885610f45565b915091505f5b83811015610519576104e48585838181106104cb576104cb61382d565b90506020028101906104dd919061385a565b848461162d565b610511868686848181106104fa576104fa61382d565b905060200281019061050c919061385a565b6118cd565b6001016104ae565b505f5b83811015610558576105508585838181106105395761053961382d565b905060200281019061054b919061385a565b611a6b565b60010161051c565b505050610563611603565b505050565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316638da5cb5b6040518163ffffffff1660e01b8152600401602060405180830381865afa1580156105c4573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105e891906138a6565b6001600160a01b0316336001600160a01b031614610639576040517f59a7a1850000000000000000000000000000000000000000000000000000000081523360048201526024015b60405180910390fd5b61064460025f6131f3565b5f5b838110156103db57368585838181106106615761066161382d565b600280546001810182555f91909152608090910292909201925082916003027f405787fa12a823e0f2b7631cc41b3ba8828b3321ca811111fa75cd3aa3bb5ace0190506106ae82826138c1565b505f90506001816106c260208501856139df565b6001600160a01b0316815260208082019290925260409081015f908120818052909252812091506001818787878181106106fe576106fe61382d565b905060200201602081019061071391906139df565b6001600160a01b0316815260208082019290925260409081015f9081208180529092529020905061075b8261074e60808601606087016139fa565b610756611dae565b611dbd565b61076f8261074e60808701606088016139fa565b1115610930578060015f61078660208701876139df565b6001600160a01b0316815260208082019290925260409081015f9081208180529092529020815481547fffffffffffffffffffffffffffffffffffffffff0000000000000000000000008082166bffffffffffffffffffffffff9384169081178555855463ffffffff6c0100000000000000000000000091829004811682027fffffffffffffffffffffffffffffffff0000000000000000000000000000000095861690931792909217808755875470010000000000000000000000000000000090819004871681027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff80841682178a558a547c010000000000000000000000000000000000000000000000000000000090819004871681027bffffffffffffffffffffffffffffffffffffffffffffffffffffffff9384166fffffffffffffffffffffffffffffffff96871617178b5560019b8c0180549c909b0180549889169c8b169c8d1781558b54879004881690960297909816909a1795909517808455885482900490971602978616881782559554849004909116909202941691909216179190911790555b505050806001019050610646565b60025460609067ffffffffffffffff81111561095c5761095c613640565b604051908082528060200260200182016040528015610a1957816020015b610a066040805161012081019091525f60a0820181815260c0830182905260e08301829052610100830191909152819081525f6020808301829052604080840183905260608085018490528151610100810183528481529283018490529082018390528101829052608081810183905260a0820183905260c0820183905260e082019290925291015290565b81526020019060019003908161097a5790505b5090505f5b8151811015610acf57610aaa60028281548110610a3d57610a3d61382d565b5f918252602080832060408051608081018252600390940290910180546001600160a01b0390811685526001820154811693850193909352600201549182169083015263ffffffff7401000000000000000000000000000000000000000090910416606082015290610ad3565b828281518110610abc57610abc61382d565b6020908102919091010152600101610a1e565b5090565b610b5f6040805161012081019091525f60a0820181815260c0830182905260e08301829052610100830191909152819081525f6020808301829052604080840183905260608085018490528151610100810183528481529283018490529082018390528101829052608081810183905260a0820183905260c0820183905260e082019290925291015290565b82516001600160a01b03165f90815260016020526040808220908501518290610b889086611f1b565b6001600160a01b03166001600160a01b031681526020019081526020015f2090505f5f610bb7865f0151611f38565b610bc8848860600151610756611dae565b915091506040518060a00160405280878152602001838152602001828152602001610bf38484611ffe565b8152604080516101008101825286546bffffffffffffffffffffffff808216835263ffffffff6c0100000000000000000000000080840482166020868101919091527001000000000000000000000000000000008086048516978701979097527c010000000000000000000000000000000000000000000000000000000094859004831660608701526001909b01548084166080870152908104821660a086015294850490911660c0840152920490911660e082015294019390935250909150505b92915050565b610cc3610eac565b610ccb610f10565b60015b6040517fcc2f84520000000000000000000000000000000000000000000000000000000081526001600160a01b038281166004830152600160248301525f917f00000000000000000000000000000000000000000000000000000000000000009091169063cc2f8452906044015f60405180830381865afa158015610d55573d5f5f3e3d5ffd5b505050506040513d5f823e601f3d908101601f19168201604052610d7c9190810190613a15565b509050306001600160a01b0316815f81518110610d9b57610d9b61382d565b60200260200101516001600160a01b031603610db75750610dd9565b805f81518110610dc957610dc961382d565b6020026020010151915050610cce565b6040517f1ee9080f6b55ca44ce58681c8162e6c1ac1c47e1da791a4a1c1ec6186d8af1f3905f90a16040516001600160a01b0382166024820152306044820152610ea1907f0000000000000000000000000000000000000000000000000000000000000000905f9060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167fe009cfde0000000000000000000000000000000000000000000000000000000017905261203a565b50610eaa611603565b565b336001600160a01b037f00000000000000000000000000000000000000000000000000000000000000001614610eaa576040517f76c6c93a000000000000000000000000000000000000000000000000000000008152336004820152602401610630565b610f18612126565b610eaa60017f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f005b9061217f565b6040517fe58398360000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301525f9182917f0000000000000000000000000000000000000000000000000000000000000000169063e583983690602401602060405180830381865afa158015610fe6573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061100a9190613ae9565b15611041576040517f462d5a5600000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600883901c5f90815260208190526040902054600160ff851682901c8116900361109a576040517f14bc44ee00000000000000000000000000000000000000000000000000000000815260048101859052602401610630565b600884901c5f9081526020819052604090819020600160ff87161b83179055517f4d9c54c60000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301527f00000000000000000000000000000000000000000000000000000000000000001690634d9c54c690602401602060405180830381865afa158015611154573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906111789190613b04565b6040517f4d9c54c60000000000000000000000000000000000000000000000000000000081523060048201527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b031690634d9c54c690602401602060405180830381865afa1580156111f3573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906112179190613b04565b9250925050915091565b5f806112306020860186613b1b565b9050801561123c575f92505b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff848285602089013560408a013561127760608c018c6137c9565b60405160200161128e989796959493929190613bcf565b604051602081830303815290604052805190602001209150505b9392505050565b5f6112bb858588612186565b9050816112d182855f9182526020526040902090565b14611308576040517f9d16c79f00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b505050505050565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316148061135857506001600160a01b03811630145b1561139a576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0382166004820152602401610630565b7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316148061140b57507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316816001600160a01b0316145b1561144d576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0382166004820152602401610630565b50565b5f5f61145b876121c7565b905061146887878761203a565b5f611472886121c7565b9050818114801561148257505f84115b80156114c057507f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316856001600160a01b031614155b15611502576040517f201be1910000000000000000000000000000000000000000000000000000000081526001600160a01b0389166004820152602401610630565b81811080156115195750836115178284613c55565b115b611523578361152d565b61152d8183613c55565b98975050505050505050565b80156115fa575f5f5b868110156115ad573688888381811061155d5761155d61382d565b905060800201905061157081878761226b565b61157a57506115a5565b600192506115a38a888361159d61159760608301604084016139df565b8a611f1b565b886122f1565b505b600101611542565b50806115f8576040517f30db5fd30000000000000000000000000000000000000000000000000000000081526001600160a01b03808616600483015284166024820152604401610630565b505b50505050505050565b610eaa5f7f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f00610f3f565b5f61163b60208501856139df565b90505f5b61164c6060860186613765565b90508110156116de57366116636060870187613765565b838181106116735761167361382d565b90506020028101906116859190613c68565b90506116d56116c1600561169c6020850185613cc7565b60068111156116ad576116ad613c9a565b146116b857846116ba565b5f5b839061240c565b6116ce60e0840184613765565b88886112af565b5060010161163f565b50366116ed6060860186613765565b5f8181106116fd576116fd61382d565b905060200281019061170f9190613c68565b905060066117206020830183613cc7565b600681111561173157611731613c9a565b03611768576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b611782856117796040820182613ce5565b84929190612494565b6117b8576040517f576b38b400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6117c182611310565b60046117d06020830183613cc7565b60068111156117e1576117e1613c9a565b1015801561188b57506040517f2d9ad53d0000000000000000000000000000000000000000000000000000000081526001600160a01b0383811660048301527f00000000000000000000000000000000000000000000000000000000000000001690632d9ad53d90602401602060405180830381865afa158015611867573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061188b9190613ae9565b156103db576040517f2a11b3620000000000000000000000000000000000000000000000000000000081526001600160a01b0383166004820152602401610630565b366118db6060830183613765565b5f8181106118eb576118eb61382d565b90506020028101906118fd9190613c68565b9050600161190e6020830183613cc7565b600681111561191f5761191f613c9a565b11611a22575f806119336020840184613cc7565b600681111561194457611944613c9a565b14611950576024611953565b60045b60ff1690505f61196f6119696040860186613ce5565b84612628565b90505f6119f261198260208701876139df565b60208701356119946040890189613ce5565b8080601f0160208091040260200160405190810160405280939291908181526020018383808284375f920191909152508892506119ed91506119d99050896020613d46565b6119e660408d018d613ce5565b9091612630565b611450565b9050611a1a86611a0560c08701876137c9565b5f611a1360208b018b6139df565b8787611539565b505050611a2d565b611a2d838383612655565b61056383611a3e60c08401846137c9565b5f73eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee611a6160208901896139df565b8860200135611539565b5f5f5f611a7784612861565b925092509250805f03611a8a5750505050565b6003611a996060860186613765565b5f818110611aa957611aa961382d565b9050602002810190611abb9190613c68565b611ac9906020810190613cc7565b6006811115611ada57611ada613c9a565b03611b7e57611b79611aef60208601866139df565b6040516001600160a01b038087166024830152851660448201525f60648201819052608482018190529060a40160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f87517c450000000000000000000000000000000000000000000000000000000017905261203a565b611da8565b6040517fdd62ed3e0000000000000000000000000000000000000000000000000000000081526001600160a01b037f00000000000000000000000000000000000000000000000000000000000000008116600483015283811660248301525f919085169063dd62ed3e90604401602060405180830381865afa158015611c06573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611c2a9190613b04565b1115611da8576040516001600160a01b03831660248201525f60448201819052611cb19185919060640160408051601f198184030181529190526020810180517bffffffffffffffffffffffffffffffffffffffffffffffffffffffff167f095ea7b30000000000000000000000000000000000000000000000000000000017905261203a565b6040517fdd62ed3e0000000000000000000000000000000000000000000000000000000081526001600160a01b037f00000000000000000000000000000000000000000000000000000000000000008116600483015283811660248301525f919085169063dd62ed3e90604401602060405180830381865afa158015611d39573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611d5d9190613b04565b1115611da8576040517f0877c6450000000000000000000000000000000000000000000000000000000081526001600160a01b03808516600483015283166024820152604401610630565b50505050565b5f611db84261294c565b905090565b60018301545f90611e189070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff168585612995565b60018501546bffffffffffffffffffffffff91821691611e5391908116906c01000000000000000000000000900463ffffffff168686612995565b85546bffffffffffffffffffffffff91821691611eaf917001000000000000000000000000000000008104909116907c0100000000000000000000000000000000000000000000000000000000900463ffffffff168787612995565b86546bffffffffffffffffffffffff91821691611ee791908116906c01000000000000000000000000900463ffffffff168888612995565b6bffffffffffffffffffffffff16611eff9190613d46565b611f099190613d46565b611f139190613d46565b949350505050565b5f6001600160a01b0383811614611f32575f6112a8565b50919050565b6040517f2d7012100000000000000000000000000000000000000000000000000000000081523060048201526001600160a01b0382811660248301525f91829182917f000000000000000000000000000000000000000000000000000000000000000090911690632d701210906044016040805180830381865afa158015611fc2573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190611fe69190613d59565b91509150808210611ff75780611f13565b5092915050565b5f6bffffffffffffffffffffffff831115612023576bffffffffffffffffffffffff92505b828210612030575f6112a8565b6112a88284613c55565b6040517f468721a70000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000169063468721a7906120a5908690869086905f90600401613d7b565b6020604051808303815f875af11580156120c1573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906120e59190613ae9565b610563576040517f201be1910000000000000000000000000000000000000000000000000000000081526001600160a01b0384166004820152602401610630565b7f9b779b17422d0df92223018b32b4d1fa46e071723d6817e2486d003becc55f005c15610eaa576040517f3ee5aeb500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b80825d5050565b5f81815b848110156121be576121b4828787848181106121a8576121a861382d565b905060200201356129c4565b915060010161218a565b50949350505050565b6040517f70a082310000000000000000000000000000000000000000000000000000000081526001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000811660048301525f91908316906370a0823190602401602060405180830381865afa158015612247573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610cb59190613b04565b5f6001600160a01b03831661228660408601602087016139df565b6001600160a01b03161461229b57505f6112a8565b5f6122ac60608601604087016139df565b90506001600160a01b03811615806122cc57506001600160a01b03818116145b806122e85750826001600160a01b0316816001600160a01b0316145b95945050505050565b5f6122ff60208501856139df565b90505f85600381111561231457612314613c9a565b146123295761232686828588866129f0565b91505b815f0361233657506103db565b6001600160a01b038082165f9081526001602090815260408083209387168352929052908120908061236e60808801606089016139fa565b612376611dae565b915091505f61239761238786611f38565b612392868686611dbd565b611ffe565b9050808611156123ec576040517f8a678fbf0000000000000000000000000000000000000000000000000000000081526001600160a01b03861660048201526024810187905260448101829052606401610630565b6124008484846123fb8a612a9d565b612aee565b50505050505050505050565b5f8161241b6020850185613cc7565b61242b6040860160208701613dd1565b604086013560608701356124426080890189613e10565b61244f60a08b018b613765565b61245c60c08d018d6137c9565b6040516020016124769b9a99989796959493929190613eb1565b60405160208183030381529060405280519060200120905092915050565b5f60608501356040860135602086013511156124b3575f915050611f13565b808311156124c4575f915050611f13565b5f811180156125395750600483108061253957506124e86040870160208801613dd1565b7fffffffff00000000000000000000000000000000000000000000000000000000166125148486613f91565b7fffffffff000000000000000000000000000000000000000000000000000000001614155b15612547575f915050611f13565b365f6125566080890189613e10565b915091505f5b81811015612619575f8383838181106125775761257761382d565b606002919091013591505f905061258f836001613d46565b90505b83811080156125ba5750818585838181106125af576125af61382d565b9050606002015f0135145b156125cf576125c881613ff6565b9050612592565b6125fe8a8a8a6125e185888a8c61402d565b876040518060400160405280600481526020016004815250612e71565b612610575f9650505050505050611f13565b915061255c9050565b50600198975050505050505050565b5f611f138484845b5f83828461263f826020613d46565b9261264c93929190614057565b611f139161407e565b5f5f5f61266185612861565b919450925090506126b08661267960c08701876137c9565b600261268860208a018a613cc7565b600681111561269957612699613c9a565b146126a55760026126a8565b60015b878787611539565b365f6126bf60a0870187613765565b90925090505f8167ffffffffffffffff8111156126de576126de613640565b604051908082528060200260200182016040528015612707578160200160208202803683370190505b5090505f5b82811015612768576127438484838181106127295761272961382d565b905060200201602081019061273e91906139df565b6121c7565b8282815181106127555761275561382d565b602090810291909101015260010161270c565b506127c461277960208a018a6139df565b60208a013561278b60408c018c613ce5565b8080601f0160208091040260200160405190810160405280939291908181526020018383808284375f9201919091525061203a92505050565b5f5b82811015612400576128058282815181106127e3576127e361382d565b60200260200101516128008686858181106127295761272961382d565b612fa8565b94506128598a61281860c08b018b6137c9565b600388888781811061282c5761282c61382d565b905060200201602081019061284191906139df565b8e5f01602081019061285391906139df565b8b611539565b6001016127c6565b5f8080806128726060860186613765565b5f8181106128825761288261382d565b90506020028101906128949190613c68565b6128a2906020810190613cc7565b9050365f6128b36040880188613ce5565b909250905060028360068111156128cc576128cc613c9a565b03612904576128de60208801886139df565b6128ea83836004612628565b6128f684846024612630565b955095509550505050612945565b600383600681111561291857612918613c9a565b036129415761292982826004612628565b61293583836024612628565b6128f684846044612630565b5050505b9193909250565b5f63ffffffff821115610acf576040517f6dfcc6500000000000000000000000000000000000000000000000000000000081526020600482015260248101839052604401610630565b5f6129a963ffffffff808516908616613d46565b8263ffffffff16106129bb575f6122e8565b50929392505050565b5f8183106129de575f8281526020849052604090206112a8565b5f8381526020839052604090206112a8565b5f5f612a2587878787604051602001612a0c94939291906140ba565b6040516020818303038152906040528051906020012090565b90505f612a5a888888604051602001612a0c939291909283526001600160a01b03918216602084015216604082015260600190565b90505f612a6885845c613d46565b9050612a74838261217f565b612a7f81835c612fa8565b93508315612a9157612a91828261217f565b50505095945050505050565b5f6bffffffffffffffffffffffff821115610acf576040517f6dfcc6500000000000000000000000000000000000000000000000000000000081526060600482015260248101839052604401610630565b5f6004612b02600363ffffffff8716614124565b612b0d906001613d46565b612b1d9063ffffffff8616614124565b612b279190614137565b9050805f03612bda578454612b64906bffffffffffffffffffffffff8116906c01000000000000000000000000900463ffffffff16868686612fb9565b85547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166c0100000000000000000000000063ffffffff8616027fffffffffffffffffffffffffffffffffffffffff00000000000000000000000016176bffffffffffffffffffffffff919091161785556103db565b80600103612cc5578454612c399070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff16868686612fb9565b85546fffffffffffffffffffffffffffffffff167c010000000000000000000000000000000000000000000000000000000063ffffffff8616027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff16177001000000000000000000000000000000006bffffffffffffffffffffffff92909216919091021785556103db565b80600203612d81576001850154612d04906bffffffffffffffffffffffff8116906c01000000000000000000000000900463ffffffff16868686612fb9565b6001860180547fffffffffffffffffffffffffffffffff00000000000000000000000000000000166c0100000000000000000000000063ffffffff8716027fffffffffffffffffffffffffffffffffffffffff00000000000000000000000016176bffffffffffffffffffffffff929092169190911790556103db565b6001850154612ddb9070010000000000000000000000000000000081046bffffffffffffffffffffffff16907c0100000000000000000000000000000000000000000000000000000000900463ffffffff16868686612fb9565b6001860180546bffffffffffffffffffffffff909216700100000000000000000000000000000000027fffffffff000000000000000000000000ffffffffffffffffffffffffffffffff63ffffffff87167c010000000000000000000000000000000000000000000000000000000002166fffffffffffffffffffffffffffffffff909316929092179190911790555050505050565b5f80612e8560ff600886901c16602061414a565b8360200151612e949190613d46565b90505f612ea2898984612630565b905060ff851680612ec257612eb8888884612fdb565b9350505050612f9d565b60018103612f00578451612ed7908390613d46565b9250612eb88b8b8b8b8b60208c901c60405180604001604052808b81526020018b815250612e71565b612f0b602084613d46565b92506002811480612f1c5750600381145b15612f3157612eb88b8b8b8b8b8b898961303c565b60048103612f7457612eb888888c868d612f4b8883613d46565b92612f5893929190614057565b604051612f66929190614161565b604051908190039020612fdb565b612f978b8b858c612f858783613d46565b92612f9293929190614057565b613130565b93505050505b979650505050505050565b5f80828403848111159081026122e8565b5f81612fc787878787612995565b612fd19190614170565b9695505050505050565b5f5f5b838110156130325736858583818110612ff957612ff961382d565b905060600201905080602001358410158015613019575080604001358411155b15613029576001925050506112a8565b50600101612fde565b505f949350505050565b5f5f60028560ff16036130af575060ff601885901c166080811061306d578261306782610100613c55565b11613072565b828110155b15613080575f91505061152d565b608081106130a15761309481610100613c55565b61309e9084613c55565b90505b6130ac816001613d46565b92505b82811015613120575f6040518060400160405280868152602001601088901c60ff168460206130de919061414a565b6130e8919061414a565b6130f29088613d46565b905290506131098b8b8b8b8b60208c901c87612e71565b613117575f9250505061152d565b506001016130af565b5060019998505050505050505050565b5f60015b6131416060860186613765565b90508110156130325760066131596060870187613765565b838181106131695761316961382d565b905060200281019061317b9190613c68565b613189906020810190613cc7565b600681111561319a5761319a613c9a565b1480156131dc57506131dc6131b26060870187613765565b838181106131c2576131c261382d565b90506020028101906131d49190613c68565b868686612494565b156131eb5760019150506112a8565b600101613134565b5080545f8255600302905f5260205f2090610eaa91905f5b808211156105635780830180547fffffffffffffffffffffffff00000000000000000000000000000000000000009081168255600182018054909116905560020180547fffffffffffffffff00000000000000000000000000000000000000000000000016905560030161320b565b6001600160a01b038116811461144d575f5ffd5b5f5f5f5f5f60a086880312156132a2575f5ffd5b8535945060208601356132b48161327a565b935060408601356132c48161327a565b925060608601359150608086013567ffffffffffffffff8111156132e6575f5ffd5b860160a081890312156132f7575f5ffd5b809150509295509295909350565b602080825282518282018190525f918401906040840190835b81811015613389576133738385516001600160a01b0381511682526001600160a01b0360208201511660208301526001600160a01b03604082015116604083015263ffffffff60608201511660608301525050565b602093909301926080929092019160010161331e565b509095945050505050565b5f5f83601f8401126133a4575f5ffd5b50813567ffffffffffffffff8111156133bb575f5ffd5b6020830191508360208260051b85010111156133d5575f5ffd5b9250929050565b5f5f5f604084860312156133ee575f5ffd5b83359250602084013567ffffffffffffffff81111561340b575f5ffd5b61341786828701613394565b9497909650939450505050565b5f60208284031215613434575f5ffd5b5035919050565b5f5f5f5f6040858703121561344e575f5ffd5b843567ffffffffffffffff811115613464575f5ffd5b8501601f81018713613474575f5ffd5b803567ffffffffffffffff81111561348a575f5ffd5b8760208260071b840101111561349e575f5ffd5b60209182019550935085013567ffffffffffffffff8111156134be575f5ffd5b6134ca87828801613394565b95989497509550505050565b6135238282516001600160a01b0381511682526001600160a01b0360208201511660208301526001600160a01b03604082015116604083015263ffffffff60608201511660608301525050565b60208101516080830152604081015160a0830152606081015160c083015260808101516bffffffffffffffffffffffff81511660e084015263ffffffff6020820151166101008401526bffffffffffffffffffffffff604082015116610120840152606081015161359d61014085018263ffffffff169052565b5060808101516bffffffffffffffffffffffff81166101608501525060a081015163ffffffff81166101808501525060c08101516bffffffffffffffffffffffff81166101a08501525060e0015163ffffffff81166101c0840152505050565b602080825282518282018190525f918401906040840190835b81811015613389576136298385516134d6565b602093909301926101e09290920191600101613616565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b604051601f8201601f1916810167ffffffffffffffff8111828210171561369657613696613640565b604052919050565b63ffffffff8116811461144d575f5ffd5b5f5f82840360a08112156136c1575f5ffd5b60808112156136ce575f5ffd5b506040516080810167ffffffffffffffff811182821017156136f2576136f2613640565b60405283356137008161327a565b815260208401356137108161327a565b602082015260408401356137238161327a565b604082015260608401356137368161369e565b60608201529150608083013561374b8161327a565b809150509250929050565b6101e08101610cb582846134d6565b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613798575f5ffd5b83018035915067ffffffffffffffff8211156137b2575f5ffd5b6020019150600581901b36038213156133d5575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe18436030181126137fc575f5ffd5b83018035915067ffffffffffffffff821115613816575f5ffd5b6020019150600781901b36038213156133d5575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8183360301811261388c575f5ffd5b9190910192915050565b80516138a18161327a565b919050565b5f602082840312156138b6575f5ffd5b81516112a88161327a565b81356138cc8161327a565b81547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b03821617825550602082013561390c8161327a565b6001820180547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b038316179055506002810160408301356139548161327a565b81547fffffffffffffffffffffffff0000000000000000000000000000000000000000166001600160a01b0382161782555060608301356139948161369e565b81547fffffffffffffffff00000000ffffffffffffffffffffffffffffffffffffffff1660a09190911b77ffffffff0000000000000000000000000000000000000000161790555050565b5f602082840312156139ef575f5ffd5b81356112a88161327a565b5f60208284031215613a0a575f5ffd5b81356112a88161369e565b5f5f60408385031215613a26575f5ffd5b825167ffffffffffffffff811115613a3c575f5ffd5b8301601f81018513613a4c575f5ffd5b805167ffffffffffffffff811115613a6657613a66613640565b8060051b613a766020820161366d565b91825260208184018101929081019088841115613a91575f5ffd5b6020850194505b83851015613abf5784519250613aad8361327a565b82825260209485019490910190613a98565b8096505050505050613ad360208401613896565b90509250929050565b801515811461144d575f5ffd5b5f60208284031215613af9575f5ffd5b81516112a881613adc565b5f60208284031215613b14575f5ffd5b5051919050565b5f60208284031215613b2b575f5ffd5b81356112a881613adc565b8183526020830192505f815f5b84811015613bc5578135613b568161327a565b6001600160a01b031686526020820135613b6f8161327a565b6001600160a01b031660208701526040820135613b8b8161327a565b6001600160a01b031660408701526060820135613ba78161369e565b63ffffffff1660608701526080958601959190910190600101613b43565b5093949350505050565b8881526001600160a01b038816602082015286151560408201526001600160a01b03861660608201528460808201528360a082015260e060c08201525f613c1a60e083018486613b36565b9a9950505050505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b81810381811115610cb557610cb5613c28565b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0183360301811261388c575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b5f60208284031215613cd7575f5ffd5b8135600781106112a8575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613d18575f5ffd5b83018035915067ffffffffffffffff821115613d32575f5ffd5b6020019150368190038213156133d5575f5ffd5b80820180821115610cb557610cb5613c28565b5f5f60408385031215613d6a575f5ffd5b505080516020909101519092909150565b6001600160a01b0385168152836020820152608060408201525f8351806080840152806020860160a085015e5f60a0828501015260a0601f19601f83011684010191505060ff8316606083015295945050505050565b5f60208284031215613de1575f5ffd5b81357fffffffff00000000000000000000000000000000000000000000000000000000811681146112a8575f5ffd5b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112613e43575f5ffd5b83018035915067ffffffffffffffff821115613e5d575f5ffd5b60200191506060810236038213156133d5575f5ffd5b8183526020830192505f815f5b84811015613bc5578135613e938161327a565b6001600160a01b031686526020958601959190910190600101613e80565b5f61010082016001600160a01b038e16835260078d10613ed357613ed3613c9a565b602083018d90527fffffffff000000000000000000000000000000000000000000000000000000008c166040840152606083018b9052608083018a905261010060a08401528790528761012083015f5b89811015613f555782358252602080840135908301526040808401359083015260609283019290910190600101613f23565b5083810360c0850152613f6981888a613e73565b91505082810360e0840152613f7f818587613b36565b9e9d5050505050505050505050505050565b80357fffffffff000000000000000000000000000000000000000000000000000000008116906004841015611ff7577fffffffff00000000000000000000000000000000000000000000000000000000808560040360031b1b82161691505092915050565b5f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff820361402657614026613c28565b5060010190565b5f5f8585111561403b575f5ffd5b83861115614047575f5ffd5b5050606083020193919092039150565b5f5f85851115614065575f5ffd5b83861115614071575f5ffd5b5050820193919092039150565b80356020831015610cb5577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff602084900360031b1b1692915050565b8481526001600160a01b0384811660208301528316604082015260808101600483106140e8576140e8613c9a565b82606083015295945050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b5f82614132576141326140f7565b500490565b5f82614145576141456140f7565b500690565b8082028115828204841417610cb557610cb5613c28565b818382375f9101908152919050565b6bffffffffffffffffffffffff8181168382160190811115610cb557610cb5613c2856'

export const sandboxRouterBytecode: Hex =
  '0x6080604052348015600e575f5ffd5b506105db8061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610029575f3560e01c806304e45aaf1461002d575b5f5ffd5b61004061003b36600461049b565b610052565b60405190815260200160405180910390f35b5f8061006460608401604085016104b4565b6100769062ffffff16620f424061050a565b610084906080850135610523565b90505f620f4240610098602086018661055e565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815230600482015273ffffffffffffffffffffffffffffffffffffffff91909116906370a0823190602401602060405180830381865afa158015610102573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906101269190610579565b6101309190610523565b905061013c8282610590565b8261014d604087016020880161055e565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815230600482015273ffffffffffffffffffffffffffffffffffffffff91909116906370a0823190602401602060405180830381865afa1580156101b7573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906101db9190610579565b6101e59190610523565b6101ef91906105a3565b92508360a00135831015610241576040517f4e86d23a0000000000000000000000000000000000000000000000000000000081526004810184905260a085013560248201526044015b60405180910390fd5b61027633306080870135610258602089018961055e565b73ffffffffffffffffffffffffffffffffffffffff169291906102be565b6102b7610289608086016060870161055e565b8461029a604088016020890161055e565b73ffffffffffffffffffffffffffffffffffffffff169190610320565b5050919050565b6102cc848484846001610380565b61031a576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff85166004820152602401610238565b50505050565b61032d8383836001610413565b61037b576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff84166004820152602401610238565b505050565b6040517f23b872dd000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8781166004528616602452604485905291602083606481808c5af1925060015f511483166104025783831516156103f6573d5f823e3d81fd5b5f883b113d1516831692505b604052505f60605295945050505050565b6040517fa9059cbb000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8616600452602485905291602083604481808b5af1925060015f5114831661048f578383151615610483573d5f823e3d81fd5b5f873b113d1516831692505b60405250949350505050565b5f60e08284031280156104ac575f5ffd5b509092915050565b5f602082840312156104c4575f5ffd5b813562ffffff811681146104d6575f5ffd5b9392505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8181038181111561051d5761051d6104dd565b92915050565b808202811582820484141761051d5761051d6104dd565b73ffffffffffffffffffffffffffffffffffffffff8116811461055b575f5ffd5b50565b5f6020828403121561056e575f5ffd5b81356104d68161053a565b5f60208284031215610589575f5ffd5b5051919050565b8082018082111561051d5761051d6104dd565b5f826105d6577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b50049056'

export const sandboxRouterDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b5060043610610029575f3560e01c806304e45aaf1461002d575b5f5ffd5b61004061003b36600461049b565b610052565b60405190815260200160405180910390f35b5f8061006460608401604085016104b4565b6100769062ffffff16620f424061050a565b610084906080850135610523565b90505f620f4240610098602086018661055e565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815230600482015273ffffffffffffffffffffffffffffffffffffffff91909116906370a0823190602401602060405180830381865afa158015610102573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906101269190610579565b6101309190610523565b905061013c8282610590565b8261014d604087016020880161055e565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815230600482015273ffffffffffffffffffffffffffffffffffffffff91909116906370a0823190602401602060405180830381865afa1580156101b7573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906101db9190610579565b6101e59190610523565b6101ef91906105a3565b92508360a00135831015610241576040517f4e86d23a0000000000000000000000000000000000000000000000000000000081526004810184905260a085013560248201526044015b60405180910390fd5b61027633306080870135610258602089018961055e565b73ffffffffffffffffffffffffffffffffffffffff169291906102be565b6102b7610289608086016060870161055e565b8461029a604088016020890161055e565b73ffffffffffffffffffffffffffffffffffffffff169190610320565b5050919050565b6102cc848484846001610380565b61031a576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff85166004820152602401610238565b50505050565b61032d8383836001610413565b61037b576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff84166004820152602401610238565b505050565b6040517f23b872dd000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8781166004528616602452604485905291602083606481808c5af1925060015f511483166104025783831516156103f6573d5f823e3d81fd5b5f883b113d1516831692505b604052505f60605295945050505050565b6040517fa9059cbb000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8616600452602485905291602083604481808b5af1925060015f5114831661048f578383151615610483573d5f823e3d81fd5b5f873b113d1516831692505b60405250949350505050565b5f60e08284031280156104ac575f5ffd5b509092915050565b5f602082840312156104c4575f5ffd5b813562ffffff811681146104d6575f5ffd5b9392505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8181038181111561051d5761051d6104dd565b92915050565b808202811582820484141761051d5761051d6104dd565b73ffffffffffffffffffffffffffffffffffffffff8116811461055b575f5ffd5b50565b5f6020828403121561056e575f5ffd5b81356104d68161053a565b5f60208284031215610589575f5ffd5b5051919050565b8082018082111561051d5761051d6104dd565b5f826105d6577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b50049056'

export const sandboxSafeBytecode: Hex =
  '0x60a0604052336080523480156012575f5ffd5b506080516109686100395f395f818161010b01528181610452015261052701526109685ff3fe6080604052600436106100b0575f3560e01c8063a0e67e2b11610066578063cc2f84521161004c578063cc2f8452146101f8578063e75235b814610225578063ffa1ad7414610238575f5ffd5b8063a0e67e2b146101b4578063affed0e0146101d5575f5ffd5b8063468721a711610096578063468721a7146101485780635624b25b14610167578063610b592514610193575f5ffd5b80632d9ad53d146100bb5780632f54bf6e146100ef575f5ffd5b366100b757005b5f5ffd5b3480156100c6575f5ffd5b506100da6100d53660046106a8565b610280565b60405190151581526020015b60405180910390f35b3480156100fa575f5ffd5b506100da6101093660046106a8565b7f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff90811691161490565b348015610153575f5ffd5b506100da6101623660046106c8565b6102c5565b348015610172575f5ffd5b50610186610181366004610769565b6103e3565b6040516100e691906107d5565b34801561019e575f5ffd5b506101b26101ad3660046106a8565b61043a565b005b3480156101bf575f5ffd5b506101c8610503565b6040516100e69190610837565b3480156101e0575f5ffd5b506101ea60015481565b6040519081526020016100e6565b348015610203575f5ffd5b50610217610212366004610849565b610595565b6040516100e6929190610871565b348015610230575f5ffd5b5060016101ea565b348015610243575f5ffd5b506101866040518060400160405280600581526020017f312e342e3100000000000000000000000000000000000000000000000000000081525081565b5f805473ffffffffffffffffffffffffffffffffffffffff83811691161480156102bf575073ffffffffffffffffffffffffffffffffffffffff821615155b92915050565b5f805473ffffffffffffffffffffffffffffffffffffffff16331415806102ee575060ff821615155b15610325576040517f3d693ada00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b8573ffffffffffffffffffffffffffffffffffffffff1685858560405161034d9291906108a8565b5f6040518083038185875af1925050503d805f8114610387576040519150601f19603f3d011682016040523d82523d5f602084013e61038c565b606091505b509091505080156103da575f805460405173ffffffffffffffffffffffffffffffffffffffff909116917f6895c13664aa4f67288b25d7a21d7aaa34916e355fb9b6fae0a139a9085becb891a25b95945050505050565b60606103f08260206108e4565b67ffffffffffffffff811115610408576104086108fb565b6040519080825280601f01601f191660200182016040528015610432576020820181803683370190505b509392505050565b3373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016146104a9576040517f3d693ada00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f80547fffffffffffffffffffffffff00000000000000000000000000000000000000001673ffffffffffffffffffffffffffffffffffffffff831617815560018054909182916104fb908390610928565b909155505050565b604080516001808252818301909252606091602080830190803683370190505090507f0000000000000000000000000000000000000000000000000000000000000000815f815181106105585761055861093b565b602002602001019073ffffffffffffffffffffffffffffffffffffffff16908173ffffffffffffffffffffffffffffffffffffffff168152505090565b5f80546060919073ffffffffffffffffffffffffffffffffffffffff16156105be5760016105c0565b5f5b60ff1667ffffffffffffffff8111156105db576105db6108fb565b604051908082528060200260200182016040528015610604578160200160208202803683370190505b50805190925015610676575f8054835173ffffffffffffffffffffffffffffffffffffffff90911691849161063b5761063b61093b565b602002602001019073ffffffffffffffffffffffffffffffffffffffff16908173ffffffffffffffffffffffffffffffffffffffff16815250505b5060019250929050565b803573ffffffffffffffffffffffffffffffffffffffff811681146106a3575f5ffd5b919050565b5f602082840312156106b8575f5ffd5b6106c182610680565b9392505050565b5f5f5f5f5f608086880312156106dc575f5ffd5b6106e586610680565b945060208601359350604086013567ffffffffffffffff811115610707575f5ffd5b8601601f81018813610717575f5ffd5b803567ffffffffffffffff81111561072d575f5ffd5b88602082840101111561073e575f5ffd5b60209190910193509150606086013560ff8116811461075b575f5ffd5b809150509295509295909350565b5f5f6040838503121561077a575f5ffd5b50508035926020909101359150565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f6106c16020830184610789565b5f8151808452602084019350602083015f5b8281101561082d57815173ffffffffffffffffffffffffffffffffffffffff168652602095860195909101906001016107f9565b5093949350505050565b602081525f6106c160208301846107e7565b5f5f6040838503121561085a575f5ffd5b61086383610680565b946020939093013593505050565b604081525f61088360408301856107e7565b905073ffffffffffffffffffffffffffffffffffffffff831660208301529392505050565b818382375f9101908152919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b80820281158282048414176102bf576102bf6108b7565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b808201808211156102bf576102bf6108b7565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd'

export const sandboxSafeDeployedBytecode: Hex =
  '0x6080604052600436106100b0575f3560e01c8063a0e67e2b11610066578063cc2f84521161004c578063cc2f8452146101f8578063e75235b814610225578063ffa1ad7414610238575f5ffd5b8063a0e67e2b146101b4578063affed0e0146101d5575f5ffd5b8063468721a711610096578063468721a7146101485780635624b25b14610167578063610b592514610193575f5ffd5b80632d9ad53d146100bb5780632f54bf6e146100ef575f5ffd5b366100b757005b5f5ffd5b3480156100c6575f5ffd5b506100da6100d53660046106a8565b610280565b60405190151581526020015b60405180910390f35b3480156100fa575f5ffd5b506100da6101093660046106a8565b7f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff90811691161490565b348015610153575f5ffd5b506100da6101623660046106c8565b6102c5565b348015610172575f5ffd5b50610186610181366004610769565b6103e3565b6040516100e691906107d5565b34801561019e575f5ffd5b506101b26101ad3660046106a8565b61043a565b005b3480156101bf575f5ffd5b506101c8610503565b6040516100e69190610837565b3480156101e0575f5ffd5b506101ea60015481565b6040519081526020016100e6565b348015610203575f5ffd5b50610217610212366004610849565b610595565b6040516100e6929190610871565b348015610230575f5ffd5b5060016101ea565b348015610243575f5ffd5b506101866040518060400160405280600581526020017f312e342e3100000000000000000000000000000000000000000000000000000081525081565b5f805473ffffffffffffffffffffffffffffffffffffffff83811691161480156102bf575073ffffffffffffffffffffffffffffffffffffffff821615155b92915050565b5f805473ffffffffffffffffffffffffffffffffffffffff16331415806102ee575060ff821615155b15610325576040517f3d693ada00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b8573ffffffffffffffffffffffffffffffffffffffff1685858560405161034d9291906108a8565b5f6040518083038185875af1925050503d805f8114610387576040519150601f19603f3d011682016040523d82523d5f602084013e61038c565b606091505b509091505080156103da575f805460405173ffffffffffffffffffffffffffffffffffffffff909116917f6895c13664aa4f67288b25d7a21d7aaa34916e355fb9b6fae0a139a9085becb891a25b95945050505050565b60606103f08260206108e4565b67ffffffffffffffff811115610408576104086108fb565b6040519080825280601f01601f191660200182016040528015610432576020820181803683370190505b509392505050565b3373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016146104a9576040517f3d693ada00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f80547fffffffffffffffffffffffff00000000000000000000000000000000000000001673ffffffffffffffffffffffffffffffffffffffff831617815560018054909182916104fb908390610928565b909155505050565b604080516001808252818301909252606091602080830190803683370190505090507f0000000000000000000000000000000000000000000000000000000000000000815f815181106105585761055861093b565b602002602001019073ffffffffffffffffffffffffffffffffffffffff16908173ffffffffffffffffffffffffffffffffffffffff168152505090565b5f80546060919073ffffffffffffffffffffffffffffffffffffffff16156105be5760016105c0565b5f5b60ff1667ffffffffffffffff8111156105db576105db6108fb565b604051908082528060200260200182016040528015610604578160200160208202803683370190505b50805190925015610676575f8054835173ffffffffffffffffffffffffffffffffffffffff90911691849161063b5761063b61093b565b602002602001019073ffffffffffffffffffffffffffffffffffffffff16908173ffffffffffffffffffffffffffffffffffffffff16815250505b5060019250929050565b803573ffffffffffffffffffffffffffffffffffffffff811681146106a3575f5ffd5b919050565b5f602082840312156106b8575f5ffd5b6106c182610680565b9392505050565b5f5f5f5f5f608086880312156106dc575f5ffd5b6106e586610680565b945060208601359350604086013567ffffffffffffffff811115610707575f5ffd5b8601601f81018813610717575f5ffd5b803567ffffffffffffffff81111561072d575f5ffd5b88602082840101111561073e575f5ffd5b60209190910193509150606086013560ff8116811461075b575f5ffd5b809150509295509295909350565b5f5f6040838503121561077a575f5ffd5b50508035926020909101359150565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f6106c16020830184610789565b5f8151808452602084019350602083015f5b8281101561082d57815173ffffffffffffffffffffffffffffffffffffffff168652602095860195909101906001016107f9565b5093949350505050565b602081525f6106c160208301846107e7565b5f5f6040838503121561085a575f5ffd5b61086383610680565b946020939093013593505050565b604081525f61088360408301856107e7565b905073ffffffffffffffffffffffffffffffffffffffff831660208301529392505050565b818382375f9101908152919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b80820281158282048414176102bf576102bf6108b7565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b808201808211156102bf576102bf6108b7565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd'

export const sandboxTokenBytecode: Hex =
  '0x610180604052348015610010575f5ffd5b50604051611ba0380380611ba083398101604081905261002f9161020d565b6040805180820190915260018152603160f81b602082015283908190818560036100598382610319565b5060046100668282610319565b5050506100788261012a60201b60201c565b610120526100858161012a565b61014052815160208084019190912060e052815190820120610100524660a05261011160e05161010051604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201529081019290925260608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b60805250503060c0525060ff16610160525061042f9050565b5f5f829050601f8151111561015d578260405163305a27a960e01b815260040161015491906103d7565b60405180910390fd5b80516101688261040c565b179392505050565b634e487b7160e01b5f52604160045260245ffd5b5f82601f830112610193575f5ffd5b81516001600160401b038111156101ac576101ac610170565b604051601f8201601f19908116603f011681016001600160401b03811182821017156101da576101da610170565b6040528181528382016020018510156101f1575f5ffd5b8160208501602083015e5f918101602001919091529392505050565b5f5f5f6060848603121561021f575f5ffd5b83516001600160401b03811115610234575f5ffd5b61024086828701610184565b602086015190945090506001600160401b0381111561025d575f5ffd5b61026986828701610184565b925050604084015160ff8116811461027f575f5ffd5b809150509250925092565b600181811c9082168061029e57607f821691505b6020821081036102bc57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f821115610314578282111561031457805f5260205f20601f840160051c60208510156102ed57505f5b90810190601f840160051c035f5b81811015610310575f838201556001016102fb565b5050505b505050565b81516001600160401b0381111561033257610332610170565b61034681610340845461028a565b846102c2565b6020601f821160018114610378575f83156103615750848201515b5f19600385901b1c1916600184901b1784556103d0565b5f84815260208120601f198516915b828110156103a75787850151825560209485019460019092019101610387565b50848210156103c457868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b805160208083015191908110156102bc575f1960209190910360031b1b16919050565b60805160a05160c05160e0516101005161012051610140516101605161171661048a5f395f6101a001525f610c7e01525f610c5301525f610af901525f610ad101525f610a2c01525f610a5601525f610a8001526117165ff3fe608060405234801561000f575f5ffd5b506004361061012f575f3560e01c80637ecebe00116100ad578063d505accf1161007d578063e3ee160e11610063578063e3ee160e146102b6578063e94a0102146102c9578063ef55bec614610301575f5ffd5b8063d505accf1461026b578063dd62ed3e1461027e575f5ffd5b80637ecebe001461022257806384b0196e1461023557806395d89b4114610250578063a9059cbb14610258575f5ffd5b8063313ce5671161010257806340c10f19116100e857806340c10f19146101d25780635a049a70146101e757806370a08231146101fa575f5ffd5b8063313ce567146101995780633644e515146101ca575f5ffd5b806306fdde0314610133578063095ea7b31461015157806318160ddd1461017457806323b872dd14610186575b5f5ffd5b61013b610314565b6040516101489190611393565b60405180910390f35b61016461015f3660046113c7565b6103a4565b6040519015158152602001610148565b6002545b604051908152602001610148565b6101646101943660046113ef565b6103bd565b60405160ff7f0000000000000000000000000000000000000000000000000000000000000000168152602001610148565b6101786103e0565b6101e56101e03660046113c7565b6103ee565b005b6101e56101f5366004611439565b6103fc565b610178610208366004611483565b6001600160a01b03165f9081526020819052604090205490565b610178610230366004611483565b6104cd565b61023d6104ea565b604051610148979695949392919061149c565b61013b610548565b6101646102663660046113c7565b610557565b6101e561027936600461154e565b610564565b61017861028c3660046115b4565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b6101e56102c43660046115e5565b6106d1565b6101646102d73660046113c7565b6001600160a01b03919091165f908152600860209081526040808320938352929052205460ff1690565b6101e561030f3660046115e5565b6107a6565b60606003805461032390611660565b80601f016020809104026020016040519081016040528092919081815260200182805461034f90611660565b801561039a5780601f106103715761010080835404028352916020019161039a565b820191905f5260205f20905b81548152906001019060200180831161037d57829003601f168201915b5050505050905090565b5f336103b18185856108cb565b60019150505b92915050565b5f336103ca8582856108dd565b6103d5858585610991565b506001949350505050565b5f6103e9610a20565b905090565b6103f88282610b49565b5050565b604080517f158b0a9edf7a828aad02f63cd515c68ef2f50ba807396f6d12842833a159742960208201526001600160a01b03871691810191909152606081018590525f90610463906080015b60405160208183030381529060405280519060200120610b96565b905061047181858585610bdd565b6001600160a01b0316866001600160a01b0316146104bb576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6104c58686610c09565b505050505050565b6001600160a01b0381165f908152600760205260408120546103b7565b5f6060805f5f5f60606104fb610c4c565b610503610c77565b604080515f808252602082019092527f0f000000000000000000000000000000000000000000000000000000000000009b939a50919850469750309650945092509050565b60606004805461032390611660565b5f336103b1818585610991565b834211156105a6576040517f62791302000000000000000000000000000000000000000000000000000000008152600481018590526024015b60405180910390fd5b5f7f6e71edae12b1b97f4d1f60370fef10105fa2faae0126114a169c64845d6126c98888886105f18c6001600160a01b03165f90815260076020526040902080546001810190915590565b6040805160208101969096526001600160a01b0394851690860152929091166060840152608083015260a082015260c0810186905260e0016040516020818303038152906040528051906020012090505f61064b82610b96565b90505f61065a82878787610bdd565b9050896001600160a01b0316816001600160a01b0316146106ba576040517f4b800e460000000000000000000000000000000000000000000000000000000081526001600160a01b0380831660048301528b16602482015260440161059d565b6106c58a8a8a6108cb565b50505050505050505050565b604080517f7c7c6cdb67a18743f49ec6fa9b35f50d52ed05cbed4cc592e13b44501c1a226760208201526001600160a01b03808c169282019290925290891660608201526080810188905260a0810187905260c0810186905260e081018590525f906107409061010001610448565b905061074e81858585610bdd565b6001600160a01b03168a6001600160a01b031614610798576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6106c58a8a8a8a8a8a610ca2565b604080517fd099cc98ef71107a616c4f0f941f04c322d8e254fe26b3c6668db87aae413de860208201526001600160a01b03808c169282019290925290891660608201526080810188905260a0810187905260c0810186905260e081018590525f906108159061010001610448565b905061082381858585610bdd565b6001600160a01b03168a6001600160a01b03161461086d576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b886001600160a01b03811633146108bc576040517fec442f050000000000000000000000000000000000000000000000000000000081526001600160a01b03909116600482015260240161059d565b506106c58a8a8a8a8a8a610ca2565b6108d88383836001610cf6565b505050565b6001600160a01b038381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff81101561098b578181101561097d576040517ffb8f41b20000000000000000000000000000000000000000000000000000000081526001600160a01b0384166004820152602481018290526044810183905260640161059d565b61098b84848484035f610cf6565b50505050565b6001600160a01b0383166109d3576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038216610a15576040517fec442f050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6108d8838383610dfa565b5f306001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016148015610a7857507f000000000000000000000000000000000000000000000000000000000000000046145b15610aa257507f000000000000000000000000000000000000000000000000000000000000000090565b6103e9604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201527f0000000000000000000000000000000000000000000000000000000000000000918101919091527f000000000000000000000000000000000000000000000000000000000000000060608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b6001600160a01b038216610b8b576040517fec442f050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6103f85f8383610dfa565b5f6103b7610ba2610a20565b836040517f19010000000000000000000000000000000000000000000000000000000000008152600281019290925260228201526042902090565b5f5f5f5f610bed88888888610f39565b925092509250610bfd828261101f565b50909695505050505050565b610c138282611122565b60405181906001600160a01b038416907f1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81905f90a35050565b60606103e97f00000000000000000000000000000000000000000000000000000000000000006111e3565b60606103e97f00000000000000000000000000000000000000000000000000000000000000006111e3565b610cac8383611220565b610cb68682611122565b60405181906001600160a01b038816907f98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5905f90a36104c5868686610991565b6001600160a01b038416610d38576040517fe602df050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038316610d7a576040517f94280d620000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561098b57826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b92584604051610dec91815260200190565b60405180910390a350505050565b6001600160a01b038316610e24578060025f828254610e1991906116b1565b90915550610ead9050565b6001600160a01b0383165f9081526020819052604090205481811015610e8f576040517fe450d38c0000000000000000000000000000000000000000000000000000000081526001600160a01b0385166004820152602481018290526044810183905260640161059d565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b038216610ec957600280548290039055610ee7565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef83604051610f2c91815260200190565b60405180910390a3505050565b5f80807f7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0841115610f7257505f91506003905082611015565b604080515f808252602082018084528a905260ff891692820192909252606081018790526080810186905260019060a0016020604051602081039080840390855afa158015610fc3573d5f5f3e3d5ffd5b50506040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe001519150506001600160a01b03811661100c57505f925060019150829050611015565b92505f91508190505b9450945094915050565b5f826003811115611032576110326116e9565b0361103b575050565b600182600381111561104f5761104f6116e9565b03611086576040517ff645eedf00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600282600381111561109a5761109a6116e9565b036110d4576040517ffce698f70000000000000000000000000000000000000000000000000000000081526004810182905260240161059d565b60038260038111156110e8576110e86116e9565b036103f8576040517fd78bce0c0000000000000000000000000000000000000000000000000000000081526004810182905260240161059d565b6001600160a01b0382165f9081526008602090815260408083208484529091529020548290829060ff1615611194576040517f8f7808c10000000000000000000000000000000000000000000000000000000081526001600160a01b039092166004830152602482015260440161059d565b50506001600160a01b039091165f9081526008602090815260408083209383529290522080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001179055565b60605f6111ef836112a8565b6040805160208082528183019092529192505f91906020820181803683375050509182525060208101929092525090565b81811665800000000000165f811561123f5761123a6112e8565b611247565b6112476112f2565b65ffffffffffff169050811984168111801561126557508119831681105b848490916104c5576040517f4a931c170000000000000000000000000000000000000000000000000000000081526004810192909252602482015260440161059d565b5f60ff8216601f8111156103b7576040517fb3512b0c00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f6103e9436112f8565b5f6103e9425b5f65ffffffffffff821115611343576040517f6dfcc650000000000000000000000000000000000000000000000000000000008152603060048201526024810183905260440161059d565b5090565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f6113a56020830184611347565b9392505050565b80356001600160a01b03811681146113c2575f5ffd5b919050565b5f5f604083850312156113d8575f5ffd5b6113e1836113ac565b946020939093013593505050565b5f5f5f60608486031215611401575f5ffd5b61140a846113ac565b9250611418602085016113ac565b929592945050506040919091013590565b803560ff811681146113c2575f5ffd5b5f5f5f5f5f60a0868803121561144d575f5ffd5b611456866113ac565b94506020860135935061146b60408701611429565b94979396509394606081013594506080013592915050565b5f60208284031215611493575f5ffd5b6113a5826113ac565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f6114d660e0830189611347565b82810360408401526114e88189611347565b606084018890526001600160a01b038716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b8181101561153d57835183526020938401939092019160010161151f565b50909b9a5050505050505050505050565b5f5f5f5f5f5f5f60e0888a031215611564575f5ffd5b61156d886113ac565b965061157b602089016113ac565b9550604088013594506060880135935061159760808901611429565b9699959850939692959460a0840135945060c09093013592915050565b5f5f604083850312156115c5575f5ffd5b6115ce836113ac565b91506115dc602084016113ac565b90509250929050565b5f5f5f5f5f5f5f5f5f6101208a8c0312156115fe575f5ffd5b6116078a6113ac565b985061161560208b016113ac565b975060408a0135965060608a0135955060808a0135945060a08a0135935061163f60c08b01611429565b989b979a50959894979396929550929360e081013593506101000135919050565b600181811c9082168061167457607f821691505b6020821081036116ab577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b808201808211156103b7577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd'

export const sandboxTokenDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b506004361061012f575f3560e01c80637ecebe00116100ad578063d505accf1161007d578063e3ee160e11610063578063e3ee160e146102b6578063e94a0102146102c9578063ef55bec614610301575f5ffd5b8063d505accf1461026b578063dd62ed3e1461027e575f5ffd5b80637ecebe001461022257806384b0196e1461023557806395d89b4114610250578063a9059cbb14610258575f5ffd5b8063313ce5671161010257806340c10f19116100e857806340c10f19146101d25780635a049a70146101e757806370a08231146101fa575f5ffd5b8063313ce567146101995780633644e515146101ca575f5ffd5b806306fdde0314610133578063095ea7b31461015157806318160ddd1461017457806323b872dd14610186575b5f5ffd5b61013b610314565b6040516101489190611393565b60405180910390f35b61016461015f3660046113c7565b6103a4565b6040519015158152602001610148565b6002545b604051908152602001610148565b6101646101943660046113ef565b6103bd565b60405160ff7f0000000000000000000000000000000000000000000000000000000000000000168152602001610148565b6101786103e0565b6101e56101e03660046113c7565b6103ee565b005b6101e56101f5366004611439565b6103fc565b610178610208366004611483565b6001600160a01b03165f9081526020819052604090205490565b610178610230366004611483565b6104cd565b61023d6104ea565b604051610148979695949392919061149c565b61013b610548565b6101646102663660046113c7565b610557565b6101e561027936600461154e565b610564565b61017861028c3660046115b4565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b6101e56102c43660046115e5565b6106d1565b6101646102d73660046113c7565b6001600160a01b03919091165f908152600860209081526040808320938352929052205460ff1690565b6101e561030f3660046115e5565b6107a6565b60606003805461032390611660565b80601f016020809104026020016040519081016040528092919081815260200182805461034f90611660565b801561039a5780601f106103715761010080835404028352916020019161039a565b820191905f5260205f20905b81548152906001019060200180831161037d57829003601f168201915b5050505050905090565b5f336103b18185856108cb565b60019150505b92915050565b5f336103ca8582856108dd565b6103d5858585610991565b506001949350505050565b5f6103e9610a20565b905090565b6103f88282610b49565b5050565b604080517f158b0a9edf7a828aad02f63cd515c68ef2f50ba807396f6d12842833a159742960208201526001600160a01b03871691810191909152606081018590525f90610463906080015b60405160208183030381529060405280519060200120610b96565b905061047181858585610bdd565b6001600160a01b0316866001600160a01b0316146104bb576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6104c58686610c09565b505050505050565b6001600160a01b0381165f908152600760205260408120546103b7565b5f6060805f5f5f60606104fb610c4c565b610503610c77565b604080515f808252602082019092527f0f000000000000000000000000000000000000000000000000000000000000009b939a50919850469750309650945092509050565b60606004805461032390611660565b5f336103b1818585610991565b834211156105a6576040517f62791302000000000000000000000000000000000000000000000000000000008152600481018590526024015b60405180910390fd5b5f7f6e71edae12b1b97f4d1f60370fef10105fa2faae0126114a169c64845d6126c98888886105f18c6001600160a01b03165f90815260076020526040902080546001810190915590565b6040805160208101969096526001600160a01b0394851690860152929091166060840152608083015260a082015260c0810186905260e0016040516020818303038152906040528051906020012090505f61064b82610b96565b90505f61065a82878787610bdd565b9050896001600160a01b0316816001600160a01b0316146106ba576040517f4b800e460000000000000000000000000000000000000000000000000000000081526001600160a01b0380831660048301528b16602482015260440161059d565b6106c58a8a8a6108cb565b50505050505050505050565b604080517f7c7c6cdb67a18743f49ec6fa9b35f50d52ed05cbed4cc592e13b44501c1a226760208201526001600160a01b03808c169282019290925290891660608201526080810188905260a0810187905260c0810186905260e081018590525f906107409061010001610448565b905061074e81858585610bdd565b6001600160a01b03168a6001600160a01b031614610798576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6106c58a8a8a8a8a8a610ca2565b604080517fd099cc98ef71107a616c4f0f941f04c322d8e254fe26b3c6668db87aae413de860208201526001600160a01b03808c169282019290925290891660608201526080810188905260a0810187905260c0810186905260e081018590525f906108159061010001610448565b905061082381858585610bdd565b6001600160a01b03168a6001600160a01b03161461086d576040517f77c207f400000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b886001600160a01b03811633146108bc576040517fec442f050000000000000000000000000000000000000000000000000000000081526001600160a01b03909116600482015260240161059d565b506106c58a8a8a8a8a8a610ca2565b6108d88383836001610cf6565b505050565b6001600160a01b038381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff81101561098b578181101561097d576040517ffb8f41b20000000000000000000000000000000000000000000000000000000081526001600160a01b0384166004820152602481018290526044810183905260640161059d565b61098b84848484035f610cf6565b50505050565b6001600160a01b0383166109d3576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038216610a15576040517fec442f050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6108d8838383610dfa565b5f306001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016148015610a7857507f000000000000000000000000000000000000000000000000000000000000000046145b15610aa257507f000000000000000000000000000000000000000000000000000000000000000090565b6103e9604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201527f0000000000000000000000000000000000000000000000000000000000000000918101919091527f000000000000000000000000000000000000000000000000000000000000000060608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b6001600160a01b038216610b8b576040517fec442f050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6103f85f8383610dfa565b5f6103b7610ba2610a20565b836040517f19010000000000000000000000000000000000000000000000000000000000008152600281019290925260228201526042902090565b5f5f5f5f610bed88888888610f39565b925092509250610bfd828261101f565b50909695505050505050565b610c138282611122565b60405181906001600160a01b038416907f1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81905f90a35050565b60606103e97f00000000000000000000000000000000000000000000000000000000000000006111e3565b60606103e97f00000000000000000000000000000000000000000000000000000000000000006111e3565b610cac8383611220565b610cb68682611122565b60405181906001600160a01b038816907f98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5905f90a36104c5868686610991565b6001600160a01b038416610d38576040517fe602df050000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038316610d7a576040517f94280d620000000000000000000000000000000000000000000000000000000081525f600482015260240161059d565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561098b57826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b92584604051610dec91815260200190565b60405180910390a350505050565b6001600160a01b038316610e24578060025f828254610e1991906116b1565b90915550610ead9050565b6001600160a01b0383165f9081526020819052604090205481811015610e8f576040517fe450d38c0000000000000000000000000000000000000000000000000000000081526001600160a01b0385166004820152602481018290526044810183905260640161059d565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b038216610ec957600280548290039055610ee7565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef83604051610f2c91815260200190565b60405180910390a3505050565b5f80807f7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0841115610f7257505f91506003905082611015565b604080515f808252602082018084528a905260ff891692820192909252606081018790526080810186905260019060a0016020604051602081039080840390855afa158015610fc3573d5f5f3e3d5ffd5b50506040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe001519150506001600160a01b03811661100c57505f925060019150829050611015565b92505f91508190505b9450945094915050565b5f826003811115611032576110326116e9565b0361103b575050565b600182600381111561104f5761104f6116e9565b03611086576040517ff645eedf00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b600282600381111561109a5761109a6116e9565b036110d4576040517ffce698f70000000000000000000000000000000000000000000000000000000081526004810182905260240161059d565b60038260038111156110e8576110e86116e9565b036103f8576040517fd78bce0c0000000000000000000000000000000000000000000000000000000081526004810182905260240161059d565b6001600160a01b0382165f9081526008602090815260408083208484529091529020548290829060ff1615611194576040517f8f7808c10000000000000000000000000000000000000000000000000000000081526001600160a01b039092166004830152602482015260440161059d565b50506001600160a01b039091165f9081526008602090815260408083209383529290522080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001179055565b60605f6111ef836112a8565b6040805160208082528183019092529192505f91906020820181803683375050509182525060208101929092525090565b81811665800000000000165f811561123f5761123a6112e8565b611247565b6112476112f2565b65ffffffffffff169050811984168111801561126557508119831681105b848490916104c5576040517f4a931c170000000000000000000000000000000000000000000000000000000081526004810192909252602482015260440161059d565b5f60ff8216601f8111156103b7576040517fb3512b0c00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f6103e9436112f8565b5f6103e9425b5f65ffffffffffff821115611343576040517f6dfcc650000000000000000000000000000000000000000000000000000000008152603060048201526024810183905260440161059d565b5090565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f6113a56020830184611347565b9392505050565b80356001600160a01b03811681146113c2575f5ffd5b919050565b5f5f604083850312156113d8575f5ffd5b6113e1836113ac565b946020939093013593505050565b5f5f5f60608486031215611401575f5ffd5b61140a846113ac565b9250611418602085016113ac565b929592945050506040919091013590565b803560ff811681146113c2575f5ffd5b5f5f5f5f5f60a0868803121561144d575f5ffd5b611456866113ac565b94506020860135935061146b60408701611429565b94979396509394606081013594506080013592915050565b5f60208284031215611493575f5ffd5b6113a5826113ac565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f6114d660e0830189611347565b82810360408401526114e88189611347565b606084018890526001600160a01b038716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b8181101561153d57835183526020938401939092019160010161151f565b50909b9a5050505050505050505050565b5f5f5f5f5f5f5f60e0888a031215611564575f5ffd5b61156d886113ac565b965061157b602089016113ac565b9550604088013594506060880135935061159760808901611429565b9699959850939692959460a0840135945060c09093013592915050565b5f5f604083850312156115c5575f5ffd5b6115ce836113ac565b91506115dc602084016113ac565b90509250929050565b5f5f5f5f5f5f5f5f5f6101208a8c0312156115fe575f5ffd5b6116078a6113ac565b985061161560208b016113ac565b975060408a0135965060608a0135955060808a0135945060a08a0135935061163f60c08b01611429565b989b979a50959894979396929550929360e081013593506101000135919050565b600181811c9082168061167457607f821691505b6020821081036116ab577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b808201808211156103b7577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd'

export const sandboxUsdcBytecode: Hex =
  '0x610160604052348015610010575f5ffd5b50604051611fe1380380611fe183398101604081905261002f91610198565b80604051806040016040528060018152602001601960f91b81525060405180602001604052805f81525060405180602001604052805f815250816003908161007791906102d7565b50600461008482826102d7565b5050506100968261013e60201b60201c565b610120526100a38161013e565b61014052815160208084019190912060e052815190820120610100524660a05261012f60e05161010051604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201529081019290925260608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b60805250503060c052506103ed565b5f5f829050601f81511115610171578260405163305a27a960e01b81526004016101689190610395565b60405180910390fd5b805161017c826103ca565b179392505050565b634e487b7160e01b5f52604160045260245ffd5b5f602082840312156101a8575f5ffd5b81516001600160401b038111156101bd575f5ffd5b8201601f810184136101cd575f5ffd5b80516001600160401b038111156101e6576101e6610184565b604051601f8201601f19908116603f011681016001600160401b038111828210171561021457610214610184565b60405281815282820160200186101561022b575f5ffd5b8160208401602083015e5f91810160200191909152949350505050565b600181811c9082168061025c57607f821691505b60208210810361027a57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156102d257828211156102d257805f5260205f20601f840160051c60208510156102ab57505f5b90810190601f840160051c035f5b818110156102ce575f838201556001016102b9565b5050505b505050565b81516001600160401b038111156102f0576102f0610184565b610304816102fe8454610248565b84610280565b6020601f821160018114610336575f831561031f5750848201515b5f19600385901b1c1916600184901b17845561038e565b5f84815260208120601f198516915b828110156103655787850151825560209485019460019092019101610345565b508482101561038257868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b8051602080830151919081101561027a575f1960209190910360031b1b16919050565b60805160a05160c05160e051610100516101205161014051611ba361043e5f395f610cd901525f61099a01525f610c2801525f610c0001525f610b5b01525f610b8501525f610baf0152611ba35ff3fe608060405234801561000f575f5ffd5b5060043610610184575f3560e01c806384b0196e116100dd578063cf09299511610088578063e3ee160e11610063578063e3ee160e146103aa578063e94a0102146103bd578063ef55bec614610402575f5ffd5b8063cf0929951461033f578063d505accf14610352578063dd62ed3e14610365575f5ffd5b80639fd5a6cf116100b85780639fd5a6cf14610306578063a9059cbb14610319578063b7b728991461032c575f5ffd5b806384b0196e1461029f57806388b7ab63146102ba57806395d89b41146102cd575f5ffd5b80633644e5151161013d5780635a049a70116101185780635a049a701461022257806370a08231146102355780637ecebe001461026a575f5ffd5b80633644e515146101fd57806340c10f191461020557806354fd4d501461021a575f5ffd5b806318160ddd1161016d57806318160ddd146101c957806323b872dd146101db578063313ce567146101ee575f5ffd5b806306fdde0314610188578063095ea7b3146101a6575b5f5ffd5b610190610415565b60405161019d919061162a565b60405180910390f35b6101b96101b4366004611664565b610424565b604051901515815260200161019d565b6002545b60405190815260200161019d565b6101b96101e936600461168c565b61043d565b6040516006815260200161019d565b6101cd610462565b610218610213366004611664565b61046b565b005b610190610479565b6102186102303660046116d6565b610483565b6101cd610243366004611720565b73ffffffffffffffffffffffffffffffffffffffff165f9081526020819052604090205490565b6101cd610278366004611720565b73ffffffffffffffffffffffffffffffffffffffff165f9081526008602052604090205490565b6102a76104e6565b60405161019d9796959493929190611739565b6102186102c83660046118ed565b610544565b60408051808201909152600481527f55534443000000000000000000000000000000000000000000000000000000006020820152610190565b61021861031436600461196c565b610657565b6101b9610327366004611664565b610752565b61021861033a3660046119d9565b61075f565b61021861034d3660046118ed565b6107cb565b610218610360366004611a2c565b610849565b6101cd610373366004611a92565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260016020908152604080832093909416825291909152205490565b6102186103b8366004611ac3565b6108b8565b6101b96103cb366004611664565b73ffffffffffffffffffffffffffffffffffffffff919091165f908152600760209081526040808320938352929052205460ff1690565b610218610410366004611ac3565b61092b565b606061041f610993565b905090565b5f336104318185856109be565b60019150505b92915050565b5f3361044a8582856109cb565b610455858585610a99565b60019150505b9392505050565b5f61041f610b42565b6104758282610c78565b5050565b606061041f610cd2565b60408051602081018490529081018290527fff0000000000000000000000000000000000000000000000000000000000000060f885901b1660608201526104df908690869060610160405160208183030381529060405261075f565b5050505050565b5f6060805f5f5f60606104f7610993565b6104ff610cd2565b604080515f808252602082019092527f0f000000000000000000000000000000000000000000000000000000000000009b939a50919850469750309650945092509050565b73ffffffffffffffffffffffffffffffffffffffff861633146105b0576040517fec442f0500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff871660048201526024015b60405180910390fd5b604080517fd099cc98ef71107a616c4f0f941f04c322d8e254fe26b3c6668db87aae413de86020820181905273ffffffffffffffffffffffffffffffffffffffff808b169383019390935291881660608201526080810187905260a0810186905260c0810185905260e0810184905261063f908990610100015b60405160208183030381529060405284610cfd565b61064d888888888888610d51565b5050505050505050565b81421115610691576040517f1a15a3cc00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b610747857f6e71edae12b1b97f4d1f60370fef10105fa2faae0126114a169c64845d6126c98787876106ec8b73ffffffffffffffffffffffffffffffffffffffff165f90815260086020526040902080546001810190915590565b60408051602081019690965273ffffffffffffffffffffffffffffffffffffffff94851690860152929091166060840152608083015260a082015260c0810185905260e0015b60405160208183030381529060405283610cfd565b6104df8585856109be565b5f33610431818585610a99565b604080517f158b0a9edf7a828aad02f63cd515c68ef2f50ba807396f6d12842833a1597429602082015273ffffffffffffffffffffffffffffffffffffffff851691810191909152606081018390526107bc908490608001610732565b6107c68383610dba565b505050565b604080517f7c7c6cdb67a18743f49ec6fa9b35f50d52ed05cbed4cc592e13b44501c1a22676020820181905273ffffffffffffffffffffffffffffffffffffffff808b169383019390935291881660608201526080810187905260a0810186905260c0810185905260e0810184905261063f9089906101000161062a565b6108af8787878786868960405160200161089b93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b604051602081830303815290604052610657565b50505050505050565b61092089898989898988888b60405160200161090c93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b6040516020818303038152906040526107cb565b505050505050505050565b61092089898989898988888b60405160200161097f93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b604051602081830303815290604052610544565b606061041f7f0000000000000000000000000000000000000000000000000000000000000000610e0a565b6107c68383836001610e47565b73ffffffffffffffffffffffffffffffffffffffff8381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff811015610a935781811015610a85576040517ffb8f41b200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8416600482015260248101829052604481018390526064016105a7565b610a9384848484035f610e47565b50505050565b73ffffffffffffffffffffffffffffffffffffffff8316610ae8576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8216610b37576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b6107c6838383610f8c565b5f3073ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016148015610ba757507f000000000000000000000000000000000000000000000000000000000000000046145b15610bd157507f000000000000000000000000000000000000000000000000000000000000000090565b61041f604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201527f0000000000000000000000000000000000000000000000000000000000000000918101919091527f000000000000000000000000000000000000000000000000000000000000000060608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b73ffffffffffffffffffffffffffffffffffffffff8216610cc7576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b6104755f8383610f8c565b606061041f7f0000000000000000000000000000000000000000000000000000000000000000610e0a565b5f610d0e8380519060200120611133565b9050610d1b84828461117a565b610a93576040517fa7932e6a00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b610d5b8383611211565b610d658682611299565b604051819073ffffffffffffffffffffffffffffffffffffffff8816907f98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5905f90a3610db2868686610a99565b505050505050565b610dc48282611299565b604051819073ffffffffffffffffffffffffffffffffffffffff8416907f1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81905f90a35050565b60605f610e1683611381565b6040805160208082528183019092529192505f91906020820181803683375050509182525060208101929092525090565b73ffffffffffffffffffffffffffffffffffffffff8416610e96576040517fe602df050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8316610ee5576040517f94280d620000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8085165f9081526001602090815260408083209387168352929052208290558015610a93578273ffffffffffffffffffffffffffffffffffffffff168473ffffffffffffffffffffffffffffffffffffffff167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b92584604051610f7e91815260200190565b60405180910390a350505050565b73ffffffffffffffffffffffffffffffffffffffff8316610fc3578060025f828254610fb89190611b3e565b909155506110739050565b73ffffffffffffffffffffffffffffffffffffffff83165f9081526020819052604090205481811015611048576040517fe450d38c00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8516600482015260248101829052604481018390526064016105a7565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020819052604090209082900390555b73ffffffffffffffffffffffffffffffffffffffff821661109c576002805482900390556110c7565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604090208054820190555b8173ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161112691815260200190565b60405180910390a3505050565b5f61043761113f610b42565b836040517f19010000000000000000000000000000000000000000000000000000000000008152600281019290925260228201526042902090565b5f8373ffffffffffffffffffffffffffffffffffffffff163b5f036111ff575f5f6111a585856113c1565b5090925090505f8160038111156111be576111be611b76565b1480156111f657508573ffffffffffffffffffffffffffffffffffffffff168273ffffffffffffffffffffffffffffffffffffffff16145b9250505061045b565b61120a84848461140a565b905061045b565b81811665800000000000165f81156112305761122b611488565b611238565b611238611492565b65ffffffffffff169050811984168111801561125657508119831681105b84849091610db2576040517f4a931c17000000000000000000000000000000000000000000000000000000008152600481019290925260248201526044016105a7565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526007602090815260408083208484529091529020548290829060ff1615611325576040517f8f7808c100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909216600483015260248201526044016105a7565b505073ffffffffffffffffffffffffffffffffffffffff9091165f9081526007602090815260408083209383529290522080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001179055565b5f60ff8216601f811115610437576040517fb3512b0c00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f5f83516041036113f8576020840151604085015160608601515f1a6113ea8882858561149c565b955095509550505050611403565b505081515f91506002905b9250925092565b8051604080517f1626ba7e000000000000000000000000000000000000000000000000000000008082526004820186905260248201929092525f92906020820185604483015e5f82606483010152601f820160051c60051b915060205f60648401838a5afa9050825f5114601f3d1116811693505050509392505050565b5f61041f4361158f565b5f61041f4261158f565b5f80807f7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a08411156114d557505f91506003905082611585565b604080515f808252602082018084528a905260ff891692820192909252606081018790526080810186905260019060a0016020604051602081039080840390855afa158015611526573d5f5f3e3d5ffd5b50506040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0015191505073ffffffffffffffffffffffffffffffffffffffff811661157c57505f925060019150829050611585565b92505f91508190505b9450945094915050565b5f65ffffffffffff8211156115da576040517f6dfcc65000000000000000000000000000000000000000000000000000000000815260306004820152602481018390526044016105a7565b5090565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f61045b60208301846115de565b803573ffffffffffffffffffffffffffffffffffffffff8116811461165f575f5ffd5b919050565b5f5f60408385031215611675575f5ffd5b61167e8361163c565b946020939093013593505050565b5f5f5f6060848603121561169e575f5ffd5b6116a78461163c565b92506116b56020850161163c565b929592945050506040919091013590565b803560ff8116811461165f575f5ffd5b5f5f5f5f5f60a086880312156116ea575f5ffd5b6116f38661163c565b945060208601359350611708604087016116c6565b94979396509394606081013594506080013592915050565b5f60208284031215611730575f5ffd5b61045b8261163c565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f61177360e08301896115de565b828103604084015261178581896115de565b6060840188905273ffffffffffffffffffffffffffffffffffffffff8716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b818110156117e75783518352602093840193909201916001016117c9565b50909b9a5050505050505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b5f82601f830112611834575f5ffd5b813567ffffffffffffffff81111561184e5761184e6117f8565b6040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0603f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f8501160116810181811067ffffffffffffffff821117156118ba576118ba6117f8565b6040528181528382016020018510156118d1575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f5f5f5f60e0888a031215611903575f5ffd5b61190c8861163c565b965061191a6020890161163c565b955060408801359450606088013593506080880135925060a0880135915060c088013567ffffffffffffffff811115611951575f5ffd5b61195d8a828b01611825565b91505092959891949750929550565b5f5f5f5f5f60a08688031215611980575f5ffd5b6119898661163c565b94506119976020870161163c565b93506040860135925060608601359150608086013567ffffffffffffffff8111156119c0575f5ffd5b6119cc88828901611825565b9150509295509295909350565b5f5f5f606084860312156119eb575f5ffd5b6119f48461163c565b925060208401359150604084013567ffffffffffffffff811115611a16575f5ffd5b611a2286828701611825565b9150509250925092565b5f5f5f5f5f5f5f60e0888a031215611a42575f5ffd5b611a4b8861163c565b9650611a596020890161163c565b95506040880135945060608801359350611a75608089016116c6565b9699959850939692959460a0840135945060c09093013592915050565b5f5f60408385031215611aa3575f5ffd5b611aac8361163c565b9150611aba6020840161163c565b90509250929050565b5f5f5f5f5f5f5f5f5f6101208a8c031215611adc575f5ffd5b611ae58a61163c565b9850611af360208b0161163c565b975060408a0135965060608a0135955060808a0135945060a08a01359350611b1d60c08b016116c6565b989b979a50959894979396929550929360e081013593506101000135919050565b80820180821115610437577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd'

export const sandboxUsdcDeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b5060043610610184575f3560e01c806384b0196e116100dd578063cf09299511610088578063e3ee160e11610063578063e3ee160e146103aa578063e94a0102146103bd578063ef55bec614610402575f5ffd5b8063cf0929951461033f578063d505accf14610352578063dd62ed3e14610365575f5ffd5b80639fd5a6cf116100b85780639fd5a6cf14610306578063a9059cbb14610319578063b7b728991461032c575f5ffd5b806384b0196e1461029f57806388b7ab63146102ba57806395d89b41146102cd575f5ffd5b80633644e5151161013d5780635a049a70116101185780635a049a701461022257806370a08231146102355780637ecebe001461026a575f5ffd5b80633644e515146101fd57806340c10f191461020557806354fd4d501461021a575f5ffd5b806318160ddd1161016d57806318160ddd146101c957806323b872dd146101db578063313ce567146101ee575f5ffd5b806306fdde0314610188578063095ea7b3146101a6575b5f5ffd5b610190610415565b60405161019d919061162a565b60405180910390f35b6101b96101b4366004611664565b610424565b604051901515815260200161019d565b6002545b60405190815260200161019d565b6101b96101e936600461168c565b61043d565b6040516006815260200161019d565b6101cd610462565b610218610213366004611664565b61046b565b005b610190610479565b6102186102303660046116d6565b610483565b6101cd610243366004611720565b73ffffffffffffffffffffffffffffffffffffffff165f9081526020819052604090205490565b6101cd610278366004611720565b73ffffffffffffffffffffffffffffffffffffffff165f9081526008602052604090205490565b6102a76104e6565b60405161019d9796959493929190611739565b6102186102c83660046118ed565b610544565b60408051808201909152600481527f55534443000000000000000000000000000000000000000000000000000000006020820152610190565b61021861031436600461196c565b610657565b6101b9610327366004611664565b610752565b61021861033a3660046119d9565b61075f565b61021861034d3660046118ed565b6107cb565b610218610360366004611a2c565b610849565b6101cd610373366004611a92565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260016020908152604080832093909416825291909152205490565b6102186103b8366004611ac3565b6108b8565b6101b96103cb366004611664565b73ffffffffffffffffffffffffffffffffffffffff919091165f908152600760209081526040808320938352929052205460ff1690565b610218610410366004611ac3565b61092b565b606061041f610993565b905090565b5f336104318185856109be565b60019150505b92915050565b5f3361044a8582856109cb565b610455858585610a99565b60019150505b9392505050565b5f61041f610b42565b6104758282610c78565b5050565b606061041f610cd2565b60408051602081018490529081018290527fff0000000000000000000000000000000000000000000000000000000000000060f885901b1660608201526104df908690869060610160405160208183030381529060405261075f565b5050505050565b5f6060805f5f5f60606104f7610993565b6104ff610cd2565b604080515f808252602082019092527f0f000000000000000000000000000000000000000000000000000000000000009b939a50919850469750309650945092509050565b73ffffffffffffffffffffffffffffffffffffffff861633146105b0576040517fec442f0500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff871660048201526024015b60405180910390fd5b604080517fd099cc98ef71107a616c4f0f941f04c322d8e254fe26b3c6668db87aae413de86020820181905273ffffffffffffffffffffffffffffffffffffffff808b169383019390935291881660608201526080810187905260a0810186905260c0810185905260e0810184905261063f908990610100015b60405160208183030381529060405284610cfd565b61064d888888888888610d51565b5050505050505050565b81421115610691576040517f1a15a3cc00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b610747857f6e71edae12b1b97f4d1f60370fef10105fa2faae0126114a169c64845d6126c98787876106ec8b73ffffffffffffffffffffffffffffffffffffffff165f90815260086020526040902080546001810190915590565b60408051602081019690965273ffffffffffffffffffffffffffffffffffffffff94851690860152929091166060840152608083015260a082015260c0810185905260e0015b60405160208183030381529060405283610cfd565b6104df8585856109be565b5f33610431818585610a99565b604080517f158b0a9edf7a828aad02f63cd515c68ef2f50ba807396f6d12842833a1597429602082015273ffffffffffffffffffffffffffffffffffffffff851691810191909152606081018390526107bc908490608001610732565b6107c68383610dba565b505050565b604080517f7c7c6cdb67a18743f49ec6fa9b35f50d52ed05cbed4cc592e13b44501c1a22676020820181905273ffffffffffffffffffffffffffffffffffffffff808b169383019390935291881660608201526080810187905260a0810186905260c0810185905260e0810184905261063f9089906101000161062a565b6108af8787878786868960405160200161089b93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b604051602081830303815290604052610657565b50505050505050565b61092089898989898988888b60405160200161090c93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b6040516020818303038152906040526107cb565b505050505050505050565b61092089898989898988888b60405160200161097f93929190928352602083019190915260f81b7fff0000000000000000000000000000000000000000000000000000000000000016604082015260410190565b604051602081830303815290604052610544565b606061041f7f0000000000000000000000000000000000000000000000000000000000000000610e0a565b6107c68383836001610e47565b73ffffffffffffffffffffffffffffffffffffffff8381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff811015610a935781811015610a85576040517ffb8f41b200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8416600482015260248101829052604481018390526064016105a7565b610a9384848484035f610e47565b50505050565b73ffffffffffffffffffffffffffffffffffffffff8316610ae8576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8216610b37576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b6107c6838383610f8c565b5f3073ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016148015610ba757507f000000000000000000000000000000000000000000000000000000000000000046145b15610bd157507f000000000000000000000000000000000000000000000000000000000000000090565b61041f604080517f8b73c3c69bb8fe3d512ecc4cf759cc79239f7b179b0ffacaa9a75d522b39400f60208201527f0000000000000000000000000000000000000000000000000000000000000000918101919091527f000000000000000000000000000000000000000000000000000000000000000060608201524660808201523060a08201525f9060c00160405160208183030381529060405280519060200120905090565b73ffffffffffffffffffffffffffffffffffffffff8216610cc7576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b6104755f8383610f8c565b606061041f7f0000000000000000000000000000000000000000000000000000000000000000610e0a565b5f610d0e8380519060200120611133565b9050610d1b84828461117a565b610a93576040517fa7932e6a00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b610d5b8383611211565b610d658682611299565b604051819073ffffffffffffffffffffffffffffffffffffffff8816907f98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5905f90a3610db2868686610a99565b505050505050565b610dc48282611299565b604051819073ffffffffffffffffffffffffffffffffffffffff8416907f1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81905f90a35050565b60605f610e1683611381565b6040805160208082528183019092529192505f91906020820181803683375050509182525060208101929092525090565b73ffffffffffffffffffffffffffffffffffffffff8416610e96576040517fe602df050000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8316610ee5576040517f94280d620000000000000000000000000000000000000000000000000000000081525f60048201526024016105a7565b73ffffffffffffffffffffffffffffffffffffffff8085165f9081526001602090815260408083209387168352929052208290558015610a93578273ffffffffffffffffffffffffffffffffffffffff168473ffffffffffffffffffffffffffffffffffffffff167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b92584604051610f7e91815260200190565b60405180910390a350505050565b73ffffffffffffffffffffffffffffffffffffffff8316610fc3578060025f828254610fb89190611b3e565b909155506110739050565b73ffffffffffffffffffffffffffffffffffffffff83165f9081526020819052604090205481811015611048576040517fe450d38c00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8516600482015260248101829052604481018390526064016105a7565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020819052604090209082900390555b73ffffffffffffffffffffffffffffffffffffffff821661109c576002805482900390556110c7565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604090208054820190555b8173ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161112691815260200190565b60405180910390a3505050565b5f61043761113f610b42565b836040517f19010000000000000000000000000000000000000000000000000000000000008152600281019290925260228201526042902090565b5f8373ffffffffffffffffffffffffffffffffffffffff163b5f036111ff575f5f6111a585856113c1565b5090925090505f8160038111156111be576111be611b76565b1480156111f657508573ffffffffffffffffffffffffffffffffffffffff168273ffffffffffffffffffffffffffffffffffffffff16145b9250505061045b565b61120a84848461140a565b905061045b565b81811665800000000000165f81156112305761122b611488565b611238565b611238611492565b65ffffffffffff169050811984168111801561125657508119831681105b84849091610db2576040517f4a931c17000000000000000000000000000000000000000000000000000000008152600481019290925260248201526044016105a7565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526007602090815260408083208484529091529020548290829060ff1615611325576040517f8f7808c100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909216600483015260248201526044016105a7565b505073ffffffffffffffffffffffffffffffffffffffff9091165f9081526007602090815260408083209383529290522080547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff00166001179055565b5f60ff8216601f811115610437576040517fb3512b0c00000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f5f83516041036113f8576020840151604085015160608601515f1a6113ea8882858561149c565b955095509550505050611403565b505081515f91506002905b9250925092565b8051604080517f1626ba7e000000000000000000000000000000000000000000000000000000008082526004820186905260248201929092525f92906020820185604483015e5f82606483010152601f820160051c60051b915060205f60648401838a5afa9050825f5114601f3d1116811693505050509392505050565b5f61041f4361158f565b5f61041f4261158f565b5f80807f7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a08411156114d557505f91506003905082611585565b604080515f808252602082018084528a905260ff891692820192909252606081018790526080810186905260019060a0016020604051602081039080840390855afa158015611526573d5f5f3e3d5ffd5b50506040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0015191505073ffffffffffffffffffffffffffffffffffffffff811661157c57505f925060019150829050611585565b92505f91508190505b9450945094915050565b5f65ffffffffffff8211156115da576040517f6dfcc65000000000000000000000000000000000000000000000000000000000815260306004820152602481018390526044016105a7565b5090565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f61045b60208301846115de565b803573ffffffffffffffffffffffffffffffffffffffff8116811461165f575f5ffd5b919050565b5f5f60408385031215611675575f5ffd5b61167e8361163c565b946020939093013593505050565b5f5f5f6060848603121561169e575f5ffd5b6116a78461163c565b92506116b56020850161163c565b929592945050506040919091013590565b803560ff8116811461165f575f5ffd5b5f5f5f5f5f60a086880312156116ea575f5ffd5b6116f38661163c565b945060208601359350611708604087016116c6565b94979396509394606081013594506080013592915050565b5f60208284031215611730575f5ffd5b61045b8261163c565b7fff000000000000000000000000000000000000000000000000000000000000008816815260e060208201525f61177360e08301896115de565b828103604084015261178581896115de565b6060840188905273ffffffffffffffffffffffffffffffffffffffff8716608085015260a0840186905283810360c0850152845180825260208087019350909101905f5b818110156117e75783518352602093840193909201916001016117c9565b50909b9a5050505050505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b5f82601f830112611834575f5ffd5b813567ffffffffffffffff81111561184e5761184e6117f8565b6040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0603f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f8501160116810181811067ffffffffffffffff821117156118ba576118ba6117f8565b6040528181528382016020018510156118d1575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f5f5f5f60e0888a031215611903575f5ffd5b61190c8861163c565b965061191a6020890161163c565b955060408801359450606088013593506080880135925060a0880135915060c088013567ffffffffffffffff811115611951575f5ffd5b61195d8a828b01611825565b91505092959891949750929550565b5f5f5f5f5f60a08688031215611980575f5ffd5b6119898661163c565b94506119976020870161163c565b93506040860135925060608601359150608086013567ffffffffffffffff8111156119c0575f5ffd5b6119cc88828901611825565b9150509295509295909350565b5f5f5f606084860312156119eb575f5ffd5b6119f48461163c565b925060208401359150604084013567ffffffffffffffff811115611a16575f5ffd5b611a2286828701611825565b9150509250925092565b5f5f5f5f5f5f5f60e0888a031215611a42575f5ffd5b611a4b8861163c565b9650611a596020890161163c565b95506040880135945060608801359350611a75608089016116c6565b9699959850939692959460a0840135945060c09093013592915050565b5f5f60408385031215611aa3575f5ffd5b611aac8361163c565b9150611aba6020840161163c565b90509250929050565b5f5f5f5f5f5f5f5f5f6101208a8c031215611adc575f5ffd5b611ae58a61163c565b9850611af360208b0161163c565b975060408a0135965060608a0135955060808a0135945060a08a01359350611b1d60c08b016116c6565b989b979a50959894979396929550929360e081013593506101000135919050565b80820180821115610437577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd'

export const sandboxWethBytecode: Hex =
  '0x6080604052348015600e575f5ffd5b5061088c8061001c5f395ff3fe6080604052600436106100bb575f3560e01c8063313ce56711610071578063a9059cbb1161004c578063a9059cbb14610239578063d0e30db014610258578063dd62ed3e14610260575f5ffd5b8063313ce567146101ae57806370a08231146101c957806395d89b41146101f4575f5ffd5b806318160ddd116100a157806318160ddd1461015457806323b872dd146101705780632e1a7d4d1461018f575f5ffd5b806306fdde03146100ce578063095ea7b314610125575f5ffd5b366100ca576100c8610296565b005b5f5ffd5b3480156100d9575f5ffd5b5060408051808201909152600d81527f577261707065642045746865720000000000000000000000000000000000000060208201525b60405161011c91906106fb565b60405180910390f35b348015610130575f5ffd5b5061014461013f366004610776565b6102f0565b604051901515815260200161011c565b34801561015f575f5ffd5b50475b60405190815260200161011c565b34801561017b575f5ffd5b5061014461018a36600461079e565b610369565b34801561019a575f5ffd5b506100c86101a93660046107d8565b610534565b3480156101b9575f5ffd5b506040516012815260200161011c565b3480156101d4575f5ffd5b506101626101e33660046107ef565b5f6020819052908152604090205481565b3480156101ff575f5ffd5b5060408051808201909152600481527f5745544800000000000000000000000000000000000000000000000000000000602082015261010f565b348015610244575f5ffd5b50610144610253366004610776565b610580565b6100c8610296565b34801561026b575f5ffd5b5061016261027a366004610808565b600160209081525f928352604080842090915290825290205481565b335f90815260208190526040812080543492906102b4908490610866565b909155505060405134815233907fe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c9060200160405180910390a2565b335f81815260016020908152604080832073ffffffffffffffffffffffffffffffffffffffff8716808552925280832085905551919290917f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925906103579086815260200190565b60405180910390a35060015b92915050565b5f8073ffffffffffffffffffffffffffffffffffffffff851633146103bd5773ffffffffffffffffffffffffffffffffffffffff85165f9081526001602090815260408083203384529091529020546103df565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff5b90508281101561041b576040517fbac9b5e800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff811461047d5761044c8382610879565b73ffffffffffffffffffffffffffffffffffffffff86165f9081526001602090815260408083203384529091529020555b6104878584610593565b73ffffffffffffffffffffffffffffffffffffffff84165f90815260208190526040812080548592906104bb908490610866565b925050819055508373ffffffffffffffffffffffffffffffffffffffff168573ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8560405161052191815260200190565b60405180910390a3506001949350505050565b61053e3382610593565b60405181815233907f7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b659060200160405180910390a261057d338261062e565b50565b5f61058c338484610369565b9392505050565b73ffffffffffffffffffffffffffffffffffffffff82165f908152602081905260409020548111156105f1576040517fa328167200000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604081208054839290610625908490610879565b90915550505050565b80471015610675576040517fcf4791810000000000000000000000000000000000000000000000000000000081524760048201526024810182905260440160405180910390fd5b61068e828260405180602001604052805f8152506106db565b15610697575050565b3d156106a9576106a56106f0565b5050565b6040517fd6bda27500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f5f83516020850186885af1949350505050565b6040513d5f823e3d81fd5b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610771575f5ffd5b919050565b5f5f60408385031215610787575f5ffd5b6107908361074e565b946020939093013593505050565b5f5f5f606084860312156107b0575f5ffd5b6107b98461074e565b92506107c76020850161074e565b929592945050506040919091013590565b5f602082840312156107e8575f5ffd5b5035919050565b5f602082840312156107ff575f5ffd5b61058c8261074e565b5f5f60408385031215610819575f5ffd5b6108228361074e565b91506108306020840161074e565b90509250929050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8082018082111561036357610363610839565b818103818111156103635761036361083956'

export const sandboxWethDeployedBytecode: Hex =
  '0x6080604052600436106100bb575f3560e01c8063313ce56711610071578063a9059cbb1161004c578063a9059cbb14610239578063d0e30db014610258578063dd62ed3e14610260575f5ffd5b8063313ce567146101ae57806370a08231146101c957806395d89b41146101f4575f5ffd5b806318160ddd116100a157806318160ddd1461015457806323b872dd146101705780632e1a7d4d1461018f575f5ffd5b806306fdde03146100ce578063095ea7b314610125575f5ffd5b366100ca576100c8610296565b005b5f5ffd5b3480156100d9575f5ffd5b5060408051808201909152600d81527f577261707065642045746865720000000000000000000000000000000000000060208201525b60405161011c91906106fb565b60405180910390f35b348015610130575f5ffd5b5061014461013f366004610776565b6102f0565b604051901515815260200161011c565b34801561015f575f5ffd5b50475b60405190815260200161011c565b34801561017b575f5ffd5b5061014461018a36600461079e565b610369565b34801561019a575f5ffd5b506100c86101a93660046107d8565b610534565b3480156101b9575f5ffd5b506040516012815260200161011c565b3480156101d4575f5ffd5b506101626101e33660046107ef565b5f6020819052908152604090205481565b3480156101ff575f5ffd5b5060408051808201909152600481527f5745544800000000000000000000000000000000000000000000000000000000602082015261010f565b348015610244575f5ffd5b50610144610253366004610776565b610580565b6100c8610296565b34801561026b575f5ffd5b5061016261027a366004610808565b600160209081525f928352604080842090915290825290205481565b335f90815260208190526040812080543492906102b4908490610866565b909155505060405134815233907fe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c9060200160405180910390a2565b335f81815260016020908152604080832073ffffffffffffffffffffffffffffffffffffffff8716808552925280832085905551919290917f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925906103579086815260200190565b60405180910390a35060015b92915050565b5f8073ffffffffffffffffffffffffffffffffffffffff851633146103bd5773ffffffffffffffffffffffffffffffffffffffff85165f9081526001602090815260408083203384529091529020546103df565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff5b90508281101561041b576040517fbac9b5e800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff811461047d5761044c8382610879565b73ffffffffffffffffffffffffffffffffffffffff86165f9081526001602090815260408083203384529091529020555b6104878584610593565b73ffffffffffffffffffffffffffffffffffffffff84165f90815260208190526040812080548592906104bb908490610866565b925050819055508373ffffffffffffffffffffffffffffffffffffffff168573ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8560405161052191815260200190565b60405180910390a3506001949350505050565b61053e3382610593565b60405181815233907f7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b659060200160405180910390a261057d338261062e565b50565b5f61058c338484610369565b9392505050565b73ffffffffffffffffffffffffffffffffffffffff82165f908152602081905260409020548111156105f1576040517fa328167200000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604081208054839290610625908490610879565b90915550505050565b80471015610675576040517fcf4791810000000000000000000000000000000000000000000000000000000081524760048201526024810182905260440160405180910390fd5b61068e828260405180602001604052805f8152506106db565b15610697575050565b3d156106a9576106a56106f0565b5050565b6040517fd6bda27500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f5f5f83516020850186885af1949350505050565b6040513d5f823e3d81fd5b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610771575f5ffd5b919050565b5f5f60408385031215610787575f5ffd5b6107908361074e565b946020939093013593505050565b5f5f5f606084860312156107b0575f5ffd5b6107b98461074e565b92506107c76020850161074e565b929592945050506040919091013590565b5f602082840312156107e8575f5ffd5b5035919050565b5f602082840312156107ff575f5ffd5b61058c8261074e565b5f5f60408385031215610819575f5ffd5b6108228361074e565b91506108306020840161074e565b90509250929050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8082018082111561036357610363610839565b818103818111156103635761036361083956'

export const sandboxX402Bytecode: Hex =
  '0x6080604052348015600e575f5ffd5b506108c18061001c5f395ff3fe608060405234801561000f575f5ffd5b506004361061003f575f3560e01c806313cd3b53146100435780636afdd85014610058578063ff11e7b414610097575b5f5ffd5b610056610051366004610519565b6100aa565b005b61006e6e22d473030f116ddee9f6b43ac78ba381565b60405173ffffffffffffffffffffffffffffffffffffffff909116815260200160405180910390f35b6100566100a53660046105af565b61019f565b81602001354210156100e8576040517f085de62500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f60405180606001604052806026815260200161085d6026913980516020918201206040516101199286910161067b565b604051602081830303815290604052805190602001209050610198856040518060400160405280865f0160208101906101529190610696565b73ffffffffffffffffffffffffffffffffffffffff168152602001885f0160200135815250868460405180606001604052806026815260200161085d6026913987610303565b5050505050565b81604001354210156101dd576040517f085de62500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6101ed6040830160208401610696565b73ffffffffffffffffffffffffffffffffffffffff163373ffffffffffffffffffffffffffffffffffffffff1614610251576040517f5a3e97e000000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f6040518060600160405280603a8152602001610823603a91398051602091820120604051610282928691016106af565b6040516020818303038152906040528051906020012090506102fb866040518060400160405280865f0160208101906102bb9190610696565b73ffffffffffffffffffffffffffffffffffffffff1681526020018881525086846040518060600160405280603a8152602001610823603a913987610303565b505050505050565b6040518060600160405280603e8152602001610883603e91398260405160200161032e92919061072c565b604080517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0818403018152908290527f137c29fe00000000000000000000000000000000000000000000000000000000825292506e22d473030f116ddee9f6b43ac78ba39063137c29fe906103b190899089908990899089908990600401610794565b5f604051808303815f87803b1580156103c8575f5ffd5b505af11580156103da573d5f5f3e3d5ffd5b50505050505050505050565b5f608082840312156103f6575f5ffd5b50919050565b803573ffffffffffffffffffffffffffffffffffffffff8116811461041f575f5ffd5b919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b5f82601f830112610460575f5ffd5b813567ffffffffffffffff81111561047a5761047a610424565b6040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0603f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f8501160116810181811067ffffffffffffffff821117156104e6576104e6610424565b6040528181528382016020018510156104fd575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f84860361010081121561052e575f5ffd5b61053887876103e6565b9450610546608087016103fc565b935060407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff6082011215610577575f5ffd5b5060a08501915060e085013567ffffffffffffffff811115610597575f5ffd5b6105a387828801610451565b91505092959194509250565b5f5f5f5f5f8587036101408112156105c5575f5ffd5b6105cf88886103e6565b9550608087013594506105e460a088016103fc565b935060607fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff4082011215610615575f5ffd5b5060c08601915061012086013567ffffffffffffffff811115610636575f5ffd5b61064288828901610451565b9150509295509295909350565b73ffffffffffffffffffffffffffffffffffffffff61066d826103fc565b168252602090810135910152565b8281526060810161068f602083018461064f565b9392505050565b5f602082840312156106a6575f5ffd5b61068f826103fc565b8281526080810173ffffffffffffffffffffffffffffffffffffffff6106d4846103fc565b16602083015273ffffffffffffffffffffffffffffffffffffffff6106fb602085016103fc565b166040838101919091529290920135606090910152919050565b5f81518060208401855e5f93019283525090919050565b5f61074061073a8386610715565b84610715565b949350505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b61079e818861064f565b6040878101359082015260608088013590820152855173ffffffffffffffffffffffffffffffffffffffff9081166080830152602087015160a0830152851660c082015260e0810184905261014061010082018190525f9061080290830185610748565b8281036101208401526108158185610748565b999850505050505050505056fe5769746e657373286164647265737320746f2c6164647265737320666163696c697461746f722c75696e743235362076616c69644166746572295769746e657373286164647265737320746f2c75696e743235362076616c69644166746572295769746e657373207769746e65737329546f6b656e5065726d697373696f6e73286164647265737320746f6b656e2c75696e7432353620616d6f756e7429'

export const sandboxX402DeployedBytecode: Hex =
  '0x608060405234801561000f575f5ffd5b506004361061003f575f3560e01c806313cd3b53146100435780636afdd85014610058578063ff11e7b414610097575b5f5ffd5b610056610051366004610519565b6100aa565b005b61006e6e22d473030f116ddee9f6b43ac78ba381565b60405173ffffffffffffffffffffffffffffffffffffffff909116815260200160405180910390f35b6100566100a53660046105af565b61019f565b81602001354210156100e8576040517f085de62500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f60405180606001604052806026815260200161085d6026913980516020918201206040516101199286910161067b565b604051602081830303815290604052805190602001209050610198856040518060400160405280865f0160208101906101529190610696565b73ffffffffffffffffffffffffffffffffffffffff168152602001885f0160200135815250868460405180606001604052806026815260200161085d6026913987610303565b5050505050565b81604001354210156101dd576040517f085de62500000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b6101ed6040830160208401610696565b73ffffffffffffffffffffffffffffffffffffffff163373ffffffffffffffffffffffffffffffffffffffff1614610251576040517f5a3e97e000000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f6040518060600160405280603a8152602001610823603a91398051602091820120604051610282928691016106af565b6040516020818303038152906040528051906020012090506102fb866040518060400160405280865f0160208101906102bb9190610696565b73ffffffffffffffffffffffffffffffffffffffff1681526020018881525086846040518060600160405280603a8152602001610823603a913987610303565b505050505050565b6040518060600160405280603e8152602001610883603e91398260405160200161032e92919061072c565b604080517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0818403018152908290527f137c29fe00000000000000000000000000000000000000000000000000000000825292506e22d473030f116ddee9f6b43ac78ba39063137c29fe906103b190899089908990899089908990600401610794565b5f604051808303815f87803b1580156103c8575f5ffd5b505af11580156103da573d5f5f3e3d5ffd5b50505050505050505050565b5f608082840312156103f6575f5ffd5b50919050565b803573ffffffffffffffffffffffffffffffffffffffff8116811461041f575f5ffd5b919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b5f82601f830112610460575f5ffd5b813567ffffffffffffffff81111561047a5761047a610424565b6040517fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0603f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f8501160116810181811067ffffffffffffffff821117156104e6576104e6610424565b6040528181528382016020018510156104fd575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f5f5f5f84860361010081121561052e575f5ffd5b61053887876103e6565b9450610546608087016103fc565b935060407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff6082011215610577575f5ffd5b5060a08501915060e085013567ffffffffffffffff811115610597575f5ffd5b6105a387828801610451565b91505092959194509250565b5f5f5f5f5f8587036101408112156105c5575f5ffd5b6105cf88886103e6565b9550608087013594506105e460a088016103fc565b935060607fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff4082011215610615575f5ffd5b5060c08601915061012086013567ffffffffffffffff811115610636575f5ffd5b61064288828901610451565b9150509295509295909350565b73ffffffffffffffffffffffffffffffffffffffff61066d826103fc565b168252602090810135910152565b8281526060810161068f602083018461064f565b9392505050565b5f602082840312156106a6575f5ffd5b61068f826103fc565b8281526080810173ffffffffffffffffffffffffffffffffffffffff6106d4846103fc565b16602083015273ffffffffffffffffffffffffffffffffffffffff6106fb602085016103fc565b166040838101919091529290920135606090910152919050565b5f81518060208401855e5f93019283525090919050565b5f61074061073a8386610715565b84610715565b949350505050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b61079e818861064f565b6040878101359082015260608088013590820152855173ffffffffffffffffffffffffffffffffffffffff9081166080830152602087015160a0830152851660c082015260e0810184905261014061010082018190525f9061080290830185610748565b8281036101208401526108158185610748565b999850505050505050505056fe5769746e657373286164647265737320746f2c6164647265737320666163696c697461746f722c75696e743235362076616c69644166746572295769746e657373286164647265737320746f2c75696e743235362076616c69644166746572295769746e657373207769746e65737329546f6b656e5065726d697373696f6e73286164647265737320746f6b656e2c75696e7432353620616d6f756e7429'
