// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

struct TokenAmount {
    address token;
    uint256 amount;
}

struct SignedTransfer {
    TokenAmount permitted;
    uint256 nonce;
    uint256 deadline;
}

struct Delivery {
    address to;
    uint256 amount;
}

/// @notice The one function of Permit2 that x402 uses.
interface IWitnessTransfer {
    function permitWitnessTransferFrom(
        SignedTransfer calldata permit,
        Delivery calldata delivery,
        address owner,
        bytes32 witness,
        string calldata witnessType,
        bytes calldata signature
    ) external;
}

/// @notice Stands in for both of x402's Permit2 spenders on a local chain. It pays only the witness's recipient.
contract SandboxX402 {
    struct ExactWitness {
        address to;
        uint256 validAfter;
    }

    struct UptoWitness {
        address to;
        address facilitator;
        uint256 validAfter;
    }

    error TooEarly();
    error NotTheFacilitator();

    IWitnessTransfer public constant PERMIT2 = IWitnessTransfer(0x000000000022D473030F116dDEE9F6B43aC78BA3);

    string private constant TYPES = "Witness witness)TokenPermissions(address token,uint256 amount)";
    string private constant EXACT = "Witness(address to,uint256 validAfter)";
    string private constant UPTO = "Witness(address to,address facilitator,uint256 validAfter)";

    /// @notice Settles an `exact` payment in full.
    function settle(
        SignedTransfer calldata permit,
        address owner,
        ExactWitness calldata witness,
        bytes memory signature
    ) external {
        // forge-lint: disable-next-line(block-timestamp)
        if (block.timestamp < witness.validAfter) revert TooEarly();
        bytes32 hash = keccak256(abi.encode(keccak256(bytes(EXACT)), witness));
        _pay(permit, Delivery(witness.to, permit.permitted.amount), owner, hash, EXACT, signature);
    }

    /// @notice Settles an `upto` payment. Permit2 refuses an amount above the signed one.
    function settle(
        SignedTransfer calldata permit,
        uint256 amount,
        address owner,
        UptoWitness calldata witness,
        bytes memory signature
    ) external {
        // forge-lint: disable-next-line(block-timestamp)
        if (block.timestamp < witness.validAfter) revert TooEarly();
        if (msg.sender != witness.facilitator) revert NotTheFacilitator();
        bytes32 hash = keccak256(abi.encode(keccak256(bytes(UPTO)), witness));
        _pay(permit, Delivery(witness.to, amount), owner, hash, UPTO, signature);
    }

    function _pay(
        SignedTransfer calldata permit,
        Delivery memory delivery,
        address owner,
        bytes32 hash,
        string memory witnessType,
        bytes memory signature
    ) private {
        witnessType = string.concat(TYPES, witnessType);
        PERMIT2.permitWitnessTransferFrom(permit, delivery, owner, hash, witnessType, signature);
    }
}
