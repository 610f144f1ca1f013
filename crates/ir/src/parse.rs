//! Reads the text form of a function.

use crate::*;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

#[derive(Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

impl std::fmt::Display for ParseError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

type Result<T> = std::result::Result<T, String>;

/// Values and blocks keep their numbers, so none may be larger than this.
const LARGEST_NUMBER: usize = 1 << 20;

pub fn parse(text: &str, symbols: &Symbols) -> std::result::Result<Function, ParseError> {
    let mut parser =
        Parser { symbols, function: Function::new(&[], Type::Void), rest: "", block: None, unnumbered: Vec::new() };
    // Numbered values come first, so that constants and instructions without a result can take the numbers after them.
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let values = words.filter_map(|word| number_after('v', word)).max().map_or(0, |largest| largest + 1);
    for _ in 0..values {
        parser.function.add_value(Op::Parameter, Type::Void, &[]);
    }
    for (line, content) in (1..).zip(text.lines()) {
        parser.rest = content.trim();
        parser.line().map_err(|message| ParseError { line, message })?;
    }
    Ok(parser.function)
}

fn number_after(prefix: char, word: &str) -> Option<usize> {
    word.strip_prefix(prefix)?.parse().ok().filter(|&number| number <= LARGEST_NUMBER)
}

struct Parser<'a> {
    symbols: &'a Symbols,
    function: Function,
    rest: &'a str,
    block: Option<Block>,
    unnumbered: Vec<(Constant, Value)>,
}

impl<'a> Parser<'a> {
    fn line(&mut self) -> Result<()> {
        if self.rest.is_empty() || self.rest.starts_with(';') {
            return Ok(());
        }
        let word = self.word();
        if word == "function" {
            self.function.result = self.ty()?;
            self.function.keeps_frame = self.eat("keeps_frame");
        } else if word == "slot" {
            self.word();
            let ty = self.ty()?;
            let slot = self.function.add_slot(ty, None);
            self.function[slot].count = self.number()?;
        } else if let Some(block) = self.block_named(word) {
            self.function[block].parameters = self.list(Self::parameter)?;
            self.block = Some(block);
            self.expect(":")?;
        } else {
            let block = self.block.ok_or("expected a block label")?;
            match Exit::from_word(word) {
                Some(exit) => self.function[block].terminator = self.terminator(exit)?,
                None => self.instruction(block, word)?,
            }
        }
        if self.rest.is_empty() { Ok(()) } else { Err(format!("unexpected `{}`", self.rest)) }
    }

    fn parameter(&mut self) -> Result<Value> {
        let word = self.word();
        self.declaration(word)
    }

    fn declaration(&mut self, word: &str) -> Result<Value> {
        let value = Value::new(number_after('v', word).ok_or_else(|| format!("expected a value, found `{word}`"))?);
        self.expect(":")?;
        self.function[value].ty = self.ty()?;
        Ok(value)
    }

    fn instruction(&mut self, block: Block, mut word: &'a str) -> Result<()> {
        let value = if self.rest.starts_with(':') {
            let value = self.declaration(word)?;
            self.expect("=")?;
            word = self.word();
            value
        } else {
            self.function.add_value(Op::Parameter, Type::Void, &[])
        };
        self.function[value].op = self.op(word)?;
        self.function[value].operands = self.list(Self::operand)?.into();
        self.function[block].instructions.push(value);
        Ok(())
    }

    fn terminator(&mut self, exit: Exit) -> Result<Terminator> {
        let mut terminator = Terminator::new(exit, self.list(Self::operand)?.pop(), []);
        while !self.rest.is_empty() {
            let word = self.word();
            let target = self.block_named(word).ok_or_else(|| format!("expected a block, found `{word}`"))?;
            terminator.edges.push(Edge::new(target, &self.list(Self::operand)?));
        }
        Ok(terminator)
    }

    fn block_named(&mut self, word: &str) -> Option<Block> {
        let number = number_after('b', word)?;
        while self.function.blocks.len() <= number {
            self.function.add_block(&[]);
        }
        Some(Block::new(number))
    }

