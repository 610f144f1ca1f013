//! Moving and pinning, the barrier and its verifier, side words, and the use of memory.

use super::*;

#[test]
fn the_verifier_finds_a_missed_barrier() {
    run(|thread| {
        let old = Root::strong(node(thread, 1));
        collect(thread, YOUNG);
        let (holder, target) = (old.get(), node(thread, 2));
        store_without_barrier(holder, 3, Some(target));
        let outcome = verify_now(thread);
        store(holder, 3, Some(target));
        assert_eq!(outcome, Err(Fault::MissedBarrier { holder, slot: holder.address() + 24, target }));
        assert!(verify_now(thread).is_ok());
    });
}

#[test]
fn the_verifier_finds_a_reference_into_the_middle_of_an_object() {
    run(|thread| {
        let (holder, target) = (node(thread, 1), node(thread, 2));
        collect(thread, YOUNG);
        // SAFETY: the false reference is gone before anything follows it.
        store(holder, 1, Some(unsafe { Object::at(target.address() + 16) }));
        let outcome = verify_now(thread);
        store(holder, 1, None);
        assert!(matches!(outcome, Err(Fault::BadReference { holder: Some(found), .. }) if found == holder));
    });
}

#[test]
fn survivors_move_unless_they_are_pinned() {
    run(|thread| {
        let moved = |make: &dyn Fn(Object) -> Root| {
            collect(thread, YOUNG);
            let roots = many(|index| make(node(thread, index)));
            let addresses = many(|index| roots[index].get().address());
            collect(thread, YOUNG);
            assert!(roots.iter().enumerate().all(|(index, root)| name(root.get()) == index));
            roots.iter().zip(addresses).filter(|(root, address)| root.get().address() != *address).count()
        };
        assert!(moved(&Root::strong) >= MOST);
        assert_eq!(moved(&|object| Root::new(handle_kind::PINNED, object)), 0);
        let pinned_forever = |object| {
            kiln_gc_pin_forever(object);
            Root::strong(object)
        };
        assert_eq!(moved(&pinned_forever), 0);
    });
}

#[test]
fn a_pointer_to_the_end_of_an_array_pins_it() {
    run(|thread| {
        let mut ends = [0; MANY];
        let length = |index: usize| if index % 100 == 99 { (64 << 10) - 16 } else { index };
        let roots = many(|index| {
            let bytes = array(thread, BYTES, length(index));
            ends[index] = bytes.address() + 16 + length(index);
            std::hint::black_box(&mut ends);
            Root::new(handle_kind::WEAK, bytes)
        });
        for request in [YOUNG, FULL] {
            collect(thread, request);
            let ends = std::hint::black_box(&ends);
            assert!((0..MANY).all(|index| roots[index].get().address() + 16 + length(index) == ends[index]));
        }
    });
}

#[test]
fn a_long_list_in_a_static_field_survives() {
    run(|thread| {
        const LENGTH: usize = 1_000_000;
        // SAFETY: the field holds a reference or zero.
        let head = || unsafe { *STATIC_FIELD.as_ptr().cast::<Option<Object>>() };
        for index in 0..LENGTH {
            let next = node(thread, index);
            store(next, 1, head());
            STATIC_FIELD.store(next.address(), Relaxed);
        }
        collect(thread, FULL);
        assert!(std::iter::successors(head(), |&next| load(next, 1)).map(name).eq((0..LENGTH).rev()));
        STATIC_FIELD.store(0, Relaxed);
    });
}

#[test]
fn moving_references_in_bulk_applies_the_barrier() {
    run(|thread| {
        let old = Root::strong(array(thread, REFERENCES, 2 * MANY));
        collect(thread, YOUNG);
        let young = array(thread, REFERENCES, MANY);
        (0..MANY).for_each(|index| store(young, 2 + index, Some(node(thread, index))));
        // SAFETY: the ranges lie in the arrays.
        unsafe {
            kiln_move_references(word(old.get(), 2), word(young, 2), MANY * 8);
            kiln_move_references(word(old.get(), 502), word(old.get(), 2), MANY * 8);
        }
        assert!(verify_now(thread).is_ok());
        collect(thread, YOUNG);
        assert!((0..MANY).all(|index| load(old.get(), 502 + index).map(name) == Some(index)));
    });
}

#[test]
fn a_young_collection_reaches_only_what_is_young() {
    run(|thread| {
        let old = many(|index| Root::strong(node(thread, index)));
        collect(thread, FULL);
        store(old[7].get(), 1, Some(node(thread, 0)));
        collect(thread, YOUNG);
        assert_eq!(HEAP.lock().statistics.promoted_size, NODE.base_size.into());
    });
}

#[test]
fn monitor_words_move_with_their_objects_and_are_released() {
    static RELEASED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    run(|thread| {
        collect(thread, FULL);
        on_monitor_death(|word| RELEASED.lock().unwrap().push(word));
        let roots = many(|_| Root::strong(new_object(thread)));
        many(|index| monitor_word(roots[index].get()).store(index as u32 + 1, Relaxed));
        collect(thread, YOUNG);
        assert!((0..MANY).all(|index| monitor_word(roots[index].get()).load(Relaxed) == index as u32 + 1));
        assert!(RELEASED.lock().unwrap().is_empty());
        drop(roots);
        collect(thread, FULL);
        assert!(RELEASED.lock().unwrap().len() >= MOST);
        assert!((0..100 * MANY).all(|_| monitor_word(new_object(thread)).load(Relaxed) == 0));
    });
}

