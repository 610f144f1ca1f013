//! The .NET type system, with CoreCLR's semantics.
//!
//! A [`Universe`] interns every [`Assembly`], [`Ty`], [`Method`] and [`Field`], so handles compare by identity and live
//! until the process ends. Details load on first use: a missing assembly or a damaged row fails only the questions that
//! need it, with a [`TypeError`]. The crate does no I/O and starts no threads, but handles may be shared among them.
#![forbid(unsafe_code)]

mod access;
mod array_methods;
mod assembly;
mod attribute;
mod binding;
mod cast;
mod definition;
mod dispatch;
mod display;
mod dynamic_module;
mod emitted;
mod error;
mod field;
mod generic_parameter;
mod hierarchy;
mod instantiate;
mod intern;
mod layout;
mod member_reference;
mod method;
mod operands;
mod primitive;
mod signature;
mod soundness;
mod tokens;
mod ty;
mod type_name;
mod universe;

pub use array_methods::ArrayAccessor;
pub use assembly::Assembly;
pub use attribute::{Attribute, AttributeArguments, AttributeValue};
pub use binding::Binder;
pub use dispatch::Resolved;
pub use emitted::{EmittedBody, LoadedTypes, Operand};
pub use error::{Result, TypeError};
pub use field::Field;
pub use instantiate::{Context, MAXIMUM_DEPTH, PARAMETER_OUT_OF_SCOPE};
pub use kiln_abi::{Processor, Target};
pub use layout::Layout;
pub use method::{Method, NativeImport};
pub use primitive::Primitive;
pub use signature::Signature;
pub use tokens::{Local, Member};
pub use ty::{Ty, TyKind};
pub use universe::{KnownTypes, Resolver, Universe};
