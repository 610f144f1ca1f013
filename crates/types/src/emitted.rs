//! The handles of `DynamicMethod`s: static methods that have no row, and whose tokens index a list of their own.
//!
//! A handle keeps its signature for ever, but may be given one body after another.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use kiln_metadata::flags::{access, method, method_impl, type_def};
use kiln_metadata::{Table, Token, rows, signature};
use parking_lot::Mutex;

use crate::intern::leak;
use crate::method::MethodRow;
use crate::signature::{DeclaredSignature, Decoder};
use crate::{Assembly, Local, Member, Method, Result, Signature, Ty};

pub(crate) type BodyCell = Mutex<Option<Arc<EmittedBody>>>;

pub struct EmittedBody {
    pub name: String,
    /// The header, IL and clauses, as a file holds them.
    pub bytes: &'static [u8],
    pub locals: Result<Vec<Local>>,
    /// By the row of a token, whose table means nothing.
    pub operands: Vec<Option<Operand>>,
    /// The address of a weak reference to the object whose collection frees the body.
    pub keeper: usize,
    /// The address of a managed function, to be called with that object before the body runs, or 0.
    pub preparation: usize,
}

pub enum Operand {
    Member(Member),
    Text(Vec<u16>),
    /// The address of a reference to a string that is not interned, and so is freed with the method.
    String(usize),
    Signature(Result<Signature>),
}

/// The types that a signature names by TypeSpec tokens, which no file may use there.
pub type LoadedTypes<'a> = &'a dyn Fn(Token) -> Option<Ty>;

impl Assembly {
    /// A new method, with no body yet, that runs as if it were this assembly's.
    pub fn new_emitted_method(self, signature: Signature) -> Method {
        let row = rows::MethodDef {
            rva: 0,
            impl_flags: method_impl::NO_INLINING,
            flags: access::PUBLIC | method::STATIC,
            name: "DynamicMethod",
            signature: &[],
            param_list: 0,
        };
        let row = MethodRow {
            emitted: Some(Box::default()),
            signature: Box::new(DeclaredSignature::plain(signature)).into(),
            ..MethodRow::new(Token::new(Table::MethodDef, 0), row)
        };
        let serial = self.universe().last_serial.fetch_add(1, Relaxed);
        Method::new(self.emitted_methods_class(), leak(row), 0, serial as usize, &[])
    }

    fn emitted_methods_class(self) -> Ty {
        *self.0.emitted_methods_class.get_or_init(|| {
            let (name, namespace, extends) = ("DynamicClass", "", Token(0));
            let row =
                rows::TypeDef { flags: type_def::ABSTRACT, name, namespace, extends, field_list: 0, method_list: 0 };
            self.hollow_class(Token::new(Table::TypeDef, 0), row, None)
        })
    }

    pub fn emitted_signature(self, blob: &[u8], loaded: LoadedTypes) -> Result<Signature> {
        Decoder::with_loaded(self, loaded).method(&self.read(|_| signature::method(blob))?)
    }

    pub fn emitted_locals(self, blob: &[u8], loaded: LoadedTypes) -> Result<Vec<Local>> {
        Decoder::with_loaded(self, loaded).locals(blob)
    }
}

impl Method {
    pub fn is_emitted(self) -> bool {
        self.row().emitted.is_some()
    }

    pub fn emitted_body(self) -> Option<Arc<EmittedBody>> {
        self.row().emitted.as_ref()?.lock().clone()
    }

    /// Does nothing unless the method [is emitted](Self::is_emitted).
    pub fn set_emitted_body(self, body: Option<EmittedBody>) {
        if let Some(cell) = &self.row().emitted {
            *cell.lock() = body.map(Arc::new);
        }
    }
}
