package queue

import (
	"errors"
	"net/url"
	"strings"
	"unicode"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Access holds the address of NATS and the credentials for it.
type Access struct {
	// URL lists servers, separated by commas. It may hold credentials, so it is never shown.
	URL                       string
	User, Password, Token     string
	CredsFile                 string
	CAFile, CertFile, KeyFile string
	// Domain names the JetStream that holds the streams. It is needed when that
	// is not the JetStream of the server in URL, as behind a leaf node.
	Domain string
}

// Validate checks the URL. The error does not repeat it, because it may hold a password.
func (a Access) Validate() error {
	if a.hosts() == "" {
		return errors.New("not a NATS URL: write it as nats://host:4222, and percent-encode any password in it")
	}
	return nil
}

// apiPrefix starts the subject of each request to JetStream.
func (a Access) apiPrefix() string {
	if a.Domain == "" {
		return jetstream.DefaultAPIPrefix
	}
	return "$JS." + a.Domain + ".API."
}

// ValidDomain reports whether Domain is empty or can be one token of a subject.
func (a Access) ValidDomain() bool {
	return !strings.ContainsAny(a.Domain, ".*>") && !strings.ContainsFunc(a.Domain, unicode.IsSpace)
}

// hosts returns the part of the URL that is safe to show, or "" if the URL is malformed.
func (a Access) hosts() string {
	var hosts []string
	for i, server := range strings.Split(a.URL, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			if i > 0 && strings.Contains(server, "@") {
				return "" // what came before the comma may be half of a password
			}
			server = "nats://" + server
		}
		parsed, err := url.Parse(server)
		// An "@" past the host means that part of a password was taken for the host.
		if err != nil || parsed.Host == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
			return ""
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ", ")
}

func (a Access) options() []nats.Option {
	var options []nats.Option
	if a.User != "" {
		options = append(options, nats.UserInfo(a.User, a.Password))
	}
	if a.Token != "" {
		options = append(options, nats.Token(a.Token))
	}
	if a.CredsFile != "" {
		options = append(options, nats.UserCredentials(a.CredsFile))
	}
	if a.CAFile != "" {
		options = append(options, nats.RootCAs(a.CAFile))
	}
	if a.CertFile != "" {
		options = append(options, nats.ClientCert(a.CertFile, a.KeyFile))
	}
	return options
}
