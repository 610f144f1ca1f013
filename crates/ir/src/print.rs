//! The text form of a function, which [`crate::parse`] reads back.

use crate::*;
use kiln_types::{Field, Method, Ty};
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Write};

/// The types and members behind the quoted names of the text form.
#[derive(Default)]
pub struct Symbols {
    pub types: FxHashMap<String, Ty>,
    pub methods: FxHashMap<String, Method>,
    pub fields: FxHashMap<String, Field>,
    pub objects: FxHashMap<String, StaticObject>,
}

impl Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Symbols::default().print(self))
    }
}

impl Display for FunctionId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.method)?;
        match self.role {
            Role::Body => Ok(()),
            Role::Copy(hints) => hints.iter().flatten().try_for_each(|hint| match hint {
                Hint::Class(class) => write!(out, " (given {class})"),
                Hint::Delegate(delegate) => write!(out, " (given {delegate})"),
                Hint::Type(ty) => write!(out, " (given typeof({ty}))"),
            }),
            Role::ForType(ty) => write!(out, " (for {ty})"),
            Role::ForMethod(method) => write!(out, " (for {method})"),
            Role::ForField(field) => write!(out, " (for {field})"),
            role => write!(out, " ({role:?})"),
        }
    }
}

/// Quotes the item's name, numbering those that print alike.
fn name_in<T: Copy + Eq + Display>(names: &mut FxHashMap<String, T>, item: T) -> String {
    let mut name = item.to_string();
    for number in 2.. {
        if *names.entry(name.clone()).or_insert(item) == item {
            break;
        }
        name = format!("{item}#{number}");
    }
    quoted(name.encode_utf16())
}

fn quoted(units: impl IntoIterator<Item = u16>) -> String {
    let mut text = String::from('"');
    for unit in units {
        match u8::try_from(unit).map(char::from) {
            Ok(letter @ ' '..='~') if !matches!(letter, '"' | '\\') => text.push(letter),
            _ => _ = write!(text, "\\{unit:04x}"),
        }
    }
    text + "\""
}

impl Symbols {
    /// Prints the reachable blocks, and learns the names that they use.
    pub fn print(&mut self, function: &Function) -> String {
        self.lines(function).into_iter().map(|(line, _)| line + "\n").collect()
    }

    /// Each line of the text, with the value that it defines or that its terminator uses.
    pub fn lines(&mut self, function: &Function) -> Vec<(String, Option<Value>)> {
        let frame = if function.keeps_frame { " keeps_frame" } else { "" };
        let mut lines = vec![(format!("function {}{frame}", self.ty(function.result)), None)];
        for (slot, data) in &function.slots {
            lines.push((format!("  slot {slot} {} {}", self.ty(data.ty), data.count), None));
        }
        for block in cfg::reverse_post_order(function) {
            let BlockData { parameters, instructions, terminator } = &function[block];
            let parameters = parameters.iter().map(|&value| format!("{value}: {}", self.ty(function[value].ty)));
            lines.push((format!("{block}{}:", parenthesised(parameters.collect())), None));
            for &value in instructions {
                let Instruction { op, ty, ref operands, .. } = function[value];
                let result = if ty == Type::Void { String::new() } else { format!("{value}: {} = ", self.ty(ty)) };
                lines.push((format!("  {result}{}{}", self.op(op), self.operands(function, operands)), Some(value)));
            }
            let mut exit = format!("  {}{}", terminator.exit, self.operands(function, terminator.operand.as_slice()));
            for edge in &terminator.edges {
                _ = write!(exit, " {}{}", edge.target, self.operands(function, &edge.arguments));
            }
            lines.push((exit, terminator.operand));
        }
        lines
    }

    fn operands(&mut self, function: &Function, values: &[Value]) -> String {
        let print = |&value: &Value| function.constant(value).map_or_else(|| value.to_string(), |c| self.constant(c));
        parenthesised(values.iter().map(print).collect())
    }

    fn ty(&mut self, ty: Type) -> String {
        match ty {
            Type::Struct(ty) => format!("struct {}", name_in(&mut self.types, ty)),
            Type::Vector(lane, bytes) => format!("vector {lane} {bytes}"),
            scalar => format!("{scalar:?}").to_lowercase(),
        }
    }

    fn function(&mut self, id: FunctionId) -> String {
        let role = match id.role {
            Role::Body => String::new(),
            Role::Copy(hints) => {
                let print = |hint: &Option<Hint>| match *hint {
                    Some(Hint::Class(class)) => format!("class {}", name_in(&mut self.types, class)),
                    Some(Hint::Delegate(delegate)) => format!("object {}", name_in(&mut self.objects, delegate)),
                    Some(Hint::Type(ty)) => format!("type {}", name_in(&mut self.types, ty)),
                    None => "any".into(),
                };
                format!("copy{} ", parenthesised(hints.iter().map(print).collect()))
            }
            Role::NullReceiver => "null_receiver ".into(),
            Role::Filter(clause) => format!("filter {clause} "),
            Role::Unboxing => "unboxing ".into(),
            Role::IgnoringTarget => "ignoring_target ".into(),
            Role::Multicast => "multicast ".into(),
            Role::AsyncStart => "async_start ".into(),
            Role::AsyncStep => "async_step ".into(),
            Role::NativeEntry => "native_entry ".into(),
            Role::ForType(ty) => format!("for_type {} ", name_in(&mut self.types, ty)),
            Role::ForMethod(method) => format!("for_method {} ", name_in(&mut self.methods, method)),
            Role::ForField(field) => format!("for_field {} ", name_in(&mut self.fields, field)),
        };
        role + &name_in(&mut self.methods, id.method)
    }

