//! Where two lines of history part, beside what git says.

use std::fmt::Write;

use testfirst::history::Repo;

use crate::support::Project;

const COMMITS: usize = 120;

#[test]
fn the_merge_base_is_one_that_git_names() {
    let mut random = fastrand::Rng::with_seed(21);
    // All at one time, in order, and with clocks that are a little wrong.
    for (step, skew) in [(0, 1), (60, 1), (60, 200)] {
        let (project, mut stream) = (Project::empty(&[]), String::new());
        for mark in 1..=COMMITS {
            let time = 1_700_000_000 + mark * step + random.usize(..skew);
            let heading = format!("commit refs/heads/c{mark}\nmark :{mark}\ncommitter A <a@b> {time} +0000");
            writeln!(stream, "{heading}\ndata <<.\n{mark}\n.").unwrap();
            for word in ["from", "merge"].iter().take(usize::from(mark > 1) * (1 + random.usize(..4) / 3)) {
                writeln!(stream, "{word} :{}", random.usize(mark.saturating_sub(6).max(1)..mark)).unwrap();
            }
        }
        project.feed(&["fast-import"], &stream);
        let repo = Repo::open(&project.path).unwrap();
        for _ in 0..30 {
            let [one, other] = [0; 2].map(|_| format!("c{}", random.usize(1..=COMMITS)));
            let ours = repo.merge_base(repo.resolve(&one).unwrap(), repo.resolve(&other).unwrap()).unwrap();
            assert!(project.git(&["merge-base", "--all", &one, &other]).contains(&ours.to_string()));
        }
    }
}
