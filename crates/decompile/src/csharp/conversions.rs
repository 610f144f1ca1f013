//! Casts: those that IL makes, and those that C# needs to see the same bits as another type.

use kiln_types::{Primitive, Ty, TyKind};

use super::code::{Code, Precedence};
use super::expressions::Expressions;
use crate::expr::{Comparison, Expr, Op};
use crate::numbers::{self, Class};

const UNSAFE: &str = "System.Runtime.CompilerServices.Unsafe";

impl Expressions<'_> {
    /// Text that C# converts to `ty` by itself.
    pub fn converted(self, expr: &Expr, ty: Ty) -> Code {
        self.conversion(expr, ty, false)
    }

    /// Text whose type is `ty`.
    pub fn exact(self, expr: &Expr, ty: Ty) -> Code {
        self.conversion(expr, ty, true)
    }

    fn conversion(self, expr: &Expr, ty: Ty, is_exact: bool) -> Code {
        let (from, to) = (numbers::class(expr.ty), numbers::class(ty));
        let keeps_bits = from == to && to.is_integer() && numbers::size(expr.ty) == numbers::size(ty);
        match (&expr.op, &expr.args[..]) {
            (Op::Int(0) | Op::Null, _) if to == Class::Ref => self.null_ref(ty),
            (&Op::Int(value), _) if to <= Class::Pointer => self.scope.integer(value, ty, is_exact),
            (Op::Default, _) if to <= Class::Pointer => self.scope.integer(0, ty, is_exact),
            (Op::Null | Op::Default, _) if !is_exact && to == Class::Object => Code::primary("null"),
            (Op::Null, _) if to == Class::Object => Code::primary("null").cast(&self.scope.ty(ty)),
            (Op::Null, _) => Code::primary(format!("default({})", self.scope.ty(ty))),
            (Op::Box, [value]) if to == Class::Object && is_subtype(value.ty, ty) => {
                if is_exact {
                    self.code(value).cast(&self.scope.ty(ty))
                } else {
                    self.code(value)
                }
            }
            (Op::Box, [value]) if value.ty == ty => self.code(value),
            (Op::Retype, [value]) if (from, to) == (Class::Pointer, Class::Ref) && value.is_ref() => {
                self.exact(value, ty)
            }
            (Op::Retype, [value]) if from == Class::Object && is_subtype(value.ty, ty) => {
                self.conversion(value, ty, is_exact)
            }
            (Op::Conditional, [_, yes, no]) if to.is_integer() && (yes.is_number() || no.is_number()) && from == to => {
                self.conditional(expr, ty)
            }
            _ if expr.ty == ty => self.code(expr),
            (&Op::Binary { op, checked }, _) if (from, to) == (Class::Pointer, Class::Pointer) => {
                self.pointer_arithmetic(expr, op, checked, ty)
            }
            (Op::Convert { checked: false, .. }, [value])
                if numbers::class(value.ty) != Class::Float
                    && ty.primitive() != Some(Primitive::Bool)
                    && keeps_bits =>
            {
                self.numeric_conversion(expr, ty)
            }
            _ => self.reinterpreted(expr, ty, is_exact),
        }
    }

    fn reinterpreted(self, expr: &Expr, ty: Ty, is_exact: bool) -> Code {
        let name = || self.scope.ty(ty);

        match (numbers::class(expr.ty), ty.kind()) {
            (Class::Ref, TyKind::ByRef(target)) if self.locals.is_fixed(expr) => self.pointee(expr, target),
            (Class::Ref, TyKind::ByRef(target)) => {
                let types = self.scope.type_arguments(&[expr.ty.element().unwrap_or(target), target]);
                self.unsafe_call(ty, &format!("As{types}({})", self.writable(expr)))
            }
            (_, TyKind::ByRef(target)) => self.pointee(expr, target),
            (Class::Ref, _) => {
                let is_fixed = self.locals.is_fixed(expr);
                let pointer = match is_fixed {
                    true => self.code(expr).prefixed("&"),
                    false => self.unsafe_call(ty, &format!("AsPointer({})", self.writable(expr))),
                };
                let has_type =
                    ty.element().is_some_and(|it| if is_fixed { Some(it) == expr.ty.element() } else { it.is_void() });
                if has_type { pointer } else { pointer.cast(&name()) }
            }
            _ if ty.primitive() == Some(Primitive::Bool) => {
                let zero = if numbers::class(expr.ty) < Class::Object { Op::Int(0) } else { Op::Null };
                self.comparison(Comparison::NotEqual, false, expr, &Expr::leaf(zero, expr.ty))
            }
            _ if expr.is_bool() => {
                let number = format!("{} ? 1 : 0", self.code(expr).within(Precedence::Coalescing));
                let number = Code::new(Precedence::Conditional, number);
                if ty.primitive() == Some(Primitive::I32) { number } else { number.cast(&name()) }
            }
            (Class::Object | Class::Other, _) if is_subtype(expr.ty, ty) || is_span_of(ty, expr) => {
                if is_exact {
                    self.code(expr).cast(&name())
                } else {
                    self.code(expr)
                }
            }
            (Class::Object | Class::Other, _) => self.cast(expr, ty),
            _ if !is_exact && widens(expr.ty, ty) => self.code(expr),
            _ => self.in_mode(false, |this| this.code(expr).cast(&name())),
        }
    }

    /// `ref x`, as an argument that may be written through.
    fn writable(self, reference: &Expr) -> String {
        let code = self.code(reference);
        match self.locals.is_read_only(reference) {
            true => format!("ref {}", self.unsafe_call(reference.ty, &format!("AsRef(in {code})"))),
            false => format!("ref {code}"),
        }
    }

    fn unsafe_call(self, like: Ty, call: &str) -> Code {
        Code::primary(format!("{}.{call}", self.scope.core_type(like, UNSAFE)))
    }

    pub fn null_ref(self, ty: Ty) -> Code {
        self.unsafe_call(ty, &format!("NullRef<{}>()", self.scope.ty(ty.element().unwrap_or(ty))))
    }

    /// `ty` is the conversion's own, or one of the same size.
    pub fn numeric_conversion(self, expr: &Expr, ty: Ty) -> Code {
        let (Op::Convert { from_unsigned, checked }, [value]) = (&expr.op, &expr.args[..]) else {
            return self.exact(expr, ty);
        };
        let (from, to) = (numbers::class(value.ty), numbers::class(ty));
        if from == Class::Other {
            return self.in_mode(*checked, |this| this.generic_operand(value).cast(&this.scope.ty(ty)));
        }
        // `conv.r.un` has no precision of its own.
        if let Op::Convert { from_unsigned: true, checked: false } = value.op
            && (from, to) == (Class::Float, Class::Float)
            && numbers::class(value.args[0].ty) != Class::Float
        {
            return self.numeric_conversion(value, ty);
        }
        let minds_sign = *checked || to == Class::Float || numbers::size(ty) > numbers::size(value.ty).max(Some(4));
        let extends_alike = numbers::is_unsigned(value.ty) == *from_unsigned
            || (numbers::is_unsigned(value.ty) && numbers::is_small(value.ty));
        let is_ready =
            from <= Class::Float && !value.is_bool() && (from == Class::Float || !minds_sign || extends_alike);
        let source = if is_ready { value.ty } else { numbers::promoted(value.ty, *from_unsigned) };
        if source == ty && from != Class::Float {
            return self.exact(value, ty);
        }
        self.in_mode(*checked, |this| this.exact(value, source).cast(&this.scope.ty(ty)))
    }

    /// `castclass` or `unbox.any`.
    pub fn cast(self, value: &Expr, ty: Ty) -> Code {
        match (&value.op, &value.args[..]) {
            (&Op::TryCast(tested), [inner]) if tested == ty && can_be_null(ty) => self.try_cast_as(inner, ty),
            (&Op::TryCast(tested), [inner]) if tested == ty => self.cast(inner, ty),
            _ => self.tested(value, ty).cast(&self.scope.ty(ty)),
        }
    }

    /// `isinst`, which gives an object even for a value type.
    pub fn try_cast(self, value: &Expr, ty: Ty) -> Code {
        if ty.is_reference() {
            return self.try_cast_as(value, ty);
        }
        let (tested, name) = (self.tested(value, ty).within(Precedence::Shift), self.locals.fresh_name());
        let ty = self.scope.ty(ty.nullable_argument().unwrap_or(ty));
        Code::new(Precedence::Conditional, format!("{tested} is {ty} {name} ? (object){name} : null"))
    }

    fn try_cast_as(self, value: &Expr, ty: Ty) -> Code {
        let value = self.tested(value, ty).within(Precedence::Shift);
        // It counts as loose, so that parentheses keep a `?` in the type from starting a conditional.
        Code::new(Precedence::Coalescing, format!("{value} as {}", self.scope.ty(ty)))
    }

    /// The operand of a cast to `ty`, as an `object` if C# would see that the cast fails or would call an operator.
    pub fn tested(self, value: &Expr, ty: Ty) -> Code {
        let is_open_ended = |class: Ty, interface: Ty| {
            interface.is_interface() && class.is_reference() && !class.is_sealed() && !class.is_array()
        };
        let is_related = is_subtype(ty, value.ty) || is_open_ended(value.ty, ty) || is_open_ended(ty, value.ty);
        if is_related { self.code(value) } else { self.exact(value, ty.universe().known.object) }
    }
}

