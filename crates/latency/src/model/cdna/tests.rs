//! Each mechanism on a few made-up instructions.

use std::sync::Arc;

use crate::listing::{Line, Listing};
use crate::model::Model;
use crate::prediction::{Cause, Hints, Prediction};
use crate::schedule::{Place, Schedule, Wave};

const ADD: &str = "v_add_f32 v0, v1, v2";
const MATRIX: &str = "v_mfma_f32_32x32x16_bf16 v[0:15], v[16:19], v[20:23], v[0:15]";
const READ: &str = "ds_read_b32 v0, v1";
const LOAD: &str = "buffer_load_dwordx4 v[0:3], v4, s[0:3], 0 offen";
const LDS_DONE: &str = "s_waitcnt lgkmcnt(0)";

fn listing(texts: &[&str]) -> Listing {
    let line = |text: &&str| Line { text: (*text).to_owned(), ..Line::default() };
    Listing { lines: texts.iter().map(line).collect() }
}

/// A wave for each path, four to a work-group.
fn schedule(paths: impl IntoIterator<Item = Arc<[u32]>>) -> Schedule {
    let wave = |(path, id): (_, u32)| {
        let place = Place { simd: id % 4, slot: id / 4, ..Place::default() };
        Wave { place, path, ..Wave::default() }
    };
    Schedule { waves: paths.into_iter().zip(0..).map(wave).collect() }
}

fn predict(arch: &str, listing: &Listing, schedule: &Schedule, hints: &Hints) -> Vec<Prediction> {
    Model::for_arch(arch).unwrap().predict(listing, schedule, hints).into_iter().flatten().collect()
}

fn straight(arch: &str, texts: &[&str], waves: usize, lds_stride: Option<u32>) -> Vec<Prediction> {
    let schedule = schedule(vec![(0..texts.len() as u32).collect(); waves]);
    predict(arch, &listing(texts), &schedule, &Hints { lds_stride, ..Hints::default() })
}

fn best(predictions: &[Prediction]) -> Vec<u64> {
    predictions.iter().map(|prediction| prediction.best).collect()
}

fn alone(texts: &[&str]) -> Vec<u64> {
    best(&straight("gfx950", texts, 1, None))
}

#[test]
fn each_class_has_its_cycles_of_issue() {
    for (text, cycles) in [
        (ADD, 4),
        ("v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]", 4),
        ("v_exp_f32_e32 v0, v1", 8),
        ("v_rcp_f64_e32 v[0:1], v[2:3]", 16),
        ("v_permlane32_swap_b32_e32 v0, v1", 8),
        ("v_fma_mixhi_f16 v0, v1, v2, v3", 8),
        ("v_mad_u32_u16 v0, v1, v2, v3", 4),
        ("s_nop 5", 24),
        ("ds_write_b32 v0, v1", 8),
        ("ds_write_b128 v0, v[0:3]", 20),
        ("ds_bpermute_b32 v0, v1, v2", 8),
        ("ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)", 4),
    ] {
        assert_eq!(alone(&[text]), [cycles], "{text}");
    }
}

#[test]
fn a_matrix_instruction_waits_for_the_passes_of_the_last() {
    for (arch, text, cycles) in [
        ("gfx950", MATRIX, 32),
        ("gfx950", "v_mfma_f32_16x16x32_f16", 16),
        ("gfx950", "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[0:7], v[0:7], 0", 64),
        ("gfx950", "v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[0:3], v[0:3], 0 cbsz:4 blgp:4", 32),
        ("gfx950", "v_mfma_f64_16x16x4_f64", 64),
        ("gfx942", "v_mfma_f64_16x16x4_f64", 32),
        ("gfx942", "v_mfma_f64_4x4x4_4b_f64", 16),
        ("gfx942", "v_mfma_f32_32x32x2_f32", 64),
        ("gfx942", "v_mfma_f32_32x32x4_2b_f16", 64),
        ("gfx942", "v_mfma_f32_32x32x4_xf32", 32),
        ("gfx942", "v_mfma_f32_4x4x4_16b_f16", 8),
        ("gfx942", "v_mfma_f32_32x32x8_f16", 32),
        ("gfx90a", "v_mfma_f32_32x32x8f16", 64),
    ] {
        let second = straight(arch, &[text; 3], 1, None)[1];
        assert_eq!((second.best, second.cause), (cycles, Cause::MatrixPipeline), "{arch} {text}");
    }
}

#[test]
fn plain_arithmetic_runs_beside_the_matrix_pipeline_and_packed_does_not() {
    assert_eq!(alone(&[MATRIX, ADD, ADD, MATRIX]), [4, 8, 4, 20]);
    assert_eq!(alone(&[MATRIX, "v_pk_mul_f32 v[0:1], v[2:3], v[4:5]"]), [4, 44]);
    assert_eq!(alone(&[MATRIX, READ]), [4, 8]);
    assert_eq!(alone(&["v_mfma_f64_16x16x4_f64", ADD]), [4, 64]);
}

#[test]
fn a_wait_pays_what_is_left_of_the_lds_latency() {
    assert_eq!(alone(&[READ, LDS_DONE, LDS_DONE]), [4, 44, 4]);
    assert_eq!(alone(&[READ, ADD, ADD, LDS_DONE]), [4, 4, 4, 36]);
    assert_eq!(alone(&[READ, "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(0)"]), [4, 4, 4]);
    assert_eq!(alone(&[READ, "s_nop 3", READ, "s_waitcnt lgkmcnt(1)", LDS_DONE])[3..], [24, 20]);
}

