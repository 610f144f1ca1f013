//! A method's locals, instructions and exception blocks.

use kiln_metadata::il::{self, Instruction, Operand, OperandKind};
use kiln_metadata::{Body, ClauseKind, Token, rows, signature};

use super::syntax::{self, Syntax};
use crate::error::Result;
use crate::listing::{Span, Writer};

/// A range of code that is written in braces.
#[derive(PartialEq)]
struct Block {
    start: u32,
    end: u32,
    heading: Option<String>,
}

pub fn write(out: &mut Writer, syntax: Syntax, body: &Body) -> Result<()> {
    out.line(format_args!(".maxstack {}", body.max_stack));
    write_locals(out, syntax, body)?;
    out.gap();
    let depth = out.depth();
    let mut blocks = blocks(syntax, body)?.into_iter().peekable();
    let mut ends = Vec::new();
    let code = il::decode(body.code)?;
    for (index, instruction) in code.iter().enumerate() {
        while ends.pop_if(|end| *end <= instruction.offset).is_some() {
            out.close();
        }
        while let Some(block) = blocks.next_if(|block| block.start <= instruction.offset) {
            if let Some(heading) = block.heading {
                out.line(heading);
            }
            out.open();
            ends.push(block.end);
        }
        let text =
            format!("{}: {} {}", label(instruction.offset), instruction.opcode.name(), operand(syntax, instruction)?);
        let end = code.get(index + 1).map_or(body.code.len() as u32, |next| next.offset);
        out.line_at(Some(Span { start: instruction.offset, end }), text.trim_end());
    }
    while out.depth() > depth {
        out.close();
    }
    Ok(())
}

fn write_locals(out: &mut Writer, syntax: Syntax, body: &Body) -> Result<()> {
    let Some(token) = Token(body.locals_token).non_null() else { return Ok(()) };
    let locals = signature::locals(syntax.image.get::<rows::StandAloneSig>(token)?.signature)?;
    let types = locals.iter().map(|local| syntax.ty(local)).collect::<Result<Vec<_>>>()?;
    out.line(if body.init_locals { ".locals init (" } else { ".locals (" });
    for (index, ty) in types.iter().enumerate() {
        let local = out.symbols.locals.iter().find(|local| usize::from(local.index) == index);
        let name = local.map(|local| format!(" {}", syntax::dotted(local.name))).unwrap_or_default();
        out.line(format_args!("  [{index}] {ty}{name}{}", if index + 1 < types.len() { "," } else { "" }));
    }
    out.line(")");
    Ok(())
}

/// In the order in which they open.
fn blocks(syntax: Syntax, body: &Body) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for clause in body.clauses.iter().rev() {
        let protected = Block { start: clause.try_start, end: clause.try_end, heading: Some(".try".to_owned()) };
        if !blocks.contains(&protected) {
            blocks.push(protected);
        }
        let heading = match clause.kind {
            ClauseKind::Catch(token) => Some(format!("catch {}", syntax.type_token(Token(token))?)),
            ClauseKind::Finally => Some("finally".to_owned()),
            ClauseKind::Fault => Some("fault".to_owned()),
            ClauseKind::Filter(start) => {
                blocks.push(Block { start, end: clause.handler_start, heading: Some("filter".to_owned()) });
                None
            }
        };
        blocks.push(Block { start: clause.handler_start, end: clause.handler_end, heading });
    }
    blocks.sort_by_key(|block| (block.start, !block.end));
    Ok(blocks)
}

fn label(offset: u32) -> String {
    format!("IL_{offset:04x}")
}

fn operand(syntax: Syntax, instruction: &Instruction) -> Result<String> {
    Ok(match instruction.operand {
        Operand::None => String::new(),
        Operand::Int(value) => value.to_string(),
        Operand::Variable(index) => index.to_string(),
        Operand::Float32(value) if value.is_finite() => format!("{value:?}"),
        Operand::Float64(value) if value.is_finite() => format!("{value:?}"),
        Operand::Float32(value) => syntax::bytes(&value.to_le_bytes()),
        Operand::Float64(value) => syntax::bytes(&value.to_le_bytes()),
        Operand::Target(target) => label(target),
        Operand::Switch(ref targets) => {
            format!("({})", targets.iter().map(|&target| label(target)).collect::<Vec<_>>().join(", "))
        }
        Operand::Token(token) => match (instruction.opcode.operand_kind(), Token(token)) {
            (OperandKind::Type, token) => syntax.type_token(token)?,
            (OperandKind::Method, token) => syntax.method(token)?,
            (OperandKind::Field, token) => syntax.field(token)?,
            (OperandKind::String, token) => syntax::string(&syntax.image.user_string(token)?),
            (OperandKind::Signature, token) => {
                let blob = syntax.image.get::<rows::StandAloneSig>(token)?.signature;
                syntax.signature(&signature::method(blob)?, "")?
            }
            (_, token) => syntax.any_token(token)?,
        },
    })
}
