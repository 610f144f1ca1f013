//! Decodes IL (partition III) into instructions. Prefixes are instructions of their own.

mod opcodes;

pub use opcodes::{Opcode, OperandKind};

use crate::{Reader, Result};

/// The first byte of every two-byte opcode.
const ESCAPE: u8 = 0xFE;

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub offset: u32,
    pub opcode: Opcode,
    pub operand: Operand,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    None,
    Int(i64),
    Float32(f32),
    Float64(f64),
    Token(u32),
    /// The index of an argument or a local.
    Variable(u16),
    /// An offset from the start of the code, at which an instruction begins.
    Target(u32),
    Switch(Vec<u32>),
}

impl Instruction {
    /// The same operation in its general form: `ldarg.0` and `ldarg.s 0` become `ldarg 0`, and `br.s` becomes `br`.
    pub fn canonical(self) -> Self {
        match self.opcode.expansion() {
            Some((opcode, Operand::None)) => Self { opcode, ..self },
            Some((opcode, operand)) => Self { opcode, operand, ..self },
            None => self,
        }
    }

    /// The offsets that this instruction names.
    pub fn targets(&self) -> &[u32] {
        match &self.operand {
            Operand::Target(target) => std::slice::from_ref(target),
            Operand::Switch(targets) => targets,
            _ => &[],
        }
    }
}

/// The instructions as they are written. Checks that each branch lands on one of them.
pub fn decode(code: &[u8]) -> Result<Vec<Instruction>> {
    let mut reader = Reader::new(code, "a method's IL");
    let mut instructions = Vec::with_capacity(code.len() / 2);
    while !reader.is_empty() {
        instructions.push(read_instruction(&mut reader)?);
    }
    for instruction in &instructions {
        for &target in instruction.targets() {
            if instructions.binary_search_by_key(&target, |instruction| instruction.offset).is_err() {
                return Err(reader.at(instruction.offset as usize).invalid("branch target", target));
            }
        }
    }
    Ok(instructions)
}

fn read_instruction(reader: &mut Reader) -> Result<Instruction> {
    let offset = reader.offset();
    let code = match reader.u8()? {
        ESCAPE => u16::from_be_bytes([ESCAPE, reader.u8()?]),
        byte => byte.into(),
    };
    let opcode = Opcode::from_code(code).ok_or_else(|| reader.at(offset).invalid("opcode", code))?;
    // Distances count from the end of the instruction.
    let target = |distance: i32, end: &Reader| (end.offset() as u32).wrapping_add_signed(distance);
    let operand = match opcode.operand_kind() {
        OperandKind::None => Operand::None,
        OperandKind::I8 => Operand::Int(reader.i8()?.into()),
        OperandKind::U8 => Operand::Int(reader.u8()?.into()),
        OperandKind::I32 => Operand::Int(reader.i32()?.into()),
        OperandKind::I64 => Operand::Int(reader.i64()?),
        OperandKind::F32 => Operand::Float32(reader.f32()?),
        OperandKind::F64 => Operand::Float64(reader.f64()?),
        OperandKind::ShortVariable => Operand::Variable(reader.u8()?.into()),
        OperandKind::Variable => Operand::Variable(reader.u16()?),
        OperandKind::ShortTarget => Operand::Target(target(reader.i8()?.into(), reader)),
        OperandKind::Target => Operand::Target(target(reader.i32()?, reader)),
        OperandKind::Switch => {
            let count = reader.u32()?;
            let distances = reader.list(count, Reader::i32)?;
            Operand::Switch(distances.into_iter().map(|distance| target(distance, reader)).collect())
        }
        OperandKind::Type
        | OperandKind::Method
        | OperandKind::Field
        | OperandKind::Member
        | OperandKind::Signature
        | OperandKind::String => Operand::Token(reader.u32()?),
    };
    Ok(Instruction { offset: offset as u32, opcode, operand })
}
