//! The page of `cairn explain`, in a real browser.

use crate::support::*;

const SOURCE: &str = r#"
declare void @callee(i64)
define i64 @"</script><b>"(ptr addrspace(1) %object, i64 %a) gc "statepoint-example" {
  %product = mul i64 %a, %a
  call void @callee(i64 %product)
  %field = load i64, ptr addrspace(1) %object
  ret i64 %field
}
"#;

/// Clicks the multiplication, the reference and the safepoint, and puts what the page then shows into its title.
const PROBE: &str = r#"<script>
const line = (text) => [...document.querySelectorAll(".ir p")].find((line) => line.textContent.includes(text));
const texts = (query) => [...document.querySelectorAll(query)].map((element) => element.textContent);
const name = document.querySelector("details[open] code");
const seen = [name.textContent === "<" + "/script><b>", name.childElementCount];
line(" mul ").click();
seen.push(...texts(".pane:has(.chosen) h3"), texts(".ir .used")[0].includes("@callee"));
line(" load ").dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
line(" load ").lastElementChild.click();
seen.push(/in .*slot.*spill.*reload/.test(texts("output")), ...texts(".allocated .chosen :is(.spill, .reload)"));
document.querySelector(".records .root:not(header *)").click();
seen.push(texts(".frame .recorded span")[0].endsWith("spill"));
document.title = seen.join();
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
    assert!(
        page.contains("<title>true,0,IR,Selected,Allocated,Bytes and assembly,true,true,spill,reload,true<"),
        "{page}"
    );

    let unknown = workspace.cairn().args(["explain", "in.ll", &triple, "--function=other"]).output().unwrap();
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("the module defines no function `other`"));
}
