# Those who may retire or weaken a scar are in .gitscars/trusted, or between spaces in the repository
# variable GIT_SCARS_TRUSTED.
name: git scars

on:
  pull_request:
  merge_group:
  push:

permissions: {}

env:
  # The URL of a wheel of git scars, or of a git repository to build it from. A pull request from a fork gets
  # no variables, so write it out: `git scars init --ci github --source URL`.
  GIT_SCARS_FROM: ${{ vars.GIT_SCARS_PACKAGE || vars.GIT_SCARS_SOURCE }}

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
    steps:
      # Before the checkout, so that no cargo setting of the pull request has a say.
      - name: Install git scars
        run: |
          case "$GIT_SCARS_FROM" in
            "") echo "::error::Write the source of git scars into this workflow, as its comment says." && exit 1 ;;
            *.whl | *.whl[?#]* | git-scars[=~\>]*) pipx install "$GIT_SCARS_FROM" ;;
            *) cargo install --locked --git "$GIT_SCARS_FROM" git-scars ;;
          esac
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      # The base may have moved on since the event, and may have a new scar.
      - name: Merge with the base as it is now
        env:
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          base=$(git rev-parse --verify "${QUEUE_BASE:-origin/$GITHUB_BASE_REF}")
          git -c user.name=ci -c user.email=ci@example.invalid merge --quiet --no-edit "$base"
          echo "BASE=$base" >>"$GITHUB_ENV"
      - name: Fetch the notes
        run: git scars notes fetch
      - name: Trust the maintainers
        env:
          TRUSTED: ${{ vars.GIT_SCARS_TRUSTED }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          echo "$TRUSTED" | xargs -r -n 1 git scars trust add
          git update-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
          if git cat-file -e origin/HEAD:.gitscars/trusted 2>/dev/null; then git scars trust adopt; fi
      - name: Check the pull request
        run: |
          mkdir "$RUNNER_TEMP/sarif"
          status=0
          git scars validate --range "$BASE..HEAD" || status=1
          git scars check --diff "$BASE" --fail-on harm || status=1
          git scars check --diff "$BASE" --fail-on harm --format sarif >"$RUNNER_TEMP/sarif/check.sarif" || status=1
          # The guard advises. Only its failure to answer fails the job.
          git scars guard --diff "$BASE" --advise --format sarif >"$RUNNER_TEMP/sarif/guard.sarif" || status=1
          exit "$status"
      - name: Tell the reviewers
        if: ${{ !cancelled() && env.BASE && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          TIP: ${{ github.event.pull_request.head.sha }}
        run: |
          report=$RUNNER_TEMP/report.md
          # A report that is incomplete says so itself.
          git scars report --diff "$BASE..$TIP" --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --out "$report" || [ -s "$report" ]
          issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body // "" | startswith("<!-- git scars report -->"))) | .id'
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
      # A private repository without code scanning refuses these uploads, and a merge queue never shows them.
      - name: Upload the findings of check
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/sarif/check.sarif
          category: git-scars-check
          ref: ${{ github.ref }}
          sha: ${{ github.sha }}
      - name: Upload the findings of guard
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/sarif/guard.sarif
          category: git-scars-guard
          ref: ${{ github.ref }}
          sha: ${{ github.sha }}

  # After a squash or rebase merge, the records of each pull request move to what was merged.
  carry:
    if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && !github.event.created
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
    steps:
      - name: Install git scars
        run: |
          case "$GIT_SCARS_FROM" in
            "") echo "::error::Write the source of git scars into this workflow, as its comment says." && exit 1 ;;
            *.whl | *.whl[?#]* | git-scars[=~\>]*) pipx install "$GIT_SCARS_FROM" ;;
            *) cargo install --locked --git "$GIT_SCARS_FROM" git-scars ;;
          esac
      - uses: actions/checkout@v7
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
          # After a forced push, no branch leads to the old tip.
          git cat-file -e "$BEFORE" 2>/dev/null || git fetch --quiet origin "$BEFORE"
          commits=$(git rev-list --first-parent --reverse "$BEFORE..$GITHUB_SHA")
          api=${GITHUB_API_URL:-https://api.github.com}/repos/$GITHUB_REPOSITORY
          status=0
          # A merge queue lands many pull requests in one push.
          for commit in $commits; do
            merged=".[] | select(.merged_at != null and .merge_commit_sha == \"$commit\") | .number"
            numbers=$(gh api --paginate "$api/commits/$commit/pulls" --jq "$merged") || { status=1 && continue; }
            for number in $numbers; do
              git fetch --quiet origin "refs/pull/$number/head" && git scars carry "$BEFORE..FETCH_HEAD" --onto "$commit" || status=1
            done
          done
          git scars notes push
          exit "$status"
