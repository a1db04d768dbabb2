//! The functions of `include/cairn_runtime.h`, which states what each requires of its caller.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::ControlFlow;

use super::{Frame, StackBase, Value};
use crate::{Error, Found, RecordKind, StackMaps, compact};

type Maps = StackMaps<'static>;

/// `cairn_status`
#[derive(Clone, Copy)]
#[repr(C)]
enum Status {
    Ok,
    NotFound,
    DamagedTable,
    UnknownVersion,
    BaseNotReached,
}

/// In the order of [`Status`].
const MESSAGES: [&CStr; 5] = [
    c"no error",
    c"no statepoint has this return address",
    c"a stack map table is damaged, or doesn't describe the running code",
    c"a stack map table has an unknown version",
    c"the walk ended before the stack base: a frame lacks unwind tables, or the base is not on this stack",
];

impl From<Result<(), Error>> for Status {
    fn from(result: Result<(), Error>) -> Self {
        match result {
            Ok(()) => Status::Ok,
            Err(Error::Version(_)) => Status::UnknownVersion,
            Err(Error::BaseNotReached) => Status::BaseNotReached,
            Err(_) => Status::DamagedTable,
        }
    }
}

/// `cairn_statepoint`
#[repr(C)]
struct Statepoint {
    id: u64,
    function: u64,
    offset: u32,
    calling_convention: u32,
    flags: u32,
    value_count: u32,
}

impl From<&Found<'_>> for Statepoint {
    fn from(&Found { function, record, .. }: &Found<'_>) -> Self {
        let (calling_convention, flags) = match record.kind {
            RecordKind::Statepoint { calling_convention, flags } => (calling_convention, flags),
            RecordKind::Site => (0, 0),
        };
        let value_count = record.values().remaining() as u32;
        Self { id: record.id, function, offset: record.offset, calling_convention, flags, value_count }
    }
}

/// # Safety
/// The bytes must stay mapped and unchanged. Both bounds may be null, as those of a missing section are.
unsafe fn section(start: *const u8, end: *const u8) -> &'static [u8] {
    match end.addr().saturating_sub(start.addr()) {
        0 => &[],
        // SAFETY: the caller vouches for the range.
        size => unsafe { std::slice::from_raw_parts(start, size) },
    }
}

#[unsafe(no_mangle)]
extern "C" fn cairn_status_message(status: c_int) -> *const c_char {
    MESSAGES.get(status as usize).map_or(c"unknown status".as_ptr(), |message| message.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn cairn_maps_new() -> Box<Maps> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_maps_of_executable() -> Option<Box<Maps>> {
    Maps::of_executable().ok().map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn cairn_maps_free(_maps: Option<Box<Maps>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_maps_add_compact(
    maps: &mut Maps,
    index_start: *const u8,
    index_end: *const u8,
    data_start: *const u8,
    data_end: *const u8,
) -> Status {
    // SAFETY: the header requires sections that outlive `maps`.
    let (index, data) = unsafe { (section(index_start, index_end), section(data_start, data_end)) };
    compact::Table::loaded(index, data).map(|table| maps.add_compact(table)).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_maps_add_version3(maps: &mut Maps, start: *const u8, end: *const u8) -> Status {
    // SAFETY: the header requires a section that outlives `maps`.
    maps.add_version3(unsafe { section(start, end) }).into()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_find_statepoint(
    maps: &Maps,
    return_address: usize,
    statepoint: &mut std::mem::MaybeUninit<Statepoint>,
) -> Status {
    match maps.statepoint(return_address as u64).transpose() {
        Some(found) => found.map(|found| _ = statepoint.write((&found).into())).into(),
        None => Status::NotFound,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cairn_walk(
    maps: &Maps,
    base: &StackBase,
    visit: extern "C" fn(&mut Frame<'_>, *mut c_void) -> bool,
    context: *mut c_void,
) -> Status {
    let visit =
        |frame: &mut Frame<'_>| if visit(frame, context) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    // SAFETY: the header passes the requirements of `walk` on.
    unsafe { maps.walk(base, visit) }.into()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_frame_statepoint(frame: &Frame<'_>) -> Statepoint {
    frame.found().into()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_frame_stack_pointer(frame: &Frame<'_>) -> usize {
    frame.stack_pointer()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_frame_update_roots(
    frame: &mut Frame<'_>,
    relocate: extern "C" fn(usize, *mut c_void) -> usize,
    context: *mut c_void,
) -> Status {
    frame.update_roots(|object| relocate(object, context)).into()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_frame_visit_stack_objects(
    frame: &Frame<'_>,
    visit: extern "C" fn(usize, *mut c_void),
    context: *mut c_void,
) -> Status {
    frame.stack_objects().try_for_each(|object| object.map(|object| visit(object, context))).into()
}

#[unsafe(no_mangle)]
extern "C" fn cairn_frame_visit_values(
    frame: &Frame<'_>,
    visit: extern "C" fn(*const u8, usize, *mut c_void),
    context: *mut c_void,
) -> Status {
    let show = |bytes: &[u8]| visit(bytes.as_ptr(), bytes.len(), context);
    let show_value = |value| match value {
        Value::Word(word) => show(&word.to_le_bytes()),
        Value::Bytes(bytes) => show(bytes),
    };
    frame.values().try_for_each(|value| value.map(show_value)).into()
}
