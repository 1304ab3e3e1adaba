//! Who owns a file, by `CODEOWNERS` as GitHub and GitLab read it.

use anyhow::Result;
use gix::glob::wildmatch;
use gix::glob::wildmatch::Mode;

use super::{ForgeKind, Id, Repo};

const ON_GITHUB: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
const ON_GITLAB: [&str; 4] = ["CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".github/CODEOWNERS"];

/// GitHub has one section. In GitLab each names its own owners of a file.
pub struct Owners {
    sections: Vec<(String, Vec<OwnerRule>)>,
}

struct OwnerRule {
    /// Any of them matches.
    globs: Vec<String>,
    /// GitLab's `!path`, which no later rule of the section undoes.
    excludes: bool,
    owners: Vec<String>,
}

impl Repo {
    /// From the first file that the forge would find at `commit`.
    pub fn owners(&self, commit: Id) -> Result<Option<Owners>> {
        let tree = self.commit(commit)?.tree;
        let first_of = |paths: [&'static str; 4]| {
            let read = |path| self.file(tree, path).map(|text| Some((path, text?))).transpose();
            paths.into_iter().find_map(read).transpose()
        };
        let Some(found) = first_of(ON_GITHUB)? else { return Ok(None) };
        let is_gitlab = self.forge().is_some_and(|forge| forge.kind == ForgeKind::GitLab);
        let (path, text) = if is_gitlab { first_of(ON_GITLAB)?.unwrap_or(found) } else { found };
        Ok(Some(Owners::parse(&String::from_utf8_lossy(&text), is_gitlab || path.starts_with(".gitlab"))))
    }
}

impl Owners {
    fn parse(text: &str, is_gitlab: bool) -> Self {
        let is_gitlab = is_gitlab || text.lines().any(|line| heading(line.trim()).is_some());
        let (mut sections, mut at, mut defaults) = (vec![(String::new(), Vec::new())], 0, Vec::new());
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((name, rest)) = heading(line) {
                let name = name.to_lowercase();
                at = sections.iter().position(|(known, _)| *known == name).unwrap_or(sections.len());
                sections.extend((at == sections.len()).then_some((name, Vec::new())));
                defaults = owners(rest, is_gitlab);
                continue;
            }
            let ends = |(at, c): &(usize, char)| c.is_whitespace() && !line[..*at].ends_with('\\');
            let (pattern, rest) =
                line.split_at(line.char_indices().find(ends).map_or(line.len(), |(at, _)| at));
            let excluded = pattern.strip_prefix('!').filter(|_| is_gitlab);
            let owners =
                Some(owners(rest, is_gitlab)).filter(|own| !own.is_empty()).unwrap_or(defaults.clone());
            let globs = globs(excluded.unwrap_or(pattern), is_gitlab);
            sections[at].1.push(OwnerRule { globs, excludes: excluded.is_some(), owners });
        }
        Self { sections }
    }

    /// In each section, the last rule that matches decides.
    pub fn of(&self, path: &str) -> Vec<String> {
        let matches = |rule: &OwnerRule| {
            rule.globs
                .iter()
                .any(|glob| wildmatch(glob.as_str().into(), path.into(), Mode::NO_MATCH_SLASH_LITERAL))
        };
        let mut found: Vec<String> = Vec::new();
        for (_, rules) in
            self.sections.iter().filter(|(_, rules)| !rules.iter().any(|it| it.excludes && matches(it)))
        {
            for owner in rules.iter().rfind(|rule| matches(rule)).into_iter().flat_map(|rule| &rule.owners) {
                found.extend((!found.contains(owner)).then(|| owner.clone()));
            }
        }
        found
    }
}

/// The name and the rest of `[Name]`, `^[Name]` or `[Name][2] @owner`.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    rest.chars().next().is_none_or(|next| next.is_whitespace() || next == '[').then_some((name.trim(), rest))
}

/// GitLab has no comments at the end of a line. Forges ignore the letter case of names.
fn owners(text: &str, is_gitlab: bool) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| is_gitlab || !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(str::to_lowercase).collect()
}

fn globs(pattern: &str, is_gitlab: bool) -> Vec<String> {
    let bare = pattern.trim_end_matches('/');
    let is_rooted = if is_gitlab { pattern.starts_with('/') } else { bare.contains('/') };
    let glob = format!("{}{}", if is_rooted { "" } else { "**/" }, bare.trim_start_matches('/'));
    // GitHub has no ranges, so `[id]` is a folder's name.
    let glob = if is_gitlab { glob } else { glob.replace("\\[", "[").replace('[', "\\[") };
    match pattern {
        "/" => vec!["**".into()],
        _ if pattern.ends_with('/') => vec![format!("{glob}/**")],
        _ if pattern.ends_with("/*") => vec![glob],
        _ => vec![format!("{glob}/**"), glob],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_owners(text: &str, is_gitlab: bool, cases: &[(&str, &str)]) {
        for text in [text.to_owned(), text.replace('\n', "\r\n\r\n")] {
            let owners = Owners::parse(&text, is_gitlab);
            cases.iter().for_each(|(path, wanted)| assert_eq!(owners.of(path).join(" "), *wanted, "{path}"));
        }
    }

    #[test]
    fn on_github_the_last_match_decides() {
        let text = "# All\n* @all\n*.js @web # not @this\ndocs/* ann@example.com\napps/ @Apps @ops\n/apps/free\n\
                    **/logs @logs\n/my\\ lib/ @lib\n/pages/[id]/ @pages\n";
        let cases = [
            ("a/b.py", "@all"),
            ("a/b.js", "@web"),
            ("docs/a.py", "ann@example.com"),
            ("docs/deep/a.py", "@all"),
            ("a/docs/a.py", "@all"),
            ("a/apps/b/c.js", "@apps @ops"),
            ("apps/free/a.py", ""),
            ("a/logs/b/c.py", "@logs"),
            ("my lib/a.py", "@lib"),
            ("pages/[id]/a.js", "@pages"),
            ("Apps/a.py", "@all"),
        ];
        assert_owners(text, false, &cases);
    }

    #[test]
    fn on_gitlab_each_section_adds_its_owners() {
        let text = "* @all\n[Data][2] @data\nmodel/db/\n!model/db/seed.rb\n*.rb\n^[Docs]\n*.md @docs\n[DATA]\n/tax.rb @tax\n";
        let cases = [
            ("a.py", "@all"),
            ("ee/model/db/a.py", "@all @data"),
            ("model/db/seed.rb", "@all"),
            ("model/db/a.md", "@all @data @docs"),
            ("tax.rb", "@all @tax"),
        ];
        assert_owners(text, false, &cases);
        assert_owners("lib/core/ @core", true, &[("ee/lib/core/a.rb", "@core")]);
    }
}
