package store

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

const secret = "do-not-show-this"

// serviceEndpoints leads every service that the AWS SDK may call to one URL.
func serviceEndpoints(url string) []string {
	return []string{
		"AWS_ENDPOINT_URL_STS=" + url, "AWS_ENDPOINT_URL_SSO=" + url, "AWS_ENDPOINT_URL_SSO_OIDC=" + url,
		"AWS_ENDPOINT_URL_SIGNIN=" + url, "AWS_EC2_METADATA_SERVICE_ENDPOINT=" + url,
	}
}

// setEnv replaces every setting of the machine that could bear on S3 with the
// NAME=value pairs given. Unless they say otherwise, each service is at a loopback
// port where nothing listens.
func setEnv(t *testing.T, settings ...string) {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "WORDMILL_S") {
			t.Setenv(name, "")
		}
	}
	const nowhere = "http://127.0.0.1:1"
	home := t.TempDir()
	defaults := append(serviceEndpoints(nowhere), "AWS_ENDPOINT_URL="+nowhere, "HOME="+home, "USERPROFILE="+home)
	for _, setting := range append(defaults, settings...) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func s3FromEnv(t *testing.T, settings ...string) *S3 {
	t.Helper()
	setEnv(t, settings...)
	config, err := S3ConfigFromEnv("AWS_")
	check(t, err)
	return newS3(t, config)
}

func fileOf(t *testing.T, format string, args ...any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}

