// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20Errors} from "@openzeppelin/contracts/interfaces/draft-IERC6093.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {GuardedAccount as Guard} from "../../contracts/GuardedAccount.sol";
import {PolicyRegistry} from "../../contracts/PolicyRegistry.sol";
import {BrokenBalanceToken} from "./fixtures/GetterTokens.sol";
import {TestMultiToken, TestNft} from "./fixtures/StandardAssets.sol";
import {GuardTest, Reenterer} from "./support/GuardTest.sol";

/// @dev Each kind of bound is also held to the unit, with the real Permit2, in the tests of the codec.
contract GuardedAccountTest is GuardTest {
    function setUp() public {
        _install();
    }

    function test_RunsBehindADesignatorAndWritesNoStorage() public {
        assertEq(wallet.code, abi.encodePacked(hex"ef0100", guard));
        assertEq(address(_account().freezeSwitch()), address(freezeSwitch));
        assertEq(address(_account().policyRegistry()), address(policyRegistry));

        vm.record();
        _passes(_join(_payment(5), _envelope(STRANGER, 7, "")));
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(wallet);
        assertEq(reads.length + writes.length, 0);
        assertEq(token.balanceOf(STRANGER), 5);
        assertEq(STRANGER.balance, 7);
    }

    function testFuzz_RunsOnlyForTheWalletInItsOwnTransaction(address other, uint8 role) public {
        vm.assume(other != wallet);
        address caller = role % 3 == 0 ? wallet : other;
        address origin = role % 3 == 1 ? wallet : other;
        (, bytes memory answer) = _sendAs(caller, origin, _payment(1));
        assertEq(answer, abi.encodeWithSelector(Guard.NotTheWallet.selector, caller, origin));
    }

    function test_ACalleeCannotReenter() public {
        Reenterer callee = new Reenterer();
        callee.arm(wallet, _encode(_payment(1)));
        _passes(_envelope(address(callee), 0, ""));
        assertEq(callee.attempts(), 1);
        assertEq(token.balanceOf(wallet), FUNDS);
    }

    function test_CallsTheWalletOnlyWithoutCalldata() public {
        _passes(_envelope(wallet, 1, ""));
        Envelope memory nested = _join(_payment(1), _envelope(wallet, 0, _encode(_payment(1))));
        _fails(nested, abi.encodeWithSelector(Guard.SelfCall.selector, 1));
    }

    function test_StopsWhileFrozen() public {
        _freeze();
        _fails(_payment(1), abi.encodeWithSelector(Guard.WalletFrozen.selector));
        _affirm();
        _passes(_payment(1));
    }

    function testFuzz_StopsUnderAnotherPolicy(bytes32 digest) public {
        vm.assume(digest != DIGEST && digest != 0);
        _setPolicy(digest);
        _fails(_payment(1), abi.encodeWithSelector(Guard.PolicyChanged.selector, DIGEST, digest));
    }

    function test_StopsWithNoPolicy() public {
        guard = new Guard(freezeSwitch, new PolicyRegistry(OWNER, GUARDIAN));
        _setAuthority(wallet, address(guard));
        _affirm();
        Envelope memory envelope = _payment(1);
        envelope.digest = 0;
        _fails(envelope, abi.encodeWithSelector(Guard.PolicyChanged.selector, 0, 0));
    }

    function test_StopsAfterTheDeadline() public {
        Envelope memory envelope = _payment(1);
        _passes(envelope);
        uint256 deadline = envelope.deadline;
        vm.warp(deadline + 1);
        _fails(envelope, abi.encodeWithSelector(Guard.DeadlinePassed.selector, deadline, deadline + 1));
    }

    function test_PassesOnARevertAndUndoesEarlierCalls() public {
        bytes4 selector = IERC20Errors.ERC20InsufficientBalance.selector;
        _fails(
            _join(_payment(1), _payment(FUNDS)), abi.encodeWithSelector(selector, wallet, FUNDS - 1, FUNDS)
        );
        assertEq(token.balanceOf(wallet), FUNDS);
    }

    function testFuzz_BoundsALossAndAnArrival(uint96 amount, uint256 maxLoss, uint96 minGain, bool isEth)
        public
    {
        Guard.BalanceKind kind = isEth ? Guard.BalanceKind.Native : Guard.BalanceKind.Count;
        Envelope memory envelope = isEth ? _envelope(STRANGER, amount, "") : _payment(amount);
        envelope.balances = new Guard.BalanceBound[](2);
        envelope.balances[0] = _balanceBound(kind, address(token), wallet, maxLoss, 0);
        envelope.balances[1] = _balanceBound(kind, address(token), STRANGER, 0, minGain);

        bytes4 selector = Guard.BalanceOutOfBounds.selector;
        if (amount > maxLoss) {
            _fails(envelope, abi.encodeWithSelector(selector, envelope.balances[0], FUNDS, FUNDS - amount));
        } else if (amount < minGain) {
            _fails(envelope, abi.encodeWithSelector(selector, envelope.balances[1], 0, amount));
        } else {
            _passes(envelope);
        }
    }

    function test_AKeptTokenMayRiseButNotFall() public {
        Envelope memory loss = _payment(1);
        loss.kept = _list(address(new TestNft()), address(token));
        _fails(loss, abi.encodeWithSelector(Guard.TokenLost.selector, token, FUNDS, FUNDS - 1));

        Envelope memory gain = _envelope(address(token), 0, abi.encodeCall(token.mint, (wallet, 1)));
        gain.kept = loss.kept;
        _passes(gain);
    }

    function testFuzz_BoundsAnAllowance(uint256 amount, uint256 most) public {
        Envelope memory envelope =
            _envelope(address(token), 0, abi.encodeCall(IERC20.approve, (STRANGER, amount)));
        envelope.allowances = _allowanceBounds(Guard.AllowanceKind.Erc20, address(token), STRANGER, most);
        if (amount <= most) return _passes(envelope);
        _fails(
            envelope,
            abi.encodeWithSelector(Guard.AllowanceOutOfBounds.selector, envelope.allowances[0], amount)
        );
    }

    function test_StopsWhenAGetterBreaksDuringTheCalls() public {
        BrokenBalanceToken broken = new BrokenBalanceToken();
        for (uint8 fault = 1; fault <= uint8(type(BrokenBalanceToken.Fault).max); ++fault) {
            bytes memory data = abi.encodeCall(broken.setFault, (BrokenBalanceToken.Fault(fault)));
            Envelope memory envelope = _envelope(address(broken), 0, data);
            envelope.kept = _list(address(broken));
            vm.prank(wallet, wallet);
            (bool ok, bytes memory answer) = wallet.call{gas: 2_000_000}(_encode(envelope));
            assertFalse(ok);
            assertEq(answer, _getterFailed(address(broken), IERC20.balanceOf.selector));
        }
    }

    function test_StopsWhenAnAnswerIsOneByteShort() public {
        vm.etch(DELEGATE, hex"601f5ff3"); // return(0, 31)
        Envelope memory envelope = _payment(1);
        envelope.kept = _list(DELEGATE);
        _fails(envelope, _getterFailed(DELEGATE, IERC20.balanceOf.selector));
    }

    function test_StopsOnEveryKindOfBoundThatCannotBeRead() public {
        for (uint8 kind; kind < 4; ++kind) {
            Envelope memory envelope = _payment(1);
            envelope.allowances = _allowanceBounds(Guard.AllowanceKind(kind), STRANGER, STRANGER, 1);
            _failsWith(envelope, Guard.GetterFailed.selector);
        }
        for (uint8 kind = 1; kind < 4; ++kind) {
            Envelope memory envelope = _payment(1);
            envelope.balances = new Guard.BalanceBound[](1);
            envelope.balances[0] = _balanceBound(Guard.BalanceKind(kind), STRANGER, wallet, 1, 0);
            _failsWith(envelope, Guard.GetterFailed.selector);
        }
    }

    function testFuzz_AcceptsOnlyItsKeysSignatureAndNotWhileFrozen(bytes32 hash, bytes calldata junk) public {
        bytes4 invalid = 0xffffffff;
        assertEq(_account().isValidSignature(hash, _sign(KEY, hash)), bytes4(0x1626ba7e));
        assertEq(_account().isValidSignature(~hash, _sign(KEY, hash)), invalid);
        assertEq(_account().isValidSignature(hash, _sign(KEY + 1, hash)), invalid);
        assertEq(_account().isValidSignature(hash, junk), invalid);
        _freeze();
        assertEq(_account().isValidSignature(hash, _sign(KEY, hash)), invalid);
    }

    function test_ReceivesEthAndNftsEvenWhileFrozen() public {
        _freeze();
        (bool paid,) = wallet.call{value: 1, gas: 0}("");
        assertTrue(paid);

        TestNft nft = new TestNft();
        nft.mint(address(this), 1);
        IERC721(nft).safeTransferFrom(address(this), wallet, 1);
        assertEq(nft.ownerOf(1), wallet);

        TestMultiToken multi = new TestMultiToken();
        multi.mint(wallet, 1, 5);
        assertEq(multi.balanceOf(wallet, 1), 5);
        assertTrue(_account().supportsInterface(0x4e2312e0));
        assertFalse(_account().supportsInterface(0xffffffff));
    }

    function _passes(Envelope memory envelope) private {
        (bool ok,) = _send(envelope);
        assertTrue(ok);
    }

    function _fails(Envelope memory envelope, bytes memory reason) private {
        (, bytes memory answer) = _send(envelope);
        assertEq(answer, reason);
    }

    function _failsWith(Envelope memory envelope, bytes4 selector) private {
        (, bytes memory answer) = _send(envelope);
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the selector.
        assertEq(bytes4(answer), selector);
    }

    function _account() private view returns (Guard) {
        return Guard(payable(wallet));
    }

    function _getterFailed(address target, bytes4 selector) private pure returns (bytes memory) {
        return abi.encodeWithSelector(Guard.GetterFailed.selector, target, selector);
    }

    function _sign(uint256 key, bytes32 hash) private pure returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, hash);
        return abi.encodePacked(r, s, v);
    }
}
