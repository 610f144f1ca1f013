//! The `il` view: declarations in ILAsm syntax (ECMA-335, partition II).

mod body;
mod keywords;
mod syntax;

use kiln_metadata::{Table, Token, rows, signature};
use kiln_types::{Field, Method, Ty};

use self::keywords::spell;
use self::syntax::{Syntax, dotted, qualified, quoted};
use crate::error::Result;
use crate::listing::{Writer, commas};
use crate::selection::Selection;
use crate::{Decompiler, Listing};

pub fn list(decompiler: &Decompiler, selection: &Selection) -> Listing {
    let mut lister = Lister { out: Writer::new(decompiler, "  "), selection };
    let syntax = Syntax::new(decompiler.assembly.metadata());
    if selection.is_assembly
        && let Err(error) = lister.manifest(syntax)
    {
        lister.out.fail(0, decompiler.assembly, &error);
    }
    lister.types(syntax, None);
    lister.out.listing
}

struct Lister<'a> {
    out: Writer<'a>,
    selection: &'a Selection,
}

impl Lister<'_> {
    fn manifest(&mut self, syntax: Syntax) -> Result<()> {
        for row in syntax.image.rows() {
            let (_, rows::AssemblyRef { name, major, minor, build, revision, .. }) = row?;
            self.out
                .line(format_args!(".assembly extern {} {{ .ver {major}:{minor}:{build}:{revision} }}", dotted(name)));
        }
        let rows::Assembly { name, major, minor, build, revision, .. } = syntax.image.assembly()?;
        self.out.line(format_args!(".assembly {}", dotted(name)));
        self.out.open();
        self.attributes(syntax, Token::new(Table::Assembly, 1))?;
        self.out.line(format_args!(".ver {major}:{minor}:{build}:{revision}"));
        self.out.close();
        Ok(())
    }

    fn types(&mut self, syntax: Syntax, outer: Option<Ty>) {
        for &ty in self.selection.types_in(outer) {
            let type_parameters: Vec<_> = ty.arguments().iter().map(|parameter| parameter.name()).collect();
            let mut syntax = syntax;
            syntax.type_parameters = &type_parameters;
            let depth = self.out.depth();
            if let Err(error) = self.class(syntax, ty) {
                self.out.fail(depth, ty, &error);
            }
        }
    }

    fn class(&mut self, syntax: Syntax, ty: Ty) -> Result<()> {
        let (image, token) = (syntax.image, Token(ty.token()));
        let row: rows::TypeDef = image.get(token)?;
        self.out.gap();
        let (flags, name) = (spell(keywords::TYPE, row.flags), qualified(row.namespace, row.name));
        self.out.line(format_args!(".class {flags}{name}{}", generic_parameters(syntax, token)?));
        if let Some(base) = row.extends.non_null() {
            self.out.line(format_args!("  extends {}", syntax.type_token(base)?));
        }
        let interfaces = commas(image.interface_impls(token).map(|row| syntax.type_token(row?.interface)))?;
        if !interfaces.is_empty() {
            self.out.line(format_args!("  implements {interfaces}"));
        }
        self.out.open();
        if self.selection.is_whole(ty) {
            self.attributes(syntax, token)?;
            if let Some(layout) = image.class_layout(token)? {
                self.out.line(format_args!(".pack {}", layout.packing_size));
                self.out.line(format_args!(".size {}", layout.class_size));
            }
        }
        self.out.gap();
        for &field in ty.fields().iter().filter(|&&field| self.selection.has_field(field)) {
            self.field(syntax, field)?;
        }
        let depth = self.out.depth();
        for &method in ty.methods().iter().filter(|&&method| self.selection.has_method(method)) {
            self.out.gap();
            self.out.set_method(Some(method));
            if let Err(error) = self.method(syntax, method) {
                self.out.fail(depth, method, &error);
            }
            self.out.set_method(None);
        }
        if self.selection.is_whole(ty) {
            self.properties_and_events(syntax, token)?;
        }
        self.types(syntax, Some(ty));
        self.out.close();
        Ok(())
    }

    fn field(&mut self, syntax: Syntax, field: Field) -> Result<()> {
        let (image, token) = (syntax.image, Token(field.token()));
        let row: rows::Field = image.get(token)?;
        let offset = image.field_offset(token)?.map(|offset| format!("[{offset}] ")).unwrap_or_default();
        let flags = spell(keywords::ACCESS, row.flags) + &spell(keywords::FIELD, row.flags);
        let declaration =
            format!("{offset}{flags}{} {}", syntax.ty(&signature::field(row.signature)?)?, dotted(row.name));
        if let Some(data) = field.initial_data()? {
            self.out.line(format_args!(".data cil I_{} = bytearray {}", token.row(), syntax::bytes(data)));
            self.out.line(format_args!(".field {declaration} at I_{}", token.row()));
        } else {
            self.out.line(format_args!(".field {declaration}{}", initializer(syntax, token)?));
        }
        self.attributes(syntax, token)
    }

    fn method(&mut self, syntax: Syntax, method: Method) -> Result<()> {
        let (image, token) = (syntax.image, Token(method.token()));
        let method_parameters = method.generic_parameter_names();
        let mut syntax = syntax;
        syntax.method_parameters = &method_parameters;
        let parameters = image.params(token)?.map(|token| Ok((token, image.get(token)?)));
        let parameters = parameters.collect::<Result<Vec<(Token, rows::Param)>>>()?;
        self.method_heading(syntax, token, &parameters)?;
        self.out.open();
        self.attributes(syntax, token)?;
        for &(token, rows::Param { sequence, .. }) in &parameters {
            let default = initializer(syntax, token)?;
            if !default.is_empty() || image.custom_attributes(token).next().is_some() {
                self.out.line(format_args!(".param [{sequence}]{default}"));
                self.attributes(syntax, token)?;
            }
        }
        for row in image.method_impls(Token(method.owner().token())) {
            let rows::MethodImpl { body, declaration, .. } = row?;
            if body == token {
                self.out.line(format_args!(".override method {}", syntax.method(declaration)?));
            }
        }
        if image.entry_point() == Some(token) {
            self.out.line(".entrypoint");
        }
        if let Some(body) = method.body()? {
            body::write(&mut self.out, syntax, &body)?;
        }
        self.out.close();
        Ok(())
    }

    fn method_heading(&mut self, syntax: Syntax, token: Token, rows: &[(Token, rows::Param)]) -> Result<()> {
        let image = syntax.image;
        let row: rows::MethodDef = image.get(token)?;
        let mut flags = spell(keywords::ACCESS, row.flags) + &spell(keywords::METHOD, row.flags);
        if let Some(import) = image.impl_map(token)? {
            let library = quoted(image.get::<rows::ModuleRef>(import.import_scope)?.name, '"');
            let (name, options) = (quoted(import.import_name, '"'), spell(keywords::IMPORT, import.flags));
            flags += &format!("pinvokeimpl({library} as {name} {}) ", options.trim_end());
        }
        let signature = signature::method(row.signature)?;
        let parameters = commas((1..).zip(&signature.parameters).map(|(sequence, ty)| {
            syntax.ty(ty).map(|ty| match rows.iter().find(|(_, row)| row.sequence == sequence) {
                Some((_, row)) => format!("{}{ty} {}", spell(keywords::PARAMETER, row.flags), dotted(row.name)),
                None => ty,
            })
        }))?;
        self.out.line(format_args!(
            ".method {flags}{}{} {}{}({parameters}) {}",
            syntax::convention(&signature),
            syntax.ty(&signature.result)?,
            dotted(row.name),
            generic_parameters(syntax, token)?,
            spell(keywords::IMPLEMENTATION, row.impl_flags).trim_end(),
        ));
        Ok(())
    }

    fn properties_and_events(&mut self, syntax: Syntax, owner: Token) -> Result<()> {
        let image = syntax.image;
        for token in image.properties(owner)?.into_iter().chain(image.events(owner)?) {
            self.out.gap();
            if token.is(Table::Property) {
                let rows::Property { name, signature: blob, .. } = image.get(token)?;
                let text = syntax.signature(&signature::property(blob)?, &format!(" {}", dotted(name)))?;
                self.out.line(format_args!(".property {text}"));
            } else {
                let rows::Event { name, event_type, .. } = image.get(token)?;
                self.out.line(format_args!(".event {} {}", syntax.type_token(event_type)?, dotted(name)));
            }
            self.out.open();
            self.attributes(syntax, token)?;
            for accessor in image.accessors(token) {
                let rows::MethodSemantics { semantics, method, .. } = accessor?;
                self.out.line(spell(keywords::ACCESSOR, semantics) + &syntax.method(method)?);
            }
            self.out.close();
        }
        Ok(())
    }

    fn attributes(&mut self, syntax: Syntax, parent: Token) -> Result<()> {
        for row in syntax.image.custom_attributes(parent) {
            let rows::CustomAttribute { constructor, value, .. } = row?;
            self.out.line(format_args!(".custom {} = {}", syntax.method(constructor)?, syntax::bytes(value)));
        }
        Ok(())
    }
}

fn initializer(syntax: Syntax, parent: Token) -> Result<String> {
    let value = syntax.image.constant(parent)?.map(syntax::constant).transpose()?;
    Ok(value.map(|value| format!(" = {value}")).unwrap_or_default())
}

fn generic_parameters(syntax: Syntax, owner: Token) -> Result<String> {
    let list = commas(syntax.image.generic_params(owner).map(|token| -> Result<_> {
        let row: rows::GenericParam = syntax.image.get(token)?;
        let constraints = commas(syntax.image.constraints(token).map(|row| syntax.type_token(row?.constraint)))?;
        let constraints = if constraints.is_empty() { constraints } else { format!("({constraints}) ") };
        Ok(format!("{}{constraints}{}", spell(keywords::GENERIC_PARAMETER, row.flags), dotted(row.name)))
    }))?;
    Ok(if list.is_empty() { list } else { format!("<{list}>") })
}
