package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// answersTo reports whether a request's Host is one of the dashboard's names.
// Another site could point its own name at this address, and then read the
// dashboard through a visitor's browser (DNS rebinding). The port does not
// matter, and differs behind a tunnel or a container's mapping.
func answersTo(r *http.Request, allowed []string) bool {
	host := hostname(r.Host)
	if host == "localhost" || slices.ContainsFunc(allowed, func(name string) bool { return host != "" && hostname(name) == host }) {
		return true
	}
	address, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return address.IsLoopback() || ok && local.AddrPort().Addr().Unmap() == address
}

func hostname(hostAndPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostAndPort}).Hostname()), ".")
}
