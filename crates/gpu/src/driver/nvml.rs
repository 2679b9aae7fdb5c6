//! Reads an NVIDIA card's clocks, what holds them down, and its temperature.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;

use super::{Named, NvidiaLibrary, field};
use crate::Clocks;

const CORE_CLOCK: c_uint = 1;
const MEMORY_CLOCK: c_uint = 2;
const DIE_SENSOR: c_uint = 0;

/// The bits that mean a loss of speed. The others say that the card is idle or set to a clock.
const THROTTLE_REASONS: [(u64, &str); 4] = [
    (0x04, "power cap"),
    (0x08, "hardware slowdown"),
    (0x60, "temperature"),
    (0x80, "power brake"),
];

type Card = *mut c_void;
/// Reads one of several numbers of a kind.
type Query = Named<unsafe extern "C" fn(Card, c_uint, *mut c_uint) -> c_int>;

/// NVML, for one card.
#[derive(Clone)]
pub struct Nvml {
    card: Card,
    clock: Query,
    temperature: Option<Query>,
    reasons: Named<unsafe extern "C" fn(Card, *mut u64) -> c_int>,
    /// The version of the kernel driver.
    pub driver_version: String,
}

// SAFETY: NVML may be called from any thread, and the handle is only passed back to it.
unsafe impl Sync for Nvml {}

impl Nvml {
    /// Finds the card by its PCI address, since NVML numbers cards otherwise than CUDA.
    pub fn open(bus_id: &[c_char; 32]) -> Option<Self> {
        let library = NvidiaLibrary::open("NVML", &["libnvidia-ml.so.1".to_owned()]).ok()?;
        let (mut card, mut version) = (ptr::null_mut(), [0; 80]);
        // SAFETY: these are the types of `nvml.h`, the address ends in NUL, and the version has room.
        unsafe {
            let start: Named<unsafe extern "C" fn() -> c_int> =
                library.named("nvmlInit_v2").ok()?;
            let find: Named<unsafe extern "C" fn(*const c_char, *mut Card) -> c_int> =
                library.named("nvmlDeviceGetHandleByPciBusId_v2").ok()?;
            let read_version: Named<unsafe extern "C" fn(*mut c_char, c_uint) -> c_int> =
                library.named("nvmlSystemGetDriverVersion").ok()?;
            succeeded((start.function)())?;
            succeeded((find.function)(bus_id.as_ptr(), &mut card))?;
            succeeded((read_version.function)(version.as_mut_ptr(), version.len() as c_uint))?;
            let reasons = library
                .named("nvmlDeviceGetCurrentClocksEventReasons")
                .or_else(|_| library.named("nvmlDeviceGetCurrentClocksThrottleReasons"));
            let clock = library.named("nvmlDeviceGetClockInfo").ok()?;
            let temperature = library.named("nvmlDeviceGetTemperature").ok();
            let driver_version = field(&version);
            Some(Self { card, clock, temperature, reasons: reasons.ok()?, driver_version })
        }
    }

    /// In degrees Celsius.
    pub fn temperature(&self) -> Option<u32> {
        let (read, mut degrees) = (self.temperature.as_ref()?, 0);
        // SAFETY: NVML is never shut down, and the call writes one number.
        succeeded(unsafe { (read.function)(self.card, DIE_SENSOR, &mut degrees) })?;
        Some(degrees)
    }

    pub fn clocks(&self) -> Option<Clocks> {
        let (mut core_mhz, mut memory_mhz, mut reasons) = (0, 0, 0);
        // SAFETY: NVML is never shut down, and each call writes one number.
        unsafe {
            succeeded((self.clock.function)(self.card, CORE_CLOCK, &mut core_mhz))?;
            succeeded((self.clock.function)(self.card, MEMORY_CLOCK, &mut memory_mhz))?;
            succeeded((self.reasons.function)(self.card, &mut reasons))?;
        }
        Some(Clocks { core_mhz, memory_mhz, throttled_by: throttled_by(reasons) })
    }
}

fn succeeded(status: c_int) -> Option<()> {
    (status == 0).then_some(())
}

fn throttled_by(reasons: u64) -> Vec<&'static str> {
    THROTTLE_REASONS.iter().filter(|(bits, _)| reasons & bits != 0).map(|(_, name)| *name).collect()
}

#[cfg(test)]
mod tests {
    use super::throttled_by;

    #[test]
    fn an_idle_card_is_not_throttled() {
        assert_eq!(throttled_by(0x03), [""; 0]);
        assert_eq!(throttled_by(0x25), ["power cap", "temperature"]);
    }
}
