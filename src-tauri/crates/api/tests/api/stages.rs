//! An upload's stages run one way: each module uses only those that its parent lists before it.

use std::path::Path;

fn words_after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start)
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

/// What a file reaches for among the `later` modules, whose paths start with one of `prefixes`.
fn faults_in(file: &Path, prefixes: &[&str], later: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let used = prefixes
        .iter()
        .flat_map(|prefix| words_after(&text, prefix))
        .filter(|it| later.contains(it));
    used.map(|module| format!("{} uses {module}", file.display())).collect()
}

#[test]
fn an_uploads_modules_use_only_those_before_them() {
    let upload = Path::new(env!("CARGO_MANIFEST_DIR")).join("../files/src/upload");
    let listed = |folder: &Path| std::fs::read_to_string(folder.join("mod.rs")).unwrap();
    let (top, mut faults) = (listed(&upload), Vec::new());
    let stages = Vec::from_iter(words_after(&top, "mod "));
    for (place, stage) in stages.iter().enumerate() {
        let (folder, later) = (upload.join(stage), &stages[place + 1..]);
        if !folder.is_dir() {
            faults.extend(faults_in(&folder.with_extension("rs"), &["super::", "upload::"], later));
            continue;
        }
        let inner = listed(&folder);
        let parts = Vec::from_iter(words_after(&inner, "mod "));
        for (place, part) in parts.iter().enumerate() {
            let file = folder.join(part).with_extension("rs");
            faults.extend(faults_in(&file, &["upload::"], later));
            faults.extend(faults_in(&file, &["super::"], &parts[place + 1..]));
        }
    }
    assert_eq!(faults, [""; 0]);
    assert_eq!(
        faults_in(&upload.join("plan.rs"), &["super::"], &["sort"]).len(),
        1,
        "a fault is noticed"
    );
}
