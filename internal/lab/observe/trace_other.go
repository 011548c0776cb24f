//go:build !linux || !(amd64 || arm64)

package observe

import (
	"fmt"
	"runtime"
)

func (p *Process) start(Scope) error {
	return fmt.Errorf("%w on %s/%s: that takes Linux on amd64 or arm64", ErrUnavailable, runtime.GOOS, runtime.GOARCH)
}
