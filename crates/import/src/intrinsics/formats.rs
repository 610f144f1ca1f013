//! Composite formats that are constant. They are parsed here, and become calls of one of the overlay's composers.

use crate::Importer;
use crate::emit::{Emitter, Typed};
use crate::failure::Result;
use kiln_ir::{Constant, Op, Type, Value};
use kiln_types::{Method, Ty};
use std::iter::Peekable;

/// The class library stops reading a number that has grown this large.
const NUMBER_LIMIT: i32 = 1_000_000;

#[derive(Debug, PartialEq, Eq)]
enum Piece {
    Literal(Vec<u16>),
    /// A negative alignment pads on the right.
    Item {
        index: usize,
        alignment: i32,
        format: Vec<u16>,
    },
}

/// Where the items of a call come from.
enum Items<'a> {
    Listed(&'a [Value]),
    /// The address of the first, and how many there are.
    InMemory(Value, usize),
}

pub(crate) fn applies(importer: &Importer, method: Method) -> bool {
    match (method.name(), method.owner().name()) {
        ("Format" | "FormatHelper", "String") | ("AppendFormat", "StringBuilder") => {
            method.assembly() == importer.universe.corelib()
        }
        ("AppendObject", _) => method.assembly() == importer.settings.overlay,
        _ => false,
    }
}

/// `None` leaves the call as it is.
pub(crate) fn expand(out: &mut Emitter, method: Method, arguments: &[Value]) -> Result<Option<Value>> {
    match method.name() {
        "AppendObject" => append_unboxed(out, method.owner(), arguments),
        "AppendFormat" => compose(out, method, Some(arguments[0]), &arguments[1..]),
        _ => compose(out, method, None, arguments),
    }
}

fn compose(out: &mut Emitter, method: Method, builder: Option<Value>, arguments: &[Value]) -> Result<Option<Value>> {
    let (parameters, string) = (&method.signature()?.parameters, out.importer.universe.known.string);
    let Some(at) = parameters.iter().position(|&ty| ty == string) else { return Ok(None) };
    let Some(Constant::String(format)) = out.function.constant(arguments[at]) else { return Ok(None) };
    let (Some(pieces), Some(items)) = (parse(format), find_items(out, parameters[at + 1], &arguments[at + 1..])) else {
        return Ok(None);
    };
    let count = match items {
        Items::Listed(values) => values.len(),
        Items::InMemory(_, count) => count,
    };
    if pieces.iter().any(|piece| matches!(*piece, Piece::Item { index, .. } if index >= count)) {
        return Ok(None);
    }

    let name = if builder.is_some() { "Kiln.Text.BuilderComposer" } else { "Kiln.Text.StringComposer" };
    let ty = out.importer.settings.overlay.find_type(name)?;
    let composer = out.temporary(Type::of(ty)?);
    let call = |out: &mut Emitter, name: &str, arguments: &[Value]| {
        let arguments: Vec<Typed> = [composer].iter().chain(arguments).map(|&value| value.into()).collect();
        out.call(ty.method(name)?, &arguments)
    };
    let provider = if at == 0 { out.zero(Type::Ref) } else { arguments[0] };
    let (length, count) = (out.i32(format.len() as i32), out.i32(count as i32));
    call(out, "Start", &builder.map_or(vec![provider, length, count], |builder| vec![builder, provider]))?;
    for piece in pieces {
        match piece {
            Piece::Literal(text) => {
                let text = out.constant(Constant::utf16(text));
                call(out, "AppendLiteral", &[text])?
            }
            Piece::Item { index, alignment, format } => {
                let format = if format.is_empty() { Constant::Zero(Type::Ref) } else { Constant::utf16(format) };
                let arguments = [composer, item(out, &items, index), out.i32(alignment), out.constant(format)];
                match append_unboxed(out, ty, &arguments)? {
                    Some(done) => done,
                    None => call(out, "AppendObject", &arguments[1..])?,
                }
            }
        };
    }
    call(out, "Finish", &[]).map(Some)
}

/// `None` when their number is not known.
fn find_items<'a>(out: &mut Emitter, declared: Ty, values: &'a [Value]) -> Option<Items<'a>> {
    if declared == out.importer.universe.known.object {
        return Some(Items::Listed(values));
    }
    let (first, count) = if declared.is_array() {
        let is_array = matches!(out.function[values[0]].op, Op::NewArray(_)).then_some(values)?;
        (out.emit(Op::Elements, Type::Addr, is_array), out.emit(Op::Length, Type::I32, is_array))
    } else {
        (
            out.extract(values[0], declared.field("_reference").ok()?),
            out.extract(values[0], declared.field("_length").ok()?),
        )
    };
    Some(Items::InMemory(first, usize::try_from(out.function.integer(count)?).ok()?))
}

