// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Budget, Call, Kind, Payment, Rule} from "../../contracts/safe/Rule.sol";
import {SafeModule} from "../../contracts/safe/SafeModule.sol";
import {Accomplice} from "./fixtures/Thieves.sol";
import {FalseOnSuccessToken, FalseToken, NoReturnToken} from "./fixtures/TransferTokens.sol";
import {SafeTest} from "./support/SafeTest.sol";

/// @dev On Safe 1.4.1. The tests named `test_Failure` are the ways in which modules like this one have failed.
contract SafeModuleTest is SafeTest {
    // The operations of a path, and where the rest of a step lies.
    uint256 private constant FOLLOW = 1;
    uint256 private constant ITEM = 2;
    uint256 private constant EACH = 3;
    uint256 private constant HASH = 4;
    uint256 private constant INNER = 5;
    uint256 private constant SKIP = 1 << 8;
    uint256 private constant ONE_WORD_ITEMS = 1 << 16;
    uint256 private constant INDEX = 1 << 24;
    uint256 private constant THEN = 1 << 32;
    address private constant KEY = address(0xB001);

    function setUp() public virtual {
        _install(SAFE_141);
    }

    function test_PaysTokensAndEtherInOneAction() public {
        _lands(_join(_pay(400), _payEther(300)));
        assertEq(token.balanceOf(PAYEE), 400);
        assertEq(PAYEE.balance, 300);
        assertEq(_spent(), 400);
    }

    function testFuzz_OnlyTheOperatorExecutesOrHalts(address caller) public {
        vm.assume(caller != OPERATOR);
        Call[] memory calls = _pay(1);
        bytes memory refusal = abi.encodeWithSelector(SafeModule.NotOperator.selector, caller);
        vm.startPrank(caller, OPERATOR);
        vm.expectRevert(refusal);
        module.execute(0, calls);
        vm.expectRevert(refusal);
        module.halt();
    }

    function test_AnOwnerCannotBeTheOperator() public {
        vm.expectRevert(abi.encodeWithSelector(SafeModule.OperatorIsOwner.selector, SIGNER));
        new SafeModule(safe, SIGNER, freezeSwitch, policyRegistry);
    }

    function test_StopsWhileFrozenOrRedelegated() public {
        _freeze();
        _fails(_pay(1), SafeModule.OperatorFrozen.selector);
        _affirm();
        _lands(_pay(1));
        _setAuthority(OPERATOR, DELEGATE);
        _fails(_pay(1), SafeModule.OperatorFrozen.selector);
    }

    function test_TheOperatorHaltsItselfEvenWhileFrozen() public {
        _enable(STRANGER);
        _freeze();
        vm.prank(OPERATOR);
        module.halt();
        _affirm();
        assertFalse(safe.isModuleEnabled(address(module)));
        assertTrue(safe.isModuleEnabled(STRANGER));
        (bool ok,) = _try(_pay(1));
        assertFalse(ok);
        _enable(address(module));
        _lands(_pay(1));
    }

    function testFuzz_AnIdWorksOnce(uint248 id, uint8 gap) public {
        nextId = id;
        _lands(_pay(1));
        nextId = id;
        _fails(_pay(1), SafeModule.IdUsed.selector);
        nextId = uint256(id) + gap + 1;
        _lands(_pay(1));
    }

    function test_AHalfMadeChangeOfPolicyStopsEverything() public {
        _anchorPolicy("next");
        _fails(_pay(1), SafeModule.RuleNotAnchored.selector);
        _anchorRoot("next");
        _lands(_pay(1));
        _anchorRoot("after");
        _fails(_pay(1), SafeModule.RuleNotAnchored.selector);
    }

    function test_NoPartOfARuleCanBeChanged() public {
        for (uint256 part; part < 8; ++part) {
            Call[] memory calls = _pay(1);
            Rule memory rule = calls[0].rules[0];
            if (part == 0) calls[0].to = STRANGER;
            if (part == 1) rule.kind = Kind.Other;
            if (part == 2) rule.selector = WORK;
            if (part == 3) rule.maxValue = 1;
            if (part == 4) rule.maxSize += 1;
            if (part == 5) rule.ranges[0].min = 0;
            if (part == 6) rule.tokens[0] = STRANGER;
            if (part == 7) rule.budgets[0].window = 1;
            _fails(calls, SafeModule.RuleNotAnchored.selector);
        }
    }

    function test_ACallMustFitItsRule() public {
        _refused(_call(PAY, abi.encodeCall(IERC20.transfer, (STRANGER, 1))));
        _refused(_call(PAY, abi.encodeCall(IERC20.transfer, (address(0xA006), 1))));
        _refused(_call(PAY, abi.encodeCall(IERC20.approve, (PAYEE, 1))));
        _refused(_call(PAY_ETHER, abi.encodePacked(WORK)));
        _refused(_payEther(601));
        // Three bytes would be padded into this selector, and then reach the callee's fallback.
        _refused(_call(_allow(address(accomplice), _rule(Kind.Other, 0x12345600)), hex"123456"));
    }

    function test_APaymentIsHeldToItsLeaf() public {
        Payment memory payment = _allowPayment(address(token), PAYEE);
        _pays(address(token), PAYEE, 10, payment, 0);
        assertEq(abi.encode(token.balanceOf(PAYEE), _spent()), abi.encode(10, 10));
        _pays(address(token), PAYEE, 9, payment, SafeModule.CallNotAllowed.selector);
        _pays(address(token), PAYEE, 601, payment, SafeModule.CallNotAllowed.selector);
        _pays(address(token), STRANGER, 10, payment, SafeModule.RuleNotAnchored.selector);
        _pays(STRANGER, PAYEE, 10, payment, SafeModule.RuleNotAnchored.selector);
        payment.toAnyone = true;
        _pays(address(token), STRANGER, 10, payment, SafeModule.RuleNotAnchored.selector);
        _pays(address(token), STRANGER, 10, _allowPayment(address(token), address(0)), 0);
    }

    function test_APaymentIsStoppedLikeAnyAction() public {
        _pays(
            address(safe), PAYEE, 10, _allowPayment(address(safe), PAYEE), SafeModule.ReservedTarget.selector
        );
        Payment memory payment = _allowPayment(address(token), PAYEE);
        _lands(_pay(500));
        _pays(address(token), PAYEE, 501, payment, SafeModule.OverBudget.selector);
        nextId -= 2;
        _pays(address(token), PAYEE, 10, payment, SafeModule.IdUsed.selector);
        _freeze();
        _pays(address(token), PAYEE, 10, payment, SafeModule.OperatorFrozen.selector);
        vm.expectRevert(abi.encodeWithSelector(SafeModule.NotOperator.selector, address(this)));
        module.pay(9, address(token), PAYEE, 10, payment);
    }

    function test_RangesWithOnePathAreAlternatives() public {
        Rule memory rule = _within(_within(_within(_rule(Kind.Other, WORK), 0, 1, 1), 0, 5, 6), SKIP, 9, 9);
        uint256 place = _allow(address(accomplice), rule);
        _lands(_call(place, abi.encodeWithSelector(WORK, 1, 9)));
        _lands(_call(place, abi.encodeWithSelector(WORK, 6, 9)));
        _refused(_call(place, abi.encodeWithSelector(WORK, 9, 9)));
        _refused(_call(place, abi.encodeWithSelector(WORK, 1, 1)));
        (bool ok,) = _try(_call(place, abi.encodeWithSelector(WORK, 1)));
        assertFalse(ok);
    }

    function test_ConditionsReachIntoListsAndBytes() public {
        uint256 each = _allowWithin(FOLLOW + THEN * (EACH + ONE_WORD_ITEMS), 1);
        _lands(_call(each, abi.encodeWithSelector(WORK, _list(address(1), address(1)))));
        _refused(_call(each, abi.encodeWithSelector(WORK, _list(address(1), address(2)))));

        uint256 last = _allowWithin(FOLLOW + THEN * (ITEM + ONE_WORD_ITEMS + 255 * INDEX), 1);
        _lands(_call(last, abi.encodeWithSelector(WORK, _list(address(2), address(1)))));
        _refused(_call(last, abi.encodeWithSelector(WORK, _list(address(1), address(2)))));
        _refused(_call(last, abi.encodeWithSelector(WORK, new address[](0))));

        // The right value lies just past the end of the list.
        uint256 second = _allowWithin(FOLLOW + THEN * (ITEM + ONE_WORD_ITEMS + INDEX), 1);
        _refused(_call(second, abi.encodeWithSelector(WORK, 32, 1, 7, 1)));

        uint256 text = _allowWithin(FOLLOW + THEN * HASH, uint256(keccak256("yes")));
        _lands(_call(text, abi.encodeWithSelector(WORK, "yes")));
        _refused(_call(text, abi.encodeWithSelector(WORK, "no")));
    }

    function test_EachCallInsideAMulticallNeedsAnInnerRule() public {
        uint256 outer =
            _allowWithin(FOLLOW + THEN * (EACH + ONE_WORD_ITEMS + THEN * (FOLLOW + THEN * INNER)), 0);
        uint256 inner = _allow(address(accomplice), _within(_rule(Kind.Inner, WORK), 0, 7, 7));
        bytes[] memory items = new bytes[](2);
        (items[0], items[1]) = (abi.encodeWithSelector(WORK, 7), abi.encodeWithSelector(WORK, 7));
        _lands(_multicall(outer, _proven(inner), items));
        _refused(_call(inner, items[0]));

        items[1] = abi.encodeWithSelector(WORK, 8);
        _refused(_multicall(outer, _proven(inner), items));
        _refused(_multicall(outer, _proven(CALL), items));
        _fails(_multicall(outer, _rule(Kind.Inner, WORK), items), SafeModule.RuleNotAnchored.selector);
    }

    function test_EtherHasABudget() public {
        _lands(_payEther(600));
        _fails(_payEther(401), SafeModule.OverBudget.selector);
        _lands(_payEther(400));
    }

    function test_OnlyARuleForAnyoneLeavesItsTargetOpen() public {
        Rule memory rule = _proven(PAY_ETHER);
        rule.kind = Kind.PayAnyone;
        Call[] memory calls = _call(_allow(address(0), rule), "");
        (calls[0].to, calls[0].value) = (STRANGER, 5);
        _lands(calls);
        calls[0].rules[0] = _proven(PAY_ETHER);
        _fails(calls, SafeModule.RuleNotAnchored.selector);
        calls[0].rules[0] = _proven(_allow(address(0), _proven(PAY_ETHER)));
        _fails(calls, SafeModule.RuleNotAnchored.selector);
    }

    function test_ATransferIsChargedWhatItReallyTakes() public {
        token.misbehave(50, false);
        _lands(_pay(100));
        assertEq(_spent(), 150);
    }

    function test_ATransferFromIsChargedItsOwnAmount() public {
        uint256 place = _allow(address(token), _rule(Kind.TransferFrom, IERC20.transferFrom.selector));
        vm.prank(address(safe));
        token.approve(address(safe), FUNDS);
        _lands(_call(place, abi.encodeCall(IERC20.transferFrom, (address(safe), PAYEE, 70))));
        assertEq(_spent(), 70);
    }

    function test_TokensThatAnswerOddlyArePaidOrRefused() public {
        address[3] memory odd =
            [address(new NoReturnToken()), address(new FalseOnSuccessToken()), address(new FalseToken())];
        for (uint256 i; i < odd.length; ++i) {
            NoReturnToken(odd[i]).mint(address(safe), 5);
            Rule memory rule = _rule(Kind.Transfer, IERC20.transfer.selector);
            rule.budgets[0].token = odd[i];
            Call[] memory calls = _call(_allow(odd[i], rule), abi.encodeCall(IERC20.transfer, (PAYEE, 5)));
            if (i < 2) _lands(calls);
            else _fails(calls, SafeModule.CallFailed.selector);
        }
    }

    function testFuzz_BudgetFreesAWindowAfterItWasSpent(uint16 offset) public {
        _wait(offset);
        _lands(_pay(CAP));
        _wait(DAY - 1);
        _fails(_pay(1), SafeModule.OverBudget.selector);
        _wait(1);
        _lands(_pay(CAP));
    }

    function test_SteadySpendingIsFreedAtMostAThirdLate() public {
        for (uint256 hour; hour < 100; ++hour) {
            _lands(_pay(CAP / 33));
            _wait(1 hours);
        }
        assertGte(_spent(), 23 * (CAP / 33));
    }

    function test_TheGuardianLowersABudgetByEitherFigure() public {
        _lands(_pay(100));
        vm.prank(GUARDIAN);
        policyRegistry.lowerCaps(address(module), address(token), CAP, 150);
        _fails(_pay(51), SafeModule.OverBudget.selector);
        vm.prank(GUARDIAN);
        policyRegistry.lowerCaps(address(module), address(token), 50, 150);
        _fails(_pay(1), SafeModule.OverBudget.selector);
    }

    function test_ABudgetForOneRecipientCoversNoOther() public {
        uint256 place = _allowScoped(PAYEE);
        _lands(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, 10))));
        _fails(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, 1))), SafeModule.OverBudget.selector);
        _fails(_call(place, abi.encodeCall(IERC20.transfer, (STRANGER, 1))), SafeModule.NoBudget.selector);
    }

    function test_ABudgetForEachRecipientCountsThemApart() public {
        uint256 place = _allowScoped(module.EACH_RECIPIENT());
        _lands(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, 10))));
        _lands(_call(place, abi.encodeCall(IERC20.transfer, (STRANGER, 10))));
        _fails(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, 1))), SafeModule.OverBudget.selector);
    }

    function test_OnlyThePolicysOwnerListsBudgetsAndAnHeirLosesNoSpending() public {
        _lands(_pay(300));
        Budget[] memory listed = new Budget[](2);
        listed[0] = _proven(PAY).budgets[0];
        listed[1] = Budget({key: KEY, token: address(token), recipient: address(0), window: 1 hours});
        address[] memory heirOf = _list(NATIVE, address(token));
        vm.expectRevert(abi.encodeWithSelector(SafeModule.NotPolicyOwner.selector, GUARDIAN));
        vm.prank(GUARDIAN);
        module.list(listed, heirOf);

        vm.startPrank(OWNER);
        module.list(listed, heirOf);
        module.list(listed, heirOf);
        SafeModule.Standing[] memory all = module.budgets();
        assertEq(all.length, 2);
        assertEq(
            abi.encode(all[0].cap, all[0].spent, all[0].left, all[1].spent), abi.encode(CAP, 300, 700, 300)
        );
    }

    function test_AnAllowanceAndItsDrawAreChargedOnce() public {
        _planPermit2Draw(600);
        _lands(_join(_join(_approve(address(PERMIT2), 600), _approveInPermit2(600)), _work()));
        assertEq(token.balanceOf(STRANGER), 600);
        assertEq(_spent(), 600);
    }

    function test_WhatOneActionPaidForCoversNoOther() public {
        _lands(_approve(address(accomplice), 300));
        _planSeizure(300);
        _lands(_work());
        assertEq(_spent(), 600);
    }

    function test_APaymentIsChargedOnTopOfAnAllowance() public {
        _planDraw(600);
        _fails(
            _join(_join(_approve(address(accomplice), 600), _pay(600)), _work()),
            SafeModule.OverBudget.selector
        );
    }

    function test_TheOperatorsOwnDelegateCannotReenter() public {
        _setAuthority(OPERATOR, address(accomplice));
        vm.prank(OWNER);
        freezeSwitch.affirm(OPERATOR, _list(address(accomplice)), STORE, 0);
        accomplice.plan(OPERATOR, abi.encodePacked(WORK));
        Payment memory payment = _allowPayment(address(token), PAYEE);
        bytes[4] memory inner = [
            abi.encodeCall(module.execute, (9, _pay(1))),
            abi.encodeCall(module.pay, (9, address(token), PAYEE, 10, payment)),
            abi.encodeCall(module.halt, ()),
            abi.encodeCall(module.isUsed, (9))
        ];
        for (uint256 i; i < inner.length; ++i) {
            Accomplice(payable(OPERATOR)).forget();
            Accomplice(payable(OPERATOR)).plan(address(module), inner[i]);
            // The last shows that the delegate does reach the module.
            if (i < 3) _fails(_work(), SafeModule.CallFailed.selector);
            else _lands(_work());
        }
    }

    function test_Failure_AnAllowanceOutlivesTheCall() public {
        _planDraw(10);
        Call[] memory increase = _call(INCREASE, abi.encodeCall(token.increaseAllowance, (STRANGER, 200)));
        _lands(_join(_join(_approve(address(accomplice), 100), increase), _work()));
        assertEq(token.allowance(address(safe), address(accomplice)), 0);
        assertEq(token.allowance(address(safe), STRANGER), 0);
        _fails(_approve(address(accomplice), type(uint256).max - 1), SafeModule.OverBudget.selector);
    }

    function test_Failure_ATokenKeepsTheAllowance() public {
        token.misbehave(0, true);
        _fails(_approve(address(accomplice), 1), SafeModule.AllowanceStands.selector);
    }

    function test_Failure_Permit2KeepsASecondAllowance() public {
        vm.prank(address(safe));
        token.approve(address(PERMIT2), FUNDS);
        _lands(_approveInPermit2(100));
        assertEq(_permit2Allowance(), 0);
        assertEq(_spent(), 100);
    }

    function test_Failure_TheKeySignsForTheSafe() public {
        address key = vm.addr(1);
        _enable(address(new SafeModule(safe, key, freezeSwitch, policyRegistry)));
        (bool isHashed, bytes memory hash) =
            address(safe).call(abi.encodeWithSignature("getMessageHash(bytes)", abi.encode(DIGEST)));
        assertTrue(isHashed);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(1, abi.decode(hash, (bytes32)));
        bytes memory question =
            abi.encodeWithSignature("isValidSignature(bytes32,bytes)", DIGEST, abi.encodePacked(r, s, v));
        (bool bySafe,) = address(safe).call(question);
        (bool byModule,) = address(module).call(question);
        assertFalse(bySafe || byModule);

        // The signature was good, for an owner.
        vm.startPrank(address(safe));
        (bool isOwner,) =
            address(safe).call(abi.encodeWithSignature("addOwnerWithThreshold(address,uint256)", key, 1));
        (bySafe,) = address(safe).call(question);
        assertTrue(isOwner && bySafe);
    }

    function test_Failure_ARelayedSignatureStandsInForTheCaller() public {
        bytes memory relayed =
            bytes.concat(abi.encodeCall(module.execute, (0, _pay(1))), new bytes(65), bytes20(OPERATOR));
        vm.prank(STRANGER, OPERATOR);
        (bool isMade, bytes memory reason) = address(module).call(relayed);
        assertFalse(isMade);
        assertEq(reason, abi.encodeWithSelector(SafeModule.NotOperator.selector, STRANGER));
    }

    function test_Failure_IncomeHidesTheOutflow() public {
        _planIncome(5000);
        _planDraw(900);
        _lands(_join(_approve(address(accomplice), 900), _work()));
        assertEq(_spent(), 900);
        _fails(_pay(101), SafeModule.OverBudget.selector);
    }

    function test_Failure_ARefundHidesATransfer() public {
        uint256 place = _allow(address(token), _rule(Kind.Transfer, IERC20.transfer.selector));
        _lands(_call(place, abi.encodeCall(IERC20.transfer, (address(safe), 900))));
        assertEq(_spent(), 900);
    }

    function test_Failure_ATokenThatIsNotBudgetedLeavesFreely() public {
        Rule memory rule = _rule(Kind.Other, WORK);
        rule.budgets[0].token = NATIVE;
        _planSeizure(1);
        _fails(_call(_allow(address(accomplice), rule), abi.encodePacked(WORK)), SafeModule.NoBudget.selector);
    }

    function test_Failure_AnAllowanceFromBeforeIsDrawnInACall() public {
        vm.prank(address(safe));
        token.approve(address(accomplice), FUNDS);
        _planDraw(CAP + 1);
        _fails(_work(), SafeModule.OverBudget.selector);
    }

    function test_Failure_AFailedCallUsesUpBudget() public {
        _planDraw(1);
        _fails(_join(_pay(100), _work()), SafeModule.CallFailed.selector);
        assertEq(_spent(), 0);
        assertFalse(module.isUsed(0));
    }

    function test_Failure_ACallChangesTheRules() public {
        _enable(STRANGER);
        address[5] memory reserved =
            [address(safe), address(module), address(freezeSwitch), address(policyRegistry), STRANGER];
        for (uint256 i; i < reserved.length; ++i) {
            // Only `Other` is checked against the list of modules, which holds this one too.
            uint256 place = _allow(reserved[i], _rule(i < 4 ? Kind.Approve : Kind.Other, WORK));
            _fails(_call(place, abi.encodeWithSelector(WORK, 0, 0)), SafeModule.ReservedTarget.selector);
        }
    }

    function test_Failure_ADelegatecallRunsInTheSafe() public {
        _planIncome(7);
        _lands(_work());
        // The plan lies in the accomplice's own storage.
        assertEq(token.balanceOf(address(safe)), FUNDS + 7);
    }

    function test_Failure_AGasRefundMovesFunds() public {
        vm.txGasPrice(1000 gwei);
        _lands(_pay(1));
        assertEq(address(safe).balance, FUNDS);
        assertEq(token.balanceOf(address(safe)), FUNDS - 1);
    }

    function test_Failure_ReconfiguringForgetsWhatWasSpent() public {
        _lands(_pay(CAP));
        _anchor("next");
        _freeze();
        _affirm();
        _fails(_pay(1), SafeModule.OverBudget.selector);

        Rule memory weekly = _proven(PAY);
        weekly.budgets[0].window = 7 * DAY;
        _wait(2 * DAY);
        Call[] memory calls =
            _call(_allow(address(token), weekly), abi.encodeCall(IERC20.transfer, (PAYEE, 1)));
        _fails(calls, SafeModule.OverBudget.selector);
    }

    function test_Failure_ACounterOverflows() public {
        _cap(KEY, type(uint256).max);
        Rule memory rule = _proven(PAY);
        (rule.budgets[0].key, rule.budgets[0].window) = (KEY, type(uint32).max);
        uint256 place = _allow(address(token), rule);
        token.mint(address(safe), type(uint128).max);
        _lands(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, type(uint96).max))));
        _wait(50 * 365 days);
        _fails(_call(place, abi.encodeCall(IERC20.transfer, (PAYEE, 1))), SafeModule.OverBudget.selector);
        _wait(50 * 365 days);
        (bool ok,) = _try(_pay(1));
        assertFalse(ok);
    }

    function test_Failure_AFixedPeriodPaysTwiceAtItsEdge() public {
        _wait(DAY - block.timestamp % DAY - 1);
        _lands(_pay(CAP));
        _wait(2);
        _fails(_pay(1), SafeModule.OverBudget.selector);
    }

    function test_Failure_TheCallerMovesADynamicArgument() public {
        uint256 place = _allowWithin(FOLLOW + THEN * (ITEM + ONE_WORD_ITEMS), 7);
        _lands(_call(place, abi.encodeWithSelector(WORK, 32, 1, 7)));
        // A decoy lies where the list used to be.
        _refused(_call(place, abi.encodeWithSelector(WORK, 96, 1, 7, 1, 8)));
    }

    function _allowWithin(uint256 path, uint256 value) private returns (uint256) {
        return _allow(address(accomplice), _within(_rule(Kind.Other, WORK), path, value, value));
    }

    function _allowScoped(address recipient) private returns (uint256) {
        _cap(KEY, 10);
        Rule memory rule = _rule(Kind.Transfer, IERC20.transfer.selector);
        (rule.budgets[0].key, rule.budgets[0].recipient) = (KEY, recipient);
        return _allow(address(token), rule);
    }

    function _multicall(uint256 outer, Rule memory inner, bytes[] memory items)
        private
        view
        returns (Call[] memory calls)
    {
        calls = _call(outer, abi.encodeWithSelector(WORK, items));
        calls[0].rules = new Rule[](2);
        (calls[0].rules[0], calls[0].rules[1]) = (_proven(outer), inner);
    }

    /// @dev `selector` is the error's, or zero if it must land.
    function _pays(address asset, address to, uint256 amount, Payment memory payment, bytes4 selector)
        private
    {
        (, bytes memory reason) = _tryPayment(asset, to, amount, payment);
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the error's selector.
        assertEq(bytes32(bytes4(reason)), bytes32(selector));
    }

    function _spent() private view returns (uint256) {
        return module.standingOf(_proven(PAY).budgets[0], address(0)).spent;
    }

    function _wait(uint256 duration) private {
        vm.warp(block.timestamp + duration);
    }

    function _lands(Call[] memory calls) private {
        (bool ok, bytes memory reason) = _try(calls);
        assertTrue(ok, vm.toString(reason));
    }

    function _refused(Call[] memory calls) private {
        _fails(calls, SafeModule.CallNotAllowed.selector);
    }

    function _fails(Call[] memory calls, bytes4 selector) private {
        (bool ok, bytes memory reason) = _try(calls);
        assertFalse(ok);
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the error's selector.
        assertEq(bytes32(bytes4(reason)), bytes32(selector));
    }
}

/// @dev The same, on Safe 1.5.0.
contract SafeModuleOn150Test is SafeModuleTest {
    function setUp() public override {
        _install(SAFE_150);
    }
}
