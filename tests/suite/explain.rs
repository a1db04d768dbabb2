//! The page of `cairn explain`, in a real browser.

use crate::support::*;

const SOURCE: &str = r#"
declare void @callee(i64)
define i64 @"</script><b>"(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  call void @callee(i64 %product)
  ret i64 %product
}
"#;

/// Clicks the multiplication, and puts what the page then shows into its title.
const PROBE: &str = r#"<script>
[...document.querySelectorAll("p[data-o]")].find((line) => line.textContent.includes(" mul ")).click();
const titles = [...document.querySelectorAll(".column:has(.chosen) h3")].map((title) => title.firstChild.data);
const name = document.querySelector("details[open] code");
document.title = [name.textContent === "<" + "/script><b>", name.childElementCount, ...titles].join();
</script>"#;

#[test]
fn a_click_follows_a_value_and_names_stay_text() {
    let workspace = Workspace::new(cairn::targets()[0]);
    workspace.write("in.ll", SOURCE);
    let triple = format!("-mtriple={}", workspace.target.facts.triple);
    workspace.cairn().args(["explain", "in.ll", &triple, "--function=</script><b>", "-o", "page.html"]).succeed();
    workspace.write("probed.html", [workspace.read("page.html"), PROBE.into()].concat());
    let mut browser = workspace.tool("chromium");
    // Its sandbox can't start in a container or as root.
    browser.args(["--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"]);
    let page = browser.arg("--dump-dom").arg(workspace.path("probed.html")).succeed();
    assert!(page.contains("<title>true,0,IR,Selected,Allocated,Bytes,Live intervals"), "{page}");

    let unknown = workspace.cairn().args(["explain", "in.ll", &triple, "--function=other"]).output().unwrap();
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("the module defines no function `other`"));
}
