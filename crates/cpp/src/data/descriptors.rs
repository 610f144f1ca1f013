//! Descriptors with their virtual slots, names and supertypes.

use super::{array, code_address, define_table};
use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::{bytes_literal, comment};
use kiln_abi::{object_layout, type_flags};
use kiln_ir::{FunctionId, Table, Type};
use kiln_reach::Hierarchy;
use kiln_types::{Primitive, Ty, TyKind};
use rustc_hash::FxHashMap;

/// The size of an instance of a class, or of a box.
pub fn object_size(ty: Ty) -> u32 {
    ty.object_size().unwrap_or(object_layout::MINIMUM_SIZE)
}

/// The size of an array without its elements, and that of each.
pub fn array_sizes(array: Ty) -> (u32, u32) {
    let shape = if let TyKind::MultiArray(_, rank) = array.kind() { 8 * u32::from(rank) } else { 0 };
    (object_layout::ARRAY_DATA_OFFSET + shape, array.element().map_or(0, value_size))
}

fn value_size(ty: Ty) -> u32 {
    if ty.is_open() { 0 } else { ty.value_size().unwrap_or(0) }
}

struct Descriptors<'a, 'unit> {
    declarations: &'a mut Declarations<'unit>,
    slots: FxHashMap<Ty, Vec<Option<FunctionId>>>,
    /// The name of each list that has been defined, by its text, since many types have the same.
    lists: FxHashMap<String, String>,
    out: String,
}

pub fn print(declarations: &mut Declarations) -> String {
    let context = declarations.context;
    let mut slots: FxHashMap<Ty, Vec<Option<FunctionId>>> = FxHashMap::default();
    for (selector, known) in &context.program.selectors {
        let slot = context.numbering.slots[selector];
        for &(ty, target) in &known.implementations {
            let table = slots.entry(ty).or_default();
            table.resize(table.len().max(slot + 1), None);
            table[slot] = Some(target);
        }
    }
    let types = &context.program.described;
    let mut hierarchy = Hierarchy::default();
    types.iter().for_each(|&ty| _ = hierarchy.add_target(ty));
    let mut descriptors = Descriptors { declarations, slots, lists: FxHashMap::default(), out: String::new() };
    types.iter().filter(|&&ty| definition_of(ty) == Some(ty)).for_each(|&ty| descriptors.define_definition(ty));
    for &ty in types {
        let supertypes = hierarchy.add_member(ty).into_iter().filter(|&supertype| supertype != ty);
        descriptors.define(ty, supertypes.collect());
    }
    let arrays = types.iter().filter(|ty| ty.is_array()).map(|&ty| descriptors.pointer(Some(ty))).collect();
    descriptors.out +=
        &define_table(descriptors.declarations, Table::ArrayDescriptors, "kiln::Descriptor*", |_| arrays);
    descriptors.out
}

fn definition_of(ty: Ty) -> Option<Ty> {
    match ty.kind() {
        TyKind::Named => Some(ty.definition()),
        TyKind::Parameter { .. } => Some(ty),
        _ => None,
    }
}

impl Descriptors<'_, '_> {
    fn slot_count(&self, ty: Ty) -> usize {
        self.slots.get(&ty).map_or(0, Vec::len)
    }

    fn declarator(&self, ty: Ty, name: &str) -> String {
        match self.slot_count(ty) {
            0 => format!("kiln::Descriptor {name}"),
            count => format!("kiln::DescriptorWithSlots<{count}> {name}"),
        }
    }

    fn pointer(&mut self, ty: Option<Ty>) -> String {
        let Some(ty) = ty else { return "nullptr".into() };
        let declarator = self.declarator(ty, &self.declarations.context.names.of(Symbol::Descriptor(ty)));
        let name = self.declarations.symbol(Symbol::Descriptor(ty), |_, _| format!("extern {declarator};"));
        format!("&{name}{}", if self.slot_count(ty) == 0 { "" } else { ".descriptor" })
    }

    fn list(&mut self, item_type: &str, items: &[String]) -> String {
        let name = format!("list_{}", self.lists.len());
        let known = self.lists.entry(format!("{item_type} {}", items.join(","))).or_insert_with(|| {
            self.out += &array(item_type, &name, items);
            name
        });
        known.clone()
    }

