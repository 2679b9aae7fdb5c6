//! The callbacks for devices and target regions.
//!
//! They bracket only the enqueueing of work, on the thread that does it. The HSA hooks see the
//! kernels and copies themselves, and take the innermost of these scopes as their cause.

use std::ffi::{c_int, c_uint};

use rocspec_record::Value::{Address, Signed, Unsigned};
use rocspec_record::{OmpCallback, Value};

use super::scopes::{self, Endpoint};
use super::{Data, Unused, kinds};
use crate::recorder;

fn edge(callback: OmpCallback, endpoint: Endpoint, arguments: &[(&str, Value<'_>)]) {
    scopes::edge(callback, endpoint, arguments);
    recorder::replace_cause(scopes::innermost_target());
}

pub extern "C" fn region(kind: c_int, endpoint: Endpoint, device: c_int) {
    let arguments = [("kind", kinds::target(kind)), ("device_num", Signed(device.into()))];
    edge(OmpCallback::Target, endpoint, &arguments);
}

pub extern "C" fn data_operation(
    endpoint: Endpoint,
    _: Data<'_>,
    _: Data<'_>,
    _: Unused,
    kind: c_int,
    source: u64,
    source_device: c_int,
    _destination: Unused,
    destination_device: c_int,
    bytes: u64,
) {
    let arguments = [
        ("optype", kinds::data_operation(kind)),
        ("src_address", Address(source)),
        ("src_device_num", Signed(source_device.into())),
        ("dst_device_num", Signed(destination_device.into())),
        ("bytes", Unsigned(bytes)),
    ];
    edge(OmpCallback::TargetDataOp, endpoint, &arguments);
}

pub extern "C" fn submit(endpoint: Endpoint, _: Data<'_>, _: Unused, teams: c_uint) {
    edge(OmpCallback::TargetSubmit, endpoint, &[("requested_num_teams", Unsigned(teams.into()))]);
}

pub extern "C" fn device_initialize(device: c_int) {
    scopes::instant(OmpCallback::DeviceInitialize, &[("device_num", Signed(device.into()))]);
}

pub extern "C" fn device_load(device: c_int, _: Unused, _offset: i64, _: Unused, bytes: u64) {
    let arguments = [("device_num", Signed(device.into())), ("bytes", Unsigned(bytes))];
    scopes::instant(OmpCallback::DeviceLoad, &arguments);
}

pub extern "C" fn device_finalize(device: c_int) {
    scopes::instant(OmpCallback::DeviceFinalize, &[("device_num", Signed(device.into()))]);
}
