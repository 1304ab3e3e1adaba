# Jobs for .gitlab-ci.yml. Set TESTFIRST_URL and TESTFIRST_REV as docs/install.md says.
# To replay the tests too, set TESTFIRST_VERIFY, and give the gate an image in which they run.

.testfirst:
  image: rust:1.95
  needs: []
  variables:
    GIT_DEPTH: "0"
    TESTFIRST_PROOFS: pull
  cache:
    - key: testfirst-$TESTFIRST_REV
      paths: [.testfirst]
      when: always
    # Protected branches have caches of their own, so no other branch can write the default branch's proofs.
    - key: testfirst-proofs
      paths: [testfirst-proofs.jsonl]
      when: always
      policy: $TESTFIRST_PROOFS
  before_script:
    - export PATH="$CI_PROJECT_DIR/.testfirst/bin:$PATH"
    # Built from outside the project, whose own Rust settings would otherwise apply.
    - >-
      command -v testfirst || (cd / && cargo install --locked --root "$CI_PROJECT_DIR/.testfirst"
      --git "${TESTFIRST_URL:?}" --rev "${TESTFIRST_REV:?}" testfirst)
    # These refs show the order of work inside squash merges.
    - git fetch --quiet origin '+refs/merge-requests/*/head:refs/merge-requests/*/head'
    - if [ -e testfirst-proofs.jsonl ]; then testfirst proofs load testfirst-proofs.jsonl; fi

# This job has no rules, so that it joins the pipelines that you have. A rule for merge requests would
# start a pipeline that holds only this job, and GitLab would then stop waiting for your own tests.
testfirst-gate:
  extends: .testfirst
  variables:
    TESTFIRST_PROOFS: pull-push
  script:
    - |
      # The widget in a merge request stays empty unless the target branch has a report too.
      echo '[]' > testfirst.json
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        # In a merged-results pipeline the commit is a trial merge, and the source branch has the real tip.
        range="$CI_MERGE_REQUEST_DIFF_BASE_SHA..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      else
        git fetch --quiet origin "refs/heads/$CI_DEFAULT_BRANCH"
        range="$(git rev-parse FETCH_HEAD)..$CI_COMMIT_SHA"
      fi
      if [ -n "$TESTFIRST_VERIFY" ] && [ -z "$CI_COMMIT_TAG" ]; then
        replayed=$range
        if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ] && git cat-file -e "$CI_COMMIT_BEFORE_SHA"; then
          replayed="$CI_COMMIT_BEFORE_SHA..$CI_COMMIT_SHA"
        fi
        if [ "$(git rev-list --count "$replayed")" != 0 ]; then
          # Status 1 is left to check, which reads the outcomes.
          testfirst verify "$replayed" --each || [ $? = 1 ]
          testfirst proofs save testfirst-proofs.jsonl
        fi
      fi
      if [ -z "$CI_COMMIT_TAG" ] && [ "$(git rev-list --count "$range")" != 0 ]; then
        testfirst check "$range" --format gitlab > testfirst.json || testfirst check "$range"
      fi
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
