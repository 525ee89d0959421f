// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Reader} from "../../contracts/lens/Reader.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

contract ReaderTarget {
    error Refused(uint256 code);

    uint256 public value = 7;

    function write() external {
        value = 8;
    }

    function refuse() external pure {
        revert Refused(3);
    }

    function burn() external pure {
        assembly {
            invalid()
        }
    }

    function flood(uint256 size) external pure {
        assembly {
            mstore(0, not(0))
            return(0, size)
        }
    }

    function gasGiven() external view returns (uint256) {
        return gasleft();
    }
}

contract ReaderTest is RegistryTest {
    uint256 private constant GAS_EACH = 100_000;

    Reader private reader = Reader(address(0x5EAD));
    ReaderTarget private target = new ReaderTarget();

    function setUp() public {
        // As a code override does it: no constructor runs.
        vm.etch(address(reader), type(Reader).runtimeCode);
    }

    function test_FailuresDoNotDisturbLaterAnswers() public {
        Reader.Query[] memory queries = new Reader.Query[](5);
        queries[0] = _query(abi.encodeCall(target.refuse, ()));
        queries[1] = _query(abi.encodeCall(target.burn, ()));
        queries[2] = _query(abi.encodeCall(target.write, ()));
        queries[3] = _query(abi.encodeCall(target.value, ()));
        queries[4].target = STRANGER;

        Reader.Answer[] memory answers = reader.read{gas: 5 * GAS_EACH}(queries, GAS_EACH, 64);
        _assertAnswer(answers[0], false, abi.encodeWithSelector(ReaderTarget.Refused.selector, 3));
        _assertAnswer(answers[1], false, "");
        _assertAnswer(answers[2], false, "");
        _assertAnswer(answers[3], true, abi.encode(7));
        _assertAnswer(answers[4], true, "");
    }

    function testFuzz_CutsLongAnswers(uint8 size, uint8 maxBytes) public {
        bytes memory call = abi.encodeCall(target.flood, (size));
        Reader.Answer memory answer = reader.read(_twice(call), GAS_EACH, maxBytes)[0];
        assertTrue(answer.ok);
        assertEq(answer.data.length, size < maxBytes ? size : maxBytes);
    }

    function test_DoesNotCopyAFlood() public {
        // Each flood costs its target 537,000 gas. Copying one would cost the reader as much again.
        Reader.Query[] memory queries = _twice(abi.encodeCall(target.flood, (500_000)));
        Reader.Answer[] memory answers = reader.read{gas: 1_250_000}(queries, 600_000, 32);
        _assertAnswer(answers[1], true, abi.encode(type(uint256).max));
    }

    function testFuzz_GivesFullGasOrReverts(uint256 gasLimit, bool large) public {
        uint256 gasEach = large ? 5_000_000 : GAS_EACH;
        gasLimit = gasEach - 20_000 + gasLimit % 150_000;
        try reader.read{gas: gasLimit}(_twice(abi.encodeCall(target.gasGiven, ())), gasEach, 32) returns (
            Reader.Answer[] memory answers
        ) {
            // The target's dispatcher spends a little before it looks.
            assertAlmostEq(abi.decode(answers[0].data, (uint256)), gasEach, 300);
            assertEq(answers[1].data, answers[0].data);
        } catch (bytes memory reason) {
            assertContains(_shortages(), keccak256(reason));
        }
    }

    function test_GasBurntByOneQueryCannotFailTheNext() public {
        Reader.Query[] memory queries = _twice(abi.encodeCall(target.value, ()));
        queries[0] = _query(abi.encodeCall(target.burn, ()));
        vm.expectRevert(abi.encodeWithSelector(Reader.NotEnoughGas.selector, 1));
        reader.read{gas: 2 * GAS_EACH}(queries, GAS_EACH, 32);
    }

    function test_ReadsBalanceAndDesignator() public {
        vm.deal(WALLET, 5 ether);
        _setAuthority(WALLET, DELEGATE);
        assertEq(reader.balanceOf(WALLET), 5 ether);
        assertEq(reader.codeOf(WALLET), abi.encodePacked(hex"ef0100", DELEGATE));
    }

    function test_ReadsTheStorageItIsPlacedOver() public {
        vm.etch(address(target), type(Reader).runtimeCode);
        assertEq(Reader(address(target)).slot(0), bytes32(uint256(7)));
    }

    function _assertAnswer(Reader.Answer memory answer, bool ok, bytes memory data) private {
        assertEq(answer.ok, ok);
        assertEq(answer.data, data);
    }

    function _query(bytes memory data) private view returns (Reader.Query memory) {
        return Reader.Query({target: address(target), data: data});
    }

    function _twice(bytes memory data) private view returns (Reader.Query[] memory queries) {
        queries = new Reader.Query[](2);
        (queries[0], queries[1]) = (_query(data), _query(data));
    }

    function _shortages() private pure returns (bytes32[] memory hashes) {
        hashes = new bytes32[](2);
        for (uint256 i; i < 2; ++i) {
            hashes[i] = keccak256(abi.encodeWithSelector(Reader.NotEnoughGas.selector, i));
        }
    }
}
