//! Calls from managed code to native code.

use super::conversion::{Conversion, Kind};
use super::declared::{INTEROP, Options, search_path};
use super::plan::{Crossing, Plan, at};
use super::shape::Shape;
use super::{Marshalled, Problem};
use crate::emit::Emitter;
use crate::failure::{Result, unsupported};
use crate::{Linkage, Origin, result_type};
use kiln_ir::builtins::{CATCHER, KEEP_ALIVE, RESUME_UNWINDING, TAKE_EXCEPTION};
use kiln_ir::{Access, Builtin, Constant, Effects, Exit, Native, Op, Terminator, Type, Value, intern};
use kiln_types::{Method, NativeImport, Signature};

/// The libraries whose functions the runtime defines.
const RUNTIME_LIBRARIES: [&str; 2] = ["System.Native", "System.Globalization.Native"];
/// The bytes of the frame that a string argument may use.
const BRIEF_TEXT: u32 = 256;

enum Callee {
    Symbol(&'static str),
    Address(Value),
}

/// The body of a P/Invoke.
pub(crate) fn call_import(
    out: &mut Emitter,
    method: Method,
    import: NativeImport,
    arguments: &[Value],
) -> Result<Value> {
    let NativeImport { library, entry_point, .. } = import;
    let settings = &out.importer.settings;
    let is_runtimes = RUNTIME_LIBRARIES.contains(&library.strip_prefix("lib").unwrap_or(library));
    let is_linked = match out.origin {
        _ if is_runtimes => settings.runtime_symbols.contains(entry_point),
        Origin::Overlay | Origin::Framework => false,
        Origin::Library | Origin::Program => (settings.is_linked)(import),
    };
    if !is_linked && (is_runtimes || !out.origin.is_user() && !library.starts_with("libSystem.")) {
        return unsupported(format!("the native function {entry_point} of {library}"));
    }
    if !is_linked && !out.importer.universe.target().has_loader() {
        let advice = if out.origin.is_user() { ". Bind it with --link" } else { "" };
        return unsupported(format!(
            "loading {library} for {entry_point} in a program that is built with --static{advice}"
        ));
    }
    let plan = Plan::of_method(method, Options::of_import(method)?).and_then(prepare_handles);
    let plan = match plan {
        Ok(plan) => plan,
        Err(problem) => return out.throw_problem(problem, result_type(method)?),
    };
    if !method.owner().is_before_field_init() {
        out.initialize(method.owner());
    }
    let callee = if is_linked { Callee::Symbol(entry_point) } else { Callee::Address(bind(out, method, import)?) };
    call(out, &plan, callee, !method.has_attribute(INTEROP, "SuppressGCTransitionAttribute"), arguments)
}

/// A `calli`. `operands` start with the function's address.
pub(crate) fn call_pointer(out: &mut Emitter, signature: &Signature, operands: &[Value]) -> Result<Value> {
    let plan = Plan::new(signature, &[], Options::of_assembly(out.method.assembly()));
    call_address(out, plan, signature, operands[0], &operands[1..])
}

/// The code of a delegate that stands for a C function. `arguments` start with the delegate.
pub(crate) fn invoke_native(out: &mut Emitter, invoke: Method, arguments: &[Value]) -> Result<Value> {
    let plan = Plan::of_method(invoke, Options::of_delegate(invoke.owner())?);
    let function = out.load_field(arguments[0], out.importer.universe.known.multicast_delegate, "_invocationCount")?;
    call_address(out, plan, invoke.signature()?, function.value, &arguments[1..])
}

fn call_address(
    out: &mut Emitter,
    plan: Marshalled<Plan>,
    signature: &Signature,
    function: Value,
    arguments: &[Value],
) -> Result<Value> {
    match plan.and_then(prepare_handles) {
        Ok(plan) => call(out, &plan, Callee::Address(function), true, arguments),
        Err(problem) => out.throw_problem(problem, Type::of(signature.result)?),
    }
}

/// The address of the function, which is looked for until it has been found.
fn bind(out: &mut Emitter, method: Method, import: NativeImport) -> Result<Value> {
    let cell = if out.importer.settings.linkage == Linkage::Interpreted {
        // This importer is part of the running program.
        let address = out.i64(Box::into_raw(Box::new(0usize)) as i64);
        out.bitcast(Type::Addr, address)
    } else {
        let name = intern(&format!("import_cell<{:#x}u>", method.stable_hash()));
        out.builtin(Builtin::new(name, Effects::Pure), Type::Addr, &[])
    };
    let known = out.emit(Op::Load(Type::I64, Access::Volatile), Type::I64, &[cell]);
    let is_unknown = out.is_zero(known);
    out.choose(is_unknown, Type::I64, |out, is_unknown| {
        if !is_unknown {
            return Ok(known);
        }
        out.builtin(kiln_ir::builtins::UNLIKELY, Type::Void, &[]);
        let [library, function] = [import.library, import.entry_point].map(|name| out.constant(Constant::string(name)));
        let (importer, paths) = (out.descriptor(method.owner()), out.i32(search_path(method)?.unwrap_or(-1)));
        let found = out.call_overlay("Libraries", "Import", &[], &[library, function, importer, paths])?;
        out.emit(Op::Store(Type::I64, Access::Volatile), Type::Void, &[cell, found]);
        Ok(found)
    })
}

/// A handle that comes back needs an object, and one that only comes back gets it before the call.
fn prepare_handles(mut plan: Plan) -> Marshalled<Plan> {
    let crossings = plan.result.iter_mut().map(|result| (0, result)).chain((1..).zip(&mut plan.parameters));
    for (position, crossing) in
        crossings.filter(|(_, crossing)| crossing.conversion.kind == Kind::Handle && crossing.is_out)
    {
        let ty = crossing.conversion.managed;
        if ty.is_abstract() {
            return Err(at(position, Problem::Reason("Returned SafeHandles cannot be abstract.".into())));
        }
        if ty.default_constructor().is_none() {
            return Err(Problem::Throws("ThrowMissingMethod", ".ctor".into()));
        }
        if !crossing.is_in {
            crossing.conversion = Conversion::new(ty, "ReceivedHandle", &[ty], Kind::Handle, Shape::POINTER)?;
            crossing.is_in = true;
        }
    }
    Ok(plan)
}

/// A value that has a native copy in the frame. The fields are addresses.
struct Copy {
    crossing: Crossing,
    /// Its place among the operands; none for the result.
    position: Option<usize>,
    managed: Value,
    native: Value,
    count: Value,
}

fn call(out: &mut Emitter, plan: &Plan, callee: Callee, in_native_mode: bool, arguments: &[Value]) -> Result<Value> {
    let (mut operands, mut copies, mut pinned) = (arguments.to_vec(), Vec::new(), Vec::new());
    for (position, (crossing, &argument)) in plan.parameters.iter().zip(arguments).enumerate() {
        if let Some(address) = pin(out, crossing, argument)? {
            operands[position] = out.bitcast(Type::I64, address);
            pinned.push(address);
        } else if !crossing.is_direct() {
            let managed =
                if crossing.is_by_ref { out.dereference(argument)? } else { out.spill(crossing.storage()?, argument) };
            copies.push(Copy::new(out, *crossing, Some(position), managed)?);
        }
    }
    if let Some(result) = plan.result.filter(|result| !result.is_direct() || plan.options.returns_hresult) {
        let managed = out.zeroed(result.storage()?);
        copies.push(Copy::new(out, result, None, managed)?);
    }
    let needs_cleanup = copies.iter().any(|copy| copy.crossing.conversion.kind != Kind::Blittable);
    let held = if copies.is_empty() { out.zero(Type::Addr) } else { out.new_held()? };
    let clean_up = |out: &mut Emitter| {
        for copy in &copies {
            let count = out.load(Type::I32, copy.count);
            copy.crossing.conversion.free(out, copy.native, count)?;
        }
        out.call_stub("Release", &[held]).map(drop)
    };
    let body = |out: &mut Emitter| {
        for copy in &copies {
            copy.fill(out, plan, held)?;
            match copy.position {
                Some(position) if copy.crossing.is_by_ref => operands[position] = out.bitcast(Type::I64, copy.native),
                Some(position) => operands[position] = out.load(copy.crossing.wire, copy.native),
                None if plan.options.returns_hresult => operands.push(out.bitcast(Type::I64, copy.native)),
                None => {}
            }
        }
        let mut result = call_function(out, plan, callee, in_native_mode, &operands)?;
        pinned.iter().for_each(|&address| _ = out.builtin(KEEP_ALIVE, Type::Void, &[address]));
        if plan.options.returns_hresult {
            result = out.call_stub("CheckResult", &[result])?;
        } else if let Some(copy) = copies.last().filter(|copy| copy.position.is_none()) {
            out.store(copy.crossing.wire, copy.native, result);
        }
        for copy in copies.iter().filter(|copy| copy.crossing.is_out) {
            copy.copy_back(out, plan, &operands)?;
            if copy.position.is_none() {
                result = out.load(copy.crossing.storage()?, copy.managed);
            }
        }
        Ok(result)
    };
    if needs_cleanup { try_finally(out, body, clean_up) } else { body(out) }
}

fn call_function(
    out: &mut Emitter,
    plan: &Plan,
    callee: Callee,
    in_native_mode: bool,
    arguments: &[Value],
) -> Result<Value> {
    let wire =
        if plan.options.returns_hresult { Type::I32 } else { plan.result.map_or(Type::Void, |result| result.wire) };
    let (symbol, operands) = match callee {
        Callee::Symbol(symbol) => (Some(symbol), arguments.to_vec()),
        Callee::Address(address) => (None, [&[address], arguments].concat()),
    };
    let effects = if in_native_mode { Effects::Collects } else { Effects::Writes };
    if plan.options.sets_last_error {
        out.call_stub("ClearError", &[])?;
    }
    let result = out.call_native(Native { symbol, effects, in_native_mode }, wire, &operands);
    if plan.options.sets_last_error {
        out.call_stub("SaveError", &[])?;
    }
    Ok(result)
}

/// The address of managed memory that native code can use as it is.
fn pin(out: &mut Emitter, crossing: &Crossing, argument: Value) -> Result<Option<Value>> {
    let stub = match (crossing.conversion.kind, crossing.is_by_ref) {
        (Kind::Blittable, true) => return Ok(Some(argument)),
        (Kind::Array(true), false) => "FirstElement",
        (Kind::Class(true), false) => return out.first_field(crossing.conversion.managed, argument).map(Some),
        (Kind::Utf16Text, false) => "FirstCharacter",
        _ => return Ok(None),
    };
    out.call_stub(stub, &[argument]).map(Some)
}

impl Copy {
    fn new(out: &mut Emitter, mut crossing: Crossing, position: Option<usize>, managed: Value) -> Result<Self> {
        let size = crossing.conversion.shape.size;
        let is_brief = crossing.conversion.kind == Kind::Utf8Text && !crossing.is_by_ref && position.is_some();
        if is_brief {
            crossing.conversion.converter = super::overlay_type(out.importer.universe, "BriefUtf8String", &[])?;
            crossing.conversion.count = BRIEF_TEXT;
        }
        let native = out.native_buffer(size + crossing.conversion.count, size);
        Ok(Self { crossing, position, managed, native, count: out.zeroed(Type::I32) })
    }