#[test]
fn an_lds_instruction_leaves_late_after_a_vector_one() {
    // Both reads are done in order, so the gap between them shows in the second wait.
    let gap = |between| alone(&[READ, between, READ, "s_waitcnt lgkmcnt(1)", LDS_DONE])[4];
    assert_eq!((gap("s_mov_b32 s0, 0"), gap(ADD)), (8, 16));
}

#[test]
fn bank_conflicts_lengthen_the_wait_and_fill_the_queue() {
    let texts = [&[READ; 12][..], &[LDS_DONE]].concat();
    let [free, crowded] = [1, 16].map(|stride| straight("gfx950", &texts, 1, Some(stride)));
    assert_eq!(best(&free)[7..], [4, 4, 4, 4, 4, 44]);
    assert_eq!(best(&crowded)[7..12], [4, 4, 32, 32, 32]);
    assert_eq!((crowded[12].best, crowded[12].cause), (296, Cause::BankConflict));
    // Without a stride, conflicts are a risk and no more.
    let unknown = straight("gfx950", &texts, 1, None)[12];
    assert_eq!((unknown.best, unknown.risk), (44, Cause::BankConflict));
    assert!(unknown.max > 2 * free[12].max);
}

#[test]
fn two_simds_share_a_bus_to_the_lds() {
    let last = |waves| straight("gfx950", &["ds_write_b32 v0, v1"; 6], waves, Some(1))[5];
    assert_eq!((last(1).best, last(4).best, last(4).cause), (8, 16, Cause::LdsQueue));
}

#[test]
fn a_full_memory_queue_moves_at_the_width_of_its_loads() {
    for (load, cycles) in [(LOAD, 16), ("global_load_dwordx2 v[0:1], v[2:3], off", 8)] {
        let all = alone(&[load; 80]);
        assert_eq!((all[1], all[79]), (4, cycles), "{load}");
    }
}

#[test]
fn what_memory_decides_has_a_wide_range_and_arithmetic_has_none() {
    let all = straight("gfx950", &[LOAD, "s_waitcnt vmcnt(0)", ADD], 1, None);
    assert_eq!(all[1].cause, Cause::MemoryWait);
    assert!(all[1].min < 100 && all[1].best > 100 && all[1].max > 2000, "{:?}", all[1]);
    assert_eq!((all[2].min, all[2].max), (4, 4));
}

#[test]
fn a_scalar_load_misses_once_in_each_line() {
    let load = ["0x0", "0x8", "0x40"].map(|at| format!("s_load_dword s2, s[0:1], {at}"));
    let all = alone(&[&load[0], LDS_DONE, &load[1], LDS_DONE, &load[2], LDS_DONE]);
    assert!(all[1] > 300 && all[3] == 36 && all[5] == all[1], "{all:?}");
}

#[test]
fn a_barrier_waits_for_the_slowest_wave_but_not_for_one_that_ended() {
    let listing = listing(&["s_sleep 10", "s_barrier", "s_endpgm"]);
    let barrier = |other: &[u32]| {
        let schedule = schedule([&[1, 2][..], &[1, 2], &[1, 2], other].map(Arc::from));
        let all =
            Model::for_arch("gfx950").unwrap().predict(&listing, &schedule, &Hints::default());
        all[1].unwrap().best
    };
    let (late, gone) = (barrier(&[0, 1, 2]), barrier(&[2]));
    assert!(late > 600 && gone < 64, "{late} and {gone}");
}

#[test]
fn waves_on_one_simd_share_its_matrix_pipeline() {
    let texts = [MATRIX, "s_nop 7"].repeat(8);
    let worst = |waves| straight("gfx950", &texts, waves, None)[8].max;
    assert!(worst(8) >= worst(4) + 16, "{} against {}", worst(8), worst(4));
}

#[test]
fn a_jump_is_charged_to_a_nop_and_not_to_arithmetic() {
    let listing = listing(&["s_branch 1", ADD, "s_nop 0", "s_branch 1", ADD, ADD]);
    let all = predict("gfx950", &listing, &schedule([[0, 2, 3, 5].into()]), &Hints::default());
    assert_eq!(best(&all), [4, 20, 4, 4]);
}

#[test]
fn long_instructions_drain_the_instruction_buffer() {
    let wait = |bytes: u64| {
        let mut listing = listing(&[&[READ][..], &[ADD; 8], &[LDS_DONE]].concat());
        (listing.lines.iter_mut().zip(0..)).for_each(|(line, n)| line.address = Some(n * bytes));
        predict("gfx950", &listing, &schedule([(0..10).collect()]), &Hints::default())[9].best
    };
    assert!(wait(16) < wait(4), "{} against {}", wait(16), wait(4));
}

#[test]
fn a_long_loop_of_many_waves_is_cut_short_and_every_path_is_covered() {
    let long: Arc<[u32]> = (0..100_000).map(|step| step % 2).collect();
    let schedule = schedule(vec![long; 4000].into_iter().chain([[2].into()]));
    let casts = super::cast::choose(&schedule, 4);
    assert!(casts.iter().flat_map(|cast| &cast.paths).map(|path| path.len()).sum::<usize>() < 400);
    let all = Model::for_arch("gfx950").unwrap().predict(
        &listing(&[ADD; 4]),
        &schedule,
        &Hints::default(),
    );
    assert_eq!(all.iter().map(Option::is_some).collect::<Vec<_>>(), [true, true, true, false]);
}
