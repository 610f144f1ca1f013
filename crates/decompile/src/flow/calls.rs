//! Calls, object creation and function pointers.

use kiln_metadata::il::Opcode;
use kiln_types::{ArrayAccessor, Member, Method, Primitive, Signature, Ty};

use super::import::Importer;
use super::instructions::deref;
use super::{Role, idioms};
use crate::error::Result;
use crate::expr::{Binary, Dispatch, Expr, Op};

impl Importer {
    pub fn with_method(&mut self, opcode: Opcode, method: Method) -> Result<()> {
        let dispatch = match (self.constrained.take(), opcode) {
            (Some(ty), _) => Dispatch::Constrained(ty),
            (None, Opcode::Callvirt | Opcode::Ldvirtftn) => Dispatch::Virtual,
            (None, _) => Dispatch::Direct,
        };
        let signature = method.signature()?;
        match opcode {
            Opcode::Ldftn | Opcode::Ldvirtftn => {
                // The object is named again by the delegate that is made of this.
                self.pop_many((opcode == Opcode::Ldvirtftn).into())?;
                let unmanaged = method.has_attribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute");
                let ty = method.owner().universe().function_pointer(Signature { unmanaged, ..signature.clone() });
                self.stack.push(Expr::leaf(Op::Function(method, dispatch), ty));
            }
            Opcode::Newobj => {
                let args = self.pop_many(signature.parameters.len())?;
                self.push(created(method, args));
            }
            Opcode::Jmp => {
                self.stack = (0..self.argument_count).map(|var| self.function.read_of(var)).collect();
                self.call(method, dispatch)?;
                self.function.blocks[self.block].value = self.stack.pop();
            }
            _ => self.call(method, dispatch)?,
        }
        Ok(())
    }

    /// Calls the first method of that name in `System.Runtime.CompilerServices.Unsafe`.
    pub fn call_unsafe(&mut self, name: &str, arguments: &[Ty]) -> Result<()> {
        let overloads = self.core_type("System.Runtime.CompilerServices.Unsafe")?.methods_named(name);
        let method = overloads.into_iter().find(|method| method.is_public());
        let method = method.ok_or_else(|| self.invalid("the class library lacks this operation"))?;
        self.call(if arguments.is_empty() { method } else { method.instantiate(arguments)? }, Dispatch::Direct)
    }

    fn call(&mut self, method: Method, dispatch: Dispatch) -> Result<()> {
        let (owner, signature) = (method.owner(), method.signature()?);
        let mut args = self.pop_many(signature.parameters.len() + usize::from(signature.has_this))?;
        if let Some((accessor, element)) = method.array_accessor().zip(owner.element()) {
            let stored = args.pop_if(|_| accessor == ArrayAccessor::Set);
            args[0] = args[0].take().retyped(owner);
            let place = Expr::new(Op::Element, element, args);
            match stored {
                Some(value) => self.emit(Expr::assign(place, value)),
                None => self.push(if accessor == ArrayAccessor::Address { place.address() } else { place }),
            }
            return Ok(());
        }
        if let (&[element], Some(data)) = (method.arguments(), idioms::helper_data(method, "CreateSpan", &args))
            && let Some(literal) = idioms::array_of(element, data)
        {
            self.push(literal.retyped(signature.result));
            return Ok(());
        }
        let is_on_this = |args: &[Expr]| self.function.method.is_constructor() && args[0].var() == Some(0);
        match (method.name(), args.first().map(|first| &first.op)) {
            (".ctor", Some(_)) if signature.has_this && owner.is_value_type() && !is_on_this(&args) => {
                let place = deref(args.remove(0), owner);
                self.emit(Expr::assign(place, created(method, args)));
            }
            ("GetTypeFromHandle", Some(&Op::Handle(Member::Type(ty), is_unbound))) if owner.is("System", "Type") => {
                self.stack.push(Expr::leaf(Op::TypeOf(ty, is_unbound), owner));
            }
            // C# applies these operators only to variables.
            (name @ ("op_Increment" | "op_Decrement"), Some(_)) if method.is_static() => {
                let variable = self.save(args.remove(0).retyped(signature.result), Role::Kept);
                let op = if name == "op_Increment" { Binary::Add } else { Binary::Subtract };
                self.emit(Expr::new(Op::PostStep(op), variable.ty, [variable.clone()]));
                self.stack.push(variable);
            }
            _ => self.push(Expr::new(Op::Call(method, dispatch), signature.result, args)),
        }
        Ok(())
    }

    pub fn call_pointer(&mut self, mut signature: Signature) -> Result<()> {
        if std::mem::take(&mut signature.has_this) {
            let receiver = self.stack.iter().rev().nth(signature.parameters.len() + 1);
            signature.parameters.insert(0, receiver.ok_or_else(|| self.invalid("the stack is too short"))?.ty);
        }
        let (result, arity) = (signature.result, signature.parameters.len() + 1);
        let pointer = self.pop()?.retyped(result.universe().function_pointer(signature));
        self.stack.push(pointer);
        self.apply(Op::CallPointer, result, arity)
    }
}

fn created(constructor: Method, args: Vec<Expr>) -> Expr {
    let ty = constructor.owner();
    if let ([Expr { op: Op::Data(data), .. }, length], &[element]) = (&args[..], ty.arguments())
        && ty.is("System", "ReadOnlySpan`1")
        && matches!(element.underlying().primitive(), Some(Primitive::U8 | Primitive::I8 | Primitive::Bool))
        && let Some(literal) = length.int().and_then(|length| idioms::array_of(element, data.get(..length as usize)?))
    {
        return literal.retyped(ty);
    }
    Expr::new(if ty.is_array() { Op::NewArray } else { Op::New(constructor) }, ty, args)
}
