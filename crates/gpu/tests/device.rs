//! Uses the whole API on the software GPU. The ignored test does the same on an NVIDIA card.

#![allow(clippy::unwrap_used)]

use std::env;
use std::sync::atomic::Ordering;

use rocspec_gpu::{Device, Error, Grid, Memory, Pattern, Platform, Rows};
use rocspec_launch::{Launcher, Target};

const SOURCE: &str = r#"
extern "C" __global__ void scale(float* values, float by) { values[threadIdx.x] *= by; }
extern "C" __global__ void hold(volatile unsigned* flags) { while (!flags[0]) {} flags[1] = 7; }
"#;

#[test]
fn on_the_software_gpu() {
    if !rocspec_gpu::on_software_gpu() {
        let launcher = Launcher::new(&Target::simulated("gfx942").unwrap()).unwrap();
        let mut again = launcher.command(env::current_exe().unwrap());
        let output = again.args(["--exact", "on_the_software_gpu"]).output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        return assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
    }
    let device = Device::open(Platform::Hip).unwrap();
    let info = device.info();
    assert_eq!((info.arch.as_str(), info.compute_units, info.simulated), ("gfx942", 304, true));
    // Without it, an unknown architecture would go unnoticed.
    assert!(hip_sys::rtc::Comgr::already_loaded().is_some());
    exercise(&device, "hipMalloc failed: out of memory");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn on_an_nvidia_card() {
    assert!(rocspec_gpu::nvidia_card_present());
    let device = Device::open(Platform::Cuda).unwrap();
    assert!(device.info().arch.starts_with("sm_") && device.info().l2_bytes > 0);
    assert!(device.clocks().unwrap().core_mhz > 0);
    exercise(&device, "cuMemAlloc_v2 failed: out of memory");
}

fn exercise(device: &Device, out_of_memory: &str) {
    data_arrives(device);
    kernels_run_and_see_the_host(device);
    mistakes_are_named(device);
    let error = device.buffer(Memory::Device, 1 << 42).unwrap_err().to_string();
    assert!(error.starts_with(out_of_memory), "{error}");
}

fn data_arrives(device: &Device) {
    let stream = device.stream().unwrap();
    let rows = Rows { width: 3, height: 2, pitch: 4 };
    for memory in [Memory::Device, Memory::Pinned, Memory::Managed] {
        let buffer = device.buffer(memory, 8).unwrap();
        for (pattern, word) in [
            (Pattern::D8(1), 0x0101_0101),
            (Pattern::D16(0x0102), 0x0102_0102),
            (Pattern::D32(0xf102_0304), 0xf102_0304),
        ] {
            stream.fill(&buffer, pattern).unwrap();
            assert_eq!(buffer.read::<u32>().unwrap(), [word; 2], "{memory}");
        }
        if memory == Memory::Device {
            stream.fill_2d(&buffer, 9, rows).unwrap();
        } else {
            assert!(matches!(stream.fill_2d(&buffer, 9, rows), Err(Error::Invalid { .. })));
            buffer.write(&[0xf109_0909_u32; 2]).unwrap();
        }
        let host = device.buffer_from(Memory::Pageable, &[5_u8; 8]).unwrap();
        stream.copy_2d(&host, &buffer, rows).unwrap();
        assert_eq!(host.read::<u8>().unwrap(), [9, 9, 9, 5, 9, 9, 9, 5], "{memory}");
        stream.copy(&host, &buffer).unwrap();
        assert_eq!(host.read::<u32>().unwrap(), [0xf109_0909; 2], "{memory}");
    }
}

fn kernels_run_and_see_the_host(device: &Device) {
    let module = device.compile(SOURCE).unwrap();
    let (scale, hold) = (module.kernel("scale").unwrap(), module.kernel("hold").unwrap());
    let (first, second) = (device.stream().unwrap(), device.non_blocking_stream().unwrap());
    let (start, released) = (device.event().unwrap(), device.event().unwrap());
    let values = device.buffer_from(Memory::Device, &[1.0_f32, 2.0]).unwrap();
    let flags = device.flags(2).unwrap();
    // SAFETY: the arguments are the kernel's, and there is a value for each thread.
    unsafe { scale.launch(&second, Grid::linear(1, 2), &[&values, &1.5_f32]).unwrap() };
    start.record(&first).unwrap();
    // SAFETY: the kernel uses two flags.
    unsafe { hold.launch(&first, Grid::linear(1, 1), &[&flags]).unwrap() };
    released.record(&first).unwrap();
    second.wait_for(&released).unwrap();
    let held = (released.is_done(), second.is_done());
    flags[0].store(1, Ordering::SeqCst);
    assert_eq!(held, (Ok(false), Ok(false)));
    second.synchronize().unwrap();
    released.synchronize().unwrap();
    assert_eq!((released.is_done(), flags[1].load(Ordering::SeqCst)), (Ok(true), 7));
    assert!(!released.since(&start).unwrap().is_zero());
    assert_eq!(values.read::<f32>().unwrap(), [1.5, 3.0]);
    assert_eq!(module.kernel("scales").unwrap_err(), Error::NoKernel("scales".into()));
}

fn mistakes_are_named(device: &Device) {
    let error = device.compile("__global__ void f() { mistake; }").unwrap_err();
    assert!(matches!(&error, Error::Compile { log, .. } if log.contains("mistake")), "{error}");
    let [small, large] = [4, 8].map(|bytes| device.buffer(Memory::Device, bytes).unwrap());
    let stream = device.null_stream();
    let error = stream.copy(&small, &large).unwrap_err();
    assert_eq!(error.to_string(), "copy needs 8 bytes, but the buffer has 4");
    let rows = Rows { width: 1, height: usize::MAX, pitch: 2 };
    assert!(matches!(stream.fill_2d(&large, 0, rows), Err(Error::OutOfBounds { .. })));
    assert!(matches!(device.copy(&small, &small), Err(Error::Invalid { .. })));
    assert!(matches!(device.buffer(Memory::Pageable, 0), Err(Error::Invalid { .. })));
}
