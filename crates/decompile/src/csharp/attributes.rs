//! Attributes: the custom ones, and those that metadata keeps as flags.

use kiln_metadata::flags::{method_impl, type_def};
use kiln_metadata::{Reader, Token, rows};
use kiln_types::{Assembly, Attribute, AttributeValue, Method, Ty};

use super::code::list;
use super::literals;
use super::scope::Scope;
use super::types::is_scaffolding;
use crate::companions::COMPILER_SERVICES;
use crate::error::Result;

pub const INTEROP: &str = "System.Runtime.InteropServices";

/// Those that C# writes as syntax, that only carry nullable annotations, or that would run a source generator again.
const UNWRITTEN: &str = "CompilerFeatureRequired DecimalConstant DefaultMember Dynamic Extension ExtensionMarker \
    FixedBuffer GeneratedCode GeneratedRegex IsByRefLike IsReadOnly IsUnmanaged LibraryImport NativeInteger Nullable \
    NullableContext ParamArray ParamCollection PreserveBaseOverrides RequiredMember RequiresLocation ScopedRef \
    TupleElementNames DebuggerHidden DebuggerBrowsable DebuggerStepThrough DebuggerDisplay \
    CompilationRelaxations Debuggable NullablePublicOnly RefSafetyRules RuntimeCompatibility UnverifiableCode";

const METHOD_OPTIONS: [(u16, &str); 6] = [
    (0x8, "NoInlining"),
    (0x20, "Synchronized"),
    (0x40, "NoOptimization"),
    (0x100, "AggressiveInlining"),
    (0x200, "AggressiveOptimization"),
    (0x1000, "InternalCall"),
];

impl Scope {
    /// Without their brackets.
    pub fn attributes(&self, assembly: Assembly, token: Token) -> Result<Vec<String>> {
        let has = |name| crate::parameters::is_marked(assembly, token, name);
        let is_written = |attribute: &Attribute| {
            let (namespace, name) = attribute.type_name();
            let name = name.strip_suffix("Attribute").unwrap_or(name);
            // It keeps older compilers away from a feature.
            let is_guard =
                name == "Obsolete" && (has("CompilerFeatureRequiredAttribute") || has("IsByRefLikeAttribute"));
            !is_scaffolding(name)
                && !(namespace.starts_with("System")
                    && (is_guard || UNWRITTEN.split(' ').any(|unwritten| unwritten == name)))
        };
        assembly.attributes_of(token).filter(is_written).map(|attribute| self.attribute(attribute)).collect()
    }

    fn attribute(&self, attribute: Attribute) -> Result<String> {
        let (constructor, arguments) = (attribute.constructor()?, attribute.arguments()?);
        let (ty, tags) = (constructor.owner(), &mut arguments.tags.iter().copied());
        let fixed = arguments.fixed.iter().zip(&constructor.signature()?.parameters);
        let mut texts: Vec<_> = fixed.map(|(value, &ty)| self.argument(value, ty, tags)).collect();
        for (name, value) in &arguments.named {
            let member = tags.next().unwrap_or(ty);
            texts.push(format!("{} = {}", self.identifier(name), self.argument(value, member, tags)));
        }
        Ok(self.applied(ty, &list(texts)))
    }

    fn applied(&self, ty: Ty, arguments: &str) -> String {
        let name = self.ty(ty);
        // Without its suffix, the name could mean another type.
        let name = name
            .strip_suffix("Attribute")
            .filter(|_| ty.namespace().starts_with("System") && !name.ends_with(".Attribute"))
            .unwrap_or(&name);
        if arguments.is_empty() { name.to_owned() } else { format!("{name}({arguments})") }
    }

