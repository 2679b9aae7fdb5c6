//! Reads the main arguments of a HIP call.

use hip_sys::parameters::{COPY_KINDS, Parameter, Type};
use hip_sys::tracer::CallData;
use rocspec_record::{ArgumentsBuf, Value};

/// # Safety
/// HIP has stored a `T` at this offset.
pub unsafe fn at<T>(data: *const CallData, offset: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { data.byte_add(offset).cast::<T>().read() }
}

/// What the caller passed. A `dim3` becomes `NAME.x`, `NAME.y` and `NAME.z`.
///
/// # Safety
/// `data` holds the arguments of a function with these parameters.
pub unsafe fn passed(parameters: &[Parameter], data: *const CallData) -> ArgumentsBuf {
    let mut arguments = ArgumentsBuf::default();
    for &Parameter { name, stored, offset } in parameters {
        // SAFETY: the caller's promise; each arm reads what its type says.
        let value = unsafe {
            match stored {
                Type::Out => continue,
                Type::Pointer | Type::List => Value::Address(at(data, offset)),
                Type::Size => Value::Unsigned(at(data, offset)),
                Type::Uint => Value::Unsigned(at::<u32>(data, offset).into()),
                Type::Int => Value::Signed(at::<i32>(data, offset).into()),
                Type::Kind => copy_kind(at(data, offset)),
                Type::Dim3 => {
                    for (axis, side) in [".x", ".y", ".z"].iter().zip(at::<[u32; 3]>(data, offset))
                    {
                        arguments.push(&[name, axis].concat(), Value::Unsigned(side.into()));
                    }
                    continue;
                }
            }
        };
        arguments.push(name, value);
    }
    arguments
}

/// The pointers and handles that the call has written for its caller.
///
/// # Safety
/// As for [`passed`], as the call returns.
pub unsafe fn written(parameters: &[Parameter], data: *const CallData) -> ArgumentsBuf {
    let mut results = ArgumentsBuf::default();
    for parameter in parameters.iter().filter(|parameter| parameter.stored == Type::Out) {
        // SAFETY: the argument is null or the place that the workload gave HIP to write to.
        if let Some(&value) = unsafe { at::<*const u64>(data, parameter.offset).as_ref() } {
            results.push(parameter.name, Value::Address(value));
        }
    }
    results
}

fn copy_kind(number: u32) -> Value<'static> {
    let known = COPY_KINDS.iter().find(|&&(known, _)| known == number);
    known.map_or(Value::Unsigned(number.into()), |(_, name)| Value::Text(name.as_bytes()))
}
