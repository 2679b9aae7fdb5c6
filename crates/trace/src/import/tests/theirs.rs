//! Files in the style of `rocprofv3`, and as people save them.

use std::fs;

use super::{lines, read};
use crate::Result;
use crate::rows::Rows;

const CALLS: &str =
    "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
const AGENTS: &str = "Node_Id,Logical_Node_Id,Agent_Type\n0,0,CPU\n2,1,GPU\n3,2,GPU\n";

fn folder(files: &[(&str, &str)]) -> Result<Rows> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    read(folder.path())
}

fn show(rows: &Rows, kind: &str, fields: &str) -> Vec<String> {
    lines(rows, |other, field| other == kind && fields.split(' ').any(|wanted| wanted == field))
}

fn file(text: &str) -> Result<Rows> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    read(&file)
}

#[test]
fn what_csv_does_not_say_is_worked_out_or_missing() {
    let markers = "MARKER_CORE_API,m,5,6,2,15,15\nMARKER_CORE_API,range,5,6,1,10,50\n";
    let kernels = "Agent_Id,Thread_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp,\
                   Group_Segment_Size\nAgent 1,6,called,3,60,70,8\nGPU 1,6,lone,4,40,45,0\n";
    let copies = "Direction,Source_Agent_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n\
                  MEMORY_COPY_DEVICE_TO_HOST,3,3,80,90\nHOST_TO_HOST,0,9,95,99\n";
    let rows = folder(&[
        ("x_marker_api_trace.csv", &format!("{CALLS}{markers}")),
        ("x_hip_api_trace.csv", &format!("{CALLS}HIP_RUNTIME_API,hipGraphLaunch,5,6,3,20,30\n")),
        ("x_kernel_trace.csv", kernels),
        ("x_memory_copy_trace.csv", copies),
        ("x_agent_info.csv", AGENTS),
        ("results.json", "{\"accuracy\": 1}"),
    ])
    .unwrap();
    assert_eq!(show(&rows, "marker", "name parent type depth"), ["range - - -", "m 1 mark -"]);
    assert_eq!(
        show(&rows, "kernel", "name process parent launch call device stream lds"),
        ["called 5 1 20 3 0 - 8", "lone 5 - - - 1 - 0"]
    );
    assert_eq!(show(&rows, "copy", "thread launch device bytes"), ["6 20 1 -", "- - - -"]);
}

#[test]
fn the_parts_of_a_counter_are_summed() {
    let text = "Dispatch_Id,Kernel_Name,Grid_Size,Counter_Name,Counter_Value\n\
                1,k,64,A,1.5\n1,k,64,B,7\n1,k,64,A,2\n2,k,64,A,1e3\n";
    let mut found = show(&file(text).unwrap(), "counter", "name start grid_x value");
    found.sort();
    assert_eq!(found, ["A - - 1000", "A - - 3.5", "B - - 7"]);
}

#[test]
fn a_file_reads_however_it_was_saved() {
    let clean = format!("{CALLS}MARKER_CORE_API,a b,5,6,1,10,50\n");
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("My trace\n\n{}", clean.replace(',', ";")),
        clean.replace(',', "\t").to_lowercase(),
        clean.replace('\n', ",\n,,,,,,,\n\n"),
    ] {
        assert_eq!(show(&file(&saved).unwrap(), "marker", "name duration"), ["a b 40"], "{saved}");
    }
}

#[test]
fn quotes_that_rocprofv3_left_bare_are_kept() {
    for (written, meant) in
        [(r#"say "hi", ok"#, r#"say "hi", ok"#), ("5\"", "5\""), ("a\"\"", "a\"")]
    {
        let rows =
            file(&format!("{CALLS}\"MARKER_CORE_API\",\"{written}\",5,6,1,10,50\n")).unwrap();
        assert_eq!(show(&rows, "marker", "name"), [meant]);
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let third = |line| format!("{CALLS}\nMARKER_CORE_API,a,{line}").replace('\n', "\r\n");
    for (text, cause) in [
        (third("5,6,1,1.55E+15,50\n"), "line 3: start_timestamp is \"1.55E+15\", not a whole"),
        (third("5,6,1,1.55E+15,50\n"), "a spreadsheet may have rounded it"),
        (third("5,6"), "line 3: it has 4 fields, not 7; the file may be cut off"),
        (third("5,6,1,1000,20"), "it is cut off"),
        (CALLS.replace(",End_Timestamp", ""), "it lacks the column end_timestamp"),
        ("Name,Calls,TotalDurationNs\n".into(), "it holds statistics"),
        ("a,b\n1,2\n".into(), "neither JSON nor rocpd"),
        (String::new(), "it is empty"),
        ("{\"traceEvents\": []}".into(), "missing field `rocprofiler-sdk-tool`"),
        ("{\"rocprofiler-sdk-tool\": [\n{".into(), "it is cut off: EOF while parsing"),
    ] {
        let error = file(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(folder(&[]).unwrap_err().to_string().contains("it holds no CSV, JSON or rocpd trace"));
}
