# Counts a corpus on a Wordmill cluster. Copy it to .gitlab-ci.yml, and set these
# as masked CI/CD variables: WORDMILL_NATS_URL, WORDMILL_NATS_PASSWORD,
# AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
count:
  image: golang:1.26
  timeout: 70m
  # A retry has the same pipeline ID, so it attaches to the job or takes its result.
  retry: 2
  variables:
    WORDMILL_NATS_USER: submit
    WORDMILL_SCRATCH: s3://wordmill/scratch
  before_script:
    - go install github.com/wordmill/wordmill/cmd/submit@latest
  script:
    - >-
      submit --key "$CI_PROJECT_PATH/$CI_PIPELINE_ID" --timeout 1h --json
      s3://wordmill/corpus "s3://wordmill/counts/$CI_PIPELINE_ID" > summary.json
  artifacts:
    # The summary of a failed job holds the cause.
    when: always
    paths: [summary.json]

# Fails if a phrase of forbidden.txt is in docs/, and lists the files that hold it.
gate:
  image: golang:1.26
  before_script:
    - go install github.com/wordmill/wordmill/cmd/submit@latest
  script:
    # It needs no cluster, so the empty --nats overrides the variable.
    - submit --expect-none --phrases forbidden.txt --by-file --lowercase --nats= docs -
