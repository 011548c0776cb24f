package bench

import (
	"encoding/xml"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSummarize(t *testing.T) {
	const ms = time.Millisecond
	tr := trial{
		subject: subject{"serve", "raw"},
		client:  Copy,
		cpu:     []time.Duration{90 * ms, 10 * ms, 30 * ms, 20 * ms},
		wall:    []time.Duration{250 * ms, 900 * ms, 100 * ms},
	}
	got := tr.summarize(workload{file: &payload{size: 128 << 20}, transfers: 4})
	assert.Equal(t, Result{Server: "serve-raw", Client: Copy, CPU: 50, CPUMin: 20, CPUMax: 180, MiBPerSec: 2048}, got)
}

var sample = Report{Rounds: 3, Workloads: []Workload{{Name: "proxy", Title: "A & B", Results: []Result{
	{Server: "proxy-raw", Client: Discard, CPU: 50, CPUMin: 40, CPUMax: 70, MiBPerSec: 900, Syscalls: 12, MovedBy: "splice"},
	{Server: "proxy-wrapped", Client: Discard, CPU: 200, CPUMin: 190, CPUMax: 210, MiBPerSec: 400, Syscalls: 3400, MovedBy: UserSpace},
	{Server: "proxy-raw", Client: Copy, CPU: 100, CPUMin: 99, CPUMax: 101, MiBPerSec: 800},
}}}}

func TestTables(t *testing.T) {
	assert.Contains(t, sample.Tables(), `
### A & B

| Server        | Moved by   | CPU, discard |   Range | MiB/s | Calls | CPU, copy |  Range | MiB/s | Calls |
| ------------- | ---------- | -----------: | ------: | ----: | ----: | --------: | -----: | ----: | ----: |
| proxy-raw     | splice     |           50 |   40-70 |   900 |    12 |       100 | 99-101 |   800 |       |
| proxy-wrapped | user space |          200 | 190-210 |   400 |  3400 |           |        |       |       |

| Ratio of CPU              | discard | copy |
| ------------------------- | ------: | ---: |
| proxy-wrapped / proxy-raw |    4.00 |      |
`)
}

func TestChartIsToScale(t *testing.T) {
	type bar struct {
		Width string `xml:"width,attr"`
		Fill  string `xml:"fill,attr"`
	}
	var chart struct {
		Bars  []bar    `xml:"rect"`
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(sample.SVG()), &chart))
	assert.Subset(t, chart.Texts, []string{"A & B", "proxy-raw", "50", "100", "200"})
	const backgroundAndKey = 3
	assert.Equal(t, []bar{{"65", kernelColor}, {"130", otherColor}, {"260", userColor}}, chart.Bars[backgroundAndKey:])
}
