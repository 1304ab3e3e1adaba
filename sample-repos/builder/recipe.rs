//! Plays a recipe (see `sample-repos/README.md`) into a repository.

use super::history::History;

pub fn play(recipe: &str, history: &mut History) {
    let mut lines = recipe.lines().peekable();
    while let Some(line) = lines.next() {
        let mut block = String::new();
        while let Some(text) = lines.next_if(|next| next.starts_with('|')) {
            block += text.get(2..).unwrap_or_default();
            block.push('\n');
        }
        let (step, rest) = line.split_once(' ').unwrap_or((line, ""));
        let two_words = || rest.split_once(' ').expect("the step takes two arguments");
        match step {
            "" | "#" => {}
            "at" => history.at(rest),
            "author" => {
                let (email, name) = two_words();
                history.author = (name.into(), email.into());
            }
            "write" => history.write(rest, block),
            "append" => history.write(rest, history.read(rest) + &block),
            "delete" => history.delete(rest),
            "commit" => drop(history.commit(&format!("{rest}\n\n{block}"), &[])),
            "branch" => history.branch(rest),
            "switch" => drop(history.git(&["switch", rest])),
            "merge" => drop(history.merge(two_words().0, two_words().1)),
            "squash" => {
                let (branch, rest) = two_words();
                let (reference, subject) = rest.split_once(' ').expect("squash BRANCH REF SUBJECT");
                history.squash(branch, subject, Some(reference).filter(|name| *name != "-"));
            }
            _ => panic!("unknown step in recipe: {line}"),
        }
    }
}