    fn fill(&self, out: &mut Emitter, plan: &Plan, held: Value) -> Result<()> {
        let Crossing { conversion, is_in, is_by_ref, .. } = self.crossing;
        let count = match conversion.kind {
            Kind::Array(_) => {
                let array = out.load(Type::Ref, self.managed);
                out.call_stub("Length", &[array])?
            }
            _ => plan.count(out, &self.crossing, |out, _| out.void())?,
        };
        out.store(Type::I32, self.count, count);
        // What only comes back through a pointer still needs its buffer.
        if is_in || conversion.fills_in_place() && !is_by_ref && self.position.is_some() {
            conversion.write(out, [self.managed, self.native, count, held])?;
        }
        Ok(())
    }

    fn copy_back(&self, out: &mut Emitter, plan: &Plan, operands: &[Value]) -> Result<()> {
        let conversion = self.crossing.conversion;
        if self.crossing.is_by_ref && conversion.fills_in_place() {
            let (count, null) = (plan.count(out, &self.crossing, |_, index| operands[index])?, out.zero(Type::Ref));
            out.store(Type::I32, self.count, count);
            out.store(Type::Ref, self.managed, null);
        }
        let count = out.load(Type::I32, self.count);
        conversion.read(out, self.managed, self.native, count)
    }
}

fn try_finally(
    out: &mut Emitter,
    body: impl FnOnce(&mut Emitter) -> Result<Value>,
    finally: impl Fn(&mut Emitter) -> Result<()>,
) -> Result<Value> {
    let (pad, done, before) = (out.add_block(&[]), out.add_block(&[]), out.current_block());
    let outer = out.unwind.replace(pad.into());
    let result = body(out);
    out.unwind = outer;
    let result = result?;
    out.jump(done, &[]);
    if out.has_predecessors(pad) {
        out.enter(pad, before);
        let catcher = out.builtin(CATCHER, Type::Addr, &[]);
        let exception = out.builtin(TAKE_EXCEPTION, Type::Ref, &[]);
        finally(out)?;
        out.builtin(RESUME_UNWINDING, Type::Void, &[exception, catcher]);
        out.terminate(Terminator::new(Exit::Unwind, None, []));
    }
    out.enter_merge(done);
    finally(out)?;
    Ok(result)
}
