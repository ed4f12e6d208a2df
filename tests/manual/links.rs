//! Every link leads to a file and a heading that exist, and every page can be reached.

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::Failed;

use crate::page::{Page, ROOT};

pub fn check(pages: &[Page]) -> Result<(), Failed> {
    let full_path = |page: &Page| Path::new(ROOT).join(&page.path).canonicalize().unwrap();
    let (mut faults, mut linked) = (Vec::new(), BTreeSet::new());
    for page in pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = full_path(page);
            let target = if file.is_empty() { own } else { own.with_file_name(file) };
            let Ok(target) = target.canonicalize() else {
                faults.push(format!("{}: {link}: no such file", page.path.display()));
                continue;
            };
            let has_heading =
                |other: &Page| full_path(other) == target && other.anchors.contains(&anchor.into());
            if !anchor.is_empty() && !pages.iter().any(has_heading) {
                faults.push(format!("{}: {link}: no such heading", page.path.display()));
            }
            if page.path == Path::new("README.md") {
                linked.insert(target);
            }
        }
    }
    for page in pages.iter().filter(|page| page.path.starts_with("docs")) {
        if !linked.contains(&full_path(page)) {
            faults.push(format!("README.md has no link to {}", page.path.display()));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}
