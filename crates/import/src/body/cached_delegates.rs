//! The delegates that the C# compiler creates on first use and keeps in a field. They become static objects.

use super::Translator;
use crate::emit::Typed;
use crate::failure::Result;
use crate::intrinsics;
use kiln_ir::{Constant, ObjectName, StaticObject, Type};
use kiln_metadata::il::Opcode::*;

impl Translator<'_> {
    /// Translates `cache ?? (cache = new D(target, method))` if that starts here, and says whether it did.
    pub(super) fn load_cached_delegate(&mut self) -> Result<bool> {
        let Some([load, _, skip, _, target, _, construct, _, store, rest @ ..]) = self.code.get(self.cursor..) else {
            return Ok(false);
        };
        let opcodes = self.code[self.cursor..].iter().take(9).map(|instruction| instruction.opcode);
        let source = if target.opcode == Ldnull { Ldnull } else { Ldsfld };
        if !opcodes.eq([Ldsfld, Dup, Brtrue, Pop, source, Ldftn, Newobj, Dup, Stsfld]) || load.operand != store.operand
        {
            return Ok(false);
        }
        let (cache, class) = (self.field_operand()?, self.method_named_by(construct)?.owner());
        // A field that a program can name can also be written elsewhere.
        if !cache.name().starts_with('<') || !cache.owner().name().starts_with("<>") || !class.is_delegate() {
            return Ok(false);
        }
        let target = match source {
            Ldnull => Constant::Zero(Type::Ref),
            _ => match intrinsics::field_value(self.field_named_by(target)?) {
                Some(target) => target,
                None => return Ok(false),
            },
        };

        self.cursor += 5;
        let (method, receiver) = (self.function_pointer()?, self.out.constant(target));
        let code = self.out.delegate_code(class, receiver, method)?;
        let code = self.out.function.constant(code).expect("the method is a constant");
        let base = self.out.importer.universe.known.delegate;
        let fields = [(base.field("_target")?, target), (base.field("_methodPtr")?, code)];
        let delegate = StaticObject::with_fields(ObjectName::Cached(cache), class, &fields)?;
        let delegate = self.out.constant(Constant::Object(delegate));
        self.push(Typed::new(delegate, class));

        let after = skip.targets()[0];
        if rest.first().is_some_and(|next| next.offset == after) {
            self.close_one_way_to(after);
        }
        self.go_to(Some(skip.offset), after).map(|()| true)
    }
}
