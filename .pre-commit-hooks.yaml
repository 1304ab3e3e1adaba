# Both hooks call the installed testfirst, since building it takes minutes. Choose one.
- id: testfirst
  name: testfirst
  description: Refuse a commit that bends the tests unless it has a TDD-Accept trailer, and add the TDD-Evidence trailer.
  entry: testfirst hook git commit-msg
  language: system
  stages: [commit-msg]
  always_run: true

- id: testfirst-guard
  name: testfirst guard
  description: Refuse a commit that bends the tests.
  entry: testfirst hook git pre-commit
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
