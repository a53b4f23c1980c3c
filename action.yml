name: kbc
description: Keeps a kbc wiki up to date in one pull request, and comments on the statements that a pull request changes.
inputs:
  base:
    description: The knowledge base's folder in the repository.
    default: .
  branch:
    description: The branch of the action's own pull request. It is overwritten on each update.
    default: kbc/update
  token:
    description: For the pull request and the comment. The push uses the credentials of actions/checkout.
    default: ${{ github.token }}
  extras:
    description: kbc's extras to install, such as "models". Use those that the wiki is compiled with.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install kbc
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/kbc"
        "$RUNNER_TEMP/kbc/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
    - name: Run kbc
      shell: bash
      env:
        KBC_ACTION_BASE: ${{ inputs.base }}
        KBC_ACTION_BRANCH: ${{ inputs.branch }}
        KBC_ACTION_TOKEN: ${{ inputs.token }}
      # -I keeps the checkout off the import path, so that a pull request cannot bring code of its own.
      run: |
        "$RUNNER_TEMP/kbc/bin/python" -I -X utf8 -m kbc.action
branding:
  icon: book-open
  color: blue
