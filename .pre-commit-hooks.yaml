- id: git-scars-check
  name: git scars (anchors)
  description: Refuse a commit that breaks a scar file or brings its bug back.
  entry: git-scars hook run pre-commit
  language: rust
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
- id: git-scars-message
  name: git scars (message)
  description: Check the records in a commit message, give them ids and run the guard.
  entry: git-scars hook run commit-msg
  language: rust
  stages: [commit-msg]
  verbose: true
