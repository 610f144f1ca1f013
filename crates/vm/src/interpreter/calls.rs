//! Calls from interpreted code, to any kind of function.

use super::lower::Lowering;
use super::step::{Flow, Frame, Place, Step};
use super::{Routine, timing};
use crate::calls::{Plan, stubs};
use crate::code::{Code, compiled_code};
use crate::dispatch::virtual_code;
use crate::failure::fatal;
use crate::runtime::{Object, kiln_enter_native, kiln_wait_for_collection};
use crate::{image, vm};
use kiln_ir::{FunctionId, Native, Op, Type, Value};
use kiln_types::{Method, Result};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// What a call needs to know apart from its target.
pub struct Site {
    plan: Plan,
    /// Each with its size.
    arguments: Box<[(Place, u32)]>,
    result: Place,
    result_size: u32,
    widens_result: bool,
    /// What stack traces find in the frame during the call.
    return_address: usize,
}

/// Each of these needs the running frame that the site belongs to, and a target with the site's signature.
impl Site {
    #[inline]
    unsafe fn call_machine_code(&self, frame: Frame, code: Code) {
        // SAFETY: see above.
        unsafe {
            (*frame.0).record.return_address = self.return_address;
            let (argument, result) =
                (|index: usize| frame.address(self.arguments[index].0).cast_const(), frame.address(self.result));
            timing::charge_to(None, || {
                self.plan.call(frame.thread(), code, &raw const (*frame.0).record, argument, result)
            });
            if self.widens_result {
                frame.set_integer(self.result, frame.get::<i32>(self.result));
            }
        }
    }

    unsafe fn call_routine(&self, frame: Frame, routine: &'static Routine) {
        // SAFETY: see above. Every place has room for a word.
        unsafe {
            (*frame.0).record.return_address = self.return_address;
            let copy = |from: *const u8, to: *mut u8, size: u32| match size {
                0 => {}
                1..=8 => to.copy_from_nonoverlapping(from, 8),
                _ => to.copy_from_nonoverlapping(from, size as usize),
            };
            let pass = |parameters: super::Parameters| {
                for (index, &(place, size)) in self.arguments.iter().enumerate() {
                    copy(frame.address(place), parameters.at(index), size);
                }
            };
            let take_result = |result| copy(result, frame.address(self.result), self.result_size);
            routine.run(frame.thread(), &raw const (*frame.0).record, pass, take_result);
        }
    }

    /// A function pointer may have been cast to another signature, which only the machine's convention makes sense of.
    #[inline]
    unsafe fn call_code(&self, frame: Frame, code: Code) {
        // SAFETY: see above.
        unsafe {
            match stubs::routine_at(code).filter(|routine| routine.plan.is_like(&self.plan)) {
                Some(routine) => self.call_routine(frame, routine),
                None => self.call_machine_code(frame, code),
            }
        }
    }

    unsafe fn call_in_native_mode(&self, frame: Frame, code: Code) {
        // SAFETY: see above. Until the thread is in managed mode again, no reference in its frames changes.
        unsafe {
            let thread = frame.thread();
            kiln_enter_native(thread);
            self.call_machine_code(frame, code);
            AtomicU32::from_ptr(&raw mut (*thread).in_native_mode).store(0, SeqCst);
            if AtomicU32::from_ptr(&raw mut (*thread).poll).load(SeqCst) != 0 {
                kiln_wait_for_collection(thread);
            }
        }
    }
}

/// A step that makes a call, and jumps if that throws.
macro_rules! call_step {
    (|$frame:ident| $call:expr) => {
        step!(|$frame| -> Flow {
            $call;
            if (*$frame.thread()).exception.is_null() { Flow::Resume } else { Flow::Loop }
        })
    };
}

/// # Safety
///
/// The place holds an object.
#[inline]
unsafe fn dispatch(frame: Frame, receiver: Place, selector: Method) -> Code {
    // SAFETY: see above.
    let class = unsafe { (*frame.get::<Object>(receiver)).descriptor };
    virtual_code(class, selector).unwrap_or_else(|error| fatal(error))
}

impl Lowering<'_> {
    pub fn call(&mut self, value: Value) -> Result<()> {
        let instruction = &self.function[value];
        let (to, places) = (self.place(value), self.places(&instruction.operands));
        let types = self.function.types_of(&instruction.operands);
        let mut site = |plan: fn(&[Type], Type) -> Plan, skipped: usize| {
            self.site(plan, &types[skipped..], instruction.ty, &places[skipped..], to)
        };
        let first = places.first().copied().unwrap_or_default();
        let step = match instruction.op {
            Op::Call(callee) => direct_call(site(Plan::managed, 0), callee)?,
            Op::CallVirtual(selector) => {
                let site = site(Plan::managed, 0);
                call_step!(|frame| (*site).call_code(frame, dispatch(frame, first, selector)))
            }
            Op::VirtualTarget(selector) => step!(|frame| frame.set(to, dispatch(frame, first, selector))),
            Op::CallNative(Native { symbol, in_native_mode, .. }) => {
                let site = site(Plan::native, usize::from(symbol.is_none()));
                let code = match symbol.map(|symbol| (symbol, image::natives().find(|native| native.0 == symbol))) {
                    Some((symbol, None)) => return self.refuse(format_args!("the native function {symbol}")),
                    Some((_, Some((_, address)))) => self.word(address),
                    None => first,
                };
                if in_native_mode {
                    call_step!(|frame| (*site).call_in_native_mode(frame, frame.get(code)))
                } else {
                    call_step!(|frame| (*site).call_machine_code(frame, frame.get(code)))
                }
            }
            _ => {
                let site = site(Plan::managed, 1);
                call_step!(|frame| (*site).call_code(frame, frame.get(first)))
            }
        };
        self.push_jumping(step, self.unwind);
        Ok(())
    }

    /// One step that calls a method of `Kiln.Helpers`.
    pub fn call_helper(&mut self, name: &str, arguments: &[Place], to: Place) -> Result<()> {
        let helper = vm().importer.helper_named(name)?;
        let (parameters, result) = kiln_import::signature_of(helper)?;
        let step = direct_call(self.site(Plan::managed, &parameters, result, arguments, to), helper)?;
        self.push_jumping(step, self.unwind);
        Ok(())
    }

    /// The site lives as long as the steps.
    fn site(
        &mut self,
        plan: fn(&[Type], Type) -> Plan,
        types: &[Type],
        result: Type,
        places: &[Place],
        to: Place,
    ) -> *const Site {
        self.sites.push(Box::new([Site {
            plan: plan(types, result),
            arguments: places.iter().copied().zip(types.iter().map(|ty| ty.size())).collect(),
            result: to,
            result_size: result.size(),
            widens_result: result == Type::I32,
            return_address: self.point.at(self.function, self.position).return_address(),
        }]));
        self.sites[self.sites.len() - 1].as_ptr()
    }
}

fn direct_call(site: *const Site, callee: FunctionId) -> Result<Step> {
    Ok(match compiled_code(callee) {
        Some(code) => call_step!(|frame| (*site).call_machine_code(frame, code)),
        None => {
            let routine = Routine::of(callee)?;
            call_step!(|frame| (*site).call_routine(frame, routine))
        }
    })
}
