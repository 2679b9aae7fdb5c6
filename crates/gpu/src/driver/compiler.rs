//! Drives hipRTC or NVRTC, which have the same signatures.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use hip_sys::rtc::Program;

use super::{Named, field, string};
use crate::{Error, Result};

/// Both compilers' answer to source with errors.
const COMPILATION_FAILED: c_int = 6;

type Texts = *const *const c_char;
type Create =
    unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;
/// The functions that tell the size of something that a program holds, and copy it out.
type Output = (
    Named<unsafe extern "C" fn(Program, *mut usize) -> c_int>,
    Named<unsafe extern "C" fn(Program, *mut c_char) -> c_int>,
);

/// A run-time compiler, set up for one device.
pub struct Compiler {
    pub options: Vec<String>,
    pub describe: Named<unsafe extern "C" fn(c_int) -> *const c_char>,
    pub create: Named<Create>,
    pub compile: Named<unsafe extern "C" fn(Program, c_int, Texts) -> c_int>,
    pub log: Output,
    pub code: Output,
    pub destroy: Named<unsafe extern "C" fn(*mut Program) -> c_int>,
}

impl Compiler {
    /// The device's machine code for `source`.
    pub fn compile(&self, source: &CStr) -> Result<Vec<u8>> {
        let (mut program, name, none) = (Program::NULL, c"kernels".as_ptr(), ptr::null());
        // SAFETY: the texts end in NUL, there are no headers, and the program is destroyed last.
        unsafe {
            let created =
                (self.create.function)(&mut program, source.as_ptr(), name, 0, none, none);
            self.check(self.create.name, created)?;
            let code = self.build(program);
            (self.destroy.function)(&mut program);
            code
        }
    }

    /// # Safety
    /// `program` is alive.
    unsafe fn build(&self, program: Program) -> Result<Vec<u8>> {
        let options: Vec<_> = self.options.iter().map(|option| format!("{option}\0")).collect();
        let options: Vec<*const c_char> = options.iter().map(|it| it.as_ptr().cast()).collect();
        let call = self.compile.name;
        // SAFETY: the caller's promise, and each option ends in NUL.
        unsafe {
            let status = (self.compile.function)(program, options.len() as c_int, options.as_ptr());
            if status == COMPILATION_FAILED {
                let log = field(bytemuck::cast_slice(&self.read(program, &self.log)?));
                return Err(Error::Compile { call, log: log.trim_end().to_owned() });
            }
            self.check(call, status)?;
            self.read(program, &self.code)
        }
    }

    /// # Safety
    /// `program` is alive.
    unsafe fn read(&self, program: Program, (size, copy): &Output) -> Result<Vec<u8>> {
        let mut count = 0;
        // SAFETY: the caller's promise, and there is room for what the compiler announced and a NUL.
        unsafe {
            self.check(size.name, (size.function)(program, &mut count))?;
            let mut bytes = vec![0_u8; count + 1];
            self.check(copy.name, (copy.function)(program, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }

    fn check(&self, call: &'static str, code: c_int) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        // SAFETY: the compiler answers with a static C string.
        let cause = unsafe { string((self.describe.function)(code)) }.unwrap_or_default();
        Err(Error::Call { call, code, cause })
    }
}
