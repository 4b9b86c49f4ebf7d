package testenv

import (
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7/pkg/signer"
)

const createOnlyHeader = "If-None-Match"

// IgnoreConditions is a Rule that makes the server act like Google Cloud Storage, Garage
// or rclone, which complete an upload even if If-None-Match should prevent that.
func (m *MinIO) IgnoreConditions(r *http.Request) Fault {
	if r.Header.Get(createOnlyHeader) != "" {
		// The header is covered by the signature, so the request must be signed again.
		r.Header.Del(createOnlyHeader)
		r.Header.Del("X-Amz-Security-Token")
		r.Header = signer.SignV4(*r, m.AccessKey, m.SecretKey, "", "us-east-1").Header
	}
	return Fault{}
}

// RefuseConditions returns a Rule that answers a write with If-None-Match with the code
// NotImplemented. Backblaze B2 gives that with the status 501, and Alibaba OSS with 400.
func RefuseConditions(status int) Rule {
	return func(r *http.Request) Fault {
		if r.Header.Get(createOnlyHeader) != "" {
			return Fault{Status: status, Code: "NotImplemented"}
		}
		return Fault{}
	}
}

// DemandHeader returns a Rule that acts as a bucket's policy, which denies some requests unless they have one of some headers.
func DemandHeader(of func(*http.Request) bool, names ...string) Rule {
	return func(r *http.Request) Fault {
		signed := func(name string) bool {
			return r.Header.Get(name) != "" && strings.Contains(r.Header.Get("Authorization"), strings.ToLower(name))
		}
		if of(r) && !slices.ContainsFunc(names, signed) {
			return Fault{Status: http.StatusForbidden, Code: "AccessDenied"}
		}
		return Fault{}
	}
}

// CreatesObject is true for the requests that make an object visible.
func CreatesObject(r *http.Request) bool {
	_, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	inUpload := r.URL.Query().Has("uploadId")
	return key != "" && (r.Method == http.MethodPut && !inUpload || r.Method == http.MethodPost && inUpload)
}
