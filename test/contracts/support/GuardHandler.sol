// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {GuardedAccount as Guard} from "../../../contracts/GuardedAccount.sol";
import {SandboxToken} from "../../../contracts/sandbox/SandboxToken.sol";
import {Shop} from "../fixtures/Shops.sol";
import {GuardTest, Reenterer} from "./GuardTest.sol";

/// @dev Buys from a shop whose terms keep changing, among strangers and re-entrant callees, and keeps its own books.
/// Figures are drawn from a small range, so that runs often end on a bound or one unit from it.
contract GuardHandler is GuardTest {
    uint256 private constant RANGE = 4;

    SandboxToken private other = new SandboxToken("Other", "OTHER", 18);
    Shop private shop = new Shop(token, 1, address(0), 1);
    Reenterer private reenterer = new Reenterer();
    bool private frozen;
    uint256 private spent;
    uint256 private earned;

    /// @notice Runs that succeeded though they were frozen, not the wallet's own, or outside their bounds.
    uint256 public breaches;
    /// @notice Runs that reverted though they were within their bounds.
    uint256 public falseAlarms;

    constructor() {
        _install();
        other.mint(wallet, FUNDS);
        vm.deal(address(shop), FUNDS);
        _send(_envelope(address(other), 0, abi.encodeCall(IERC20.approve, (address(shop), FUNDS))));
    }

    function changeTerms(uint8 price, uint8 payout, uint8 extra) external {
        shop.setPrice(price % RANGE);
        shop.setPayout(payout % RANGE);
        shop.setExtraCharge(other, extra % RANGE == 1 ? 1 : 0);
    }

    function setFrozen(uint8 seed) external {
        frozen = seed % RANGE == 1;
        if (frozen) _freeze();
        else _affirm();
    }

    function buy(uint8 maxLoss, uint8 minGain, uint8 most) external {
        Envelope memory envelope = _purchase(maxLoss % RANGE, minGain % RANGE, 1 + most % RANGE);
        (uint256 price, uint256 payout) = (shop.price(), shop.payout());
        bool allowed = !frozen && shop.extraPrice() == 0 && price <= envelope.balances[0].maxLoss
            && payout >= envelope.balances[1].minGain && RANGE - price <= envelope.allowances[0].most;

        (bool ok,) = _send(envelope);
        if (ok && !allowed) breaches += 1;
        if (!ok && allowed) falseAlarms += 1;
        if (ok) (spent, earned) = (spent + price, earned + payout);
    }

    function callAsStranger(address caller, bool inWalletsTransaction, bytes calldata junk) external {
        if (caller == wallet) return;
        (bool ok,) = _sendAs(caller, inWalletsTransaction ? wallet : caller, _payment(1));
        if (ok) breaches += 1;
        vm.prank(caller);
        // Whether it is answered does not matter: the books show whether it did anything.
        (ok,) = wallet.call(junk);
    }

    function reenter(bool throughWallet) external {
        bytes memory theft = _encode(_payment(1));
        reenterer.arm(wallet, theft);
        _send(throughWallet ? _envelope(wallet, 0, theft) : _envelope(address(reenterer), 0, ""));
    }

    /// @notice Whether the wallet holds exactly what its own successful purchases left it.
    function booksBalance() external view returns (bool) {
        return token.balanceOf(wallet) == FUNDS - spent && wallet.balance == FUNDS + earned
            && other.balanceOf(wallet) == FUNDS && reenterer.successes() == 0;
    }

    function _purchase(uint256 maxLoss, uint256 minGain, uint256 most)
        private
        view
        returns (Envelope memory envelope)
    {
        envelope = _join(
            _envelope(address(token), 0, abi.encodeCall(IERC20.approve, (address(shop), RANGE))),
            _envelope(address(shop), 0, abi.encodeCall(shop.buy, ()))
        );
        envelope.balances = new Guard.BalanceBound[](2);
        envelope.balances[0] = _balanceBound(Guard.BalanceKind.Count, address(token), wallet, maxLoss, 0);
        envelope.balances[1] = _balanceBound(Guard.BalanceKind.Native, address(0), wallet, 0, minGain);
        envelope.kept = _list(address(other));
        envelope.allowances = _allowanceBounds(Guard.AllowanceKind.Erc20, address(token), address(shop), most);
    }
}
