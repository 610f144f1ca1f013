//! Calls from native code: the C function for an `[UnmanagedCallersOnly]` method, or for a delegate type.

use super::conversion::Kind;
use super::declared::Options;
use super::plan::{Crossing, Plan, at};
use super::{Marshalled, Problem};
use crate::emit::{Emitter, Typed};
use crate::failure::Result;
use kiln_ir::{Type, Value};
use kiln_types::Method;

/// The types of the C function's parameters and result. One that only throws has none.
pub(crate) fn entry_signature(method: Method) -> (Vec<Type>, Type) {
    let Ok(plan) = plan(method) else { return (Vec::new(), Type::Void) };
    let parameters = plan.parameters.iter().map(|crossing| crossing.wire.widened());
    (parameters.collect(), plan.result.map_or(Type::Void, |result| result.wire.widened()))
}

fn plan(method: Method) -> Marshalled<Plan> {
    let options = match method.is_static() {
        true => Options { converts: false, ..Options::of_assembly(method.assembly()) },
        false => Options::of_delegate(method.owner())?,
    };
    let plan = Plan::of_method(method, options)?;
    let mut crossings = plan.result.iter().map(|result| (0, result)).chain((1..).zip(&plan.parameters));
    match crossings.find(|(_, crossing)| crossing.conversion.kind == Kind::Handle) {
        Some((position, _)) => {
            Err(at(position, Problem::Reason("SafeHandles cannot be marshaled from unmanaged to managed.".into())))
        }
        None => Ok(plan),
    }
}

/// `method` is static, or else a delegate's `Invoke`.
pub(crate) fn enter(out: &mut Emitter, method: Method, parameters: &[Value]) -> Result<Value> {
    let plan = match plan(method) {
        Ok(plan) => plan,
        Err(problem) => return out.throw_problem(problem, Type::Void),
    };
    // An export is the first use of its assembly.
    if out.importer.universe.target().is_library
        && method.assembly() == out.importer.settings.entry
        && let Some(initializer) = method.assembly().module_initializer()
    {
        out.initialize(initializer.owner());
    }
    let mut arguments: Vec<Typed> = Vec::new();
    if !method.is_static() {
        arguments.push(out.call_overlay("Callbacks", "Current", &[], &[])?.into());
    }
    // C leaves the upper bits of a narrow argument undefined.
    let natives: Vec<Value> =
        plan.parameters.iter().zip(parameters).map(|(crossing, &value)| out.narrow(crossing.wire, value)).collect();
    let mut copies = Vec::new();
    for (crossing, &value) in plan.parameters.iter().zip(&natives) {
        if crossing.is_direct() || crossing.is_by_ref && crossing.conversion.kind == Kind::Blittable {
            arguments.push(value.into());
            continue;
        }
        let copy = Copy::receive(out, &plan, crossing, value, &natives)?;
        arguments
            .push(if crossing.is_by_ref { copy.managed } else { out.load(crossing.storage()?, copy.managed) }.into());
        copies.push(copy);
    }
    let result = out.call(method, &arguments)?;
    for copy in copies.iter().filter(|copy| copy.crossing.is_out) {
        copy.give_back(out)?;
    }
    let Some(crossing) = plan.result.filter(|result| !result.is_direct()) else { return Ok(result) };
    let size = crossing.conversion.shape.size;
    let (managed, native) = (out.spill(crossing.storage()?, result), out.native_buffer(size, size));
    let (count, held) = (plan.count(out, &crossing, |_, index| natives[index])?, out.new_held()?);
    crossing.conversion.write(out, [managed, native, count, held])?;
    Ok(out.load(crossing.wire, native))
}

/// A parameter that has a managed copy in the frame.
struct Copy<'a> {
    crossing: &'a Crossing,
    managed: Value,
    native: Value,
    count: Value,
}

impl<'a> Copy<'a> {
    fn receive(
        out: &mut Emitter,
        plan: &Plan,
        crossing: &'a Crossing,
        value: Value,
        natives: &[Value],
    ) -> Result<Self> {
        let Crossing { conversion, is_by_ref, is_in, wire, .. } = *crossing;
        let native = if is_by_ref { value } else { out.native_buffer(wire.size(), 0) };
        if !is_by_ref {
            out.store(wire, native, value);
        }
        let managed = out.zeroed(crossing.storage()?);
        if !is_in && is_by_ref && matches!(conversion.kind, Kind::Array(_)) {
            return Ok(Self { crossing, managed, native, count: out.i32(0) });
        }
        let count = plan.count(out, crossing, |_, index| natives[index])?;
        if is_in || !is_by_ref {
            let is_present = out.is_not_zero(native);
            out.when(is_present, |out| conversion.read(out, managed, native, count))?;
        }
        Ok(Self { crossing, managed, native, count })
    }

    fn give_back(&self, out: &mut Emitter) -> Result<()> {
        let Crossing { conversion, is_by_ref, is_in, .. } = *self.crossing;
        let is_present = out.is_not_zero(self.native);
        out.when(is_present, |out| {
            if is_by_ref && is_in {
                conversion.free(out, self.native, self.count)?;
            }
            if is_by_ref && conversion.fills_in_place() {
                let (address, null) = (out.bitcast(Type::Addr, self.native), out.i64(0));
                out.store(Type::I64, address, null);
            }
            let held = out.new_held()?;
            conversion.write(out, [self.managed, self.native, self.count, held])
        })
    }
}
