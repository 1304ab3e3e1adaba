//! The web pages of a repository's commits.

use gix::url::Scheme;

use super::{Id, Repo};

/// Built from a remote's host and path alone, so it never holds a user, a password or a query.
#[derive(Clone, Debug)]
pub struct Forge {
    commits: String,
}

impl Forge {
    pub fn commit(&self, id: Id) -> String {
        format!("{}/{id}", self.commits)
    }
}

impl Repo {
    /// None for a remote on disk, or behind an SSH alias.
    pub fn forge(&self) -> Option<Forge> {
        let url = gix::url::parse(self.remote_url()?.as_str()).ok()?;
        let is_name = |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        let host = url.host().filter(is_name)?;
        let path = url.path.to_string();
        let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
        // What is left of a password that held a slash.
        let path = escaped(Some(path).filter(|path| !path.contains('@'))?);
        let port = url.port.map(|port| format!(":{port}")).unwrap_or_default();
        let home = match (&url.scheme, &path.split('/').collect::<Vec<_>>()[..]) {
            (Scheme::Http, _) => format!("http://{host}{port}/{path}"),
            (Scheme::Https, _) => format!("https://{host}{port}/{path}"),
            (Scheme::Ssh, ["v3", owner, project, name]) if host == "ssh.dev.azure.com" => {
                format!("https://dev.azure.com/{owner}/{project}/_git/{name}")
            }
            (Scheme::Ssh | Scheme::Git, _) if host.contains('.') => {
                format!("https://{}/{path}", host.trim_start_matches("ssh."))
            }
            _ => return None,
        };
        let page = match host {
            "bitbucket.org" => "commits",
            _ if host.contains("gitlab") => "-/commit",
            _ => "commit",
        };
        Some(Forge { commits: format!("{home}/{page}") })
    }
}

/// Leaves nothing that could end a link in Markdown or HTML.
fn escaped(path: &str) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(escape).collect()
}
