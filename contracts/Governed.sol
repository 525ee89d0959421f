// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Ownable, Ownable2Step} from "@openzeppelin/contracts/access/Ownable2Step.sol";
import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";

/// @title Governed
/// @notice A registry's two roles: an owner, who alone can loosen, and an optional guardian, who can only tighten.
/// @dev Each registry keeps its own roles. Changing them on one does not change them on another.
abstract contract Governed is Ownable2Step {
    using EnumerableSet for EnumerableSet.AddressSet;

    /// @notice The caller is neither the guardian nor the owner.
    error NotGuardianOrOwner(address caller);
    /// @notice A wallet may not govern itself.
    error WalletIsOwner(address wallet);
    /// @notice Without an owner, a frozen wallet would stay frozen for good.
    error RenouncingDisabled();

    /// @notice The guardian changed. Zero means there is none.
    event GuardianSet(address indexed previousGuardian, address indexed newGuardian);

    /// @notice The current guardian, or zero if there is none.
    address public guardian;

    EnumerableSet.AddressSet private _guardianHistory;

    modifier onlyGuardianOrOwner() {
        _checkGuardianOrOwner();
        _;
    }

    /// @param initialOwner The owner. Not zero.
    /// @param initialGuardian The guardian, or zero for none.
    constructor(address initialOwner, address initialGuardian) Ownable(initialOwner) {
        _setGuardian(initialGuardian);
    }

    /// @notice Replaces the guardian. Owner only.
    /// @param newGuardian The guardian, or zero for none.
    function setGuardian(address newGuardian) external onlyOwner {
        _setGuardian(newGuardian);
    }

    /// @notice Everyone who has been guardian, once each and oldest first, so an auditor can find their anchors.
    function guardianHistory() external view returns (address[] memory) {
        return _guardianHistory.values();
    }

    /// @notice Always reverts. Hand over with `transferOwnership` and `acceptOwnership`.
    function renounceOwnership() public pure override {
        revert RenouncingDisabled();
    }

    function _setGuardian(address newGuardian) private {
        address previousGuardian = guardian;
        guardian = newGuardian;
        if (newGuardian != address(0)) _guardianHistory.add(newGuardian);
        emit GuardianSet(previousGuardian, newGuardian);
    }

    function _checkGuardianOrOwner() private view {
        // A simulated call may come from zero, which also stands for "no guardian".
        bool isGuardian = msg.sender == guardian && msg.sender != address(0);
        if (!isGuardian && msg.sender != owner()) revert NotGuardianOrOwner(msg.sender);
    }
}
