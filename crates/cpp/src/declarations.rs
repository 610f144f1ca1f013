//! The declarations at the top of a unit. Asking for a name declares it.

use crate::names::{Symbol, stable_hash};
use crate::shown_types::ShownTypes;
use crate::structs::{self, Member};
use crate::text::{comment, name_literal};
use crate::{Context, data};
use kiln_ir::{Effects, Exit, FunctionId, Role, StaticObject, Table, Type};
use kiln_simplify::Profile;
use kiln_types::{Field, Method, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub struct Declarations<'a> {
    pub context: &'a Context<'a>,
    pub shown: ShownTypes,
    structs: String,
    members: FxHashMap<Ty, Vec<Member>>,
    symbols: String,
    declared: FxHashSet<Symbol>,
    tables: FxHashSet<Table>,
}

impl<'a> Declarations<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (shown, structs, members, symbols, declared, tables) = Default::default();
        Self { context, shown, structs, members, symbols, declared, tables }
    }

    /// The whole text of a unit with these definitions.
    pub fn precede(&self, definitions: &str) -> String {
        let Self { structs, shown: ShownTypes { text: shown, .. }, symbols, .. } = self;
        format!("#include \"kiln.h\"\n\n{structs}{shown}\nextern \"C\" {{\n{symbols}}}\n\n{definitions}")
    }

    /// The name of `symbol`. On first use, `declaration` turns that name into its declaration.
    pub fn symbol(&mut self, symbol: Symbol, declaration: impl FnOnce(&mut Self, &str) -> String) -> Rc<str> {
        let name = self.context.names.of(symbol);
        if self.declared.insert(symbol) {
            let declaration = declaration(self, &name);
            line!(self.symbols, "{declaration}");
        }
        name
    }

    pub fn ty(&mut self, ty: Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::I8 => "int8_t".into(),
            Type::U8 => "uint8_t".into(),
            Type::I16 => "int16_t".into(),
            Type::U16 => "uint16_t".into(),
            Type::I32 => "int32_t".into(),
            Type::I64 => "int64_t".into(),
            Type::F32 => "float".into(),
            Type::F64 => "double".into(),
            Type::Ref => "Object*".into(),
            Type::Addr => "Addr".into(),
            Type::Struct(ty) => self.structure(ty).to_string(),
            Type::Vector(lane, bytes) => lane.vector_name(bytes),
        }
    }

    pub fn structure(&mut self, ty: Ty) -> Rc<str> {
        if !self.members.contains_key(&ty) {
            let members = structs::members_of(ty);
            let definition = structs::define(self, ty, &members);
            self.structs += &definition;
            self.members.insert(ty, members);
        }
        self.context.names.of(Symbol::Struct(ty))
    }

    pub fn member(&mut self, field: Field) -> String {
        self.structure(field.owner());
        let member = self.members[&field.owner()].iter().find(|member| member.field == field);
        member.expect("an instance field is in its owner's layout").name.clone()
    }

    pub fn type_list(&mut self, takes_thread: bool, types: &[Type]) -> String {
        let thread = takes_thread.then(|| "Thread*".to_owned());
        thread.into_iter().chain(types.iter().map(|&ty| self.ty(ty))).collect::<Vec<_>>().join(", ")
    }

    pub fn function(&mut self, id: FunctionId) -> Rc<str> {
        self.symbol(Symbol::Function(id), |this, name| {
            let function = &this.context.program.functions[&id];
            let returns =
                function.blocks.values().any(|block| matches!(block.terminator.exit, Exit::Return | Exit::Jump));
            let parameters = this.type_list(id.role != Role::NativeEntry, &function.types_of(function.parameters()));
            let is_rare = !returns && this.context.facts.is_cold(id);
            let rarity = if is_rare { "RARELY_CALLED " } else { "" };
            format!("{rarity}{} {name}({parameters}) {};", this.ty(function.result), this.link_name(id))
        })
    }

    /// What follows a function's declarator to give it its symbol.
    pub fn link_name(&self, id: FunctionId) -> String {
        format!("C_SYMBOL({})", name_literal(&self.context.link_names.of(id)))
    }

    pub fn native(&mut self, symbol: &'static str, effects: Effects, parameters: &[Type], result: Type) -> Rc<str> {
        self.symbol(Symbol::Native(symbol, stable_hash((parameters, result))), |this, name| {
            let purity = if effects == Effects::Pure { "NO_EFFECTS " } else { "" };
            let (result, parameters) = (this.ty(result), this.type_list(false, parameters));
            format!("{purity}{result} {name}({parameters}) C_SYMBOL({});", name_literal(symbol))
        })
    }

    pub fn descriptor(&mut self, ty: Ty) -> Rc<str> {
        self.symbol(Symbol::Descriptor(ty), |_, name| format!("extern kiln::Descriptor {name};"))
    }

    pub fn object(&mut self, object: StaticObject) -> Rc<str> {
        let words = object.contents().bytes.len().div_ceil(8);
        self.symbol(Symbol::Object(object), |_, name| format!("extern uintptr_t {name}[{words}];"))
    }

    pub fn initializer(&mut self, ty: Ty) -> Rc<str> {
        self.symbol(Symbol::Initializer(ty), |_, name| format!("extern kiln::ClassInitializer {name};"))
    }

    pub fn literal(&mut self, text: &'static [u16]) -> Rc<str> {
        self.symbol(Symbol::Literal(text), |_, name| {
            let start = String::from_utf16_lossy(&text[..text.len().min(80)]);
            format!("extern kiln::StringLiteral<{}> {name}; // \"{}\"", text.len(), comment(start))
        })
    }

    /// A variable of the field's type, or an array of bytes if the assembly holds the field's data.
    pub fn static_field(&mut self, field: Field) -> Rc<str> {
        self.symbol(Symbol::Static(field), |this, name| {
            format!("extern {};", data::static_declarator(this, field, name))
        })
    }

    pub fn thread_static_offset(&mut self, field: Field) -> Rc<str> {
        self.number(Symbol::Static(field), self.context.numbering.thread_static_offsets[&field] as usize)
    }

    pub fn slot(&mut self, selector: Method) -> Rc<str> {
        self.number(Symbol::Slot(selector), self.context.numbering.slots[&selector])
    }

    fn number(&mut self, symbol: Symbol, value: usize) -> Rc<str> {
        self.symbol(symbol, |this, name| match this.context.profile {
            Profile::Dev => format!("extern const uint32_t {name};"),
            Profile::Release => format!("constexpr uint32_t {name} = {value};"),
        })
    }

    pub fn table(&mut self, table: Table) -> String {
        let (ty, name) = data::table_declarator(table);
        if self.tables.insert(table) {
            line!(self.symbols, "extern {ty} {name};");
        }
        name
    }
}
