package store

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	awsPrefix    = "AWS_"
	roleVariable = "WORDMILL_S3_ROLE"
	// These variables follow a prefix.
	addressingVariable = "S3_ADDRESSING_STYLE"
	dualStackVariable  = "USE_DUALSTACK_ENDPOINT"
	encryptionVariable = "SERVER_SIDE_ENCRYPTION"
	kmsKeyVariable     = "SSE_KMS_KEY_ID"
	payerVariable      = "REQUEST_PAYER"
	// defaultRegion is where Amazon answers a caller that names no region.
	defaultRegion = "us-east-1"
)

// S3Config says how to reach an object store. Its zero value is anonymous access to AWS.
type S3Config struct {
	// Endpoint is a URL such as http://127.0.0.1:9000. Empty means AWS.
	Endpoint string
	// STSEndpoint is the URL of the service that gives out a role's credentials. Empty means AWS.
	STSEndpoint string
	// Region is tried first for every bucket. If it is empty, the store is asked,
	// which costs one request for each bucket.
	Region string
	// CABundle is a PEM file of certificate authorities to trust beside the system's.
	CABundle string

	// The first of these that is set gives the credentials: the keys, a profile
	// in AWS's shared files, or the role of the machine or pod. With none,
	// requests are anonymous. Only Role allows a call to a metadata service, even
	// if a profile asks for one.
	AccessKey, SecretKey, SessionToken string
	Profile                            string
	Role                               bool

	// Addressing is "path" or "virtual", for a bucket's name in the path or in the host. Otherwise the endpoint decides.
	Addressing string
	// DualStack chooses those of Amazon's hosts that have IPv6 too.
	DualStack bool
	// Encryption, if set, is the server-side encryption that each write asks for. KMSKey is its key.
	Encryption, KMSKey string
	// RequesterPays agrees to pay for the requests to other people's buckets.
	RequesterPays bool

	// EnvPrefix starts the names of the variables that errors point to. The default is "AWS_".
	EnvPrefix string
	// SpillDir holds the parts of an upload that are too large for memory.
	SpillDir string

	// OnOutage, unless nil, is called with the cause of each failed try, and with
	// nil at the first answer afterwards. Calls do not overlap, and must be quick.
	OnOutage func(error)
	// Patience is how long a call keeps trying while the address looks wrong, before
	// it fails with ErrUnreachable. That is so until the store has answered, or has at
	// least held a connection open. Zero means no limit. If the call's context has a
	// deadline, the call waits until then instead.
	Patience time.Duration
	// StallTimeout is how long a request may go without moving a byte before it is
	// tried again. The default is 30 s. Too short a time never lets a slow server answer.
	StallTimeout time.Duration
}

// S3EnvIsSet reports whether any variable that S3ConfigFromEnv reads is set under prefix.
func S3EnvIsSet(prefix string) bool {
	return slices.ContainsFunc([]string{
		"ENDPOINT_URL_S3", "ENDPOINT_URL_STS", "ENDPOINT_URL", "REGION", "DEFAULT_REGION", "CA_BUNDLE",
		"ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "PROFILE",
		addressingVariable, dualStackVariable, encryptionVariable, kmsKeyVariable, payerVariable,
	}, func(name string) bool { return os.Getenv(prefix+name) != "" })
}

