package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

// The first release gave a wrapper a finding for each direction, and took one that renews a deadline to be needed.
func TestWhatTheFirstReleaseStoredStillMatches(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: drivertest.Tree(t, drivertest.Read(t, filepath.Join("testdata", "stored.txtar")))}
	stored := map[string]string{}
	for line := range strings.Lines(drivertest.Read(t, sh.path("fingerprints"))) {
		words := strings.Fields(line)
		stored[words[0]] = words[1]
	}

	var log struct {
		Runs []struct {
			Results []struct {
				Message             struct{ Text string }
				PartialFingerprints map[string]string
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(sh.expect(3, zcvet(t), "report", "-format=sarif", "./...").stdout), &log))
	var wrappers []string
	for _, r := range log.Runs[0].Results {
		wrapper, _, _ := strings.Cut(r.Message.Text, " ")
		assert.Equal(t, wrapper, stored[r.PartialFingerprints["zcvet/v1"]], r.Message.Text)
		wrappers = append(wrappers, wrapper)
	}
	assert.Equal(t, []string{"idle", "*counted", "named", "*counted"}, wrappers, "one finding for each wrapper that no directive accepts")

	require.NoError(t, os.Rename(sh.path("baseline.json"), sh.path(baseline.FileName)))
	sh.expect(0, zcvet(t), "./...")
	sh.expect(0, zcvet(t), "-checks=default", "./...")
	sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "./...")
}
