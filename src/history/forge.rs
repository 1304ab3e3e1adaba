//! The web pages of a repository's commits, files and pull requests.

use url::Url;

use super::Id;

/// Built from a remote's host and path alone, so it never holds a user, a password or a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Forge {
    home: String,
    pub kind: ForgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ForgeKind {
    GitHub,
    GitLab,
    /// Also Forgejo.
    Gitea,
    Bitbucket,
    BitbucketServer,
    AzureDevOps,
}

impl ForgeKind {
    /// Where it keeps the commits of merged pull requests. Bitbucket Cloud and Azure DevOps serve none.
    pub fn pull_refs(self) -> Option<&'static str> {
        match self {
            Self::GitHub | Self::Gitea => Some("refs/pull/*/head"),
            Self::GitLab => Some("refs/merge-requests/*/head"),
            Self::BitbucketServer => Some("refs/pull-requests/*/from"),
            Self::Bitbucket | Self::AzureDevOps => None,
        }
    }
}

impl Forge {
    /// None for a remote on disk, behind an SSH alias, or so odd that part of it may be a secret.
    /// `guess` is asked only when the address does not say what runs there.
    pub(super) fn of(remote: &str, guess: impl FnOnce() -> ForgeKind) -> Option<Self> {
        let url = parse(remote.trim())?;
        // A password that holds `/`, `?` or `#` ends the host early, and its start is then read as the host.
        let after_host = &url[url::Position::BeforePath..];
        let is_name = |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        let host = url.host_str().filter(is_name).filter(|_| !after_host.contains('@'))?.to_lowercase();
        let path = own_path(url.path());
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let site = match url.scheme() {
            _ if parts.is_empty() => return None,
            scheme @ ("http" | "https") => {
                format!("{scheme}://{}", &url[url::Position::BeforeHost..url::Position::AfterPort])
            }
            "ssh" | "git" | "git+ssh" | "ssh+git" if host.contains('.') => {
                format!("https://{}", host.trim_start_matches("altssh.").trim_start_matches("ssh."))
            }
            _ => return None,
        };
        let is_web = url.scheme().starts_with("http");
        let server = |context: &[&str], project: &str, name: &str| {
            let owner = project
                .strip_prefix('~')
                .map_or(format!("projects/{}", project.to_uppercase()), |user| format!("users/{user}"));
            let context: String = context.iter().map(|part| format!("/{part}")).collect();
            Some(Self {
                home: format!("{site}{context}/{owner}/repos/{name}"),
                kind: ForgeKind::BitbucketServer,
            })
        };
        let kind = match (site.rsplit('/').next()?, &parts[..]) {
            ("dev.azure.com" | "vs-ssh.visualstudio.com", ["v3", owner, project, name]) => {
                let home = format!("https://dev.azure.com/{owner}/{project}/_git/{name}");
                return Some(Self { home, kind: ForgeKind::AzureDevOps });
            }
            ("github.com", _) => ForgeKind::GitHub,
            ("bitbucket.org", _) => ForgeKind::Bitbucket,
            _ if host.contains("gitlab") => ForgeKind::GitLab,
            _ if ["gitea", "forgejo", "codeberg"].iter().any(|name| host.contains(name)) => ForgeKind::Gitea,
            (_, [.., "_git", _]) => ForgeKind::AzureDevOps,
            (_, [context @ .., "scm", project, name]) if is_web => return server(context, project, name),
            (_, [project, name]) if !is_web && (url.port() == Some(7999) || host.contains("bitbucket")) => {
                return server(&[], project, name);
            }
            _ if host.contains("github") => ForgeKind::GitHub,
            // Only GitLab has groups within groups.
            (_, [_, _, _, ..]) => ForgeKind::GitLab,
            _ => guess(),
        };
        Some(Self { home: format!("{site}/{}", parts.join("/")), kind })
    }

    pub fn commit(&self, id: Id) -> String {
        let page = match self.kind {
            ForgeKind::GitLab => "-/commit",
            ForgeKind::Bitbucket | ForgeKind::BitbucketServer => "commits",
            ForgeKind::GitHub | ForgeKind::Gitea | ForgeKind::AzureDevOps => "commit",
        };
        format!("{}/{page}/{id}", self.home)
    }

    pub fn pull_request(&self, number: u64) -> String {
        let page = match self.kind {
            ForgeKind::GitHub => "pull",
            ForgeKind::GitLab => "-/merge_requests",
            ForgeKind::Gitea => "pulls",
            ForgeKind::Bitbucket | ForgeKind::BitbucketServer => "pull-requests",
            ForgeKind::AzureDevOps => "pullrequest",
        };
        format!("{}/{page}/{number}", self.home)
    }

