//go:build go1.27

package hosts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// From Go 1.27 a literal may name promoted fields, and so have more elements than its struct has fields.
func TestGo127PromotedKeys(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: drivertest.Tree(t, `-- go.mod --
module m
go 1.27
-- m.go --
package m

import (
	"io"
	"net"
	"net/http"
	"os"
)

type base struct {
	r     io.Reader
	spare io.Reader
	n     int
}

type plain struct{ base }

func (p *plain) Read(b []byte) (int, error) { return p.r.Read(b) }

type counter struct{ base }

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.r.Read(b)
	c.n += n
	return n, err
}

type limited struct{ io.LimitedReader }

type writer struct{ http.ResponseWriter }

type recorder struct {
	writer
	status int
}

func Plain(c *net.TCPConn, f *os.File)   { io.Copy(c, &plain{n: 1, spare: c, r: f}) }
func Counted(c *net.TCPConn, f *os.File) { io.Copy(c, &counter{r: f, n: 0}) }
func Limited(c *net.TCPConn, f *os.File) { io.Copy(c, &limited{N: 1 << 30, R: f}) }

func Served(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&recorder{ResponseWriter: w, status: 200}, r, "big")
}

func Memory(c *net.TCPConn, f *os.File) { io.Copy(c, &plain{spare: f, r: http.NoBody}) }
`)}
	out := sh.expect(3, zcvet(t)).stderr
	for _, wrapper := range []string{"*plain", "*counter", "*limited", "*recorder"} {
		assert.Equal(t, 1, strings.Count(out, ": "+wrapper+" "), "%s in\n%s", wrapper, out)
	}
	assert.NotContains(t, out+sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes").stderr, "internal error")
	sh.expect(0, "go", "vet", ".")
}
