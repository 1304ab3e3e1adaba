# Jobs for .gitlab-ci.yml. Set TESTFIRST_URL and TESTFIRST_REV as docs/install.md says.

.testfirst:
  image: rust:1.95
  needs: []
  variables:
    GIT_DEPTH: "0"
  cache:
    key: testfirst-$TESTFIRST_REV
    paths: [.testfirst]
    when: always
  before_script:
    - export PATH="$CI_PROJECT_DIR/.testfirst/bin:$PATH"
    # Built from outside the project, whose own Rust settings would otherwise apply.
    - >-
      command -v testfirst || (cd / && cargo install --locked --root "$CI_PROJECT_DIR/.testfirst"
      --git "${TESTFIRST_URL:?}" --rev "${TESTFIRST_REV:?}" testfirst)
    # These refs show the order of work inside squash merges.
    - git fetch --quiet origin '+refs/merge-requests/*/head:refs/merge-requests/*/head'

testfirst-gate:
  extends: .testfirst
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # In a merged-results pipeline the commit is a trial merge, and the source branch has the real tip.
    - range="$CI_MERGE_REQUEST_DIFF_BASE_SHA..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - testfirst check "$range" --format gitlab > testfirst.json || testfirst check "$range"
  artifacts:
    when: always
    reports:
      codequality: testfirst.json

# Runs in every pipeline of the default branch, scheduled ones included: the badge's address
# points into the latest that passed.
testfirst-report:
  extends: .testfirst
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - testfirst badge --out testfirst-report/badge.svg
    - testfirst report --month last --out testfirst-report
  artifacts:
    paths: [testfirst-report]
    expire_in: 1 year
