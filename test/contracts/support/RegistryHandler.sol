// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {AuditAnchor} from "../../../contracts/AuditAnchor.sol";
import {FreezeSwitch} from "../../../contracts/FreezeSwitch.sol";
import {Governed} from "../../../contracts/Governed.sol";
import {PolicyRegistry} from "../../../contracts/PolicyRegistry.sol";
import {RegistryTest} from "./RegistryTest.sol";

/// @dev Has the wallet, the guardian and a stranger try every function, with arguments that would pass for the
/// owner. Beside the registries it keeps a model, which only the `owner…` actions loosen.
contract RegistryHandler is RegistryTest {
    FreezeSwitch public freezeSwitch = new FreezeSwitch(OWNER, GUARDIAN);
    PolicyRegistry public policyRegistry = new PolicyRegistry(OWNER, GUARDIAN);
    AuditAnchor public auditAnchor = new AuditAnchor();

    bool public flagged;
    uint64 public epoch;
    uint64 public freezes;
    address public accepted;
    address public current;
    uint64 public version;
    uint64 public lowerings;
    mapping(address token => PolicyRegistry.Cap) public ceiling;
    mapping(address author => mapping(bytes32 key => bytes32[])) private _anchored;

    function ownerAffirms(uint8 authoritySeed) external {
        (flagged, accepted) = (false, _authority(authoritySeed));
        epoch += 1;
        vm.prank(OWNER);
        freezeSwitch.affirm(WALLET, _list(accepted), STORE, freezes);
    }

    function ownerSetsPolicy(uint8 tokenSeed, uint8 perSpender, uint8 aggregate) external {
        PolicyRegistry.Cap[] memory caps = _caps(tokenSeed, perSpender, aggregate);
        delete ceiling[token(0)];
        delete ceiling[token(1)];
        ceiling[caps[0].token] = caps[0];
        version += 1;
        vm.prank(OWNER);
        policyRegistry.setPolicy(WALLET, DIGEST, caps, lowerings);
    }

    function redelegate(uint8 authoritySeed) external {
        current = _authority(authoritySeed);
        _setAuthority(WALLET, current);
    }

    function tryFreeze(uint8 who) external {
        _attempt(who, address(freezeSwitch), abi.encodeCall(freezeSwitch.freeze, (WALLET, "alarm")));
        if (actor(who) != GUARDIAN) return;
        flagged = true;
        freezes += 1;
    }

    function tryAffirm(uint8 who) external {
        bytes memory call = abi.encodeCall(freezeSwitch.affirm, (WALLET, _list(current), STORE, freezes));
        _attempt(who, address(freezeSwitch), call);
    }

    function trySetPolicy(uint8 who, uint8 tokenSeed) external {
        PolicyRegistry.Cap[] memory caps = _caps(tokenSeed, type(uint256).max, type(uint256).max);
        bytes memory call = abi.encodeCall(policyRegistry.setPolicy, (WALLET, ~DIGEST, caps, lowerings));
        _attempt(who, address(policyRegistry), call);
    }

    function tryLowerCaps(uint8 who, uint8 tokenSeed, uint8 perSpender, uint8 aggregate) external {
        bytes memory call =
            abi.encodeCall(policyRegistry.lowerCaps, (WALLET, token(tokenSeed), perSpender, aggregate));
        _attempt(who, address(policyRegistry), call);

        PolicyRegistry.Cap storage cap = ceiling[token(tokenSeed)];
        if (actor(who) != GUARDIAN || perSpender > cap.perSpender || aggregate > cap.aggregate) return;
        (cap.perSpender, cap.aggregate) = (perSpender, aggregate);
        lowerings += 1;
    }

    function tryTakeARole(uint8 who, bool onPolicy) external {
        Governed registry = onPolicy ? Governed(policyRegistry) : Governed(freezeSwitch);
        _attempt(who, address(registry), abi.encodeCall(registry.setGuardian, (WALLET)));
        _attempt(who, address(registry), abi.encodeCall(registry.transferOwnership, (actor(who))));
        _attempt(who, address(registry), abi.encodeCall(registry.acceptOwnership, ()));
        _attempt(who, address(registry), abi.encodeCall(registry.renounceOwnership, ()));
    }

    function tryAnchor(uint8 who, uint8 keySeed, bytes32 digest) external {
        _attempt(who, address(auditAnchor), abi.encodeCall(auditAnchor.anchorKeyed, (key(keySeed), digest)));
        if (digest != 0) _anchored[actor(who)][key(keySeed)].push(digest);
    }

    function anchored(address author, bytes32 space) external view returns (bytes32[] memory) {
        return _anchored[author][space];
    }

    function actor(uint8 seed) public pure returns (address) {
        return [WALLET, GUARDIAN, STRANGER][seed % 3];
    }

    function token(uint8 seed) public pure returns (address) {
        return [address(0x7001), address(0x7002)][seed % 2];
    }

    function key(uint8 seed) public pure returns (bytes32) {
        return [bytes32(0), bytes32(uint256(uint160(WALLET)))][seed % 2];
    }

    /// @dev The model never looks at the result, so a call that wrongly passes or fails shows as a difference.
    function _attempt(uint8 who, address target, bytes memory call) private returns (bool passed) {
        vm.prank(actor(who));
        (passed,) = target.call(call);
    }

    function _authority(uint8 seed) private pure returns (address) {
        return [NO_CODE, DELEGATE, OTHER_DELEGATE][seed % 3];
    }

    function _caps(uint8 tokenSeed, uint256 perSpender, uint256 aggregate)
        private
        pure
        returns (PolicyRegistry.Cap[] memory caps)
    {
        caps = new PolicyRegistry.Cap[](1);
        caps[0] = PolicyRegistry.Cap({token: token(tokenSeed), perSpender: perSpender, aggregate: aggregate});
    }
}
