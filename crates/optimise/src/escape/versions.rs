//! Where paths join: finds or makes the copy of the block for the shape of the arriving state.

use super::budget::Excess;
use super::evaluator::{Evaluator, Flow, Task};
use super::state::{Abstract, Object, Path, State};
use super::verdicts::{Context, Site, Treatment};
use kiln_ir::{Block, Constant, Op, Type, Value};
use kiln_types::Ty;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Past these numbers of copies of one block, constants no longer count, and then the objects are too varied.
const COPIES_WITH_CONSTANTS: usize = 12;
const COLD_COPIES_WITH_CONSTANTS: usize = 8;
const MOST_COPIES: usize = 24;
/// More live objects from one site than this are a structure that grows.
const MOST_ALIKE: usize = 2;
/// Each join costs time for every live value and object.
const MOST_LIVE_VALUES: usize = 256;

pub type Versions = FxHashMap<(Context, Block, usize), Vec<Version>>;

pub struct Version {
    shape: Vec<Token>,
    /// What each parameter is declared to hold.
    classes: Vec<Option<Ty>>,
    sites: Vec<Site>,
    block: Block,
}

/// A state without the values that can differ from one arrival to the next.
#[derive(PartialEq)]
enum Token {
    Parameter(Type),
    Constant(Value),
    Object(usize),
    Inside(usize, Path),
    Aggregate(Type),
    Allocation(Op, i64),
}

