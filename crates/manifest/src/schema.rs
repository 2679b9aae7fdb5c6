//! A JSON Schema of manifests, for editors, made from the tables that the reader uses.
//!
//! It knows keys, fields and the types of values. What a string says is left to the reader.

use rocspec_trace::rows::{Kind, Unit, kinds};
use serde_json::{Map, Value, json};

use crate::RelationKind;
use crate::keys::{self, Key, Shape};

/// `p95` in the table of keys stands for all of these.
const PERCENTILES: &str = "^p[1-9][0-9]?$";

/// The schema, in draft 7, which is what TOML editors read.
pub fn schema() -> Value {
    let test_keys = [keys::TEST, keys::WORKLOADS].concat();
    let word = json!({ "type": ["string", "number", "boolean"] });
    let mut definitions = json!({
        "word": word,
        "text": one_or_more(&word),
        "number": one_or_more(&json!({ "type": ["string", "number"] })),
        "truth": one_or_more(&json!({ "type": ["string", "boolean"] })),
        "settings": table(properties(&test_keys)),
        "expectation": expectation(),
        "rows": target(&[]),
        "relation": target(keys::TARGET),
    });
    for kind in kinds::ALL {
        definitions[format!("{}-filter", kind.name)] = filter(kind);
        definitions[format!("{}-figures", kind.name)] = figures(kind);
    }
    let mut schema = table(properties(keys::MANIFEST));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A rocspec manifest");
    schema["required"] = json!(["test"]);
    schema["definitions"] = definitions;
    schema
}

fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

fn one_or_more(item: &Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] })
}

/// A list of tables, which may be empty, or one table alone.
fn tables(item: &Value) -> Value {
    json!({ "if": { "type": "array" }, "then": { "items": item }, "else": item })
}

fn table(properties: Map<String, Value>) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn described(schema: Value, description: &str) -> Value {
    // Draft 7 ignores whatever stands beside a `$ref`.
    let mut schema =
        if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
    schema["description"] = json!(description);
    schema
}

fn properties(keys: &[Key]) -> Map<String, Value> {
    let property = |&(name, shape, meaning): &Key| (name.into(), described(value(shape), meaning));
    keys.iter().map(property).collect()
}

/// What a value looks like, whichever kind is selected beside it.
fn value(shape: Shape) -> Value {
    let text = json!({ "type": "string", "minLength": 1 });
    match shape {
        Shape::Text => text,
        Shape::Texts => json!({ "type": ["string", "array"], "items": text }),
        Shape::Whole => json!({ "type": ["integer", "string"], "minimum": 0 }),
        Shape::Flag => json!({ "type": ["boolean", "string"] }),
        Shape::Words => json!({ "type": "array", "items": named("word") }),
        Shape::Command => json!({ "type": "array", "items": named("word"), "minItems": 1 }),
        Shape::Commands => json!({ "type": "array", "items": value(Shape::Command) }),
        Shape::Variables => json!({ "type": "object", "additionalProperties": named("word") }),
        Shape::Axes => json!({ "type": "object", "additionalProperties": named("text") }),
        Shape::Defaults => json!({ "allOf": [named("settings")], "not": { "required": ["name"] } }),
        Shape::Tests => json!({
            "type": "array",
            "minItems": 1,
            "items": { "allOf": [named("settings")], "required": ["name"] },
        }),
        Shape::OneKeyOf(keys) => {
            json!({ "allOf": [table(properties(keys))], "minProperties": 1, "maxProperties": 1 })
        }
        Shape::Rules(keys) => tables(&rule(keys)),
        Shape::Expectations => tables(&named("expectation")),
        Shape::Globs | Shape::Fields => named("text"),
        Shape::Number => named("number"),
        Shape::Truth => named("truth"),
        Shape::Rows => named("rows"),
        Shape::Relation => named("relation"),
        Shape::Filter | Shape::Figures => json!({ "type": "object", "minProperties": 1 }),
        Shape::Groups => json!({ "type": "object", "minProperties": 1, "maxProperties": 1 }),
    }
}

