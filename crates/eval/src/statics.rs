//! Which static constructors run at compile time, and what they leave in their fields.

use crate::interpreter::Interpreter;
use crate::machine::{Outcome, Stop, stop};
use crate::model::Model;
use kiln_import::Importer;
use kiln_ir::{Function, FunctionId, Image};
use kiln_types::{Field, Ty};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The fields that a static constructor has touched. The type's others are zero.
pub type InitialValues = FxHashMap<Field, Image>;

/// Runs each static constructor at most once. Its outcome does not depend on which others were asked for before.
pub struct Statics {
    /// `None` leaves all constructors to run time.
    known: Option<Mutex<Known>>,
}

#[derive(Default)]
struct Known {
    outcomes: FxHashMap<Ty, Outcome<&'static InitialValues>>,
    likely_classes: FxHashMap<Ty, FxHashMap<Field, Ty>>,
    bodies: FxHashMap<FunctionId, Arc<Function>>,
}

pub(crate) struct Constructors<'a> {
    pub importer: &'a Importer,
    known: &'a mut Known,
}

impl Statics {
    pub fn new(is_enabled: bool) -> Self {
        Self { known: is_enabled.then(Mutex::default) }
    }

    /// `None` when `ty` has no static constructor, or none are run.
    pub fn evaluate(&self, importer: &Importer, ty: Ty) -> Option<Result<&'static InitialValues, Stop>> {
        let known = self.known.as_ref().filter(|_| importer.class_constructor(ty).is_some())?;
        Some(Constructors { importer, known: &mut known.lock().unwrap_or_else(PoisonError::into_inner) }.evaluate(ty))
    }

    /// What the static constructor of `ty` has left, if it need not run any more.
    pub fn values_of(&self, importer: &Importer, ty: Ty) -> Option<&'static InitialValues> {
        self.evaluate(importer, ty)?.ok()
    }

    /// The class of the object that a constructor which stays for run time will probably leave in a field.
    pub fn likely_class(&self, importer: &Importer, field: Field) -> Option<Ty> {
        let (ty, constructor) = (field.owner(), importer.class_constructor(field.owner())?);
        let known = &mut *self.known.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.likely_classes.contains_key(&ty) {
            let constructors = &mut Constructors { importer, known };
            let mut interpreter = Interpreter { importer, machine: Model::new(constructors, ty) };
            // What it has stored before it stops is as likely.
            _ = interpreter.rehearse(constructor.into());
            let classes = ty.fields().iter().filter_map(|&field| Some((field, interpreter.machine.class_in(field)?)));
            let classes = classes.collect();
            known.likely_classes.insert(ty, classes);
        }
        known.likely_classes[&ty].get(&field).copied()
    }
}

impl Constructors<'_> {
    pub fn evaluate(&mut self, ty: Ty) -> Outcome<&'static InitialValues> {
        if let Some(known) = self.known.outcomes.get(&ty) {
            return known.clone();
        }
        // A constructor that meets this needs `ty`, which needs it, so both stay for run time.
        self.known.outcomes.insert(ty, stop("is in a cycle"));
        let outcome = self.run(ty).map(|values| &*Box::leak(Box::new(values)));
        self.known.outcomes.insert(ty, outcome.clone());
        outcome
    }

    fn run(&mut self, ty: Ty) -> Outcome<InitialValues> {
        let importer = self.importer;
        let Some(constructor) = importer.class_constructor(ty) else { return stop("has no static constructor") };
        let mut interpreter = Interpreter { importer, machine: Model::new(self, ty) };
        interpreter.call(constructor.into(), &[])?;
        interpreter.machine.freeze()
    }

    /// Bodies are as they were imported: simplified ones already rely on the outcomes.
    pub fn body(&mut self, id: FunctionId) -> Outcome<Arc<Function>> {
        if let Some(known) = self.known.bodies.get(&id) {
            return Ok(known.clone());
        }
        let function = Arc::new(self.importer.import(id)?);
        self.known.bodies.insert(id, function.clone());
        Ok(function)
    }
}