#[test]
fn static_objects_have_monitor_words_and_hash_codes() {
    static OBJECTS: [[usize; 2]; MANY] = [[0; 2]; MANY];
    run(|_| {
        // SAFETY: only their addresses are used.
        let objects = many(|index| unsafe { Object::at(OBJECTS[index].as_ptr() as usize) });
        many(|index| monitor_word(objects[index]).store(index as u32, Relaxed));
        assert!((0..MANY).all(|index| monitor_word(objects[index]).load(Relaxed) == index as u32));
        let hashes: std::collections::HashSet<_> = objects.iter().map(|&object| kiln_gc_hash_code(object)).collect();
        assert!(hashes.len() >= MOST);
    });
}

#[test]
fn allocated_bytes_are_exact_across_collections() {
    run(|thread| {
        let before = (kiln_gc_thread_allocated_bytes(thread), world::kiln_gc_total_allocated_bytes(thread, true));
        let expected: usize =
            (0..5000).map(|index| node(thread, 0).size() + array(thread, BYTES, index * 13).size()).sum();
        assert_eq!(kiln_gc_thread_allocated_bytes(thread) - before.0, expected as u64);
        thread.blocking(|| std::thread::spawn(|| attached(|thread| _ = node(thread, 0))).join().unwrap());
        assert_eq!(world::kiln_gc_total_allocated_bytes(thread, true) - before.1, expected as u64 + 40);
    });
}

#[test]
fn reused_memory_is_zero() {
    run(|thread| {
        for length in (0..3000).map(|index| index * index % 70_001) {
            // SAFETY: these are the array's elements.
            let bytes =
                unsafe { std::slice::from_raw_parts_mut(word(array(thread, BYTES, length), 2).cast::<u8>(), length) };
            assert!(bytes.iter().all(|&byte| byte == 0));
            bytes.fill(0xFF);
        }
    });
}

#[test]
fn an_array_that_cannot_exist_is_refused() {
    run(|thread| {
        const HUGE_ELEMENTS: &Descriptor = &descriptor(16, u16::MAX, 0, 0);
        assert_eq!(kiln_allocate_array(thread, BYTES, usize::MAX), None);
        assert_eq!(kiln_allocate_array(thread, HUGE_ELEMENTS, 0x7000_0000), None);
    });
}

#[test]
fn scattered_survivors_are_compacted_and_memory_goes_back() {
    run(|thread| {
        let mut roots: Vec<_> = (0..60 * MANY).map(|_| Root::strong(array(thread, BYTES, 1000))).collect();
        collect(thread, FULL);
        let committed = HEAP.lock().blocks.committed;
        let mut index = 0..;
        roots.retain(|_| index.next().is_some_and(|index| index % 30 == 0));
        (0..2).for_each(|_| collect(thread, Request::Shrink));
        assert!(committed > 60_000_000 && HEAP.lock().blocks.committed < committed / 2);
    });
}

#[test]
fn free_memory_goes_back_only_once_it_has_been_idle() {
    run(|thread| {
        collect(thread, Request::Shrink);
        let committed_after = |collections| {
            (0..collections).for_each(|_| collect(thread, Request::Generation(0)));
            HEAP.lock().blocks.committed
        };
        let roots: Vec<_> = (0..1000).map(|_| Root::strong(array(thread, BYTES, 100_000))).collect();
        // This ends any marking that the allocations began, which would keep the arrays.
        collect(thread, FULL);
        drop(roots);
        collect_in_background(thread, || {});
        let kept = committed_after(20);
        let left = committed_after(100);
        assert!(kept > 100_000_000 && left < kept / 2, "{kept} bytes, then {left}");
    });
}

#[test]
fn a_native_thread_is_attached_when_it_calls_in_and_its_frames_are_roots() {
    use crate::gc::thread::{kiln_enter_managed, kiln_leave_managed};

    #[inline(never)]
    fn managed_body(thread: Thread) -> usize {
        let object = node(thread, 77);
        let weak = Root::new(handle_kind::WEAK, object);
        collect(thread, FULL);
        assert_eq!(weak.get(), object);
        name(object)
    }
    let call_in = || {
        let mut entry = std::mem::MaybeUninit::uninit();
        let stack_top = entry.as_ptr() as usize;
        let thread = kiln_enter_managed(&mut entry, stack_top);
        let result = managed_body(thread);
        // SAFETY: entering filled it.
        kiln_leave_managed(thread, unsafe { entry.assume_init_ref() });
        (result, thread.context() as usize)
    };
    run(|thread| {
        let (first, second) = thread.blocking(|| std::thread::spawn(move || (call_in(), call_in())).join().unwrap());
        assert_eq!((first.0, first), (77, second));
        let mut attached_threads = 0;
        world::stop(
            thread,
            || true,
            |threads| attached_threads = threads.iter().filter(|other| other.context() as usize == first.1).count(),
        );
        assert_eq!(attached_threads, 0);
    });
}

#[test]
fn medium_objects_reuse_the_blocks_that_pinned_ones_hold() {
    run(|thread| {
        collect(thread, Request::Shrink);
        let before = HEAP.lock().blocks.in_use;
        let _pinned = many(|_| {
            let survivor = (0..40).fold(None, |_, _| Some(array(thread, BYTES, 1000))).unwrap();
            let root = Root::new(handle_kind::PINNED, survivor);
            collect(thread, YOUNG);
            root
        });
        assert!(HEAP.lock().blocks.in_use < before + 4 * MANY * 1000);
    });
}
