//! Weak handles, dependent handles and finalizers.

use super::*;

#[test]
fn old_objects_die_only_in_a_full_collection() {
    run(|thread| {
        let strong = many(|index| Root::strong(node(thread, index)));
        let old = many(|index| Root::new(handle_kind::WEAK, strong[index].get()));
        collect(thread, YOUNG);
        drop(strong);
        let young = many(|index| Root::new(handle_kind::WEAK, node(thread, index)));
        collect(thread, YOUNG);
        assert_eq!(dead(&old), 0);
        assert!(dead(&young) >= MOST);
        collect(thread, FULL);
        assert!(dead(&old) >= MOST);
    });
}

#[test]
fn a_dependent_lives_as_long_as_its_target() {
    let dependency = |target, dependent| Root(kiln_handle_new(handle_kind::DEPENDENT, Some(target), Some(dependent)));
    run(|thread| {
        for request in [YOUNG, FULL] {
            let mut links = many(|index| Root::strong(node(thread, index)));
            let chain: Vec<_> = links.windows(2).rev().map(|pair| dependency(pair[0].get(), pair[1].get())).collect();
            links.truncate(1);
            let cycles = many(|index| {
                let (key, value) = (node(thread, index), node(thread, index));
                store(value, 1, Some(key));
                dependency(key, value)
            });
            collect(thread, request);
            assert!(chain.iter().all(|link| link.0.dependent.get().map(name) == Some(name(link.get()) + 1)));
            assert!(dead(&cycles) >= MOST);
            assert!(cycles.iter().all(|cycle| cycle.is_alive() == cycle.0.dependent.get().is_some()));
        }
    });
}

/// The names of the objects whose finalizers one full collection ran, in order.
fn finalized_by_collection(thread: Thread) -> Vec<usize> {
    static FINALIZED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    extern "C" fn finalize(_: Thread, object: Object) {
        FINALIZED.lock().unwrap().push(name(load(object, 1).unwrap_or(object)));
    }
    kiln_gc_set_finalize(finalize);
    collect(thread, FULL);
    kiln_gc_wait_for_finalizers(thread);
    std::mem::take(&mut FINALIZED.lock().unwrap())
}

#[test]
fn finalizers_run_as_often_as_they_are_registered() {
    run(|thread| {
        let mortal = |name| named(kiln_allocate(thread, MORTAL), name);
        let _kept = many(|_| Root::strong(mortal(1)));
        many(|_| store(mortal(0), 1, Some(node(thread, 2))));
        many(|_| kiln_gc_suppress_finalize(mortal(3)));
        many(|_| kiln_gc_reregister_for_finalize(mortal(4)));
        many(|_| {
            let object = mortal(5);
            kiln_gc_suppress_finalize(object);
            kiln_gc_reregister_for_finalize(object);
        });
        let names = finalized_by_collection(thread);
        let thousands = |name| (names.iter().filter(|&&other| other == name).count() + MANY - MOST) / MANY;
        assert_eq!([1, 2, 3, 4, 5].map(thousands), [0, 1, 0, 2, 1]);
    });
}

#[test]
fn critical_finalizers_run_last() {
    run(|thread| {
        finalized_by_collection(thread);
        many(|_| [named(kiln_allocate(thread, CRITICAL), 11), named(kiln_allocate(thread, MORTAL), 10)].len());
        let mut names = finalized_by_collection(thread);
        names.retain(|&name| name >= 10);
        assert!(names.len() >= 2 * MOST && names.is_sorted());
    });
}

#[test]
fn only_long_weak_handles_outlast_finalization() {
    run(|thread| {
        collect(thread, YOUNG);
        let short = many(|_| Root::new(handle_kind::WEAK, kiln_allocate(thread, MORTAL)));
        let long = many(|index| Root::new(handle_kind::WEAK_TRACKING_RESURRECTION, short[index].get()));
        finalized_by_collection(thread);
        assert!(dead(&short) >= MOST);
        assert_eq!(dead(&long), 0);
        finalized_by_collection(thread);
        assert!(dead(&long) >= MOST);
    });
}

#[test]
fn a_dead_weak_reference_frees_its_handle_without_a_finalizer() {
    const WEAK_REFERENCE: &Descriptor = &descriptor(24, 0, 0, type_flags::HAS_FINALIZER | type_flags::WEAK_REFERENCE);
    run(|thread| {
        let target = Root::strong(node(thread, 0));
        let handles = many(|_| {
            let handle = kiln_handle_new(handle_kind::WEAK, Some(target.get()), None);
            // SAFETY: the object has this word.
            unsafe { *word(named(kiln_allocate(thread, WEAK_REFERENCE), 20), 1) = std::ptr::from_ref(handle) as usize };
            handle
        });
        assert!(!finalized_by_collection(thread).contains(&20));
        assert!(handles.iter().filter(|handle| handle.target.get().is_none()).count() >= MOST);
    });
}

#[test]
fn a_background_marking_frees_what_was_dropped_and_keeps_what_moved_behind_its_back() {
    run(|thread| {
        // The marker is still on its way along the list when the objects at its end move to its head.
        let (head, tail) = (Root::strong(array(thread, REFERENCES, MANY)), array(thread, REFERENCES, MANY));
        let weak_tail = Root::new(handle_kind::WEAK, tail);
        let list = Root::strong(tail);
        let moved = many(|index| {
            let object = node(thread, index);
            store(weak_tail.get(), 2 + index, Some(object));
            Root::new(handle_kind::WEAK, object)
        });
        for _ in 0..2_000_000 {
            let link = node(thread, 0);
            store(link, 1, Some(list.get()));
            kiln_handle_set(list.0, Some(link));
        }
        let mut strong = many(|index| Root::strong(node(thread, index)));
        let dropped = many(|index| Root::new(handle_kind::WEAK, strong[index].get()));
        collect(thread, FULL);
        let mut next = 0..MANY;
        strong.clear();
        collect_in_background(thread, || {
            for index in next.by_ref().take(10) {
                store(head.get(), 2 + index, load(weak_tail.get(), 2 + index));
                store(weak_tail.get(), 2 + index, None);
            }
        });
        assert!(dead(&dropped) >= MOST);
        assert!(moved.iter().enumerate().all(|(index, root)| root.is_alive() && name(root.get()) == index));
        verify_now(thread).unwrap();
    });
}
