//! Handles, tokens and attributes.

use kiln_metadata::{Table, Token};
use kiln_types::{
    ArrayAccessor, Assembly, AttributeValue, Context, Member, Method, NativeImport, Primitive, Resolved, Target, Ty,
};

use crate::fixtures::{library, load, names, universe};

fn members() -> Assembly {
    load(&library("Members", &[]))
}

/// `Box<int>.Uses<int>`, where overloads that take `T` and `int` look alike.
fn uses(assembly: Assembly) -> Method {
    let int = assembly.universe().primitive(Primitive::I32);
    let owner = assembly.find_type("Members.Box`1").unwrap().instantiate(&[int]).unwrap();
    owner.method("Uses").unwrap().instantiate(&[int]).unwrap()
}

/// What every row of `table` means within `method`.
fn resolve_all(method: Method, table: Table) -> Vec<Member> {
    let resolve = |token: Token| method.assembly().resolve_token(token.0, method.context()).unwrap();
    method.assembly().metadata().tokens(table).map(resolve).collect()
}

fn referenced_methods(method: Method, table: Table, name: &str) -> Vec<Method> {
    let named = |member| match member {
        Member::Method(method) if method.name() == name => Some(method),
        _ => None,
    };
    resolve_all(method, table).into_iter().filter_map(named).collect()
}

#[test]
fn references_tell_apart_overloads_that_instantiate_alike() {
    let uses = uses(members());
    assert_eq!(referenced_methods(uses, Table::MemberRef, "Take"), uses.owner().methods_named("Take"));
    assert_eq!(referenced_methods(uses, Table::MemberRef, "Call"), uses.owner().methods_named("Call")[1..]);
    let [generic, plain] = uses.owner().methods_named("Take")[..] else { panic!("there are two") };
    assert_eq!(generic.signature(), plain.signature());
    assert_ne!(generic.stable_hash(), plain.stable_hash());
}

#[test]
fn tokens_take_their_context() {
    let uses = uses(members());
    assert_eq!(
        names(referenced_methods(uses, Table::MethodSpec, "Empty")),
        ["System.Linq.Enumerable.Empty<System.Collections.Generic.List<System.Int32>>()"]
    );
    let field = uses.owner().field("value").unwrap();
    assert!(resolve_all(uses, Table::MemberRef).contains(&Member::Field(field)));
    assert_eq!(field.ty().unwrap().to_string(), "System.Int32");

    let list = uses.owner().universe().core_type("System.Collections.Generic.List`1").unwrap();
    assert!(resolve_all(uses, Table::TypeRef).contains(&Member::Type(list)));
    assert!(resolve_all(uses, Table::TypeSpec).contains(&Member::Type(list.instantiate(uses.arguments()).unwrap())));

    let locals = uses.assembly().resolve_locals(uses.body().unwrap().unwrap().locals_token, uses.context()).unwrap();
    assert_eq!(names(locals.iter().filter(|local| local.pinned).map(|local| local.ty)), ["System.Byte[]"]);
    let pointer = uses.signature().unwrap().parameters[3];
    assert_eq!(pointer.to_string(), "delegate*<System.Int32, System.Int32>");
    assert!(locals.iter().any(|local| local.ty == pointer));
}

#[test]
fn arrays_have_accessors_and_generic_interfaces() {
    let uses = uses(members());
    let [set] = referenced_methods(uses, Table::MemberRef, "Set")[..] else { panic!("there is one") };
    assert_eq!(set.array_accessor(), Some(ArrayAccessor::Set));
    assert_eq!(set.to_string(), "System.Int32[,].Set(System.Int32, System.Int32, System.Int32)");

    let on_strings = |interface: &str, name| {
        let interface = uses.assembly().resolve_type_name(&format!("System.Collections.{interface}")).unwrap();
        match interface.universe().known.string.array().resolve_virtual(interface.method(name).unwrap()).unwrap() {
            Resolved::Method(method) => method.to_string(),
            other => format!("{other:?}"),
        }
    };
    assert_eq!(
        on_strings("Generic.IEnumerable`1[System.IComparable]", "GetEnumerator"),
        "System.SZArrayHelper.GetEnumerator<System.IComparable>()"
    );
    assert_eq!(
        on_strings("Generic.IList`1[System.String]", "get_Item"),
        "System.SZArrayHelper.get_Item<System.Object>(System.Int32)"
    );
    assert_eq!(on_strings("Generic.IList`1[System.Int32]", "get_Item"), "Abstract");
    assert_eq!(on_strings("IEnumerable", "GetEnumerator"), "System.Array.GetEnumerator()");
}

