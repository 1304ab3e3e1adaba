//! The features behind each count. On the page, a count's link narrows the list of all features to these.

use std::cell::RefCell;

pub struct FeatureSelection {
    /// The id of its caption on the page.
    pub anchor: String,
    pub caption: String,
    /// Places among the report's features, rising.
    pub members: Vec<usize>,
}

#[derive(Default)]
pub struct Selections(RefCell<Vec<FeatureSelection>>);

impl Selections {
    /// None for no features, which have nothing to show.
    pub fn link(&self, caption: &str, members: Vec<usize>) -> Option<String> {
        members.first()?;
        let mut all = self.0.borrow_mut();
        let known = all.iter().position(|it| it.caption == caption && it.members == members);
        let at = known.unwrap_or(all.len());
        if known.is_none() {
            all.push(FeatureSelection { anchor: format!("s{at}"), caption: caption.into(), members });
        }
        Some(format!("#{}", all[at].anchor))
    }

    pub fn into_vec(self) -> Vec<FeatureSelection> {
        self.0.into_inner()
    }
}