/// Each is loaded only when its turn comes, since formatting an earlier one may replace it.
fn item(out: &mut Emitter, items: &Items, index: usize) -> Value {
    match *items {
        Items::Listed(values) => values[index],
        Items::InMemory(first, _) => {
            let index = out.i64(index as i64);
            let address = out.index(Type::Ref, first, index);
            out.load(Type::Ref, address)
        }
    }
}

/// Formats a copy of what a new box holds. The box is then used only for its contents, so it need not exist.
fn append_unboxed(out: &mut Emitter, composer: Ty, arguments: &[Value]) -> Result<Option<Value>> {
    let &[this, object, alignment, format] = arguments else { return Ok(None) };
    let result = match (out.function[object].op, out.function[object].declared) {
        (Op::Box(ty), _) => append_contents(out, composer, ty, [this, object, alignment, format])?,
        // A nullable, which is a box or null.
        (Op::Parameter, Some(ty)) if ty.is_value_type() => {
            let (has_value, null) = (out.is_not_zero(object), out.zero(Type::Ref));
            out.choose(has_value, Type::Void, |out, holds| match holds {
                true => append_contents(out, composer, ty, [this, object, alignment, format]),
                false => out.call(composer.method("AppendObject")?, &[this, null, alignment, format].map(Typed::from)),
            })?
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn append_contents(out: &mut Emitter, composer: Ty, ty: Ty, arguments: [Value; 4]) -> Result<Value> {
    let [this, object, alignment, format] = arguments;
    let (append, storage) = (composer.method("AppendValue")?.instantiate(&[ty])?, Type::of(ty)?);
    let contents = out.emit(Op::BoxData, Type::Addr, &[object]);
    let value = out.load(storage, contents);
    let copy = out.spill(storage, value);
    let result = out.call(append, &[this, copy, alignment, format].map(Typed::from))?;
    if matches!(storage, Type::Struct(_)) && !ty.has_attribute("System.Runtime.CompilerServices", "IsReadOnlyAttribute")
    {
        let changed = out.load(storage, copy);
        out.store(storage, contents, changed);
    }
    Ok(result)
}

/// `None` for a format with a mistake, which is left to throw at run time.
fn parse(format: &[u16]) -> Option<Vec<Piece>> {
    let (mut reader, mut pieces) = (Reader(format.iter().copied().peekable()), Vec::new());
    while let Some(unit) = reader.0.next() {
        match u8::try_from(unit) {
            Ok(b'{') if !reader.skip(b'{') => pieces.push(reader.item()?),
            Ok(b'}') if !reader.skip(b'}') => return None,
            _ => match pieces.last_mut() {
                Some(Piece::Literal(text)) => text.push(unit),
                _ => pieces.push(Piece::Literal(vec![unit])),
            },
        }
    }
    Some(pieces)
}

struct Reader<Units: Iterator>(Peekable<Units>);

impl<Units: Iterator<Item = u16>> Reader<Units> {
    fn skip(&mut self, wanted: u8) -> bool {
        self.0.next_if_eq(&wanted.into()).is_some()
    }

    /// What follows an opening brace.
    fn item(&mut self) -> Option<Piece> {
        let (index, mut alignment, mut format) = (self.number()? as usize, 0, Vec::new());
        if self.skip(b',') {
            while self.skip(b' ') {}
            alignment = if self.skip(b'-') { -self.number()? } else { self.number()? };
        }
        if self.skip(b':') {
            format.extend(std::iter::from_fn(|| self.0.next_if(|&unit| unit != b'{'.into() && unit != b'}'.into())));
        }
        self.skip(b'}').then_some(Piece::Item { index, alignment, format })
    }

    /// Also skips the spaces after it.
    fn number(&mut self) -> Option<i32> {
        let mut number = None;
        while let Some(digit) = (0..10).find(|digit| self.skip(b'0' + digit)) {
            number = Some(Some(10 * number.unwrap_or(0) + i32::from(digit)).filter(|&number| number < NUMBER_LIMIT)?);
        }
        while self.skip(b' ') {}
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(text: &str) -> Vec<u16> {
        text.encode_utf16().collect()
    }

    #[test]
    fn a_format_is_split_into_literals_and_items() {
        let item = |index, alignment, format| Piece::Item { index, alignment, format: units(format) };
        assert_eq!(
            parse(&units("{{{10 , -3 :x y}}}é{0,4}{1:}")),
            Some(vec![
                Piece::Literal(units("{")),
                item(10, -3, "x y"),
                Piece::Literal(units("}é")),
                item(0, 4, ""),
                item(1, 0, "")
            ])
        );
    }

    #[test]
    fn a_format_with_a_mistake_is_not_parsed() {
        for format in ["{", "}", "{}", "{ 0}", "{0", "{0,}", "{0,- 1}", "{0:{}", "{0 1}", "{0}}", "{0,1000000}"] {
            assert_eq!(parse(&units(format)), None, "{format}");
        }
    }
}
