//! Opens a device through HIP.

use std::ffi::{c_uint, c_void};
use std::path::Path;
use std::{mem, ptr};

use hip_sys::rtc::{Comgr, Rtc};
use hip_sys::{CopyKind, DeviceProperties, HOST_COHERENT, HOST_MAPPED, Hip, Status, Stream};

use super::{Answer, Compiler, Driver, Functions, Named, Vendor, field, string};
use crate::{Buffer, Clocks, DeviceInfo, Error, Platform, Result, Rows, Sensors};

struct Amd {
    hip: Hip,
    /// The architecture with its features.
    target: String,
    major_version: i32,
    /// As sysfs names it, such as `0000:c1:00.0`.
    pci_address: String,
}

pub fn open() -> Result<Driver> {
    let hip = Hip::load(Path::new(""))?;
    let mut amd = Amd { hip, target: String::new(), major_version: 0, pci_address: String::new() };
    let (mut count, mut device, mut version) = (0, 0, 0);
    // SAFETY: the properties are plain numbers, and each call writes one value of the type it is given.
    let properties = unsafe {
        let (hip, mut properties) = (&amd.hip, mem::zeroed::<DeviceProperties>());
        amd.check(("hipGetDeviceCount", (hip.hipGetDeviceCount)(&mut count)))?;
        amd.check(("hipGetDevice", (hip.hipGetDevice)(&mut device)))?;
        amd.check(("hipRuntimeGetVersion", (hip.hipRuntimeGetVersion)(&mut version)))?;
        let status = (hip.hipGetDevicePropertiesR0600)(&mut properties, device);
        amd.check(("hipGetDeviceProperties", status))?;
        properties
    };
    amd.target = field(&properties.arch_name);
    let DeviceProperties { pci_domain, pci_bus, pci_device, .. } = properties;
    amd.pci_address = format!("{pci_domain:04x}:{pci_bus:02x}:{pci_device:02x}.0");
    amd.major_version = version / 10_000_000;
    let version =
        format!("{}.{}.{}", amd.major_version, version / 100_000 % 100, version % 100_000);
    let info = DeviceInfo {
        platform: Platform::Hip,
        name: field(&properties.name),
        arch: without_features(&amd.target).to_owned(),
        compute_units: properties.multiprocessors.cast_unsigned(),
        wave_size: properties.warp_size.cast_unsigned(),
        memory_bytes: properties.total_memory,
        l2_bytes: properties.l2_bytes.cast_unsigned() as usize,
        clock_mhz: properties.clock_rate.cast_unsigned() / 1000,
        memory_clock_mhz: properties.memory_clock_rate.cast_unsigned() / 1000,
        memory_bus_bits: properties.memory_bus_bits.cast_unsigned(),
        versions: vec![("HIP", version)],
        simulated: crate::on_software_gpu(),
    };
    Ok(Driver { functions: Functions::of_hip(&amd.hip), vendor: Box::new(amd), info })
}

fn without_features(target: &str) -> &str {
    target.split_once(':').map_or(target, |(arch, _)| arch)
}

/// Whether the compiler behind hipRTC lists `arch`.
fn is_known(comgr: &Comgr, arch: &str) -> bool {
    let (mut count, suffix) = (0, format!("--{arch}"));
    // SAFETY: each call writes one value, and a name is a static C string. A failure writes nothing.
    unsafe {
        (comgr.amd_comgr_get_isa_count)(&mut count);
        (0..count).any(|index| {
            let mut name = ptr::null();
            (comgr.amd_comgr_get_isa_name)(index, &mut name);
            string(name).is_some_and(|name| without_features(&name).ends_with(&suffix))
        })
    }
}

impl Vendor for Amd {
    fn describe(&self, status: Status) -> Option<String> {
        // SAFETY: HIP answers with a static C string.
        unsafe { string((self.hip.hipGetErrorString)(status)) }
    }

    fn coherent_flags(&self) -> c_uint {
        HOST_MAPPED | HOST_COHERENT
    }

    fn clocks(&self) -> Option<Clocks> {
        None
    }

    fn sensors(&self) -> Option<Sensors> {
        Sensors::of_amdgpu(&Path::new("/sys/bus/pci/devices").join(&self.pci_address))
    }

    fn compiler(&self) -> Result<Compiler> {
        let rtc = Rtc::load(Path::new(""), self.major_version)?;
        // hipRTC crashes on an architecture that it does not know.
        let arch = without_features(&self.target);
        if Comgr::already_loaded().is_some_and(|comgr| !is_known(&comgr, arch)) {
            return Err(Error::UnknownArch(arch.to_owned()));
        }
        macro_rules! named {
            ($name:ident) => {
                Named { name: stringify!($name), function: rtc.$name }
            };
        }
        Ok(Compiler {
            options: vec![format!("--offload-arch={}", self.target), "-O3".to_owned()],
            describe: named!(hiprtcGetErrorString),
            create: named!(hiprtcCreateProgram),
            compile: named!(hiprtcCompileProgram),
            log: (named!(hiprtcGetProgramLogSize), named!(hiprtcGetProgramLog)),
            code: (named!(hiprtcGetCodeSize), named!(hiprtcGetCode)),
            destroy: named!(hiprtcDestroyProgram),
        })
    }

    unsafe fn copy(&self, to: *mut c_void, from: *const c_void, bytes: usize) -> Answer {
        // SAFETY: the caller's promise.
        ("hipMemcpy", unsafe { (self.hip.hipMemcpy)(to, from, bytes, CopyKind::Default) })
    }

    unsafe fn copy_async(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        stream: Stream,
    ) -> Answer {
        // SAFETY: the caller's promise.
        let status =
            unsafe { (self.hip.hipMemcpyAsync)(to, from, bytes, CopyKind::Default, stream) };
        ("hipMemcpyAsync", status)
    }

    unsafe fn copy_2d_async(
        &self,
        to: &Buffer,
        from: &Buffer,
        rows: Rows,
        stream: Stream,
    ) -> Answer {
        let (to, from, kind) = (to.as_raw(), from.as_raw(), CopyKind::Default);
        let Rows { width, height, pitch } = rows;
        // SAFETY: the caller's promise.
        let status = unsafe {
            (self.hip.hipMemcpy2DAsync)(to, pitch, from, pitch, width, height, kind, stream)
        };
        ("hipMemcpy2DAsync", status)
    }

    unsafe fn fill_2d_async(
        &self,
        to: *mut c_void,
        byte: u8,
        rows: Rows,
        stream: Stream,
    ) -> Answer {
        let Rows { width, height, pitch } = rows;
        // SAFETY: the caller's promise.
        let status =
            unsafe { (self.hip.hipMemset2DAsync)(to, pitch, byte.into(), width, height, stream) };
        ("hipMemset2DAsync", status)
    }
}

#[cfg(test)]
mod tests {
    use rocspec_launch::{Launcher, Target};

    use super::*;

    #[test]
    fn an_architecture_newer_than_the_compiler_is_noticed() -> Result<(), Box<dyn std::error::Error>>
    {
        let launcher = Launcher::new(&Target::simulated("gfx942")?)?;
        let path = launcher.toolchain().library_dir().join("libamd_comgr.so.2");
        // SAFETY: its initialisers ask nothing of the thread that loads it.
        let _library = unsafe { libloading::Library::new(path)? };
        let comgr = Comgr::already_loaded().ok_or("the library was not found")?;
        let known = ["gfx942", "gfx1100", "gfx950", "gfx94"].map(|arch| is_known(&comgr, arch));
        assert_eq!(known, [true, true, false, false]);
        Ok(())
    }
}
