//! The methods that the runtime gives to array types (ECMA-335 II.14.2). They come from no file.

use kiln_metadata::flags::{access, method_impl};
use kiln_metadata::{Token, rows};

use crate::intern::{Memo, leak};
use crate::method::MethodRow;
use crate::signature::DeclaredSignature;
use crate::{Method, Primitive, Signature, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayAccessor {
    /// Takes a length, or a lower bound and a length, for each dimension. A vector of vectors takes a length for as
    /// many levels as it should fill.
    Constructor,
    Get,
    Set,
    Address,
}

/// By array, accessor and number of integer parameters.
pub(crate) type ArrayMethods = Memo<(Ty, ArrayAccessor, usize), Method>;

impl ArrayAccessor {
    fn name(self) -> &'static str {
        match self {
            Self::Constructor => ".ctor",
            Self::Get => "Get",
            Self::Set => "Set",
            Self::Address => "Address",
        }
    }
}

impl Ty {
    /// The accessor of this array that has `name` and takes `parameter_count` parameters.
    pub(crate) fn find_array_method(self, name: &str, parameter_count: usize) -> Option<Method> {
        use ArrayAccessor::*;
        let accessor = [Constructor, Get, Set, Address].into_iter().find(|accessor| accessor.name() == name)?;
        let integers = parameter_count.checked_sub((accessor == Set).into())?;
        let exists = match (self.kind(), accessor) {
            (TyKind::Array(_), Constructor) => {
                let levels = std::iter::successors(Some(self), |array| array.element());
                (1..=levels.take_while(|level| matches!(level.kind(), TyKind::Array(_))).count()).contains(&integers)
            }
            (TyKind::Array(_), _) => integers == 1,
            (TyKind::MultiArray(_, rank), Constructor) => {
                [1, 2].map(|each| each * usize::from(rank)).contains(&integers)
            }
            (TyKind::MultiArray(_, rank), _) => integers == usize::from(rank),
            _ => false,
        };
        exists.then(|| self.array_method(accessor, integers))
    }

    pub(crate) fn array_method(self, accessor: ArrayAccessor, integers: usize) -> Method {
        let universe = self.universe();
        let element = self.element().expect("only arrays have accessors");
        universe.array_methods.intern((self, accessor, integers), || {
            let mut parameters = vec![universe.primitive(Primitive::I32); integers];
            parameters.extend((accessor == ArrayAccessor::Set).then_some(element));
            let result = match accessor {
                ArrayAccessor::Constructor | ArrayAccessor::Set => universe.primitive(Primitive::Void),
                ArrayAccessor::Get => element,
                ArrayAccessor::Address => element.by_ref(),
            };
            let signature = Signature { has_this: true, unmanaged: false, vararg: false, result, parameters };
            let row = rows::MethodDef {
                rva: 0,
                impl_flags: method_impl::RUNTIME,
                flags: access::PUBLIC,
                name: accessor.name(),
                signature: &[],
                param_list: 0,
            };
            let signature = Box::new(DeclaredSignature::plain(signature)).into();
            let row = MethodRow { accessor: Some(accessor), signature, ..MethodRow::new(Token(0), row) };
            Method::new(self, leak(row), integers, integers, &[])
        })
    }
}
