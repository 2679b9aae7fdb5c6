//! Counts the primes below 100,000 on several threads: `markers-workload [THREADS]`, 4 by default.
//!
//! The range `count primes` encloses a `worker` on each thread, with five `block` ranges in each
//! and a `sieve` in each of those. The check that follows is paused, so `verify` is not recorded.

use std::ops::Range;
use std::process::ExitCode;
use std::{env, thread};

const LIMIT: usize = 100_000;
const BLOCKS_PER_THREAD: usize = 5;

fn main() -> ExitCode {
    let threads = env::args().nth(1).map_or(Ok(4), |count| count.parse());
    let Ok(threads @ 1..=64) = threads else {
        eprintln!("usage: markers-workload [THREADS], from 1 to 64");
        return ExitCode::from(2);
    };

    let found = count_on_threads(threads);
    roctx::mark(&format!("primes: {found}"));

    let expected = {
        let _paused = roctx::paused();
        let _verify = roctx::range("verify");
        (2..LIMIT).filter(|&n| (2..=n.isqrt()).all(|divisor| n % divisor != 0)).count()
    };
    if found != expected {
        println!("FAIL: {found} primes, expected {expected}");
        return ExitCode::FAILURE;
    }
    println!("PASS: {found} primes");
    ExitCode::SUCCESS
}

fn count_on_threads(threads: usize) -> usize {
    let _all = roctx::start("count primes");
    let edge = move |block: usize| (LIMIT * block / (threads * BLOCKS_PER_THREAD)).max(2);
    let work = move |worker: usize| -> usize {
        roctx::name_thread(&format!("worker {worker}"));
        let _worker = roctx::range("worker");
        let blocks = (worker..threads * BLOCKS_PER_THREAD).step_by(threads);
        blocks.map(|block| count_in_block(edge(block)..edge(block + 1))).sum()
    };
    let workers: Vec<_> = (0..threads).map(|worker| thread::spawn(move || work(worker))).collect();
    workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).sum()
}

fn count_in_block(numbers: Range<usize>) -> usize {
    let _block = roctx::range("block");
    sieve(numbers).into_iter().filter(|&is_prime| is_prime).count()
}

fn sieve(numbers: Range<usize>) -> Vec<bool> {
    let _sieve = roctx::range("sieve");
    let mut is_prime = vec![true; numbers.len()];
    for divisor in 2..=numbers.end.isqrt() {
        let first = numbers.start.next_multiple_of(divisor).max(divisor * divisor);
        for multiple in (first..numbers.end).step_by(divisor) {
            is_prime[multiple - numbers.start] = false;
        }
    }
    is_prime
}
