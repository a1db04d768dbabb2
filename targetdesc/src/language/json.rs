//! Records in the shape of `llvm-tblgen --dump-json`, for tools and for comparing the two evaluators.

use serde_json::{Value as Json, json};

use super::{Records, Value};
use crate::source::{Sources, Span};

pub fn to_json(records: &Records, sources: &Sources) -> Json {
    let place = |&span: &Span| {
        format!("{}:{}", sources.path(span.file).file_name().unwrap_or_default().display(), sources.line(span))
    };
    let mut root = json!({ "!tablegen_json_version": 1, "!instanceof": {} });
    for class in records.classes.keys() {
        let mut names: Vec<_> = records.iter().filter(|(_, r)| r.is_a(class)).map(|(_, r)| &*r.name).collect();
        names.sort_unstable();
        root["!instanceof"][&**class] = json!(names);
    }
    for (_, record) in records.iter() {
        let mut object = json!({
            "!name": &*record.name,
            "!anonymous": record.is_anonymous,
            "!fields": [],
            "!locs": Vec::from_iter(record.places.iter().map(place)),
            "!superclasses": Vec::from_iter(record.classes.iter().map(|class| &**class)),
        });
        for (name, field) in &record.fields {
            object[&**name] = value_to_json(records, &field.value);
        }
        root[&*record.name] = object;
    }
    root
}

fn value_to_json(records: &Records, value: &Value) -> Json {
    match value {
        Value::Unset => Json::Null,
        Value::Bit(_) | Value::Int(_) => json!(value.as_int()),
        Value::Bits(bits) => bits.iter().map(|bit| json!(bit.map(u8::from))).collect(),
        Value::String(text) => json!(&**text),
        Value::List(elements) => elements.iter().map(|element| value_to_json(records, element)).collect(),
        Value::Record(_) => json!({ "kind": "def", "def": records.show(value), "printable": records.show(value) }),
        Value::Dag(dag) => {
            let items = dag.items.iter().map(|item| json!([value_to_json(records, &item.value), item.name.as_deref()]));
            let mut object = json!({ "kind": "dag", "printable": records.show(value) });
            object["operator"] = value_to_json(records, &dag.operator.value);
            object["args"] = items.collect();
            if let Some(name) = &dag.operator.name {
                object["name"] = json!(&**name);
            }
            object
        }
    }
}