    fn op(&mut self, word: &str) -> Result<Op> {
        let spelled = (Unary::from_word(word).map(Op::Unary))
            .or(Binary::from_word(word).map(Op::Binary))
            .or(Overflow::from_word(word).map(Op::Overflows))
            .or(Condition::from_word(word).map(Op::Compare))
            .or(Conversion::from_word(word).map(Op::Convert));
        let Symbols { types, methods, fields, .. } = self.symbols;
        Ok(match word {
            "select" => Op::Select,
            "boxes" => Op::Boxes(self.spelled(Boxes::from_word)?),
            "make_struct" => Op::MakeStruct,
            "extract" => Op::Extract(self.symbol(fields)?),
            "field" => Op::FieldAddress(self.symbol(fields)?),
            "index" => Op::Index(self.ty()?),
            "elements" => Op::Elements,
            "box_data" => Op::BoxData,
            "thread_static" => Op::ThreadStatic(self.symbol(fields)?),
            "length" => Op::Length,
            "descriptor_of" => Op::DescriptorOf,
            "load" | "store" => {
                let (access, storage) = (self.spelled(Access::from_word)?, self.ty()?);
                if word == "load" { Op::Load(storage, access) } else { Op::Store(storage, access) }
            }
            "check" => Op::Check(self.spelled(Helper::from_word)?),
            "initialize" => Op::Initialize(self.symbol(types)?),
            "new" => Op::New(self.symbol(types)?),
            "new_array" => Op::NewArray(self.symbol(types)?),
            "in_frame" => Op::NewInFrame(self.symbol(types)?),
            "box" => Op::Box(self.symbol(types)?),
            "exists" => Op::Exists(self.symbol(types)?),
            "reflected" => Op::Reflected(self.spelled(Members::from_word)?, self.symbol(types)?),
            "constructed" => Op::Constructed(self.symbol(types)?),
            "is_instance" => Op::IsInstance(self.symbol(types)?),
            "is_exactly" => Op::IsExactly(self.symbol(types)?),
            "call" => Op::Call(self.function_id()?),
            "call_virtual" => Op::CallVirtual(self.symbol(methods)?),
            "call_indirect" => Op::CallIndirect,
            "virtual_target" => Op::VirtualTarget(self.symbol(methods)?),
            "builtin" | "thread_builtin" => {
                let effects = self.spelled(Effects::from_word)?;
                Op::Builtin(Builtin { effects, name: self.text()?, takes_thread: word != "builtin" })
            }
            "call_native" | "platform_invoke" => {
                let effects = self.spelled(Effects::from_word)?;
                let symbol = Some(self.text()?).filter(|symbol| !symbol.is_empty());
                Op::CallNative(Native { effects, symbol, in_native_mode: word == "platform_invoke" })
            }
            "refusal" | "rejection" | "opening" => {
                let outcome = Outcome::from_word(word).unwrap_or(Outcome::EndsProgram);
                Op::Refusal(Refusal { what: self.text()?, outcome })
            }
            _ => spelled.ok_or_else(|| format!("unknown instruction `{word}`"))?,
        })
    }

    fn operand(&mut self) -> Result<Value> {
        let constant = if self.rest.starts_with('"') {
            Constant::utf16(self.quoted()?)
        } else {
            let word = self.word();
            if let Some(number) = number_after('v', word) {
                return Ok(Value::new(number));
            }
            self.constant(word)?
        };
        if let Some(&(_, value)) = self.unnumbered.iter().find(|known| known.0 == constant) {
            return Ok(value);
        }
        let value = self.function.add_constant(constant);
        self.unnumbered.push((constant, value));
        Ok(value)
    }

