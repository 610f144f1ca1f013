//! The state diagrams of iterators and async methods.

use crate::places::Places;
use crate::search::source_name;
use crate::subject::decompiler;
use crate::{Place, Subject};
use kiln_decompile::{StateDiagram, StateKind};
use kiln_driver::Loaded;
use kiln_types::Method;
use serde::Serialize;

#[derive(Serialize)]
pub struct Machine {
    /// Of the machine's type, as in a [`crate::trace::Step`].
    pub token: u32,
    pub method: String,
    /// The start, the others in the order of the code, then the end.
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

#[derive(Serialize)]
pub struct State {
    pub number: i32,
    pub kind: &'static str,
    /// The `yield` or `await`.
    pub source: Option<Place>,
}

/// One call of `MoveNext`, between two indexes in the states.
#[derive(Serialize)]
pub struct Transition {
    pub from: usize,
    pub to: usize,
    /// Whether it passes an `await` of something that is already complete.
    pub skips_await: bool,
}

pub fn machines(loaded: &Loaded, subject: &Subject) -> Vec<Machine> {
    let places = Places::new(loaded.sources.clone());
    let machine = |&method: &Method| {
        let StateDiagram { machine, states, transitions } =
            decompiler(loaded, method.assembly()).state_diagram(method)?;
        let state = |state: kiln_decompile::State| State {
            number: state.number,
            kind: match state.kind {
                StateKind::Start => "start",
                StateKind::Yield => "yield",
                StateKind::Await => "await",
                StateKind::End => "end",
            },
            source: state.offset.and_then(|offset| places.at(machine.move_next, offset)),
        };
        let transition =
            |it: kiln_decompile::Transition| Transition { from: it.from, to: it.to, skips_await: it.skips_await };
        Some(Machine {
            token: machine.ty.token(),
            method: source_name(method),
            states: states.into_iter().map(state).collect(),
            transitions: transitions.into_iter().map(transition).collect(),
        })
    };
    subject.methods.iter().filter_map(machine).collect()
}
