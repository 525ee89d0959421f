// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {TransientSlot} from "@openzeppelin/contracts/utils/TransientSlot.sol";
import {Hashes} from "@openzeppelin/contracts/utils/cryptography/Hashes.sol";
import {MerkleProof} from "@openzeppelin/contracts/utils/cryptography/MerkleProof.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {FreezeSwitch} from "../FreezeSwitch.sol";
import {PolicyRegistry} from "../PolicyRegistry.sol";
import {Meter, leftOf, record, spentOf} from "./Meter.sol";
import {Budget, Call, Kind, Payment, Rule, Rules} from "./Rule.sol";

/// @notice What the module uses of Safe 1.4.1 and 1.5.0.
interface ISafe {
    function execTransactionFromModule(address to, uint256 value, bytes calldata data, uint8 operation)
        external
        returns (bool success);
    function disableModule(address previous, address module) external;
    function isModuleEnabled(address module) external view returns (bool);
    function getModulesPaginated(address start, uint256 size)
        external
        view
        returns (address[] memory, address);
    function isOwner(address owner) external view returns (bool);
}

/// @notice What the module uses of Permit2.
interface IPermit2 {
    function approve(address token, address spender, uint160 amount, uint48 expiration) external;
}

/// @title SafeModule
/// @notice Lets one operator make calls from one Safe, within the freeze, rules and budgets of its registries.
/// @dev It has had no outside audit. What an integrator must know:
/// - PolicyRegistry's owner chooses the rules, and so can spend the Safe.
/// - It measures ETH and the tokens that a rule lists, by their own `balanceOf`. It sees no debt, no position that is
///   not a listed token, and no allowance but those that a rule of a granting kind sets.
/// - It binds this key only. An operator that is also an owner, or has another module, goes around it.
/// - It takes no signature, gives none, refunds no gas and makes no delegatecall.
contract SafeModule is ReentrancyGuardTransient {
    using Rules for Payment;
    using Rules for Rule;
    using Rules for bytes;
    using TransientSlot for *;

    /// @notice A budget as it stands. For `EACH_RECIPIENT`, ask `standingOf` about one recipient.
    struct Standing {
        Budget budget;
        uint256 cap;
        uint256 spent;
        uint256 left;
        Meter meter;
    }

    /// @dev Why an amount is charged. The last three show the same tokens leaving, so only their greatest total counts.
    enum Cause {
        Payment,
        Allowance,
        Permit2Allowance,
        Loss
    }

    /// @notice An owner of the Safe needs no module, so none could bind it.
    error OperatorIsOwner(address operator);
    /// @notice The caller is not the operator.
    error NotOperator(address caller);
    /// @notice The caller is not PolicyRegistry's owner.
    error NotPolicyOwner(address caller);
    /// @notice FreezeSwitch says that the operator is frozen.
    error OperatorFrozen();
    /// @notice An action with this id has been made.
    error IdUsed(uint256 id);
    /// @notice The rule is not under the anchored root, or the root was anchored for another policy.
    error RuleNotAnchored();
    /// @notice The call's rule does not allow it.
    error CallNotAllowed();
    /// @notice No rule can allow a call to the Safe, one of its modules or a registry.
    error ReservedTarget(address to);
    /// @notice The call reverted, or it is a transfer and moved nothing.
    error CallFailed(address to);
    /// @notice No budget of the rule covers this token and recipient.
    error NoBudget(address token, address recipient);
    /// @notice The budget with this key has too little left.
    error OverBudget(address key, uint256 asked, uint256 left);
    /// @notice The token did not let an allowance be set back to zero.
    error AllowanceStands(address token, address spender);

    /// @notice The operator took the module off the Safe.
    event Halted();

    /// @notice Stands for ETH in a budget.
    address public constant NATIVE = 0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE;
    /// @notice As a budget's recipient, gives each recipient a meter of its own.
    address public constant EACH_RECIPIENT = 0xFFfFfFffFFfffFFfFFfFFFFFffFFFffffFfFFFfF;

    /// @dev The head of a Safe's list of modules.
    address private constant SENTINEL = address(1);
    uint8 private constant PLAIN_CALL = 0;

    // forge-lint: disable-start(screaming-snake-case-immutable)
    /// @notice The Safe whose funds it moves.
    ISafe public immutable safe;
    /// @notice The only address that may use it.
    address public immutable operator;
    /// @notice Holds the operator's freeze.
    FreezeSwitch public immutable freezeSwitch;
    /// @notice Holds the policy's digest under the operator's address, and the root and caps under the module's.
    PolicyRegistry public immutable policyRegistry;
    // forge-lint: disable-end(screaming-snake-case-immutable)

    mapping(uint256 word => uint256 bits) private _usedIds;
    mapping(address key => mapping(address recipient => Meter)) private _meters;
    Budget[] private _listed;

    modifier onlyOperator() {
        _checkOperator();
        _;
    }

    constructor(ISafe safe_, address operator_, FreezeSwitch freezeSwitch_, PolicyRegistry policyRegistry_) {
        if (safe_.isOwner(operator_)) revert OperatorIsOwner(operator_);
        safe = safe_;
        operator = operator_;
        freezeSwitch = freezeSwitch_;
        policyRegistry = policyRegistry_;
    }

    /// @notice Makes all of the calls from the Safe, or none, and then clears the allowances that they gave.
    /// @param id Names the action, and works once. Ids that are close together cost less gas.
    /// @param calls The calls in order, each with its rules.
    function execute(uint256 id, Call[] calldata calls) external onlyOperator nonReentrant {
        (bytes32 policyDigest, bytes32 anchored) = _begin(id);
        for (uint256 i; i < calls.length; ++i) {
            _authorize(calls[i], policyDigest, anchored);
            _make(id, calls[i]);
        }
        for (uint256 i; i < calls.length; ++i) {
            _clearAllowance(calls[i]);
        }
    }

    /// @notice Transfers a token from the Safe, as `execute` would.
    function pay(uint256 id, address token, address recipient, uint256 amount, Payment calldata payment)
        external
        onlyOperator
        nonReentrant
    {
        (bytes32 policyDigest, bytes32 anchored) = _begin(id);
        _checkAnchored(payment.leafOf(token, recipient), payment.proof, policyDigest, anchored);
        if (amount < payment.min || amount > payment.max) revert CallNotAllowed();
        _checkTarget(token);

        amount = _transfer(token, 0, abi.encodeCall(IERC20.transfer, (recipient, amount)), recipient, amount);
        _charge(id, payment.budgets, Cause.Payment, token, recipient, amount);
    }

    /// @notice Takes the module off the Safe, so that only its owners can put it back. It works while frozen too.
    function halt() external onlyOperator nonReentrant {
        address previous = SENTINEL;
        while (true) {
            (address[] memory next,) = safe.getModulesPaginated(previous, 1);
            if (next[0] == address(this)) break;
            previous = next[0];
        }
        emit Halted();
        _send(address(safe), 0, abi.encodeCall(ISafe.disableModule, (previous, address(this))));
    }

    /// @notice Says which budgets `budgets` shows. PolicyRegistry's owner only. It can loosen nothing.
    /// @param shown The budgets that the anchored rules hold.
    /// @param heirOf For each, a key whose meter it takes over if that shows more spent, or zero.
    function list(Budget[] calldata shown, address[] calldata heirOf) external {
        if (msg.sender != policyRegistry.owner()) revert NotPolicyOwner(msg.sender);
        delete _listed;
        for (uint256 i; i < shown.length; ++i) {
            Budget calldata budget = shown[i];
            _listed.push(budget);
            Meter storage own = _meters[budget.key][address(0)];
            Meter storage other = _meters[heirOf[i]][address(0)];
            if (spentOf(other, budget.window, _now()) > spentOf(own, budget.window, _now())) {
                _meters[budget.key][address(0)] = other;
            }
        }
    }

    /// @notice Each budget's cap, and what is left of it. To lower one, the guardian calls
    /// `lowerCaps(module, key, cap, cap)` on PolicyRegistry.
    function budgets() external view returns (Standing[] memory all) {
        all = new Standing[](_listed.length);
        for (uint256 i; i < all.length; ++i) {
            all[i] = standingOf(_listed[i], address(0));
        }
    }

    /// @notice The budgets that were last listed.
    function listed() external view returns (Budget[] memory) {
        return _listed;
    }

    /// @notice One budget as it stands for a recipient.
    function standingOf(Budget memory budget, address recipient) public view returns (Standing memory) {
        Meter storage meter = _meters[budget.key][_scopeOf(budget.recipient, recipient)];
        (uint256 cap, uint256 spent) = (_capOf(budget.key), spentOf(meter, budget.window, _now()));
        return Standing({budget: budget, cap: cap, spent: spent, left: leftOf(cap, spent), meter: meter});
    }

    /// @notice Whether an action with this id has been made.
    function isUsed(uint256 id) external view returns (bool) {
        return (_usedIds[id >> 8] >> (id & 0xff)) & 1 == 1;
    }

    /// @dev Uses up an id, and gives the operator's digest and the module's.
    function _begin(uint256 id) private returns (bytes32 policyDigest, bytes32 anchored) {
        if (freezeSwitch.isFrozen(operator)) revert OperatorFrozen();
        uint256 used = _usedIds[id >> 8];
        if ((used >> (id & 0xff)) & 1 == 1) revert IdUsed(id);
        // forge-lint: disable-next-line(incorrect-shift) It makes the id's bit.
        _usedIds[id >> 8] = used | (1 << (id & 0xff));
        return (policyRegistry.digestOf(operator), policyRegistry.digestOf(address(this)));
    }

    /// @dev The module's digest is the hash of the root and the policy's digest, so while only one of the two
    /// entries has changed, no leaf is anchored.
    function _checkAnchored(bytes32 leaf, bytes32[] calldata proof, bytes32 policyDigest, bytes32 anchored)
        private
        pure
    {
        bytes32 root = MerkleProof.processProofCalldata(proof, leaf);
        if (Hashes.efficientKeccak256(root, policyDigest) != anchored) revert RuleNotAnchored();
    }

    function _checkTarget(address to) private view {
        if (to == address(safe) || to == address(this)) revert ReservedTarget(to);
        if (to == address(freezeSwitch) || to == address(policyRegistry)) revert ReservedTarget(to);
    }

    function _authorize(Call calldata call, bytes32 policyDigest, bytes32 anchored) private view {
        address to = call.to;
        for (uint256 i; i < call.rules.length; ++i) {
            Rule calldata one = call.rules[i];
            _checkAnchored(
                one.leafOf(one.kind == Kind.PayAnyone ? address(0) : to), one.proof, policyDigest, anchored
            );
        }

        Rule calldata rule = call.rules[0];
        if (rule.kind == Kind.Inner) revert CallNotAllowed();
        if (!rule.allows(call, call.data)) revert CallNotAllowed();
        _checkTarget(to);
        // The kinds before `Other` call only a token or Permit2, and are spared this read.
        if (rule.kind >= Kind.Other && safe.isModuleEnabled(to)) revert ReservedTarget(to);
    }

    function _make(uint256 id, Call calldata call) private {
        Rule calldata rule = call.rules[0];
        if (rule.kind <= Kind.TransferFrom) {
            uint256 place = rule.kind == Kind.Transfer ? 4 : 36;
            address recipient = _addressAt(call.data, place);
            uint256 amount =
                _transfer(call.to, call.value, call.data, recipient, call.data.wordAt(place + 32));
            _charge(id, rule.budgets, Cause.Payment, call.to, recipient, amount);
        } else {
            _measure(id, call, rule);
        }
        _charge(id, rule.budgets, Cause.Payment, NATIVE, call.to, call.value);
    }

    /// @dev Gives what a transfer is charged: its amount, whatever comes back in, or the loss if that is more.
    function _transfer(address token, uint256 value, bytes memory data, address recipient, uint256 amount)
        private
        returns (uint256)
    {
        uint256 held = _balanceOf(token);
        _send(token, value, data);
        uint256 kept = _balanceOf(token);
        // Some tokens fail by returning false, and some return false when they succeed.
        if (kept == held && amount > 0 && recipient != address(safe)) revert CallFailed(token);
        return kept < held && held - kept > amount ? held - kept : amount;
    }

    /// @dev Any other call is charged the allowance that it gives, and what each of the rule's tokens loses by it.
    function _measure(uint256 id, Call calldata call, Rule calldata rule) private {
        (address token, address spender, uint256 amount) = _allowanceIn(call);
        _charge(
            id,
            rule.budgets,
            rule.kind == Kind.Approve ? Cause.Allowance : Cause.Permit2Allowance,
            token,
            spender,
            amount
        );

        address[] calldata tokens = rule.tokens;
        uint256[] memory held = new uint256[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) {
            held[i] = _balanceOf(tokens[i]);
        }
        _send(call.to, call.value, call.data);
        for (uint256 i; i < tokens.length; ++i) {
            amount = Math.saturatingSub(held[i], _balanceOf(tokens[i]));
            _charge(id, rule.budgets, Cause.Loss, tokens[i], call.to, amount);
        }
    }

    function _clearAllowance(Call calldata call) private {
        (address token, address spender, uint256 amount) = _allowanceIn(call);
        if (amount == 0) return;
        if (call.rules[0].kind == Kind.Permit2Approve) {
            _send(call.to, 0, abi.encodeCall(IPermit2.approve, (token, spender, 0, 0)));
        } else if (IERC20(token).allowance(address(safe), spender) > 0) {
            _send(token, 0, abi.encodeCall(IERC20.approve, (spender, 0)));
            if (IERC20(token).allowance(address(safe), spender) > 0) revert AllowanceStands(token, spender);
        }
    }

    /// @dev Charges each of a leaf's budgets that covers the token and recipient. There must be one.
    function _charge(
        uint256 id,
        Budget[] calldata all,
        Cause cause,
        address token,
        address recipient,
        uint256 amount
    ) private {
        if (amount == 0) return;
        bool isCovered;
        for (uint256 i; i < all.length; ++i) {
            Budget calldata budget = all[i];
            if (!_covers(budget, token, recipient)) continue;
            isCovered = true;
            _spend(id, cause, budget, _scopeOf(budget.recipient, recipient), amount);
        }
        if (!isCovered) revert NoBudget(token, recipient);
    }

    function _spend(uint256 id, Cause cause, Budget calldata budget, address scope, uint256 amount) private {
        address key = budget.key;
        if (cause != Cause.Payment) amount = _excess(id, key, scope, cause, amount);
        if (amount == 0) return;

        Meter storage meter = _meters[key][scope];
        (uint32 window, uint32 time) = (budget.window, _now());
        uint256 left = leftOf(_capOf(key), spentOf(meter, window, time));
        if (amount > left) revert OverBudget(key, amount, left);
        record(meter, window, time, SafeCast.toUint96(amount));
    }

    /// @dev Adds to this action's total for one cause, and gives by how much that passes what the meter was charged.
    function _excess(uint256 id, address key, address scope, Cause cause, uint256 amount)
        private
        returns (uint256 excess)
    {
        TransientSlot.Uint256Slot own = keccak256(abi.encode(id, key, scope, cause)).asUint256();
        TransientSlot.Uint256Slot greatest = keccak256(abi.encode(id, key, scope)).asUint256();
        uint256 total = own.tload() + amount;
        own.tstore(total);
        excess = Math.saturatingSub(total, greatest.tload());
        if (excess > 0) greatest.tstore(total);
    }

    /// @dev A Safe answers false for a call that fails, and would leave the budget charged.
    function _send(address to, uint256 value, bytes memory data) private {
        if (!safe.execTransactionFromModule(to, value, data, PLAIN_CALL)) revert CallFailed(to);
    }

    /// @dev The allowance that a call gives. Its amount is zero if it gives none.
    function _allowanceIn(Call calldata call)
        private
        pure
        returns (address token, address spender, uint256 amount)
    {
        Kind kind = call.rules[0].kind;
        bytes calldata data = call.data;
        if (kind == Kind.Approve) return (call.to, _addressAt(data, 4), data.wordAt(36));
        if (kind == Kind.Permit2Approve) return (_addressAt(data, 4), _addressAt(data, 36), data.wordAt(68));
    }

    function _covers(Budget calldata budget, address token, address recipient) private pure returns (bool) {
        if (budget.token != token) return false;
        address only = budget.recipient;
        return only == address(0) || only == EACH_RECIPIENT || only == recipient;
    }

    /// @dev Which of a budget's meters counts a recipient.
    function _scopeOf(address only, address recipient) private pure returns (address) {
        return only == EACH_RECIPIENT ? recipient : address(0);
    }

    /// @dev Either of the registry's two figures lowers a budget.
    function _capOf(address key) private view returns (uint256) {
        (uint256 perSpender, uint256 aggregate) = policyRegistry.capOf(address(this), key);
        return perSpender < aggregate ? perSpender : aggregate;
    }

    function _balanceOf(address token) private view returns (uint256) {
        return IERC20(token).balanceOf(address(safe));
    }

    function _checkOperator() private view {
        if (msg.sender != operator) revert NotOperator(msg.sender);
    }

    /// @dev From the year 2106 this reverts, and nothing more can be spent.
    function _now() private view returns (uint32) {
        return SafeCast.toUint32(block.timestamp);
    }

    /// @dev Old tokens ignore the upper bytes of an address, so this does too.
    function _addressAt(bytes calldata data, uint256 place) private pure returns (address) {
        return address(uint160(data.wordAt(place)));
    }
}
