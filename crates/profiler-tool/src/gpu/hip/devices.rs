//! Which GPU HIP means by a device's number.

use std::env;

/// The index among the HSA runtime's GPUs of HIP's `device`, unless that cannot be told.
pub fn gpu_of_device(device: u32) -> Option<u32> {
    let visible = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"]
        .into_iter()
        .find_map(|name| env::var(name).ok().filter(|list| !list.is_empty()));
    visible.map_or(Some(device), |list| list.split(',').nth(device as usize)?.trim().parse().ok())
}
