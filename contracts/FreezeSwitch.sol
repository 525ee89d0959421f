// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Governed} from "./Governed.sol";

/// @title FreezeSwitch
/// @notice Says whether a wallet may sign. Every wallet is frozen until the owner affirms it.
/// @dev Ask `isFrozen`, not `stateOf().flagged`: a re-delegation freezes a wallet with no flag and no event.
/// That kind of freeze lasts only while the code differs, so whoever sees one should call `freeze` to keep it.
contract FreezeSwitch is Governed {
    /// @notice All that is recorded about a wallet.
    /// @param flagged Whether `freeze` was called since the last affirmation.
    /// @param epoch The number of affirmations. Zero means never affirmed.
    /// @param freezeCount The number of calls to `freeze`, over all epochs.
    /// @param affirmedBlock The block of the last affirmation.
    /// @param affirmedAt The timestamp of that block.
    /// @param storeId The store that keeps the wallet's ledger.
    /// @param reason The reason given for the newest freeze, while flagged. Untrusted text.
    /// @param authorities The accepted EIP-7702 delegates. Zero stands for "no code".
    struct WalletState {
        bool flagged;
        uint64 epoch;
        uint64 freezeCount;
        uint64 affirmedBlock;
        uint64 affirmedAt;
        bytes32 storeId;
        string reason;
        address[] authorities;
    }

    /// @notice The start of an epoch: the store it named, and its block.
    struct Affirmation {
        bytes32 storeId;
        uint64 blockNumber;
    }

    /// @notice The reason is longer than `MAX_REASON_BYTES`.
    error ReasonTooLong(uint256 length, uint256 max);
    /// @notice `freezesSeen` is not the wallet's `freezeCount`. Read the newest reason, then affirm again.
    error StaleAffirmation(uint64 freezesSeen, uint64 freezeCount);
    /// @notice An affirmation names from one to `MAX_AUTHORITIES` authorities.
    error BadAuthorityCount(uint256 count, uint256 max);
    /// @notice An authority is named twice.
    error DuplicateAuthority(address authority);
    /// @notice An affirmation must name a store.
    error ZeroStoreId();

    /// @notice The wallet was frozen. The next affirmation must quote `freezeCount`.
    event Frozen(address indexed wallet, address indexed by, uint64 freezeCount, string reason);
    /// @notice The owner started a new epoch for the wallet.
    event Affirmed(address indexed wallet, uint64 epoch, bytes32 storeId, address[] authorities);

    /// @notice The longest reason `freeze` takes, in bytes.
    uint256 public constant MAX_REASON_BYTES = 256;
    /// @notice The most authorities a wallet may have. It bounds the cost of `freeze`.
    uint256 public constant MAX_AUTHORITIES = 16;

    /// @dev An EIP-7702 designator is this prefix, then the delegate's address.
    bytes3 private constant DESIGNATOR_PREFIX = 0xef0100;
    uint256 private constant DESIGNATOR_LENGTH = 23;

    mapping(address wallet => WalletState) private _states;
    mapping(address wallet => Affirmation[]) private _affirmations;
    /// @dev True for the authorities of an affirmed, unflagged wallet, so `isFrozen` reads one slot for all three.
    mapping(address wallet => mapping(address authority => bool)) private _maySign;

    constructor(address initialOwner, address initialGuardian) Governed(initialOwner, initialGuardian) {}

    /// @notice Freezes a wallet until the owner affirms it. Guardian or owner only.
    /// @dev Freezing a frozen wallet counts too, and so voids any affirmation waiting to be sent.
    /// @param wallet The wallet to stop.
    /// @param reason Why, for the owner to read.
    function freeze(address wallet, string calldata reason) external onlyGuardianOrOwner {
        uint256 length = bytes(reason).length;
        if (length > MAX_REASON_BYTES) revert ReasonTooLong(length, MAX_REASON_BYTES);

        _suspendAuthorities(wallet);
        WalletState storage state = _states[wallet];
        state.flagged = true;
        state.freezeCount += 1;
        state.reason = reason;

        emit Frozen(wallet, msg.sender, state.freezeCount, reason);
    }

    /// @notice Clears any freeze and starts a new epoch. Owner only.
    /// @param wallet The wallet to affirm. Not the owner.
    /// @param authorities The accepted EIP-7702 delegates, with zero for "no code". Replaces the earlier set.
    /// @param storeId The store that keeps the wallet's ledger.
    /// @param freezesSeen The wallet's `freezeCount`, so a call that waited cannot clear a newer freeze.
    function affirm(address wallet, address[] calldata authorities, bytes32 storeId, uint64 freezesSeen)
        external
        onlyOwner
    {
        WalletState storage state = _states[wallet];
        if (wallet == owner()) revert WalletIsOwner(wallet);
        if (storeId == 0) revert ZeroStoreId();
        if (freezesSeen != state.freezeCount) revert StaleAffirmation(freezesSeen, state.freezeCount);

        _replaceAuthorities(wallet, authorities);
        state.flagged = false;
        state.epoch += 1;
        state.affirmedBlock = uint64(block.number);
        state.affirmedAt = uint64(block.timestamp);
        state.storeId = storeId;
        delete state.reason;
        _affirmations[wallet].push(Affirmation({storeId: storeId, blockNumber: state.affirmedBlock}));

        emit Affirmed(wallet, state.epoch, storeId, authorities);
    }

    /// @notice True if the wallet is flagged, was never affirmed, has code outside its set, or is the owner.
    function isFrozen(address wallet) external view returns (bool) {
        (bool isAccount, address authority) = _authorityOf(wallet);
        return !isAccount || !_maySign[wallet][authority] || wallet == owner();
    }

    /// @notice All that is recorded about a wallet. Zeros for an unknown one.
    function stateOf(address wallet) external view returns (WalletState memory) {
        return _states[wallet];
    }

    /// @notice Every affirmation of a wallet. Epoch `n` is at index `n - 1`.
    function affirmationsOf(address wallet) external view returns (Affirmation[] memory) {
        return _affirmations[wallet];
    }

    function _replaceAuthorities(address wallet, address[] calldata authorities) private {
        uint256 count = authorities.length;
        if (count == 0 || count > MAX_AUTHORITIES) revert BadAuthorityCount(count, MAX_AUTHORITIES);

        _suspendAuthorities(wallet);
        for (uint256 i; i < count; ++i) {
            if (_maySign[wallet][authorities[i]]) revert DuplicateAuthority(authorities[i]);
            _maySign[wallet][authorities[i]] = true;
        }
        _states[wallet].authorities = authorities;
    }

    function _suspendAuthorities(address wallet) private {
        address[] storage authorities = _states[wallet].authorities;
        for (uint256 i; i < authorities.length; ++i) {
            delete _maySign[wallet][authorities[i]];
        }
    }

    /// @dev `isAccount` is false for any code but a designator. `codehash` would not do: funding a wallet changes it.
    function _authorityOf(address wallet) private view returns (bool isAccount, address authority) {
        uint256 length = wallet.code.length;
        if (length != DESIGNATOR_LENGTH) return (length == 0, address(0));

        bytes23 designator = bytes23(wallet.code);
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the last 20 bytes.
        authority = address(bytes20(designator << 24));
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the first 3.
        isAccount = bytes3(designator) == DESIGNATOR_PREFIX && authority != address(0);
    }
}
