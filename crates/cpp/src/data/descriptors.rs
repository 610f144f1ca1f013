//! Descriptors with their virtual slots, names and supertypes.

use super::{array, code_address, define_table, type_sets};
use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::{bytes_literal, comment};
use kiln_abi::type_flags;
use kiln_ir::descriptor::{self, definition_of, value_size};
use kiln_ir::{FunctionId, Table};
use kiln_reach::Hierarchy;
use kiln_types::Ty;
use rustc_hash::FxHashMap;

struct Descriptors<'a, 'unit> {
    declarations: &'a mut Declarations<'unit>,
    slots: FxHashMap<Ty, Vec<Option<FunctionId>>>,
    /// The name of each list that has been defined, by its text, since many types have the same.
    lists: FxHashMap<String, String>,
    out: String,
}

pub fn print(declarations: &mut Declarations) -> String {
    let context = declarations.context;
    let counts = &context.numbering.slot_counts;
    let mut slots: FxHashMap<Ty, Vec<_>> = counts.iter().map(|(&ty, &count)| (ty, vec![None; count])).collect();
    for (selector, known) in &context.program.selectors {
        let slot = context.numbering.slots[selector];
        for &(ty, target) in &known.implementations {
            slots.entry(ty).and_modify(|table| table[slot] = Some(target));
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
    descriptors.out + &type_sets::print(descriptors.declarations)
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
        let attributes = descriptor::attributes(ty);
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
        let ((base_size, component_size), rank) = (descriptor::sizes(ty), descriptor::rank(ty));
        let words = descriptor::reference_words(ty);
        let is_constructed = context.program.is_open || context.program.constructed.contains(&ty);
        let flags = descriptor::flags(ty) | if is_constructed { type_flags::CONSTRUCTED } else { 0 };
        let references = if flags & type_flags::WIDE_REFERENCES != 0 {
            let items: Vec<String> =
                std::iter::once(words.len() as u32).chain(words.iter().copied()).map(|word| word.to_string()).collect();
            format!("(uint64_t){}", self.list("uint32_t", &items))
        } else {
            format!("{:#x}", words.iter().fold(0u64, |bits, word| bits | 1 << word))
        };
        let arguments = descriptor::arguments(ty);
        let fields = [
            self.pointer(Some(known.runtime_type)),
            format!("{base_size}, {}, {rank}, {:#x}", component_size as u16, descriptor::element_kind(ty)),
            format!("{}, {flags:#x}, {references}", context.numbering.ids.get(&ty).unwrap_or(&0)),
            format!("{}, {}, {}", value_size(ty), descriptor::nullable_value_offset(ty), self.slot_count(ty)),
            self.pointer(descriptor::base(ty)),
            self.pointer(descriptor::element(ty)),
            self.type_list(&supertypes),
            if arguments.is_empty() { "nullptr".into() } else { self.type_list(&arguments) },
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