    /// A line of a file as it was at a commit.
    pub fn file(&self, id: Id, path: &str, line: u32) -> String {
        let (home, path, line) = (&self.home, escaped(path, b""), line.max(1));
        match self.kind {
            ForgeKind::GitHub => format!("{home}/blob/{id}/{path}#L{line}"),
            ForgeKind::GitLab => format!("{home}/-/blob/{id}/{path}#L{line}"),
            ForgeKind::Gitea => format!("{home}/src/commit/{id}/{path}#L{line}"),
            ForgeKind::Bitbucket => format!("{home}/src/{id}/{path}#lines-{line}"),
            ForgeKind::BitbucketServer => format!("{home}/browse/{path}?at={id}#{line}"),
            ForgeKind::AzureDevOps => format!("{home}?path=/{path}&version=GC{id}"),
        }
    }
}

/// gix reads the short form `git@host:path`, which is no URL.
fn parse(remote: &str) -> Option<Url> {
    if remote.contains("://") {
        return Url::parse(remote).ok();
    }
    let short = gix::url::parse(remote).ok().filter(|short| short.scheme == gix::url::Scheme::Ssh)?;
    Url::parse(&format!("ssh://{}/{}", short.host()?, short.path)).ok()
}

/// The path up to `.git`, or up to the first sign that can start a parameter, even an escaped one.
fn own_path(path: &str) -> String {
    let lower = path.to_ascii_lowercase() + "/";
    let ends = [".git/", ";", "&", "=", ",", ":", "%3b", "%3f", "%23", "%26", "%3d", "%40"];
    let end = ends.iter().filter_map(|end| lower.find(end)).min().unwrap_or(path.len());
    escaped(path[..end].trim_end_matches(".git"), b"%")
}

/// Leaves nothing that could end a link in Markdown or HTML.
fn escaped(path: &str, also_kept: &[u8]) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) || also_kept.contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pull_request(remote: &str) -> Option<String> {
        Some(Forge::of(remote, || ForgeKind::GitHub)?.pull_request(7))
    }

    #[test]
    fn each_forge_has_its_own_pages() {
        for (remote, page) in [
            ("git@github.com:shop/till.git", "https://github.com/shop/till/pull/7"),
            (
                "ssh://git@ssh.github.com:443/shop/shop.github.io.git",
                "https://github.com/shop/shop.github.io/pull/7",
            ),
            (
                "git@code.example.com:shop/web/till.git",
                "https://code.example.com/shop/web/till/-/merge_requests/7",
            ),
            ("https://codeberg.org/shop/till", "https://codeberg.org/shop/till/pulls/7"),
            ("git@bitbucket.org:shop/till.git", "https://bitbucket.org/shop/till/pull-requests/7"),
            (
                "https://x.example/bb/scm/shop/till.git",
                "https://x.example/bb/projects/SHOP/repos/till/pull-requests/7",
            ),
            (
                "ssh://git@x.example:7999/~ann/till.git",
                "https://x.example/users/ann/repos/till/pull-requests/7",
            ),
            (
                "https://shop@dev.azure.com/shop/My%20Web/_git/till",
                "https://dev.azure.com/shop/My%20Web/_git/till/pullrequest/7",
            ),
            (
                "shop@vs-ssh.visualstudio.com:v3/shop/My%20Web/till",
                "https://dev.azure.com/shop/My%20Web/_git/till/pullrequest/7",
            ),
            (
                "ssh://tfs.example.com:22/Main/web/_git/till",
                "https://tfs.example.com/Main/web/_git/till/pullrequest/7",
            ),
        ] {
            assert_eq!(pull_request(remote).as_deref(), Some(page), "{remote}");
        }
    }

    #[test]
    fn no_sign_in_a_password_lets_a_part_of_it_through() {
        for sign in (' '..='~').map(String::from).chain(["%40".into(), "://".into(), String::new()]) {
            for password in
                [format!("4711{sign}s3cret"), format!("s3cret{sign}4711"), format!("{sign}s3cret")]
            {
                for remote in [
                    format!("https://b0t:{password}@example.com/shop/till.git"),
                    format!("https://{password}@example.com/shop/till.git"),
                    format!("ssh://b0t.x:{password}@example.com/shop/till.git"),
                    format!("b0t.x:{password}@example.com:shop/till.git"),
                ] {
                    let page = pull_request(&remote).unwrap_or_default();
                    assert!(
                        ["s3cret", "4711", "b0t"].iter().all(|part| !page.contains(part)),
                        "{remote}: {page}"
                    );
                }
            }
        }
    }

    #[test]
    fn parameters_after_the_path_are_dropped() {
        for start in [
            "https://example.com/shop/till.git",
            "https://example.com/shop/till",
            "git@example.com:shop/till.git",
        ] {
            for rest in
                [";token=s3cret", "?token=s3cret", "#s3cret", "&key=s3cret", "%3Btoken=s3cret", "/;s3cret"]
            {
                let page = pull_request(&format!("{start}{rest}"));
                assert_eq!(page.as_deref(), Some("https://example.com/shop/till/pull/7"), "{start}{rest}");
            }
        }
    }

    #[test]
    fn a_remote_without_pages_has_no_links() {
        for remote in [
            "/srv/till.git",
            "../till",
            "file:///srv/till",
            "work:shop/till",
            "ext::sh -c x",
            "https://example.com/",
        ] {
            assert_eq!(pull_request(remote), None, "{remote}");
        }
    }
}
