//! What CoreCLR checks about the types and members that a method names.

use super::Emitter;
use crate::failure::{Failure, Result};
use kiln_types::{Member, Ty, TypeError};

impl Emitter<'_> {
    pub fn check_usable(&self, member: Member) -> Result<()> {
        let (ty, arguments) = match member {
            Member::Type(ty) => (ty, &[][..]),
            Member::Field(field) => (field.owner(), &[][..]),
            Member::Method(method) => (method.owner(), method.arguments()),
        };
        arguments.iter().chain([&ty]).try_for_each(|&ty| self.check_loads(ty))?;
        self.check_access(member)
    }

    /// The class library is taken to be sound, and an emitted type is checked when it is created.
    pub fn check_loads(&self, ty: Ty) -> Result<()> {
        if !self.origin.is_user() {
            return Ok(());
        }
        let is_suspect = |ty: Ty| self.importer.origin(ty.assembly()).is_user() && !ty.assembly().is_dynamic();
        ty.check_soundness(&is_suspect).map_err(|flaw| {
            let helper = if matches!(flaw, TypeError::Flawed(_)) { "ThrowMissingType" } else { "ThrowMissingMethod" };
            Failure::Rejected(helper, flaw.exception_message())
        })
    }
}
