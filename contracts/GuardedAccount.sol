// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC1271} from "@openzeppelin/contracts/interfaces/IERC1271.sol";
import {IERC1155} from "@openzeppelin/contracts/token/ERC1155/IERC1155.sol";
import {IERC1155Receiver} from "@openzeppelin/contracts/token/ERC1155/IERC1155Receiver.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {IERC721Receiver} from "@openzeppelin/contracts/token/ERC721/IERC721Receiver.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {Receiver} from "solady/accounts/Receiver.sol";
import {ECDSA} from "solady/utils/ECDSA.sol";
import {FixedPointMathLib} from "solady/utils/FixedPointMathLib.sol";
import {FreezeSwitch} from "./FreezeSwitch.sol";
import {PolicyRegistry} from "./PolicyRegistry.sol";

/// @title GuardedAccount
/// @notice An EIP-7702 delegate that runs a wallet's calls, and undoes them all if they end outside given bounds.
/// @dev It has no storage, initializer or admin, so one deployment serves every wallet of its registries.
/// It does not bind the wallet's key, which can still sign a plain transaction or another delegation.
/// It checks only the bounds it is given, and believes each token's own getters.
contract GuardedAccount is Receiver, IERC1271, IERC165 {
    /// @notice One call from the wallet.
    struct Call {
        address to;
        uint256 value;
        bytes data;
    }

    /// @notice How a balance is read. `Count` is an ERC-20 balance, or the count of an ERC-721 collection.
    /// An `Erc721Id` balance is 1 or 0, and the token must exist both before and after.
    enum BalanceKind {
        Native,
        Count,
        Erc721Id,
        Erc1155Id
    }

    /// @notice How an allowance is read. An operator's and an unlimited one in Permit2 are 2^256-1,
    /// the approval of one NFT is 1, and an expired one in Permit2 is 0.
    enum AllowanceKind {
        Erc20,
        Operator,
        Erc721Id,
        Permit2
    }

    /// @notice Over all the calls, the holder's balance falls by at most `maxLoss` and rises by at least `minGain`.
    /// @dev Gas is bought before execution and refunded after it, so it is no part of a `Native` change.
    struct BalanceBound {
        BalanceKind kind;
        address token;
        uint256 id;
        address holder;
        uint256 maxLoss;
        uint256 minGain;
    }

    /// @notice After the calls, the spender may take at most `most` from the wallet.
    struct AllowanceBound {
        AllowanceKind kind;
        address token;
        uint256 id;
        address spender;
        uint256 most;
    }

    /// @notice Only a transaction from the wallet to itself may call `execute`.
    error NotTheWallet(address caller, address origin);
    /// @notice The block is later than the deadline.
    error DeadlinePassed(uint256 deadline, uint256 timestamp);
    /// @notice FreezeSwitch says that the wallet is frozen.
    error WalletFrozen();
    /// @notice The calls were verified under a policy that is not in force. Zero means there is none.
    error PolicyChanged(bytes32 verified, bytes32 inForce);
    /// @notice The call at `index` targets the wallet with calldata.
    error SelfCall(uint256 index);
    /// @notice A getter that a bound needs reverted, or answered with too little data.
    error GetterFailed(address target, bytes4 selector);
    /// @notice A balance went from `start` to `end`, which its bound does not allow.
    error BalanceOutOfBounds(BalanceBound bound, uint256 start, uint256 end);
    /// @notice The wallet's balance of a token in `kept` fell from `start` to `end`.
    error TokenLost(address token, uint256 start, uint256 end);
    /// @notice An allowance ended at `amount`, above its bound.
    error AllowanceOutOfBounds(AllowanceBound bound, uint256 amount);

    address private constant PERMIT2 = 0x000000000022D473030F116dDEE9F6B43aC78BA3;
    bytes4 private constant PERMIT2_ALLOWANCE = bytes4(keccak256("allowance(address,address,address)"));
    bytes4 private constant INVALID_SIGNATURE = 0xffffffff;

    FreezeSwitch private immutable FREEZE_SWITCH;
    PolicyRegistry private immutable POLICY_REGISTRY;

    constructor(FreezeSwitch freezeSwitch_, PolicyRegistry policyRegistry_) {
        FREEZE_SWITCH = freezeSwitch_;
        POLICY_REGISTRY = policyRegistry_;
    }

    /// @notice Runs the calls in order, all or none. A callee's revert is passed on unchanged.
    /// @param calls The calls. None may target the wallet with calldata.
    /// @param digest The digest of the policy under which they were verified.
    /// @param deadline The last block timestamp at which they may run.
    /// @param balances Bounds on how balances change.
    /// @param kept ERC-20 tokens and ERC-721 collections of which the wallet may lose nothing.
    /// @param allowances Bounds on the allowances that remain.
    function execute(
        Call[] calldata calls,
        bytes32 digest,
        uint256 deadline,
        BalanceBound[] calldata balances,
        address[] calldata kept,
        AllowanceBound[] calldata allowances
    ) external {
        _authorize(digest, deadline);
        uint256[] memory balancesAtStart = _readBalances(balances);
        uint256[] memory keptAtStart = _readKept(kept);

        _run(calls);

        _checkBalances(balances, balancesAtStart);
        _checkKept(kept, keptAtStart);
        _checkAllowances(allowances);
    }

    /// @notice Accepts the wallet key's own signature over `hash`, unless the wallet is frozen.
    /// @dev The hash needs no wrapping against replay on another account: a key has only this one.
    function isValidSignature(bytes32 hash, bytes calldata signature) external view returns (bytes4) {
        bool isValid = ECDSA.tryRecoverCalldata(hash, signature) == address(this) && !_isFrozen();
        return isValid ? IERC1271.isValidSignature.selector : INVALID_SIGNATURE;
    }

    /// @notice The registry that says whether the wallet is frozen.
    function freezeSwitch() external view returns (FreezeSwitch) {
        return FREEZE_SWITCH;
    }

    /// @notice The registry that holds the wallet's policy digest.
    function policyRegistry() external view returns (PolicyRegistry) {
        return POLICY_REGISTRY;
    }

    /// @inheritdoc IERC165
    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == type(IERC165).interfaceId || id == type(IERC1271).interfaceId
            || id == type(IERC721Receiver).interfaceId || id == type(IERC1155Receiver).interfaceId;
    }

    /// @dev The wallet is its own caller only at the top of its own transaction, since `_run` never calls
    /// it with calldata. So `execute` cannot be re-entered, and needs no lock.
    function _authorize(bytes32 digest, uint256 deadline) private view {
        if (msg.sender != address(this) || tx.origin != address(this)) {
            revert NotTheWallet(msg.sender, tx.origin);
        }
        // forge-lint: disable-next-line(block-timestamp)
        if (block.timestamp > deadline) revert DeadlinePassed(deadline, block.timestamp);
        if (_isFrozen()) revert WalletFrozen();
        bytes32 inForce = POLICY_REGISTRY.digestOf(address(this));
        if (inForce != digest || inForce == 0) revert PolicyChanged(digest, inForce);
    }

    function _isFrozen() private view returns (bool) {
        return FREEZE_SWITCH.isFrozen(address(this));
    }

    function _run(Call[] calldata calls) private {
        for (uint256 i; i < calls.length; ++i) {
            Call calldata call = calls[i];
            (address to, bytes calldata data) = (call.to, call.data);
            if (to == address(this) && data.length != 0) revert SelfCall(i);
            if (!LowLevelCall.callNoReturn(to, call.value, data)) LowLevelCall.bubbleRevert();
        }
    }

    function _readBalances(BalanceBound[] calldata bounds) private view returns (uint256[] memory amounts) {
        amounts = new uint256[](bounds.length);
        for (uint256 i; i < bounds.length; ++i) {
            amounts[i] = _balance(bounds[i]);
        }
    }

    function _readKept(address[] calldata tokens) private view returns (uint256[] memory amounts) {
        amounts = new uint256[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) {
            amounts[i] = _count(tokens[i], address(this));
        }
    }

    function _checkBalances(BalanceBound[] calldata bounds, uint256[] memory starts) private view {
        for (uint256 i; i < bounds.length; ++i) {
            BalanceBound calldata bound = bounds[i];
            (uint256 start, uint256 end) = (starts[i], _balance(bound));
            uint256 loss = FixedPointMathLib.zeroFloorSub(start, end);
            uint256 gain = FixedPointMathLib.zeroFloorSub(end, start);
            if (loss > bound.maxLoss || gain < bound.minGain) revert BalanceOutOfBounds(bound, start, end);
        }
    }

    function _checkKept(address[] calldata tokens, uint256[] memory starts) private view {
        for (uint256 i; i < tokens.length; ++i) {
            uint256 end = _count(tokens[i], address(this));
            if (end < starts[i]) revert TokenLost(tokens[i], starts[i], end);
        }
    }

    function _checkAllowances(AllowanceBound[] calldata bounds) private view {
        for (uint256 i; i < bounds.length; ++i) {
            AllowanceBound calldata bound = bounds[i];
            uint256 amount = _allowance(bound);
            if (amount > bound.most) revert AllowanceOutOfBounds(bound, amount);
        }
    }

    function _balance(BalanceBound calldata bound) private view returns (uint256) {
        (BalanceKind kind, address token, address holder) = (bound.kind, bound.token, bound.holder);
        if (kind == BalanceKind.Count) return _count(token, holder);
        if (kind == BalanceKind.Native) return holder.balance;
        if (kind == BalanceKind.Erc721Id) {
            return _ask(token, IERC721.ownerOf.selector, 1, bound.id, 0) == uint160(holder) ? 1 : 0;
        }
        return _ask(token, IERC1155.balanceOf.selector, 2, uint160(holder), bound.id);
    }

    function _count(address token, address holder) private view returns (uint256) {
        return _ask(token, IERC20.balanceOf.selector, 1, uint160(holder), 0);
    }

    function _allowance(AllowanceBound calldata bound) private view returns (uint256) {
        (AllowanceKind kind, address token, uint160 spender) =
            (bound.kind, bound.token, uint160(bound.spender));
        uint160 wallet = uint160(address(this));
        if (kind == AllowanceKind.Erc20) return _ask(token, IERC20.allowance.selector, 2, wallet, spender);
        if (kind == AllowanceKind.Operator) {
            uint256 approved = _ask(token, IERC721.isApprovedForAll.selector, 2, wallet, spender);
            return approved == 0 ? 0 : type(uint256).max;
        }
        if (kind == AllowanceKind.Erc721Id) {
            return _ask(token, IERC721.getApproved.selector, 1, bound.id, 0) == spender ? 1 : 0;
        }
        return _permit2Allowance(token, bound.spender);
    }

    function _permit2Allowance(address token, address spender) private view returns (uint256) {
        bytes memory query = abi.encodeWithSelector(PERMIT2_ALLOWANCE, address(this), token, spender);
        (bool ok, bytes memory answer) = PERMIT2.staticcall(query);
        if (!ok || answer.length < 96) revert GetterFailed(PERMIT2, PERMIT2_ALLOWANCE);
        (uint160 amount, uint48 expiration) = abi.decode(answer, (uint160, uint48));
        // forge-lint: disable-next-line(block-timestamp)
        if (block.timestamp > expiration) return 0;
        return amount == type(uint160).max ? type(uint256).max : amount;
    }

    /// @dev The first word of a getter's answer to `arity` one-word arguments, one or two. Assembly spares
    /// every bound two ABI encodings, and copies no more of a token's answer however long it is.
    function _ask(address target, bytes4 selector, uint256 arity, uint256 first, uint256 second)
        private
        view
        returns (uint256 word)
    {
        bool ok;
        assembly ("memory-safe") {
            let query := mload(0x40)
            mstore(query, selector)
            mstore(add(query, 4), first)
            mstore(add(query, 36), second)
            ok := staticcall(gas(), target, query, add(4, mul(arity, 32)), 0, 32)
            ok := and(ok, gt(returndatasize(), 31))
            word := mload(0)
        }
        if (!ok) revert GetterFailed(target, selector);
    }
}
