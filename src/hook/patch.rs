//! Works out what a Codex patch (`*** Begin Patch`) would do to each file.

use std::path::Path;

use super::edit::{ProposedEdit, resolve};

pub const BEGIN: &str = "*** Begin Patch";

pub fn edits(patch: &str, cwd: &Path) -> Vec<ProposedEdit> {
    let lines: Vec<&str> =
        patch.lines().take_while(|line| !line.trim().starts_with("*** End Patch")).collect();
    let sections = lines.chunk_by(|_, next| header(next).is_none());
    sections.flat_map(|section| section_edits(section, cwd)).collect()
}

/// The action and path of a line such as `*** Update File: src/cart.py`.
fn header(line: &str) -> Option<(&str, &str)> {
    line.trim().strip_prefix("*** ")?.split_once(" File: ")
}

fn section_edits(section: &[&str], cwd: &Path) -> Vec<ProposedEdit> {
    let Some((action, path)) = header(section[0]) else { return Vec::new() };
    let mut edit = ProposedEdit::write(cwd.join(path.trim()), None);
    if action == "Delete" {
        return vec![edit];
    }
    let mut after = if action == "Add" { String::new() } else { edit.before.clone() };
    let body: Vec<&str> =
        section[1..].iter().copied().filter(|line| !line.trim().starts_with("*** ")).collect();
    let mut cursor = 0;
    for chunk in body.chunk_by(|_, next| !next.starts_with("@@")) {
        cursor = apply(chunk, cursor, &mut edit, &mut after);
    }
    match section.iter().find_map(|line| line.trim().strip_prefix("*** Move to: ")) {
        Some(target) => {
            let moved = ProposedEdit {
                path: resolve(&cwd.join(target)),
                before: edit.before.clone(),
                after: Some(after),
                is_exact: false,
            };
            vec![edit, moved]
        }
        None => vec![ProposedEdit { after: Some(after), ..edit }],
    }
}

/// Applies one chunk at or after line `cursor`, and gives the line that follows it.
fn apply(chunk: &[&str], mut cursor: usize, edit: &mut ProposedEdit, text: &mut String) -> usize {
    let side = |other: char| -> Vec<&str> {
        let own = chunk.iter().filter(|line| !line.starts_with("@@") && !line.starts_with(other));
        own.map(|line| line.strip_prefix([' ', '+', '-']).unwrap_or(line)).collect()
    };
    let (old, new) = (side('+'), side('-'));
    if let Some(anchor) = chunk[0].strip_prefix("@@").filter(|anchor| !anchor.trim().is_empty()) {
        cursor = find(text, &[anchor], cursor).unwrap_or(cursor);
    }
    if chunk.iter().all(|line| line.starts_with("@@")) {
        return cursor;
    }
    if !old.is_empty() && find(text, &old, cursor).is_none() {
        edit.assume(&format!("{}\n", old.join("\n")), text);
    }
    let mut lines: Vec<&str> = text.lines().collect();
    let at = find(text, &old, cursor).unwrap_or(lines.len());
    lines.splice(at..(at + old.len()).min(lines.len()), new.iter().copied());
    *text = lines.iter().flat_map(|line| [line, "\n"]).collect();
    at + new.len()
}

fn find(text: &str, wanted: &[&str], from: usize) -> Option<usize> {
    let lines: Vec<&str> = text.lines().skip(from).map(str::trim).collect();
    let wanted: Vec<&str> = wanted.iter().map(|line| line.trim()).collect();
    let at = lines.windows(wanted.len().max(1)).position(|window| window == wanted)?;
    Some(from + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(before: &str, body: &str) -> Vec<(String, Option<String>)> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.py"), before).unwrap();
        let patch = format!("apply_patch <<'EOF'\n{BEGIN}\n{body}\n*** End Patch\nEOF");
        let named =
            |edit: ProposedEdit| (edit.path.file_name().unwrap().to_string_lossy().into_owned(), edit.after);
        edits(&patch, folder.path()).into_iter().map(named).collect()
    }

    #[test]
    fn an_anchor_chooses_between_equal_lines() {
        let edits = patched(
            "def a():\r\n  x\r\ndef b():\r\n  x\r\n",
            "*** Update File: a.py\n@@ def b():\n-  x\n+  y",
        );
        assert_eq!(edits, [("a.py".into(), Some("def a():\n  x\ndef b():\n  y\n".into()))]);
    }

    #[test]
    fn one_patch_can_add_move_and_delete() {
        let body =
            "*** Add File: new.py\n+n\n  *** Update File: a.py\n*** Move to: b.py\n x\n+y\n*** End of File";
        let wanted = [
            ("new.py".into(), Some("n\n".into())),
            ("a.py".into(), None),
            ("b.py".into(), Some("x\ny\n".into())),
        ];
        assert_eq!(patched("x\n", body), wanted);
        assert_eq!(patched("x\n", "*** Delete File: a.py"), [("a.py".into(), None)]);
    }

    #[test]
    fn a_chunk_that_fits_nowhere_is_still_an_edit() {
        assert_eq!(patched("x\n", "*** Update File: a.py\n-y\n+z")[0].1.as_deref(), Some("x\n\nz\n"));
    }
}