    fn argument(&self, value: &AttributeValue, mut ty: Ty, tags: &mut dyn Iterator<Item = Ty>) -> String {
        if ty == ty.universe().known.object {
            ty = tags.next().unwrap_or(ty);
        }
        match value {
            AttributeValue::Bool(value) => value.to_string(),
            &AttributeValue::Integer(value) => self.integer(value, ty, true).text,
            &AttributeValue::Float(value) => self.float(value, ty).text,
            AttributeValue::String(Some(text)) => literals::text(text),
            &AttributeValue::Type(Some(ty)) => {
                format!("typeof({})", if ty.is_open() { self.unbound(ty) } else { self.ty(ty) })
            }
            AttributeValue::String(None) | AttributeValue::Type(None) => "null".to_owned(),
            AttributeValue::Array(items) => {
                let element = ty.element().unwrap_or(ty);
                format!(
                    "new {}[] {{ {} }}",
                    self.ty(element),
                    list(items.iter().map(|item| self.argument(item, element, tags)))
                )
            }
        }
    }

    /// A `decimal` has no constant form, so an attribute holds its scale, its sign and three words.
    pub fn decimal_constant(&self, assembly: Assembly, token: Token) -> Option<String> {
        let attribute = assembly
            .attributes_of(token)
            .find(|it| it.type_name() == (COMPILER_SERVICES, "DecimalConstantAttribute"))?;
        let part = |value: &AttributeValue| {
            if let AttributeValue::Integer(bits) = *value { Some(u128::from(bits as u32)) } else { None }
        };
        let parts: Vec<_> = attribute.arguments().ok()?.fixed.iter().filter_map(part).collect();
        let [scale @ 0..=28, sign, high, middle, low] = parts[..] else { return None };
        let digits = format!("{:0width$}", high << 64 | middle << 32 | low, width = scale as usize + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale as usize);
        Some(format!("{}{whole}{}{fraction}m", if sign == 0 { "" } else { "-" }, if scale == 0 { "" } else { "." }))
    }

    /// An attribute of the core library.
    pub fn standard(&self, like: Ty, namespace: &str, name: &str, arguments: &str) -> Result<String> {
        Ok(self.applied(like.universe().core_type(&format!("{namespace}.{name}Attribute"))?, arguments))
    }

    fn option(&self, like: Ty, namespace: &str, ty: &str, member: &str) -> String {
        format!("{}.{member}", self.core_type(like, &format!("{namespace}.{ty}")))
    }

    pub fn type_attributes(&self, ty: Ty) -> Result<Vec<String>> {
        let (token, flags) = (Token(ty.token()), ty.attributes_flags());
        let mut attributes = self.attributes(ty.assembly(), token)?;
        let kind = match flags & type_def::LAYOUT_MASK {
            type_def::SEQUENTIAL_LAYOUT => "Sequential",
            type_def::EXPLICIT_LAYOUT => "Explicit",
            _ => "Auto",
        };
        let mut details = Vec::new();
        if let Some(rows::ClassLayout { packing_size, class_size, .. }) =
            ty.assembly().metadata().class_layout(token)?
        {
            details.extend((packing_size != 0).then(|| format!("Pack = {packing_size}")));
            details.extend((class_size > 1).then(|| format!("Size = {class_size}")));
        }
        details.extend(self.character_set(ty, flags >> 16 & 3));
        let usual = if ty.is_value_type() && !ty.is_enum() { "Sequential" } else { "Auto" };
        if kind != usual || !details.is_empty() {
            details.insert(0, self.option(ty, INTEROP, "LayoutKind", kind));
            attributes.push(self.standard(ty, INTEROP, "StructLayout", &list(details))?);
        }
        Ok(attributes)
    }

    /// `code` is 0 for ANSI, which is the default.
    fn character_set(&self, like: Ty, code: u32) -> Option<String> {
        let name = ["Unicode", "Auto"].get((code as usize).checked_sub(1)?)?;
        Some(format!("CharSet = {}", self.option(like, INTEROP, "CharSet", name)))
    }

