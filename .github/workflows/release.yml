# A tag such as v0.1.0 drafts a GitHub release with an archive and a wheel for each platform.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      # On Linux this builds in a container with an old C library, which the archive then shares.
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --out wheels
      - name: Install the wheel and try it
        run: |
          pip install --no-index --find-links wheels testfirst
          test "$(testfirst --version)" = "testfirst ${GITHUB_REF_NAME#v}"
          testfirst audit
      - name: Pack the archive
        env:
          NAME: testfirst-${{ github.ref_name }}-${{ matrix.target }}
          BINARY: target/${{ matrix.target }}/dist/testfirst${{ matrix.suffix }}
        run: |
          test "$(wc -c < "$BINARY")" -lt 60000000 || echo "::warning::$BINARY has grown past 60 MB"
          mkdir -p dist "$NAME/completions"
          cp "$BINARY" README.md LICENSE "$NAME"
          testfirst man --out "$NAME/man1"
          for shell in bash zsh fish powershell; do
            testfirst completions "$shell" > "$NAME/completions/$shell"
          done
          tar -czf "dist/$NAME.tar.gz" "$NAME"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum testfirst-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes testfirst-* SHA256SUMS
