package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestProcessCPU(t *testing.T) {
	own := func() int64 {
		var ts unix.Timespec
		require.NoError(t, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &ts))
		return ts.Nano()
	}
	before := own()
	got, err := processCPU(os.Getpid())
	require.NoError(t, err)
	assert.IsNonDecreasing(t, []int64{before, got.Nanoseconds(), own()})
}

func TestFileInMemoryIsNotCalledCold(t *testing.T) {
	var fs unix.Statfs_t
	if unix.Statfs("/dev/shm", &fs) != nil || fs.Type != unix.TMPFS_MAGIC {
		t.Skip("/dev/shm is not a tmpfs")
	}
	dir, err := os.MkdirTemp("/dev/shm", "zcref-test-")
	if err != nil {
		t.Skip(err)
	}
	defer os.RemoveAll(dir)
	file := &payload{path: filepath.Join(dir, "file"), size: 4096}
	require.NoError(t, file.create(t.Context()))
	assert.ErrorContains(t, checkEvictable(file.path), "stay in memory")
}
