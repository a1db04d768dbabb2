//! Records must be those that `llvm-tblgen --dump-json` gives.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;

use cairn_targetdesc::{Description, FOLDER};
use serde_json::{Value, json};

use crate::{HERE, Workshop};

/// The classes whose records count even when nothing refers to them.
const FREE_STANDING: [&str; 6] = ["Pat", "TreeRule", "LibCall", "Storage", "Cpu", "Required"];

/// The two evaluators number anonymous records differently, so each is identified by its contents.
#[derive(Default)]
struct Contents(HashMap<String, usize>);

struct Side<'a> {
    all: &'a Value,
    contents: &'a mut Contents,
    known: HashMap<&'a str, usize>,
}

fn is_anonymous(name: &str) -> bool {
    name.starts_with("anonymous_")
}

impl<'a> Side<'a> {
    fn normalise(&mut self, value: &'a Value) -> Value {
        match value {
            Value::Array(elements) => elements.iter().map(|element| self.normalise(element)).collect(),
            Value::Object(fields) => match fields.get("def").and_then(Value::as_str) {
                Some(name) if is_anonymous(name) => json!({ "anonymous": self.identify(name) }),
                _ => {
                    let kept =
                        fields.iter().filter(|(key, _)| !["printable", "!locs", "!name"].contains(&key.as_str()));
                    Value::Object(kept.map(|(key, value)| (key.clone(), self.normalise(value))).collect())
                }
            },
            _ => value.clone(),
        }
    }

    fn identify(&mut self, name: &'a str) -> usize {
        if !self.known.contains_key(name) {
            let (text, next) = (self.normalise(&self.all[name]).to_string(), self.contents.0.len());
            self.known.insert(name, *self.contents.0.entry(text).or_insert(next));
        }
        self.known[name]
    }
}

/// The named records, and the anonymous ones that stand alone.
fn summarise(all: &Value, contents: &mut Contents) -> (BTreeMap<String, Value>, Vec<usize>) {
    let mut side = Side { all, contents, known: HashMap::new() };
    let (mut named, mut anonymous) = (BTreeMap::new(), Vec::new());
    for (name, record) in all.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with('!')) {
        let classes = record["!superclasses"].as_array().unwrap();
        if !is_anonymous(name) {
            named.insert(name.clone(), side.normalise(record));
        } else if FREE_STANDING.iter().any(|&class| classes.contains(&json!(class))) {
            anonymous.push(side.identify(name));
        }
    }

    (named, anonymous)
}

fn compare(root: &Path) {
    let output = Command::new("llvm-tblgen-22").args(["--dump-json", "-I", FOLDER]).arg(root).output();
    let output = output.expect("llvm-tblgen-22 must be installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut contents = Contents::default();
    let theirs = summarise(&serde_json::from_slice(&output.stdout).unwrap(), &mut contents);
    let ours = summarise(&Description::read(root).unwrap_or_else(|report| panic!("{report}")).to_json(), &mut contents);
    for name in ours.0.keys().chain(theirs.0.keys()).collect::<BTreeSet<_>>() {
        assert_eq!(ours.0.get(name), theirs.0.get(name), "`{name}` of {}", root.display());
    }
    for (record, id) in &contents.0 {
        let count = |ids: &[usize]| ids.iter().filter(|other| *other == id).count();
        assert_eq!(count(&ours.1), count(&theirs.1), "how often {} has {record}", root.display());
    }
}

#[test]
fn every_description_has_the_records_of_llvm_tblgen() {
    let workshop = Workshop::new();
    for folder in cairn_targetdesc::target_folders().unwrap().into_iter().chain([workshop.path().join("toy")]) {
        compare(&folder.join("target.td"));
    }
}

#[test]
fn every_construct_means_what_it_does_to_llvm_tblgen() {
    compare(&Path::new(HERE).join("language.td"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let (workshop, clean) = (Workshop::new(), Path::new(HERE).join("language.td"));
    let saved = workshop.path().join("language.td");
    let text = std::fs::read_to_string(&clean).unwrap();
    std::fs::write(&saved, format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("\n  ", "\n\t")))
        .unwrap();
    assert_eq!(Description::read(&saved).unwrap().to_json(), Description::read(&clean).unwrap().to_json());
}
