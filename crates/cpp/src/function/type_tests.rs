//! `is` tests, each as cheap as the set of types that pass it allows.

use super::Printer;
use super::expressions::{Binding, Expression};
use crate::data;
use kiln_ir::{Class, Helper, Table, Value};
use kiln_simplify::Profile;
use kiln_types::{Ty, TyKind};

impl Printer<'_, '_> {
    pub(super) fn is_instance(&mut self, target: Ty, object: Value) -> Expression {
        let (context, operand) = (self.declarations.context, self.object(object));
        let is_multi_array = |ty: &Ty| matches!(ty.kind(), TyKind::MultiArray(..));
        // An array type that is made at run time has the id of the one that it was copied from.
        let has_copies = |ty: &Ty| is_multi_array(ty) && context.program.tables.contains(&Table::ArrayDescriptors);
        if Class::declared(target).is_exact && !is_multi_array(&target) {
            return self.has_type(&operand, target);
        }
        let search = |this: &mut Self| {
            let arguments = format!(", {operand}, (int64_t)&{}", this.declarations.descriptor(target));
            this.helper_call(Helper::IsInstance, &arguments)
        };
        if context.profile == Profile::Dev || has_copies(&target) {
            return Expression::new(Binding::Loose, format!("{operand} && {}", search(self)));
        }
        let is_compiled_instance = match *context.numbering.instances.search(target) {
            [only] if !has_copies(&only) => self.has_type(&operand, only),
            _ => Expression::atom(data::test_of_ids(self.declarations, &operand, target)),
        };
        if !context.program.is_open {
            return is_compiled_instance;
        }
        let test = format!("{is_compiled_instance} || (kiln::has_loaded_type({operand}) && {})", search(self));
        Expression::new(Binding::Loose, test)
    }

    fn has_type(&mut self, operand: &str, ty: Ty) -> Expression {
        Expression::atom(format!("kiln::has_type({operand}, &{})", self.declarations.descriptor(ty)))
    }
}
