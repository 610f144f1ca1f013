//! Virtual objects: their fields, and creating them after all.

use super::evaluator::Evaluator;
use super::state::{Abstract, Cell, Object, Path, Purpose, State, Virtual};
use super::verdicts::Treatment;
use kiln_abi::object_layout::{ARRAY_DATA_OFFSET, HEADER_SIZE};
use kiln_ir::*;
use kiln_types::{Field, Ty, TyKind};
use std::fmt::Display;
use std::rc::Rc;

const MOST_CELLS: usize = 40;
const LONGEST_ARRAY: i64 = 16;

impl Evaluator<'_> {
    /// A virtual object for the instruction `site`, unless it has to be a real one.
    pub fn allocate(
        &mut self,
        state: &mut State,
        site: Value,
        op: Op,
        length: i64,
        boxed: Option<&Abstract>,
    ) -> Option<Abstract> {
        let is_left_alone = state.top().source.function[site].is_left_alone;
        let site = (state.top().context, site);
        if is_left_alone
            || !op.is_removable()
            || self.verdicts.treatment(site) == Treatment::Real
            || state.is_cold() && state.frames.len() == 1
        {
            return None;
        }
        let cells = self.cells_of(op, length).filter(|cells| cells.len() <= MOST_CELLS)?;
        let zero = |cell: &Cell| {
            (if cell.purpose != Purpose::Data { Abstract::Known } else { Abstract::Literal })(
                self.out.zero(cell.storage),
            )
        };
        let contents = cells.iter().map(zero).collect();
        let (object, position) = (state.objects.len(), self.out.position);
        state.objects.push(Object::Virtual(Rc::new(Virtual {
            site,
            op,
            length,
            position,
            cells: cells.into(),
            contents,
        })));
        self.budget.register(site, position);
        if let (Op::Box(ty), Some(value)) = (op, boxed) {
            self.store(state, object, HEADER_SIZE, Type::of(ty).ok()?, value)?;
        }
        Some(Abstract::Object(object))
    }

    fn cells_of(&self, op: Op, length: i64) -> Option<Vec<Cell>> {
        let (root, mut cells) = (Path::default(), Vec::new());
        match op {
            Op::New(class) if !layout_of(class).overlaps && !has_explicit_layout(class) => {
                layout_of(class)
                    .fields
                    .iter()
                    .for_each(|&(field, offset)| self.add_field(&root, class, field, offset, &mut cells));
            }
            Op::Box(ty) => {
                self.add_cells(root.then(Op::BoxData, 0, HEADER_SIZE), Type::of(ty).ok()?, Purpose::Data, &mut cells)
            }
            Op::NewArray(array) if (0..=LONGEST_ARRAY).contains(&length) => {
                let TyKind::Array(element) = array.kind() else { return None };
                let (storage, elements) = (Type::of(element).ok()?, root.then(Op::Elements, 0, ARRAY_DATA_OFFSET));
                for index in 0..length {
                    self.add_cells(
                        elements.then(Op::Index(storage), index, index as u32 * storage.size()),
                        storage,
                        Purpose::Data,
                        &mut cells,
                    );
                }
            }
            _ => return None,
        }
        Some(cells)
    }

    fn add_field(&self, owner: &Path, class: Ty, field: Field, offset: u32, cells: &mut Vec<Cell>) {
        let summaries = self.program.escape_summaries();
        let purpose = match summaries.holds_state(field) {
            true if summaries.is_counter(field, class) => Purpose::Counter,
            true => Purpose::State,
            false => Purpose::Data,
        };
        self.add_cells(owner.then(Op::FieldAddress(field), 0, offset), Type::of_field(field), purpose, cells);
    }

    fn add_cells(&self, path: Path, storage: Type, purpose: Purpose, cells: &mut Vec<Cell>) {
        match storage.plain_fields() {
            Some(fields) => {
                fields.iter().for_each(|&(field, offset)| self.add_field(&path, field.owner(), field, offset, cells))
            }
            None => cells.push(Cell { path, storage, purpose }),
        }
    }

    /// `None` when the access does not line up with the object's fields.
    pub fn load(&mut self, state: &State, object: usize, offset: u32, storage: Type) -> Option<Abstract> {
        if let Some(fields) = storage.plain_fields() {
            let parts =
                fields.iter().map(|&(field, start)| self.load(state, object, offset + start, Type::of_field(field)));
            return Some(Abstract::Aggregate(storage, parts.collect::<Option<_>>()?));
        }
        let found = state.virtual_object(object)?;
        let cell = find_cell(found, offset, storage)?;
        Some(if found.cells[cell].storage == storage {
            found.contents[cell].clone()
        } else {
            self.narrow(storage, &found.contents[cell])
        })
    }

    /// Changes nothing, and gives `None`, when the access does not line up with the object's fields.
    pub fn store(
        &mut self,
        state: &mut State,
        object: usize,
        offset: u32,
        storage: Type,
        value: &Abstract,
    ) -> Option<()> {
        let mut updated = state.virtual_object(object)?.clone();
        self.assign(&mut updated, offset, storage, value)?;
        state.objects[object] = Object::Virtual(Rc::new(updated));
        Some(())
    }

    fn assign(&mut self, object: &mut Virtual, offset: u32, storage: Type, value: &Abstract) -> Option<()> {
        for (index, &(field, start)) in storage.plain_fields().unwrap_or_default().iter().enumerate() {
            let part = match value {
                Abstract::Aggregate(_, parts) => parts[index].clone(),
                &Abstract::Residual(whole) | &Abstract::Literal(whole) => {
                    Abstract::Residual(self.out.emit(Op::Extract(field), Type::of_field(field).widened(), &[whole]))
                }
                _ => return None,
            };
            self.assign(object, offset + start, Type::of_field(field), &part)?;
        }
        if storage.plain_fields().is_none() {
            let cell = find_cell(object, offset, storage)?;
            let holds_state = object.cells[cell].purpose == Purpose::State;
            object.contents[cell] = match self.narrow(object.cells[cell].storage, value) {
                Abstract::Literal(state) if holds_state => Abstract::Known(state),
                Abstract::Known(flag) if !holds_state && self.out.ty(flag) == Type::I32 => {
                    self.classify(flag, Abstract::Literal)
                }
                other => other,
            };
        }
        Some(())
    }

    fn narrow(&mut self, storage: Type, value: &Abstract) -> Abstract {
        match *value {
            Abstract::Residual(wide) | Abstract::Literal(wide) | Abstract::Known(wide)
                if storage != storage.widened() =>
            {
                Abstract::Residual(self.out.narrow(storage, wide))
            }
            _ => value.clone(),
        }
    }

    /// The value at run time. Creates the objects that it refers to, for the given reason.
    pub fn residualise(&mut self, state: &mut State, value: &Abstract, reason: &dyn Display) -> Value {
        match value {
            &Abstract::Residual(value) | &Abstract::Literal(value) | &Abstract::Known(value) => value,
            &Abstract::Object(object) => self.materialise(state, object, reason),
            Abstract::Inside(object, path) => {
                let base = self.materialise(state, *object, reason);
                self.walk(base, path)
            }
            Abstract::Aggregate(ty, parts) => {
                let parts: Operands = parts.iter().map(|part| self.residualise(state, part, reason)).collect();
                self.out.emit(Op::MakeStruct, *ty, &parts)
            }
        }
    }

    fn walk(&mut self, base: Value, path: &Path) -> Value {
        path.steps.iter().fold(base, |address, &(op, index)| match op {
            Op::Index(element) => {
                let index = self.out.i64(index);
                self.out.index(element, address, index)
            }
            _ => self.out.emit(op, Type::Addr, &[address]),
        })
    }

    /// Creates what an object refers to before the object, so that most stores go to the newest and need no barrier.
    fn materialise(&mut self, state: &mut State, root: usize, reason: &dyn Display) -> Value {
        let mut order = Vec::new();
        post_order(state, root, &mut Vec::new(), &mut order);
        let mut in_cycles = Vec::new();
        for (object, made) in order {
            if !state.is_cold() {
                let (Op::New(class) | Op::Box(class) | Op::NewArray(class)) = made.op else { continue };
                let why = || {
                    if object == root {
                        format!("{class}: {reason}")
                    } else {
                        format!("{class}: it is part of an object that escapes")
                    }
                };
                self.findings.escapes.entry(made.site).or_insert_with(|| (made.position, why()));
            }
            let real = self.create(&made);
            state.objects[object] = Object::Real(real);
            for (cell, content) in made.contents.iter().enumerate() {
                if state.virtuals_in(content).is_empty() {
                    self.initialise(state, real, &made, cell);
                } else {
                    in_cycles.push((real, made.clone(), cell));
                }
            }
        }
        in_cycles.into_iter().for_each(|(real, made, cell)| self.initialise(state, real, &made, cell));
        let Object::Real(real) = state.objects[root] else { unreachable!("the root comes last in the order") };
        real
    }

    fn create(&mut self, made: &Virtual) -> Value {
        let position = std::mem::replace(&mut self.out.position, made.position);
        let operand = match made.op {
            Op::Box(ty) => Type::of(ty).ok().map(|storage| self.out.zero(storage)),
            Op::NewArray(_) => Some(self.out.i64(made.length)),
            _ => None,
        };
        let real = self.out.emit(made.op, Type::Ref, operand.as_slice());
        self.out.position = position;
        if let Op::NewArray(_) = made.op {
            // As for any small object, having no memory left for it ends the program.
            let (exists, present, absent) =
                (self.out.is_not_zero(real), self.out.add_block(&[]), self.out.add_block(&[]));
            self.out.branch(exists, present, absent);
            self.out.enter_merge(present);
        }
        real
    }

    fn initialise(&mut self, state: &mut State, real: Value, made: &Virtual, cell: usize) {
        let value = self.residualise(state, &made.contents[cell], &"");
        if !self.out.function.constant(value).is_some_and(Constant::is_zero) {
            let address = self.walk(real, &made.cells[cell].path);
            self.out.store(made.cells[cell].storage, address, value);
        }
    }
}

/// The cell that an access covers exactly. Narrow integers of one size differ only in how they are extended.
fn find_cell(object: &Virtual, offset: u32, storage: Type) -> Option<usize> {
    let is_narrow = |storage: Type| storage != storage.widened();
    let suits = |held: Type| held == storage || is_narrow(held) && is_narrow(storage) && held.size() == storage.size();
    object.cells.iter().position(|cell| cell.path.offset == offset && suits(cell.storage))
}

fn post_order(state: &State, object: usize, seen: &mut Vec<usize>, order: &mut Vec<(usize, Rc<Virtual>)>) {
    if let (Object::Virtual(found), false) = (&state.objects[object], seen.contains(&object)) {
        seen.push(object);
        found
            .contents
            .iter()
            .flat_map(|content| state.virtuals_in(content))
            .for_each(|child| post_order(state, child, seen, order));
        order.push((object, found.clone()));
    }
}
