//! Stack maps as JSON, with registers as DWARF numbers.

use cairn_runtime::{Location, RecordKind};
use serde_json::{Value, json};

use super::{Frame, Function, Record};

pub fn document(functions: &[Function]) -> Value {
    json!({ "functions": list(functions, function) })
}

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

fn function(function: &Function) -> Value {
    let mut object = match &function.frame {
        Frame::Version3 { stack_size } => json!({ "format": "llvm", "stack_size": stack_size }),
        Frame::Compact { rule, saved } => json!({
            "format": "compact",
            "frame_address": { "register": rule.frame_register, "offset": rule.frame_offset },
            "return_address_offset": rule.return_address_offset,
            "saved_registers": list(saved, |slot| json!({ "register": slot.register, "offset": slot.offset })),
        }),
    };
    object["name"] = json!(function.name);
    object["address"] = json!(function.address);
    object["records"] = list(&function.records, record);
    object
}

fn record(record: &Record) -> Value {
    let mut object = match record.kind {
        RecordKind::Site => json!({
            "kind": "site",
            "live_outs": list(&record.live_outs, |live| json!({ "register": live.register, "size": live.size })),
        }),
        RecordKind::Statepoint { calling_convention, flags } => json!({
            "kind": "statepoint",
            "calling_convention": calling_convention,
            "flags": flags,
            "roots": list(&record.roots, |root| json!({ "base": location(&root.base), "derived": location(&root.derived) })),
        }),
    };
    object["id"] = json!(record.id);
    object["offset"] = json!(record.offset);
    object["values"] = list(&record.values, location);
    object
}

fn location(location: &Location) -> Value {
    match *location {
        Location::Register { register, size } => json!({ "kind": "register", "register": register, "size": size }),
        Location::Direct { register, offset } => json!({ "kind": "direct", "register": register, "offset": offset }),
        Location::Indirect { register, offset, size } => {
            json!({ "kind": "indirect", "register": register, "offset": offset, "size": size })
        }
        Location::Constant(value) => json!({ "kind": "constant", "value": value }),
    }
}
