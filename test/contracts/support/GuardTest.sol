// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {FreezeSwitch} from "../../../contracts/FreezeSwitch.sol";
import {GuardedAccount} from "../../../contracts/GuardedAccount.sol";
import {PolicyRegistry} from "../../../contracts/PolicyRegistry.sol";
import {SandboxToken} from "../../../contracts/sandbox/SandboxToken.sol";
import {RegistryTest} from "./RegistryTest.sol";

interface DelegationVm {
    struct SignedDelegation {
        uint8 v;
        bytes32 r;
        bytes32 s;
        uint64 nonce;
        address implementation;
    }

    function signAndAttachDelegation(address to, uint256 key) external returns (SignedDelegation memory);
}

/// @notice Makes a given call whenever it is called or paid, and counts those that succeed.
contract Reenterer {
    address private target;
    bytes private payload;
    uint256 public attempts;
    uint256 public successes;

    receive() external payable {
        (bool ok,) = target.call(payload);
        attempts += 1;
        if (ok) successes += 1;
    }

    function arm(address target_, bytes calldata payload_) external {
        (target, payload) = (target_, payload_);
    }
}

/// @dev An affirmed wallet that has signed an EIP-7702 authorization for the guard, and holds ETH and a token.
abstract contract GuardTest is RegistryTest {
    struct Envelope {
        GuardedAccount.Call[] calls;
        bytes32 digest;
        uint256 deadline;
        GuardedAccount.BalanceBound[] balances;
        address[] kept;
        GuardedAccount.AllowanceBound[] allowances;
    }

    uint256 internal constant KEY = 0xA11CE;
    uint256 internal constant FUNDS = 1e30;

    address internal wallet = vm.addr(KEY);
    FreezeSwitch internal freezeSwitch = new FreezeSwitch(OWNER, GUARDIAN);
    PolicyRegistry internal policyRegistry = new PolicyRegistry(OWNER, GUARDIAN);
    GuardedAccount internal guard = new GuardedAccount(freezeSwitch, policyRegistry);
    SandboxToken internal token = new SandboxToken("Token", "TOKEN", 18);

    function _install() internal {
        DelegationVm(address(vm)).signAndAttachDelegation(address(guard), KEY);
        token.mint(wallet, FUNDS);
        vm.deal(wallet, FUNDS);
        _affirm();
        _setPolicy(DIGEST);
    }

    function _affirm() internal {
        uint64 freezes = freezeSwitch.stateOf(wallet).freezeCount;
        vm.prank(OWNER);
        freezeSwitch.affirm(wallet, _list(address(guard)), STORE, freezes);
    }

    function _freeze() internal {
        vm.prank(GUARDIAN);
        freezeSwitch.freeze(wallet, "test");
    }

    function _setPolicy(bytes32 digest) internal {
        vm.prank(OWNER);
        policyRegistry.setPolicy(wallet, digest, new PolicyRegistry.Cap[](0), 0);
    }

    function _send(Envelope memory envelope) internal returns (bool ok, bytes memory answer) {
        return _sendAs(wallet, wallet, envelope);
    }

    function _sendAs(address caller, address origin, Envelope memory envelope)
        internal
        returns (bool ok, bytes memory answer)
    {
        vm.prank(caller, origin);
        return wallet.call(_encode(envelope));
    }

    function _envelope(address to, uint256 value, bytes memory data)
        internal
        view
        returns (Envelope memory envelope)
    {
        envelope.calls = new GuardedAccount.Call[](1);
        envelope.calls[0] = GuardedAccount.Call({to: to, value: value, data: data});
        (envelope.digest, envelope.deadline) = (DIGEST, block.timestamp);
    }

    function _payment(uint256 amount) internal view returns (Envelope memory) {
        return _envelope(address(token), 0, abi.encodeCall(IERC20.transfer, (STRANGER, amount)));
    }

    /// @dev One envelope with the calls of both.
    function _join(Envelope memory first, Envelope memory second) internal pure returns (Envelope memory) {
        GuardedAccount.Call[] memory calls = new GuardedAccount.Call[](2);
        (calls[0], calls[1]) = (first.calls[0], second.calls[0]);
        first.calls = calls;
        return first;
    }

    function _encode(Envelope memory e) internal pure returns (bytes memory) {
        return abi.encodeCall(
            GuardedAccount.execute, (e.calls, e.digest, e.deadline, e.balances, e.kept, e.allowances)
        );
    }

    function _balanceBound(
        GuardedAccount.BalanceKind kind,
        address asset,
        address holder,
        uint256 maxLoss,
        uint256 minGain
    ) internal pure returns (GuardedAccount.BalanceBound memory bound) {
        (bound.kind, bound.token, bound.holder) = (kind, asset, holder);
        (bound.maxLoss, bound.minGain) = (maxLoss, minGain);
    }

    function _allowanceBounds(GuardedAccount.AllowanceKind kind, address asset, address spender, uint256 most)
        internal
        pure
        returns (GuardedAccount.AllowanceBound[] memory bounds)
    {
        bounds = new GuardedAccount.AllowanceBound[](1);
        (bounds[0].kind, bounds[0].token, bounds[0].spender, bounds[0].most) = (kind, asset, spender, most);
    }
}
