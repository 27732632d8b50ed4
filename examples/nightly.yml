# Copy to .github/workflows/irfuzz.yml, then change the three values under `env` and the build step.
name: irfuzz

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: irfuzz

env:
  TOOL: build/bin/my-opt
  FUZZ_TIME: 3h
  # Anything that pip installs: a git URL, or a copy of irfuzz in your repository.
  IRFUZZ_SOURCE: ./third_party/irfuzz

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Build the compiler
        run: |
          cmake -S . -B build -G Ninja
          cmake --build build

      - name: Install irfuzz
        run: pip install "$IRFUZZ_SOURCE"

      - name: Fetch the known findings
        uses: actions/cache/restore@v4
        with:
          path: irfuzz-known
          key: irfuzz-known-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: irfuzz-known-

      # Fails on a new finding (exit 1), or if nothing could be tested (exit 2).
      - name: Fuzz
        id: fuzz
        run: |
          mkdir -p irfuzz-known/findings
          irfuzz run --tool "$TOOL" --time "$FUZZ_TIME" --known irfuzz-known --out irfuzz-out

      - name: Write the reports
        id: reports
        if: ${{ !cancelled() && steps.fuzz.outcome != 'skipped' }}
        run: |
          irfuzz report irfuzz-out --format html > irfuzz-out/report.html
          irfuzz report irfuzz-out --format junit > irfuzz-out/junit.xml
          irfuzz report irfuzz-out --format markdown > irfuzz-out/report.md
          head -c 1000000 irfuzz-out/report.md >> "$GITHUB_STEP_SUMMARY"

      - name: Upload the findings and reports
        if: ${{ !cancelled() && steps.fuzz.outcome != 'skipped' }}
        uses: actions/upload-artifact@v4
        with:
          name: irfuzz-${{ github.run_attempt }}
          path: irfuzz-out

      # A fixed finding is forgotten, so that it is new again if it comes back.
      - name: Update the known findings
        id: known
        if: ${{ !cancelled() && steps.reports.outcome == 'success' }}
        run: |
          cp -R irfuzz-out/findings irfuzz-known/
          irfuzz report irfuzz-out --format json | jq -r '.fixed[]' |
            while read -r id; do rm -rf "irfuzz-known/findings/${id:?}"; done

      - name: Keep them for tomorrow
        if: ${{ !cancelled() && steps.known.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: irfuzz-known
          key: irfuzz-known-${{ github.run_id }}-${{ github.run_attempt }}
