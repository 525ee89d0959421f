// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Hashes} from "@openzeppelin/contracts/utils/cryptography/Hashes.sol";
import {FreezeSwitch} from "../../../contracts/FreezeSwitch.sol";
import {PolicyRegistry} from "../../../contracts/PolicyRegistry.sol";
import {Budget, Call, Kind, Payment, Range, Rule} from "../../../contracts/safe/Rule.sol";
import {IPermit2, ISafe, SafeModule} from "../../../contracts/safe/SafeModule.sol";
import {Accomplice, TreacherousToken} from "../fixtures/Thieves.sol";
import {RegistryTest} from "./RegistryTest.sol";

interface TextVm {
    function split(string calldata input, string calldata delimiter) external pure returns (string[] memory);
}

interface WholeSafe is ISafe {
    function setup(address[] calldata, uint256, address, bytes calldata, address, address, uint256, address)
        external;
    function enableModule(address module) external;
}

interface WholePermit2 is IPermit2 {
    function transferFrom(address from, address to, uint160 amount, address token) external;
    function allowance(address, address, address) external view returns (uint160 amount, uint48, uint48);
}

/// @dev A real Safe that holds ETH and a token, with the module enabled for an affirmed operator.
abstract contract SafeTest is RegistryTest {
    string internal constant SAFE_141 = "node_modules/@safe-global/safe-contracts/build/artifacts/contracts/";
    string internal constant SAFE_150 =
        "node_modules/@safe-global/safe-smart-account/build/artifacts/contracts/";
    WholePermit2 internal constant PERMIT2 = WholePermit2(0x000000000022D473030F116dDEE9F6B43aC78BA3);
    address internal constant NATIVE = 0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE;
    address internal constant OPERATOR = WALLET;
    address internal constant PAYEE = address(0xA005);
    address internal constant SIGNER = address(0xA006);
    bytes4 internal constant WORK = 0x12345678;
    uint256 internal constant FUNDS = 1e24;
    uint256 internal constant CAP = 1000;
    uint32 internal constant DAY = 1 days;

    FreezeSwitch internal freezeSwitch = new FreezeSwitch(OWNER, GUARDIAN);
    PolicyRegistry internal policyRegistry = new PolicyRegistry(OWNER, GUARDIAN);
    TreacherousToken internal token = new TreacherousToken();
    Accomplice internal accomplice = new Accomplice();
    WholeSafe internal safe;
    SafeModule internal module;
    uint256 internal nextId;

    // The everyday rules, by their place among the leaves.
    uint256 internal constant PAY = 0;
    uint256 internal constant PAY_ETHER = 1;
    uint256 internal constant APPROVE = 2;
    uint256 internal constant INCREASE = 3;
    uint256 internal constant APPROVE_IN_PERMIT2 = 4;
    uint256 internal constant CALL = 5;

    address[] private targets;
    bytes[] private rules;
    bytes32[] private leaves;
    PolicyRegistry.Cap[] private caps;

    function _install(string memory artifacts) internal {
        vm.warp(1_800_000_000);
        address singleton = _create(vm.getCode(string.concat(artifacts, "SafeL2.sol/SafeL2.json")));
        bytes memory proxy = vm.getCode(string.concat(artifacts, "proxies/SafeProxy.sol/SafeProxy.json"));
        address handler = _create(
            vm.getCode(
                string.concat(
                    artifacts, "handler/CompatibilityFallbackHandler.sol/CompatibilityFallbackHandler.json"
                )
            )
        );
        safe = WholeSafe(_create(bytes.concat(proxy, abi.encode(singleton))));
        safe.setup(_list(SIGNER), 1, address(0), "", handler, address(0), 0, address(0));
        module = new SafeModule(safe, OPERATOR, freezeSwitch, policyRegistry);
        _enable(address(module));
        token.mint(address(safe), FUNDS);
        vm.deal(address(safe), FUNDS);

        string memory source =
            vm.readFile("node_modules/@uniswap/v4-periphery/lib/permit2/test/utils/DeployPermit2.sol");
        string memory code = TextVm(address(vm)).split(TextVm(address(vm)).split(source, 'hex"')[1], '"')[0];
        vm.etch(address(PERMIT2), vm.parseBytes(string.concat("0x", code)));

        _affirm();
        _cap(address(token), CAP);
        _cap(NATIVE, CAP);
        _allow(
            address(token),
            _within(_rule(Kind.Transfer, IERC20.transfer.selector), 0, uint160(PAYEE), uint160(PAYEE))
        );
        Rule memory pay = _rule(Kind.Other, 0);
        (pay.maxSize, pay.maxValue, pay.budgets[0].key, pay.budgets[0].token) = (0, 600, NATIVE, NATIVE);
        _allow(PAYEE, pay);
        _allow(address(token), _rule(Kind.Approve, IERC20.approve.selector));
        _allow(address(token), _rule(Kind.Approve, token.increaseAllowance.selector));
        _allow(address(PERMIT2), _rule(Kind.Permit2Approve, IPermit2.approve.selector));
        _allow(address(accomplice), _rule(Kind.Other, WORK));
    }

    function _enable(address one) internal {
        vm.prank(address(safe));
        safe.enableModule(one);
    }

    function _affirm() internal {
        uint64 freezes = freezeSwitch.stateOf(OPERATOR).freezeCount;
        vm.prank(OWNER);
        freezeSwitch.affirm(OPERATOR, _list(NO_CODE), STORE, freezes);
    }

    function _freeze() internal {
        vm.prank(GUARDIAN);
        freezeSwitch.freeze(OPERATOR, "test");
    }

    /// @dev A rule that measures the token, and charges its daily budget.
    function _rule(Kind kind, bytes4 selector) internal view returns (Rule memory rule) {
        (rule.kind, rule.selector, rule.maxSize) = (kind, selector, 1000);
        rule.tokens = _list(address(token));
        rule.budgets = new Budget[](1);
        rule.budgets[0] =
            Budget({key: address(token), token: address(token), recipient: address(0), window: DAY});
    }

    function _within(Rule memory rule, uint256 path, uint256 min, uint256 max)
        internal
        pure
        returns (Rule memory)
    {
        Range[] memory ranges = new Range[](rule.ranges.length + 1);
        for (uint256 i; i < rule.ranges.length; ++i) {
            ranges[i] = rule.ranges[i];
        }
        ranges[rule.ranges.length] = Range({path: path, min: min, max: max});
        rule.ranges = ranges;
        return rule;
    }

    function _cap(address key, uint256 most) internal {
        caps.push(PolicyRegistry.Cap({token: key, perSpender: most, aggregate: most}));
    }

    /// @dev Anchors one more leaf, and gives its place.
    function _allow(address to, Rule memory r) internal returns (uint256) {
        targets.push(to);
        rules.push(abi.encode(r));
        leaves.push(
            keccak256(
                abi.encode(to, r.kind, r.selector, r.maxValue, r.maxSize, r.ranges, r.tokens, r.budgets)
            )
        );
        _anchor(DIGEST);
        return leaves.length - 1;
    }

    /// @dev Anchors a leaf for transfers of 10 to 600, to anyone if `to` is zero. Its proof holds until the next leaf.
    function _allowPayment(address asset, address to) internal returns (Payment memory p) {
        (p.toAnyone, p.min, p.max, p.budgets) = (to == address(0), 10, 600, _proven(PAY).budgets);
        p.proof = new bytes32[](1);
        p.proof[0] = _node(leaves.length);
        targets.push(asset);
        rules.push();
        leaves.push(keccak256(abi.encode(type(uint256).max, asset, p.toAnyone, to, p.min, p.max, p.budgets)));
        _anchor(DIGEST);
    }

    function _tryPayment(address asset, address to, uint256 amount, Payment memory payment)
        internal
        returns (bool ok, bytes memory reason)
    {
        vm.prank(OPERATOR, OPERATOR);
        return address(module).call(abi.encodeCall(SafeModule.pay, (nextId++, asset, to, amount, payment)));
    }

    function _anchor(bytes32 digest) internal {
        _anchorPolicy(digest);
        _anchorRoot(digest);
    }

    function _anchorPolicy(bytes32 digest) internal {
        vm.prank(OWNER);
        policyRegistry.setPolicy(OPERATOR, digest, new PolicyRegistry.Cap[](0), 0);
    }

    function _anchorRoot(bytes32 digest) internal {
        (,, uint64 lowerings) = policyRegistry.policyOf(address(module));
        vm.prank(OWNER);
        policyRegistry.setPolicy(
            address(module), keccak256(abi.encode(_node(leaves.length), digest)), caps, lowerings
        );
    }

    /// @dev The tree is a comb: each leaf is paired with the node over all those before it.
    function _node(uint256 count) private view returns (bytes32 node) {
        for (uint256 i; i < count; ++i) {
            node = Hashes.commutativeKeccak256(node, leaves[i]);
        }
    }

    function _proven(uint256 place) internal view returns (Rule memory rule) {
        rule = abi.decode(rules[place], (Rule));
        rule.proof = new bytes32[](leaves.length - place);
        rule.proof[0] = _node(place);
        for (uint256 i = 1; i < rule.proof.length; ++i) {
            rule.proof[i] = leaves[place + i];
        }
    }

    function _call(uint256 place, bytes memory data) internal view returns (Call[] memory calls) {
        calls = new Call[](1);
        (calls[0].to, calls[0].data, calls[0].rules) = (targets[place], data, new Rule[](1));
        calls[0].rules[0] = _proven(place);
    }

    function _pay(uint256 amount) internal view returns (Call[] memory) {
        return _call(PAY, abi.encodeCall(IERC20.transfer, (PAYEE, amount)));
    }

    function _payEther(uint256 amount) internal view returns (Call[] memory calls) {
        calls = _call(PAY_ETHER, "");
        calls[0].value = amount;
    }

    function _approve(address spender, uint256 amount) internal view returns (Call[] memory) {
        return _call(APPROVE, abi.encodeCall(IERC20.approve, (spender, amount)));
    }

    function _approveInPermit2(uint160 amount) internal view returns (Call[] memory) {
        bytes memory data =
            abi.encodeCall(IPermit2.approve, (address(token), address(accomplice), amount, type(uint48).max));
        return _call(APPROVE_IN_PERMIT2, data);
    }

    function _work() internal view returns (Call[] memory) {
        return _call(CALL, abi.encodePacked(WORK));
    }

    function _planDraw(uint256 amount) internal {
        accomplice.plan(
            address(token), abi.encodeCall(IERC20.transferFrom, (address(safe), STRANGER, amount))
        );
    }

    function _planPermit2Draw(uint160 amount) internal {
        accomplice.plan(
            address(PERMIT2),
            abi.encodeCall(PERMIT2.transferFrom, (address(safe), STRANGER, amount, address(token)))
        );
    }

    function _planIncome(uint256 amount) internal {
        accomplice.plan(address(token), abi.encodeCall(token.mint, (address(safe), amount)));
    }

    function _planSeizure(uint256 amount) internal {
        accomplice.plan(address(token), abi.encodeCall(token.seize, (address(safe), amount)));
    }

    function _join(Call[] memory first, Call[] memory second) internal pure returns (Call[] memory calls) {
        calls = new Call[](first.length + second.length);
        for (uint256 i; i < calls.length; ++i) {
            calls[i] = i < first.length ? first[i] : second[i - first.length];
        }
    }

    function _try(Call[] memory calls) internal returns (bool ok, bytes memory reason) {
        vm.prank(OPERATOR, OPERATOR);
        return address(module).call(abi.encodeCall(SafeModule.execute, (nextId++, calls)));
    }

    function _permit2Allowance() internal view returns (uint160 amount) {
        (amount,,) = PERMIT2.allowance(address(safe), address(token), address(accomplice));
    }

    function _create(bytes memory code) private returns (address created) {
        assembly {
            created := create(0, add(code, 32), mload(code))
        }
    }
}