    fn type_list(&mut self, types: &[Ty]) -> String {
        let items: Vec<String> = types.iter().map(|&ty| self.pointer(Some(ty))).collect();
        self.list("kiln::Descriptor*", &items)
    }

    fn definition_name(&self, ty: Ty) -> String {
        format!("definition_of_{}", self.declarations.context.names.of(Symbol::Descriptor(ty)))
    }

    fn define_definition(&mut self, ty: Ty) {
        let [name, namespace, assembly] =
            [ty.name(), ty.namespace(), ty.assembly().display_name()].map(|text| bytes_literal(text.as_bytes()));
        let (descriptor, declaring) =
            (self.pointer(Some(ty)), self.pointer(ty.parameter_owner().or(ty.declaring_type())));
        let members = if ty.is_enum() { self.define_enum_members(ty) } else { "nullptr".into() };
        let attributes =
            if let TyKind::Parameter { position, .. } = ty.kind() { position } else { ty.attributes_flags() };
        let symbol = self.definition_name(ty);
        line!(
            self.out,
            "static kiln::TypeDefinition {symbol} = {{{name}, {namespace}, {assembly}, {descriptor}, {declaring}, {members}, {attributes:#x}}};"
        );
    }

    fn define_enum_members(&mut self, ty: Ty) -> String {
        let members = ty.enum_members().unwrap_or_default();
        let names: String = members.iter().map(|(name, _)| format!("{name}\0")).collect();
        let values: Vec<String> = members.iter().map(|(_, value)| format!("{value}U")).collect();
        let values = self.list(&format!("uint{}_t", 8 * value_size(ty.underlying()).max(1)), &values);
        let symbol = format!("members_of_{}", self.definition_name(ty));
        line!(
            self.out,
            "static kiln::EnumMembers {symbol} = {{{}, {}, {values}}};",
            members.len(),
            bytes_literal(names.as_bytes())
        );
        format!("&{symbol}")
    }

    fn define(&mut self, ty: Ty, supertypes: Vec<Ty>) {
        let context = self.declarations.context;
        let known = &context.importer.universe().known;
        let (base_size, component_size) = match ty.kind() {
            _ if ty == known.string => (object_layout::STRING_DATA_OFFSET + 2, 2),
            TyKind::Array(_) | TyKind::MultiArray(..) => array_sizes(ty),
            TyKind::Named if !ty.is_open() && !ty.is_interface() => (object_size(ty), 0),
            _ => (0, 0),
        };
        let rank = match ty.kind() {
            TyKind::MultiArray(_, rank) => rank,
            _ => u8::from(ty.is_array()),
        };
        let words = reference_words(ty);
        let is_wide = words.iter().any(|&word| word >= u64::BITS);
        let references = if is_wide {
            let items: Vec<String> =
                std::iter::once(words.len() as u32).chain(words.iter().copied()).map(|word| word.to_string()).collect();
            format!("(uint64_t){}", self.list("uint32_t", &items))
        } else {
            format!("{:#x}", words.iter().fold(0u64, |bits, word| bits | 1 << word))
        };
        let traits = [
            (component_size != 0, type_flags::HAS_COMPONENTS),
            (!words.is_empty(), type_flags::CONTAINS_REFERENCES),
            (is_wide, type_flags::WIDE_REFERENCES),
            (context.program.constructed.contains(&ty), type_flags::CONSTRUCTED),
        ];
        let flags =
            traits.into_iter().chain(kind_flags(ty)).filter(|flag| flag.0).fold(0, |flags, flag| flags | flag.1);
        let wrapped = ty.nullable_argument().or(ty.is_enum().then(|| ty.underlying()));
        let value_offset =
            ty.nullable_argument().filter(|_| !ty.is_open()).and_then(|_| ty.field("value").ok()?.offset().ok());
        let fields = [
            self.pointer(Some(known.runtime_type)),
            format!("{base_size}, {}, {rank}, {:#x}", component_size as u16, element_kind(ty)),
            format!("{}, {flags:#x}, {references}", context.numbering.ids.get(&ty).unwrap_or(&0)),
            format!("{}, {}, {}", value_size(ty), value_offset.unwrap_or(0), self.slot_count(ty)),
            self.pointer(ty.base().ok().flatten()),
            self.pointer(ty.element().or(wrapped)),
            self.type_list(&supertypes),
            if ty.arguments().is_empty() { "nullptr".into() } else { self.type_list(ty.arguments()) },
            definition_of(ty).map_or("nullptr".into(), |definition| format!("&{}", self.definition_name(definition))),
        ];
        let mut value = format!("{{{}}}", fields.join(", "));
        if let Some(slots) = self.slots.get(&ty) {
            let code = |slot: &Option<FunctionId>| {
                slot.map_or("nullptr".into(), |target| code_address(self.declarations, target))
            };
            value = format!("{{{value},\n    {{{}}}}}", slots.iter().map(code).collect::<Vec<_>>().join(", "));
        }
        self.pointer(Some(ty));
        let declarator = self.declarator(ty, &context.names.of(Symbol::Descriptor(ty)));
        line!(self.out, "// {}\nalignas(8) {declarator} = {value};", comment(ty));
    }
}

