//! Matches a report's paths, written on another machine, to the repository's.

use rustc_hash::FxHashMap;

use super::entry::CoveredFile;
use crate::file::file_name;

/// Folders whose files are other people's, however much their paths look like ours.
const FOREIGN: [&str; 2] = ["node_modules", "vendor"];

/// The repository's files, by name in lower case.
pub struct FileIndex<'f>(FxHashMap<String, Vec<&'f str>>);

/// A way to read a report's path as a file: drop its first folders, and put others in their place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Mapping {
    dropped: String,
    added: String,
}

struct PathMatch<'f> {
    file: &'f str,
    mapping: Mapping,
    /// How many trailing parts of the two paths agree.
    shared: usize,
    has_same_case: bool,
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":") || path.starts_with("file:")
}

/// Without `.`, and with `..` resolved as far as it can be.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".") {
        match part {
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts
}

impl<'f> FileIndex<'f> {
    pub fn new(files: impl Iterator<Item = &'f str>) -> Self {
        let mut by_name: FxHashMap<String, Vec<&str>> = FxHashMap::default();
        for file in files {
            by_name.entry(file_name(file).to_lowercase()).or_default().push(file);
        }
        Self(by_name)
    }

    /// The file of each entry of one report, which lies in the repository's folder `home`.
    /// A report is made in one place, so the mapping that fits most of its entries settles doubts.
    pub fn locate(&self, entries: &[CoveredFile], home: &str) -> Vec<Option<&'f str>> {
        let candidates: Vec<Vec<PathMatch>> = entries
            .iter()
            .map(|entry| entry.paths.iter().flat_map(|path| self.candidates(path)).collect())
            .collect();
        let mut votes: FxHashMap<&Mapping, usize> = FxHashMap::default();
        for candidate in candidates.iter().flatten() {
            *votes.entry(&candidate.mapping).or_default() += 1;
        }
        let home = parts(home).join("/") + "/";
        let rank = |candidate: &PathMatch| {
            let Mapping { dropped, added } = &candidate.mapping;
            // A package's own report names files from the package's folder.
            let nearness =
                if dropped.is_empty() && home.starts_with(&format!("{added}/")) { added.len() } else { 0 };
            (votes[&candidate.mapping], candidate.shared, nearness, added.is_empty(), candidate.has_same_case)
        };
        let chosen: Vec<Option<&PathMatch>> =
            candidates.iter().map(|candidates| only_best(candidates, rank)).collect();
        let is_plausible = |candidate: &&PathMatch| {
            let Mapping { dropped, added } = &candidate.mapping;
            let is_name_alone = candidate.shared == 1 && !dropped.is_empty() && !added.is_empty();
            !is_name_alone && !is_stray(&candidate.mapping, &votes)
        };
        chosen.into_iter().map(|candidate| Some(candidate.filter(is_plausible)?.file)).collect()
    }

    fn candidates(&self, path: &str) -> Vec<PathMatch<'f>> {
        let theirs = parts(path);
        let namesakes = theirs.last().and_then(|name| self.0.get(&name.to_lowercase()));
        let candidate = |&file: &&'f str| {
            let ours = parts(file);
            let shared = theirs
                .iter()
                .rev()
                .zip(ours.iter().rev())
                .take_while(|(a, b)| a.eq_ignore_ascii_case(b))
                .count();
            let ((dropped, their_end), (added, our_end)) =
                (theirs.split_at(theirs.len() - shared), ours.split_at(ours.len() - shared));
            let mapping = Mapping { dropped: dropped.join("/").to_lowercase(), added: added.join("/") };
            let is_foreign = dropped.iter().any(|folder| FOREIGN.contains(folder));
            (!is_foreign).then_some(PathMatch { file, mapping, shared, has_same_case: their_end == our_end })
        };
        namesakes.into_iter().flatten().filter_map(candidate).collect()
    }
}

/// The best candidate, unless another file ties with it.
fn only_best<'c, 'f, K: Ord>(
    candidates: &'c [PathMatch<'f>],
    rank: impl Fn(&PathMatch) -> K,
) -> Option<&'c PathMatch<'f>> {
    let best = candidates.iter().max_by_key(|candidate| rank(candidate))?;
    candidates.iter().all(|other| other.file == best.file || rank(other) < rank(best)).then_some(best)
}

/// Build output such as `dist/src/cart.js` lies below the root that the other entries agree on.
fn is_stray(mapping: &Mapping, votes: &FxHashMap<&Mapping, usize>) -> bool {
    let is_installed = mapping.dropped.contains("-packages");
    let is_root = |(root, count): (&&Mapping, &usize)| {
        let is_above = root.dropped.len() < mapping.dropped.len()
            && (root.dropped.is_empty() || mapping.dropped.starts_with(&format!("{}/", root.dropped)));
        root.added.is_empty() && is_above && *count >= votes[mapping]
    };
    !is_installed && votes.iter().any(is_root)
}
