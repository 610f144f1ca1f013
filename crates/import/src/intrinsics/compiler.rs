//! `Kiln.Intrinsics`: what the overlay asks of the compiler.

use super::{Call, Expansion};
use crate::emit::{Emitter, Typed};
use crate::failure::{Result, invalid, unsupported};
use crate::generated::native::CURRENT_THREAD;
use crate::{Importer, Linkage};
use kiln_ir::{Boxes, Builtin, Constant, Effects, Exit, Op, StaticObject, Table, Terminator, Type, Value};
use kiln_types::{Method, Ty};

/// For the intrinsics that dispatch on their first argument like virtual methods, the class that has them.
pub(crate) fn per_type_receiver(importer: &Importer, method: Method) -> Option<Ty> {
    let known = &importer.universe.known;
    match method.name() {
        _ if method.owner() != importer.overlay.intrinsics => None,
        "FieldsEqual" | "FieldsHash" => Some(known.value_type),
        "FieldValues" => importer.universe.core_type("System.Attribute").ok(),
        "MulticastInvoker" => Some(known.multicast_delegate),
        _ => None,
    }
}

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let result = crate::result_type(call.method)?;
    if per_type_receiver(out.importer, call.method).is_some() {
        return Ok(Some(out.emit(Op::CallVirtual(call.method), result, call.values)));
    }
    if let Some(table) = Table::from_word(call.name) {
        return Ok(Some(out.constant(Constant::Table(table))));
    }
    if let Some(boxes) = Boxes::from_word(call.name) {
        return Ok(Some(out.emit(Op::Boxes(boxes), Type::Void, &[])));
    }
    let settings = &out.importer.settings;
    let with_thread =
        |out: &mut Emitter, name, effects| out.builtin(Builtin::with_thread(name, effects), result, call.values);
    Ok(Some(match (call.name, call.method.arguments(), call.values) {
        ("CurrentThread", ..) => out.builtin(CURRENT_THREAD, Type::I64, &[]),
        ("DescriptorOf", [], &[object]) => out.descriptor_of(object),
        ("DescriptorOf", &[ty], []) => out.descriptor(ty),
        ("Constructed", &[ty], []) => out.emit(Op::Constructed(ty), Type::Ref, &[]),
        ("Exists", &[ty], []) => out.emit(Op::Exists(ty), Type::I32, &[]),
        ("get_IsOpen", ..) => out.bool(settings.linkage != Linkage::Closed),
        ("get_IsArm64", ..) => out.bool(call.method.owner().universe().target().is_arm()),
        ("KeepExports", ..) => {
            for export in out.importer.exports() {
                let code = out.constant(Constant::Function(export.function));
                out.builtin(Builtin::new("keep_export", Effects::Ordered), Type::Void, &[code]);
            }
            out.void()
        }
        ("Unlikely", ..) => out.builtin(kiln_ir::builtins::UNLIKELY, Type::Void, &[]),
        ("AsObject" | "AsPointer", _, &[value]) => value,
        ("Allocate", ..) => with_thread(out, "allocate_described", Effects::Collects),
        ("AllocateArray", ..) => with_thread(out, "allocate_described_array", Effects::Allocates),
        ("Unwind", ..) => {
            out.terminate(Terminator::new(Exit::Unwind, None, []));
            out.void()
        }
        ("FrameAddress", ..) => {
            out.function.keeps_frame = true;
            out.builtin(kiln_ir::builtins::FRAME_ADDRESS, Type::I64, &[])
        }
        ("SharedInstance", &[class], []) => shared_instance(out, class)?,
        ("SharedInstance", [], types) => {
            let types: Option<Vec<Ty>> = types.iter().map(|&value| out.constant_type(value)).collect();
            let Some([definition, arguments @ ..]) = types.as_deref() else {
                return invalid("SharedInstance needs constant types");
            };
            shared_instance(out, definition.instantiate(arguments)?)?
        }
        ("CreateAttributes", &[owner, class], &[token]) => {
            super::reflection::create_attributes(out, owner, class, token)?
        }
        ("HasDefaultConstructor", &[ty], []) => out.bool(public_constructor(ty).is_some()),
        ("Construct", &[ty], []) => match public_constructor(ty) {
            Some(constructor) => out.new_object(constructor, &[])?.value,
            None => out.zero(result),
        },
        ("CallFinalizer", _, &[object]) => {
            out.call_virtual(out.importer.universe.known.object.method("Finalize")?, &[object.into()])?
        }
        ("MakePendingTailCall", &[signature], &[result]) => out.make_pending_tail_call(signature, result)?,
        ("CallEntryPoint", _, &[arguments]) => call_entry_point(out, arguments)?,
        ("EntryAssemblyName", ..) => out.constant(Constant::string(settings.entry.name())),
        ("EntryAssemblyDisplayName", ..) => out.constant(Constant::string(settings.entry.display_name())),
        ("Resources", ..) => super::manifests::of_program(out)?,
        ("RuntimeOptions", ..) => {
            let options: String =
                settings.runtime_options.iter().map(|(name, value)| format!("{name}\0{value}\0")).collect();
            out.constant(Constant::string(&options))
        }
        ("RuntimeOption", _, &[name]) => {
            let Some(name) = out.constant_text(name) else { return invalid("RuntimeOption needs a constant name") };
            let option = settings.runtime_options.iter().find(|option| option.0 == name);
            out.constant(option.map_or(Constant::Zero(Type::Ref), |option| Constant::string(&option.1)))
        }
        _ => return unsupported(format!("the intrinsic {}", call.name)),
    }))
}

fn shared_instance(out: &mut Emitter, class: Ty) -> Result<Value> {
    if !class.layout()?.fields.is_empty() {
        return invalid(format!("{class} has fields, so its instances cannot be shared"));
    }
    Ok(out.constant(Constant::Object(StaticObject::shared(class)?)))
}

fn public_constructor(ty: Ty) -> Option<Method> {
    ty.default_constructor().filter(|constructor| constructor.is_public() && !ty.is_abstract())
}

fn call_entry_point(out: &mut Emitter, arguments: Value) -> Result<Value> {
    let Some(main) = out.importer.settings.entry.entry_point()? else {
        return invalid("the assembly has no entry point");
    };
    let signature = main.signature()?;
    let arguments: Vec<Typed> = signature.parameters.iter().map(|_| arguments.into()).collect();
    let code = out.call(main, &arguments)?;
    if signature.result.is_void() { out.call_helper("ExitCode", &[], &[]) } else { Ok(code) }
}
