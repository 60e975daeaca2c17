# Set the repository variable GIT_SCARS_SOURCE to the git URL to install git scars from. Those who may
# retire or weaken a scar are in .gitscars/trusted, or between spaces in the variable GIT_SCARS_TRUSTED.
name: git scars

on:
  pull_request:
  merge_group:
  push:

permissions: {}

env:
  SOURCE: ${{ vars.GIT_SCARS_SOURCE }}

jobs:
  check:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      # In a private repository, the upload of SARIF has to read the workflow run.
      actions: read
      contents: read
      security-events: write
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      TRUSTED: ${{ vars.GIT_SCARS_TRUSTED }}
      DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    steps:
      # Before the checkout, so that no cargo setting of the pull request has a say.
      - name: Install git scars
        run: cargo install --locked --git "${SOURCE:?set the variable GIT_SCARS_SOURCE}" git-scars
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
      - name: Fetch the notes
        run: git scars notes fetch
      - name: Trust the maintainers
        run: |
          echo "$TRUSTED" | xargs -r -n 1 git scars trust add
          git update-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
          if git cat-file -e origin/HEAD:.gitscars/trusted 2>/dev/null; then git scars trust adopt; fi
      - name: Check the pull request
        run: |
          mkdir "$RUNNER_TEMP/sarif"
          status=0
          git scars validate --range "$BASE..HEAD" || status=1
          git scars check --diff "$BASE" --fail-on harm --format sarif >"$RUNNER_TEMP/sarif/check.sarif" || status=1
          # The guard advises. Only its failure to answer fails the job.
          git scars guard --diff "$BASE" --format sarif >"$RUNNER_TEMP/sarif/guard.sarif" || [ $? = 1 ] || status=1
          exit "$status"
      - name: Upload the findings of check
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/sarif/check.sarif
          category: git-scars-check
      - name: Upload the findings of guard
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/sarif/guard.sarif
          category: git-scars-guard

  # After a squash or rebase merge, the records of the pull request move to what was merged.
  carry:
    if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
    steps:
      - name: Install git scars
        run: cargo install --locked --git "${SOURCE:?set the variable GIT_SCARS_SOURCE}" git-scars
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Carry the records
        env:
          GH_TOKEN: ${{ github.token }}
          BEFORE: ${{ github.event.before }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git scars notes fetch
          merged='.[] | select(.merged_at != null) | .number'
          for number in $(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq "$merged"); do
            git fetch origin "refs/pull/$number/head"
            git scars carry "$BEFORE..FETCH_HEAD" --onto "$GITHUB_SHA"
          done
          git scars notes push
