//! What constructors do that C# writes elsewhere: field initialisers, and the call of another constructor.

use kiln_types::{Field, Method, Ty};

use super::Printer;
use super::code::{Precedence, list};
use super::expressions::Expressions;
use crate::expr::{Expr, Op};
use crate::flow::{Function, Role};
use crate::tree::{Kind, Stmt, Tree, mentions};

/// The statements of constructors that are shown as initialisers of fields.
#[derive(Default)]
pub struct Initializers {
    /// The class constructor, when it is nothing else.
    pub statics: Option<Tree>,
    /// A constructor, cut off where it calls its base. The others that call the base start alike.
    pub instance: Option<Tree>,
}

impl Initializers {
    pub fn of(&self, field: Field) -> Option<(&Tree, &Stmt, &Expr)> {
        let tree = if field.is_static() { self.statics.as_ref() } else { self.instance.as_ref() }?;
        tree.body
            .iter()
            .find_map(|stmt| initialized(stmt).filter(|it| it.0 == field).map(|(_, value)| (tree, stmt, value)))
    }
}

impl Printer<'_> {
    pub fn tree(&self, method: Method) -> crate::error::Result<Option<Tree>> {
        Tree::of(method, &self.decompiler.symbols(method))
    }

    pub fn initializers(&self, ty: Ty) -> Initializers {
        if !self.selection.is_whole(ty) {
            return Initializers::default();
        }
        let class_constructor = ty.class_constructor().filter(|_| ty.is_before_field_init());
        let statics =
            class_constructor.and_then(|method| self.tree(method).ok()?).filter(|tree| can_move(ty, &tree.body));
        Initializers { statics, instance: self.instance_initializers(ty) }
    }

    /// Only code before a base constructor that does something has to move.
    fn instance_initializers(&self, ty: Ty) -> Option<Tree> {
        if !self.scope.is_legal || ty.is_value_type() || ty.base().ok()?? == ty.universe().known.object {
            return None;
        }
        let mut starts = Vec::new();
        for constructor in ty.methods_named(".ctor") {
            let mut tree = self.tree(constructor).ok()??;
            tree.body.truncate(tree.body.iter().position(|stmt| tree.is_constructor_call(stmt))? + 1);
            if tree.body.pop().and_then(|call| called(&call)).is_some_and(|callee| callee.owner() != ty) {
                starts.push(tree);
            }
        }
        let first = starts.pop().filter(|tree| can_move(ty, &tree.body))?;
        let values = |tree: &Tree| tree.body.iter().map(|stmt| stmt.value.clone()).collect::<Vec<_>>();
        starts.iter().all(|other| values(other) == values(&first)).then_some(first)
    }

    /// Takes out of the body what C# can write in the heading: the call of another constructor, after the statements
    /// that prepare its arguments. Any other statements before the call then run after it.
    pub fn take_constructor_call(&self, tree: &mut Tree, initializers: &Initializers) -> Vec<Stmt> {
        let index = tree.body.iter().position(|stmt| tree.is_constructor_call(stmt));
        let Some(index) = index.filter(|&index| index == 0 || self.scope.is_legal) else { return Vec::new() };
        let (call, earlier) = (&tree.body[index], &tree.body[..index]);
        let is_local = |var: usize| !matches!(tree.function.variables[var].role, Role::This | Role::Parameter);
        let needs_locals =
            call.value.as_ref().is_some_and(|call| call.any(&mut |part| part.var().is_some_and(is_local)));
        let prepares = |stmt: &Stmt| needs_locals && mentions(std::slice::from_ref(stmt), 0) == 0;
        let is_expression = |stmt: &Stmt| {
            matches!(stmt.kind, Kind::Do | Kind::Declare(_))
                && stmt.value.as_ref().is_none_or(|it| !it.ty.is_void() && !it.is_ref())
        };
        if !earlier.iter().filter(|stmt| prepares(stmt)).all(is_expression) {
            return Vec::new();
        }
        let (mut heading, mut rest): (Vec<_>, Vec<_>) = earlier.iter().cloned().partition(prepares);
        heading.push(call.clone());
        rest.retain(|_| initializers.instance.is_none());
        tree.body.splice(..=index, rest);
        heading
    }
}

impl Expressions<'_> {
    /// `base(...)` or `this(...)`, unless C# implies it. Patterns in the first argument declare its variables.
    pub fn constructor_call(self, heading: &[Stmt], function: &Function) -> Option<String> {
        let (call, preparations) = heading.split_last()?;
        let (callee, args) = (called(call)?, &call.value.as_ref()?.args[1..]);
        let mut arguments = self.arguments(callee, args);
        let pattern = |stmt: &Stmt| {
            let (name, ty) = match stmt.kind {
                Kind::Declare(var) => (self.locals.names[var].as_str(), function.variables[var].ty),
                _ => ("_", stmt.value.as_ref()?.ty),
            };
            let value = self.exact(stmt.value.as_ref().unwrap_or(&Expr::leaf(Op::Default, ty)), ty);
            Some(format!("{} is var {name}", value.within(Precedence::Unary)))
        };
        let patterns: Vec<_> = preparations.iter().filter_map(pattern).collect();
        if let Some(first) = arguments.first_mut().filter(|_| !patterns.is_empty()) {
            *first = format!("{} ? ({first}) : throw null", patterns.join(" && "));
        }
        let keyword = self.constructor_keyword(callee);
        (keyword == "this" || !arguments.is_empty()).then(|| format!("{keyword}({})", list(arguments)))
    }
}

fn called(stmt: &Stmt) -> Option<Method> {
    if let Op::Call(method, _) = stmt.value.as_ref()?.op { Some(method) } else { None }
}

/// The field that a statement sets without the help of any variable, and the value.
fn initialized(stmt: &Stmt) -> Option<(Field, &Expr)> {
    let assignment = stmt
        .value
        .as_ref()
        .filter(|it| stmt.kind == Kind::Do && it.op == Op::Assign && !it.is_compound_assignment())?;
    let [Expr { op: Op::Field(field), args: target, .. }, value] = &assignment.args[..] else { return None };
    let is_own = target.iter().all(|target| target.var() == Some(0));
    (is_own && !value.any(&mut |part| part.var().is_some())).then_some((*field, value))
}

/// Initialisers run in the order of their fields.
fn can_move(ty: Ty, body: &[Stmt]) -> bool {
    let field = |stmt| initialized(stmt).filter(|(field, _)| field.owner() == ty).map(|(field, _)| field.token());
    let tokens: Option<Vec<_>> = body.iter().map(field).collect();
    tokens.is_some_and(|tokens| !tokens.is_empty() && tokens.is_sorted_by(|first, second| first < second))
}

/// The body of `~T()`, which the compiler wraps in a `try` whose `finally` calls the base class's.
pub fn unwrap_finalizer(body: &mut Vec<Stmt>) {
    let calls_base = |handlers: &[Stmt]| match handlers.last() {
        Some(Stmt { kind: Kind::Finally, bodies, .. }) => {
            matches!(&bodies[0][..], [call] if called(call).is_some_and(|method| method.name() == "Finalize"))
        }
        _ => false,
    };
    if let Some(index) = body.iter().position(|stmt| stmt.kind == Kind::Try && calls_base(&stmt.bodies[1])) {
        body[index].bodies[1].pop();
        if body[index].bodies[1].is_empty() {
            let inner = body.remove(index).bodies.remove(0);
            body.splice(index..index, inner);
        }
    }
}
