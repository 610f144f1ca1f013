//! What a call in an open program shows about the reflection that will follow it.

use crate::Linkage;
use crate::emit::{Emitter, Typed};
use kiln_ir::{Members, Op, Type};
use kiln_types::{Attribute, AttributeValue, Method};

const ANALYSIS: &str = "System.Diagnostics.CodeAnalysis";
const ANNOTATION: &str = "DynamicallyAccessedMembersAttribute";

/// Values of `DynamicallyAccessedMemberTypes`.
const ANY_CONSTRUCTORS: i64 = 0b111;
const PUBLIC_METHODS: i64 = 0b1000;
const ALL: i64 = -1;

impl Emitter<'_> {
    pub(crate) fn hint_at_reflection(&mut self, callee: Method, arguments: &[Typed]) {
        let universe = self.importer.universe;
        // The core library inspects what it is given, but runs little of it.
        if self.importer.settings.linkage != Linkage::Open || callee.assembly() == universe.corelib() {
            return;
        }
        for (parameter, &ty) in callee.definition().arguments().iter().zip(callee.arguments()) {
            for &members in wanted_members(callee.assembly().find_attribute(parameter.token(), ANALYSIS, ANNOTATION)) {
                self.emit(Op::Reflected(members, ty), Type::Void, &[]);
            }
        }
        let Ok(signature) = callee.signature() else { return };
        let given = arguments.iter().skip(usize::from(signature.has_this)).zip(&signature.parameters);
        for (sequence, (argument, &parameter)) in (1..).zip(given) {
            if let Some(ty) = self.constant_type(argument.value) {
                for &members in wanted_members(callee.parameter_attribute(sequence, ANALYSIS, ANNOTATION)) {
                    self.emit(Op::Reflected(members, ty), Type::Void, &[]);
                }
            } else if let Some(ty) = argument.ty.filter(|ty| parameter == universe.known.delegate && ty.is_delegate())
                && callee.assembly() != self.method.assembly()
            {
                self.emit(Op::Reflected(Members::Signature, ty), Type::Void, &[]);
            }
        }
    }
}

/// What a parameter's annotation for the trimmer says. One that asks for everything seldom calls methods.
fn wanted_members(attribute: Option<Attribute>) -> &'static [Members] {
    match attribute.and_then(|attribute| attribute.arguments().ok()).unwrap_or_default().fixed[..] {
        [AttributeValue::Integer(kinds)] if kinds & ANY_CONSTRUCTORS == 0 => &[],
        [AttributeValue::Integer(kinds)] if kinds & PUBLIC_METHODS == 0 || kinds == ALL => &[Members::Constructors],
        [_] => &[Members::Constructors, Members::Methods],
        _ => &[],
    }
}
