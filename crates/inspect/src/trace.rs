//! Builds a program that records each `MoveNext` of its own iterators and async methods.
//!
//! The state is recorded where it is stored. By the time `MoveNext` returns, another thread may have resumed the machine.

use anyhow::Result;
use kiln_driver::{Hooks, Job};
use kiln_import::Importer;
use kiln_ir::{Access, Constant, Function, FunctionId, Op, Role, Type, Value};
use serde::Serialize;
use std::path::PathBuf;

/// Names the file that a traced program writes.
pub const FILE_VARIABLE: &str = "KILN_TRACE";

/// One call of `MoveNext`.
#[derive(Debug, PartialEq, Serialize)]
pub struct Step {
    /// The metadata token of the state machine's type.
    pub machine: u32,
    /// The managed id.
    pub thread: i32,
    pub from: i32,
    pub to: i32,
}

/// The job must be a `--dev` build, in which state machines stay as the C# compiler wrote them.
pub fn build(job: &Job) -> Result<PathBuf> {
    let instrument = |importer: &Importer, id, function: &mut Function| _ = instrument(importer, id, function);
    job.link(&job.translate(&Hooks { instrument: Some(instrument), ..Hooks::default() })?)
}

/// The calls in the order in which they began. A record that was cut short is left out.
pub fn parse(records: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for record in records.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        match record.split(' ').map(str::parse).collect::<Result<Vec<i32>, _>>().as_deref() {
            Ok(&[machine, state, thread]) => {
                steps.push(Step { machine: machine as u32, thread, from: state, to: state })
            }
            Ok(&[call, state]) => steps.get_mut(call as usize).into_iter().for_each(|step| step.to = state),
            _ => {}
        }
    }
    steps
}

fn instrument(importer: &Importer, id: FunctionId, function: &mut Function) -> Option<()> {
    let machine = id.method.owner();
    let is_traced = id.role == Role::Body && id.method.name() == "MoveNext" && machine.assembly() == importer.entry();
    let state = is_traced.then(|| machine.field("<>1__state").ok())??;
    let tracing = importer.settings().overlay.find_type("Kiln.Tracing").ok()?;
    let (enter, store) = (tracing.method("Enter").ok()?, tracing.method("Store").ok()?);

    let this = function.parameters()[0];
    let address = function.add_value(Op::FieldAddress(state), Type::Addr, &[this]);
    let first_state = function.add_value(Op::Load(Type::I32, Access::Plain), Type::I32, &[address]);
    let token = function.add_constant(Constant::I32(machine.token() as i32));
    let call = function.add_value(Op::Call(enter.into()), Type::I32, &[token, first_state]);
    for block in function.blocks.keys() {
        let mut instructions: Vec<Value> =
            if block == Function::ENTRY { vec![address, first_state, call] } else { Vec::new() };
        for value in std::mem::take(&mut function[block].instructions) {
            if let (Op::Store(..), &[target, stored]) = (function[value].op, &function[value].operands[..])
                && function[target].op == Op::FieldAddress(state)
            {
                instructions.push(function.add_value(Op::Call(store.into()), Type::Void, &[call, stored]));
            }
            instructions.push(value);
        }
        function[block].instructions = instructions;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_ends_in_the_last_state_that_it_stored() {
        let steps = parse("7 0 1\n0 -1\n8 -1 4\n1 -2\n0 2\n0 1");
        assert_eq!(
            steps,
            [Step { machine: 7, thread: 1, from: 0, to: 2 }, Step { machine: 8, thread: 4, from: -1, to: -2 }]
        );
    }
}
