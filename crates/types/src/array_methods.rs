//! The methods that the runtime gives to array types (ECMA-335 II.14.2). They come from no file.

use kiln_metadata::flags::{access, method, method_impl};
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
        let takes = |accessor, integers| integers + usize::from(accessor == ArrayAccessor::Set) == parameter_count;
        let mut shapes = self.accessor_shapes().into_iter();
        let (accessor, integers) =
            shapes.find(|&(accessor, count)| accessor.name() == name && takes(accessor, count))?;
        Some(self.array_method(accessor, integers))
    }

    /// In CoreCLR's order. Empty unless this is an array.
    pub fn array_methods(self) -> Vec<Method> {
        self.accessor_shapes().into_iter().map(|(accessor, integers)| self.array_method(accessor, integers)).collect()
    }

    /// Each accessor with its number of integer parameters.
    fn accessor_shapes(self) -> Vec<(ArrayAccessor, usize)> {
        use ArrayAccessor::*;
        let (rank, constructors) = match self.kind() {
            TyKind::Array(_) => {
                let levels = std::iter::successors(Some(self), |array| array.element());
                (1, (1..=levels.take_while(|level| matches!(level.kind(), TyKind::Array(_))).count()).collect())
            }
            TyKind::MultiArray(_, rank) => (rank.into(), vec![rank.into(), 2 * usize::from(rank)]),
            _ => return Vec::new(),
        };
        let constructors = constructors.into_iter().map(|integers| (Constructor, integers));
        [Get, Set, Address].into_iter().map(|accessor| (accessor, rank)).chain(constructors).collect()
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
                flags: access::PUBLIC
                    | if accessor == ArrayAccessor::Constructor { method::RUNTIME_SPECIAL_NAME } else { 0 },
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
