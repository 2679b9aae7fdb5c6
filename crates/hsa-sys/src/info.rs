//! The attributes that the `get_info` functions answer, each with the type of its value.

use std::marker::PhantomData;

/// An attribute whose value is a `T`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<T>(pub u32, PhantomData<T>);

/// A name, padded with NUL.
pub type Name = [u8; 64];

/// The [`AGENT_DEVICE`] of a CPU.
pub const DEVICE_CPU: u32 = 0;
/// The [`AGENT_DEVICE`] of a GPU.
pub const DEVICE_GPU: u32 = 1;
/// The [`SYMBOL_TYPE`] of a kernel.
pub const SYMBOL_KERNEL: u32 = 1;

macro_rules! attributes {
    ($($constant:ident: $type:ty = $number:literal, $name:ident;)*) => {
        $(
            #[doc = concat!("`", stringify!($name), "`.")]
            pub const $constant: Attribute<$type> = Attribute($number, PhantomData);
        )*

        /// Each attribute's name in C, and its number.
        pub const ALL: &[(&str, u32)] = &[$((stringify!($name), $number)),*];
    };
}

attributes! {
    SYSTEM_TICKS_PER_SECOND: u64 = 3, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY;

    AGENT_NAME: Name = 0, HSA_AGENT_INFO_NAME;
    AGENT_WAVEFRONT: u32 = 6, HSA_AGENT_INFO_WAVEFRONT_SIZE;
    AGENT_WORKGROUP_MAX: u32 = 8, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE;
    AGENT_DEVICE: u32 = 17, HSA_AGENT_INFO_DEVICE;
    AGENT_CHIP: u32 = 0xA000, HSA_AMD_AGENT_INFO_CHIP_ID;
    AGENT_COMPUTE_UNITS: u32 = 0xA002, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT;
    AGENT_CLOCK_MHZ: u32 = 0xA003, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY;
    AGENT_NODE: u32 = 0xA004, HSA_AMD_AGENT_INFO_DRIVER_NODE_ID;
    AGENT_PRODUCT: Name = 0xA009, HSA_AMD_AGENT_INFO_PRODUCT_NAME;
    AGENT_WAVES_PER_CU: u32 = 0xA00A, HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU;
    AGENT_SIMDS_PER_CU: u32 = 0xA00B, HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU;
    AGENT_SHADER_ENGINES: u32 = 0xA00C, HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES;
    AGENT_ARRAYS_PER_ENGINE: u32 = 0xA00D, HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE;
    AGENT_PCI_LOCATION: u32 = 0xA006, HSA_AMD_AGENT_INFO_BDFID;
    AGENT_PCI_DOMAIN: u32 = 0xA00F, HSA_AMD_AGENT_INFO_DOMAIN;
    AGENT_FAMILY: u32 = 0xA107, HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID;
    AGENT_FIRMWARE: u32 = 0xA108, HSA_AMD_AGENT_INFO_UCODE_VERSION;
    AGENT_SDMA_FIRMWARE: u32 = 0xA109, HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION;
    AGENT_SDMA_ENGINES: u32 = 0xA10A, HSA_AMD_AGENT_INFO_NUM_SDMA_ENG;
    AGENT_XCCS: u32 = 0xA111, HSA_AMD_AGENT_INFO_NUM_XCC;
    AGENT_DRIVER_ID: u32 = 0xA112, HSA_AMD_AGENT_INFO_DRIVER_UID;

    QUEUE_AGENT: crate::Agent = 0, HSA_AMD_QUEUE_INFO_AGENT;

    SYMBOL_TYPE: u32 = 0, HSA_EXECUTABLE_SYMBOL_INFO_TYPE;
    SYMBOL_NAME_LENGTH: u32 = 1, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH;
    SYMBOL_NAME: () = 2, HSA_EXECUTABLE_SYMBOL_INFO_NAME;
    SYMBOL_AGENT: crate::Agent = 20, HSA_EXECUTABLE_SYMBOL_INFO_AGENT;
    SYMBOL_VARIABLE_ADDRESS: u64 = 21, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS;
    SYMBOL_KERNEL_OBJECT: u64 = 22, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT;
}
