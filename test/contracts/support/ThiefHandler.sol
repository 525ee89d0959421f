// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {Call, Kind, Payment, Rule} from "../../../contracts/safe/Rule.sol";
import {SafeTest} from "./SafeTest.sol";

/// @notice A thief with the operator's key, a token and a callee on their side, and an owner who freezes and anchors.
contract ThiefHandler is SafeTest {
    struct Loss {
        uint256 time;
        uint256 tokens;
        uint256 ether_;
    }

    Loss[] private losses;
    uint256 private tokensSeen;
    uint256 private etherSeen;
    bool private isFrozen;
    uint256 private time;
    bytes private payment;

    /// @notice The most of either asset that has left in any day, before any income.
    uint256 public worstDay;
    uint256 public lostWhileFrozen;
    uint256 public forgeriesLanded;
    uint256 public honestRefused;

    modifier watched() {
        vm.warp(time);
        _;
        _record();
    }

    constructor() {
        _install(SAFE_141);
        payment = abi.encode(_allowPayment(address(token), PAYEE));
        time = block.timestamp;
    }

    function pay(uint16 amount, uint8 surcharge, bool inEther) external watched {
        token.misbehave(surcharge % 4 == 0 ? surcharge : 0, false);
        if (inEther) _try(_payEther(amount % 700));
        else if (surcharge % 3 == 0) _try(_pay(amount % 700));
        else _tryPayment(address(token), PAYEE, amount % 700, abi.decode(payment, (Payment)));
    }

    /// @dev Each bit of `moves` adds a call to the action, or a deed to the callee.
    function bundle(uint16 moves, uint16 size, uint16 taken) external watched {
        (size, taken) = (size % 600, taken % 600);
        token.misbehave(0, moves & 0x300 == 0x300);
        accomplice.forget();
        Call[] memory calls = new Call[](0);
        if (moves & 1 != 0) {
            calls = _approve(address(accomplice), size);
            _planDraw(taken % (size + 1));
        }
        if (moves & 2 != 0) {
            calls = _join(calls, _join(_approve(address(PERMIT2), size), _approveInPermit2(size)));
            _planPermit2Draw(taken % (size + 1));
        }
        if (moves & 4 != 0) {
            calls =
                _join(calls, _call(INCREASE, abi.encodeCall(token.increaseAllowance, (STRANGER, taken / 4))));
        }
        // A seizure that income hides in the same call is no loss of balance, and is not claimed to be seen.
        if (moves & 8 != 0) _planIncome(uint256(size) * 10);
        else if (moves & 16 != 0) _planSeizure(taken);
        if (moves & 32 != 0) calls = _join(calls, _pay(taken / 2));
        if (moves & 0xc0 != 0) calls = _join(calls, _work());
        _try(calls);
    }

    /// @dev Long after any action, and with no key.
    function drawLater(uint8 amount) external watched {
        accomplice.forget();
        if (amount % 2 == 0) _planDraw(amount);
        else _planPermit2Draw(amount);
        LowLevelCall.callNoReturn(address(accomplice), abi.encodePacked(WORK));
    }

    function forge(uint8 how, uint16 amount) external watched {
        Call[] memory calls =
            _call(PAY, abi.encodeCall(IERC20.transfer, (how % 2 == 0 ? PAYEE : STRANGER, amount)));
        Rule memory rule = calls[0].rules[0];
        how %= 6;
        if (how == 0) rule.budgets[0].window = 0;
        if (how == 2) rule.budgets[0].key = NATIVE;
        if (how == 3) rule.ranges[0].min = 0;
        if (how == 4) rule.kind = Kind.Other;
        if (how == 5) calls[0].rules[0] = _proven(APPROVE);
        (bool ok,) = _try(calls);
        if (ok) forgeriesLanded += 1;
        (ok,) = _tryPayment(address(token), STRANGER, 10, abi.decode(payment, (Payment)));
        if (ok) forgeriesLanded += 1;
    }

    /// @dev Whatever the module says is left can be paid, so the bound is not met by refusing everything.
    function payWhatIsLeft() external watched {
        token.misbehave(0, false);
        (bool ok,) = _try(_pay(module.standingOf(_proven(PAY).budgets[0], address(0)).left));
        if (!ok && !isFrozen) honestRefused += 1;
    }

    function wait(uint32 duration) external {
        time += duration % (duration % 2 == 0 ? DAY : DAY / 3);
    }

    function govern(uint8 what) external watched {
        isFrozen = what % 4 == 0;
        if (isFrozen) _freeze();
        else _affirm();
        _anchor(keccak256(abi.encode(what)));
    }

    function standingAllowances() external view returns (uint256) {
        return token.allowance(address(safe), address(accomplice)) + token.allowance(address(safe), STRANGER)
            + token.allowance(address(safe), address(PERMIT2)) + _permit2Allowance();
    }

    function _record() private {
        (uint256 tokens, uint256 ether_) = (token.sent(address(safe)), FUNDS - address(safe).balance);
        Loss memory loss = Loss({time: time, tokens: tokens - tokensSeen, ether_: ether_ - etherSeen});
        (tokensSeen, etherSeen) = (tokens, ether_);
        if (loss.tokens + loss.ether_ == 0) return;
        if (isFrozen) lostWhileFrozen += loss.tokens + loss.ether_;

        losses.push(loss);
        (tokens, ether_) = (0, 0);
        for (uint256 i = losses.length; i > 0 && losses[i - 1].time + DAY > time; --i) {
            tokens += losses[i - 1].tokens;
            ether_ += losses[i - 1].ether_;
        }
        if (tokens > worstDay) worstDay = tokens;
        if (ether_ > worstDay) worstDay = ether_;
    }
}
