//! A library's C functions. Each starts the runtime, if it is the first to be called.

use crate::declarations::Declarations;
use crate::text::name_literal;

pub fn print(declarations: &mut Declarations) -> String {
    let (context, mut out) = (declarations.context, String::from("extern const kiln::ProgramImage kiln_image;\n"));
    for (number, export) in context.importer.exports().into_iter().enumerate() {
        let function = &context.program.functions[&export.function];
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (position, ty) in function.types_of(function.parameters()).into_iter().enumerate() {
            parameters.push(format!("{} v{position}", declarations.ty(ty)));
            arguments.push(format!("v{position}"));
        }
        let head =
            format!("EXPORT {} kiln_export_{number}({})", declarations.ty(function.result), parameters.join(", "));
        line!(out, "\n{head} C_SYMBOL({});", name_literal(&export.name));
        line!(out, "{head} {{\n    kiln_start_library(&kiln_image);");
        line!(out, "    return {}({});\n}}", declarations.function(export.function), arguments.join(", "));
    }
    out
}