// S3ConfigFromEnv reads AWS's variables, or the same names under another prefix
// than "AWS_", and takes what they leave unset from a profile. Another prefix
// inherits neither AWS's variables nor the default profile, so that one store's
// credentials are never sent to another. It makes no request.
func S3ConfigFromEnv(prefix string) (S3Config, error) {
	get := func(name string) string { return os.Getenv(prefix + name) }
	config := S3Config{
		Endpoint:     cmp.Or(get("ENDPOINT_URL_S3"), get("ENDPOINT_URL")),
		STSEndpoint:  cmp.Or(get("ENDPOINT_URL_STS"), unlessAmazonS3(get("ENDPOINT_URL"))),
		Region:       cmp.Or(get("REGION"), get("DEFAULT_REGION")),
		CABundle:     get("CA_BUNDLE"),
		AccessKey:    get("ACCESS_KEY_ID"),
		SecretKey:    get("SECRET_ACCESS_KEY"),
		SessionToken: get("SESSION_TOKEN"),
		Profile:      get("PROFILE"),
		Addressing:   get(addressingVariable),
		Encryption:   get(encryptionVariable),
		KMSKey:       get(kmsKeyVariable),
		EnvPrefix:    prefix,
	}
	if config.RequesterPays = get(payerVariable) != ""; config.RequesterPays && get(payerVariable) != requester {
		return S3Config{}, fmt.Errorf("%s must be %s, or else unset", config.variable(payerVariable), requester)
	}
	var err error
	if config.Role, err = strconv.ParseBool(cmp.Or(os.Getenv(roleVariable), "false")); err != nil {
		return S3Config{}, errors.New(roleVariable + " must be true or false")
	}
	if (config.AccessKey == "") != (config.SecretKey == "") {
		return S3Config{}, fmt.Errorf("set both %s, or neither", config.keyVariables())
	}
	if config.Profile != "" || prefix == awsPrefix {
		if err := config.applyProfile(); err != nil {
			return S3Config{}, err
		}
	}
	if config.DualStack, err = strconv.ParseBool(cmp.Or(get(dualStackVariable), strconv.FormatBool(config.DualStack))); err != nil {
		return S3Config{}, errors.New(config.variable(dualStackVariable) + " must be true or false")
	}
	return config, nil
}

// unlessAmazonS3 lets a store's endpoint serve for STS too, as MinIO's and Ceph's do. Amazon's does not.
func unlessAmazonS3(endpoint string) string {
	if parsed, err := url.Parse(endpoint); err == nil && s3utils.IsAmazonEndpoint(*parsed) {
		return ""
	}
	return endpoint
}

func (c *S3Config) variable(name string) string { return cmp.Or(c.EnvPrefix, awsPrefix) + name }

func (c *S3Config) keyVariables() string {
	return c.variable("ACCESS_KEY_ID") + " and " + c.variable("SECRET_ACCESS_KEY")
}

func (c *S3Config) endpointVariable() string {
	if specific := c.variable("ENDPOINT_URL_S3"); os.Getenv(specific) != "" {
		return specific
	}
	return c.variable("ENDPOINT_URL")
}

// endpointURL checks the endpoints. Its errors never repeat one, since it may hold a password.
func (c *S3Config) endpointURL() (*url.URL, error) {
	endpoint, err := url.Parse(cmp.Or(c.Endpoint, "https://s3.amazonaws.com"))
	switch {
	case err == nil && endpoint.User != nil:
		return nil, fmt.Errorf("%s must not hold credentials: put them in %s", c.endpointVariable(), c.keyVariables())
	case err != nil, !isPlainURL(endpoint), endpoint.Path != "" && endpoint.Path != "/":
		return nil, fmt.Errorf("%s must be a URL with no path, such as http://127.0.0.1:9000", c.endpointVariable())
	}
	if sts, err := url.Parse(c.STSEndpoint); c.STSEndpoint != "" && (err != nil || !isPlainURL(sts)) {
		return nil, fmt.Errorf("%s must be a URL such as http://127.0.0.1:9000", c.variable("ENDPOINT_URL_STS"))
	}
	return &url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host}, nil
}

func (c *S3Config) bucketLookup() (minio.BucketLookupType, error) {
	switch c.Addressing {
	case "path":
		return minio.BucketLookupPath, nil
	case "virtual":
		return minio.BucketLookupDNS, nil
	case "auto", "":
		return minio.BucketLookupAuto, nil
	}
	return 0, fmt.Errorf("%s, or the profile's addressing_style, must be path, virtual or auto", c.variable(addressingVariable))
}

func isPlainURL(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}
