# Include this file in .gitlab-ci.yml. Those who may retire or weaken a scar are in .gitscars/trusted, or
# between spaces in the variable GIT_SCARS_TRUSTED.
#
# The job has no rules, so it joins the pipelines that you have. A merge request pipeline with this job alone
# would outrank the one with your tests.
git-scars:
  image: python:3
  # Every pipeline has this stage, and the job need not wait for the others.
  stage: .post
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0"
    # What pip installs, such as the URL of a wheel. A fork has none of your variables, so write it out:
    # `git scars init --ci gitlab --source URL`.
    GIT_SCARS_FROM: $GIT_SCARS_PACKAGE
  before_script:
    - pip install --quiet "$GIT_SCARS_FROM"
  script:
    - git fetch origin "+refs/heads/*:refs/remotes/origin/*"
    - git scars notes fetch
    - echo "$GIT_SCARS_TRUSTED" | xargs -r -n 1 git scars trust add
    - git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - if git cat-file -e origin/HEAD:.gitscars/trusted 2>/dev/null; then git scars trust adopt; fi
    - |
      base="origin/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
      # A tag or a protected branch proposes nothing. Its empty report is what merge requests are compared with.
      if [ -z "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ] && { [ -n "$CI_COMMIT_TAG" ] || [ "$CI_COMMIT_REF_PROTECTED" = true ]; }; then
        base=HEAD
      fi
      status=0
      git scars report --diff "$base..HEAD" --format gitlab >git-scars-code-quality.json || status=1
      git scars report --diff "$base..HEAD" --url "$CI_PROJECT_URL/-" --out git-scars.md || status=1
      git scars validate --range "$base..HEAD" || status=1
      # The base may have a scar that is newer than the branch. With a conflict, nothing can be merged yet.
      git -c user.name=ci -c user.email=ci@example.invalid merge --quiet --no-edit "$base" || git merge --abort
      git scars check --diff "$base..HEAD" --fail-on harm || status=1
      exit "$status"
  artifacts:
    when: always
    expose_as: git scars
    paths: [git-scars.md]
    reports:
      codequality: git-scars-code-quality.json
