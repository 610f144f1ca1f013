//! The text of an expression, with what it takes to put it inside another.

use std::fmt::{self, Display};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Assignment,
    Conditional,
    Coalescing,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Primary,
}

pub struct Code {
    pub text: String,
    pub precedence: Precedence,
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Code {
    pub fn new(precedence: Precedence, text: impl Into<String>) -> Self {
        Self { text: text.into(), precedence }
    }

    pub fn primary(text: impl Into<String>) -> Self {
        Self::new(Precedence::Primary, text)
    }

    /// In parentheses if it binds less tightly than `precedence`.
    pub fn within(self, precedence: Precedence) -> String {
        if self.precedence < precedence { format!("({})", self.text) } else { self.text }
    }

    /// The operators associate to the left. Those whose ranks few readers know are never mixed without parentheses.
    pub fn binary(left: Code, symbol: &str, precedence: Precedence, right: Code) -> Self {
        use Precedence::*;
        let operand = |code: Code, is_right: bool| {
            let is_obscure = matches!(precedence, BitOr | BitXor | BitAnd | Shift) && code.precedence < Unary;
            let needs_parentheses = match code.precedence.cmp(&precedence) {
                std::cmp::Ordering::Less => true,
                std::cmp::Ordering::Equal => (is_right && !matches!(precedence, And | Or)) || precedence == Equality,
                std::cmp::Ordering::Greater => is_obscure || (precedence, code.precedence) == (Or, And),
            };
            if needs_parentheses { format!("({code})") } else { code.text }
        };
        Self::new(precedence, operand(left, false) + " " + symbol + " " + &operand(right, true))
    }

    /// An operator or a cast. A sign right after either would be read as part of it.
    pub fn prefixed(self, prefix: &str) -> Self {
        let is_ambiguous = self.text.starts_with(['-', '+', '*', '&']) && !matches!(prefix, "!" | "*");
        let operand = self.within(if is_ambiguous { Precedence::Primary } else { Precedence::Unary });
        Self::new(Precedence::Unary, [prefix, &operand].concat())
    }

    pub fn cast(self, ty: &str) -> Self {
        self.prefixed(&format!("({ty})"))
    }

    /// Adds a member access, an index or arguments.
    pub fn then(self, suffix: impl Display) -> Self {
        Self::primary(self.within(Precedence::Primary) + &suffix.to_string())
    }
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