#[test]
fn attribute_arguments_are_decoded() {
    use AttributeValue::*;
    let assembly = members();
    let attribute = assembly.find_type("Members.Marked").unwrap().attribute("Members", "MarkAttribute").unwrap();
    let arguments = attribute.arguments().unwrap();
    let [String(None), Type(Some(ty)), Integer(-1), boxed, numbers] = &arguments.fixed[..] else {
        panic!("{arguments:?}")
    };
    assert_eq!(ty.to_string(), "System.Collections.Generic.Dictionary<System.String, System.Int32[,]>.Enumerator[]");
    assert_eq!(*boxed, Array(vec![Bool(true), String(Some("x".into()))]));
    assert_eq!(*numbers, Array(vec![Integer(3), Integer(-4)]));
    assert_eq!(arguments.named, [("Ratio".into(), Float(0.5)), ("Day".into(), Integer(5))]);
}

#[test]
fn members_report_their_rows() {
    let assembly = members();
    assert_eq!(assembly.find_type("Members.Level").unwrap().enum_members().unwrap(), [("Low", 0xFFFF), ("High", 7)]);
    let import = assembly.find_type("Members.Native").unwrap().method("ProcessId").unwrap();
    assert_eq!(
        import.native_import(),
        Some(NativeImport { library: "libc", entry_point: "getpid", sets_last_error: true })
    );
    assert_eq!(import.parameter_names(), ["first", "second"]);
    assert_eq!(uses(assembly).generic_parameter_names(), ["U"]);
    assert_eq!(
        names(uses(assembly).owner().fields().iter().filter(|field| field.is_thread_static())),
        ["Members.Box<System.Int32>.perThread"]
    );
    let data = assembly.find_type("<PrivateImplementationDetails>").unwrap().fields()[0];
    assert_eq!(data.initial_data().unwrap(), Some(&[1, 2, 3][..]));
}

#[test]
fn finalizers_and_slots_are_found_in_bases() {
    let universe = universe(Target::X64);
    let ty = |name| universe.core_type(name).unwrap();
    let handle = ty("Microsoft.Win32.SafeHandles.SafeFileHandle");
    assert_eq!(handle.finalizer().unwrap().unwrap().owner(), ty("System.Runtime.InteropServices.SafeHandle"));
    assert_eq!(universe.known.string.finalizer(), Ok(None));
    let to_string = ty("System.AggregateException").method("ToString").unwrap();
    assert_eq!(to_string.slot_declaration(), universe.known.object.method("ToString"));
}

#[test]
fn identity_is_shared_by_threads_and_hashes_by_universes() {
    let build = |assembly: Assembly| -> Vec<Ty> {
        let tokens = assembly.metadata().tokens(Table::TypeSpec);
        tokens.filter_map(|token| assembly.resolve_type(token.0, Context::EMPTY).ok()).collect()
    };
    let linq = || universe(Target::X64).assembly("System.Linq").unwrap();
    let shared = linq();
    assert_eq!(shared.universe().assembly("system.linq"), Ok(shared));
    let [first, second] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| build(shared))).map(|thread| thread.join().unwrap())
    });
    assert!(first.len() > 10);
    assert_eq!(first, second);
    let hashes = |types: Vec<Ty>| types.into_iter().map(Ty::stable_hash).collect::<Vec<_>>();
    assert_eq!(hashes(first), hashes(build(linq())));
}

#[test]
fn generic_methods_have_parameters_of_their_own() {
    let universe = universe(Target::X64);
    let [parse, get_name] = ["Parse", "GetName"].map(|name| {
        universe.known.enum_type.methods_named(name).into_iter().find(|method| method.generic_arity() == 1).unwrap()
    });
    let parameter = parse.arguments()[0];
    assert_ne!(parameter, get_name.arguments()[0]);
    assert_eq!((parameter.name(), parameter.parameter_method()), ("TEnum", Some(parse)));
    assert_eq!(parse.signature().unwrap().result, parameter);
    assert_eq!(names(get_name.arguments()[0].constraints().unwrap()), ["System.Enum", "System.ValueType"]);
    assert_eq!(get_name.arguments()[0].can_cast_to(universe.core_type("System.IFormattable").unwrap()), Ok(true));
}

#[test]
fn constraints_reject_arguments() {
    let universe = universe(Target::X64);
    let ty = |name| universe.corelib().resolve_type_name(name).unwrap();
    let accepts = |generic, argument| {
        let context = ty(generic).instantiate(&[ty(argument)]).unwrap().context();
        context.first_violation(ty(generic).arguments()).unwrap().is_none()
    };
    assert!(accepts("System.Nullable`1", "System.Guid"));
    assert!(!accepts("System.Nullable`1", "System.String"));
    assert!(!accepts("System.Nullable`1", "System.Nullable`1[System.Guid]"));
    assert!(!accepts("System.WeakReference`1", "System.Int32"));
    assert!(accepts("System.Numerics.INumber`1", "System.Int32"));
    assert!(!accepts("System.Numerics.INumber`1", "System.String"));
    assert!(accepts("System.Action`1", "System.Span`1[System.Int32]"));
    assert!(!accepts("System.Lazy`1", "System.Span`1[System.Int32]"));
}
