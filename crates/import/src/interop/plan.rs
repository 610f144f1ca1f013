//! How each value of one signature crosses.

use super::conversion::{Conversion, Kind, Site};
use super::declared::{Options, Parameter};
use super::shape::{Shape, is_printed_as_in_c};
use super::{Marshalled, Problem, rejected};
use crate::emit::Emitter;
use crate::failure::Result;
use kiln_ir::{Constant, Type, Value};
use kiln_types::{Method, Signature, Ty, TyKind};

pub(super) struct Plan {
    pub parameters: Vec<Crossing>,
    /// `None` for `void`.
    pub result: Option<Crossing>,
    pub options: Options,
}

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub conversion: Conversion,
    pub is_by_ref: bool,
    /// Whether the contents go to the callee, and whether they come back.
    pub is_in: bool,
    pub is_out: bool,
    /// What the C function declares.
    pub wire: Type,
    /// The length of an array that native code supplies is this, plus the value of the parameter.
    length: (u32, Option<usize>),
}

impl Plan {
    pub fn of_method(method: Method, options: Options) -> Marshalled<Self> {
        Self::new(method.signature()?, &Parameter::all_of(method)?, options)
    }

    /// `declared` starts with the result, and may be short.
    pub fn new(signature: &Signature, declared: &[Parameter], options: Options) -> Marshalled<Self> {
        if !options.converts && (options.sets_last_error || options.returns_hresult) {
            let setting =
                if options.sets_last_error { "SetLastError to 'true'" } else { "PreserveSig to false for a P/Invoke" };
            return rejected(format!("Setting {setting} is not supported when runtime marshalling is disabled."));
        }
        let cross = |position: usize, ty: Ty| {
            let site = if position == 0 { Site::Result } else { Site::Parameter };
            let crossing = Crossing::new(ty, declared.get(position).copied().unwrap_or_default(), options, site);
            crossing.and_then(|crossing| crossing.check_length(signature)).map_err(|problem| at(position, problem))
        };
        let result = (!signature.result.is_void()).then(|| cross(0, signature.result)).transpose()?;
        let parameters = (1..).zip(&signature.parameters).map(|(position, &ty)| cross(position, ty));
        Ok(Self { parameters: parameters.collect::<Marshalled<_>>()?, result, options })
    }

    /// What a crossing's converter takes as its count when native code supplies the value. `argument` gives the value
    /// that a parameter now has on the native side.
    pub fn count(
        &self,
        out: &mut Emitter,
        crossing: &Crossing,
        argument: impl Fn(&mut Emitter, usize) -> Value,
    ) -> Result<Value> {
        match (crossing.conversion.kind, crossing.length) {
            (Kind::Custom(marshaler, cookie), _) => {
                let cookie = out.constant(Constant::string(cookie));
                out.call_overlay("CustomMarshalers", "Find", &[marshaler], &[cookie])
            }
            (Kind::Array(_), (constant, Some(index))) => {
                let mut length = argument(out, index);
                if self.parameters[index].is_by_ref {
                    let address = out.convert_implicitly(length, Type::Addr)?;
                    length = out.load(Type::of(self.parameters[index].conversion.managed)?, address);
                }
                let (length, constant) = (out.convert_implicitly(length, Type::I64)?, out.i64(constant.into()));
                let length = out.binary(kiln_ir::Binary::Add, length, constant);
                out.call_stub("ElementCount", &[length])
            }
            (Kind::Array(_), (constant, None)) => Ok(out.i32(constant as i32)),
            _ => Ok(out.i32(crossing.conversion.count as i32)),
        }
    }
}

/// Names the place of a problem. Position 0 is the result.
pub(super) fn at(position: usize, problem: Problem) -> Problem {
    let Problem::Reason(reason) = problem else { return problem };
    let place = if position == 0 { "return value".into() } else { format!("parameter #{position}") };
    Problem::Reason(format!("Cannot marshal '{place}': {reason}"))
}

impl Crossing {
    fn new(declared_type: Ty, declared: Parameter, options: Options, site: Site) -> Marshalled<Self> {
        let (ty, is_by_ref) = match declared_type.kind() {
            TyKind::ByRef(_) if site == Site::Result && options.converts => {
                return rejected("Invalid managed/unmanaged type combination.");
            }
            TyKind::ByRef(ty) if options.converts => (ty, true),
            _ => (declared_type, false),
        };
        let conversion = Conversion::of(ty, declared.marshal_as, options, site)?;
        let (is_in, is_out) = match (declared.is_in, declared.is_out) {
            _ if site == Site::Result => (false, true),
            _ if !is_by_ref && !conversion.fills_in_place() => (true, false),
            (false, false) => (true, is_by_ref || conversion.kind == Kind::Builder),
            directions => directions,
        };
        let storage = Type::of(conversion.managed)?;
        let wire = match conversion.shape {
            _ if is_by_ref => Type::I64,
            Shape { alignment: 16.., .. } => {
                return rejected("System.Int128 and System.UInt128 cannot be passed by value to unmanaged.");
            }
            _ if conversion.kind == Kind::Blittable && is_printed_as_in_c(storage) => storage,
            shape => shape.carrier(ty.universe())?,
        };
        let marshal_as = declared.marshal_as;
        let length = (marshal_as.size.unwrap_or(marshal_as.size_parameter.is_none().into()), marshal_as.size_parameter);
        Ok(Self { conversion, is_by_ref, is_in, is_out, wire, length })
    }

    fn check_length(self, signature: &Signature) -> Marshalled<Self> {
        let Some(index) = self.length.1 else { return Ok(self) };
        let Some(&ty) = signature.parameters.get(index) else {
            return rejected("Array size control parameter index is out of range.");
        };
        let ty = if let TyKind::ByRef(ty) = ty.kind() { ty } else { ty };
        if Type::of(ty)?.widened().is_integer() {
            Ok(self)
        } else {
            rejected("Array size control parameter must be an integral type.")
        }
    }

    /// Whether the value itself is what the C function takes or gives.
    pub fn is_direct(&self) -> bool {
        self.conversion.kind == Kind::Blittable
            && !self.is_by_ref
            && Type::of(self.conversion.managed).ok() == Some(self.wire)
    }

    pub fn storage(&self) -> Result<Type> {
        Ok(Type::of(self.conversion.managed)?)
    }
}