/// What the selector of `kind` adds to [`value`].
fn value_beside(kind: &Kind, shape: Shape) -> Option<Value> {
    let fields = || kind.fields().map(|field| field.name);
    Some(match shape {
        Shape::Filter => named(&format!("{}-filter", kind.name)),
        Shape::Figures => named(&format!("{}-figures", kind.name)),
        Shape::Groups => json!({
            "propertyNames": { "enum": fields().chain(["inside"]).collect::<Vec<_>>() },
            "additionalProperties": named("number"),
        }),
        Shape::Fields => {
            json!({ "pattern": format!("^({})$|[{{]", fields().collect::<Vec<_>>().join("|")) })
        }
        _ => return None,
    })
}

/// Any other key of an entry is a condition, on the machine or on an axis of any name.
fn rule(keys: &[Key]) -> Value {
    let mut properties = properties(keys);
    let required: Vec<_> = keys::names(keys).into_iter().filter(|key| *key == "reason").collect();
    properties.insert("not".into(), value(Shape::Filter));
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": named("text"),
    })
}

/// A table with `keys`, and with one selector or one of the keys that stand `instead` of it.
fn selection(keys: &[Key], instead: &[&'static str]) -> Value {
    let mut known = properties(keys);
    let mut by_kind = Vec::new();
    for kind in kinds::ALL {
        let meaning = format!("Selects {} rows by name: a glob, or a list of globs.", kind.name);
        known.insert(kind.name.into(), described(value(Shape::Globs), &meaning));
        let narrowed = keys
            .iter()
            .filter_map(|&(name, shape, _)| Some((name.into(), value_beside(kind, shape)?)));
        let then = with_percentiles(json!({ "properties": narrowed.collect::<Map<_, _>>() }));
        by_kind.push(json!({ "if": { "required": [kind.name] }, "then": then }));
    }
    let meaning = "Selects the rows of a read-only SQLite query.";
    known.insert("sql".into(), described(value(Shape::Text), meaning));
    let selectors = crate::expectation::selectors().chain(instead.iter().copied());
    let mut schema = with_percentiles(table(known));
    schema["oneOf"] = selectors.map(|key| json!({ "required": [key] })).collect();
    schema["allOf"] = by_kind.into();
    schema
}

fn with_percentiles(mut schema: Value) -> Value {
    if let Some(percentile) = schema["properties"].get("p95").cloned() {
        schema["patternProperties"] = json!({ PERCENTILES: percentile });
    }
    schema
}

fn expectation() -> Value {
    selection(keys::EXPECTATION, &["any"])
}

fn target(extra: &[Key]) -> Value {
    let narrowing = keys::EXPECTATION.iter().filter(|(name, ..)| *name == "where");
    let keys: Vec<_> = narrowing.chain(extra).copied().collect();
    json!({ "if": { "type": "object" }, "then": selection(&keys, &[]), "else": value(Shape::Globs) })
}

fn condition(unit: Unit) -> Value {
    match unit {
        Unit::Text | Unit::Mixed => named("text"),
        Unit::Bool => value(Shape::Truth),
        _ => value(Shape::Number),
    }
}

fn filter(kind: &Kind) -> Value {
    let fields = kind.fields().map(|field| (field.name, condition(field.unit)));
    // These come last because `parent` is a field too, and here it means the relation.
    let relations = RelationKind::ALL.map(|relation| (relation.key(), value(Shape::Relation)));
    let not = ("not", named(&format!("{}-filter", kind.name)));
    table(
        fields.chain(relations).chain([not]).map(|(name, schema)| (name.into(), schema)).collect(),
    )
}

fn figures(kind: &Kind) -> Value {
    let numeric = kind.fields().filter(|field| !matches!(field.unit, Unit::Text | Unit::Bool));
    table(numeric.map(|field| (field.name.into(), value(Shape::Number))).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_file_is_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/manifest.schema.json");
        let published: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(published == super::schema(), "run `rocspec schema > docs/manifest.schema.json`");
    }
}
