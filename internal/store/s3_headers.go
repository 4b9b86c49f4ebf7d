package store

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"

	"github.com/minio/minio-go/v7/pkg/signer"
)

const requester = "requester"

// encryptionHeaders returns those that go with each new object.
func (c *S3Config) encryptionHeaders() (map[string]string, error) {
	const header, withKMS = "X-Amz-Server-Side-Encryption", "aws:kms"
	switch usesKMS := c.Encryption == withKMS || c.Encryption == withKMS+":dsse"; {
	case c.KMSKey != "" && (usesKMS || c.Encryption == ""):
		return map[string]string{header: cmp.Or(c.Encryption, withKMS), header + "-Aws-Kms-Key-Id": c.KMSKey}, nil
	case c.KMSKey != "":
		return nil, fmt.Errorf("%s needs %s=%s", c.variable(kmsKeyVariable), c.variable(encryptionVariable), withKMS)
	case usesKMS || c.Encryption == "AES256":
		return map[string]string{header: c.Encryption}, nil
	case c.Encryption != "":
		return nil, fmt.Errorf("%s must be AES256, aws:kms or aws:kms:dsse", c.variable(encryptionVariable))
	}
	return map[string]string{}, nil
}

// withEncryption adds to the headers of a new object.
func (s *S3) withEncryption(headers map[string]string) map[string]string {
	maps.Copy(headers, s.encryption)
	return headers
}

// headerEditor changes the headers that minio-go gives no way to change.
type headerEditor struct {
	next          http.RoundTripper
	keys          *signingKeys
	requesterPays bool
}

// unusedHeaders are those of an answer that minio-go fails on if it cannot parse them, as in "Expires: 0".
var unusedHeaders = []string{"Expires", "X-Minio-Source-Mtime", "X-Amz-Tagging", "X-Amz-Tagging-Count", "X-Amz-Restore"}

// signedRegion finds the region in an Authorization header.
var signedRegion = regexp.MustCompile(`/([^/]*)/s3/aws4_request`)

func (e headerEditor) RoundTrip(request *http.Request) (*http.Response, error) {
	if e.requesterPays {
		request = e.agreeToPay(request)
	}
	response, err := e.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	for _, name := range unusedHeaders {
		response.Header.Del(name)
	}
	// This one is not used either, but must be there.
	response.Header.Set("Last-Modified", "Thu, 01 Jan 1970 00:00:00 GMT")
	return response, nil
}

// agreeToPay signs the request again, since the signature must cover the header. Nobody can pay anonymously.
func (e headerEditor) agreeToPay(request *http.Request) *http.Request {
	region := signedRegion.FindStringSubmatch(request.Header.Get("Authorization"))
	if region == nil {
		return request
	}
	keys := e.keys.latest.Load()
	request = request.Clone(request.Context())
	request.Header.Set("X-Amz-Request-Payer", requester)
	return signer.SignV4(*request, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, region[1])
}
