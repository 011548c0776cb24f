package load

import (
	"go/ast"
	"go/token"
	"strings"
)

// The client of a service names the service's URLs. They tell how it sends an
// upload, whose own URL often comes from a reply.

func (s *Selection) noteURLs(spec *ast.ValueSpec) {
	for _, value := range spec.Values {
		if lit, ok := value.(*ast.BasicLit); ok && lit.Kind == token.STRING {
			s.http = s.http || strings.HasPrefix(lit.Value[1:], "http://")
			s.https = s.https || strings.HasPrefix(lit.Value[1:], "https://")
		}
	}
}

// OnlyHTTPS reports whether the package has constant URLs, all of which use TLS.
func (s *Selection) OnlyHTTPS() bool { return s.https && !s.http }
