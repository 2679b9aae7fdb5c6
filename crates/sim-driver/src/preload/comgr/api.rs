//! The part of comgr 2's C API that we call.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use super::store::Member;
use crate::preload::real::real;

pub const SONAME: &CStr = c"libamd_comgr.so.2";

pub type Status = u32;
pub const SUCCESS: Status = 0;

/// Source, include, precompiled header, bitcode, relocatable and executable: all that an action of
/// HIP's start-up reads or makes, but for its log.
const DATA_KINDS: [u32; 6] = [1, 2, 3, 6, 7, 8];

/// Handles. Safe code cannot make one, so each is one that comgr gave out.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Data(u64);
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct DataSet(u64);
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct ActionInfo(u64);

/// An `amd_comgr_code_object_info_t`: a question about a fat binary, and its answer.
#[repr(C)]
pub struct CodeObjectQuery {
    pub isa: *const c_char,
    pub len: u64,
    pub offset: u64,
}

macro_rules! functions {
    ($($name:ident = $symbol:literal($($argument:ident: $type:ty),*);)*) => {$(
        pub unsafe fn $name($($argument: $type),*) -> Status {
            // SAFETY: that is the function's type, and the caller keeps its contract.
            unsafe { real!($symbol in SONAME, unsafe extern "C" fn($($type),*) -> Status)($($argument),*) }
        }
    )*};
}

functions! {
    do_action = c"amd_comgr_do_action"(action: u32, info: ActionInfo, input: DataSet, output: DataSet);
    lookup_code_object = c"amd_comgr_lookup_code_object"(data: Data, queries: *mut CodeObjectQuery, count: usize);
    get_data_isa_name = c"amd_comgr_get_data_isa_name"(data: Data, len: *mut usize, name: *mut u8);
    get_data = c"amd_comgr_get_data"(data: Data, len: *mut usize, bytes: *mut u8);
    get_data_name = c"amd_comgr_get_data_name"(data: Data, len: *mut usize, name: *mut u8);
    create_data = c"amd_comgr_create_data"(kind: u32, data: *mut Data);
    set_data = c"amd_comgr_set_data"(data: Data, len: usize, bytes: *const u8);
    set_data_name = c"amd_comgr_set_data_name"(data: Data, name: *const c_char);
    release_data = c"amd_comgr_release_data"(data: Data);
    data_set_add = c"amd_comgr_data_set_add"(set: DataSet, data: Data);
    data_count = c"amd_comgr_action_data_count"(set: DataSet, kind: u32, count: *mut usize);
    data_at = c"amd_comgr_action_data_get_data"(set: DataSet, kind: u32, index: usize, data: *mut Data);
    get_language = c"amd_comgr_action_info_get_language"(info: ActionInfo, language: *mut u32);
    get_isa_name = c"amd_comgr_action_info_get_isa_name"(info: ActionInfo, len: *mut usize, name: *mut u8);
    option_count = c"amd_comgr_action_info_get_option_list_count"(info: ActionInfo, count: *mut usize);
    option_at = c"amd_comgr_action_info_get_option_list_item"(info: ActionInfo, index: usize, len: *mut usize, text: *mut u8);
}

/// An address within the comgr library.
pub fn address() -> *const c_void {
    crate::preload::real::find(c"amd_comgr_do_action", Some(SONAME))
}

fn check(status: Status) -> Option<()> {
    (status == SUCCESS).then_some(())
}

/// Calls a getter twice: with no buffer for the length, then for at most `limit` bytes.
fn fetch(limit: usize, get: impl Fn(&mut usize, *mut u8) -> Status) -> Option<Vec<u8>> {
    let mut len = 0;
    check(get(&mut len, ptr::null_mut()))?;
    len = len.min(limit);
    let mut bytes = vec![0; len];
    check(get(&mut len, bytes.as_mut_ptr()))?;
    Some(bytes)
}

impl Data {
    pub fn len(self) -> Option<usize> {
        let mut len = 0;
        // SAFETY: without a buffer only the length is written.
        check(unsafe { get_data(self, &mut len, ptr::null_mut()) }).map(|()| len)
    }

    pub fn first_bytes(self, limit: usize) -> Option<Vec<u8>> {
        // SAFETY: comgr copies as many bytes as it is told the buffer has.
        fetch(limit, |len, bytes| unsafe { get_data(self, len, bytes) })
    }

    pub fn isa_name(self) -> Option<Vec<u8>> {
        // SAFETY: the buffer has the length that comgr asked for.
        fetch(usize::MAX, |len, name| unsafe { get_data_isa_name(self, len, name) })
    }

    fn to_member(self, kind: u32) -> Option<Member> {
        // SAFETY: the buffer has the length that comgr asked for.
        let mut name = fetch(usize::MAX, |len, name| unsafe { get_data_name(self, len, name) })?;
        name.pop_if(|last| *last == 0);
        Some(Member { kind, name, bytes: self.first_bytes(usize::MAX)? })
    }
}

impl DataSet {
    pub fn members(self) -> Option<Vec<Member>> {
        let mut members = Vec::new();
        for kind in DATA_KINDS {
            let (mut count, mut data) = (0, Data(0));
            // SAFETY: each result has a valid place, and each handle is released once, after its use.
            unsafe {
                check(data_count(self, kind, &mut count))?;
                for index in 0..count {
                    check(data_at(self, kind, index, &mut data))?;
                    let member = data.to_member(kind);
                    release_data(data);
                    members.push(member?);
                }
            }
        }
        Some(members)
    }

    pub fn add(self, member: &Member) -> Option<()> {
        let (name, mut data) = (CString::new(member.name.clone()).ok()?, Data(0));
        // SAFETY: comgr copies the name and the bytes, and the set takes its own hold on the data.
        unsafe {
            check(create_data(member.kind, &mut data))?;
            let added = check(set_data(data, member.bytes.len(), member.bytes.as_ptr()))
                .and_then(|()| check(set_data_name(data, name.as_ptr())))
                .and_then(|()| check(data_set_add(self, data)));
            release_data(data);
            added
        }
    }
}

impl ActionInfo {
    pub fn is_opencl(self) -> bool {
        const OPENCL_1_2: u32 = 1;
        const OPENCL_2_0: u32 = 2;
        let mut language = 0;
        // SAFETY: the result has a valid place.
        unsafe { get_language(self, &mut language) };
        matches!(language, OPENCL_1_2 | OPENCL_2_0)
    }

    /// The target, then each option.
    pub fn settings(self) -> Option<Vec<Vec<u8>>> {
        let mut count = 0;
        // SAFETY: the count has a valid place, and each buffer the length that comgr asked for.
        unsafe {
            check(option_count(self, &mut count))?;
            let isa = fetch(usize::MAX, |len, name| get_isa_name(self, len, name));
            let options = (0..count)
                .map(|index| fetch(usize::MAX, |len, text| option_at(self, index, len, text)));
            std::iter::once(isa).chain(options).collect()
        }
    }
}
