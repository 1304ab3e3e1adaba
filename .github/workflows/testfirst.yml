# To use this file in another repository, replace each ./.github/action as docs/install.md says.
name: testfirst

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  schedule:
    - cron: "17 13 1 * *" # by then the month has ended in every time zone
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./.github/action
        with:
          comment: true

  publish:
    if: github.event_name != 'pull_request' && github.event_name != 'merge_group'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    concurrency: testfirst-reports
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./.github/action
        with:
          command: badge
          publish-to: testfirst-reports
      # On pushes too, since a waiting scheduled run gives way to a newer one.
      - uses: ./.github/action
        with:
          command: report
          publish-to: testfirst-reports
