//! Tells `kiln build --pgo` which methods its training run interprets, so that the next build can compile them.

use kiln_import::is_made_at_run_time;
use kiln_types::Method;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

pub fn note(method: Method) {
    static LIST: LazyLock<Option<File>> =
        LazyLock::new(|| File::options().append(true).open(std::env::var_os("KILN_TRAINING_INTERPRETED")?).ok());
    if let Some(mut list) = LIST.as_ref().filter(|_| !is_made_at_run_time(method))
        && let Some(reference) = method.lasting_reference()
    {
        // A line that is lost only leaves its method interpreted.
        _ = list.write_all((reference.join("\t") + "\n").as_bytes());
    }
}
