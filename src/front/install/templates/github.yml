# Set the repository variable GIT_SCARS_PACKAGE to the URL of a wheel of git scars, or GIT_SCARS_SOURCE to
# a git URL to build it from. Those who may retire or weaken a scar are in .gitscars/trusted, or between
# spaces in the variable GIT_SCARS_TRUSTED.
name: git scars

on:
  pull_request:
  merge_group:
  push:

permissions: {}

env:
  PACKAGE: ${{ vars.GIT_SCARS_PACKAGE }}
  SOURCE: ${{ vars.GIT_SCARS_SOURCE }}

jobs:
  check:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      # In a private repository, the upload of SARIF has to read the workflow run.
      actions: read
      contents: read
      pull-requests: write
      security-events: write
    # Two runs at once would each write a comment.
    concurrency: git-scars-${{ github.ref }}
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      TRUSTED: ${{ vars.GIT_SCARS_TRUSTED }}
      DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    steps:
      # Before the checkout, so that no cargo setting of the pull request has a say.
      - name: Install git scars
        run: |
          if [ -n "$PACKAGE" ]; then
            pipx install "$PACKAGE"
          else
            cargo install --locked --git "${SOURCE:?set the variable GIT_SCARS_PACKAGE or GIT_SCARS_SOURCE}" git-scars
          fi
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
      - name: Tell the reviewers
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          report=$RUNNER_TEMP/report.md
          # A report that is incomplete says so itself.
          git scars report --diff "$BASE..HEAD" --out "$report" || [ -s "$report" ]
          issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- git scars report -->"))) | .id'
          post() {
            id=$(gh api --paginate "$issues/$NUMBER/comments?per_page=100" --jq "$ours") || return
            id=${id%%$'\n'*}
            if [ -n "$id" ] && [ -s "$report" ]; then
              gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$report"
            elif [ -n "$id" ]; then
              gh api --silent --method DELETE "$issues/comments/$id"
            elif [ -s "$report" ]; then
              gh api --silent "$issues/$NUMBER/comments" --field "body=@$report"
            fi
          }
          # For a pull request from a fork, the token cannot write.
          post || cat "$report" >>"$GITHUB_STEP_SUMMARY"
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
        run: |
          if [ -n "$PACKAGE" ]; then
            pipx install "$PACKAGE"
          else
            cargo install --locked --git "${SOURCE:?set the variable GIT_SCARS_PACKAGE or GIT_SCARS_SOURCE}" git-scars
          fi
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
