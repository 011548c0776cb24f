package goenv

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"go/version"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// release is the version of a release archive, set by the linker.
var release string

// ErrTooOld is wrapped by the error of [Build.CanRead].
var ErrTooOld = errors.New("built with too old a Go")

// A Build describes how this program was built.
type Build struct {
	Version   string // such as "v1.2.0", or "(devel)"
	Go        string // such as "go1.26.8"
	Published bool   // "go install" can fetch Version
}

// Self describes the running program.
func Self() Build {
	b := Build{Version: "(devel)", Go: runtime.Version()}
	if release != "" {
		b.Version, b.Published = release, true
	} else if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		b.Version, b.Published = info.Main.Version, info.Main.Sum != ""
	}
	return b
}

// BuildID returns a hash of the running program, in hexadecimal.
var BuildID = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
})

// CanRead returns an error if the build's type checker is older than the
// toolchain. It would reject the standard library, with errors that hide why.
func (b Build) CanRead(toolchain string) error {
	built, needed := Language(b.Go), Language(toolchain)
	if built == "" || version.Compare(built, needed) >= 0 {
		return nil
	}
	toolchain = plain(toolchain)
	rebuild := "in zcvet's checkout with: GOTOOLCHAIN=" + toolchain + " go install ./cmd/zcvet"
	if b.Published {
		rebuild = "with: GOTOOLCHAIN=" + toolchain + " go install github.com/zcvet/zcvet/cmd/zcvet@" + b.Version
	}
	return fmt.Errorf("%w: this code needs %s, not %s; rebuild %s", ErrTooOld, needed, plain(b.Go), rebuild)
}

// Language returns the language version of a toolchain, such as "go1.26", or
// "" if it cannot be told.
func Language(toolchain string) string {
	return version.Lang(plain(toolchain))
}

// plain drops what follows the version in "go1.26.1 X:nodwarf5".
func plain(toolchain string) string {
	name, _, _ := strings.Cut(toolchain, " ")
	return name
}
