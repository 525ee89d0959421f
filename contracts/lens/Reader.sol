// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

/// @title Reader
/// @notice Answers many reads of untrusted contracts in one `eth_call`.
/// @dev Never deployed: a code override places it, so it must have no storage, immutables or constructor.
contract Reader {
    /// @notice A static call to make.
    struct Query {
        address target;
        bytes data;
    }

    /// @notice Its return or revert data. An address without code answers `ok` with no data.
    struct Answer {
        bool ok;
        bytes data;
    }

    /// @notice What an EVM shows of the block that it runs on.
    /// @dev `hashes` come from BLOCKHASH and `recorded` from EIP-2935's contract, one for each height asked.
    struct Evidence {
        uint256 number;
        uint256 timestamp;
        bytes32[] hashes;
        bytes32[] recorded;
    }

    /// @notice The query at `index` could not be given its full gas. Send fewer queries at once.
    error NotEnoughGas(uint256 index);

    /// @dev Covers what is charged between the gas check and the callee: a cold target and its cold
    /// EIP-7702 delegate cost 5,200, and the rest is room for repricing.
    uint256 private constant CALL_OVERHEAD = 15_000;

    address private constant HISTORY = 0x0000F90827F1C53a10cb7A02335B175320002935;

    /// @notice Runs another of this contract's functions, and shows which block answered it.
    /// @param data The function's calldata.
    /// @param heights The blocks whose hashes to look up.
    function witness(bytes calldata data, uint256[] calldata heights)
        external
        returns (bytes memory output, Evidence memory evidence)
    {
        uint256 count = heights.length;
        evidence = Evidence(block.number, block.timestamp, new bytes32[](count), new bytes32[](count));
        for (uint256 i; i < count; ++i) {
            evidence.hashes[i] = blockhash(heights[i]);
            (bool found, bytes memory hash) = HISTORY.staticcall(abi.encode(heights[i]));
            if (found && hash.length == 32) evidence.recorded[i] = abi.decode(hash, (bytes32));
        }
        bool ok;
        (ok, output) = address(this).call(data);
        if (ok) return (output, evidence);
        assembly ("memory-safe") {
            revert(add(output, 0x20), mload(output))
        }
    }

    /// @notice Creates an empty contract. Its address gives away the nonce, which no opcode reads.
    function nextCreation() public returns (address created) {
        assembly ("memory-safe") {
            created := create(0, 0, 0)
        }
    }

    /// @notice `read`, with the block that answered and the `nextCreation` of the address that this code is on.
    function pulse(Query[] calldata queries, uint256 gasEach, uint256 maxBytes)
        external
        returns (
            uint256 number,
            uint256 timestamp,
            bytes32 parentHash,
            Answer[] memory answers,
            address created
        )
    {
        answers = read(queries, gasEach, maxBytes);
        return (block.number, block.timestamp, blockhash(block.number - 1), answers, nextCreation());
    }

    /// @notice Makes each static call in turn. Reverts rather than let a lack of gas look like a failing getter.
    /// @param queries The calls.
    /// @param gasEach The gas that each one gets.
    /// @param maxBytes Longer answers are cut to this length.
    function read(Query[] calldata queries, uint256 gasEach, uint256 maxBytes)
        public
        view
        returns (Answer[] memory answers)
    {
        // A call keeps back a 64th of the gas that is left (EIP-150).
        uint256 gasNeeded = gasEach + gasEach / 63 + CALL_OVERHEAD;
        answers = new Answer[](queries.length);
        for (uint256 i; i < queries.length; ++i) {
            // Copied before the check, because growing memory costs gas too.
            Query memory query = queries[i];
            if (gasleft() < gasNeeded) revert NotEnoughGas(i);
            answers[i] = _ask(query, gasEach, maxBytes);
        }
    }

    /// @notice An account's native balance.
    function balanceOf(address account) external view returns (uint256) {
        return account.balance;
    }

    /// @notice An account's code. For an EIP-7702 wallet, that is its designator.
    function codeOf(address account) external view returns (bytes memory) {
        return account.code;
    }

    /// @notice A storage slot of the address that this code was placed on.
    function slot(bytes32 key) external view returns (bytes32 value) {
        assembly ("memory-safe") {
            value := sload(key)
        }
    }

    /// @dev In assembly, because Solidity's `staticcall` copies all that a hostile target returns.
    function _ask(Query memory query, uint256 gasEach, uint256 maxBytes)
        private
        view
        returns (Answer memory)
    {
        (address target, bytes memory input) = (query.target, query.data);
        bool ok;
        uint256 size;
        assembly ("memory-safe") {
            ok := staticcall(gasEach, target, add(input, 0x20), mload(input), 0, 0)
            size := returndatasize()
        }
        bytes memory output = new bytes(size < maxBytes ? size : maxBytes);
        assembly ("memory-safe") {
            returndatacopy(add(output, 0x20), 0, mload(output))
        }
        return Answer({ok: ok, data: output});
    }
}
