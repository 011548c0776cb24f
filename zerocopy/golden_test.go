package zerocopy_test

//go:generate go test -run ^TestGoldenCopy$ -update

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden programs' copy of this package")

// TestGoldenCopy keeps the copy that the golden programs import the same as this package.
func TestGoldenCopy(t *testing.T) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		want, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		copied := filepath.Join("../testdata/golden/internal/zerocopy", name)
		if *update {
			if err := os.WriteFile(copied, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(copied); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go generate ./zerocopy", copied)
		}
	}
}
