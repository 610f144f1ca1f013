//! Expressions. The text of each has exactly the expression's type; for a `ref`, it is the variable referred to.

use kiln_types::{Member, Primitive, Ty, TyKind};

use super::code::{Code, Precedence, list};
use super::literals;
use super::locals::Locals;
use super::scope::Scope;
use crate::expr::{Binary, Dispatch, Expr, Op};
use crate::numbers;

#[derive(Clone, Copy)]
pub struct Expressions<'a> {
    pub scope: &'a Scope,
    pub locals: &'a Locals,
    /// Whether this is inside `checked(...)`.
    pub is_checked: bool,
}

impl Expressions<'_> {
    pub fn code(self, expr: &Expr) -> Code {
        let (scope, args) = (self.scope, &expr.args[..]);
        match &expr.op {
            &Op::Int(value) => scope.integer(value, expr.ty, true),
            &Op::Float(value) => scope.float(value, expr.ty),
            Op::Text(units) => Code::primary(literals::string(units)),
            Op::Null => Code::primary("null").cast(&scope.ty(expr.ty)),
            Op::Default | Op::Previous if expr.is_ref() => self.null_ref(expr.ty),
            Op::Default | Op::Previous => Code::primary(format!("default({})", scope.ty(expr.ty))),
            &Op::SizeOf(ty) => Code::primary(format!("sizeof({})", scope.ty(ty))),
            &Op::TypeOf(ty, is_unbound) => self.type_of(ty, is_unbound),
            &Op::Handle(Member::Type(ty), is_unbound) => self.type_of(ty, is_unbound).then(".TypeHandle"),
            &Op::Handle(member, _) => self.member_handle(member),
            // `&` takes only a static method, and needs its calling convention.
            &Op::Function(method, Dispatch::Direct) if scope.is_legal && needs_reflection(expr.ty) => {
                self.member_handle(Member::Method(method)).then(".GetFunctionPointer()").cast(&scope.ty(expr.ty))
            }
            &Op::Function(method, dispatch) => {
                self.method_group(method, dispatch, None).prefixed("&").cast(&scope.ty(expr.ty))
            }
            Op::Data(bytes) => {
                let marshal = scope.core_type(expr.ty, "System.Runtime.InteropServices.MemoryMarshal");
                let span = scope.core_type(expr.ty, "System.ReadOnlySpan`1").replace("<T>", "<byte>");
                Code::primary(format!("{marshal}.GetReference(({span})new byte[] {{ {} }})", list(*bytes)))
            }
            &Op::Var(var) => Code::primary(self.locals.names[var].as_str()),
            &Op::Field(field) => self.member(field.owner(), field.name(), args.first(), &scope.field_name(field)),
            Op::Element => self.code(&args[0]).then(format_args!("[{}]", self.integers(&args[1..]))),
            Op::Deref => self.converted(&args[0], expr.ty.by_ref()),
            Op::AddressOf => self.code(&args[0]),
            Op::Assign => self.assignment(expr),
            &Op::PostStep(op) => self.in_mode(false, |this| this.code(&args[0]).then(step(op))),
            Op::Binary { .. } | Op::Negate | Op::Complement => self.arithmetic(expr),
            &Op::Compare { op, unsigned } => self.comparison(op, unsigned, &args[0], &args[1]),
            Op::Not => self.negation(&args[0]),
            Op::And => Code::binary(self.condition(&args[0]), "&&", Precedence::And, self.condition(&args[1])),
            Op::Or => Code::binary(self.condition(&args[0]), "||", Precedence::Or, self.condition(&args[1])),
            Op::Conditional => self.conditional(expr, expr.ty),
            Op::Coalesce => {
                let first = self.exact(&args[0], expr.ty).within(Precedence::Unary);
                let second = self.converted(&args[1], expr.ty).within(Precedence::Coalescing);
                Code::new(Precedence::Coalescing, format!("{first} ?? {second}"))
            }
            Op::Convert { .. } => self.numeric_conversion(expr, expr.ty),
            Op::Retype => self.exact(&args[0], expr.ty),
            Op::Box => self.code(&args[0]).cast("object"),
            Op::Cast => self.cast(&args[0], expr.ty),
            &Op::TryCast(ty) => self.try_cast(&args[0], ty),
            &Op::Call(method, dispatch) => self.call(method, dispatch, args),
            &Op::New(constructor) => self.creation(constructor, args),
            Op::CallPointer => self.pointer_call(args),
            Op::NewArray => self.new_array(expr.ty, &self.integers(args), ""),
            Op::ArrayLiteral(lengths) => self.array_literal(expr, lengths),
            Op::Length => self.code(&args[0]).then(".Length"),
            Op::StackAlloc => {
                let size = self.converted(&args[0], expr.ty.universe().primitive(Primitive::I32));
                Code::new(Precedence::Unary, format!("stackalloc byte[{size}]"))
            }
            Op::Finite => {
                let (value, name) = (self.code(&args[0]).within(Precedence::Unary), self.locals.fresh_name());
                let failure = scope.core_type(expr.ty, "System.OverflowException");
                Code::new(
                    Precedence::Conditional,
                    format!("{value} is var {name} && double.IsFinite({name}) ? {name} : throw new {failure}()"),
                )
            }
            Op::Keyword(keyword) => {
                let referent = expr.ty.element().filter(|_| expr.is_ref()).map(|ty| scope.ty(ty));
                let args = list(args.iter().map(|arg| self.code(arg).text).chain(referent));
                Code::primary(if args.is_empty() { (*keyword).to_owned() } else { format!("{keyword}({args})") })
            }
        }
    }

    pub fn condition(self, expr: &Expr) -> Code {
        self.converted(expr, expr.ty.universe().primitive(Primitive::Bool))
    }

    /// What follows `=` or `return`.
    pub fn value(self, expr: &Expr, ty: Ty) -> String {
        let prefix = if numbers::class(ty) == numbers::Class::Ref { "ref " } else { "" };
        format!("{prefix}{}", self.converted(expr, ty))
    }

    /// An expression as a statement, without the semicolon.
    pub fn statement(self, expr: &Expr) -> String {
        match (&expr.op, &expr.args[..]) {
            (Op::Assign, [place, value]) if expr.is_compound_assignment() => {
                match (&value.op, value.elements().as_ref().unwrap_or(&value.args[1]).int()) {
                    (&Op::Binary { op: op @ (Binary::Add | Binary::Subtract), .. }, Some(1)) => {
                        self.code(place).then(step(op))
                    }
                    _ => self.code(expr),
                }
                .text
            }
            (Op::Assign | Op::PostStep(_) | Op::New(_) | Op::CallPointer, _)
                if !expr.ty.is_delegate() || expr.op == Op::Assign =>
            {
                self.code(expr).text
            }
            // A `ref struct` cannot be cast to the interface through which it is disposed.
            (&Op::Call(method, Dispatch::Constrained(ty)), [target])
                if self.scope.is_legal
                    && method.owner().is("System", "IDisposable")
                    && ty.is_byref_like()
                    && ty.methods_named("Dispose").is_empty() =>
            {
                format!("using ({})", self.code(target))
            }
            (&Op::Call(method, _), _) if expr.ty.is_void() || !self.has_special_syntax(method) => self.code(expr).text,
            _ => format!("_ = {}", self.code(expr)),
        }
    }

    /// Prints arithmetic that is or is not checked, and says so if that is not yet the case here.
    pub fn in_mode(self, is_checked: bool, print: impl FnOnce(Self) -> Code) -> Code {
        let code = print(Self { is_checked, ..self });
        match (self.is_checked, is_checked) {
            (false, true) => Code::primary(format!("checked({code})")),
            (true, false) => Code::primary(format!("unchecked({code})")),
            _ => code,
        }
    }

    pub fn conditional(self, expr: &Expr, ty: Ty) -> Code {
        if let Some(code) = self.user_logic(expr) {
            return code;
        }
        let test = self.condition(&expr.args[0]).within(Precedence::Coalescing);
        let is_ref = numbers::class(ty) == numbers::Class::Ref;
        let [yes, no] = [1, 2].map(|arm| {
            let is_lone_null = expr.args[arm].op == Op::Null && expr.args[3 - arm].op != Op::Null;
            let code = if is_lone_null { self.converted(&expr.args[arm], ty) } else { self.exact(&expr.args[arm], ty) };
            let code = code.within(if arm == 2 && !is_ref { Precedence::Conditional } else { Precedence::Coalescing });
            if is_ref { format!("ref {code}") } else { code }
        });
        Code::new(Precedence::Conditional, format!("{test} ? {yes} : {no}"))
    }

    fn assignment(self, expr: &Expr) -> Code {
        let (place, value) = (&expr.args[0], &expr.args[1]);
        match value.op {
            Op::Binary { op, .. } if expr.is_compound_assignment() => self.in_mode(false, |this| {
                let (symbol, right) = (op.symbol().0, this.right_operand(op, value, false));
                Code::new(Precedence::Assignment, format!("{} {symbol}= {right}", this.code(place)))
            }),
            _ => {
                let target = self.code(place).within(Precedence::Unary);
                Code::new(Precedence::Assignment, format!("{target} = {}", self.value(value, place.ty)))
            }
        }
    }

    fn type_of(self, ty: Ty, is_unbound: bool) -> Code {
        Code::primary(format!("typeof({})", if is_unbound { self.scope.unbound(ty) } else { self.scope.ty(ty) }))
    }

    /// Indexes or lengths, which may be of any integer type but an enum.
    fn integers(self, args: &[Expr]) -> String {
        list(args.iter().map(|arg| match arg.ty.primitive() {
            Some(primitive) if primitive != Primitive::Bool => self.code(arg),
            _ => self.exact(arg, numbers::promoted(arg.ty, false)),
        }))
    }

    fn new_array(self, ty: Ty, lengths: &str, items: &str) -> Code {
        let (element, ranks) = self.scope.array_parts(ty);
        let inner = ranks.split_once(']').map_or("", |(_, inner)| inner);
        // Without parentheses, an index after it would be read as another rank.
        Code::new(Precedence::Unary, format!("new {element}[{lengths}]{inner}{items}"))
    }

    fn array_literal(self, expr: &Expr, lengths: &[usize]) -> Code {
        let element = expr.ty.element().unwrap_or(expr.ty);
        let zero = Expr::leaf(Op::Default, element);
        let item = |at| self.converted(expr.args.get(at).unwrap_or(&zero), element).text;
        let mut items: Vec<_> = (0..lengths.iter().product()).map(item).collect();
        for &length in lengths.iter().rev() {
            items = items.chunks(length.max(1)).map(|row| format!("{{ {} }}", row.join(", "))).collect();
        }
        match items.first() {
            Some(items) => self.new_array(expr.ty, &",".repeat(lengths.len() - 1), &format!(" {items}")),
            None => self.new_array(expr.ty, &list(lengths), ""),
        }
    }
}

fn needs_reflection(pointer: Ty) -> bool {
    matches!(pointer.kind(), TyKind::FunctionPointer(signature) if signature.has_this || signature.unmanaged)
}

fn step(op: Binary) -> &'static str {
    if op == Binary::Add { "++" } else { "--" }
}
