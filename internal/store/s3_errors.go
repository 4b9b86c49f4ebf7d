package store

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/minio/minio-go/v7"
)

var (
	// ErrBadCredentials means that the store refuses the credentials whatever they
	// are used for: the key is unknown, the signature is wrong or the token has
	// expired. It also means that their source gave no credentials at all.
	ErrBadCredentials = errors.New("the credentials are not accepted")
	// ErrDenied means that the credentials, or an anonymous caller, lack the right
	// to make this request.
	ErrDenied = errors.New("access denied")

	errCut = errors.New("the connection was cut")
)

// credentialsError is ErrBadCredentials with a message of its own.
type credentialsError struct{ error }

func (e credentialsError) Unwrap() []error { return []error{e.error, ErrBadCredentials} }

// outageError is a failure that another try may not meet.
type outageError struct{ error }

func (e outageError) Unwrap() error { return e.error }

// busyError is an outage of a server that is known to be there, so its address is not wrong.
type busyError struct{ error }

func (e busyError) Unwrap() error { return outageError(e) }

// deniedWriteError is the store's denial of a new object.
type deniedWriteError struct{ error }

func (e deniedWriteError) Unwrap() error { return e.error }

// refusesConditions recognizes a store that has no conditional writes. Some give the code with the status 400.
func refusesConditions(err error) bool {
	return answer(err).StatusCode == http.StatusNotImplemented || answer(err).Code == minio.NotImplemented
}

// answer returns the store's error response within err, or else a zero one.
func answer(err error) minio.ErrorResponse {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response
}

func isOutage(err error) bool {
	_, outage := errors.AsType[outageError](err)
	// For an answer that it cannot parse, minio-go makes up an InternalError. That has no status, and no XML behind it.
	response := answer(err)
	madeUp := response.StatusCode == 0 && response.XMLName.Local == "" && response.BucketName != ""
	return outage || isNetworkFailure(err) || !madeUp && isBusy(response.StatusCode, response.Code)
}

// isNetworkFailure reports whether a request got no answer, for a reason that may pass.
func isNetworkFailure(err error) bool {
	request, failed := errors.AsType[*url.Error](err)
	return failed && request.Op != "parse" && !isUntrusted(err) && !errors.Is(err, http.ErrSchemeMismatch)
}

func isUntrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// isBusy reports whether an answer from the store, or from a credential service, asks for another try.
func isBusy(status int, code string) bool {
	// These codes can come with the status 200, 400 or 409. S3 passes on those of KMS with a prefix.
	if _, throttled := retry.DefaultThrottleErrorCodes[strings.TrimPrefix(code, "KMS.")]; throttled {
		return true
	}
	switch code {
	case "InternalError", "ServiceUnavailable", "RequestTimeout", "TooManyRequests", "IncompleteBody",
		"BadDigest", "XAmzContentChecksumMismatch", "OperationAborted", "IDPCommunicationError":
		return true
	}
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusInsufficientStorage:
		return false
	}
	return status >= http.StatusInternalServerError
}

// refusesCredentials reports whether every request with the same credentials would get this answer.
func refusesCredentials(response minio.ErrorResponse) bool {
	switch response.Code {
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidSecurity", "RequestTimeTooSkewed", "XMinioAccessKeyDisabled",
		"ExpiredToken", "InvalidToken", "InvalidTokenId", "TokenRefreshRequired":
		return true
	}
	return response.StatusCode == http.StatusUnauthorized
}

// explain turns a final error into one of this package's, and says what the user can do about it.
func (s *S3) explain(err error) error {
	response := answer(err)
	// In a request to delete many objects, each one's error has a code but no status.
	denied := response.StatusCode == http.StatusForbidden || response.Code == minio.AccessDenied
	switch {
	case err == nil:
		return nil
	case isUntrusted(err):
		return fmt.Errorf("%s is not trusted (%s): set %s to the certificate of its authority", s.endpoint, s.describe(err), s.config.variable("CA_BUNDLE"))
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s does not speak TLS: check %s", s.endpoint, s.config.endpointVariable())
	case response.Code == "":
		return err
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("the bucket %w", ErrNotFound)
	case response.Code == minio.NoSuchUpload:
		return ErrHandleGone
	case response.StatusCode == http.StatusNotFound:
		return ErrNotFound
	case response.Code == "InvalidObjectState":
		return errors.New("the object is archived, as in Glacier, and cannot be read: restore it first, or leave it out with --exclude")
	case response.StatusCode == http.StatusMovedPermanently, response.Code == minio.AuthorizationHeaderMalformed:
		return fmt.Errorf("the bucket is not served here (%s): check %s and %s", s.describe(err), s.config.variable("REGION"), s.config.endpointVariable())
	case response.Code == "PathStyleDomainForbidden", response.Code == "SecondLevelDomainForbidden":
		return fmt.Errorf("%s wants the bucket's name in the host (%s): set %s=virtual", s.endpoint, response.Code, s.config.variable(addressingVariable))
	case !denied && !refusesCredentials(response):
		return fmt.Errorf("%s refused the request (%s)", s.endpoint, s.describe(err))
	case s.keys.source == "":
		return fmt.Errorf("%w, and no credentials were set: set %s, or %s, or %s=true",
			ErrDenied, s.config.keyVariables(), s.config.variable("PROFILE"), roleVariable)
	case response.Code == "RequestTimeTooSkewed":
		return credentialsError{fmt.Errorf("%s refused the request's signature because this machine's clock differs from its own: set the clock", s.endpoint)}
	case refusesCredentials(response):
		return credentialsError{fmt.Errorf("%s refused the credentials (%s): check %s", s.endpoint, response.Code, s.keys.source)}
	}
	reason := ""
	if response.Code != minio.AccessDenied || !strings.EqualFold(strings.TrimSuffix(response.Message, "."), ErrDenied.Error()) {
		reason = " (" + s.describe(err) + ")" // It may name the missing right, such as one to a KMS key.
	}
	return fmt.Errorf("%w%s: check the credentials from %s, and their rights%s", ErrDenied, reason, s.keys.source, s.otherCauseOfDenial(err))
}

// otherCauseOfDenial names the settings that a bucket may demand. The answer is the same as for a missing right.
func (s *S3) otherCauseOfDenial(err error) (advice string) {
	if _, wrote := errors.AsType[deniedWriteError](err); wrote && len(s.encryption) == 0 {
		advice = ". If the bucket demands encryption, set " + s.config.variable(encryptionVariable)
	}
	if !s.config.RequesterPays && s.guard.serverName() == "AmazonS3" {
		advice += fmt.Sprintf(". If its requesters pay, set %s=%s", s.config.variable(payerVariable), requester)
	}
	return advice
}

// describe puts the cause of a failed request on one short line, without secrets.
func (s *S3) describe(err error) string {
	text := err.Error()
	if response := answer(err); response.Code != "" {
		text = withReason(response.Code, response.Message)
	} else if request, ok := err.(*url.Error); ok { //nolint:errorlint // The words of an error that wraps it must stay.
		text = request.Err.Error()
	}
	return s.keys.redact(text)
}

// withReason adds a server's message to its error code, unless the message is a whole web page.
func withReason(code, message string) string {
	if message == "" || message == code || strings.Contains(message, "<") {
		return code
	}
	return code + ": " + message
}
