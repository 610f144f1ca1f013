//! Methods that C# declares and calls as operators.

use kiln_metadata::flags::method as method_flags;
use kiln_types::{Method, Ty};

use super::code::{Code, Precedence};
use super::expressions::Expressions;
use crate::expr::{Expr, Op};

/// Each operator's name after `op_`, with its symbol and precedence.
const OPERATORS: [(&str, &str, Precedence); 27] = [
    ("Addition", "+", Precedence::Additive),
    ("Subtraction", "-", Precedence::Additive),
    ("Multiply", "*", Precedence::Multiplicative),
    ("Multiplication", "*", Precedence::Multiplicative),
    ("Division", "/", Precedence::Multiplicative),
    ("Modulus", "%", Precedence::Multiplicative),
    ("BitwiseAnd", "&", Precedence::BitAnd),
    ("BitwiseOr", "|", Precedence::BitOr),
    ("ExclusiveOr", "^", Precedence::BitXor),
    ("LeftShift", "<<", Precedence::Shift),
    ("RightShift", ">>", Precedence::Shift),
    ("UnsignedRightShift", ">>>", Precedence::Shift),
    ("Equality", "==", Precedence::Equality),
    ("Inequality", "!=", Precedence::Equality),
    ("LessThan", "<", Precedence::Relational),
    ("LessThanOrEqual", "<=", Precedence::Relational),
    ("GreaterThan", ">", Precedence::Relational),
    ("GreaterThanOrEqual", ">=", Precedence::Relational),
    ("UnaryPlus", "+", Precedence::Unary),
    ("UnaryNegation", "-", Precedence::Unary),
    ("LogicalNot", "!", Precedence::Unary),
    ("OnesComplement", "~", Precedence::Unary),
    ("Increment", "++", Precedence::Unary),
    ("Decrement", "--", Precedence::Unary),
    ("True", "true", Precedence::Conditional),
    ("False", "false", Precedence::Conditional),
    ("Implicit", "", Precedence::Unary),
];

#[derive(Clone, Copy)]
pub struct Operator {
    /// Empty for a conversion.
    pub symbol: &'static str,
    precedence: Precedence,
    pub is_checked: bool,
    /// An instance operator such as `+=`.
    pub assigns: bool,
}

impl Operator {
    pub fn of(method: Method) -> Option<Self> {
        let name = method
            .name()
            .strip_prefix("op_")
            .filter(|_| method.attributes_flags() & method_flags::SPECIAL_NAME != 0)?;
        let (name, is_checked) = name.strip_prefix("Checked").map_or((name, false), |name| (name, true));
        let (name, assigns) = name.strip_suffix("Assignment").map_or((name, false), |name| (name, true));
        let name = if name == "Explicit" { "Implicit" } else { name };
        let &(_, symbol, precedence) = OPERATORS.iter().find(|operator| operator.0 == name)?;
        (assigns != method.is_static()).then_some(Self { symbol, precedence, is_checked, assigns })
    }
}

impl Expressions<'_> {
    /// `T.op_False(x) ? x : x & y` is `x && y`, the only way in which C# calls that operator.
    pub fn user_logic(self, conditional: &Expr) -> Option<Code> {
        let (test, kept, combined) = match &conditional.args[..] {
            [Expr { op: Op::Not, args, .. }, combined, kept] => (&args[0], kept, combined),
            [test, kept, combined] => (test, kept, combined),
            _ => return None,
        };
        let (Op::Call(decider, _), Op::Call(combiner, _), [left, right]) = (&test.op, &combined.op, &combined.args[..])
        else {
            return None;
        };
        let (symbol, precedence) = match (decider.name(), combiner.name()) {
            ("op_False", "op_BitwiseAnd") => ("&&", Precedence::And),
            ("op_True", "op_BitwiseOr") => ("||", Precedence::Or),
            _ => return None,
        };
        let is_same = left.var().is_some() && left == kept && test.args.first() == Some(left);
        is_same.then(|| Code::binary(self.exact(left, combined.ty), symbol, precedence, self.exact(right, combined.ty)))
    }

    pub fn operator(self, operator: Operator, method: Method, target: Option<&Expr>, args: &[Expr]) -> Code {
        let Ok(signature) = method.signature() else { return Code::primary(method.name()) };
        let operand = |(arg, &ty): (&Expr, &Ty)| {
            if arg.op == Op::Null && args.len() == 2 { self.converted(arg, ty) } else { self.exact(arg, ty) }
        };
        let mut operands = args.iter().zip(&signature.parameters).map(operand);
        let receiver = target.map(|target| self.receiver(target, method.owner(), method.name()));
        match (receiver, operands.next(), operands.next(), operator.symbol) {
            (Some(place), Some(value), _, symbol) => {
                Code::new(Precedence::Assignment, format!("{place} {symbol}= {value}"))
            }
            (Some(place), None, _, symbol) => place.then(symbol),
            (None, Some(left), Some(right), symbol) => Code::binary(left, symbol, operator.precedence, right),
            (None, Some(value), None, "") => value.cast(&self.scope.ty(signature.result)),
            (None, Some(value), None, "true") => {
                Code::new(Precedence::Conditional, value.within(Precedence::Coalescing) + " ? true : false")
            }
            (None, Some(value), None, "false") => {
                self.member(method.owner(), method.name(), None, method.name()).then(format_args!("({value})"))
            }
            (None, Some(value), None, symbol) => value.prefixed(symbol),
            (None, None, ..) => Code::primary(method.name()),
        }
    }
}
