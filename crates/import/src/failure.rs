//! Why an instruction could not be imported, and the code that takes its place.

use crate::{Emitter, Origin, is_made_at_run_time};
use kiln_ir::{Constant, Op, Outcome, Refusal, Terminator, Type, intern};
use kiln_types::TypeError;

pub(crate) enum Failure {
    Type(TypeError),
    /// IL that breaks ECMA-335's rules.
    Invalid(String),
    /// What CoreCLR throws for too, with the helper that throws and its message.
    Rejected(&'static str, String),
    /// Something that CoreCLR does and kiln does not.
    Unsupported(String),
    /// Something that only an open program does.
    Opens(String),
    /// Paths bring different number types to one place on the stack, so the import starts again with the wider one.
    StackWidened,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn invalid<T>(problem: impl Into<String>) -> Result<T> {
    Err(Failure::Invalid(problem.into()))
}

pub(crate) fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Failure::Unsupported(what.into()))
}

pub(crate) fn opens<T>(what: impl Into<String>) -> Result<T> {
    Err(Failure::Opens(what.into()))
}

impl From<TypeError> for Failure {
    fn from(error: TypeError) -> Self {
        Self::Type(error)
    }
}

impl From<kiln_metadata::Error> for Failure {
    fn from(error: kiln_metadata::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// What to tell the user about a type or member that cannot be loaded.
pub fn describe(error: &TypeError) -> String {
    match error {
        TypeError::MissingAssembly { .. } => format!("{error}; put it beside the program or name it with -r"),
        _ => error.to_string(),
    }
}

impl Emitter<'_> {
    /// Ends the current block with what the program does on reaching `failure`.
    pub(crate) fn stop(&mut self, failure: Failure) {
        let failing_if = |fails| if fails { Outcome::FailsBuild } else { Outcome::EndsProgram };
        let in_program = failing_if(self.origin == Origin::Program);
        let (what, outcome, helper, argument) = match failure {
            Failure::Type(error @ TypeError::TooDeep { .. }) => (describe(&error), Outcome::FailsBuild, "Refuse", None),
            Failure::Opens(what) => return self.open_program(&what),
            Failure::Type(error) => {
                let (helper, argument) = match &error {
                    TypeError::MissingAssembly { display_name } => ("ThrowMissingAssembly", Some(display_name.clone())),
                    TypeError::MissingMethod { .. } => ("ThrowMissingMethod", None),
                    TypeError::MissingField { .. } => ("ThrowMissingField", None),
                    TypeError::BadImage { .. } if is_made_at_run_time(self.method) => ("ThrowBadImage", None),
                    _ => ("ThrowMissingType", None),
                };
                (describe(&error), in_program, helper, argument.or_else(|| Some(error.exception_message())))
            }
            Failure::Invalid(problem) => {
                (format!("invalid IL in {}: {problem}", self.method), in_program, "ThrowInvalidProgram", None)
            }
            Failure::Rejected(helper, what) => (what, Outcome::EndsProgram, helper, None),
            Failure::Unsupported(what) => {
                let outcome = failing_if(self.origin.is_user() && !self.is_generated_code());
                (format!("kiln does not support {what}"), outcome, "Refuse", Some(what))
            }
            Failure::StackWidened => return,
        };
        self.emit(Op::Refusal(Refusal { what: intern(&what), outcome }), Type::Void, &[]);
        let text = self.constant(Constant::string(&argument.unwrap_or(what)));
        let arguments = if helper == "ThrowInvalidProgram" { &[][..] } else { &[text] };
        if let Ok(helper) = self.importer.overlay.helpers.method(helper) {
            self.emit(Op::Call(helper.into()), Type::Void, arguments);
        }
        self.terminate(Terminator::default());
    }

    /// The program is open if it can reach this place.
    pub(crate) fn note_opening(&mut self, what: &str) {
        self.emit(Op::Refusal(Refusal { what: intern(what), outcome: Outcome::OpensProgram }), Type::Void, &[]);
    }

    /// The function never runs. It seems to return, so that its callers stay whole in case their calls are folded later.
    fn open_program(&mut self, what: &str) {
        self.note_opening(what);
        self.function.keeps_frame = true;
        let result = self.function.result;
        let result = self.zero(result);
        self.return_value(result);
    }

    /// Source generators write unsupported calls into paths that only tools run, and the user cannot take it out.
    fn is_generated_code(&self) -> bool {
        let mut owners = std::iter::successors(Some(self.method.owner()), |ty| ty.declaring_type());
        owners.any(|ty| ty.has_attribute("System.CodeDom.Compiler", "GeneratedCodeAttribute"))
    }
}
