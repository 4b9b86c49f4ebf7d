# Counts a corpus on a Wordmill cluster. Copy it to .github/workflows/.
name: Count words

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  count:
    runs-on: ubuntu-latest
    timeout-minutes: 70
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/wordmill/wordmill/cmd/submit@latest
      # A re-run has the same run ID, so it attaches to the job or takes its result.
      - name: Count
        env:
          WORDMILL_NATS_URL: ${{ vars.WORDMILL_NATS_URL }}
          WORDMILL_NATS_USER: submit
          WORDMILL_NATS_PASSWORD: ${{ secrets.WORDMILL_NATS_PASSWORD }}
          WORDMILL_SCRATCH: s3://wordmill/scratch
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
        # With exec, cancelling the run reaches submit, which cancels the job.
        run: >-
          exec submit --key "$GITHUB_REPOSITORY/$GITHUB_RUN_ID" --timeout 1h --json
          s3://wordmill/corpus "s3://wordmill/counts/$GITHUB_RUN_ID" > summary.json
      - run: jq -r '"\(.words) words, \(.distinct) distinct, in \(.out)"' summary.json >> "$GITHUB_STEP_SUMMARY"

  # Fails if a phrase of forbidden.txt is in docs/, and lists the files that hold it. It needs no cluster.
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/wordmill/wordmill/cmd/submit@latest
      - run: submit --expect-none --phrases forbidden.txt --by-file --lowercase docs -
