//! Each case of `mistakes.td` is added to the skeleton, and must get its message in `mistakes.txt`.

use std::io::Write;

use cairn_targetdesc::Description;

use crate::{HERE, Workshop};

const CASE: &str = "//--- ";

/// `UPDATE_GOLDENFILES=1` rewrites the messages.
#[test]
fn each_mistake_gets_its_place_and_cause() {
    let workshop = Workshop::new();
    let mut mint = goldenfile::Mint::new(HERE);
    let mut golden = mint.new_goldenfile("mistakes.txt").unwrap();
    for case in include_str!("mistakes.td").split(CASE).skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let message = match Description::read(&workshop.extend(text)).and_then(|description| description.check()) {
            Ok(warnings) => warnings.split("warning: some operations").next().unwrap().trim_end().to_owned(),
            Err(report) => report.to_string(),
        };
        assert!(message.contains("--> "), "no place for the case \"{title}\": {message}");
        writeln!(golden, "{CASE}{title}\n{}\n", message.replace(&format!("{}/", workshop.path().display()), ""))
            .unwrap();
    }
}

#[test]
fn the_skeleton_lacks_operations_and_nothing_else() {
    let warnings = Description::read(&Workshop::new().path().join("toy")).unwrap().check().unwrap();
    assert_eq!(warnings.matches("warning:").count(), 1, "{warnings}");
    assert!(warnings.contains("`mul` of i64") && warnings.contains("`br_if`"), "{warnings}");
    assert!(!warnings.contains("`add`") && !warnings.contains("`fadd`"), "{warnings}");
}

#[test]
fn built_in_targets_have_no_warnings() {
    for folder in cairn_targetdesc::target_folders().unwrap() {
        let warnings = Description::read(&folder).and_then(|description| description.check());
        let warnings = warnings.unwrap_or_else(|report| panic!("{report}"));
        assert!(warnings.is_empty(), "{}\n{warnings}", folder.display());
    }
}
