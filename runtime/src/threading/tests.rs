use super::monitor::*;
use super::parking::outcome::*;
use super::thread::*;
use super::waitable::*;
use crate::gc::{Thread, testing};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const FOR_EVER: i32 = -1;

type Body<'a> = (Record, &'a dyn Fn(Thread, Record));

/// Runs `body` on `count` new threads, and `meanwhile` on this one.
fn together(thread: Thread, count: usize, body: impl Fn(Thread, Record), meanwhile: impl FnOnce(&[Record])) {
    extern "C" fn run(thread: Thread, body: usize) {
        // SAFETY: `together` keeps the body until this thread has ended.
        let (record, body) = unsafe { *(body as *const Body) };
        body(thread, record);
    }

    let records: Vec<Record> = (0..count).map(|_| kiln_thread_create()).collect();
    let bodies: Vec<Body> = records.iter().map(|&record| (record, &body as _)).collect();
    for body in &bodies {
        assert!(kiln_thread_start(body.0, 0, run, std::ptr::from_ref(body) as usize));
    }
    meanwhile(&records);
    let me = kiln_thread_create();
    for record in records {
        assert_eq!(kiln_thread_join(thread, me, record, FOR_EVER), SIGNALED);
    }
}

fn until_parked(records: &[Record]) {
    while !records.iter().all(|record| record.parker.is_parked()) {
        std::thread::yield_now();
    }
}

#[test]
fn a_monitor_excludes_other_threads() {
    testing::run(|thread| {
        let (object, total) = (testing::new_object(thread), AtomicU32::new(0));
        let add = |thread, me: Record| {
            for round in 0..20_000 {
                if !kiln_monitor_try_enter(object, me.id) {
                    assert_eq!(kiln_monitor_enter(thread, me, object, FOR_EVER), SIGNALED);
                }
                let before = total.load(Relaxed);
                if round % 500 == 0 {
                    std::thread::yield_now();
                }
                total.store(before + 1, Relaxed);
                assert!(kiln_monitor_exit(object, me.id));
            }
        };
        together(thread, 4, add, |_| {});
        assert_eq!(total.load(Relaxed), 80_000);
    });
}

#[test]
fn depths_and_ids_beyond_the_lock_word_are_counted() {
    testing::run(|thread| {
        let object = testing::new_object(thread);
        for id in [1, 1 << 30] {
            assert!((0..1000).all(|_| kiln_monitor_try_enter(object, id)));
            assert!(!kiln_monitor_try_enter(object, 2) && !kiln_monitor_exit(object, 2));
            assert!((0..1000).all(|_| kiln_monitor_exit(object, id)));
            assert!(!kiln_monitor_is_entered(object, id) && !kiln_monitor_exit(object, id));
        }
    });
}

#[test]
fn a_pulse_reaches_every_waiter_and_restores_its_depth() {
    testing::run(|thread| {
        let (object, me) = (testing::new_object(thread), kiln_thread_create());
        assert_eq!(kiln_monitor_wait(thread, me, object, 0), NOT_OWNER);
        let wait = |thread, me: Record| {
            while !kiln_monitor_try_enter(object, me.id) {}
            assert!(kiln_monitor_try_enter(object, me.id));
            assert_eq!(kiln_monitor_wait(thread, me, object, FOR_EVER), SIGNALED);
            assert!(kiln_monitor_exit(object, me.id) && kiln_monitor_exit(object, me.id));
        };
        together(thread, 3, wait, |waiters| {
            until_parked(waiters);
            assert!(kiln_monitor_try_enter(object, me.id));
            assert!(kiln_monitor_pulse(object, me.id, true) && kiln_monitor_exit(object, me.id));
        });
    });
}

#[test]
fn an_event_that_is_reset_at_once_still_wakes_its_waiters() {
    testing::run(|thread| {
        let event = kiln_event_create(true, false);
        let wait = |thread, me| assert_eq!(kiln_wait_one(thread, me, event, FOR_EVER, true), SIGNALED);
        together(thread, 3, wait, |waiters| {
            until_parked(waiters);
            kiln_event_set(event, true);
            kiln_event_set(event, false);
        });
    });
}

#[test]
fn waiting_for_all_takes_all_or_nothing() {
    testing::run(|thread| {
        let me = kiln_thread_create();
        let objects = [kiln_event_create(false, false), kiln_semaphore_create(1, 1)];
        // SAFETY: the two handles differ.
        let wait = |all| unsafe { kiln_wait_many(thread, me, objects.as_ptr(), 2, all, 1) };
        assert_eq!([wait(true), wait(false), wait(false)], [TIMED_OUT, SIGNALED + 1, TIMED_OUT]);
        kiln_event_set(objects[0], true);
        assert_eq!([1, 1].map(|count| kiln_waitable_release(me, objects[1], count)), [0, -1]);
        assert_eq!([wait(true), wait(false)], [SIGNALED, TIMED_OUT]);
    });
}

#[test]
fn a_thread_that_ends_abandons_its_mutexes() {
    testing::run(|thread| {
        let (mutex, me) = (kiln_mutex_create(None), kiln_thread_create());
        together(thread, 1, |thread, me| assert_eq!(kiln_wait_one(thread, me, mutex, 0, true), SIGNALED), |_| {});
        assert_eq!([0, 0].map(|time| kiln_wait_one(thread, me, mutex, time, true)), [ABANDONED, SIGNALED]);
        assert_eq!([1, 1, 1].map(|count| kiln_waitable_release(me, mutex, count)), [0, 0, -1]);
    });
}

#[test]
fn an_interrupt_ends_one_wait() {
    testing::run(|thread| {
        let sleep = |thread, me| {
            assert_eq!([FOR_EVER, 1].map(|time| kiln_thread_sleep(thread, me, time)), [INTERRUPTED, TIMED_OUT]);
        };
        together(thread, 1, sleep, |sleepers| kiln_thread_interrupt(sleepers[0]));
    });
}