fn can_be_null(ty: Ty) -> bool {
    ty.nullable_argument().is_some() || ty.is_always_reference().unwrap_or(false)
}

/// Whether C# converts implicitly, by reference or by boxing. The runtime also lets an `int[]` be a `uint[]`.
pub fn is_subtype(ty: Ty, base: Ty) -> bool {
    let wanted = base.element().or(base.arguments().first().copied());
    let differs =
        ty.is_array() && ty.element().zip(wanted).is_some_and(|(own, wanted)| own != wanted && own.is_value_type());
    ty == base || base == ty.universe().known.object || (!differs && ty.derives_from(base).unwrap_or(false))
}

fn is_span_of(ty: Ty, expr: &Expr) -> bool {
    matches!(expr.op, Op::ArrayLiteral(_)) && ty.is_byref_like()
}

fn widens(from: Ty, to: Ty) -> bool {
    let is_integer = |ty: Ty| ty.primitive().is_some() && numbers::class(ty) == Class::Int32;
    let ((least, greatest), (lower, upper)) = (numbers::range(from), numbers::range(to));
    let holds = is_integer(from) && is_integer(to) && lower <= least && greatest <= upper;
    (holds && to.primitive() != Some(Primitive::Char))
        || (matches!(from.kind(), TyKind::Pointer(_)) && to.element().is_some_and(Ty::is_void))
}