impl Evaluator<'_> {
    /// Ends the current path with a jump.
    pub fn merge(&mut self, state: &mut State) -> Flow {
        let frame = state.top_mut();
        let point = (frame.context, frame.block, frame.index);
        frame.forget_dead(point.2);
        let starts_loop = point.2 == 0 && frame.source.is_loop_head(point.1);
        if frame.values.len() > MOST_LIVE_VALUES {
            return Err(Excess::Specialisation);
        }
        let copies = self.versions.get(&point).map_or(0, Vec::len);
        self.compact(state);
        if state.objects.len() > MOST_LIVE_VALUES {
            return Err(Excess::Specialisation);
        }
        let is_cold = state.is_cold();
        let alike = |site: Site| state.virtual_objects().filter(|object| object.site == site).count();
        if let Some(growing) = state.virtual_objects().find(|object| alike(object.site) > MOST_ALIKE) {
            return Err(self.budget.blame(growing.site));
        }
        if let Some(object) = state.virtual_objects().last().filter(|_| copies >= MOST_COPIES && !is_cold) {
            return Err(self.budget.blame_copies(state, object.site));
        }
        for object in 0..state.objects.len() {
            let Some(site) = state.virtual_object(object).map(|found| found.site) else { continue };
            let is_partial = self.verdicts.treatment(site) == Treatment::Partial;
            if is_partial && starts_loop || copies >= MOST_COPIES {
                self.residualise(state, &Abstract::Object(object), &"it escapes on some path through a loop");
            }
        }
        self.compact(state);
        if self.jump_to_existing(state, point) {
            return Ok(());
        }
        if copies >= if is_cold { COLD_COPIES_WITH_CONSTANTS } else { COPIES_WITH_CONSTANTS } {
            visit(state, &mut |leaf| {
                if let Abstract::Known(constant) = *leaf {
                    *leaf = Abstract::Residual(constant);
                }
            });
            if self.jump_to_existing(state, point) {
                return Ok(());
            }
        }
        self.jump_to_new(state, point);
        self.budget.spend(state, 1)
    }

    fn jump_to_existing(&mut self, state: &mut State, point: (Context, Block, usize)) -> bool {
        let (shape, arguments) = self.flatten(state);
        let suits = |version: &&Version| {
            version.shape == shape
                && version.classes.iter().zip(&arguments).all(|(&class, &argument)| self.fits(argument, class))
        };
        let Some(version) = self.versions.get(&point).and_then(|versions| versions.iter().find(suits)) else {
            return false;
        };
        let pairs = version.sites.iter().copied().zip(state.virtual_objects().map(|object| object.site));
        self.findings.merged.extend(pairs.filter(|pair| pair.0 != pair.1));
        self.out.jump(version.block, &arguments);
        true
    }

    fn jump_to_new(&mut self, state: &mut State, point: (Context, Block, usize)) {
        let (shape, arguments) = self.flatten(state);
        // The copy serves what a similar one does as well, so that there are only ever a few.
        let similar =
            self.versions.get(&point).and_then(|versions| versions.iter().rfind(|version| version.shape == shape));
        let classes: Vec<Option<Ty>> = match similar {
            Some(similar) => similar
                .classes
                .iter()
                .zip(&arguments)
                .map(|(&class, &argument)| class.filter(|_| self.fits(argument, class)))
                .collect(),
            None => self.first_classes(state, &arguments),
        };
        let types = self.out.function.types_of(&arguments);
        let block = self.out.add_block(&types);
        let parameters = self.out.function[block].parameters.clone();
        for ((&parameter, &argument), &class) in parameters.iter().zip(&arguments).zip(&classes) {
            (self.out.function[parameter].name, self.out.function[parameter].declared) =
                (self.out.function[argument].name, class);
        }
        self.out.jump(block, &arguments);
        let mut parameters = parameters.into_iter();
        visit(state, &mut |leaf| {
            if let (Abstract::Residual(_) | Abstract::Literal(_), Some(parameter)) =
                (&*leaf, parameters.as_slice().first())
            {
                *leaf = Abstract::Residual(*parameter);
                parameters.next();
            }
        });
        let sites = state.virtual_objects().map(|object| object.site).collect();
        self.versions.entry(point).or_default().push(Version { shape, classes, sites, block });
        self.tasks.push(Task { block, state: state.clone(), edge: None });
    }

    /// What the first arrival brings. Where the source itself merges different values, that says nothing of the next.
    fn first_classes(&self, state: &State, arguments: &[Value]) -> Vec<Option<Ty>> {
        let frame = state.top();
        let merged = frame.source.function[frame.block].parameters.iter().filter(|_| frame.index == 0);
        let merged: Vec<(&Abstract, Option<Ty>)> = merged
            .filter_map(|parameter| Some((frame.values.get(parameter)?, frame.source.function[*parameter].declared)))
            .collect();
        let class_of = |&argument: &Value| match merged.iter().find(|merged| *merged.0 == Abstract::Residual(argument))
        {
            Some(&(_, declared)) => declared.filter(|_| self.fits(argument, declared)),
            None => self.out.function.declared_type(argument),
        };
        arguments.iter().map(class_of).collect()
    }

    fn fits(&self, argument: Value, class: Option<Ty>) -> bool {
        let Some(class) = class else { return true };
        self.out.function.constant(argument).is_some_and(Constant::is_zero)
            || self
                .out
                .function
                .declared_type(argument)
                .is_some_and(|declared| declared.can_cast_to(class).unwrap_or(false))
    }

    /// Drops the objects that nothing refers to, and numbers the rest in the order in which they are met.
    fn compact(&mut self, state: &mut State) {
        let mut kept: Vec<usize> = Vec::new();
        for depth in 0..state.frames.len() {
            let mut values = std::mem::take(&mut state.frames[depth].values);
            values.values_mut().for_each(|value| self.normalise(state, value, &mut kept));
            state.frames[depth].values = values;
        }
        let mut objects = Vec::new();
        while let Some(found) = kept.get(objects.len()).and_then(|&object| state.virtual_object(object)) {
            let mut copy = found.clone();
            copy.contents.iter_mut().for_each(|content| self.normalise(state, content, &mut kept));
            objects.push(Object::Virtual(Rc::new(copy)));
        }
        if !state.is_cold() {
            let dropped = (0..state.objects.len()).filter(|object| !kept.contains(object));
            self.findings.survivors.extend(dropped.filter_map(|object| Some(state.virtual_object(object)?.site)));
        }
        state.objects = objects;
    }

    /// Renumbers the virtual objects in `value`. What holds none becomes a plain value.
    fn normalise(&mut self, state: &mut State, value: &mut Abstract, kept: &mut Vec<usize>) {
        let is_plain = state.virtuals_in(value).is_empty();
        match value {
            Abstract::Residual(_) | Abstract::Literal(_) | Abstract::Known(_) => {}
            _ if is_plain => *value = Abstract::Residual(self.residualise(state, value, &"")),
            Abstract::Object(object) | Abstract::Inside(object, _) => {
                *object = kept.iter().position(|known| known == object).unwrap_or_else(|| {
                    kept.push(*object);
                    kept.len() - 1
                });
            }
            Abstract::Aggregate(_, parts) => {
                Rc::make_mut(parts).iter_mut().for_each(|part| self.normalise(state, part, kept))
            }
        }
    }

    /// The shape of a compacted state, and the values that fill it.
    fn flatten(&self, state: &mut State) -> (Vec<Token>, Vec<Value>) {
        let mut shape: Vec<Token> =
            state.virtual_objects().map(|object| Token::Allocation(object.op, object.length)).collect();
        let mut arguments = Vec::new();
        visit(state, &mut |value| {
            shape.push(match value {
                &mut Abstract::Residual(value) | &mut Abstract::Literal(value) => {
                    arguments.push(value);
                    Token::Parameter(self.out.ty(value))
                }
                Abstract::Known(constant) => Token::Constant(*constant),
                Abstract::Object(object) => Token::Object(*object),
                Abstract::Inside(object, path) => Token::Inside(*object, path.clone()),
                Abstract::Aggregate(ty, _) => Token::Aggregate(*ty),
            });
        });
        (shape, arguments)
    }
}

/// Every value of the state, each struct before its parts, in an order that depends only on the state's shape.
fn visit(state: &mut State, action: &mut dyn FnMut(&mut Abstract)) {
    fn descend(value: &mut Abstract, action: &mut dyn FnMut(&mut Abstract)) {
        action(value);
        if let Abstract::Aggregate(_, parts) = value {
            Rc::make_mut(parts).iter_mut().for_each(|part| descend(part, action));
        }
    }
    state.frames.iter_mut().flat_map(|frame| frame.values.values_mut()).for_each(|value| descend(value, action));
    for object in &mut state.objects {
        if let Object::Virtual(found) = object {
            Rc::make_mut(found).contents.iter_mut().for_each(|content| descend(content, action));
        }
    }
}
