# Include this file in .gitlab-ci.yml, and set the CI/CD variable GIT_SCARS_PACKAGE to what pip should
# install git scars from, such as the URL of a wheel. Those who may retire or weaken a scar are in
# .gitscars/trusted, or between spaces in the variable GIT_SCARS_TRUSTED.
git-scars:
  image: python:3
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install --quiet "${GIT_SCARS_PACKAGE:?set the variable GIT_SCARS_PACKAGE}"
  script:
    - git fetch origin "+refs/heads/*:refs/remotes/origin/*"
    - git scars notes fetch
    - echo "$GIT_SCARS_TRUSTED" | xargs -r -n 1 git scars trust add
    - git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - if git cat-file -e origin/HEAD:.gitscars/trusted 2>/dev/null; then git scars trust adopt; fi
    - |
      range="origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME..HEAD"
      status=0
      git scars validate --range "$range" || status=1
      git scars check --diff "$range" --fail-on harm || status=1
      git scars report --diff "$range" --format gitlab >git-scars-code-quality.json || status=1
      git scars report --diff "$range" --url "$CI_PROJECT_URL" --out git-scars.md || status=1
      exit "$status"
  artifacts:
    when: always
    expose_as: git scars
    paths: [git-scars.md]
    reports:
      codequality: git-scars-code-quality.json
