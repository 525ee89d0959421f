// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
import {Governed} from "./Governed.sol";

/// @title PolicyRegistry
/// @notice Holds each wallet's policy digest, and its allowance caps per token.
/// @dev A token with no entry has caps of zero. The gate enforces the caps; this contract only records them.
contract PolicyRegistry is Governed {
    using EnumerableSet for EnumerableSet.AddressSet;

    /// @notice Bounds on a wallet's allowances in one token, in base units.
    /// @param token The token.
    /// @param perSpender The most that one spender may be allowed.
    /// @param aggregate The most that all spenders together may be allowed.
    struct Cap {
        address token;
        uint256 perSpender;
        uint256 aggregate;
    }

    struct Limits {
        uint256 perSpender;
        uint256 aggregate;
    }

    struct Policy {
        bytes32 digest;
        uint64 version;
        uint64 lowerings;
        EnumerableSet.AddressSet tokens;
        mapping(address token => Limits) limits;
    }

    /// @notice Zero is kept for "no policy".
    error ZeroDigest();
    /// @notice A token has two entries.
    error DuplicateToken(address token);
    /// @notice `loweringsSeen` is not the wallet's count. Read the caps, then set the policy again.
    error StalePolicy(uint64 loweringsSeen, uint64 lowerings);
    /// @notice Only `setPolicy` raises a cap. The figures are the caps as they stand.
    error CapWouldRise(address token, uint256 perSpender, uint256 aggregate);

    /// @notice The owner put a policy in force. `caps` replaces all earlier caps.
    event PolicySet(address indexed wallet, bytes32 indexed digest, uint64 version, Cap[] caps);
    /// @notice A token's caps were lowered. The next `setPolicy` must quote `lowerings`.
    event CapsLowered(
        address indexed wallet,
        address indexed token,
        address indexed by,
        uint256 perSpender,
        uint256 aggregate,
        uint64 lowerings
    );

    mapping(address wallet => Policy) private _policies;

    constructor(address initialOwner, address initialGuardian) Governed(initialOwner, initialGuardian) {}

    /// @notice Puts a policy in force under the next version. Owner only.
    /// @param wallet The wallet it governs. Not the owner.
    /// @param digest The SHA-256 digest of the policy's text.
    /// @param caps All of the wallet's caps. A token left out falls to zero.
    /// @param loweringsSeen The wallet's `lowerings`, so a call that waited cannot undo a newer lowering.
    function setPolicy(address wallet, bytes32 digest, Cap[] calldata caps, uint64 loweringsSeen)
        external
        onlyOwner
    {
        Policy storage policy = _policies[wallet];
        if (wallet == owner()) revert WalletIsOwner(wallet);
        if (digest == 0) revert ZeroDigest();
        if (loweringsSeen != policy.lowerings) revert StalePolicy(loweringsSeen, policy.lowerings);

        _replaceCaps(policy, caps);
        policy.digest = digest;
        policy.version += 1;

        emit PolicySet(wallet, digest, policy.version, caps);
    }

    /// @notice Lowers a token's caps. Neither may rise. Guardian or owner only.
    /// @dev Restating the caps counts as a lowering too, and so voids any `setPolicy` waiting to be sent.
    /// @param wallet The wallet to bind.
    /// @param token The token.
    /// @param perSpender The new cap for one spender.
    /// @param aggregate The new cap for all spenders together.
    function lowerCaps(address wallet, address token, uint256 perSpender, uint256 aggregate)
        external
        onlyGuardianOrOwner
    {
        Policy storage policy = _policies[wallet];
        Limits storage limits = policy.limits[token];
        if (perSpender > limits.perSpender || aggregate > limits.aggregate) {
            revert CapWouldRise(token, limits.perSpender, limits.aggregate);
        }

        limits.perSpender = perSpender;
        limits.aggregate = aggregate;
        policy.lowerings += 1;

        emit CapsLowered(wallet, token, msg.sender, perSpender, aggregate, policy.lowerings);
    }

    /// @notice The digest of the policy in force, or zero if there is none.
    function digestOf(address wallet) external view returns (bytes32) {
        return _policies[wallet].digest;
    }

    /// @notice The policy in force, with the counts of calls to `setPolicy` and to `lowerCaps`.
    function policyOf(address wallet)
        external
        view
        returns (bytes32 digest, uint64 version, uint64 lowerings)
    {
        Policy storage policy = _policies[wallet];
        return (policy.digest, policy.version, policy.lowerings);
    }

    /// @notice All of a wallet's caps as they stand, in the order the owner gave them.
    function capsOf(address wallet) external view returns (Cap[] memory caps) {
        address[] memory tokens = _policies[wallet].tokens.values();
        caps = new Cap[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) {
            (uint256 perSpender, uint256 aggregate) = capOf(wallet, tokens[i]);
            caps[i] = Cap({token: tokens[i], perSpender: perSpender, aggregate: aggregate});
        }
    }

    /// @notice One token's caps as they stand. Zeros if it has no entry.
    function capOf(address wallet, address token)
        public
        view
        returns (uint256 perSpender, uint256 aggregate)
    {
        Limits storage limits = _policies[wallet].limits[token];
        return (limits.perSpender, limits.aggregate);
    }

    function _replaceCaps(Policy storage policy, Cap[] calldata caps) private {
        address[] memory previous = policy.tokens.values();
        for (uint256 i; i < previous.length; ++i) {
            delete policy.limits[previous[i]];
        }
        policy.tokens.clear();

        for (uint256 i; i < caps.length; ++i) {
            Cap calldata cap = caps[i];
            if (!policy.tokens.add(cap.token)) revert DuplicateToken(cap.token);
            policy.limits[cap.token] = Limits({perSpender: cap.perSpender, aggregate: cap.aggregate});
        }
    }
}
