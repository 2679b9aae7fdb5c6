//! Follows the workload's calls of the HSA API.
//!
//! One wrapper serves every function: all their arguments and results are passed as machine words,
//! so it hands on as many words as the longest list has. It goes in last, around the other hooks,
//! which call the runtime directly; the tool's own calls therefore never show.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hsa_sys::{Family, Position, api};
use rocspec_hooks::Tables;
use rocspec_record::{Arguments, Domain, Record, Severity};

use super::{note_each, session};
use crate::recorder;

/// How many wrappers there are. They are made in rows of 16.
const CAPACITY: usize = 256;

static FUNCTIONS: LazyLock<Vec<Position>> =
    LazyLock::new(|| api::functions().map(|function| function.position).collect());
/// What each wrapper took the place of.
static WRAPPED: [AtomicUsize; CAPACITY] = [const { AtomicUsize::new(0) }; CAPACITY];

macro_rules! wrappers {
    ($($word:ident)*) => {
        type Function = unsafe extern "C" fn($($word: usize),*) -> usize;

        unsafe extern "C" fn wrapper<const ROW: usize, const COLUMN: usize>(
            $($word: usize),*
        ) -> usize {
            // SAFETY: `wrap` stored this function, and these are its caller's arguments.
            unsafe { call(ROW * 16 + COLUMN, [$($word),*]) }
        }

        /// # Safety
        /// `wrap` has wrapped function `number`, and the words start with its arguments.
        #[inline(never)]
        unsafe fn call(number: usize, [$($word),*]: [usize; api::MAX_ARGUMENT_WORDS]) -> usize {
            // SAFETY: the caller's promise. In the C calling convention a function never looks at
            // the words past its own arguments, nor its caller at a result that it does not have.
            record(FUNCTIONS[number].name, || unsafe {
                std::mem::transmute::<usize, Function>(WRAPPED[number].load(Relaxed))($($word),*)
            })
        }
    };
}

wrappers!(a b c d e f g h i j k l m n o p q r s t u v w x);

macro_rules! grid {
    ($($number:literal)*) => {{
        const fn row<const ROW: usize>() -> [Function; 16] {
            [$(wrapper::<ROW, $number>),*]
        }
        [$(row::<$number>()),*]
    }};
}

static WRAPPERS: [[Function; 16]; CAPACITY / 16] = grid!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// Wraps every known function that the tables hold, and notes those that they hold beyond that.
pub fn wrap(tables: &mut Tables) {
    for ((&position, wrapped), &wrapper) in
        FUNCTIONS.iter().zip(&WRAPPED).zip(WRAPPERS.as_flattened())
    {
        let Some(slot) = tables.address(position) else { continue };
        // SAFETY: the slot lies within its table, and the wrapper can stand for any function.
        let before = unsafe { slot.replace(wrapper as usize) };
        // A runtime that starts again may have kept the table of an extension as we left it.
        if before != wrapper as usize {
            wrapped.store(before, Relaxed);
        }
    }
    if let Some(reason) = &tables.refused {
        let text = format!("some calls of this HSA runtime cannot be traced: {reason}");
        note_each(&[Domain::Hsa], Severity::Missing, &text);
    }
    let known = |family| FUNCTIONS.iter().filter(|position| position.family == family).count();
    let beyond = |family| tables.slots(family).saturating_sub(known(family));
    let unknown: usize = Family::CALLED.into_iter().map(beyond).sum();
    if unknown > 0 {
        let text = format!("functions of this HSA runtime that are too new to trace: {unknown}");
        note_each(&[Domain::Hsa], Severity::Warning, &text);
    }
}

fn record(name: &str, call: impl FnOnce() -> usize) -> usize {
    if !recorder::is_recording(Domain::Hsa) || session::is_forked() {
        return call();
    }
    let (correlation, outer) = (recorder::next_correlation(), recorder::cause());
    let (name, arguments) = (name.as_bytes(), Arguments::default());
    let begin = Record::CallBegin { domain: Domain::Hsa, name, correlation, arguments };
    recorder::write_unordered(&begin);
    // Work belongs to the outermost call, which is the one that the programmer wrote.
    if outer == 0 {
        recorder::replace_cause(correlation);
    }
    let result = call();
    recorder::replace_cause(outer);
    recorder::write_unordered(&Record::CallEnd { correlation, results: arguments });
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_function_has_a_wrapper() {
        assert!(super::FUNCTIONS.len() <= super::CAPACITY);
    }
}
