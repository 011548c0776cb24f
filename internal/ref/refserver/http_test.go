package refserver

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// request sends its target as it is, where an http.Client might tidy it.
func (r *rig) request(t *testing.T, methodAndTarget string, headers ...string) (status int, body string) {
	conn, err := r.dial()
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n", methodAndTarget, strings.Join(append(headers, "Host: localhost"), "\r\n"))
	resp, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: strings.Fields(methodAndTarget)[0]})
	require.NoError(t, err)
	data, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return resp.StatusCode, string(data)
}

func TestHTTPReplies(t *testing.T) {
	path := writeFile(t, large)
	dir := filepath.Dir(path)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "empty"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("index"), 0o666))
	const notFound = "404 page not found\n"

	together(t, variants("http"), func(t *testing.T, v variant) {
		r := start(t, v, path, Options{})
		for _, c := range []struct {
			method, target, ranges string
			status                 int
			body                   string
		}{
			{"GET", "/file", "bytes=1000-200999", 206, string(large[1000:201000])},
			{"GET", "/file", "bytes=-10", 206, string(large[len(large)-10:])},
			{"GET", "/file", "bytes=99999999-", 416, "invalid range: failed to overlap\n"},
			{"HEAD", "/file", "", 200, ""},
			{"GET", "/", "", 200, "index"},
			{"GET", "/missing", "", 404, notFound},
			{"GET", "/empty", "", 404, notFound},
			{"GET", "/empty/", "", 404, notFound},
			{"PUT", "/file", "", 405, "405 method not allowed\n"},
		} {
			status, body := r.request(t, c.method+" "+c.target, "Range: "+c.ranges)
			assert.Equal(t, c.status, status, "%s %s %s", c.method, c.target, c.ranges)
			assert.True(t, c.body == body, "%s %s %s: got %.40q", c.method, c.target, c.ranges, body)
			if v.mode != Raw {
				r.waitForLog(t, fmt.Sprintf("%s %q %d %d\n", c.method, c.target, c.status, len(c.body)))
			}
		}
	})
}

func TestNoPathLeavesTheFolder(t *testing.T) {
	outside := writeFile(t, []byte("outside"))
	dir := filepath.Join(filepath.Dir(outside), "public")
	require.NoError(t, os.Mkdir(dir, 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "page"), []byte("inside"), 0o666))
	for name, target := range map[string]string{"absolute": outside, "relative": "../file", "parent": "..", "loop": "loop", "inner": "page"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}

	together(t, variants("http"), func(t *testing.T, v variant) {
		r := start(t, v, filepath.Join(dir, "page"), Options{})
		for _, target := range []string{
			"/../file", "/%2e%2e/file", "/..%2ffile", "/x/../../file", "/" + filepath.ToSlash(outside),
			"/absolute", "/relative", "/parent/file", "/loop", "/page%00",
		} {
			status, _ := r.request(t, "GET "+target)
			assert.Equal(t, 404, status, target)
		}
		_, body := r.request(t, "GET /inner")
		assert.Equal(t, "inside", body)
	})
}
