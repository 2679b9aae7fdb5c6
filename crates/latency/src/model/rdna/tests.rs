use crate::listing::{Line, Listing};
use crate::model::Model;
use crate::prediction::{Cause, Hints, Prediction};
use crate::schedule::{Schedule, Wave};

fn predict(arch: &str, code: &[&str], waves: u32, lds_stride: Option<u32>) -> Vec<Prediction> {
    let line = |text: &&str| Line { text: (*text).to_owned(), ..Line::default() };
    let listing = Listing { lines: code.iter().map(line).collect() };
    let path = (0..code.len() as u32).collect();
    let schedule =
        Schedule { waves: vec![Wave { path, waves_on_simd: Some(waves), ..Wave::default() }] };
    let hints = Hints { lds_stride, ..Hints::default() };
    let predictions = Model::for_arch(arch).unwrap().predict(&listing, &schedule, &hints);
    predictions.into_iter().map(Option::unwrap).collect()
}

fn last(arch: &str, code: &[&str]) -> Prediction {
    predict(arch, code, 1, Some(1)).pop().unwrap()
}

const READ: &str = "ds_load_b32 v0, v1";

#[test]
fn an_instruction_alone_takes_the_cycles_of_its_kind() {
    for (text, cycles) in [
        ("s_mul_i32 s0, s1, s2", [1, 2]),
        ("v_sqrt_f32 v0, v1", [4, 4]),
        ("global_load_b128 v[0:3], v4, s[0:1]", [1, 1]),
        ("global_store_b128 v[4:5], v[0:3], off", [6, 6]),
        ("ds_store_2addr_b64 v0, v[2:3], v[4:5] offset1:1", [5, 5]),
        ("s_delay_alu instid0(VALU_DEP_1)", [0, 0]),
    ] {
        assert_eq!(["gfx1100", "gfx1201"].map(|arch| last(arch, &[text]).best), cycles, "{text}");
    }
}

#[test]
fn a_wait_covers_its_own_counter_alone() {
    let wait = |arch, wait| last(arch, &["s_load_b32 s0, s[2:3], 0x0", READ, wait]).cause;
    assert_eq!(wait("gfx1201", "s_wait_dscnt 0x0"), Cause::LdsWait);
    assert_eq!(wait("gfx1201", "s_wait_kmcnt 0x0"), Cause::MemoryWait);
    assert_eq!(wait("gfx1201", "s_wait_loadcnt 0x0"), Cause::Issue);
    assert_eq!(wait("gfx1100", "s_waitcnt lgkmcnt(0)"), Cause::MemoryWait);
}

#[test]
fn a_delay_for_an_operand_shortens_the_next_wait() {
    let (add, wait) = ("v_add_f32 v5, v5, v5", "s_wait_dscnt 0x0");
    let plain = last("gfx1201", &[READ, add, add, wait]);
    let delayed = last("gfx1201", &[READ, add, "s_delay_alu instid0(VALU_DEP_1)", add, wait]);
    assert_eq!(plain.best - delayed.best, 4);
}

#[test]
fn conflicts_and_wide_waves_lengthen_a_wait_and_company_widens_it() {
    let wait = "s_wait_dscnt 0x0";
    let alone = last("gfx1201", &[READ, wait]);
    let strided = predict("gfx1201", &[READ, wait], 1, Some(8))[1];
    assert_eq!((strided.best, strided.cause), (alone.best + 7, Cause::BankConflict));
    assert_eq!(last("gfx1201", &["s_mov_b64 exec, -1", READ, wait]).best, alone.best + 2);
    let crowded = predict("gfx1201", &[READ, wait], 8, Some(1))[1];
    assert!(crowded.max > alone.max && crowded.risk == Cause::OtherWaves, "{crowded:?}");
}

#[test]
fn matrix_instructions_stall_once_their_queue_is_full() {
    let code = ["v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]"; 12];
    let predictions = predict("gfx1201", &code, 1, None);
    assert_eq!(predictions[3].best, 16);
    assert_eq!((predictions[11].best, predictions[11].cause), (31, Cause::MatrixPipeline));
}

#[test]
fn other_waves_hold_up_only_the_start_of_a_vector_run() {
    let predictions = predict("gfx1100", &["v_mov_b32 v0, 0", "v_mov_b32 v1, 0"], 4, None);
    assert_eq!([predictions[0].max, predictions[1].max], [7, 1]);
}