    /// Of a field or a parameter.
    pub fn value_attributes(&self, owner: Ty, token: Token) -> Result<Vec<String>> {
        let mut attributes = self.attributes(owner.assembly(), token)?;
        if let Some(rows::FieldMarshal { native_type, .. }) = owner.assembly().metadata().field_marshal(token)? {
            attributes.push(self.standard(
                owner,
                INTEROP,
                "MarshalAs",
                &list(self.marshalling(owner, native_type)?),
            )?);
        }
        Ok(attributes)
    }

    /// The arguments of `MarshalAs` that a descriptor (ECMA-335 II.23.4) stands for.
    fn marshalling(&self, like: Ty, descriptor: &[u8]) -> Result<Vec<String>> {
        const UNSPECIFIED: u8 = 0x50;
        let kinds = like.universe().core_type(&format!("{INTEROP}.UnmanagedType"))?;
        let kind = |code: u8| self.integer(code.into(), kinds, true).text;
        let element = |code: u8| (code != UNSPECIFIED).then(|| format!("ArraySubType = {}", kind(code)));
        let mut reader = Reader::new(descriptor, "a marshalling descriptor");
        let mut arguments = vec![kind(reader.u8()?)];
        match arguments[0].rsplit('.').next().unwrap_or_default() {
            "ByValTStr" | "ByValArray" => {
                arguments.push(format!("SizeConst = {}", reader.compressed()?));
                arguments.extend(reader.u8().ok().and_then(element));
            }
            "LPArray" => {
                arguments.extend(reader.u8().ok().and_then(element));
                let [index, size, has_index] = [(); 3].map(|()| reader.compressed().ok());
                arguments
                    .extend(index.filter(|_| has_index != Some(0)).map(|index| format!("SizeParamIndex = {index}")));
                arguments.extend(size.map(|size| format!("SizeConst = {size}")));
            }
            "CustomMarshaler" => {
                let texts = reader.list(4, |reader| reader.blob().map(String::from_utf8_lossy))?;
                arguments.push(format!("MarshalType = {}", literals::text(&texts[2])));
                arguments.push(format!("MarshalCookie = {}", literals::text(&texts[3])));
            }
            _ => {}
        }
        Ok(arguments)
    }

    pub fn field_offset(&self, owner: Ty, token: Token) -> Result<Option<String>> {
        let offset = owner.assembly().metadata().field_offset(token)?;
        offset.map(|offset| self.standard(owner, INTEROP, "FieldOffset", &offset.to_string())).transpose()
    }

    pub fn method_attributes(&self, method: Method) -> Result<Vec<String>> {
        let (owner, token) = (method.owner(), Token(method.token()));
        let mut attributes = self.attributes(method.assembly(), token)?;
        let options = METHOD_OPTIONS.iter().filter(|(flag, _)| method.implementation_flags() & flag != 0);
        let options: Vec<_> =
            options.map(|(_, name)| self.option(owner, COMPILER_SERVICES, "MethodImplOptions", name)).collect();
        if !options.is_empty() {
            attributes.push(self.standard(owner, COMPILER_SERVICES, "MethodImpl", &options.join(" | "))?);
        }
        if let Some((import, row)) = method.native_import().zip(method.assembly().metadata().impl_map(token)?) {
            let mut arguments =
                vec![literals::text(import.library), format!("EntryPoint = {}", literals::text(import.entry_point))];
            let checks_result = method.implementation_flags() & method_impl::PRESERVE_SIG == 0;
            arguments.extend(checks_result.then(|| "PreserveSig = false".to_owned()));
            arguments.extend(import.sets_last_error.then(|| "SetLastError = true".to_owned()));
            arguments.extend(self.character_set(owner, u32::from(row.flags >> 1 & 3).saturating_sub(1)));
            attributes.push(self.standard(owner, INTEROP, "DllImport", &list(arguments))?);
        }
        if let Some((result, _)) = crate::parameters::row(method, 0) {
            attributes.extend(self.value_attributes(owner, result)?.iter().map(|it| format!("return: {it}")));
        }
        Ok(attributes)
    }
}
