//! Having the system supply a growing heap's pages before they are needed.
//!
//! In a virtual machine the first touch of a huge page can take milliseconds, which is longer than a pause.

use super::space::CHUNK;
use crate::platform::{self, Condvar, Mutex};
use alloc::collections::VecDeque;

struct Requests {
    chunks: VecDeque<usize>,
    has_thread: bool,
}

static REQUESTS: Mutex<Requests> = Mutex::new(Requests { chunks: VecDeque::new(), has_thread: false });
static HAS_REQUEST: Condvar = Condvar::new();

/// Takes the address of a chunk, which may be used at once.
pub fn request(chunk: usize) {
    let mut requests = REQUESTS.lock();
    requests.has_thread = requests.has_thread || platform::spawn(0, serve).is_ok();
    if requests.has_thread {
        requests.chunks.push_back(chunk);
        drop(requests);
        HAS_REQUEST.notify_one();
    }
}

fn serve() {
    platform::name_thread("kiln pager".chars());
    platform::give_way_on_waking();
    loop {
        let mut requests = REQUESTS.lock();
        let chunk = loop {
            match requests.chunks.pop_front() {
                Some(chunk) => break chunk,
                None => requests = HAS_REQUEST.wait(requests),
            }
        };
        drop(requests);
        platform::populate(chunk, CHUNK);
    }
}
