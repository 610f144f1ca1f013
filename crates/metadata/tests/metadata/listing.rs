//! Describes files with our reader, in the format of `programs/Oracle.cs`.

use kiln_metadata::rows::{Field, MethodDef, TypeDef};
use kiln_metadata::signature::{self, MethodSignature, Type};
use kiln_metadata::{Body, Clause, Image, Pdb, Result, SourceSpan, Table, Token};

macro_rules! words {
    ($($part:expr),* $(,)?) => { [$($part.to_string()),*].join(" ") };
}

pub fn assembly(image: &Image) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for token in image.tokens(Table::TypeDef) {
        lines.push(type_line(image, token)?);
        for field in image.fields(token)? {
            lines.push(field_line(image, field)?);
        }
        for method in image.methods(token)? {
            lines.push(method_line(image, method)?);
            lines.extend(image.body(method)?.iter().flat_map(body_lines));
        }
    }
    Ok(lines)
}

pub fn pdb(pdb: &Pdb, methods: impl Iterator<Item = Token>) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for method in methods {
        for point in pdb.sequence_points(method)? {
            let span = point.span.map_or("hidden".to_owned(), |span| {
                let SourceSpan { start_line, start_column, end_line, end_column } = span;
                format!("{start_line}:{start_column}-{end_line}:{end_column}")
            });
            lines.push(words!("point", point.offset, pdb.document_path(point.document)?, span));
        }
        for local in pdb.local_names(method)? {
            lines.push(words!("local", local.index, local.name, local.start, local.end));
        }
    }
    Ok(lines)
}

fn type_line(image: &Image, token: Token) -> Result<String> {
    let row: TypeDef = image.get(token)?;
    Ok(words!(
        "type",
        row.namespace,
        row.name,
        row.flags,
        row.extends.non_null().map_or(0, |base| base.0),
        image.enclosing_type(token)?.map_or(0, |enclosing| enclosing.0),
        image.class_layout(token)?.map_or(0, |layout| layout.class_size),
        image.custom_attributes(token).count(),
        image.generic_params(token).count(),
        image.properties(token)?.len(),
        image.events(token)?.len(),
        image.interface_impls(token).count(),
        image.method_impls(token).count(),
    ))
}

fn field_line(image: &Image, token: Token) -> Result<String> {
    let row: Field = image.get(token)?;
    Ok(words!(
        "field",
        row.name,
        image.field_owner(token)?.0,
        type_name(&signature::field(row.signature)?),
        image.field_offset(token)?.map_or(-1, i64::from),
        image.field_rva(token)?.unwrap_or(0),
        u8::from(image.constant(token)?.is_some()),
    ))
}

fn method_line(image: &Image, token: Token) -> Result<String> {
    let row: MethodDef = image.get(token)?;
    Ok(words!(
        "method",
        image.method_name(token)?,
        image.method_owner(token)?.0,
        signature_name(&signature::method(row.signature)?),
        image.params(token)?.len(),
        image.impl_map(token)?.map_or("", |import| import.import_name),
    ))
}

fn body_lines(body: &Body) -> Vec<String> {
    let header = words!("body", body.code.len(), body.max_stack, u8::from(body.init_locals), body.locals_token);
    let clauses = body.clauses.iter().map(|&Clause { kind, try_start, try_end, handler_start, handler_end }| {
        words!(format!("{kind:?}"), try_start, try_end - try_start, handler_start, handler_end - handler_start)
    });
    [header].into_iter().chain(clauses).collect()
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Element(element) => format!("#{}", *element as u8),
        Type::Named { token, is_value_type, arguments } => {
            let name = format!("{}{}", if *is_value_type { "value" } else { "" }, token.0);
            if arguments.is_empty() { name } else { format!("{name}<{}>", type_names(arguments)) }
        }
        Type::TypeParameter(index) => format!("!{index}"),
        Type::MethodParameter(index) => format!("!!{index}"),
        Type::Array(element) => type_name(element) + "[]",
        Type::MultiArray { element, rank, .. } => format!("{}[{rank}]", type_name(element)),
        Type::Pointer(element) => type_name(element) + "*",
        Type::ByRef(element) => type_name(element) + "&",
        Type::Pinned(element) => type_name(element) + "^",
        Type::FunctionPointer(method) => signature_name(method),
        Type::Modified { modifier, is_required, inner } => {
            format!("{}{}{}", type_name(inner), if *is_required { '+' } else { '?' }, modifier.0)
        }
    }
}

fn type_names(types: &[Type]) -> String {
    types.iter().map(type_name).collect::<Vec<_>>().join(",")
}

fn signature_name(method: &MethodSignature) -> String {
    let this = if method.has_this { "this " } else { "" };
    format!("{this}{}({}){}", method.generic_arity, type_names(&method.parameters), type_name(&method.result))
}
