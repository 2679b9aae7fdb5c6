//! Rows whose fields are those of a command's JSON.

use rocspec_trace::rows::{Kind, Rows, Unit, Value};
use serde_json::Value as Json;

/// Adds a row with the next id. `get` gives each other field by its name.
pub(super) fn push<'a>(kind: &'static Kind, rows: &mut Rows, get: impl Fn(&str) -> &'a Json) {
    let id = rows.table_mut(kind).len() as i64 + 1;
    let values = kind.fields().map(|field| {
        let json = get(field.name);
        let value = match field.unit {
            _ if field.name == "id" => Some(Value::Int(id)),
            Unit::Text => json.as_str().map(|text| Value::Text(rows.texts.intern(text))),
            Unit::Bool => json.as_bool().map(Value::Bool),
            Unit::Count | Unit::Bytes | Unit::Nanoseconds => {
                json.as_f64().map(|number| Value::Int(number.round() as i64))
            }
            Unit::Microseconds => json.as_f64().map(|time_us| Value::real(time_us * 1e3)),
            Unit::FromTimes | Unit::Real | Unit::Mixed => json.as_f64().map(Value::real),
        };
        value.unwrap_or(Value::Missing)
    });
    let values: Vec<_> = values.collect();
    rows.table_mut(kind).push(values);
}
