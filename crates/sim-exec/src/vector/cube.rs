//! Cube maps: the face that a direction points at, and the coordinates on it.

use rocspec_isa::Opcode;

use super::kernel::{Kernel, kernel};

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VCubeidF32 => kernel(|x: f32, y: f32, z: f32| project(x, y, z)[0]),
        VCubescF32 => kernel(|x: f32, y: f32, z: f32| project(x, y, z)[1]),
        VCubetcF32 => kernel(|x: f32, y: f32, z: f32| project(x, y, z)[2]),
        VCubemaF32 => kernel(|x: f32, y: f32, z: f32| 2.0 * project(x, y, z)[3]),
        _ => return None,
    })
}

/// The face's number, S, T, and the coordinate along the face's axis.
#[inline(never)]
fn project(x: f32, y: f32, z: f32) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}
