//! Streams, which order work, and events, which mark and time places in them.

use std::ffi::c_void;
use std::time::Duration;

use hip_sys::Status;

use crate::driver::call;
use crate::{Device, Error, Result};

const NON_BLOCKING: u32 = 1;
const WITHOUT_TIMING: u32 = 2;

/// A queue of work that runs in order.
#[derive(Debug)]
pub struct Stream {
    pub(crate) device: Device,
    pub(crate) handle: hip_sys::Stream,
    owned: bool,
}

/// A mark in a stream.
#[derive(Debug)]
pub struct Event {
    device: Device,
    handle: hip_sys::Event,
}

impl Device {
    /// The default stream.
    pub fn null_stream(&self) -> Stream {
        Stream { device: self.clone(), handle: hip_sys::Stream::NULL, owned: false }
    }

    /// A new stream, which waits for the null stream, and the null stream for it.
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_flags(0)
    }

    /// A new stream that is independent of the null stream.
    pub fn non_blocking_stream(&self) -> Result<Stream> {
        self.stream_with_flags(NON_BLOCKING)
    }

    fn stream_with_flags(&self, flags: u32) -> Result<Stream> {
        let mut handle = hip_sys::Stream::NULL;
        // SAFETY: the call writes one handle.
        unsafe { call!(self, stream_create(&mut handle, flags))? };
        Ok(Stream { device: self.clone(), handle, owned: true })
    }

    /// A new event.
    pub fn event(&self) -> Result<Event> {
        self.event_with_flags(0)
    }

    /// A new event that orders work, but keeps no time.
    pub fn untimed_event(&self) -> Result<Event> {
        self.event_with_flags(WITHOUT_TIMING)
    }

    fn event_with_flags(&self, flags: u32) -> Result<Event> {
        let mut handle = hip_sys::Event::NULL;
        // SAFETY: the call writes one handle.
        unsafe { call!(self, event_create(&mut handle, flags))? };
        Ok(Event { device: self.clone(), handle })
    }
}

impl Stream {
    /// Borrows someone else's `hipStream_t` or `CUstream`, which is not destroyed on drop.
    ///
    /// # Safety
    /// `handle` is null, or a stream of `device` that lives for as long as the result is used.
    pub unsafe fn from_raw(device: &Device, handle: *mut c_void) -> Self {
        Self { device: device.clone(), handle: hip_sys::Stream(handle), owned: false }
    }

    /// The `hipStream_t` or `CUstream`.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }

    /// The device that runs the stream.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits for all that is queued.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { call!(self.device, stream_synchronize(self.handle)) }
    }

    /// Whether all that is queued has finished.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the stream is alive.
        readiness(unsafe { call!(self.device, stream_query(self.handle)) })
    }

    /// Holds later work back until `event`, as it was last recorded, is reached.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.device.same_platform(&event.device, "wait_for")?;
        // SAFETY: both handles are alive.
        unsafe { call!(self.device, stream_wait(self.handle, event.handle, 0)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the stream is ours, and its queued work still finishes.
            _ = unsafe { call!(self.device, stream_destroy(self.handle)) };
        }
    }
}

impl Event {
    /// Puts the mark behind all that is queued on `stream`.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        self.device.same_platform(&stream.device, "record")?;
        // SAFETY: both handles are alive.
        unsafe { call!(self.device, event_record(self.handle, stream.handle)) }
    }

    /// Waits until the mark is reached.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is alive.
        unsafe { call!(self.device, event_synchronize(self.handle)) }
    }

    /// Whether the mark has been reached.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        readiness(unsafe { call!(self.device, event_query(self.handle)) })
    }

    /// The device's time from `start` to this event, or zero if this came first. Both must be done.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        self.device.same_platform(&start.device, "since")?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive, and the call writes one float.
        unsafe { call!(self.device, event_elapsed(&mut milliseconds, start.handle, self.handle))? };
        Ok(Duration::from_nanos((f64::from(milliseconds) * 1e6).round() as u64))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and may be destroyed while it is pending.
        _ = unsafe { call!(self.device, event_destroy(self.handle)) };
    }
}

fn readiness(answer: Result<()>) -> Result<bool> {
    match answer {
        Err(Error::Call { code, .. }) if Status(code) == Status::NOT_READY => Ok(false),
        answer => answer.map(|()| true),
    }
}
