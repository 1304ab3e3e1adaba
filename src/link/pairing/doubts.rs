//! What speaks against a source as a test file's subject, however alike they are.

use super::candidate::Candidate;
use super::project::PairingIndex;
use crate::config::LAYOUT;
use crate::mine::ListedFile;
use crate::model::{Signal, Subject};

pub(super) fn raise(project: &PairingIndex, test: &ListedFile, candidates: &mut [Candidate]) {
    let folders =
        |file: &ListedFile| file.path.rsplit('/').skip(1).map(str::to_lowercase).collect::<Vec<_>>();
    let ours = folders(test);
    let shared_folders = |candidate: &Candidate| {
        folders(candidate.file)
            .iter()
            .map(|folder| if ours.contains(folder) { 1.0 } else { -1.0 })
            .sum::<f32>()
    };
    let shared_folders: Vec<f32> = candidates.iter().map(shared_folders).collect();
    let most_shared = shared_folders.iter().copied().fold(f32::MIN, f32::max);
    let has_neighbours = candidates.iter().any(|candidate| candidate.file.name.folder == test.name.folder);
    let has_namesake = candidates.iter().any(Candidate::is_near_namesake);
    let our_path = test.path.to_lowercase();
    let breadth: Vec<&String> = LAYOUT.broad_tests.iter().filter(|word| our_path.contains(*word)).collect();

    for (Candidate { file, signs, .. }, shared_folders) in candidates.iter_mut().zip(shared_folders) {
        let has_own_test = project.has_another_test(file, test);
        let strays = has_neighbours && file.name.folder != test.name.folder && signs.imported == 0.0;
        let in_other_project =
            file.name.project != test.name.project && project.projects.contains(&test.name.project);
        let signs_against = [
            (has_own_test, Subject::HasOwnTest),
            (has_own_test && has_namesake, Subject::BesideANamesake),
            (strays, Subject::Strays),
            (strays && test.name.is_in_package, Subject::OtherPackage),
            (in_other_project, Subject::OtherProject),
            (file.path.rsplit('.').next() != test.path.rsplit('.').next(), Subject::OtherEnding),
            (breadth.iter().any(|word| !file.path.to_lowercase().contains(*word)), Subject::BroadTest),
        ];
        signs.doubts = substance(file)
            + Subject::OtherFolders.weight() * (most_shared - shared_folders).min(3.0)
            + signs_against.into_iter().map(|(holds, signal)| signal.when(holds)).sum::<f32>();
    }
}

/// An interface or a re-export gives a test nothing to be about.
fn substance(source: &ListedFile) -> f32 {
    // Unread files lack every sign of content alike, and names must do.
    let Some(lines) = source.summary.logic_lines else { return Subject::Unread.weight() };
    Subject::Branches.weight() * ((source.summary.branches as f32).ln_1p() - 3.0)
        + Subject::LittleLogic.weight() * (3.0 - (lines as f32).ln_1p()).max(0.0)
}
