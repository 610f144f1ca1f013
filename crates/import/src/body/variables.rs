//! Arguments and locals.

use super::{Part, Translator};
use crate::emit::Typed;
use crate::failure::{Result, invalid};
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::{Constant, SlotData, Type, Value};
use kiln_metadata::il::{Instruction, Opcode, Operand};
use kiln_metadata::{ClauseKind, LocalName};
use kiln_types::Ty;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub(super) struct Variable {
    ty: Ty,
    /// What an assignment cuts a value down to.
    storage: Type,
    home: Home,
    is_pinned: bool,
}

#[derive(Clone, Copy)]
enum Home {
    /// An argument that never changes.
    Value(Value),
    Memory(Value, Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Argument(usize),
    Local(usize),
}

/// How the code uses the variables.
#[derive(Default)]
struct Uses {
    assigned: FxHashSet<Name>,
    addressed: FxHashSet<Name>,
    in_filters: FxHashSet<Name>,
    restarts: bool,
}

fn name_in(instruction: &Instruction) -> Option<Name> {
    let Operand::Variable(index) = instruction.operand else { return None };
    let is_argument = matches!(instruction.opcode, Opcode::Ldarg | Opcode::Ldarga | Opcode::Starg);
    Some(if is_argument { Name::Argument(index.into()) } else { Name::Local(index.into()) })
}

impl Translator<'_> {
    pub(super) fn declare_variables(&mut self) -> Result<()> {
        let source = self.out.method;
        let uses = self.find_uses();
        let mut argument_names = source.parameter_names();
        if !source.is_static() {
            argument_names.insert(0, "self");
        }
        let arguments = crate::argument_types(source)?.into_iter().enumerate();
        let mut variables: Vec<_> = arguments
            .map(|(index, ty)| (Name::Argument(index), ty, argument_names.get(index).copied(), false))
            .collect();
        let names = self.out.importer.local_names(source);
        if self.body.locals_token != 0 {
            let locals = source.locals(self.body.locals_token)?;
            variables.extend(locals.iter().enumerate().map(|(index, local)| {
                let name = names.iter().find(|named| usize::from(named.index) == index).map(|named| named.name);
                (Name::Local(index), local.ty, name, local.pinned)
            }));
        }

        let shared = variables.iter().filter(|variable| uses.in_filters.contains(&variable.0));
        let words = shared.map(|variable| Ok(words_for(Type::of(variable.1)?))).sum::<Result<u32>>()?;
        self.declare_shared_record(words);
        let mut next_word = 0;
        for (name, ty, text, is_pinned) in variables {
            self.out.check_loads(ty)?;
            let storage = Type::of(ty)?;
            if storage == Type::Void {
                return invalid("a variable has type void");
            }
            if let Some(namesake) = self.namesake(name, ty, &names, &uses).filter(|_| !is_pinned) {
                self.locals.push(namesake);
                continue;
            }
            let initial = self.initial_value(name, storage, text)?;
            let changes = uses.assigned.contains(&name) || uses.restarts || matches!(name, Name::Local(_));
            let home = if uses.in_filters.contains(&name) {
                let word = self.out.i64(next_word);
                next_word += i64::from(words_for(storage));
                let record = self.shared_record();
                Home::Memory(self.out.index(Type::I64, record, word), storage)
            } else if uses.addressed.contains(&name) {
                self.add_home(storage, ty, text)
            } else if let (false, Some(value)) = (changes, initial) {
                Home::Value(value)
            } else {
                self.add_home(storage.widened(), ty, text)
            };
            if let (Home::Memory(address, held), Some(initial)) = (home, initial) {
                self.out.store(held, address, initial);
            }
            let list = if let Name::Argument(_) = name { &mut self.arguments } else { &mut self.locals };
            list.push(Variable { ty, storage, home, is_pinned });
        }
        Ok(())
    }

    /// An earlier local of the same name and type whose home this one can share, so that a debugger finds the right `i`
    /// in each of two loops. C# reads no local before it has assigned it, unless through its address.
    fn namesake(&self, variable: Name, ty: Ty, names: &[LocalName], uses: &Uses) -> Option<Variable> {
        let local = |named: &LocalName| Name::Local(named.index.into());
        let own = names.iter().find(|named| local(named) == variable)?;
        let is_csharp = self.statements.as_ref()?.at_or_before(own.end)?.file.ends_with(".cs");
        let namesakes: Vec<&LocalName> = names.iter().filter(|named| named.name == own.name).collect();
        let can_share = |named: &&LocalName| {
            let is_apart = |other: &&LocalName| other == named || other.end <= named.start || named.end <= other.start;
            !uses.addressed.contains(&local(named))
                && !uses.in_filters.contains(&local(named))
                && namesakes.iter().all(is_apart)
                && names.iter().filter(|other| other.index == named.index).count() == 1
        };
        let mut earlier = namesakes.iter().filter_map(|named| self.locals.get(usize::from(named.index)));
        let namesake = *earlier.find(|earlier| earlier.ty == ty && !earlier.is_pinned)?;
        (is_csharp && namesakes.iter().all(can_share)).then_some(namesake)
    }

