//! What the environment and the program's `runtimeconfig.json` tell the collector. The environment comes first.

use crate::platform;
use core::ffi::CStr;
use kiln_abi::ProgramImage;

const SMALLEST_CONTAINER_HEAP: usize = 20 << 20;

pub fn heap_limit(image: &ProgramImage) -> usize {
    let chosen = |name, configured: u64| Some(number(name, 16).unwrap_or(configured as usize)).filter(|&it| it != 0);
    chosen(c"DOTNET_GCHeapHardLimit", image.heap_limit).unwrap_or_else(|| {
        let percent = chosen(c"DOTNET_GCHeapHardLimitPercent", image.heap_limit_percent);
        share_of_memory(percent, platform::container_memory(), platform::physical_memory())
    })
}

fn share_of_memory(percent: Option<usize>, container: Option<usize>, machine: usize) -> usize {
    match (percent, container) {
        (Some(percent @ ..100), _) => container.unwrap_or(machine) / 100 * percent,
        (_, Some(container)) => (container / 4 * 3).max(SMALLEST_CONTAINER_HEAP),
        (_, None) => machine,
    }
}

pub fn is_concurrent(image: &ProgramImage) -> bool {
    number(c"DOTNET_gcConcurrent", 16).map_or(image.is_batch == 0, |setting| setting != 0)
}

pub fn stress_period() -> Option<usize> {
    number(c"KILN_GC_STRESS", 10)
}

fn number(name: &CStr, radix: u32) -> Option<usize> {
    let text = platform::environment_variable(name)?.to_bytes();
    let digits = if radix == 16 { text.strip_prefix(b"0x").unwrap_or(text) } else { text };
    match str::from_utf8(digits).map(|digits| usize::from_str_radix(digits, radix)) {
        _ if text.is_empty() => None,
        Ok(Ok(number)) => Some(number),
        _ => platform::fatal(format_args!("{} must be a number in base {radix}", name.to_str().unwrap_or_default())),
    }
}

#[cfg(test)]
mod tests {
    use super::share_of_memory;

    #[test]
    fn a_container_leaves_a_quarter_of_its_memory_outside_the_heap() {
        assert_eq!(share_of_memory(None, Some(400 << 20), 8 << 30), 300 << 20);
        assert_eq!(share_of_memory(None, Some(16 << 20), 8 << 30), 20 << 20);
        assert_eq!(share_of_memory(Some(10), Some(400 << 20), 8 << 30), 40 << 20);
        assert_eq!(share_of_memory(None, None, 8 << 30), 8 << 30);
    }
}
