//! libFuzzer on the reader that `FUZZ_READER` names.

#![no_main]

use std::sync::{LazyLock, Once};
use std::{env, fs, panic};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use rocspec_fuzz_readers::{READERS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let name = env::var("FUZZ_READER").unwrap_or_default();
    READERS.iter().find(|(known, _)| *known == name).expect("FUZZ_READER names a reader").1
});

/// Changing a byte at a time hardly ever makes these out of a number in text.
const EDGES: &str = "0 1 -1 255 256 65535 65536 2147483647 -2147483648 4294967295 4294967296 \
    9223372036854775807 -9223372036854775808 9223372036854775808 18446744073709551615 \
    0xffffffff 0.5 1e-320 1e308 inf nan";

thread_local! {
    static LAST_PANIC: std::cell::Cell<(String, String)> = Default::default();
}

// A panic does not end the run, since it takes a build to get past it. The first input that panics
// at each place is kept in the current folder.
fuzz_target!(|input: &[u8]| {
    static HOOK: Once = Once::new();
    let reader = *READER;
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| {
            let place = info.location().map(ToString::to_string).unwrap_or_default();
            LAST_PANIC.set((place.replace(['/', ':'], "-"), info.to_string()));
        }));
    });
    if panic::catch_unwind(|| reader(input).map_err(|error| error.to_string())).is_err() {
        let (place, message) = LAST_PANIC.take();
        if !fs::exists(format!("panic{place}")).unwrap_or(false) {
            eprintln!("{message}");
            fs::write(format!("panic{place}"), input).expect("the folder is writable");
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let with_edge = seed.is_multiple_of(3).then(|| with_edge(&data[..size], seed as usize / 3));
    match with_edge.flatten().filter(|changed| changed.len() <= most) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
});

/// `input` with one of its numbers replaced by one of the [`EDGES`].
fn with_edge(input: &[u8], choice: usize) -> Option<Vec<u8>> {
    let edges: Vec<_> = EDGES.split(' ').collect();
    let from = (choice / edges.len()).checked_rem(input.len())?;
    let digit = from + input[from..].iter().position(u8::is_ascii_digit)?;
    let start = digit - input[..digit].iter().rev().take_while(|it| it.is_ascii_digit()).count();
    let end = digit + input[digit..].iter().take_while(|it| it.is_ascii_digit()).count();
    Some([&input[..start], edges[choice % edges.len()].as_bytes(), &input[end..]].concat())
}
