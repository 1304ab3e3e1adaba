//! The hooks run a project's tests as the project does, and `doctor` says whether that works.

use crate::support::{Project, Ran};

#[test]
#[ignore = "needs Django"]
fn a_stock_django_project_runs_through_manage_py() {
    let mut project = Project::new();
    for words in [&["startproject", "site_root", "."][..], &["startapp", "rooms"]] {
        Ran::of(project.command("django-admin").args(words)).shows(0, &[]);
    }
    let test = "from django.contrib.auth.models import User\nfrom django.test import TestCase\n\n\
                from rooms.views import guests\n\n\nclass Guests(TestCase):\n    def test_guests(self):\n        \
                User.objects.create(username='a')\n        self.assertEqual(guests(), 1)\n";
    let code =
        "from django.contrib.auth.models import User\n\n\ndef guests():\n    return User.objects.count()\n";
    project.commit("Start", &[("requirements.txt", "django\npytest\n")]);
    project.run(&["init", "--git"]).shows(0, &["manage.py test"]);
    project.edit("rooms/tests.py", test);
    project.edit("rooms/views.py", code);
    project.stop("Done.").passes();
    project.run(&["doctor"]).shows(0, &["manage.py test"]);
    project.commits_with("witnessed");
}

#[test]
#[ignore = "needs Jest"]
fn jest_gets_the_options_of_the_test_script() {
    let mut project = Project::new();
    let manifest = r#"{"type": "module", "jest": {"transform": {}}, "scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest --watch"}}"#;
    let test = "import { tax } from './tax.js';\ntest('tax', () => { expect(tax(10)).toBe(2); });\n";
    let code = "export function tax(cents) {\n  return cents / 5;\n}\n";
    project.commit("Add tax", &[("package.json", manifest), ("src/tax.js", code), ("src/tax.test.js", test)]);
    project.run(&["init", "--git"]).shows(0, &[]);
    project.run(&["doctor"]).shows(0, &["experimental-vm-modules"]);
    project.write("package.json", manifest.replace("NODE_OPTIONS", "OTHER"));
    project.run(&["doctor"]).shows(1, &["failed", "[run]"]);
}

#[cfg(unix)]
#[test]
fn a_project_of_uv_or_poetry_is_run_through_it() {
    for (lock, tool) in [("uv.lock", "uv"), ("poetry.lock", "poetry")] {
        let mut project = Project::new();
        project.add_both("cart");
        project.write(lock, "");
        std::os::unix::fs::symlink(crate::support::BINARY, project.outside().join(tool)).unwrap();
        let path = format!("{}:{}", project.outside().display(), std::env::var("PATH").unwrap());
        let init = || Ran::of(project.testfirst(&["init", "--dry-run"]).env("PATH", &path));
        init().shows(0, &[&format!("Runner:   {tool} run python -m pytest")]);
        std::fs::create_dir_all(project.path.join(".venv/bin")).unwrap();
        init().shows(0, &["Runner:   python -m pytest"]);
    }
}

#[cfg(unix)]
#[test]
fn a_replay_uses_the_environment_that_poetry_keeps_outside_the_project() {
    use std::os::unix::fs::PermissionsExt;
    let mut project = Project::new();
    project.commit("Lock", &[("poetry.lock", "")]);
    project.add_both("cart");
    let outside = project.outside().display();
    let python = "test -f src/cart.py && echo '1 passed' || { echo 'test result: FAILED'; exit 1; }";
    for (path, script) in [("../poetry", &*format!("echo {outside}/env")), ("../env/bin/python", python)] {
        project.write(path, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(project.path.join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{outside}:{}", std::env::var("PATH").unwrap());
    Ran::of(project.testfirst(&["verify", "HEAD"]).env("PATH", path)).shows(0, &["1 red-green"]);
}
