//! Sums squares in two tasks that take turns on one thread. Every range comes from
//! `#[roctx::instrument]` or from a span of `tracing`.

use std::future::poll_fn;
use std::pin::pin;
use std::process::ExitCode;
use std::task::{Context, Poll, Waker};

use tracing::{Instrument, info, info_span};
use tracing_subscriber::prelude::*;

#[roctx::instrument]
fn square(number: u64) -> u64 {
    number * number
}

#[roctx::instrument(&format!("sum to {last}"))]
async fn sum_of_squares(last: u64) -> u64 {
    let mut sum = 0;
    for number in 1..=last {
        sum += square(number);
        give_way().await;
    }
    sum
}

async fn give_way() {
    let mut waited = false;
    poll_fn(|_| if std::mem::replace(&mut waited, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}

#[roctx::instrument("take turns")]
fn run_both(first: impl Future<Output = u64>, second: impl Future<Output = u64>) -> [u64; 2] {
    let mut tasks: [std::pin::Pin<&mut dyn Future<Output = u64>>; 2] = [pin!(first), pin!(second)];
    let mut results = [Poll::Pending; 2];
    loop {
        for (task, result) in tasks.iter_mut().zip(&mut results) {
            if result.is_pending() {
                *result = task.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            }
        }
        if let [Poll::Ready(first), Poll::Ready(second)] = results {
            return [first, second];
        }
    }
}

fn main() -> ExitCode {
    tracing_subscriber::registry().with(roctx::TracingLayer).init();

    let short = sum_of_squares(2);
    let long = sum_of_squares(4).instrument(info_span!("poll"));
    info!("created");
    let sums = run_both(short, long);

    // The outer span is left first.
    let (check, report) = (info_span!("check").entered(), info_span!("report").entered());
    let is_right = sums == [5, 30];
    drop(check);
    info!("sums: {sums:?}");
    drop(report);

    println!("{}", if is_right { "PASS" } else { "FAIL" });
    if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
