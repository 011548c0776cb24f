//go:build !linux

package bench

import (
	"errors"
	"net"
	"os/exec"
	"time"
)

// Run refuses to start here, so none of these is reached.

func processCPU(int) (time.Duration, error)       { return 0, errors.ErrUnsupported }
func othersCPU() time.Duration                    { return 0 }
func evict(string) error                          { return errors.ErrUnsupported }
func checkEvictable(string) error                 { return errors.ErrUnsupported }
func discard(*net.TCPConn, []byte) (int64, error) { return 0, errors.ErrUnsupported }
func dieWithParent(*exec.Cmd)                     {}