    fn find_uses(&self) -> Uses {
        let is_in_filter = |offset: u32| {
            self.body.clauses.iter().any(|clause| {
                matches!(clause.kind, ClauseKind::Filter(start) if (start..clause.handler_start).contains(&offset))
            })
        };
        let mut uses = Uses::default();
        for instruction in self.code {
            uses.restarts |= super::tail_calls::gives_up_frame(instruction);
            let Some(name) = name_in(instruction) else { continue };
            match instruction.opcode {
                Opcode::Starg => _ = uses.assigned.insert(name),
                Opcode::Ldarga | Opcode::Ldloca => _ = uses.addressed.insert(name),
                _ => {}
            }
            if is_in_filter(instruction.offset) {
                uses.in_filters.insert(name);
            }
        }
        uses
    }

    fn initial_value(&mut self, name: Name, storage: Type, text: Option<&'static str>) -> Result<Option<Value>> {
        Ok(match name {
            _ if self.part != Part::Whole => None,
            Name::Argument(_) if self.inlined_machine().is_some() => self.inlined_machine(),
            Name::Argument(index) => {
                let parameter = self.out.parameters()[index];
                self.out.function[parameter].name = text;
                Some(self.out.convert_implicitly(parameter, storage.widened())?)
            }
            // Stale bits must not be copied to the heap as references.
            Name::Local(_) if self.body.init_locals || !storage.reference_offsets().is_empty() => {
                Some(self.out.zero(storage))
            }
            Name::Local(_) => None,
        })
    }

    fn add_home(&mut self, ty: Type, declared: Ty, name: Option<&'static str>) -> Home {
        // Reflection on a variable that holds a constant type must fold in every profile.
        let is_type = declared == self.out.importer.universe.known.system_type;
        let stays_in_memory =
            !is_type && name.is_some() && self.out.origin.is_user() && self.out.importer.settings.debuggable;
        let slot =
            self.out.function.slots.push(SlotData { ty, count: 1, name, declared: Some(declared), stays_in_memory });
        Home::Memory(self.out.constant(Constant::Slot(slot)), ty)
    }

    fn variable(&self) -> Result<Variable> {
        let found = match name_in(self.instruction()) {
            Some(Name::Argument(index)) => self.arguments.get(index),
            Some(Name::Local(index)) => self.locals.get(index),
            None => None,
        };
        found.copied().map_or_else(|| invalid("no such variable"), Ok)
    }

    pub(super) fn load_variable(&mut self) -> Result<Typed> {
        let variable = self.variable()?;
        Ok(Typed::new(self.read(variable), variable.ty))
    }

    pub(super) fn read_argument(&mut self, index: usize) -> Value {
        self.read(self.arguments[index])
    }

    fn read(&mut self, variable: Variable) -> Value {
        match variable.home {
            Home::Value(value) => value,
            Home::Memory(address, held) => self.out.load(held, address),
        }
    }

    pub(super) fn variable_address(&mut self) -> Result<Value> {
        match self.variable()?.home {
            Home::Memory(address, _) => Ok(address),
            Home::Value(_) => invalid("the variable has no address"),
        }
    }

    pub(super) fn store_variable(&mut self) -> Result<()> {
        let (variable, value) = (self.variable()?, self.pop()?);
        self.assign(variable, value)
    }

    pub(super) fn assign_arguments(&mut self, values: &[Typed]) -> Result<()> {
        self.arguments.clone().into_iter().zip(values).try_for_each(|(variable, &value)| self.assign(variable, value))
    }

    pub(super) fn reset_locals(&mut self) -> Result<()> {
        for variable in self.locals.clone() {
            let zero = self.out.zero(variable.storage);
            self.assign(variable, zero.into())?;
        }
        Ok(())
    }

    fn assign(&mut self, variable: Variable, value: Typed) -> Result<()> {
        let Home::Memory(address, held) = variable.home else { return invalid("the variable cannot be assigned") };
        let value = self.out.coerce(value, variable.storage)?;
        self.release_pin(variable);
        self.out.store(held, address, value);
        Ok(())
    }

    pub(super) fn release_pins(&mut self) {
        self.locals.clone().into_iter().for_each(|variable| self.release_pin(variable));
    }

    /// Whatever a stack refers to stays in place, so pinning only has to keep the reference there until now.
    fn release_pin(&mut self, variable: Variable) {
        if variable.is_pinned && matches!(variable.storage, Type::Ref | Type::Addr) {
            let pinned = self.read(variable);
            self.out.builtin(KEEP_ALIVE, Type::Void, &[pinned]);
        }
    }
}

fn words_for(storage: Type) -> u32 {
    storage.size().div_ceil(8)
}