    fn constant(&mut self, constant: Constant) -> String {
        match constant {
            Constant::I32(number) => number.to_string(),
            Constant::I64(number) => format!("{number}L"),
            Constant::F32(bits) => format!("f32 {bits:#x}"),
            Constant::F64(bits) => format!("f64 {bits:#x}"),
            Constant::Zero(ty) => format!("zero {}", self.ty(ty)),
            Constant::String(units) => quoted(units.iter().copied()),
            Constant::Descriptor(ty) => format!("typeof {}", name_in(&mut self.types, ty)),
            Constant::Object(object) => format!("object {}", name_in(&mut self.objects, object)),
            Constant::Function(id) => format!("code {}", self.function(id)),
            Constant::Static(field) => format!("static {}", name_in(&mut self.fields, field)),
            Constant::Slot(slot) => slot.to_string(),
            Constant::ThreadId => "thread_id".into(),
            Constant::Table(table) => format!("table {table}"),
        }
    }

    fn op(&mut self, op: Op) -> String {
        let text = |text: &str| quoted(text.encode_utf16());
        match op {
            Op::Parameter => "parameter".into(),
            Op::Constant(constant) => self.constant(constant),
            Op::Unary(op) => op.to_string(),
            Op::Binary(op) => op.to_string(),
            Op::Overflows(op) => op.to_string(),
            Op::Compare(condition) => condition.to_string(),
            Op::Convert(conversion) => conversion.to_string(),
            Op::Select => "select".into(),
            Op::Boxes(boxes) => format!("boxes {boxes}"),
            Op::MakeStruct => "make_struct".into(),
            Op::Extract(field) => format!("extract {}", name_in(&mut self.fields, field)),
            Op::FieldAddress(field) => format!("field {}", name_in(&mut self.fields, field)),
            Op::Index(element) => format!("index {}", self.ty(element)),
            Op::Elements => "elements".into(),
            Op::BoxData => "box_data".into(),
            Op::ThreadStatic(field) => format!("thread_static {}", name_in(&mut self.fields, field)),
            Op::Length => "length".into(),
            Op::DescriptorOf => "descriptor_of".into(),
            Op::Load(storage, access) => format!("load {access} {}", self.ty(storage)),
            Op::Store(storage, access) => format!("store {access} {}", self.ty(storage)),
            Op::Check(helper) => format!("check {helper}"),
            Op::Initialize(ty) => format!("initialize {}", name_in(&mut self.types, ty)),
            Op::New(ty) => format!("new {}", name_in(&mut self.types, ty)),
            Op::NewArray(ty) => format!("new_array {}", name_in(&mut self.types, ty)),
            Op::NewInFrame(ty) => format!("in_frame {}", name_in(&mut self.types, ty)),
            Op::Box(ty) => format!("box {}", name_in(&mut self.types, ty)),
            Op::Exists(ty) => format!("exists {}", name_in(&mut self.types, ty)),
            Op::Reflected(members, ty) => format!("reflected {members} {}", name_in(&mut self.types, ty)),
            Op::Constructed(ty) => format!("constructed {}", name_in(&mut self.types, ty)),
            Op::IsInstance(ty) => format!("is_instance {}", name_in(&mut self.types, ty)),
            Op::IsExactly(ty) => format!("is_exactly {}", name_in(&mut self.types, ty)),
            Op::Call(callee) => format!("call {}", self.function(callee)),
            Op::CallVirtual(method) => format!("call_virtual {}", name_in(&mut self.methods, method)),
            Op::CallIndirect => "call_indirect".into(),
            Op::VirtualTarget(method) => format!("virtual_target {}", name_in(&mut self.methods, method)),
            Op::Builtin(Builtin { name, effects, takes_thread }) => {
                format!("{} {effects} {}", if takes_thread { "thread_builtin" } else { "builtin" }, text(name))
            }
            Op::CallNative(Native { symbol, effects, in_native_mode }) => {
                let word = if in_native_mode { "platform_invoke" } else { "call_native" };
                format!("{word} {effects} {}", text(symbol.unwrap_or_default()))
            }
            Op::Refusal(Refusal { what, outcome }) => format!("{outcome} {}", text(what)),
        }
    }
}

fn parenthesised(items: Vec<String>) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}
