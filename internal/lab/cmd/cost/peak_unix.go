//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory returns the largest resident size, in bytes, among a process and
// the descendants that it waited for.
func peakMemory(state *os.ProcessState) (int64, error) {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // int32 on 32-bit systems
	if runtime.GOOS == "darwin" {
		return peak, nil
	}
	return peak << 10, nil
}