/// Which words of an object, or of each element of an array, are references.
fn reference_words(ty: Ty) -> Vec<u32> {
    let in_variable = |ty: Ty| Type::of(ty).map_or(&[][..], Type::reference_offsets);
    let (offsets, start) = match ty.kind() {
        _ if ty.is_open() || ty.is_interface() => return Vec::new(),
        TyKind::Array(element) | TyKind::MultiArray(element, _) => (in_variable(element), 0),
        TyKind::Named if ty.is_value_type() => (in_variable(ty), object_layout::HEADER_SIZE),
        TyKind::Named => (ty.layout().map_or(&[][..], |layout| &layout.reference_offsets), 0),
        _ => return Vec::new(),
    };
    offsets.iter().map(|offset| (start + offset) / 8).collect()
}

fn kind_flags(ty: Ty) -> [(bool, u32); 12] {
    let mut ancestors = std::iter::successors(Some(ty), |ty| ty.base().ok().flatten());
    let is_core = ty.kind() == TyKind::Named && ty.assembly() == ty.universe().corelib();
    [
        (!ty.is_open() && matches!(ty.finalizer(), Ok(Some(_))), type_flags::HAS_FINALIZER),
        (
            ancestors.any(|ty| ty.is("System.Runtime.ConstrainedExecution", "CriticalFinalizerObject")),
            type_flags::CRITICAL_FINALIZER,
        ),
        (ty.is_value_type(), type_flags::VALUE_TYPE),
        (ty.is_interface(), type_flags::INTERFACE),
        (ty.is_enum(), type_flags::ENUM),
        (ty.is_enum() && ty.has_attribute("System", "FlagsAttribute"), type_flags::FLAGS_ENUM),
        (ty.nullable_argument().is_some(), type_flags::NULLABLE),
        (ty.is_byref_like(), type_flags::BYREF_LIKE),
        (ty.is_delegate(), type_flags::DELEGATE),
        (ty.is_open(), type_flags::OPEN),
        (ty.may_be_constrained(), type_flags::CONSTRAINED),
        (
            is_core && (ty.is("System", "WeakReference") || ty.is("System", "WeakReference`1")),
            type_flags::WEAK_REFERENCE,
        ),
    ]
}

/// ECMA-335, II.23.1.16.
fn element_kind(ty: Ty) -> u8 {
    use Primitive::*;
    const FROM_ONE: [Primitive; 13] = [Void, Bool, Char, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64];
    match (ty.primitive(), ty.kind()) {
        (Some(IntPtr), _) => 0x18,
        (Some(UIntPtr), _) => 0x19,
        (Some(primitive), _) => {
            FROM_ONE.iter().position(|&listed| listed == primitive).map_or(0, |index| index as u8 + 1)
        }
        (_, TyKind::Pointer(_)) => 0x0F,
        (_, TyKind::ByRef(_)) => 0x10,
        (_, TyKind::Named) if ty.is_value_type() => 0x11,
        (_, TyKind::Named) => 0x12,
        (_, TyKind::Parameter { of_method: false, .. }) => 0x13,
        (_, TyKind::MultiArray(..)) => 0x14,
        (_, TyKind::FunctionPointer(_)) => 0x1B,
        (_, TyKind::Array(_)) => 0x1D,
        (_, TyKind::Parameter { .. }) => 0x1E,
    }
}