    fn constant(&mut self, word: &str) -> Result<Constant> {
        let bits = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        Ok(match word {
            "f32" => Constant::F32(self.spelled(bits)? as u32),
            "f64" => Constant::F64(self.spelled(bits)?),
            "zero" => Constant::zero(self.ty()?),
            "typeof" => Constant::Descriptor(self.symbol(&self.symbols.types)?),
            "object" => Constant::Object(self.symbol(&self.symbols.objects)?),
            "code" => Constant::Function(self.function_id()?),
            "static" => Constant::Static(self.symbol(&self.symbols.fields)?),
            "thread_id" => Constant::ThreadId,
            "table" => Constant::Table(self.spelled(Table::from_word)?),
            _ => (number_after('s', word).map(|number| Constant::Slot(Slot::new(number))))
                .or_else(|| word.strip_suffix('L')?.parse().ok().map(Constant::I64))
                .or_else(|| word.parse().ok().map(Constant::I32))
                .ok_or_else(|| format!("expected an operand, found `{word}`"))?,
        })
    }

    fn hint(&mut self) -> Result<Option<Hint>> {
        match self.word() {
            "class" => Ok(Some(Hint::Class(self.symbol(&self.symbols.types)?))),
            "object" => Ok(Some(Hint::Delegate(self.symbol(&self.symbols.objects)?))),
            "type" => Ok(Some(Hint::Type(self.symbol(&self.symbols.types)?))),
            "any" => Ok(None),
            other => Err(format!("unknown hint `{other}`")),
        }
    }

    fn function_id(&mut self) -> Result<FunctionId> {
        let role = match self.word() {
            "" => Role::Body,
            "copy" => Role::copy(&self.list(Self::hint)?),
            "null_receiver" => Role::NullReceiver,
            "filter" => Role::Filter(self.number()?),
            "unboxing" => Role::Unboxing,
            "ignoring_target" => Role::IgnoringTarget,
            "multicast" => Role::Multicast,
            "async_start" => Role::AsyncStart,
            "async_step" => Role::AsyncStep,
            "native_entry" => Role::NativeEntry,
            "for_type" => Role::ForType(self.symbol(&self.symbols.types)?),
            "for_method" => Role::ForMethod(self.symbol(&self.symbols.methods)?),
            "for_field" => Role::ForField(self.symbol(&self.symbols.fields)?),
            other => return Err(format!("unknown role `{other}`")),
        };
        Ok(FunctionId { role, method: self.symbol(&self.symbols.methods)? })
    }

    fn ty(&mut self) -> Result<Type> {
        use Type::*;
        Ok(match self.word() {
            "struct" => Struct(self.symbol(&self.symbols.types)?),
            "vector" => Vector(self.spelled(Lane::from_word)?, self.number()?),
            word => [Void, I8, U8, I16, U16, I32, I64, F32, F64, Ref, Addr]
                .into_iter()
                .find(|scalar| format!("{scalar:?}").to_lowercase() == word)
                .ok_or_else(|| format!("unknown type `{word}`"))?,
        })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.eat("(") {
            while {
                items.push(item(self)?);
                self.eat(",")
            } {}
            self.expect(")")?;
        }
        Ok(items)
    }

    fn symbol<T: Copy>(&mut self, names: &FxHashMap<String, T>) -> Result<T> {
        let name = self.text()?;
        names.get(name).copied().ok_or_else(|| format!("unknown name \"{name}\""))
    }

    fn text(&mut self) -> Result<&'static str> {
        Ok(intern(&String::from_utf16_lossy(&self.quoted()?)))
    }

    fn quoted(&mut self) -> Result<Vec<u16>> {
        let inside = self.rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let (inside, rest) = inside.ok_or("expected quoted text")?;
        self.rest = rest.trim_start();
        let mut pieces = inside.split('\\');
        let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
        for piece in pieces {
            let (escape, plain) = piece.split_at_checked(4).ok_or("an escape has four digits")?;
            units.push(u16::from_str_radix(escape, 16).map_err(|error| error.to_string())?);
            units.extend(plain.encode_utf16());
        }
        Ok(units)
    }

    fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.spelled(|word| word.parse().ok())
    }

    fn spelled<T>(&mut self, from_word: impl Fn(&str) -> Option<T>) -> Result<T> {
        let word = self.word();
        from_word(word).ok_or_else(|| format!("unexpected `{word}`"))
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }
}