func wantNoSecret(t *testing.T, err error) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), secret) {
		t.Errorf("got %q, want an error without the secret", err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, bad := range []struct{ setting, phrase string }{
		{"AWS_ENDPOINT_URL=http://me:" + secret + "@127.0.0.1:1", "AWS_ENDPOINT_URL must not hold credentials"},
		{"AWS_ENDPOINT_URL=http://me:" + secret + "/%@127.0.0.1:1", "AWS_ENDPOINT_URL must be a URL"},
		{"AWS_ENDPOINT_URL=http://127.0.0.1:1?token=" + secret, "AWS_ENDPOINT_URL must be a URL"},
		{"AWS_ENDPOINT_URL_S3=127.0.0.1:1", "AWS_ENDPOINT_URL_S3 must be a URL"},
		{"AWS_SECRET_ACCESS_KEY=" + secret, "AWS_ACCESS_KEY_ID"},
		{"AWS_PROFILE=absent", `"absent" that AWS_PROFILE names`},
		{"AWS_CONFIG_FILE=" + fileOf(t, "[default]\nrole_arn = a\nsource_profile = absent\n%s\n", secret), `"default" (AWS_PROFILE) cannot be used`},
		{"AWS_CONFIG_FILE=" + fileOf(t, "[default]\nrole_arn = a\nmfa_serial = b\n%s", keyLines("me", secret)), "needs an MFA code"},
		{"AWS_SHARED_CREDENTIALS_FILE=" + t.TempDir(), "cannot be used"},
		{"AWS_ENDPOINT_URL_STS=http://me:" + secret + "@127.0.0.1:1", "AWS_ENDPOINT_URL_STS must be a URL"},
		{"AWS_CA_BUNDLE=" + fileOf(t, secret), "AWS_CA_BUNDLE"},
		{"WORDMILL_S3_ROLE=maybe", "WORDMILL_S3_ROLE"},
		{"AWS_S3_ADDRESSING_STYLE=host", "AWS_S3_ADDRESSING_STYLE"},
		{"AWS_USE_DUALSTACK_ENDPOINT=maybe", "AWS_USE_DUALSTACK_ENDPOINT"},
		{"AWS_SERVER_SIDE_ENCRYPTION=yes", "AES256"},
		{"AWS_REQUEST_PAYER=true", "must be requester"},
	} {
		setEnv(t, "AWS_ENDPOINT_URL=https://127.0.0.1:1", bad.setting)
		config, err := S3ConfigFromEnv("AWS_")
		if err == nil {
			_, err = NewS3(config)
		}
		wantError(t, err, nil, bad.phrase)
		wantNoSecret(t, err)
	}
}

func TestScratchInheritsNothing(t *testing.T) {
	setEnv(t, "AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b", "AWS_SESSION_TOKEN=c", "AWS_REGION=d",
		"AWS_SHARED_CREDENTIALS_FILE="+fileOf(t, "[default]\naws_access_key_id=e\naws_secret_access_key=f\n"))
	if S3EnvIsSet("WORDMILL_SCRATCH_") {
		t.Error("scratch seems to have settings of its own")
	}
	t.Setenv("WORDMILL_SCRATCH_ENDPOINT_URL", "http://127.0.0.1:1")
	got, err := S3ConfigFromEnv("WORDMILL_SCRATCH_")
	check(t, err)
	if !S3EnvIsSet("WORDMILL_SCRATCH_") || got.Endpoint != "http://127.0.0.1:1" ||
		got.AccessKey+got.SecretKey+got.SessionToken+got.Region+got.Profile != "" {
		t.Errorf("scratch has the settings %+v", got)
	}
}

func TestWrongCredentialsAreNamed(t *testing.T) {
	t.Parallel()
	good, root := sharedS3(t)
	for _, config := range []S3Config{
		{Endpoint: good.Endpoint, Region: good.Region, AccessKey: good.AccessKey, SecretKey: secret},
		{Endpoint: good.Endpoint, AccessKey: "nobody", SecretKey: secret},
		{Endpoint: good.Endpoint, AccessKey: good.AccessKey, SecretKey: good.SecretKey, SessionToken: secret},
		{Endpoint: good.Endpoint},
	} {
		s, at := newS3(t, config), root.Join("file")
		_, statErr := s.Stat(t.Context(), at)
		_, listErr := listNames(t.Context(), s, root)
		for _, err := range []error{statErr, listErr, s.Put(t.Context(), at, noise(1000)), s.MakeBucket(t.Context(), at)} {
			kind := ErrBadCredentials
			if config.AccessKey == "" {
				kind = ErrDenied
			}
			wantError(t, err, kind, string(root), "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
			wantNoSecret(t, err)
			if strings.Contains(err.Error(), "no credentials were set") != (config.AccessKey == "") {
				t.Errorf("with the access key %q: %v", config.AccessKey, err)
			}
		}
	}
}

// These answers are AWS's or a gateway's, so a mock gives them.
func TestRefusalsThatMinIODoesNotGive(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.URL.Path, "/echo") {
			http.Error(w, "bad\ntoken "+request.Header.Get("X-Amz-Security-Token"), http.StatusBadRequest)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	s := newS3(t, S3Config{Endpoint: server.URL, Region: "us-east-1", AccessKey: "me", SecretKey: "other", SessionToken: secret})

	_, err := s.Stat(t.Context(), "s3://denied/file")
	wantError(t, err, ErrDenied, "access denied", "AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN")
	check(t, s.MakeBucket(t.Context(), "s3://denied/scratch"))
	err = s.Put(t.Context(), "s3://echo/file", nil)
	wantError(t, err, nil, "bad token")
	wantNoSecret(t, err)
}

func TestPublicBucketNeedsNoCredentials(t *testing.T) {
	server := testenv.SharedMinIO(t)
	bucket := server.Bucket(t)
	server.Put(t, bucket, "file", []byte("public"))
	check(t, server.Client.SetBucketPolicy(t.Context(), bucket, fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::%s/*"}]}`, bucket)))
	wantContent(t, s3FromEnv(t, "AWS_ENDPOINT_URL="+server.Endpoint), job.S3Location(bucket, "file"), []byte("public"))
}

// This test only reads settings, and makes no request.
func TestWhereEndpointsComeFrom(t *testing.T) {
	const plain, s3, sts, env = "http://127.0.0.1:2", "http://127.0.0.1:3", "http://127.0.0.1:4", "http://127.0.0.1:5"
	file := fileOf(t, `[default]
endpoint_url = %[1]s
region = north
[profile mill]
endpoint_url = %[1]s
services = own
[services own]
s3 =
  endpoint_url = %s
sts =
  endpoint_url = %s
`, plain, s3, sts)
	for settings, want := range map[string][3]string{
		"":                 {plain, plain, "north"},
		"AWS_PROFILE=mill": {s3, sts, ""},
		"AWS_PROFILE=mill AWS_ENDPOINT_URL=" + env:            {env, env, ""},
		"AWS_DEFAULT_REGION=south AWS_ENDPOINT_URL_S3=" + env: {env, plain, "south"},
	} {
		setEnv(t, append(strings.Fields("AWS_ENDPOINT_URL= AWS_ENDPOINT_URL_STS= AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b "+settings), "AWS_CONFIG_FILE="+file)...)
		config, err := S3ConfigFromEnv("AWS_")
		check(t, err)
		if got := [3]string{config.Endpoint, config.STSEndpoint, config.Region}; got != want {
			t.Errorf("%q gave %q, want %q", settings, got, want)
		}
	}

	setEnv(t, "AWS_CONFIG_FILE="+file, "AWS_PROFILE=mill")
	_, err := S3ConfigFromEnv("AWS_")
	wantError(t, err, nil, `"mill"`, "has no keys")
}

func TestOwnCA(t *testing.T) {
	server := testenv.StartMinIO(t, testenv.MinIOWithTLS(testenv.NewCA(t)))
	at := job.S3Location(server.Bucket(t), "part")
	s := s3FromEnv(t, server.Env()...)
	check(t, s.Publish(t.Context(), stage(t, s, at, noise(100_000))))
	wantContent(t, s, at, noise(100_000))

	// The store would wait for ever here if it took either mistake for an outage.
	wantError(t, newS3(t, configFor(server)).Put(t.Context(), at, nil), nil, "not trusted", "AWS_CA_BUNDLE")
	plain, _ := sharedS3(t)
	plain.Endpoint = strings.Replace(plain.Endpoint, "http:", "https:", 1)
	wantError(t, newS3(t, plain).Put(t.Context(), at, nil), nil, "does not speak TLS", "AWS_ENDPOINT_URL")
}

func TestPrefixIsNotFoundWhereItsBareKeyIsDenied(t *testing.T) {
	server := testenv.SharedMinIO(t)
	bucket := server.Bucket(t)
	root := job.S3Location(bucket, "")
	server.Put(t, bucket, "corpus/a", nil)
	server.Put(t, bucket, "private", nil)
	for _, condition := range []string{"", `, "Condition": {"StringLike": {"s3:prefix": "corpus/*"}}`} {
		s := s3FromEnv(t, append(server.Env(), server.KeysUnder(t, fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
			{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::%[1]s/corpus/*"},
			{"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::%[1]s"%s}]}`, bucket, condition))...)...)
		_, err := s.Stat(t.Context(), root.Join("corpus"))
		wantError(t, err, ErrNotFound)
		_, err = s.Stat(t.Context(), root.Join("private"))
		wantError(t, err, ErrDenied)
	}
}
